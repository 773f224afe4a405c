"""Data flows down the table in docs/compiler.md: no import goes back up it, and none goes round in a circle.

Imports inside functions, and those for type checkers alone, count like any other.
"""

import ast
from functools import cache
from graphlib import CycleError, TopologicalSorter

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "compiler" / "rulewright"

# Each may import only from those before it. A module belongs to the longest name that it starts with.
# The modules that define a tree stand apart from the pass that builds it, which uses `analysis`.
LAYERS = [
    "runtime",
    "trees",
    "diagnostics",
    "naming",
    "storage",
    "explanations",
    "syntax",
    "reading",
    "linking",
    "checking.types checking.expressions checking.book checking.walk checking.rewriting checking.identity",
    "lowering.operations lowering.nodes lowering.walk",
    "analysis",
    "checking",
    "english",
    "remembering",
    "lowering",
    "python",
    "figures",
    "pipeline",
    "asking",
    "notes",
    "site",
    "output",
    "importing",
    "starter",
    "lsp",
    "cli",
    "pytest_plugin",
    "__main__",
]
PLACES = {name: place for place, layer in enumerate(LAYERS) for name in layer.split()}


@cache
def imports():
    """Each module of the compiler, named from inside the package, with those that it imports."""
    paths = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE.rglob("*.py")
        if path != PACKAGE / "__init__.py"
    }
    return {name: set(imported_by(path, paths)) - {name} for name, path in paths.items()}


def imported_by(path, modules):
    folder = ["rulewright", *path.relative_to(PACKAGE).parts[:-1]]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = folder[: len(folder) - node.level + 1] if node.level else []
            source = ".".join([*start, *filter(None, [node.module])])
            inner = [f"{source}.{alias.name}" for alias in node.names]
            names = [name if name.removeprefix("rulewright.") in modules else source for name in inner]
        else:
            continue
        own = [name.removeprefix("rulewright.") for name in names if name.startswith("rulewright.")]
        yield from (name for name in own if name in modules)


def place_of(module):
    while module not in PLACES:
        assert "." in module, f"Give `{module}` a place in LAYERS, and in docs/compiler.md."
        module = module.rpartition(".")[0]
    return PLACES[module]


def test_no_import_goes_up_the_table():
    upward = [
        f"{module} imports {other}"
        for module, others in imports().items()
        for other in others
        if place_of(other) > place_of(module)
    ]
    assert sorted(upward) == []


def test_no_modules_import_one_another_in_a_circle():
    try:
        TopologicalSorter(imports()).prepare()
    except CycleError as error:
        pytest.fail(" <- ".join(error.args[1]))


def test_the_emitters_know_nothing_of_typed_expressions():
    """`program` takes typed questions, only to hand them to lowering."""
    readers = [name for name, others in imports().items() if "checking.expressions" in others]
    assert [name for name in readers if name.startswith("python.")] == ["python.program"]
