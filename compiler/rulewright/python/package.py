"""A typed book -> the files of its package in `generated/`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from importlib.resources import files
from pathlib import PureWindowsPath

from rulewright.checking import book as b
from rulewright.lowering import nodes as n
from rulewright.lowering.book import Lowered
from rulewright.python import printer as p
from rulewright.python.contents import contents_module
from rulewright.python.context import Context
from rulewright.python.definitions import definitions, maker
from rulewright.python.entries import entry_imports
from rulewright.python.modules import NOTICE, alias_lines, flat, header, joined, packed, part_module, twin
from rulewright.python.names import package_name
from rulewright.python.odds import odds_module
from rulewright.python.printer import Block, Statement
from rulewright.python.tracing import plain_script, traced
from rulewright.runtime.parts import CONTENTS, EXTRAS

__all__ = ["emit_package", "package_name", "shared_files"]

_ALWAYS = ("NEVER", "Dice", "Rolls", "RuleError")


def emit_package(
    book: b.Book, prose: Mapping[str, str] | None = None, lowered: Lowered | None = None
) -> dict[str, str]:
    """Texts by path within `generated/`. `prose` is each declaration's finished text; "" is the book's."""
    context = Context(lowered or Lowered(book), in_pieces=True)
    return {
        f"{context.package}/__init__.py": _main_module(context, prose or {}),
        f"{context.package}/explain.py": _explain_module(context),
        f"{context.package}/_scripts.py": _scripts_module(context),
        f"{context.package}/_contents.py": contents_module(context),
        f"{context.package}/odds.py": odds_module(context),
    }


def shared_files() -> dict[str, str]:
    """What `generated/` holds once, for all its books."""
    found = {"__init__.py": f'"""Resolvers, a package for each book.\n\n{NOTICE}\n"""\n', "py.typed": ""}
    for file in sorted(files("rulewright.runtime").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".py"):
            found[f"_runtime/{file.name}"] = f"# {NOTICE}\n{file.read_text(encoding='utf-8')}"
    return found


def _documentation(declaration: b.Declaration, prose: str) -> str:
    """Its title, the file that it comes from, which is named without its folders, and its text."""
    file = PureWindowsPath(declaration.span.source.path).name
    book = declaration.origin.book
    source = f"From {file}." if file.rpartition(".")[0] == book else f"From {book}/{file}."
    patches = ", ".join(str(patch) for patch in declaration.patches)
    source += f" Patched by {patches}." if patches else ""
    title = declaration.title if declaration.title.endswith((".", "!", "?")) else f"{declaration.title}."
    return f"{title} {source}\n\n{prose.strip()}"


def _resolver(context: Context, name: str, doc: str) -> str:
    defined = context.lowered.definition(name)
    assert defined is not None
    parts = definitions(context, defined, doc)
    made = [maker(context, defined)] if isinstance(defined, n.Shape) else []
    return joined([*parts, [*made, *alias_lines(context, defined)]])


def _main_module(context: Context, prose: Mapping[str, str]) -> str:
    book, parts, public = context.lowered.book, [], list[str]()
    imports = entry_imports(context)
    for name in context.lowered.defined_names:
        declaration = book.declarations[name]
        doc = _documentation(declaration, prose.get(name, ""))
        parts.append(context.piece(("resolver", doc), name, partial(_resolver, context, name, doc)))
        public += map(context.names.spelt, (name, *context.lowered.aliases(declaration)))
    context.names.take_used()
    title = f"{book.title} {book.version}" if book.version else book.title
    docstring = f"{title}: resolvers.\n\n{prose.get('', '').strip()}".strip()
    imports += [f"from .._runtime import {', '.join(_ALWAYS)}", "from typing import TYPE_CHECKING"]
    exported = [f'"{name}"' for name in (*_ALWAYS, "explain", "odds", *public)]
    listing = packed("__all__ = [  # noqa: RUF022", exported, "]")
    opening = "\n".join([header(docstring, imports), p.render(_lazy_parts(set(public))), p.render(listing)])
    return "\n\n".join([opening, *parts])


def _lazy_parts(taken: set[str]) -> list[Statement]:
    """Type checkers see imports; at run time each part is loaded when it is first used."""
    extras = sorted((module, name[0].islower(), name) for name, module in EXTRAS.items() if name not in taken)
    imports = [f"from .._runtime.{module} import {name} as {name}" for module, _, name in extras]
    own = [f"from ._contents import {name} as {name}" for name in CONTENTS if name not in taken]
    return [
        Block("if TYPE_CHECKING", [*imports, "from . import explain, odds", *own]),
        Block("else", ["__getattr__ = rt.lazy_parts(__name__)"]),
    ]


def _explain_module(context: Context) -> str:
    names, functions = context.names, context.lowered.function_names
    scripts = names.reserved("scripts")

    def written(name: str) -> tuple[str, str]:
        function = context.lowered.function(name)
        logic = traced(context, function)
        public = twin(context, function, "explainer", p.atom(names.private(name)), p.atom(scripts))
        return flat([logic]), flat(public)

    pieces = [context.piece(("explain", scripts), name, partial(written, name)) for name in functions]
    parts = [*(logic for logic, _ in pieces), "".join(public for _, public in pieces)]
    private = map(names.private, functions)
    docstring = f"{context.lowered.book.title}: the same rolls as the resolvers, each with its story."
    imports = ["from .._runtime import NEVER, traces", f"from ._scripts import SCRIPTS as {scripts}"]
    return part_module(context, docstring, imports, set(private), parts)


def _scripts_module(context: Context) -> str:
    lines: list[Statement] = ["# ruff: noqa: E501"]
    lines += p.docstring(
        f"What traces say: a line for each rule and table, in `traces.Saying`s.\n\n{NOTICE}", 0
    )
    lines += ["", "SCRIPTS: dict[str, dict[str, tuple[str, ...]]] = {"]

    def written(name: str) -> str:
        said = [
            f"{p.string(line).flat}: {p.tuple_of([*map(p.string, fields)]).flat}"
            for line, fields in plain_script(context.lowered.script(name)).items()
        ]
        return f"{p.INDENT}{p.string(name).flat}: {{{', '.join(said)}}},"

    key = "scripts", context.lowered.book.name
    lines += [context.piece(key, name, partial(written, name)) for name in context.lowered.function_names]
    return p.render([*lines, "}"])
