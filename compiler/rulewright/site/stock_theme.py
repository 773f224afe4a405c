"""Material as it comes. It reads only what we know of, so its work can be kept, and put off."""

import os
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.theme import Theme

from rulewright.site.settings import PLUGIN, REPLACED_PLUGINS

BLANK = "rulewright-blank.html"  # a template that draws nothing

_environments: dict[str, Environment] = {}  # by language


def is_stock(config: MkDocsConfig) -> bool:
    """An author's own template, or another plugin, may read anything."""
    theme = config.theme  # MkDocs' own is replaced: see `settings.complete`
    is_plain = theme.name in ("material", "mkdocs") and not (theme.custom_dir or config.extra_templates)
    return is_plain and set(config.plugins) <= {PLUGIN, *REPLACED_PLUGINS}


def keep_environment(theme: Theme) -> None:
    """From now on the theme gives one Jinja environment to every build, with its templates loaded."""
    theme.get_env = partial(_environment, theme)  # type: ignore[method-assign]


def _environment(theme: Theme) -> Environment:
    language = str(theme.locale)
    if language not in _environments:
        environment = _environments[language] = Theme.get_env(theme)
        environment.loader = _Loader(theme.dirs)
    return _environments[language]


class _Loader(FileSystemLoader):
    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        return ("", BLANK, lambda: True) if template == BLANK else super().get_source(environment, template)

    def list_templates(self) -> list[str]:
        """MkDocs lists them to find files to copy, and would drop the 14,000 in `.icons` one by one."""
        return self._names

    @cached_property
    def _names(self) -> list[str]:
        found: set[str] = set()
        for root in self.searchpath:
            for parent, folders, names in os.walk(root):
                folders[:] = [name for name in folders if not name.startswith(".")]
                found.update(Path(parent, name).relative_to(root).as_posix() for name in names)
        return sorted(found)
