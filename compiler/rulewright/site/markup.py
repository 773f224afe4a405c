"""How text gets into a page and stays text.

A page is Markdown that holds only headings and one-line blocks of HTML. No Markdown extension looks inside
such a block, so nothing that an author wrote can become an attribute, a snippet or a macro.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import assert_never

from markupsafe import Markup, escape

from rulewright.english.text import Figure, Reference, Run, Term
from rulewright.naming.addresses import anchor

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_LINE_BREAK = re.compile(r"\n\s*")
_MEANS_SOMETHING = re.compile(r"[\\`*_{}\[\]<>&#|~^=:+$@%;]|-(?=-)|(?<=www)\.|\((?=(?:c|r|tm)\))")
_LOOSE_UNDERSCORE = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r" ?(<(?:p|div|li|ol|ul|tr|table|figure|details|dt|dd|template)[ >])")

IF_PLACED = "rw-term rw-part"
BLOCK = re.compile(r'^<div class="rw[ "].*</div>$', re.MULTILINE)
# A link that does not yet know its book or page. Escaped text has no `<`, so it cannot forge one.
OPEN_LINK = re.compile(r'<a( class="[^"]*")? href="@([^"]*)">(.*?)</a>')


def one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())


def block(html: str, classes: str = "") -> Markup:
    """Sets HTML apart from the Markdown around it."""
    line = _LINE_BREAK.sub(" ", str(html).strip()).replace("{", "&#123;")
    if not line.isprintable():  # which is far quicker to ask than the pattern is
        line = _CONTROLS.sub("", line)
    return Markup(f'\n\n<div class="{f"rw {classes}".strip()}">{line}</div>\n\n' if line else "")


def heading(level: int, title: str, id: str | None = None, css_class: str | None = None) -> Markup:
    text = _MEANS_SOMETHING.sub(lambda found: f"&#{ord(found[0])};", one_line(title)) or "Untitled"
    attributes = []
    if id:
        attributes.append("#" + _LOOSE_UNDERSCORE.sub(r"\\_", id))
    if css_class:
        attributes.append(f".{css_class}")
    suffix = f" {{ {' '.join(attributes)} }}" if attributes else ""
    return Markup(f"\n\n{'#' * level} {text}{suffix}\n\n")


def theme_text(text: str) -> str:
    """A title for the navigation or the window, which the theme prints without escaping it."""
    return str(escape(one_line(text))).replace("&#39;", "’").replace("{", "&#123;")


def keeping_lines(html: str) -> Markup:
    """For the inside of a `<pre>`."""
    return Markup(str(html).rstrip("\n").replace("\n", "&#10;"))


def unfolded(page: str) -> str:
    """Breaks a page's long lines for a human reader. Each new line starts with a tag, and so stays inert."""
    return BLOCK.sub(lambda found: _BLOCK_START.sub(r"\n\1", found[0]).lstrip(), page)


def link(text: str, target: str, css_class: str | None = "rw-term") -> Markup:
    """A link to an anchor of whichever book it is printed in: see `links.Links`."""
    attribute = f' class="{css_class}"' if css_class else ""
    return Markup(f'<a{attribute} href="@{escape(target)}">{escape(text)}</a>')


def run_html(run: Run) -> str:
    match run:
        case str():
            return escape(run)
        case Reference(text, name, part):
            return link(text, anchor(name, part))
        case Term(text):
            return f"<var>{escape(text)}</var>"
        case Figure(text):
            return f"<b>{escape(text)}</b>"
        case _:
            assert_never(run)


def words(runs: Iterable[Run]) -> Markup:
    return Markup("".join(map(_word_html, runs)))


@lru_cache(maxsize=16384, typed=True)
def _word_html(run: Run) -> str:
    """The compiler's English names fields all the time, so only a part with an anchor is linked."""
    if isinstance(run, Reference) and run.part:
        return link(run.text, anchor(run.name, run.part), IF_PLACED)
    return run_html(run)


def opening_sentences(text: str, length: int) -> str:
    """As many whole sentences as fit, or else the start of the first."""
    text = one_line(text)
    end = text.rfind(". ", 0, length)
    return text[: end + 1] if end > 0 and len(text) > length else shortened(text, length)


def shortened(text: str, length: int) -> str:
    text = one_line(text)
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0].rstrip(",;:.") + "…"
