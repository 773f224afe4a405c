"""MkDocs' build in two parts, for `serve`: what may show an author's mistake now, the rest on request.

The steps are those of `mkdocs.commands.build.build`, in its order.
"""

from collections.abc import Callable
from functools import partial

from mkdocs.commands.build import _build_page, _build_theme_template, _populate_page
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, InclusionLevel, get_files, set_exclusions
from mkdocs.structure.nav import get_navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import clean_directory

from rulewright.site.plugin import RulewrightPlugin


class OnDemand:
    """One state of a site that has the stock theme. The author's own pages and files are written at once."""

    def __init__(self, config: MkDocsConfig, plugin: RulewrightPlugin) -> None:
        self._config, self._plugin = config, plugin
        plugin.read_later = self._read
        config.plugins.on_config(config)
        clean_directory(config.site_dir)

        files, self._env = get_files(config), config.theme.get_env()
        files.add_files_from_theme(self._env, config)
        self._files = files = config.plugins.on_files(files, config=config)
        set_exclusions(files, config)
        self._nav = config.plugins.on_nav(get_navigation(files, config), config=config, files=files)
        self._documents = files.documentation_pages(inclusion=InclusionLevel.is_in_serve)
        pages = [file.page or Page(None, file, config) for file in self._documents]
        own_pages = [page for page in pages if not plugin.is_put_off(page.file)]
        for page in pages:
            if plugin.is_put_off(page.file):
                page.read_source(config)  # its title, for the menus
            else:
                self._read(page)
        config.plugins.on_env(self._env, config=config, files=files)

        statics = [
            it
            for it in files
            if it.inclusion is not InclusionLevel.EXCLUDED and not it.is_documentation_page()
        ]
        drawn = {page.file.dest_uri: partial(self._draw, page) for page in pages}
        # The pages stand first: each is a short step, and they do most of the work of the search index.
        self._unwritten: dict[str, Callable[[], None]] = {**drawn}
        self._unwritten |= {it.dest_uri: partial(self._copy, it) for it in statics}
        for name in config.theme.static_templates:
            self._unwritten[name] = partial(_build_theme_template, name, self._env, files, config, self._nav)
        self._unwritten |= drawn  # in place of any other file of the same name
        self._unwritten["sitemap.xml.gz"] = partial(self.write, "sitemap.xml")

        for file in [
            *(it for it in statics if it.src_dir == config.docs_dir),
            *(it.file for it in own_pages),
        ]:
            self.write(file.dest_uri)
        for page in own_pages:
            page.validate_anchor_links(files=files, log_level=config.validation.links.anchors)
        config.plugins.on_post_build(config=config)

    @property
    def next_unwritten(self) -> str | None:
        return next(iter(self._unwritten), None)

    def write(self, path: str) -> None:
        """Puts that page or file in the site's folder, if the site has it and it is not there yet."""
        if write := self._unwritten.pop(path, None):
            write()

    def _read(self, page: Page) -> None:
        if page.content is None:
            self._plugin.fill_in(page.file)
            _populate_page(page, self._config, self._files)

    def _draw(self, page: Page) -> None:
        self._read(page)
        is_draft = page.file.inclusion is InclusionLevel.DRAFT
        _build_page(page, self._config, self._documents, self._nav, self._env, excluded=is_draft)

    def _copy(self, file: File) -> None:
        self._plugin.fill_in(file)
        file.copy_file()
