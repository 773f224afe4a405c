"""Text -> nodes, an item at a time, so that one mistake hides nothing else."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from rulewright.diagnostics import Diagnostic, DiagnosticError
from rulewright.source import Source, Span
from rulewright.syntax import nodes, quoting, tables, words
from rulewright.syntax.builder import Builder
from rulewright.syntax.engine import END, Engine, Stuck
from rulewright.syntax.layout import laid_out
from rulewright.syntax.scanner import Line, scan
from rulewright.syntax.tokens import Token, tokens


@cache
def _engine() -> Engine:
    return Engine(tables.load(Builder(read_expression)))


def parse_tokens(found: Sequence[Token], start: str) -> Any:
    try:
        return _engine().parse(found, start)
    except Stuck as stuck:
        from rulewright.syntax.mistakes import explain

        raise DiagnosticError(explain(stuck)) from None


def tokens_in(span: Span) -> list[Token]:
    """The tokens of a piece of text that has no layout, with the `END` that `parse_tokens` needs."""
    found: list[Token] = []
    start = span.start
    for line in span.text.split("\n"):
        found += tokens(span.source, start, start + len(line))
        start += len(line) + 1
    end = found[-1].span.end if found else span.start
    return [*found, Token(END, "", Span(span.source, end, end))]


def read_expression(span: Span) -> nodes.Expression:
    expression: nodes.Expression = parse_tokens(tokens_in(span), "question")
    return expression


def parse_expression(source: Source) -> nodes.Expression:
    """A question, such as one from the command line. Raises `DiagnosticError`."""
    return read_expression(Span(source, 0, len(source.text)))


def parse_file(source: Source) -> tuple[nodes.File, list[Diagnostic]]:
    items: list[nodes.Item] = []
    diagnostics: list[Diagnostic] = []
    for lines in _blocks(list(scan(source))):
        try:
            item = parse_tokens(laid_out(lines), "item")
        except DiagnosticError as failure:
            diagnostics.append(failure.diagnostic)
            head = lines[0].tokens
            if lines[0].opener in (*words.DECLARATIONS, "patch") and len(head) > 1:
                name = nodes.Name(head[1].text, span=head[1].span)
                items.append(nodes.Unreadable(name, None, nodes.About(), span=lines[0].span))
            continue
        if items and isinstance(item, nodes.Prose) and isinstance(items[-1], nodes.Prose):
            item = quoting.joined([items[-1], item])
            items.pop()
        items.append(item)
    return nodes.File(tuple(items), span=Span(source, 0, len(source.text))), diagnostics


def _blocks(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Each line with those that are indented under it."""
    block: list[Line] = []
    for line in lines:
        if block and block[0].indent.startswith(line.indent):
            yield block
            block = []
        block.append(line)
    if block:
        yield block
