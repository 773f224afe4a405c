"""What the command line calls: build the site, or write it out as plain Markdown."""

import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import markdown
from jinja2 import TemplateError
from mkdocs.commands.build import build
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.structure.files import get_files
from mkdocs.utils.meta import get_data

from rulewright.diagnostics import Diagnostic, DiagnosticError
from rulewright.diagnostics.drawing import short_path
from rulewright.diagnostics.errors import Refusal, RulesError
from rulewright.naming.names import default_title
from rulewright.pipeline import Compiled, Compiler
from rulewright.site import settings
from rulewright.site.markup import unfolded
from rulewright.site.plugin import RulewrightPlugin, listed_pages, own_files
from rulewright.site.search import OWN_PAGES, OwnPage


def build_site(
    compiler: Compiler,
    books: Sequence[Compiled],
    out: Path,
    config_file: Path | None = None,
    progress: Callable[[str], None] | None = None,
    *,
    is_rehearsal: bool = False,
) -> Sequence[Diagnostic]:
    """Fills the empty folder `out`, and gives warnings of what is broken in it."""
    with scratch_folder() as scratch, running_mkdocs(config_file) as notices:
        config, plugin = configured(config_file, _site_name(books), out, scratch)
        plugin.books, plugin.progress, plugin.is_rehearsal = (compiler, books), progress, is_rehearsal
        try:
            build(config)
        except MkDocsException:
            if plugin.problem:
                raise plugin.problem from None
            raise
        finally:
            config.plugins.on_shutdown()
    return plugin.outcome(notices).warnings


def markdown_files(
    compiler: Compiler, books: Sequence[Compiled], config_file: Path | None = None
) -> dict[str, bytes]:
    """A whole MkDocs project that needs no plugin: `mkdocs.yml` and `docs/`."""
    with scratch_folder() as scratch, running_mkdocs(config_file):
        config, plugin = configured(config_file, _site_name(books), scratch / "site", scratch)
        plugin.books = compiler, books
        settings.complete(config)
        own = {file.src_uri: file for file in own_files(get_files(config), config)}
        site = plugin.make(config, list(own))
        front = own.pop("index.md", None) or own.pop("README.md", None)
        own_pages = [file for file in own.values() if file.is_documentation_page()]
        converter = markdown.Markdown(
            extensions=config.markdown_extensions, extension_configs=config.mdx_configs
        )
        for file in own_pages:
            html = converter.reset().convert(get_data(file.content_string)[0])
            site.own_pages.append(OwnPage(OWN_PAGES, file.url, default_title(file.name), html))

        pages = {path: page.decode() for path, page in site.pages.items()}
        pages["index.md"] = site.front_page(front.content_string if front else None)
        docs = {
            **{path: unfolded(page).encode() for path, page in pages.items()},
            **site.files,
            **site.search,
        }
        docs |= {path: file.content_bytes for path, file in own.items()}
        nav = settings.navigation(config.nav, listed_pages(own_pages), site.nav)
        files = {"mkdocs.yml": settings.without_plugin(config, nav, sorted(site.unlisted)).encode()}
        if overrides := config.theme.custom_dir:
            for path in filter(Path.is_file, Path(overrides).rglob("*")):
                files[f"overrides/{path.relative_to(overrides).as_posix()}"] = path.read_bytes()
        return files | {f"docs/{path}": content for path, content in docs.items()}


def _site_name(books: Sequence[Compiled]) -> str:
    """Of a site with no `mkdocs.yml`: the title of its one book, or of the book that the others extend."""
    roots = [each for each in books if each.parent not in books]
    return roots[0].book.title if len(roots) == 1 else "Rulebooks"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="rulewright-") as folder:
        (Path(folder) / "docs").mkdir()
        yield Path(folder)


def configured(
    config_file: Path | None,
    name: str,
    site_dir: Path,
    scratch: Path,
    command: Literal["build", "serve"] = "build",
) -> tuple[MkDocsConfig, RulewrightPlugin]:
    config = settings.load(config_file, name, site_dir, scratch / "docs")
    plugin = config.plugins[settings.PLUGIN]
    assert isinstance(plugin, RulewrightPlugin)
    config.plugins.on_startup(command=command, dirty=False)
    return config, plugin


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextmanager
def running_mkdocs(config_file: Path | None) -> Iterator[list[str]]:
    """Gathers what MkDocs logs, and turns its failures into refusals that give the cause."""
    logger, collector = logging.getLogger("mkdocs"), _Collector()
    logger.addHandler(collector)
    try:
        yield collector.messages
    except DiagnosticError as failure:
        raise RulesError([failure.diagnostic]) from None
    except (MkDocsException, TemplateError, UnicodeError) as failure:
        cause = "\n".join(collector.messages) or str(failure)
        subject = f"The site that {short_path(config_file)} describes" if config_file else "The site"
        raise Refusal(f"{subject} cannot be built. {cause}", code="site") from None
    finally:
        logger.removeHandler(collector)
