import errno
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rulewright.figures.running import Budget
from tests.support import run, write_rules

pytestmark = pytest.mark.usefixtures("project")


def output():
    files = (path for path in Path().rglob("*") if path.is_file() and path.parts[0] != "rules")
    return {path.as_posix(): path.read_bytes() for path in files}


def add_a_rule(book="base"):
    write_rules(".", {f"rules/{book}/more.rule": f"rule new_in_{book}\n  result D6\n"})


def test_it_writes_resolvers_and_a_site_with_no_configuration():
    done = run("build", "--out", "public")
    assert (done.status, done.err) == (0, "")
    assert str(Path("public/site/index.html")) in done.out
    script = "from generated import house; print(house.charge(4, rng=house.Rolls([6, 3])))"
    printed = subprocess.run(
        [sys.executable, "-S", "-c", script], cwd="public", capture_output=True, text=True
    )
    assert printed.stdout == "13\n", printed.stderr
    for each in run("export", "--book", "house").json["declarations"]:
        page, _, anchor = each["url"].partition("#")
        assert f'id="{anchor}"' in Path("public/site", page).read_text(encoding="utf-8")


def test_check_fails_exactly_when_generated_is_stale():
    assert run("build", "--check").status == 1
    assert output() == {}
    run("build", "--no-site")
    assert run("build", "--check").status == 0
    module = Path("generated/base/__init__.py")
    module.write_bytes(module.read_bytes().replace(b"\n", b"\r\n"))
    assert run("build", "--check").status == 0
    add_a_rule()
    assert "base/__init__.py is out of date" in run("build", "--check").err


def test_the_output_of_a_book_that_is_gone_goes_too():
    run("build", "--no-site")
    shutil.rmtree("rules/house")
    assert "does not come from these rules" in run("build", "--check").err
    run("build", "--no-site")
    assert not Path("generated/house").exists()


def test_building_one_book_keeps_the_others():
    write_rules(
        ".", {"rules/chess/a.rule": "value squares = 64\n", "rules/go/a.rule": "value points = 361\n"}
    )
    run("build")
    before = output()
    add_a_rule("house")
    write_rules(".", {"rules/go/a.rule": "value points = broken\n"})
    assert run("build", "--book", "house").status == 0
    after = output()
    assert set(before) <= set(after)
    assert {name.split("/")[1] for name in before if name[0] == "g" and before[name] != after[name]} == {
        "house"
    }
    assert b"chess/index.html" in after["site/index.html"]


def test_rules_with_errors_leave_the_output_as_it_was():
    run("build", "--no-site")
    before = output()
    add_a_rule()
    write_rules(".", {"rules/house/more.rule": "example 1 is 2\n"})
    assert (run("build").status, output()) == (1, before)


@pytest.mark.parametrize(
    ("failure", "status", "words"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 1, "Free some space"),
        (KeyboardInterrupt(), 130, "Stopped"),
    ],
)
def test_a_site_that_cannot_be_finished_leaves_the_resolvers_too(monkeypatch, failure, status, words):
    def build_site(_compiler, _books, out, *_):
        (out / "index.html").write_text("half")
        raise failure

    run("build", "--no-site")
    before = output()
    add_a_rule()
    monkeypatch.setattr("rulewright.site.publish.build_site", build_site)
    done = run("build")
    assert (done.status, words in done.err, output()) == (status, True, before)


def test_figures_that_run_out_of_time_are_never_quietly_left_off(monkeypatch):
    monkeypatch.setattr(Budget, "is_spent", False)

    def build_site(*_):
        Budget.is_spent = True
        return []

    monkeypatch.setattr("rulewright.site.publish.build_site", build_site)
    assert [each["code"] for each in run("build", "--json").json["diagnostics"]] == ["limit"]
    assert output() == {}


def test_someone_elses_site_folder_is_refused():
    write_rules(".", {"site/index.html": "mine"})
    done = run("build")
    assert (done.status, output()) == (1, {"site/index.html": b"mine"})
    assert "`index.html`" in done.err


def test_markdown_is_a_project_of_its_own():
    reply = run("build", "--no-site", "--markdown", "pages", "--json").json
    assert reply["written"] == {"generated": "generated", "markdown": "pages"}
    assert {"pages/mkdocs.yml", "pages/docs/index.md"} <= set(output())
    assert run("build", "--no-site", "--markdown", "rules").status == 1
    assert Path("rules/base/base.rule").exists()
