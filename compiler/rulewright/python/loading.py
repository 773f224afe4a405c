"""Imports a generated package that exists only in memory."""

from __future__ import annotations

import linecache
import sys
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulewright.checking.book import Book

_PREFIX = "rulewright_loaded_"


def load_module(book: Book, prose: Mapping[str, str] | None = None) -> ModuleType:
    from rulewright.python.package import emit_package

    return load_files(emit_package(book, prose))


def load_files(files: Mapping[str, str]) -> ModuleType:
    """`files` is what `emit_package` gave for one book.

    The module is named after its text, so the same rules give the same module, and another process that
    has loaded them can unpickle its records.
    """
    root = _PREFIX + sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]
    _finder.texts[root] = ("__init__.py", "")
    for path, text in files.items():
        module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        _finder.texts[f"{root}.{module}"] = (path, text)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    return import_module(f"{root}.{next(iter(files)).partition('/')[0]}")


class _Finder(MetaPathFinder, Loader):
    def __init__(self) -> None:
        self.texts: dict[str, tuple[str, str]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self.texts:
            return ModuleSpec(name, self, is_package=self.texts[name][0].endswith("__init__.py"))
        root, _, rest = name.partition(".")
        return ModuleSpec(name, self) if root in self.texts and rest.startswith("_runtime") else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if name not in self.texts:
            # The compiler's own runtime stands in, so that there is one `RuleError` for all loaded books.
            sys.modules[name] = import_module("rulewright.runtime" + name.partition("._runtime")[2])
            return
        path, text = self.texts[name]
        file = f"{name.partition('.')[0]}/{path}"
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)  # for tracebacks
        exec(compile(text, file, "exec", dont_inherit=True), vars(module))


_finder = _Finder()
