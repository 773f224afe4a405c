"""The search index. What several books print alike is listed once, with the place that it has in each."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from rulewright.site.assets import FOLDER
from rulewright.site.markup import shortened
from rulewright.site.prose import text_of

OWN_PAGES = "This site"
WORKINGS = "Workings"
ROW = "Row"  # of a table: found by its cells, and not by the table's title

_LONGEST_TEXT = 4000
_LONGEST_SECTION = 600
_HEADING = re.compile(r'<h([1-3]) id="([^"]*)"[^>]*>(.*?)</h\1>', re.DOTALL)
_UNREAD = re.compile(r'<a class="headerlink".*?</a>|<(pre|script|style|svg)\b.*?</\1>', re.DOTALL)
# Among titles that match equally well, the rule itself comes first.
_WEIGHTS = {
    ROW: 1.05,
    "Entry": 0.9,
    "Chapter": 0.86,
    "House rule": 0.85,
    "Value": 0.95,
    "Definition": 0.88,
    "Effect": 0.8,
    "": 0.5,
}


class OwnPage(NamedTuple):
    """One of the author's."""

    section: str
    url: str
    title: str
    html: str


class SearchIndex:
    PATHS = f"{FOLDER}/search-titles.js", f"{FOLDER}/search-text.js"

    def __init__(self) -> None:
        self._books: dict[tuple[str, str], dict[tuple[str, str], int]] = {}
        self._book_numbers: dict[tuple[str, str], int] = {}
        self._entries: dict[tuple[str, str, str, tuple[str, ...], tuple[str, ...], str], list[int]] = {}

    def add(
        self,
        *,
        book: str,
        folder: str,
        page: str,
        chapter: str,
        anchor: str,
        title: str,
        kind: str,
        text: str,
        formerly: Iterable[str] = (),
        also: Iterable[str] = (),
    ) -> None:
        """`page` is a URL from the site's root."""
        pages = self._books.setdefault((book, folder), {})
        book_number = self._book_numbers.setdefault((book, folder), len(self._book_numbers))
        key = (title, kind, anchor, tuple(formerly), tuple(also), shortened(text, _LONGEST_TEXT))
        self._entries.setdefault(key, []).extend((book_number, pages.setdefault((page, chapter), len(pages))))

    def add_page(self, page: OwnPage) -> None:
        """A heading at a time."""
        section, url, title, html = page
        intro, *pieces = _HEADING.split(_UNREAD.sub("", html))
        sections = list(zip(pieces[1::4], pieces[2::4], pieces[3::4], strict=True)) or [("", title, intro)]
        for anchor, heading, body in sections:
            self.add(
                book=section,
                folder="",
                page=url,
                chapter=text_of(title),
                anchor=anchor,
                title=text_of(heading),
                kind="",
                text=shortened(text_of(body), _LONGEST_SECTION),
            )

    def files(self) -> dict[str, bytes]:
        kinds = list(dict.fromkeys(kind for _, kind, *_ in self._entries))
        books = [[title, folder, list(pages)] for (title, folder), pages in self._books.items()]
        entries = [
            [title, kinds.index(kind), anchor, places, *([formerly, also] if formerly or also else [])]
            for (title, kind, anchor, formerly, also, _), places in self._entries.items()
        ]
        weighed = [[kind, _WEIGHTS.get(kind, 1)] for kind in kinds]
        scripts = _call("titles", books, weighed, entries), _call("texts", [it[-1] for it in self._entries])
        return dict(zip(self.PATHS, scripts, strict=True))


def _call(function: str, *arguments: object) -> bytes:
    written = ",".join(json.dumps(it, ensure_ascii=False, separators=(",", ":")) for it in arguments)
    return f"rulewrightIndex.{function}({written});\n".replace("<", "\\u003c").encode(errors="replace")
