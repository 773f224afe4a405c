"""A page as a player meets it: what is in view before any fold is opened."""

import re
from html.parser import HTMLParser

from rulewright.diagnostics import has_errors
from rulewright.diagnostics.drawing import plain_report
from rulewright.site.pages import plan_site
from tests.support import compiler_for

UNSEEN = {"template", "script", "style", "select", "svg"}
INLINE = {"a", "b", "i", "s", "em", "strong", "var", "del", "ins", "code"}
VOID = {"br", "img", "input", "hr", "meta", "link"}


class InView(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self._open, self._pieces = [], []
        self.feed(page)
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self._pieces.append("" if tag in INLINE else " ")
        if tag not in VOID:
            is_folded = tag == "details" and "open" not in attributes
            self._open.append(is_folded or tag in UNSEEN or "rw-unseen" in attributes.get("class", ""))

    def handle_endtag(self, tag):
        self._pieces.append("" if tag in INLINE else " ")
        self._open.pop()

    def handle_data(self, data):
        if not any(self._open):
            self._pieces.append(data)


def in_view(page):
    """Of HTML, or of one of the site's Markdown pages."""
    without_markup = re.sub(r"^#+ | \{ #.* \}$", "", page, flags=re.MULTILINE)
    return InView(re.sub(r"(?s)\A---.*?\n---\n", "", without_markup)).text


def pages_of(rules):
    """The site's Markdown pages, by path."""
    compiler = compiler_for(rules)
    books, diagnostics = compiler.survey()
    assert not has_errors(diagnostics), plain_report(diagnostics)
    return {path: page.decode() for path, page in plan_site(compiler, books, "Game").pages.items()}
