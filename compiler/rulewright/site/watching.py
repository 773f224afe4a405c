"""Has MkDocs' server build again when files change.

The server's own watching needs each path to be there from the start and never to go, and its list is fixed.
"""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rulewright.diagnostics import Diagnostic

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

_SECONDS_BETWEEN_LOOKS = 0.2

State = dict[str, tuple[int, int]]  # each file's time and size


class Watcher:
    """`paths` is asked afresh at each look. They may be files or folders, and need not exist."""

    def __init__(self, server: "LiveReloadServer", paths: Callable[[], Iterable[Path]]) -> None:
        self._paths = paths
        self._locked: list[Path] = []
        self._states: dict[Path, State] = {}
        self._signal = Path(server.root, ".changed")  # the one file that the server watches for us
        self._signal.write_text("")
        server.watch(str(self._signal))
        self._stopped = threading.Event()
        self.has_changed()

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def wait_for_locks(self, errors: Sequence[Diagnostic]) -> None:
        """A sheet that Excel keeps to itself can be read once it is closed, though it has not changed."""
        files = [Path(file) for state in self._states.values() for file in state] if errors else []
        self._locked = [file for file in files if _is_locked(file)]

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.wait(_SECONDS_BETWEEN_LOOKS):
            if self.has_changed():
                with suppress(OSError), self._signal.open("a") as signal:
                    signal.write(".")

    def has_changed(self) -> bool:
        before, self._states = self._states, {path: _state(path) for path in set(self._paths())}
        if not all(map(_is_locked, self._locked)):
            self._locked = []
            return True
        return any(before.get(path, state) != state for path, state in self._states.items())


def _is_locked(file: Path) -> bool:
    try:
        if file.is_file():
            file.open("rb").close()
    except OSError:
        return True
    return False


def _state(path: Path) -> State:
    """Hidden files, and the lock and backup files of Excel and of editors, are no change."""
    files = [] if os.path.isdir(path) else [str(path)]
    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [os.path.join(parent, name) for name in names if not name.startswith((".", "~", "#"))]
    found = {}
    for file in files:
        with suppress(OSError):
            status = os.stat(file)
            found[file] = status.st_mtime_ns, status.st_size
    return found
