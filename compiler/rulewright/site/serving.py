"""`rulewright serve`: checks the site at each save, and serves it to this computer alone."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from mkdocs.commands.build import build
from mkdocs.livereload import LiveReloadServer

from rulewright.diagnostics.errors import Refusal
from rulewright.naming.names import default_title
from rulewright.site.on_demand import OnDemand
from rulewright.site.plugin import as_problem
from rulewright.site.preview import Outcome, Preview
from rulewright.site.project import config_for, config_places
from rulewright.site.publish import configured, running_mkdocs, scratch_folder
from rulewright.site.stock_theme import is_stock
from rulewright.site.watching import Watcher

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_GIVE_WAY = 0.005  # a lock keeps no queue, so a request or a save might never get its turn


class _Server(LiveReloadServer):
    """Takes its port before the first build, so that a busy one is the first thing to be reported."""

    _is_bound = False

    def open_port(self) -> None:
        # On Windows this option would let a second program take a port that is in use.
        self.allow_reuse_address = sys.platform != "win32"
        self.server_bind()
        self.server_activate()

    def server_bind(self) -> None:
        if not self._is_bound:
            super().server_bind()
            self._is_bound = True


class _Project:
    """The author's files as they are at each build. A `mkdocs.yml` may come, go or be broken."""

    def __init__(self, rules: Path, config_file: Path | None, scratch: Path) -> None:
        self._rules, self._config_file, self._scratch = rules, config_file, scratch
        whole = rules.resolve()
        self._name = default_title(whole.parent.name if rules.name == "rules" else whole.stem)
        self._sources: list[Path] = []
        self._on_demand: OnDemand | None = None
        self.site = scratch / "site"
        self.site.mkdir()

    def watched(self) -> list[Path]:
        configs = [self._config_file] if self._config_file else config_places(self._rules)
        return [self._rules, *configs, *self._sources]

    def mount_path(self) -> str:
        """That of the site's real address, so that the preview is at the same depth."""
        config_file = self._config_file or config_for(self._rules)
        with suppress(Exception), running_mkdocs(config_file):  # the first build says what is wrong
            config, plugin = configured(config_file, self._name, self.site, self._scratch, "serve")
            self._sources = plugin.sources(config)
            return urlsplit(config.site_url or "/").path
        return "/"

    def build(self, url: str) -> Outcome:
        config_file = self._config_file or config_for(self._rules)
        self._on_demand = None
        try:
            with running_mkdocs(config_file) as notices:
                config, plugin = configured(config_file, self._name, self.site, self._scratch, "serve")
                config.site_url, config.strict, plugin.rules = url, False, self._rules
                try:
                    if is_stock(config) and not plugin.folders(config)[1].is_dir():
                        self._on_demand = OnDemand(config, plugin)
                    else:  # the author's templates may go wrong on any page
                        build(config, serve_url=url)
                finally:
                    self._sources = plugin.sources(config)
        except Exception as failure:
            return Outcome(as_problem(failure).diagnostics, (), {})
        return plugin.outcome(notices)

    def write(self, path: str) -> Outcome | None:
        """Makes what a browser is asking for, if that was put off. There is an outcome only if it fails."""
        try:
            with running_mkdocs(self._config_file or config_for(self._rules)):
                if self._on_demand:
                    self._on_demand.write(path)
        except Exception as failure:
            self._on_demand = None
            return Outcome(as_problem(failure).diagnostics, (), {})
        return None

    @property
    def next_unwritten(self) -> str | None:
        return self._on_demand.next_unwritten if self._on_demand else None

    def stop_writing(self) -> None:
        self._on_demand = None


def serve(
    rules: Path, config_file: Path | None, port: int, open_browser: bool, tell: Callable[[Outcome, str], None]
) -> None:
    """Runs until it is interrupted. `tell` is given each build's outcome, and the site's address."""
    # It warns of each address that is not found, which would pass for a warning of the build in hand.
    logging.getLogger("mkdocs.livereload").setLevel(logging.ERROR)
    with scratch_folder() as scratch, suppress(KeyboardInterrupt):
        project = _Project(rules, config_file, scratch)

        turn = threading.Lock()  # each request has a thread of its own

        def show(outcome: Outcome) -> None:
            preview.show(outcome)
            watcher.wait_for_locks(outcome.errors)
            tell(outcome, server.url)

        def rebuild() -> None:
            with turn:
                show(project.build(server.url))

        def write(path: str) -> None:
            with turn:
                if failure := project.write(path):
                    show(failure)

        def write_ahead() -> None:
            """Fills the memory. With an empty one, the first search would take many seconds."""
            while True:
                with turn:
                    path = project.next_unwritten
                if path is None:
                    return
                write(path)
                time.sleep(_SECONDS_TO_GIVE_WAY)

        server = _Server(rebuild, _LOOPBACK, port, str(project.site), project.mount_path(), 0.05)
        preview, watcher = Preview(server, write), Watcher(server, project.watched)
        try:
            try:
                server.open_port()
            except OSError as failure:
                hint = f"Another program may be using it. Try --port {port % 65535 + 1}."
                raise Refusal(f"Port {port} cannot be opened: {failure.strerror}.", hint) from None
            # The server sees no signal until it starts, so a save during the first build is caught here.
            rebuild()
            while watcher.has_changed():
                rebuild()
            watcher.start()
            threading.Thread(target=write_ahead, daemon=True).start()
            server.serve(open_in_browser=open_browser)  # type: ignore[no-untyped-call]
        finally:
            watcher.stop()
            server.shutdown()
            with turn:  # the site's folder is about to go
                project.stop_writing()
