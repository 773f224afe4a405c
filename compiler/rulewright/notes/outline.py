"""A digest as headings, lines and tables, for the terminal and for Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import assert_never

from rulewright.diagnostics import listed
from rulewright.english.text import Lines, plain
from rulewright.figures.model import Passage
from rulewright.notes.digest import Digest, Item, Line, Section, lead_in
from rulewright.notes.model import (
    Change,
    Detail,
    Logic,
    MarkedTable,
    Moved,
    Piece,
    Pieces,
    Remark,
    Rewording,
    Wording,
    text_of,
)
from rulewright.notes.remarks import joined, old, said
from rulewright.notes.words import paragraphs
from rulewright.trees import frozen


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


@frozen
class Fold:
    """What the site folds away."""

    title: str
    blocks: tuple[Block, ...]


Block = Heading | Paragraph | Bullet | MarkedTable | Fold
_MOST_PATCHES_NAMED = 4


def outline(digest: Digest) -> Iterator[Block]:
    notes = digest.notes
    if notes.is_empty:
        yield Paragraph(said("No changes."))
        return
    for section in digest.sections:
        yield Heading(2, section.title)
        yield from _section(section, digest)
    if digest.unchanged:
        yield Heading(2, "Unchanged")
        yield Paragraph(said("; ".join(digest.unchanged), "."))
    if notes.withdrawn:
        yield Heading(2, "Patches no longer applied")
        yield from (Bullet(said(ref.title)) for ref in notes.withdrawn)
    if digest.swings:
        yield Heading(2, "The biggest swings")
        yield from (Bullet(each.headline) for each in digest.swings)
    for title, moves in digest.other_moves.items():
        yield Fold(title, (Heading(3, title), *(bullet for moved in moves for bullet in _moved(moved))))
    if notes.lost:
        title = "Examples that no longer apply"
        yield Fold(title, (Heading(3, title), *(Bullet(said(Piece(each.caption))) for each in notes.lost)))


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from block.blocks if isinstance(block, Fold) else (block,)


def text_blocks(passage: Passage, label: str = "") -> Iterator[Paragraph]:
    for text in paragraphs(passage):
        yield Paragraph(said(lead_in(label), text))
        label = ""


def _section(section: Section, digest: Digest) -> Iterator[Block]:
    for line in (*(item.line for item in section.items), *(line for line, _ in section.echoes)):
        yield from _line(line)
    if section.also:
        lead = "Also changed by: " if section.items or section.echoes else "Changed by: "
        yield Bullet(said(lead, "; ".join(item.line.name for item in section.also), "."))
    if not (section.items or section.echoes or section.also):
        yield Bullet(said("Only workings, and figures that follow from other rules."))
    folded = [block for item in section.items for block in _item(item, digest)]
    if section.rest:
        folded.append(Heading(3, "Workings and knock-on changes"))
        folded += [block for change in section.rest for block in _change(change, digest, 4)]
    if folded:
        yield Fold(f"{section.title}, in full", tuple(folded))


def _line(line: Line) -> Iterator[Bullet]:
    title, sentence = line.opening
    parts = [said(f"{line.tag}:" if line.tag else ""), said(Piece((title,), "title")) if title else ()]
    figures = line.figures
    if len(figures) == 1 and not line.sentence:
        parts.append(figures[0])
        figures = ()
    elif not title:
        yield from map(Bullet, figures)
        parts, figures = [], ()
    if words := joined(filter(None, (*parts, said(sentence))), " "):
        yield Bullet(words)
    yield from (Bullet(figure, 1) for figure in figures)
    if line.odds:
        yield Bullet((Piece((text_of(line.odds),), "aside"),), 1)


def _item(item: Item, digest: Digest) -> Iterator[Block]:
    if patch := item.patch:
        yield Heading(3, patch.ref.title, f"version {patch.version}" if patch.version else "")
        yield from text_blocks(patch.text)
        yield from text_blocks(patch.problem, "Problem")
        yield from text_blocks(patch.solution, "Solution")
        yield from (Paragraph(said(f"Credit: {credit}")) for credit in patch.credits)
    for change in item.changes:
        yield from _change(change, digest, 4 if patch else 3, item)


def _change(change: Change, digest: Digest, level: int, under: Item | None = None) -> Iterator[Block]:
    others = [ref.title for ref in change.others(under.patch.ref if under and under.patch else None)]
    if len(others) > _MOST_PATCHES_NAMED + 1:
        others[_MOST_PATCHES_NAMED:] = [f"{len(others) - _MOST_PATCHES_NAMED:,} more"]
    state = {"added": " (new)", "removed": " (removed)"}.get(change.change, "")
    together = "with " if others and under and under.patch else ""
    yield Heading(level, change.heading + state, together + listed(others) if others else "")
    for detail in change.details:
        if state and isinstance(detail, Logic):
            yield from _lines(detail.after, 0)
        else:
            yield from _detail(detail)
    yield from text_blocks(digest.comments.get(change.name, ()), "Author's note")


def _detail(detail: Detail) -> Iterator[Block]:
    match detail:
        case Remark(pieces):
            yield Bullet(pieces)
        case Wording(label, passage):
            yield from text_blocks(passage, label)
        case Rewording(label, pieces) if _is_all_new(pieces):
            yield Paragraph(said(lead_in(label), "Was: ", old(pieces[0].words)))
            yield Paragraph(said("Now: ", Piece(pieces[-1].words)))
        case Rewording(label, pieces):
            yield Paragraph(said(lead_in(label), pieces))
        case Logic(before, after):
            labels = ("Before:", "Now:") if before and after else ("No longer:", "New:")
            for label, lines in zip(labels, (before, after), strict=True):
                if len(lines) == 1:
                    yield Bullet(said(f"{label} ", Piece(lines[0].words)))
                    yield from _lines(lines[0].children, 1)
                elif lines:
                    yield Bullet(said(label))
                    yield from _lines(lines, 1)
        case MarkedTable():
            yield detail
        case _:
            assert_never(detail)


def _is_all_new(pieces: Pieces) -> bool:
    return [piece.mark for piece in pieces if plain(piece.words).strip()] == ["deleted", "inserted"]


def _lines(lines: Lines, depth: int) -> Iterator[Bullet]:
    for line in lines:
        yield Bullet(said(Piece(line.words)), depth)
        yield from _lines(line.children, depth + 1)


def _moved(moved: Moved) -> Iterator[Bullet]:
    if len(moved.points) == 1:
        (point,) = moved.points
        yield Bullet(said(Piece(moved.caption), ". " if point.inputs else ": ", point.remark))
        return
    yield Bullet(said(Piece(moved.caption)))
    yield from (Bullet(point.remark, 1) for point in moved.highlights)
    if more := len(moved.points) - len(moved.highlights):
        yield Bullet(said(f"and {more:,} more"), 1)
