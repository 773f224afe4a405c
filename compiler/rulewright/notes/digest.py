"""The layout of patch notes: one line for each patch, by chapter, with all else folded under it.

The site, the terminal and Markdown all print this.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from attrs import Factory, evolve

from rulewright.checking import book as b
from rulewright.diagnostics import listed
from rulewright.english.text import plain_lines
from rulewright.figures.model import Passage, Shown
from rulewright.linking.contents import chapter_key
from rulewright.linking.model import PatchRef
from rulewright.notes.comparison import patch_moves
from rulewright.notes.model import (
    Change,
    Detail,
    Logic,
    MarkedTable,
    Moved,
    Notes,
    Pieces,
    Remark,
    Rewording,
    Wording,
    text_of,
)
from rulewright.notes.remarks import Findings, joined, said
from rulewright.notes.swings import is_slight
from rulewright.notes.words import first_sentence, gist, new_sentences
from rulewright.pipeline import Compiled
from rulewright.trees import frozen

_MOST_FIGURES = 8  # in a line that has nothing else
_MOST_FIGURES_AFTER_A_SENTENCE = 3
_MOST_SHARERS = 6  # what more patches than this changed together is told once, by itself
_MOST_SWINGS = 5
_MOST_TITLES = 3
_TAGS = {"added": "New", "removed": "Removed"}


@frozen
class PatchWords:
    ref: PatchRef
    chapter: str
    version: str | None
    text: Passage
    problem: Passage
    solution: Passage
    credits: tuple[str, ...]

    @property
    def sentence(self) -> str:
        return first_sentence(self.text or self.solution)


@frozen(kw_only=True)
class Line:
    """What is in view of a patch or a change. It may have no `title` where its `figures` name the thing."""

    title: str
    tag: str = ""  # "New" or "Removed"
    sentence: str = ""
    figures: tuple[Pieces, ...] = ()
    odds: Pieces = ()

    @property
    def name(self) -> str:
        return self.title or text_of(self.figures[0])

    @property
    def opening(self) -> tuple[str, str]:
        """The words in bold, and the rest of the sentence. The title is not said twice."""
        if not self.title:
            return "", self.sentence
        words, count = self.sentence.split(" "), len(self.title.split())
        if gist(" ".join(words[:count])) == gist(self.title):
            return " ".join(words[:count]), " ".join(words[count:])
        return self.title + "." * (self.title[-1] not in ".!?"), self.sentence

    @property
    def words(self) -> Pieces:
        """For a place that has room for no list."""
        return said(self.sentence) or joined(self.figures, "; ")


@frozen(eq=False)
class Item:
    """A line and what is folded under it: a patch, or a change that no new patch made."""

    line: Line
    patch: PatchWords | None
    changes: Sequence[Change]
    moved: Sequence[Moved] = ()


@frozen(eq=False)
class Section:
    """A chapter. Of items told in other chapters, `echoes` have a line here, and `also` just a name."""

    title: str
    items: list[Item] = Factory(list)
    echoes: list[tuple[Line, Item]] = Factory(list)
    also: list[Item] = Factory(list)
    rest: list[Change] = Factory(list)  # workings and knock-ons that no item holds


@frozen(eq=False)
class Digest:
    notes: Notes
    sections: Sequence[Section]
    unchanged: Sequence[str]
    comments: Mapping[str, Passage]  # the author's `note` on a change, by its name

    @property
    def swings(self) -> list[Moved]:
        return [each for each in self.notes.moved if each.is_telling][:_MOST_SWINGS]

    @property
    def other_moves(self) -> dict[str, list[Moved]]:
        others = self.notes.moved[len(self.swings) :]
        groups = {
            "Other odds that moved": [each for each in others if each.is_about_odds],
            "Examples with a new answer": [each for each in others if not each.is_about_odds],
        }
        return {title: moves for title, moves in groups.items() if moves}


def patch_words(compiled: Compiled, refs: Sequence[PatchRef]) -> dict[PatchRef, PatchWords]:
    """Of patches that the book applies, or has from one that it extends."""
    appliers = _appliers(compiled)
    return {ref: words_of(*appliers[ref]) for ref in refs}


def _appliers(compiled: Compiled) -> dict[PatchRef, tuple[Compiled, b.Patch]]:
    own = {patch.ref: (compiled, patch) for patch in compiled.book.patches if patch.applied}
    return (_appliers(compiled.parent) if compiled.parent else {}) | own


def words_of(compiled: Compiled, patch: b.Patch) -> PatchWords:
    typed = compiled.alone.patch(patch.ref)
    text, within = typed.text, typed.within if typed.within.ok else None
    about, problem, solution = (
        within.figures.prose(prose) if within else ()
        for prose in (text.about.prose, text.problem, text.solution)
    )
    return PatchWords(patch.ref, patch.chapter, patch.version, about, problem, solution, text.about.credits)


def digest_of(notes: Notes, new: Compiled, comments: Mapping[str, Passage] | None = None) -> Digest:
    comments = comments or {}
    patches = patch_words(new, notes.patches)
    titles = [*(each.title for each in notes.chapters if each.title == "General")]
    titles += [chapter.title for chapter in new.book.chapters]
    sections = {chapter_key(title): Section(title) for title in titles}

    def section(title: str) -> Section:
        return sections.setdefault(chapter_key(title or "General"), Section(title or "General"))

    owned: dict[PatchRef, list[Change]] = {ref: [] for ref in patches}
    unowned: list[Change] = []
    for share in chain.from_iterable(map(_by_patch, notes.changes)):
        owners = [ref for ref in share.patches if ref in owned]
        if not 0 < len(owners) <= _MOST_SHARERS:
            unowned.append(share)
        for ref in owners if len(owners) <= _MOST_SHARERS else ():
            owned[ref].append(share)
    homes: dict[Item, Section] = {}
    for change in unowned:
        if change.is_news or change.name in comments:
            item = _change_item(change, comments.get(change.name, ()), notes.moved)
            homes[item] = section(change.chapter)
        else:
            section(change.chapter).rest.append(change)
    appliers = _appliers(new)
    told = {
        ref: patch_item(patches[ref], changes, _moved_by(ref, appliers[ref][0], changes, notes))
        for ref, changes in owned.items()
    }
    added = {change.name for change in notes.changes if change.change == "added"}
    standing = {chapter_key(it.chapter) for it in new.book.declarations.values() if it.name not in added}
    homes |= {item: section(_home(patches[ref], item, standing)) for ref, item in told.items()}
    for item, home in sorted(homes.items(), key=lambda pair: pair[0].patch is None):
        home.items.append(item)
        for other in dict.fromkeys(section(title) for title in _chapters(item.changes)):
            if other is not home:
                _echo(item, other)
    for change in notes.knock_ons:
        section(change.chapter).rest.append(change)
        for item in (told[ref] for ref in change.patches if ref in told):
            _mention(item, section(change.chapter))
    changed = [each for each in sections.values() if each.items or each.echoes or each.also or each.rest]
    printed = {each.chapter for each in new.book.declarations.values() if not each.is_workings}
    # Of a book that has come or gone whole, no chapter is unchanged.
    if any(each.subject == "book" and each.change in _TAGS for each in notes.changes):
        printed = set()
    unchanged = [each.title for each in sections.values() if each not in changed and each.title in printed]
    return Digest(notes, changed, unchanged, comments)


# Lines


def patch_item(patch: PatchWords, changes: Sequence[Change], moved: Sequence[Moved]) -> Item:
    """Figures stand for a patch that is nothing else. Otherwise its own first sentence leads."""
    news = [change for change in changes if change.is_news]
    has_more = any(change.untold and _affects_play(change) for change in changes)
    # What it did along with other patches is no figure of its own.
    alone = [change for change in news if len(change.patches) < 2 or not patch.sentence]
    figures = [each.pieces for change in alone for each in change.figures]
    sentence = (
        "" if figures and alone == news and not has_more else patch.sentence or _stand_in(news or changes)
    )
    moves = [each for each in moved if each.is_about_odds]
    line = Line(title=patch.ref.title, sentence=sentence, figures=_few(figures, sentence), odds=_odds(moves))
    return Item(line, patch, changes, moves)


def _moved_by(ref: PatchRef, applier: Compiled, changes: Sequence[Change], notes: Notes) -> list[Moved]:
    """A figure of the finished book may owe its move to other patches, so the patch is tried alone."""
    names = {change.name for change in changes}
    near = [each for each in notes.moved if each.is_about_odds and (each.patch == ref or each.owner in names)]
    if not near or all(change.patches == (ref,) for change in notes.changes):
        return near
    alone = {each.question: each for each in patch_moves(applier, ref, {it.question for it in near})}
    pairs = ((each, alone[each.question]) for each in near if each.question in alone)
    return [
        each if each.points == own.points else evolve(own, caption=each.caption, is_alone=True)
        for each, own in pairs
    ]


def _change_item(change: Change, comment: Passage, moved: Sequence[Moved]) -> Item:
    figures = [each.pieces for each in change.figures if change.change != "removed"]
    sentence = first_sentence(comment) or (_what_it_says(change) if change.untold or not figures else "")
    is_named = bool(figures) and not sentence and change.subject != "catalogue"
    moves = [each for each in moved if each.is_about_odds and each.owner == change.name]
    line = Line(
        title="" if is_named else change.heading,
        tag=_TAGS.get(change.change, ""),
        sentence=sentence,
        figures=_few(figures, sentence),
        odds=_odds(moves),
    )
    return Item(line, None, (change,), moves)


def _few(figures: Sequence[Pieces], sentence: str) -> tuple[Pieces, ...]:
    most = _MOST_FIGURES_AFTER_A_SENTENCE if sentence else _MOST_FIGURES
    if len(figures) <= most + 1:
        return tuple(figures)
    return *figures[:most], said(f"and {len(figures) - most:,} more")


def _odds(moves: Iterable[Moved]) -> Pieces:
    """Only a `show` with a caption says for certain what its figure is of."""
    for moved in moves:
        if isinstance(moved.after, Shown) and moved.after.show.caption and not is_slight(moved):
            return evolve(moved, caption=(moved.after.show.caption,)).headline
    return ()


def _stand_in(changes: Sequence[Change]) -> str:
    """For a patch that has no words of its own."""
    if len(changes) == 1 and (sentence := _what_it_says(changes[0])):
        return sentence
    titles = list(dict.fromkeys(change.title for change in changes))
    if len(titles) > _MOST_TITLES + 1:
        titles[_MOST_TITLES:] = [f"{len(titles) - _MOST_TITLES:,} more"]
    return f"Changes {listed(titles)}." if titles else "Changes no rule."


def _what_it_says(change: Change) -> str:
    """The first thing about it that is new; of what is removed, the first thing that it said."""
    for detail in change.details:
        match detail:
            case Wording(label, passage):
                return f"{lead_in(label)}{first_sentence(passage)}"
            case Rewording(label, _, before, after) if come := new_sentences(before, after):
                return f"{lead_in(label)}{come[0]}"
            case Rewording(label, _, before, after) if gone := new_sentences(after, before):
                return f"{lead_in(label or 'No longer')}{gone[0]}"
            case Remark(pieces) if detail in change.untold or change.change == "removed":
                return text_of(pieces)
            case Logic(_, after) if after:
                return " ".join(plain_lines(after[:1]).split())
    return (
        ""
        if change.change in _TAGS
        else "Its table has changed."
        if change.subject == "table"
        else "It works differently."
    )


def lead_in(label: str) -> str:
    return label and (f"{label} " if label[-1] in "?.!:" else f"{label}: ")


# Chapters


def _affects_play(change: Change) -> bool:
    """The logic of workings does, though it is not news. A new field or term does not, by itself."""
    return change.is_news or (bool(change.untold) and change.subject not in ("record", "kind", "effect"))


def _chapters(changes: Iterable[Change]) -> Iterator[str]:
    for change in filter(_affects_play, changes):
        yield from (change.chapter, *change.plays_in)


def _home(patch: PatchWords, item: Item, standing: Container[str]) -> str:
    """The chapter that it is written in, if the game has that already; else the one that it changes most."""
    changes = sorted(filter(_affects_play, item.changes), key=lambda each: each.change == "added")
    if not changes or chapter_key(patch.chapter) in standing:
        return patch.chapter
    return Counter(change.chapter for change in changes).most_common(1)[0][0]


def _echo(item: Item, section: Section) -> None:
    """A new special rule has a line wherever it is played, and a figure wherever it is printed."""
    key = chapter_key(section.title)
    news = [change for change in item.changes if change.is_news]
    lines = [
        Line(title=change.heading, tag="New", sentence=_what_it_says(change))
        for change in news
        if change.change == "added" and key in map(chapter_key, change.plays_in)
    ]
    figures = (
        each.pieces for change in news if chapter_key(change.chapter) == key for each in change.figures
    )
    echoed = [figure for line, _ in section.echoes for figure in line.figures]  # two patches may share one
    if here := [figure for figure in figures if figure not in echoed]:
        lines.append(Line(title=item.line.title, figures=_few(here, item.line.title)))
    section.echoes.extend((line, item) for line in lines)
    _mention(item, section)


def _mention(item: Item, section: Section) -> None:
    if item not in (*section.items, *section.also, *(told for _, told in section.echoes)):
        section.also.append(item)


def _by_patch(change: Change) -> list[Change]:
    """A change that several patches made, as the part that each made alone, and what they made together."""
    if len(change.patches) < 2 or change.change != "changed":
        return [change]

    def authors(patches: Iterable[PatchRef]) -> tuple[PatchRef, ...]:
        return tuple(ref for ref in patches if ref in change.patches) or change.patches

    shares: dict[tuple[PatchRef, ...], Findings] = defaultdict(Findings)
    untold = set(map(id, change.untold))
    for whole in change.details:
        for patches, detail in _authored(whole):
            shares[authors(patches)].add(detail, is_news=id(whole) in untold)
    for figure in change.figures:
        shares[authors(figure.patches)].figures.append(figure)
    return [
        evolve(change, patches=patches, details=(*it.details,), figures=(*it.figures,), untold=(*it.untold,))
        for patches, it in shares.items()
    ]


def _authored(detail: Detail) -> Iterator[tuple[tuple[PatchRef, ...], Detail]]:
    if isinstance(detail, Logic) and not detail.before and all(line.amends for line in detail.after):
        for patches in dict.fromkeys(line.patches for line in detail.after):
            yield patches, Logic((), tuple(line for line in detail.after if line.patches == patches))
    else:
        yield detail.patches if isinstance(detail, Remark | MarkedTable) else (), detail
