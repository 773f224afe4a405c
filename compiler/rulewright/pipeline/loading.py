"""A book's resolvers: as files for `generated/`, or as a module in memory."""

import os
from collections.abc import Iterable
from functools import partial
from types import ModuleType

from attrs import evolve

from rulewright.checking import Checked
from rulewright.diagnostics import listed
from rulewright.diagnostics.errors import Refusal, RulesError
from rulewright.figures import passage_text
from rulewright.figures.audit import audit_constants
from rulewright.pipeline import Compiled, Compiler
from rulewright.python.loading import load_module
from rulewright.python.package import emit_package, package_name, shared_files
from rulewright.reading import Library

_checked: dict[str, Checked] = {}  # by the name of its module, which also lasts as long as the process


def load(
    rules: str | os.PathLike[str] = "rules", book: str | None = None, patches: Iterable[str] = ()
) -> ModuleType:
    """Compiles a book, and gives the module that `rulewright build` would write. No file is written.

    `rules` is a folder of books, one book's folder or one file. `book` may be a shipped book or a release
    (`"runic@1.0"`), and is not needed if there is only one. `patches` are applied on top, each named
    `"book.patch"`. Raises `RulesError` if the rules have errors. Examples are not run.
    """
    library = Library(rules)
    if book is None:
        if not library.names:
            raise RulesError(library.diagnostics)
        if len(library.names) > 1:
            names = listed((f'"{name}"' for name in library.names), "or")
            raise Refusal(f"`{library.path}` holds several books.", f"Say which, with book={names}.", "usage")
        book = library.names[0]
    compiled = Compiler(library).book(book, (patches,) if isinstance(patches, str) else tuple(patches))
    if faults := list(audit_constants(compiled.figures, compiled.book.declarations.values())):
        raise RulesError(faults)
    module = load_module(compiled.book, finished_prose(compiled))
    _checked.setdefault(module.__name__, evolve(compiled.checked, base=None, findings={}, chapter_texts={}))
    return module


def checked_book(module: object) -> Checked | None:
    """What it takes to read questions about a book that `load` gave."""
    return _checked.get(module.__name__) if isinstance(module, ModuleType) else None


def finished_prose(compiled: Compiled) -> dict[str, str]:
    """By declaration, with the book's own under the empty name."""
    figures, book = compiled.figures, compiled.book

    def text(name: str) -> str:
        declaration = book.declarations[name]
        return passage_text(figures.prose(declaration.about.prose, declaration))

    prose = {name: compiled.memory.by_words("prose", name, partial(text, name)) for name in book.declarations}
    return {"": passage_text(figures.prose(book.about.prose)), **prose}


def package_files(compiled: Compiled) -> dict[str, str]:
    return compiled.memory.by_sources(
        "package", lambda: emit_package(compiled.book, finished_prose(compiled), compiled.lowered)
    )


def generated_files(books: Iterable[Compiled]) -> dict[str, str]:
    """The contents of `generated/`, by relative path."""
    files = dict(shared_files())
    folders: dict[str, str] = {}
    for compiled in books:
        name = compiled.book.name
        other = folders.setdefault(package_name(name).casefold(), name)
        if other != name:
            message = f"The books `{other}` and `{name}` would be written into the same folder."
            raise Refusal(message, "Give one another name in its `book` header.", "duplicate-name")
        files |= package_files(compiled)
    return files
