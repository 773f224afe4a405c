"""Stands in front of MkDocs' server, so that an open tab always shows what is going on, and comes back."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIEnvironment

from rulewright.diagnostics import Diagnostic, counted
from rulewright.diagnostics.drawing import plain_report
from rulewright.site.rendering import Templates

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

# MkDocs adds its reload script only to pages that it finds on disk, and keeps hidden files between builds.
_BLANK = ".blank.html"
_HTML = "text/html; charset=utf-8"


class Outcome(NamedTuple):
    """Of one build. With errors it has no `pages`, which are titles by path."""

    errors: Sequence[Diagnostic]
    warnings: Sequence[Diagnostic]
    pages: Mapping[str, str]


class _Response(NamedTuple):
    status: str
    headers: list[tuple[str, str]]
    body: bytes


class Preview:
    """`write` is given each path that is asked for, in case that file is not in the server's folder yet."""

    def __init__(self, server: "LiveReloadServer", write: Callable[[str], None] = lambda path: None) -> None:
        self._server = server
        self._write = write
        self._builds = 0
        self._templates = Templates()
        self._outcome = Outcome((), (), {})
        self._pages: Mapping[str, str] = {}  # of the last build that had any
        self._moved: dict[str, str] = {}
        Path(server.root, _BLANK).write_bytes(b"")
        server.set_app(self._answer)

    def show(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._builds += 1
        if outcome.errors:
            return
        gone, new = self._pages.keys() - outcome.pages, outcome.pages.keys() - self._pages
        for path in gone:
            # A renamed chapter is the one new page in its folder; a renamed book has the same pages.
            heirs = [it for it in new if posixpath.dirname(it) == posixpath.dirname(path)]
            heirs = heirs or [it for it in new if posixpath.basename(it) == posixpath.basename(path)]
            if len(heirs) == 1:
                self._moved = {old: heirs[0] if to == path else to for old, to in self._moved.items()}
                self._moved[path] = heirs[0]
        self._pages = outcome.pages

    def _answer(self, request: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = request["PATH_INFO"].encode("latin-1").decode("utf-8", "ignore")
        if path.startswith("/livereload/"):
            return self._server.serve_request(request, start_response)
        page = path.removeprefix(self._server.mount_path)
        if posixpath.splitext(path)[1] not in ("", ".html"):
            response = self._written(page, request)
            start_response(response.status, response.headers)
            return [response.body]
        # The script is fetched first: if a build ends in between, the tab then only reloads once more.
        script = self._fetch(request | {"PATH_INFO": self._server.mount_path + _BLANK}).body
        response = self._written(page, request)
        errors, warnings, _ = self._outcome
        if errors and not response.status.startswith("302"):
            worst_first = sorted(errors, key=lambda diagnostic: diagnostic.severity)
            response = self._stand_in("200 OK", script, report=plain_report(worst_first))
        elif response.status.startswith("404") and self._moved.get(page) in self._pages:
            response = _Response("302 Found", [("Location", self._url(self._moved[page]))], b"")
        elif response.status.startswith("404"):
            response = self._stand_in(response.status, script, report="", pages=self._neighbours(page))
        if not response.status.startswith("302"):
            heading, report = counted(len(warnings), "warning"), plain_report(warnings)
            added = self._templates.render("preview.html", heading=heading, report=report).encode()
            headers = [("Content-Type", _HTML), ("Cache-Control", "no-store")]
            is_page = dict(response.headers).get("Content-Type", "").startswith("text/html")
            response = (
                _Response(response.status, headers, _at_end(response.body, added)) if is_page else response
            )
        start_response(response.status, response.headers)
        return [response.body]

    def _written(self, page: str, request: WSGIEnvironment) -> _Response:
        """A build empties the folder, so if one comes in between, this starts again."""
        plain = posixpath.normpath(f"/{page}").lstrip("/")
        while True:
            builds = self._builds
            for path in plain, posixpath.join(plain, "index.html"):
                self._write(path)
            response = self._fetch(request)
            if builds == self._builds:
                return response

    def _fetch(self, request: WSGIEnvironment) -> _Response:
        started: list[tuple[str, list[tuple[str, str]]]] = []
        parts = self._server.serve_request(request, lambda *start: started.append(start))
        body = b"".join(parts)
        getattr(parts, "close", lambda: None)()
        return _Response(*started[0], body)

    def _stand_in(self, status: str, script: bytes, **values: object) -> _Response:
        page = self._templates.render("error.html", **values).encode()
        return _Response(status, [("Content-Type", _HTML)], _at_end(page, script))

    def _neighbours(self, page: str) -> dict[str, str]:
        """The front page, and the other pages in that folder."""
        folder = posixpath.dirname(page)
        near = {path: title for path, title in self._pages.items() if posixpath.dirname(path) == folder}
        return {self._url(path): title for path, title in (near | {"index.html": "The front page"}).items()}

    def _url(self, page: str) -> str:
        return quote(self._server.mount_path + page)


def _at_end(page: bytes, added: bytes) -> bytes:
    before, end, after = page.rpartition(b"</body>")
    return before + added + end + after if end else page + added
