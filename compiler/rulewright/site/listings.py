"""The two listings that are folded away under a rule: its source, and how to call it from Python."""

from functools import lru_cache
from itertools import starmap
from textwrap import dedent
from typing import Any, assert_never

from markupsafe import Markup, escape
from pygments.token import Comment, Keyword, Number, String, is_token_subtype

from rulewright.checking import book as b
from rulewright.checking.walk import inputs_of
from rulewright.diagnostics import listed
from rulewright.diagnostics.source import Span
from rulewright.linking.model import Entry
from rulewright.python.names import Names, package_name
from rulewright.site.markup import keeping_lines
from rulewright.storage.memory import Memory
from rulewright.syntax.highlighting import RuleLexer

_MOST_LINES = 60
_LEXER = RuleLexer()
# Only these are coloured: a tag around every name would treble the listing's weight.
_CLASSES = ((Keyword, "k"), (Comment, "c"), (String, "s"), (Number, "m"))


def source_of(entry: Entry, memory: Memory) -> Markup:
    source = source_text(entry)
    return memory.get(("listing", source), lambda: _highlighted(source))


def source_text(entry: Entry) -> str:
    """The declaration as written, then the lines that patches have added to it."""
    pieces = [_lines(entry.declaration.span)]
    changes = [(edit.patch, edit.change.span) for edit in entry.edits]
    changes += [(origin.patch, span) for span, origin in entry.merged.items() if origin.patch]
    by_patch: dict[str, list[str]] = {}
    for patch, span in changes:
        by_patch.setdefault(str(patch), []).append(_lines(span))
    pieces += [f"# From the patch {patch}\n" + "\n".join(lines) for patch, lines in by_patch.items()]
    lines = "\n\n".join(pieces).split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"# ... and {len(lines) - _MOST_LINES} more lines"]
    return "\n".join(lines)


def _lines(span: Span) -> str:
    return dedent(" " * (span.column - 1) + span.text).rstrip()


def _highlighted(source: str) -> Markup:
    return keeping_lines("".join(starmap(_coloured, _LEXER.get_tokens(source))))


@lru_cache(maxsize=4096)
def _coloured(token: Any, text: str) -> str:
    css_class = next((name for kind, name in _CLASSES if is_token_subtype(token, kind)), None)
    return f'<span class="{css_class}">{escape(text)}</span>' if css_class else escape(text)


def python_call(declaration: b.Declaration, book: b.Book) -> Markup | None:
    """None for a rule that only players can apply."""
    names, package = Names(book), package_name(book.name)
    own = names.public(declaration.name)
    inputs = inputs_of(declaration)
    arguments = ", ".join(names.part(declaration, it.name) for it in inputs if it.default is None)
    match declaration:
        case b.Rule(result=None):
            return None
        case b.Rule(rolls=rolls) | b.Table(rolls=rolls):
            modules = ("", "explain.", "odds.") if rolls else ("",)
            lines = [f"{package}.{module}{own}({arguments})" for module in modules]
        case b.Record() | b.Effect():
            lines = [f"{package}.{own}({arguments})"]
        case b.Special():
            lines = [f"{package}.{own}({arguments})" if inputs else f"{package}.{own}"]
        case b.Kind(members=(first, *_)) | b.Catalogue(rows=(first, *_)):
            lines = [f"{package}.{own}.{names.part(declaration, first.name)}"]
        case b.Value() | b.Kind() | b.Catalogue():
            lines = [f"{package}.{own}"]
        case _:
            assert_never(declaration)
    if optional := [names.part(declaration, it.name) for it in inputs if it.default is not None]:
        lines.append(f"# It also takes {listed(optional)}.")
    return keeping_lines(escape("\n".join([f"from generated import {package}", *lines])))
