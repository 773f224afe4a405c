"""A tab that is open on `rulewright serve` follows whatever the author does, and is never touched by hand."""

import shutil
import socket
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from tests.site.serve_command import running_serve
from tests.support import run, write_rules

VIEWPORT = {"width": 390, "height": 700}
MOVING = 'chapter "Moving"\nrule run\n  > Run like the wind.\n  result 2D6\n' + "".join(
    f"rule walk_{number}\n  > Walk on.\n" for number in range(30)
)
FILES = {
    "rules/game/1.rule": 'book game "Skirmish"\nchapter "Fighting"\nrule hit\n  > Hit hard.\n',
    "rules/game/2.rule": MOVING,
    "mkdocs.yml": "site_name: Club\nsite_url: https://example.github.io/club/\n",
}


class Author:
    def __init__(self, folder, page, url):
        self.folder, self.page, self.url = folder, page, url

    def saves(self, files):
        write_rules(self.folder, files)

    def opens(self, path):
        self.page.goto(self.url + path)

    def sees(self, text, within="main"):
        expect(self.page.locator(within)).to_contain_text(text, timeout=90_000)


@contextmanager
def serving(folder, browser, files):
    write_rules(folder, files)
    with running_serve(folder) as server, closing(browser.new_page(viewport=VIEWPORT)) as page:
        yield Author(folder, page, server.url)


@pytest.fixture(scope="module")
def served(tmp_path_factory, browser):
    with serving(tmp_path_factory.mktemp("served"), browser, FILES) as author:
        yield author


@pytest.fixture
def author(served, request):
    """Its tab shows the latest save, so no reload is still on its way."""
    served.saves(FILES | {"rules/game/2.rule": MOVING.replace("wind", request.node.name.replace("_", " "))})
    served.opens("game/moving.html")
    served.sees(request.node.name.replace("_", " "))
    served.page.wait_for_load_state()
    return served


def test_the_tab_follows_a_renamed_chapter(author):
    for title in ("Marching", "Walking"):
        author.saves({"rules/game/2.rule": MOVING.replace("Moving", title)})
        author.sees(title, "h1")
    assert author.page.url.endswith("/club/game/walking.html")
    author.opens("game/moving.html")
    author.sees("Walking", "h1")


def test_a_deleted_chapter_offers_the_others_and_comes_back(author):
    (author.folder / "rules/game/2.rule").unlink()
    author.sees("There is no page here")
    expect(author.page.get_by_role("link", name="Fighting")).to_have_attribute(
        "href", "/club/game/fighting.html"
    )
    author.saves({"rules/game/2.rule": MOVING.replace("wind", "hare")})
    author.sees("like the hare")


def test_the_whole_rules_folder_may_go_and_come_back(author):
    shutil.rmtree(author.folder / "rules")
    author.sees("There is no file or folder")
    author.saves(FILES)
    author.sees("like the wind")


def test_the_readers_place_is_kept_over_an_error(author):
    author.page.evaluate("scrollTo({top: 1500, behavior: 'instant'})")
    assert author.page.evaluate("scrollY") == 1500
    author.saves({"rules/game/2.rule": MOVING.replace("2D6", "gallop")})
    author.sees("unknown-name")
    author.saves({"rules/game/2.rule": MOVING.replace("wind", "hare")})
    author.sees("like the hare")
    author.page.wait_for_function("Math.abs(scrollY - 1500) < 5")


def test_warnings_come_and_go(author):
    author.saves({"rules/game/magic.rule.txt": "value a = 1\n"})
    author.sees("1 warning", "#rw-warnings summary")
    author.sees("`magic.rule.txt` is not read", "#rw-warnings")
    (author.folder / "rules/game/magic.rule.txt").unlink()
    expect(author.page.locator("#rw-warnings")).to_have_count(0, timeout=90_000)


def test_folders_that_are_made_later_are_followed(author):
    entry = '{% extends "rulewright/entry.html" %}{% block body %}{{ super() }}WORDS{% endblock %}'
    for words in ("Ask at the bar.", "Ask the umpire."):
        author.saves({"templates/entry.html": entry.replace("WORDS", words)})
        author.sees(words)
    author.opens("venue.html")
    author.sees("There is no page here")
    author.saves({"docs/venue.md": "# The café\n".encode("cp1252")})
    author.sees("The café", "h1")


def test_broken_settings_are_shown_and_may_be_mended(author):
    author.saves({"mkdocs.yml": "site_name: [Club"})
    author.sees("mkdocs.yml")
    author.saves(FILES)
    author.sees("like the wind")


def test_a_project_that_is_broken_from_the_start_comes_up(tmp_path, browser):
    broken = {"rules/game/2.rule": MOVING.replace("2D6", "gallop"), "mkdocs.yml": "site_name: [Club"}
    with serving(tmp_path, browser, broken) as author:
        author.opens("game/moving.html")
        author.sees("mkdocs.yml")
        (tmp_path / "mkdocs.yml").unlink()
        author.sees("unknown-name")
        author.saves({"rules/game/2.rule": MOVING})
        author.sees("like the wind")
        author.saves({"mkdocs.yml": "site_name: Thursday Nights"})
        author.sees("Thursday Nights", "header")


def test_a_busy_port_is_the_only_thing_said(tmp_path):
    write_rules(tmp_path, FILES)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = run("serve", "--rules", tmp_path / "rules", "--port", busy.getsockname()[1])
    assert (done.status, done.out, "Try --port" in done.err) == (1, "", True)
