"""Lays notes out as headings, lines and tables, for the terminal and for Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import assert_never

from attrs import frozen

from rulewright.checking import book as b
from rulewright.english.text import Lines
from rulewright.figures.model import Passage, passage_text
from rulewright.linking.model import PatchRef
from rulewright.notes.model import (
    Change,
    Detail,
    Logic,
    MarkedTable,
    Moved,
    Notes,
    Piece,
    Pieces,
    Remark,
    Rewording,
    Wording,
)
from rulewright.notes.prose import without_markup
from rulewright.notes.remarks import said
from rulewright.pipeline import Compiled


@frozen
class Heading:
    level: int
    text: str
    aside: str = ""


@frozen
class Paragraph:
    pieces: Pieces


@frozen
class Bullet:
    pieces: Pieces
    depth: int = 0


Block = Heading | Paragraph | Bullet | MarkedTable
_STATES = {"added": "new", "removed": "removed"}


@frozen
class PatchWords:
    ref: PatchRef
    version: str | None
    text: Passage
    problem: Passage
    solution: Passage
    credits: tuple[str, ...]


def patch_words(compiled: Compiled, ref: PatchRef) -> PatchWords:
    """Of a patch that the book applies, or has from one that it extends."""
    while (
        patch := next((each for each in compiled.book.patches if each.ref == ref and each.applied), None)
    ) is None:
        assert compiled.parent is not None
        compiled = compiled.parent
    typed = compiled.verifier.patch(ref)
    text, within = typed.text, typed.within if typed.within.ok else None
    blocks = [
        within.figures.prose(prose) if within else ()
        for prose in (text.about.prose, text.problem, text.solution)
    ]
    return PatchWords(ref, patch.version, blocks[0], blocks[1], blocks[2], text.about.credits)


def outline(notes: Notes, new: Compiled, words: tuple[b.Release | None, Compiled]) -> Iterator[Block]:
    """`words` are the author's on this release, with the book in which they are typed."""
    release, within = words
    asides: dict[str, list[Passage]] = {}
    if release is not None:
        yield from _paragraphs(within.figures.prose(release.about.prose))
        for name, prose in release.notes:
            asides.setdefault(name, []).append(within.figures.prose(prose))
    if notes.is_empty:
        yield Paragraph(said("No changes."))
    for chapter in notes.chapters:
        yield Heading(2, chapter.title)
        for change in chapter.changes:
            yield from _change(change, asides)
    if notes.knock_ons:
        yield Heading(2, "Knock-on changes")
        for change in notes.knock_ons:
            yield from _change(change, asides)
    for is_about_odds, group in groupby(notes.moved, lambda moved: moved.is_about_odds):
        yield Heading(2, "What it does to the game" if is_about_odds else "Examples with a new answer")
        yield from (bullet for moved in group for bullet in _moved(moved))
    if notes.lost:
        yield Heading(2, "Examples that can no longer be worked")
        yield from (Bullet(said(Piece(lost.caption), f". {lost.reason}")) for lost in notes.lost)
    if notes.patches:
        yield Heading(2, "Patches")
        sections = [list(_patch(patch_words(new, ref))) for ref in notes.patches]
        if sections == [[Heading(3, ref.title)] for ref in notes.patches]:
            yield from (Bullet(said(ref.title)) for ref in notes.patches)
        else:
            yield from (block for section in sections for block in section)
    if notes.withdrawn:
        yield Heading(2, "Patches no longer applied")
        yield from (Bullet(said(ref.title)) for ref in notes.withdrawn)


def _paragraphs(passage: Passage, label: str = "") -> Iterator[Paragraph]:
    """An item of a list counts as a paragraph."""
    for text in re.split(r"\n\s*\n|\n(?=\s*(?:[-*+|]|\d+\.) )", passage_text(passage)):
        if text.strip():
            yield Paragraph(said(_lead_in(label), " ".join(without_markup(text).split())))
            label = ""


def _lead_in(label: str) -> str:
    return label and (f"{label} " if label[-1] in "?.!:" else f"{label}: ")


def _change(change: Change, asides: Mapping[str, list[Passage]]) -> Iterator[Block]:
    state = _STATES.get(change.change)
    by = "" if change.subject == "patch" else "; ".join(ref.title for ref in change.patches)
    yield Heading(3, f"{change.title} ({state})" if state else change.title, by)
    for detail in change.details:
        if change.change == "added" and isinstance(detail, Logic):
            yield from _lines(detail.after, 0)
        else:
            yield from _detail(detail)
    for passage in asides.get(change.name, ()):
        yield from _paragraphs(passage, "Author's note")


def _detail(detail: Detail) -> Iterator[Block]:
    match detail:
        case Remark(pieces):
            yield Bullet(pieces)
        case Wording(label, passage):
            yield from _paragraphs(passage, label)
        case Rewording(label, pieces):
            yield Paragraph(said(_lead_in(label), pieces))
        case Logic(before, after):
            labels = ("Before:", "Now:") if before and after else ("No longer:", "New:")
            for label, lines in zip(labels, (before, after), strict=True):
                if len(lines) == 1 and not lines[0].children:
                    yield Bullet(said(f"{label} ", Piece(lines[0].words)))
                elif lines:
                    yield Bullet(said(label))
                    yield from _lines(lines, 1)
        case MarkedTable():
            yield detail
        case _:
            assert_never(detail)


def _lines(lines: Lines, depth: int) -> Iterator[Bullet]:
    for line in lines:
        yield Bullet(said(Piece(line.words)), depth)
        yield from _lines(line.children, depth + 1)


def _moved(moved: Moved) -> Iterator[Bullet]:
    if len(moved.points) == 1 and not moved.points[0].inputs:
        yield Bullet(said(Piece(moved.caption), ": ", moved.points[0].remark))
        return
    yield Bullet(said(Piece(moved.caption)))
    yield from (Bullet(point.remark, 1) for point in moved.highlights)
    if more := len(moved.points) - len(moved.highlights):
        yield Bullet(said(f"and {more:,} more"), 1)


def _patch(patch: PatchWords) -> Iterator[Block]:
    yield Heading(3, patch.ref.title, f"version {patch.version}" if patch.version else "")
    yield from _paragraphs(patch.text)
    yield from _paragraphs(patch.problem, "Problem")
    yield from _paragraphs(patch.solution, "Solution")
    yield from (Paragraph(said(f"Credit: {credit}")) for credit in patch.credits)
