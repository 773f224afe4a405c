"""The checks that come after types: examples and figures are worked out, and each patch is tried alone."""

from collections.abc import Callable, Iterator
from functools import cached_property

from attrs import frozen

from rulewright.checking import book as b
from rulewright.checking.types import INVALID
from rulewright.checking.walk import descendants
from rulewright.diagnostics import Diagnostic, Label, has_errors, warning
from rulewright.errors import in_order
from rulewright.figures.audit import abouts_of, audit_about, audit_declarations, audit_prose
from rulewright.figures.working import Figures
from rulewright.linking.model import LinkedPatch, Origin, PatchRef
from rulewright.pipeline import NOBODY, Compiled

# Told what is being done, how much of it is done, and out of how much.
OnProgress = Callable[[str, int, int], None]

# Each patch taken alone has a book of its own, so keeping them all would take quadratic memory.
_MOST_DECLARATIONS_KEPT = 150_000


@frozen(eq=False)
class CompiledPatch:
    """`text` is typed in `within`: a book with the patch `alone`, if it can stand so; else the whole one."""

    text: b.PatchText
    within: Compiled
    alone: bool
    diagnostics: tuple[Diagnostic, ...]  # those found without running anything


class Verifier:
    """For a book that has no errors so far."""

    def __init__(self, compiled: Compiled) -> None:
        self._compiled = compiled
        self._patches = {patch.ref: patch for patch in (*compiled.linked.applied, *compiled.linked.offered)}
        self._offered = {patch.ref for patch in compiled.linked.offered}
        self._kept: dict[PatchRef, CompiledPatch] = {}
        self._diagnostics: list[Diagnostic] | None = None

    def diagnostics(self, progress: OnProgress | None = None) -> list[Diagnostic]:
        if self._diagnostics is None:
            found = list(self._compiled.diagnostics)
            for diagnostic in self._audit(progress or (lambda doing, done, total: None)):
                found.append(diagnostic)
                if self._compiled.figures.budget.is_spent and diagnostic.code == "limit":
                    break
            self._diagnostics = in_order(found)
        return self._diagnostics

    def patch(self, ref: PatchRef) -> CompiledPatch:
        if ref not in self._kept:
            if (
                self._kept
                and len(self._kept) * len(self._compiled.book.declarations) > _MOST_DECLARATIONS_KEPT
            ):
                self._kept.popitem()
            self._kept[ref] = self._compile(self._patches[ref])
        return self._kept[ref]

    def patch_figures(self) -> dict[PatchRef | None, Figures]:
        return {
            ref: patch.within.figures for ref, patch in self._kept.items() if patch.alone and patch.within.ok
        }

    @cached_property
    def base(self) -> Compiled:
        """What the patches change: the book that this one extends, else its own plain declarations."""
        whole = self._compiled
        return whole.parent or Compiled(
            whole.name, whole.linker, whole.linker.base(whole.linked), (), None, NOBODY
        )

    def _audit(self, progress: OnProgress) -> Iterator[Diagnostic]:
        whole = self._compiled
        declarations = _new_declarations(whole)
        own = [ref for ref in self._patches if ref.book == whole.linked.name]
        doing, total = f"Checking {whole.name}", len(declarations) + len(own)
        for done, declaration in enumerate(declarations):
            progress(doing, done, total)
            yield from audit_declarations(whole.figures, [declaration], whole.owner)
        for about in abouts_of(whole.book):
            yield from audit_about(whole.figures, about, whole.owner)
        for release in whole.book.releases:
            yield from audit_prose(whole.figures, *(prose for _, prose in release.notes))
        for done, ref in enumerate(own, len(declarations)):
            progress(doing, done, total)
            yield from self._audit_patch(self.patch(ref), Origin(ref.book, ref))

    def _audit_patch(self, patch: CompiledPatch, owner: Origin) -> Iterator[Diagnostic]:
        yield from patch.diagnostics
        if not has_errors(patch.diagnostics):
            figures = patch.within.figures
            figures.budget.share(self._compiled.figures.budget)
            assert owner.patch is not None
            declarations = patch.within.book.declarations
            touched = [
                declarations[name] for name in self._touched(patch, owner.patch) if name in declarations
            ]
            yield from audit_declarations(figures, touched, owner)
            yield from audit_about(figures, patch.text.about, owner)
            yield from audit_prose(figures, patch.text.problem, patch.text.solution)

    def _touched(self, patch: CompiledPatch, ref: PatchRef) -> list[str]:
        if ref in self._offered:
            # The finished book does not have it, so nothing else would find the figures that it breaks.
            return [declaration.name for declaration in _new_declarations(patch.within)]
        linked = patch.within.linked
        touches = next(each.touches for each in linked.applied if each.ref == ref)
        return [linked.aliases.get(name, name) for name in touches]

    def _compile(self, patch: LinkedPatch) -> CompiledPatch:
        whole, owner = self._compiled, Origin(patch.ref.book, patch.ref)
        linked, diagnostics = whole.linker.alone(whole.linked, patch.ref)
        alone = Compiled(whole.name, whole.linker, linked, diagnostics, self.base, owner)
        if patch.ref in whole.earlier:
            alone.earlier = {None: whole.earlier[patch.ref]}
        text, faults = alone.checked.patch_text(
            next((each for each in linked.applied if each.ref == patch.ref), patch)
        )
        found = [*alone.diagnostics, *faults]
        if patch.ref in self._offered:
            return CompiledPatch(text, alone, True, tuple(found))
        if not has_errors(found):
            # The finished book has had the warnings about the patch's changes that are still true there.
            return CompiledPatch(text, alone, True, tuple(faults))
        among = Compiled(whole.name, whole.linker, whole.linked, (), whole.parent, owner)
        text, faults = among.checked.patch_text(patch)
        faults = [*among.diagnostics, *faults]
        if not has_errors(faults):
            faults.append(
                self._leans_on_others(patch, next(each for each in found if each.severity == "error"))
            )
        elif patch.ref.book != whole.linked.name:
            # Another book's patch: its author's examples need not fit this game.
            return CompiledPatch(_words_only(text), whole, False, ())
        return CompiledPatch(text, among, False, tuple(faults))

    def _leans_on_others(self, patch: LinkedPatch, cause: Diagnostic) -> Diagnostic:
        words = f"{cause.span.text} {cause.message}"
        others = (each for each in self._compiled.linked.applied if each.ref != patch.ref)
        likely = next(
            (each.ref for each in others if any(f"`{name}`" in words for name in each.touches)), None
        )
        name = (
            "other_patch" if likely is None else likely.name if likely.book == patch.ref.book else str(likely)
        )
        return warning(
            "patch-not-alone",
            patch.patch.name.span,
            f"The patch `{patch.ref.name}` works only beside other patches, so nobody can take it alone.",
            f"Add a line `needs {name}` to it, for each patch that it relies on.",
            Label(cause.span, f"Taken alone: {cause.message}"),
        )


def _words_only(text: b.PatchText) -> b.PatchText:
    """Without its examples, and with any figure that this book cannot give left as it was typed."""

    def sound(prose: b.Prose) -> b.Prose:
        return tuple(
            f"{{{part.value.span.text}}}"
            if isinstance(part, b.Figure | b.Phrase)
            and any(node.type is INVALID for node in descendants(part.value))
            else part
            for part in prose
        )

    about = b.About(prose=sound(text.about.prose), credits=text.about.credits, cites=text.about.cites)
    return b.PatchText(about=about, problem=sound(text.problem), solution=sound(text.solution))


def _new_declarations(compiled: Compiled) -> list[b.Declaration]:
    """Those that are not the very ones of the book that it extends."""
    inherited = compiled.parent.book.declarations if compiled.parent else {}
    return [each for name, each in compiled.book.declarations.items() if inherited.get(name) is not each]
