"""`serve` makes a page only when it is asked for, and it is the page that `build` writes."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from rulewright.storage.memory import Memory
from tests.site.serve_command import running_serve
from tests.support import run, write_rules

# What `serve` adds to a page: MkDocs' reload script, and ours.
ADDED = re.compile(rb"<script>\nvar livereload = .*?rw-preview-place.*?</script>", re.DOTALL)
GAME = {
    "rules/game/game.rule": """
        chapter "Moving"
        value pace = 4
        rule run
          > Run like the wind.
          result pace + D6
          example "A sprint" run() rolling 6 is 10
          show run()
        """,
    "rules/game/later.rule": 'chapter "Fighting"\nrule hit\n  > Hit hard, then [[run]].\n',
    "rules/house/house.rule": "book house\n  extends game\npatch fleet\n  amend pace: 5\n",
    "docs/index.md": "# Club\n",
    "mkdocs.yml": "site_name: Club\n",
}


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def files_in(folder):
    return {it: it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def differences(server, folder):
    """From a build of the project, as if it were published at the server's address."""
    config = folder / "published.yml"
    config.write_text(f"site_url: {server.url}\n{(folder / 'mkdocs.yml').read_text('utf-8')}", "utf-8")
    rules = folder / "rules"
    assert run("build", "--rules", rules, "--out", folder, "--config", config).status == 0
    built = {it.relative_to(folder / "site").as_posix(): it for it in (folder / "site").rglob("[!.]*.*")}
    assert len(built) > 20
    with ThreadPoolExecutor(3) as browser:
        served = dict(zip(sorted(built), browser.map(server.fetch, sorted(built)), strict=True))
    return [path for path in built if ADDED.sub(b"", served[path] or b"") != built[path].read_bytes()]


def test_several_books_with_releases_are_served_as_they_are_built(project, tmp_path):
    folder = shutil.copytree(project, tmp_path / "club", ignore=lambda *_: ["site", "generated"])
    with running_serve(folder) as server:
        assert differences(server, folder) == []
        edit(folder / "rules/marches/10-movement.rule", 'march_block = 8"', 'march_block = 9"')
        assert "up to date" in server.said()
        assert differences(server, folder) == []


def test_one_book_is_served_as_it_is_built_though_pop_ups_come_before_their_entries(tmp_path):
    write_rules(tmp_path, {path: text for path, text in GAME.items() if "house" not in path})
    with running_serve(tmp_path) as server:
        server.fetch("game/fighting.html")
        edit(tmp_path / "rules/game/game.rule", "like the wind", "like a hare")
        server.said()
        assert b"like a hare" in server.fetch("game/fighting.html")
        assert b"A sprint" in server.fetch("game/moving.html")
        assert differences(server, tmp_path) == []
        assert b"Contents" in server.fetch("game")
        assert server.fetch("game/shooting.html") is None


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"docs/index.md": "[Go](game/moving.md#walk)"}, "has no place called `#walk`"),
        ({"docs/index.md": "[Go](game/walking.md)"}, "game/walking.md"),
        ({"docs/more.md": "---\ntemplate: nowhere.html\n---\n"}, "nowhere.html"),
        ({"rules/game/more.rule": "rule a\n  > [Go](game/moving.md#walk)\n"}, "has no place called `#walk`"),
        ({"templates/print.md": "{{ no_such_thing }}"}, "no_such_thing"),
        ({"mkdocs.yml": "site_name: A\ntheme: {name: material, icon: {logo: no/icon}}"}, "no/icon"),
    ],
)
def test_a_mistake_is_told_at_the_save_though_no_page_is_open(tmp_path, files, words):
    write_rules(tmp_path, GAME)
    with running_serve(tmp_path) as server:
        write_rules(tmp_path, files)
        assert words in server.said()


def test_a_link_to_a_place_on_a_page_that_is_not_made_yet_is_sound(tmp_path):
    links = {
        "docs/index.md": "[Go](game/moving.md#run)",
        "mkdocs.yml": "site_name: A\nvalidation: {anchors: warn}",
    }
    write_rules(tmp_path, GAME)
    with running_serve(tmp_path) as server:
        write_rules(tmp_path, links)
        assert server.said() == f"The rulebook is up to date at {server.url}\n"


def test_a_fault_in_what_was_put_off_is_told_at_the_start_and_when_it_is_asked_for(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEWRIGHT_CACHE_DIR", str(tmp_path / "cache"))  # or the notes might be remembered
    faulty = (
        "from rulewright.site import volumes; volumes.BookNotes = None; import rulewright.cli as c; c.main()"
    )
    write_rules(tmp_path, GAME)
    with running_serve(tmp_path, ("-c", faulty)) as server:
        assert "could not be built (TypeError" in server.said()  # though nothing has been asked for
        edit(tmp_path / "rules/game/game.rule", "like the wind", "like a hare")
        assert "up to date" in server.said()
        assert b"like a hare" in server.fetch("house/moving.html")
        assert b"could not be built (TypeError" in server.fetch("house/changes.html")
        assert "could not be built (TypeError" in server.said()


def test_a_book_that_extends_eighth_is_served_and_rebuilt_as_it_is_built_afresh(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEWRIGHT_CACHE_DIR", str(tmp_path / "cache"))
    folder = tmp_path / "house"
    assert run("init", "--extends", "eighth", folder).status == 0
    with running_serve(folder) as server:
        server.fetch("house/print.html")
        edit(folder / "rules/house/10-house-rules.rule", "usual + 1", "usual + 2")
        assert "up to date" in server.said()
        assert b"units within <b>14&#34;" in server.fetch("house/leadership.html")
        with monkeypatch.context() as patch:
            patch.setattr(Memory, "in_cache", Memory)
            assert differences(server, folder) == []
        afresh = files_in(folder / "generated")
        assert differences(server, folder) == []
        assert files_in(folder / "generated") == afresh
