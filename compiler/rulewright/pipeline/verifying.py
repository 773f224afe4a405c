"""The checks that come after types: examples and figures are worked out, and each patch is tried alone."""

from collections.abc import Callable, Iterator

from rulewright.checking import book as b
from rulewright.diagnostics import Diagnostic, has_errors
from rulewright.diagnostics.errors import in_order
from rulewright.figures.audit import abouts_of, audit_about, audit_declarations, audit_prose
from rulewright.linking.model import Origin, PatchRef
from rulewright.pipeline.compiled import Compiled, CompiledPatch
from rulewright.reading.releases import unclear_dates
from rulewright.storage.pickling import WITH_SPANS

# Told what is being done, how much of it is done, and out of how much.
OnProgress = Callable[[str, int, int], None]


def verify(compiled: Compiled, files: object, progress: OnProgress | None = None) -> list[Diagnostic]:
    """All that is wrong with a book that has no errors so far. `files` tells it from a copy elsewhere."""

    def audit() -> list[Diagnostic]:
        found = []
        for diagnostic in _audit(compiled, progress or (lambda doing, done, total: None)):
            found.append(diagnostic)
            if compiled.figures.budget.is_spent and diagnostic.code == "limit":
                break
        if compiled.figures.budget.is_spent:
            compiled.memory.memory.spoil()
        return found

    if compiled.verified is None:
        found = compiled.memory.by_sources(("diagnostics", files), audit, WITH_SPANS)
        compiled.verified = in_order([*compiled.diagnostics, *found])
    return compiled.verified


def _audit(whole: Compiled, progress: OnProgress) -> Iterator[Diagnostic]:
    declarations = _new_declarations(whole)
    own = [
        each.ref
        for each in (*whole.linked.applied, *whole.linked.offered)
        if each.ref.book == whole.linked.name
    ]
    doing, total = f"Checking {whole.name}", len(declarations) + len(own)
    for done, declaration in enumerate(declarations):
        progress(doing, done, total)
        yield from audit_declarations(whole.figures, [declaration], whole.owner)
    for about in abouts_of(whole.book):
        yield from audit_about(whole.figures, about, whole.owner)
    for release in whole.book.releases:
        yield from audit_prose(whole.figures, *(prose for _, prose in release.notes))
    yield from unclear_dates(whole.linked.releases)
    for done, ref in enumerate(own, len(declarations)):
        progress(doing, done, total)
        yield from _audit_patch(whole, whole.alone.patch(ref), Origin(ref.book, ref))


def _audit_patch(whole: Compiled, patch: CompiledPatch, owner: Origin) -> Iterator[Diagnostic]:
    yield from patch.diagnostics
    if not has_errors(patch.diagnostics):
        figures = patch.within.figures
        figures.budget.share(whole.figures.budget)
        assert owner.patch is not None
        declarations = patch.within.book.declarations
        touched = [declarations[name] for name in _touched(whole, patch, owner.patch) if name in declarations]
        yield from audit_declarations(figures, touched, owner)
        yield from audit_about(figures, patch.text.about, owner)
        yield from audit_prose(figures, patch.text.problem, patch.text.solution)


def _touched(whole: Compiled, patch: CompiledPatch, ref: PatchRef) -> list[str]:
    if any(each.ref == ref for each in whole.linked.offered):
        # The finished book does not have it, so nothing else would find the figures that it breaks.
        return [declaration.name for declaration in _new_declarations(patch.within)]
    linked = patch.within.linked
    touches = next(each.touches for each in linked.applied if each.ref == ref)
    return [linked.aliases.get(name, name) for name in touches]


def _new_declarations(compiled: Compiled) -> list[b.Declaration]:
    """Those that are not the very ones of the book that it extends."""
    inherited = compiled.parent.book.declarations if compiled.parent else {}
    return [each for name, each in compiled.book.declarations.items() if inherited.get(name) is not each]
