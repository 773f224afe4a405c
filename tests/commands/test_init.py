"""`init`, and the pytest plugin that its project switches on."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

import rulewright
from tests.support import run, write_rules


def run_pytest(pytester, *arguments):
    # Other plugins are left out: they are slow to load, and some allow no second run in one process.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        return pytester.runpytest_inprocess("-p", "rulewright.pytest_plugin", *arguments)


def test_the_project_builds_and_passes_its_tests(pytester):
    assert run("init", ".").status == 0
    assert run("check", "--strict").status == run("fmt", "--check").status == run("build").status == 0
    assert Path("site/index.html").is_file()
    steps = yaml.safe_load(Path(".github/workflows/pages.yml").read_text())["jobs"]["publish"]["steps"]
    assert {"run": "rulewright build"} in steps
    run_pytest(pytester).assert_outcomes(passed=6)


def test_house_rules_on_a_shipped_book(pytester):
    assert run("init", ".", "--extends", "eighth").status == 0
    assert run("check", "--strict").status == run("fmt", "--check").status == 0
    assert "usual + 1" in next(Path("rules").glob("*/10-*.rule")).read_text(encoding="utf-8")
    run_pytest(pytester).assert_outcomes(passed=2)


@pytest.mark.parametrize(
    ("folder", "book"),
    [
        ("Thursday Club", "thursday_club"),
        ("40k", "my_game"),
        ("if", "my_game"),
        ("d6", "my_game"),
        ("Épée: #1", "épée_1"),
    ],
)
def test_any_folder_name_gives_a_sound_book(tmp_path, folder, book):
    assert run("init", tmp_path / "new" / folder).status == 0
    assert (
        run("check", "--rules", tmp_path / "new" / folder / "rules").out == f"Checked {book}: no problems.\n"
    )


@pytest.mark.parametrize(
    ("url", "line"),
    [
        ("https://me:secret@example.org/rw.git", "rulewright @ git+https://example.org/rw.git@abc"),
        ("file:///home/me/rw", f"./rulewright-{rulewright.__version__}-py3-none-any.whl"),
    ],
)
def test_the_workflow_installs_this_very_rulewright(tmp_path, monkeypatch, url, line):
    origin = json.dumps({"url": url, "vcs_info": {"commit_id": "abc"}})
    monkeypatch.setattr(
        "importlib.metadata.distribution", lambda _: SimpleNamespace(read_text=lambda _: origin)
    )
    run("init", tmp_path)
    assert (tmp_path / "requirements.txt").read_text().splitlines()[-1] == line


def test_nothing_is_written_over(tmp_path):
    write_rules(tmp_path, {".gitignore": "mine", ".git/HEAD": "main"})
    assert run("init", tmp_path).status == 0
    assert (tmp_path / ".gitignore").read_text() == "mine"
    (tmp_path / "mkdocs.yml").write_text("mine")
    assert run("init", tmp_path).status == 1
    assert (tmp_path / "mkdocs.yml").read_text() == "mine"


def test_an_unknown_book_makes_nothing(tmp_path):
    done = run("init", tmp_path / "club", "--extends", "eigth")
    assert (done.status, "Did you mean `eighth`?" in done.err, os.listdir(tmp_path)) == (1, True, [])


EXAMPLES = {
    "pytest.ini": "[pytest]\nrulewright_rules = rules\ntestpaths = tests\n",
    "tests/test_one.py": "def test_one():\n    assert 1\n",
    "rules/base/a.rule": """
        value gap = 8
          example gap is 8
          example "Wrong" gap is 9
        example gap + 1 is 9
        """,
    "rules/house/a.rule": """
        book house
          extends base
        patch near
          amend gap: usual - 2
          rule twice
            result gap * 2
            example twice() is 12
          example gap is 6
        patch nearer
          amend gap: usual - 1
        """,
    "rules/house/releases/1.0/house/a.rule": "example 1 is 2\n",
}


def test_each_example_is_a_test_that_fails_at_its_line(pytester):
    write_rules(pytester.path, EXAMPLES)
    result = run_pytest(pytester)
    result.assert_outcomes(passed=5, failed=1)
    result.stdout.fnmatch_lines(
        ["*comes out as 8, not 9*", "*a.rule:3:3", "FAILED rules/base/a.rule::gap?2 Wrong?*"]
    )
    [failed] = result.reprec.getfailures()
    assert failed.location[1] + 1 == 3


def test_naming_tests_runs_only_those(pytester):
    write_rules(pytester.path, EXAMPLES)
    run_pytest(pytester, "tests").assert_outcomes(passed=1)
    run_pytest(pytester, "rules/house/a.rule").assert_outcomes(passed=2)


def test_without_the_setting_no_example_is_collected(pytester):
    write_rules(pytester.path, EXAMPLES | {"pytest.ini": "[pytest]\n"})
    run_pytest(pytester).assert_outcomes(passed=1)


def test_a_file_that_cannot_be_read_fails(pytester):
    write_rules(
        pytester.path,
        {"pytest.ini": EXAMPLES["pytest.ini"], "tests/a.txt": "", "rules/a.rule": "example 1 is\n"},
    )
    result = run_pytest(pytester)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["error?syntax?*"])
