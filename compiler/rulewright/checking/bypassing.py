"""Finds what a patch cuts out of the logic: figures that prose still prints, and special rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from attrs import evolve

from rulewright.analysis.dependence import Dependence, Part, overrides
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking.drift import figures_in
from rulewright.checking.identity import once_each
from rulewright.checking.walk import descendants, logic_of
from rulewright.diagnostics import Diagnostic, Label, listed, warning
from rulewright.diagnostics.source import Span
from rulewright.linking.model import LinkedBook, LinkedPatch, Origin, PatchRef
from rulewright.syntax import nodes


class Printed(NamedTuple):
    """One `{...}`, in the prose of a declaration or (with no `within`) of a chapter."""

    span: Span
    origin: Origin
    part: b.Figure | b.Phrase | b.StepDefinition
    within: str | None

    def reads(self) -> Iterator[Part]:
        if isinstance(self.part, b.StepDefinition):
            yield Part(self.part.rule, self.part.step)
            return
        for node in descendants(self.part.value):
            match node:
                case e.ValueRef(name) | e.Lookup(table=name):
                    yield Part(name)
                case e.Local(variable) if variable.role == "step" and self.within:
                    yield Part(self.within, variable.name)


class Cut(NamedTuple):
    """`patch` changed `where` so that `part` is no longer used."""

    part: Part
    patch: PatchRef
    where: str


def struck_out(part: b.Figure | b.Phrase | b.StepDefinition | str, patch: PatchRef) -> b.Prose:
    """A figure that is no longer true, with the way to what is."""
    return "~~", part, "~~ (changed by ", b.Link(patch.name, None, patch.title, to_patch=True), ")"


def unprintable(linked: LinkedBook, insert: Span, within: str | None, cause: PatchRef) -> list[Diagnostic]:
    """The warning for a `{...}` of another book's prose that one of this book's patches leaves no answer."""
    return [
        warning(
            "text-drift",
            patch.patch.name.span,
            f"{_prose_of(within)} prints `{insert.text}`, which the patch `{cause.name}` takes away.",
            _how_to_reword(within),
            Label(insert, "printed here, and struck out on the page"),
        )
        for patch in linked.applied
        if patch.ref == cause
    ]


def _prose_of(within: str | None) -> str:
    return f"The prose of `{within}`" if within else "A chapter's prose"


def _how_to_reword(within: str | None) -> str:
    if within is None:
        return "Only a declaration can be reworded, so move those words into a rule of prose."
    return f"Add `reword {within}` to the patch, with new prose."


class _Change:
    """What the logic depended on in an earlier state of the book, and no longer does."""

    def __init__(self, before: Dependence, after: Dependence, changed: Iterable[str]) -> None:
        self.before, self.after = before, after
        self.lost = {name: parts for name in sorted(changed) if (parts := after.lost_since(before, name))}

    @cached_property
    def orphans(self) -> set[str]:
        """Declarations that the game's procedures used, and that none of them reaches any more."""
        dropped = {part.name for parts in self.lost.values() for part in parts if not part.step}
        if not dropped:
            return set()
        procedures = self.after.declarations.keys() - self.before.needed
        return self.before.reach(dropped) - self.after.reach(procedures)

    def cut_in(self, part: Part, within: str | None) -> str | None:
        """The declaration whose change leaves `part` unused, by its own rule, by `within` or by the game."""
        if not part.name:
            askers = [name for name, parts in self.lost.items() if part in parts]
            is_cut = askers and not any(part in self.after.parts(name) for name in self.after.declarations)
            return askers[0] if is_cut else None
        if part.step and part in self.lost.get(part.name, ()):
            return part.name
        if within and within != part.name:
            before = self.before.reach([within])
            if part.name in before and part.name not in self.after.reach([within]):
                return self._on_the_way_to(part.name, before)
        describes_itself = within in self.orphans and (part.step or within != part.name)
        if part.name in self.orphans and not describes_itself:
            return self._on_the_way_to(part.name, self.lost.keys() - self.orphans)
        return None

    def _on_the_way_to(self, name: str, among: set[str]) -> str | None:
        for changed, parts in self.lost.items():
            if changed in among and name in self.before.reach(part.name for part in parts if not part.step):
                return changed
        return None


class Bypasses:
    """`before(n)` is the book after its first n patches, and `base` the one that it extends."""

    def __init__(
        self,
        linked: LinkedBook,
        dependence: Dependence,
        base: Dependence | None,
        before: Callable[[int], Dependence | None],
        mentions: Callable[[str], Iterable[str]],
    ) -> None:
        """`mentions` gives all that a declaration's text names, what patches have overwritten included."""
        self._linked, self._now, self._base, self._before = linked, dependence, base, before
        self._places = {patch.ref: place for place, patch in enumerate(linked.applied)}
        touched = {name for patch in linked.applied for name in patch.touches}
        self._change = cache(self._change_since)
        self._last_cut = {
            name: self._places[patch] for name in touched if (patch := self._last_to_overwrite(name))
        }
        self._last_dropped = {
            other: place
            for name, place in sorted(self._last_cut.items(), key=lambda cut: cut[1])
            for other in (name, *mentions(name))
        }

    @property
    def may_have_cut(self) -> bool:
        return bool(self._last_cut)

    def is_plainly_used(self, part: Part, within: str | None) -> bool:
        """A quick test that needs no earlier state of the book."""
        if part.step:
            is_own = within == part.name or (within and Part(part.name) in self._now.parts(within))
            return self._now.feeds_every_output(part.name, part) and bool(
                is_own or part.name in self._now.needed
            )
        if not part.name:
            return any(part in self._now.parts(name) for name in self._now.declarations)
        return part.name in self._now.needed

    def of_figure(self, printed: Printed) -> Cut | None:
        cuts = (self._cut(part, printed.within, printed.origin) for part in printed.reads())
        return next(filter(None, cuts), None)

    def of_special(self, special: b.Special) -> list[Cut]:
        """A patch that touches the special rule as well has taken care of it."""
        author = Origin(special.patches[-1].book, special.patches[-1]) if special.patches else special.origin
        parts = [Part(rule, step, special.name) for rule, step in special.amends] or [
            Part(special=special.name)
        ]
        return [cut for part in parts if (cut := self._cut(part, None, author))]

    def _cut(self, part: Part, within: str | None, author: Origin) -> Cut | None:
        if not self._last_cut:
            return None
        written_after: int | None = None  # so many of this book's patches; None if it is inherited
        if author.patch in self._places:
            written_after = self._places[author.patch] + 1
        elif author.book == self._linked.name or self._base is None:
            written_after = 0
        # An earlier state of the book must be typed afresh, so it is asked only where there is a doubt.
        if written_after is not None and (
            self._last_dropped.get(part.name or part.special, -1) < written_after
            or self.is_plainly_used(part, within)
        ):
            return None
        change = self._change(written_after)
        where = change and change.cut_in(part, within)
        return Cut(part, self._linked.applied[self._last_cut[where]].ref, where) if where else None

    def _change_since(self, count: int | None) -> _Change | None:
        before = self._base if count is None else self._before(count)
        later = [name for name, place in self._last_cut.items() if place >= (count or 0)]
        return _Change(before, self._now, later) if before else None

    def _last_to_overwrite(self, name: str) -> PatchRef | None:
        entry, declaration = self._linked.entries.get(name), self._now.declarations.get(name)
        if entry is None or declaration is None:
            return None
        patches = [
            node.patch
            for node in descendants(*logic_of(declaration))
            if isinstance(node, e.Amended) and overrides(node)
        ]
        if entry.origin.patch in entry.patches[1:] or (self._base and name in self._base.declarations):
            patches.append(entry.origin.patch)  # if it is this book's, it replaced what was there
        own = [patch for patch in patches if patch in self._places and patch]
        return max(own, key=self._places.__getitem__, default=None)

    def _patch(self, cut: Cut) -> LinkedPatch:
        return self._linked.applied[self._places[cut.patch]]

    def _line(self, cut: Cut) -> Span:
        """The patch's change to the declaration, or else its name."""
        patch = self._patch(cut).patch
        edits = self._linked.entries[cut.where].edits
        return next((edit.change.span for edit in edits if edit.patch == cut.patch), patch.name.span)

    def drift(self, printed: Printed, cut: Cut) -> Diagnostic:
        what = f"the step `{cut.part.name}.{cut.part.step}`" if cut.part.step else f"`{cut.part.name}`"
        prose, hint = _prose_of(printed.within), _how_to_reword(printed.within)
        return warning(
            "text-drift",
            self._line(cut),
            f"{prose} prints {what}, which the patch `{cut.patch.name}` cuts out of `{cut.where}`.",
            f"{hint} Or amend {what} itself, and the prose will follow.",
            Label(printed.span, "printed here, and struck out on the page"),
        )

    def no_effect(self, special: b.Special, cuts: Sequence[Cut]) -> Diagnostic:
        cut = cuts[0]
        steps = listed(f"`{each.part.name}.{each.part.step}`" for each in cuts)
        lost = f"its change to {steps} no longer counts" if cut.part.step else "no rule asks who has it"
        keep = f"Amend {steps} itself, or build on `usual`. " if cut.part.step else ""
        return warning(
            "no-effect",
            self._line(cut),
            f"The patch `{cut.patch.name}` cuts off the special rule `{special.name}`: {lost}.",
            f"{keep}If that is meant, say so to players with `reword {special.name}`, or `replace` it.",
            Label(special.name_span, "the special rule is here"),
        )


def _with_figures_struck(text: str, untrue: Mapping[str, PatchRef]) -> b.Prose:
    parts: b.Prose = ()
    done = 0
    for span in figures_in(text):
        if patch := untrue.get(span.text):
            parts += (text[done : span.start], *struck_out(span.text, patch))
            done = span.end
    return (*parts, text[done:])


@once_each
def _has_inserts(prose: nodes.Prose) -> bool:
    return any(isinstance(part, nodes.Insert) for part in prose.parts)


class Marked(NamedTuple):
    book: b.Book
    cuts: dict[Span, Cut]  # by the place of the `{...}`
    diagnostics: list[Diagnostic]


def mark_bypassed(
    linked: LinkedBook,
    book: b.Book,
    bypasses: Bypasses,
    inherited: Mapping[Span, Cut],
    typed_in: Mapping[Span, PatchRef],
    warns: bool,
) -> Marked:
    """The book with its stale figures struck out. The `inherited` ones are marked, but not reported again.

    `typed_in` are the figures typed into prose that patches have made untrue.
    """
    if not inherited and not typed_in and not bypasses.may_have_cut:
        return Marked(book, {}, [])
    cuts: dict[Span, Cut] = {}
    diagnostics: list[Diagnostic] = []

    def marked(about: b.About, written: Iterable[tuple[nodes.Node, Origin]], within: str | None) -> b.About:
        written = list(written)
        inserts = ((node.span, origin) for node, origin in written if isinstance(node, nodes.Insert))
        untrue = {
            span.text: patch
            for span, patch in typed_in.items()
            if any(node.span.holds(span) for node, _ in written)
        }
        prose: list[str | b.Link | b.Figure | b.Phrase | b.StepDefinition] = []
        for part in about.prose:
            if isinstance(part, str | b.Link):
                prose += _with_figures_struck(part, untrue) if untrue and isinstance(part, str) else [part]
                continue
            printed = Printed(*next(inserts), part, within)
            cut = inherited.get(printed.span)
            if cut is None or bypasses.is_plainly_used(cut.part, within):
                cut = bypasses.of_figure(printed)
                diagnostics.extend([bypasses.drift(printed, cut)] if cut else [])
            if cut:
                cuts[printed.span] = cut
            prose += struck_out(part, cut.patch) if cut else [part]
        return about if len(prose) == len(about.prose) else evolve(about, prose=tuple(prose))

    declarations = dict(book.declarations)
    for name, declaration in book.declarations.items():
        entry = linked.entries[name]
        prose = entry.declaration.about.prose
        if typed_in or _has_inserts(prose):
            written = ((node, entry.origin_of(node)) for node in prose.parts)
            if (about := marked(declaration.about, written, name)) is not declaration.about:
                declarations[name] = evolve(declaration, about=about)
        if warns and isinstance(declaration, b.Special) and (lost := bypasses.of_special(declaration)):
            diagnostics.append(bypasses.no_effect(declaration, lost))
    chapters = []
    for chapter, typed in zip(linked.chapters, book.chapters, strict=True):
        written = ((node, origin) for each, origin in chapter.abouts for node in each.prose.parts)
        chapters.append(evolve(typed, about=marked(typed.about, written, None)))
    return Marked(evolve(book, declarations=declarations, chapters=tuple(chapters)), cuts, diagnostics)
