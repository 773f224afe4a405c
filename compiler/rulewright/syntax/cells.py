"""Reads the cells of tables and catalogues, as people type them and as spreadsheets save them."""

import re
import unicodedata
from typing import Literal

from rulewright.source import Source, Span
from rulewright.syntax import nodes
from rulewright.syntax.expression_builder import band, whole
from rulewright.syntax.parser import parse_tokens, tokens_in
from rulewright.syntax.tokens import BLANKS, DASHES, fault

Shape = Literal["whole", "target", "fraction", "flag", "amount", "list", "other"]

_FLAGS = {"yes": True, "true": True, "no": False, "false": False}
_NUMBER = rf"\+?([{DASHES}]?)\s*([0-9]+)(?:\.0+)?\s*[\"”″]?"
_KEY = re.compile(rf"{_NUMBER}\s*(?:(\+)|(?:\.\.|…|to|[{DASHES}])\s*{_NUMBER})?")


def _place(cell: nodes.Cell) -> Span:
    span = cell.span
    if span.text == cell.text:
        return span
    source = Source(span.source.path, cell.text, span.source.place, span.line, span.column)
    return Span(source, 0, len(cell.text))


def read_cell(cell: nodes.Cell, shape: Shape) -> nodes.Expression:
    """What a cell that is not empty says, given the shape of its column. Raises `DiagnosticError`."""
    span = _place(cell)
    folded = cell.text.lower()
    if len(folded) == 1 and folded in DASHES:
        if shape == "list":
            return nodes.List((), span=span)
        return nodes.Word("never" if shape == "target" else "none", span=span)
    if folded in ("?", "none"):
        return nodes.Word("none", span=span)
    if shape == "flag" and folded in _FLAGS:
        return nodes.Flag(_FLAGS[folded], span=span)
    value: nodes.Expression = parse_tokens(tokens_in(span), "listing" if shape == "list" else "question")
    return value


def read_keys(cell: nodes.Cell) -> tuple[nodes.Band | nodes.Name | nodes.Flag, ...]:
    """`3`, `12-15`, `12..15`, `25+`, a kind's member or a flag, or several with commas."""
    span = _place(cell)
    keys: list[nodes.Band | nodes.Name | nodes.Flag] = []
    for piece in re.finditer(rf"[^,{BLANKS}](?:[^,]*[^,{BLANKS}])?", cell.text):
        here = Span(span.source, span.start + piece.start(), span.start + piece.end())
        if match := _KEY.fullmatch(piece[0]):
            low = whole(match[2], here) * (-1 if match[1] else 1)
            high = whole(match[5], here) * (-1 if match[4] else 1) if match[5] else low
            keys.append(band(low, None if match[3] else high, here))
        elif piece[0].lower() in _FLAGS:
            keys.append(nodes.Flag(_FLAGS[piece[0].lower()], span=here))
        else:
            keys.append(nodes.Name(unicodedata.normalize("NFC", piece[0]), span=here))
    if not keys:
        raise fault(span, "This row has no key.", "A key is `3`, `12-15`, `25+` or a member of a kind.")
    return tuple(keys)


DATE_HINT = "Format the column as Text and type it again. A band written `2..4` is never taken for a date."
