"""A typed book -> the files of its package in `generated/`."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.resources import files

from rulewright.checking import book as b
from rulewright.python import printer as p
from rulewright.python.context import Context
from rulewright.python.declarations import definitions, documentation, explainer, is_function, logic
from rulewright.python.modules import (
    NOTICE,
    alias_lines,
    former_names,
    header,
    import_line,
    joined,
    names_in,
    part_module,
)
from rulewright.python.names import package_name
from rulewright.python.printer import Block, Statement
from rulewright.runtime.parts import EXTRAS

__all__ = ["emit_package", "package_name", "shared_files"]

_ALWAYS = ("NEVER", "Dice", "Rolls", "RuleError")


def emit_package(book: b.Book, prose: Mapping[str, str] | None = None) -> dict[str, str]:
    """Texts by path within `generated/`. `prose` is each declaration's finished text; "" is the book's."""
    from rulewright.python.odds import odds_module

    context, prose, folder = Context(book), prose or {}, package_name(book.name)
    return {
        f"{folder}/__init__.py": _main_module(context, prose),
        f"{folder}/explain.py": _explain_module(context),
        f"{folder}/odds.py": odds_module(context, prose),
    }


def shared_files() -> dict[str, str]:
    """What `generated/` holds once, for all its books."""
    found = {"__init__.py": f'"""Resolvers, a package for each book.\n\n{NOTICE}\n"""\n', "py.typed": ""}
    for file in sorted(files("rulewright.runtime").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".py"):
            found[f"_runtime/{file.name}"] = f"# {NOTICE}\n{file.read_text(encoding='utf-8')}"
    return found


def _main_module(context: Context, prose: Mapping[str, str]) -> str:
    book = context.book
    parts: list[list[Statement]] = []
    public: list[str] = []
    for name in context.in_order(book.declarations):
        declaration = book.declarations[name]
        if own := definitions(context, declaration, documentation(declaration, prose.get(name, ""))):
            parts += [*own, alias_lines(context, declaration)]
            public += [context.names.public(name), *former_names(context, declaration)]
    body = joined(parts)
    title = f"{book.title} {book.version}" if book.version else book.title
    docstring = f"{title}: resolvers.\n\n{prose.get('', '').strip()}".strip()
    used = names_in(body) | {"rt", "TYPE_CHECKING"}
    top = header(docstring, used, import_line(".._runtime", _ALWAYS))
    exported = [f'"{name}",' for name in (*_ALWAYS, "explain", "odds", *public)]
    listing = ["__all__ = [  # noqa: RUF022", *(p.INDENT + line for line in exported), "]"]
    opening = "\n".join([top, p.render(_lazy_parts(set(public))), p.render(listing)])
    return f"{opening}\n\n{body}" if body else opening


def _lazy_parts(taken: set[str]) -> list[Statement]:
    """Type checkers see imports; at run time each part is loaded when it is first used."""
    extras = sorted((module, name[0].islower(), name) for name, module in EXTRAS.items() if name not in taken)
    imports = [f"from .._runtime.{module} import {name} as {name}" for module, _, name in extras]
    return [
        Block("if TYPE_CHECKING", [*imports, "from . import explain, odds"]),
        Block("else", ["__getattr__ = rt.lazy_parts(__name__)"]),
    ]


def _explain_module(context: Context) -> str:
    parts: list[list[Statement]] = []
    for declaration in context.declarations.values():
        if isinstance(declaration, b.Rule | b.Table) and is_function(declaration):
            parts.append([explainer(context, declaration)])
            parts += [*logic(context, declaration, traced=True), alias_lines(context, declaration)]
    docstring = f"{context.book.title}: the same rolls as the resolvers, each with its story."
    return part_module(context, docstring, joined(parts))
