"""Remembers what the theme draws around each page, which is slow for the menus in it."""

from collections.abc import Iterable

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import StructureItem
from mkdocs.structure.nav import Link, Navigation, Section
from mkdocs.structure.pages import Page

from rulewright.site.stock_theme import BLANK
from rulewright.storage.memory import Memory, digest

# What the theme does not read, or reads only through the pages and `nav`.
_UNREAD = {"site_dir", "docs_dir", "config_file_path", "plugins", "mdx_configs", "nav", "watch"}
_UNREAD |= {"exclude_docs", "draft_docs", "not_in_nav"}


class Shells:
    """Only for the stock theme."""

    def __init__(self, memory: Memory, config: MkDocsConfig, nav: Navigation, pages: Iterable[Page]) -> None:
        self._memory = memory
        self._keys: dict[str, bytes] = {}
        self._recalled: dict[str, str] = {}
        settings = {name: value for name, value in config.items() if name not in _UNREAD}
        site = digest(repr(settings), list(config.plugins), _outline(nav.items))
        for page in [it for it in pages if "template" not in it.meta]:
            key = digest("shell", site, _outline([page]), page.edit_url, page.content, str(page.toc))
            if (shell := memory.recall(key)) is None:
                self._keys[page.file.src_uri] = key
            else:
                self._recalled[page.file.src_uri] = shell
                page.meta["template"] = BLANK

    def of(self, page: Page, drawn: str) -> str:
        """`drawn` is what the theme has made of it, which is nothing if it was remembered."""
        if key := self._keys.pop(page.file.src_uri, None):
            self._memory.remember(key, drawn)
        return self._recalled.pop(page.file.src_uri, drawn)


def _outline(items: Iterable[StructureItem]) -> list[object]:
    outline: list[object] = []
    for item in items:
        if isinstance(item, Section):
            outline.append((item.title, _outline(item.children)))
        elif isinstance(item, Page):
            outline.append((item.title, item.url, repr(item.meta), item.file.inclusion.name))
        elif isinstance(item, Link):
            outline.append((item.title, item.url))
    return outline
