"""A book as the engine in `static/engine` reads it."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import get_args

from rulewright.checking import book as b
from rulewright.checking.walk import inputs_of
from rulewright.diagnostics.errors import Refusal
from rulewright.english.naming import label
from rulewright.lowering.as_json import FIELDS, book_as_json
from rulewright.lowering.book import Lowered
from rulewright.lowering.operations import Operation
from rulewright.runtime.showing import Json
from rulewright.site.assets import FOLDER, exporting
from rulewright.site.bundling import STATIC

_TEXTS = ("aliases", "wording")  # their first text could be taken for the name of a node


def script_path(book: b.Book) -> str:
    return f"{FOLDER}/books/{book.name}.js"


def book_script(book: b.Book, lowered: Lowered | None = None) -> tuple[str, bytes]:
    """Its path and content. The JSON stays a text until it is in a worker, so the page never waits for it."""
    quoted = _book_text(book, lowered).replace("\\", "\\\\").replace("'", "\\'")
    return script_path(book), exporting(f"'{quoted}'")


def book_data(book: b.Book) -> dict[str, Json]:
    data: dict[str, Json] = json.loads(_book_text(book, None))
    return data


def _book_text(book: b.Book, lowered: Lowered | None) -> str:
    """The steps' sentences would add a quarter to its size, and a report uses none of them."""
    titles: dict[str, Json] = {
        name: [each.title or label(each.name) for each in inputs]
        for name, declaration in book.declarations.items()
        if (inputs := inputs_of(declaration))
    }
    text = book_as_json(lowered or Lowered(book), worded=False, titles=titles)
    unknown = {*FIELDS, *get_args(Operation)} - known_to_engine()
    if lacking := unknown and sorted(unknown.intersection(_vocabulary(json.loads(text)["definitions"]))):
        names = ", ".join(f"`{name}`" for name in lacking)
        raise Refusal(
            f"`{book.name}` needs {names}, which the site's engine lacks.",
            "This is a fault in Rulewright: please report it. `--no-site` builds the resolvers alone.",
            code="site",
        )
    return text


@cache
def known_to_engine() -> frozenset[str]:
    """The names of its nodes and operations, read from its own source."""

    def between(file: str, start: str, end: str) -> str:
        return (STATIC / "engine" / file).read_text("utf-8").partition(start)[2].partition(end)[0]

    nodes = re.findall(r'"(\w+)"', between("nodes.js", "const NODES = [", "]"))
    tables = "".join(
        between("operations.js", f"const {name} = {{", "\n};") for name in ("SIMPLE", "OPERATIONS")
    )
    operations = re.findall(r'^  "?([^\s":]+)"?:', tables, re.M)
    return frozenset([*nodes, *operations])


def _vocabulary(data: Json) -> Iterator[str]:
    """The names of the nodes and operations in it."""
    pending = [data]
    while pending:
        part = pending.pop()
        if not isinstance(part, list) or not part:
            continue
        name = part[0]
        if isinstance(name, str) and name in FIELDS:
            yield from [name, str(part[1])] if name == "Apply" else [name]
            pending += [
                each for field, each in zip(FIELDS[name], part[1:], strict=True) if field not in _TEXTS
            ]
        else:
            pending += part
