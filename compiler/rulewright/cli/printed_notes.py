"""Draws patch notes in the terminal."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from rulewright.cli.terminal import columns, say, wants_colour
from rulewright.drawing import Painted, Style, width
from rulewright.english.text import plain
from rulewright.notes.markdown import row_pieces
from rulewright.notes.model import Mark, MarkedTable, Piece, Pieces
from rulewright.notes.outline import Block, Bullet, Heading, Paragraph
from rulewright.notes.remarks import joined, said

_STYLES: dict[Mark, Style | None] = {
    "plain": None,
    "old": "dim",
    "new": "bold",
    "deleted": "bad",
    "inserted": "good",
}
# Without colour, a word diff is marked as git marks it.
_BRACKETS: dict[Mark, str] = {"deleted": "[-{}-]", "inserted": "{{+{}+}}"}
_WIDEST = 110
_GAP = "  "


def print_blocks(blocks: Iterable[Block]) -> None:
    indent = ""
    for block in blocks:
        match block:
            case Heading(1, text):
                say(text, style="bold")
            case Heading(2, text):
                say()
                say(text, style="accent")
                say("-" * min(width(text), _WIDEST), style="accent")
                indent = ""
            case Heading(_, text, aside):
                say(Painted(text, "bold"), Painted(f"  [{aside}]" if aside else "", "dim"))
                indent = "  "
            case Paragraph(pieces):
                _print_wrapped(pieces, indent)
            case Bullet(pieces, depth):
                _print_wrapped(pieces, f"{indent}{'  ' * depth}- ")
            case MarkedTable():
                _print_table(block, indent)
            case _:
                assert_never(block)


def _painted(pieces: Pieces) -> Iterator[Painted]:
    brackets = {} if wants_colour(sys.stdout) else _BRACKETS
    for piece in pieces:
        text = re.sub(r"\s+", " ", plain(piece.words))
        yield Painted(brackets.get(piece.mark, "{}").format(text), _STYLES[piece.mark])


def _print_wrapped(pieces: Pieces, opening: str) -> None:
    words: list[list[Painted]] = [[]]
    for text, style in _painted(pieces):
        for index, part in enumerate(text.split(" ")):
            words += [[]] if index else []
            words[-1] += [Painted(part, style)] if part else []
    room = min(columns(), _WIDEST) - len(opening)
    line: list[Painted] = []
    for word in filter(None, words):
        if line and _width(line) + 1 + _width(word) > room:
            say(opening, *line)
            opening, line = " " * len(opening), []
        line += [Painted(" "), *word] if line else word
    say(opening, *line)


def _width(painted: Sequence[Painted]) -> int:
    return sum(width(piece.text) for piece in painted)


def _print_table(table: MarkedTable, indent: str) -> None:
    if table.caption:
        say(f"{indent}{table.caption}:")
    rows = [row_pieces(row) for row in table.rows]
    header = [[Painted(plain(words), "accent")] for words in table.header]
    grid = [header, *([list(_painted(cell)) for cell in row] for row in rows)]
    widths = [max(_width(row[index]) for row in grid) for index in range(len(header))]
    if len(indent) + sum(widths) + len(_GAP) * (len(widths) - 1) <= columns():
        for row in grid:
            padded = (
                [*cell, Painted(" " * (room - _width(cell)) + _GAP)]
                for cell, room in zip(row, widths, strict=True)
            )
            say(indent, *[piece for cell in padded for piece in cell][:-1])
        return
    # Too wide for columns: a line a row, and of a table with marks, only the rows that have them.
    is_marked = [row.state != "kept" or any(cell.was is not None for cell in row.cells) for row in table.rows]
    for (label, *cells), has_mark in zip(rows, is_marked, strict=True):
        if has_mark or not any(is_marked):
            named = (
                said(Piece(words), ": ", cell) for words, cell in zip(table.header[1:], cells, strict=True)
            )
            _print_wrapped(
                said(label, " – ", joined(named, "; ") if len(cells) != 1 else cells[0]), f"{indent}- "
            )
