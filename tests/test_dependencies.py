"""What the code imports and what `pyproject.toml` declares agree, and the lock file holds all of it."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PACKAGE = ROOT / "compiler/rulewright"
# Loaded by another library: MkDocs finds its theme by name, and openpyxl parses safely if this is there.
NEVER_IMPORTED = {"mkdocs-material", "defusedxml"}
# Parts of these are used that their makers do not promise to keep, so each release must be tried first.
INTERNALS = {"lark": "lark.parsers", "mkdocs": "mkdocs.commands.build"}


def declared(lines):
    return {canonicalize_name(each.name): each for each in map(Requirement, lines)}


NEEDED = declared(PROJECT["dependencies"])
FOR_DEVELOPERS = declared(PROJECT["optional-dependencies"]["dev"])


def modules_in(paths):
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def imported(paths):
    """By the names that they are installed under."""
    tops = {module.partition(".")[0] for module in modules_in(paths)}
    homes = packages_distributions()
    others = tops - sys.stdlib_module_names - {"rulewright", "tests", "generated"}
    return {canonicalize_name(homes.get(top, [top])[0]) for top in others}


def test_the_compiler_imports_exactly_what_is_declared():
    # Only pytest loads the plugin.
    paths = [path for path in PACKAGE.rglob("*.py") if "pytest_plugin" not in path.parts]
    assert imported(paths) | NEVER_IMPORTED == set(NEEDED)
    assert imported(PACKAGE.glob("pytest_plugin/*.py")) - set(NEEDED) == {"pytest"}


def test_the_runtime_imports_only_the_standard_library():
    tops = {module.partition(".")[0] for module in modules_in(PACKAGE.glob("runtime/*.py"))}
    assert tops - sys.stdlib_module_names == set()


def test_the_tests_import_only_what_is_declared():
    # That benchmark runs in an environment of its own.
    paths = [path for path in (ROOT / "tests").rglob("*.py") if path.name != "with_d20.py"]
    assert imported(paths) - set(NEEDED) - set(FOR_DEVELOPERS) == set()


def locked():
    lines = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    pins = declared(line for line in lines if line and not line.startswith("#"))
    return {name: next(iter(pin.specifier)).version for name, pin in pins.items()}


def test_each_is_locked_at_a_version_that_is_allowed():
    pins = locked()
    wanted = (NEEDED | FOR_DEVELOPERS).items()
    assert [name for name, it in wanted if name not in pins or pins[name] not in it.specifier] == []


def test_a_library_whose_internals_are_used_is_held_to_one_minor_version():
    modules = set(modules_in(PACKAGE.rglob("*.py")))
    for name, internal in INTERNALS.items():
        major, minor, *_ = locked()[name].split(".")
        assert any(module.startswith(internal) for module in modules)
        assert f"{major}.{int(minor) + 1}" not in NEEDED[name].specifier
