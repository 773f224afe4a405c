"""Typed book -> sentences. `English(book)` is the way in; `text` holds what it gives back."""

from rulewright.english.speaker import English
from rulewright.english.text import Figure, Line, Lines, Reference, Run, Term, Words, plain, plain_lines

__all__ = ["English", "Figure", "Line", "Lines", "Reference", "Run", "Term", "Words", "plain", "plain_lines"]
