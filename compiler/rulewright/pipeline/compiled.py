"""A checked book, with its back ends made as they are wanted, and the books of its patches taken alone."""

from __future__ import annotations

import gc
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from rulewright.checking import Checked, check
from rulewright.checking import book as b
from rulewright.checking.expressions import Expression
from rulewright.checking.misfits import without_misfits
from rulewright.checking.types import INVALID
from rulewright.checking.walk import descendants
from rulewright.diagnostics import Diagnostic, DiagnosticError, Label, has_errors, warning
from rulewright.diagnostics.errors import RulesError, in_order
from rulewright.diagnostics.source import Source
from rulewright.linking import Linker
from rulewright.linking.model import LinkedBook, LinkedPatch, Origin, PatchRef
from rulewright.pipeline.settled import remembered_check
from rulewright.reading.books import BookFiles
from rulewright.storage.memory import NO_MEMORY, Memory
from rulewright.syntax import parse_expression

if TYPE_CHECKING:
    from rulewright.english import English
    from rulewright.figures.working import Figures
    from rulewright.lowering.book import Lowered
    from rulewright.python.program import Program
    from rulewright.remembering import BookMemory

NOBODY = Origin("")


# Each patch taken alone has a book of its own, so keeping them all would take quadratic memory.
_MOST_DECLARATIONS_KEPT = 150_000
_BOOKS_BETWEEN_COLLECTIONS = 64


class Compiled:
    """A checked book. The back ends are never given one that has errors."""

    def __init__(
        self,
        name: str,
        linker: Linker,
        linked: LinkedBook,
        diagnostics: Iterable[Diagnostic],
        parent: Compiled | None,
        owner: Origin,
        *,
        warns: bool = True,
        memory: Memory = NO_MEMORY,
        sources: bytes | None = None,
        settled: BookFiles | None = None,
    ) -> None:
        """It has the `memory` of its parent, if it has one. For `sources` see `BookMemory`.

        `settled` are its files, if its check is worth remembering.
        """
        self.name = name
        self.linker = linker
        self.linked = linked
        self.parent = parent
        self.owner = owner  # whose examples must hold here
        self._memory: Memory = parent._memory if parent else memory
        self._sources = sources
        self.verified: list[Diagnostic] | None = None  # what `verify` found
        if not linked.complete:
            # Without the book that it extends, nearly every name would be reported as unknown.
            linked = evolve(
                linked, header=None, entries={}, chapters=(), applied=(), offered=(), releases=(), parent=None
            )
            parent = None
        base = parent.checked if parent else None

        def checked(book: LinkedBook) -> Checked:
            return check(
                book, base, owner=owner, stage=lambda count: linker.first(book, count)[0], warns=warns
            )

        first = remembered_check(settled, linked, partial(checked, linked)) if settled else checked(linked)
        self.checked: Checked
        self.checked, left_out = without_misfits(
            first, lambda book, misfits: checked(linker.without(book, misfits))
        )
        if left_out:
            self.linked = self.checked.linked
            linker.supersede(linked, self.linked)
        self.book: b.Book = self.checked.book
        inherited = [each for each in parent.diagnostics if each.severity == "error"] if parent else []
        self.diagnostics: list[Diagnostic] = in_order(
            [*inherited, *diagnostics, *left_out, *self.checked.diagnostics]
        )
        self.ok = not has_errors(self.diagnostics)

    @cached_property
    def english(self) -> English:
        from rulewright.english import English

        return English(self._sound_book())

    @cached_property
    def program(self) -> Program:
        from rulewright.python.program import Program

        base = self.parent.program if self.parent else None
        return Program(self._sound_book(), base=base, lowered=self.lowered)

    @cached_property
    def lowered(self) -> Lowered:
        from rulewright.lowering.book import Lowered

        # Without a memory nothing else needs the fingerprints, which would cost more than they spare.
        base = self.parent.lowered if self.parent and self._memory.keeps else None
        return Lowered(self._sound_book(), self.memory, base)

    @cached_property
    def figures(self) -> Figures:
        from rulewright.figures.working import Figures

        base = self.parent.figures if self.parent else None
        return Figures(self._sound_book(), self.program, self.english, self.memory, base)

    @cached_property
    def memory(self) -> BookMemory:
        from rulewright.remembering import BookMemory

        base = self.parent.memory if self.parent else None
        return BookMemory(self._sound_book(), self._memory, self._sources, base)

    @cached_property
    def alone(self) -> PatchesAlone:
        return PatchesAlone(self)

    def question(self, text: str) -> Expression:
        return typed_question(self.checked, text)

    def _sound_book(self) -> b.Book:
        if not self.ok:
            raise RulesError(self.diagnostics)
        return self.book


@frozen(eq=False)
class CompiledPatch:
    """`text` is typed in `within`: a book with the patch `alone`, if it can stand so; else the whole one."""

    text: b.PatchText
    within: Compiled
    alone: bool
    diagnostics: tuple[Diagnostic, ...]  # those found without running anything


class PatchesAlone:
    """Compiles each patch of a book that has no errors, by itself."""

    def __init__(self, compiled: Compiled) -> None:
        self._compiled = compiled
        self._patches = {patch.ref: patch for patch in (*compiled.linked.applied, *compiled.linked.offered)}
        self._offered = {patch.ref for patch in compiled.linked.offered}
        self._kept: dict[PatchRef, CompiledPatch] = {}
        self._let_go = 0

    def patch(self, ref: PatchRef) -> CompiledPatch:
        if ref not in self._kept:
            if (
                self._kept
                and len(self._kept) * len(self._compiled.book.declarations) > _MOST_DECLARATIONS_KEPT
            ):
                self._let_one_go()
            self._kept[ref] = self._compile(self._patches[ref])
        return self._kept[ref]

    def _let_one_go(self) -> None:
        """A book is full of circles, and is large for its count of objects, by which the collector goes."""
        self._kept.popitem()
        self._let_go += 1
        if self._let_go % _BOOKS_BETWEEN_COLLECTIONS == 0:
            gc.collect(0)

    def together(self, refs: Iterable[PatchRef]) -> Compiled:
        """`base` with just these patches, as in a book that takes them with `use`."""
        whole = self._compiled
        linked, diagnostics = whole.linker.alone(whole.linked, *refs)
        return Compiled(whole.name, whole.linker, linked, diagnostics, self.base, NOBODY, warns=False)

    @cached_property
    def base(self) -> Compiled:
        """What the patches change: the book that this one extends, else its own plain declarations."""
        whole = self._compiled
        return whole.parent or Compiled(
            whole.name, whole.linker, whole.linker.base(whole.linked), (), None, NOBODY, memory=whole._memory
        )

    def _compile(self, patch: LinkedPatch) -> CompiledPatch:
        whole, owner = self._compiled, Origin(patch.ref.book, patch.ref)
        linked, diagnostics = whole.linker.alone(whole.linked, patch.ref)
        alone = Compiled(whole.name, whole.linker, linked, diagnostics, self.base, owner)
        text, faults = alone.checked.patch_text(
            next((each for each in linked.applied if each.ref == patch.ref), patch)
        )
        found = [*alone.diagnostics, *faults]
        if patch.ref in self._offered:
            return CompiledPatch(text, alone, True, tuple(found))
        if not has_errors(found):
            # The finished book has had the warnings about the patch's changes that are still true there.
            return CompiledPatch(text, alone, True, tuple(faults))
        among = Compiled(
            whole.name, whole.linker, whole.linked, (), whole.parent, owner, memory=whole._memory
        )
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


def typed_question(checked: Checked, text: str) -> Expression:
    """Types an expression against a book. Raises `RulesError` if it is wrong."""
    try:
        expression, diagnostics = checked.question(parse_expression(Source("question", text)))
    except DiagnosticError as failure:
        raise RulesError([failure.diagnostic]) from None
    if has_errors(diagnostics):
        raise RulesError(diagnostics)
    return expression
