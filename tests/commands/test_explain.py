import ast
import re
import shlex
from pathlib import Path

import pytest

import rulewright
from rulewright.explanations import explanations
from tests.support import ROOT, run, write_rules

EXPLAINED = explanations()


def reported(command):
    done = run(*shlex.split(command)[1:], "--json")
    return done.status, {(each["code"], each["severity"]) for each in done.json.get("diagnostics", [])}


@pytest.mark.parametrize("code", [code for code, each in EXPLAINED.items() if each.command])
def test_the_example_gives_the_code_and_the_mended_one_gives_none(code, tmp_path, monkeypatch):
    explanation = EXPLAINED[code]
    monkeypatch.chdir(tmp_path)
    write_rules(tmp_path, explanation.files)
    assert reported(explanation.command)[1] == {(code, explanation.severity)}
    write_rules(tmp_path, explanation.mended)
    assert reported(explanation.mended_command or explanation.command) == (0, set())


def codes_in_the_compiler():
    """Every literal that is given for a parameter, or assigned to a variable, named `code`."""
    package = Path(rulewright.__file__).parent
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in package.rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    places, given = {"Diagnostic": 0, "Refusal": 2}, []
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            names = [each.arg for each in node.args.args if each.arg != "self"]
            if "code" in names:
                places.setdefault(node.name, names.index("code"))
                defaults = dict(zip(reversed(names), reversed(node.args.defaults), strict=False))
                given.append(defaults.get("code"))
    for node in nodes:
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
            if name in places:
                given += node.args[places[name] : places[name] + 1]
                given += [keyword.value for keyword in node.keywords if keyword.arg == "code"]
        elif isinstance(node, ast.Assign) and getattr(node.targets[0], "id", None) == "code":
            given.append(node.value)
    branches = [part for node in given if isinstance(node, ast.IfExp) for part in (node.body, node.orelse)]
    texts = [node.value for node in given + branches if isinstance(node, ast.Constant)]
    return {text for text in texts if isinstance(text, str) and re.fullmatch("[a-z-]+", text)}


def test_exactly_the_codes_that_the_compiler_gives_are_explained():
    assert codes_in_the_compiler() == set(EXPLAINED)


def test_the_manual_lists_every_code():
    page = (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([a-z-]+)` \| (error|warning) \| (.*) \|$", page, re.MULTILINE)
    assert sorted(rows) == [(code, each.severity, each.summary) for code, each in EXPLAINED.items()]


def test_a_code_may_be_pasted_as_it_was_printed():
    done = run("explain", "error[table-gap]")
    assert done.status == 0
    assert "| 3-6  | Jammed" in done.out
    assert "| 2-6  | Jammed" in done.out


def test_an_unknown_code_gets_a_suggestion():
    done = run("explain", "table-gaps")
    assert done.status == 1
    assert "Did you mean `table-gap`?" in done.err


def test_with_no_code_all_are_listed():
    assert [line.split()[0] for line in run("explain").out.splitlines()] == sorted(EXPLAINED)
