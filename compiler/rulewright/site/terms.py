"""Links the first mention of each term that a player might tap, where the author has not."""

import re
from collections.abc import Iterable
from functools import cached_property

from markupsafe import Markup, escape

from rulewright.checking import book as b
from rulewright.naming.addresses import anchor
from rulewright.site.entries import Entry
from rulewright.site.markup import OPEN_LINK
from rulewright.storage.memory import digest

# A tag, or a whole element whose words are left alone.
_SKIPPED = re.compile(
    r'(<(a|code|pre|th|figure|details|del|s)\b.*?</\2>|<p class="rw-(?:label|small|question).*?</p>|<[^>]*>)'
)
_FOLD = re.compile("<details.*?</details>")
_STARTS_A_SENTENCE = re.compile(r"(^|[.!?:]\s)\W*$")


class Terms:
    """A term is a title or an `also` name, written with its capitals, of something in view."""

    def __init__(self, declarations: Iterable[b.Declaration]) -> None:
        self._anchors: dict[str, str] = {}
        # Where two share a name, a player means the special rule.
        for each in sorted(declarations, key=lambda it: not isinstance(it, b.Special)):
            for name in () if each.is_workings else (each.title, *each.about.also):
                if (
                    name[:1].isupper()
                    and len(name) > 2
                    and (isinstance(each, b.Special) or " " in name or name.isupper())
                ):
                    self._anchors.setdefault(str(escape(name)), anchor(each.name))
        self.fingerprint = digest(self._anchors)

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        names = "|".join(map(re.escape, sorted(self._anchors, key=len, reverse=True))) or "(?!)"
        initials = re.escape("".join(sorted({name[0] for name in self._anchors}))) or " "
        # Looking for an initial first spares trying every name at every word.
        return re.compile(rf"(?=[{initials}])(?<![\w&#-])(?:{names})(?![\w-])")

    def linked(self, html: Markup, within: Entry | None = None) -> Markup:
        """`html` has open links: see `links.Links`."""
        text = str(html).replace("\n", " ")
        done = {link[2] for link in OPEN_LINK.finditer(_FOLD.sub("", text))} | (
            {within.anchor} if within else set()
        )

        def link(found: re.Match[str]) -> str:
            name, target = found[0], self._anchors[found[0]]
            # At the start of a sentence, one word's capital says nothing: "Fear the worst".
            is_plain_word = name.istitle() and " " not in name
            if target in done or (
                is_plain_word and _STARTS_A_SENTENCE.search(found.string, 0, found.start())
            ):
                return name
            done.add(target)
            return f'<a class="rw-term" href="@{escape(target)}">{name}</a>'

        pieces, at = [], 0
        for skipped in _SKIPPED.finditer(text):
            pieces += [self._mention.sub(link, text[at : skipped.start()]), skipped[0]]
            at = skipped.end()
        return Markup("".join(pieces) + self._mention.sub(link, text[at:]))
