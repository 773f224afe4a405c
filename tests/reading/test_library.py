import pytest

from rulewright.reading import Library, is_version
from tests.support import write_rules

SHELF = {
    "base/a.rule": "value a = 1\n",
    "House Rules/a.rule": "# Ours\nbook house\n  extends base\n",
    "my-club/a.rule": "value c = 1\n",
    "_old/a.rule": "value d = 1\n",
    "notes/readme.txt": "",
}
SHEET = 'catalogue c of R from "{}"\n'


@pytest.fixture
def rules(tmp_path):
    return write_rules(tmp_path / "rules", SHELF)


def names_in(book):
    return [item.name.text for file in book.files for item in file.items]


def test_a_folder_of_books(rules):
    library = Library(rules)
    assert library.names == ("base", "house", "my_club")
    assert library.find("my-club") is library.find("my_club")
    assert library.find("House Rules") is None


def test_one_book_finds_its_siblings_and_then_the_shipped_books(rules, monkeypatch):
    monkeypatch.chdir(rules / "House Rules")
    for library in (Library(rules / "House Rules"), Library(".")):
        assert library.names == ("house",)
        assert names_in(library.find("base")) == ["a"]
        assert library.is_shipped(library.find("eighth"))


def test_ones_own_book_comes_before_a_shipped_one(tmp_path):
    assert names_in(Library(write_rules(tmp_path, {"eighth/a.rule": "value mine = 1"})).find("eighth")) == [
        "mine"
    ]


def test_a_loose_file(tmp_path):
    write_rules(tmp_path, {"40k night.rule": "value a = 1", "base.rule": "value b = 1"})
    library = Library(tmp_path / "40k night.rule")
    assert (library.names, names_in(library.books[0])) == (("book_40k_night",), ["a"])
    assert names_in(library.find("base")) == ["b"]


def test_a_stray_file_does_not_hide_the_books_beside_it(rules):
    write_rules(rules, {"scratch.rule": "value s = 1"})
    assert Library(rules).names == ("base", "house", "my_club", "scratch")


def test_which_files_are_read_and_in_what_order(tmp_path):
    read = {
        "2-b.rule": "value b = 1",
        "10-c.RULE": "value c = 1",
        "d.rule": "value d = 1",
        "É.rule": "value e = 1",
    }
    litter = ["._d.rule", ".#d.rule", "#d.rule#", "d.rule~", "d.rule.bak", ".d.rule.swp", "~$d.rule"]
    [book] = Library(write_rules(tmp_path, {**dict.fromkeys(litter, b"\0\1"), **read})).books
    assert (names_in(book), book.diagnostics) == (["b", "c", "d", "e"], ())


def test_rules_that_are_passed_over_get_a_warning(rules):
    write_rules(rules, {"base/b.rule.txt": "", "base/magic/c.rule": "", "base/_drafts/d.rule": ""})
    found = Library(rules).find("base").diagnostics
    assert [each.severity for each in found] == ["warning", "warning"]
    assert "b.rule.txt" in found[0].message and "magic" in found[1].message


def test_two_books_of_one_name(rules):
    write_rules(rules, {"House Rules - Copy/a.rule": "book house\n"})
    assert [each.code for each in Library(rules).find("house").diagnostics] == ["duplicate-name"]


@pytest.mark.parametrize("name", ["missing", "notes"])
def test_no_rules(rules, name):
    library = Library(rules / name)
    assert library.books == () and name in library.diagnostics[0].message


def test_unsaved_text(rules):
    unsaved = {rules / "base/a.rule": "value changed = 1\r\n", str(rules / "base/b.rule"): "value new = 1"}
    assert names_in(Library(rules, unsaved).find("base")) == ["changed", "new"]


def test_a_release_draws_only_on_what_was_frozen_with_it(rules):
    frozen = {"house/a.rule": "book house\n  extends base\n", "base/a.rule": "value old = 1\n"}
    for version in ("1.10", "1.9"):
        write_rules(rules / "House Rules/releases" / version, frozen)
    library = Library(rules)
    assert library.versions("house") == ("1.9", "1.10")
    assert library.find("house").diagnostics == ()
    assert names_in(library.find("house@1.9/base")) == ["old"]
    assert library.find("house@1.9").library.find("eighth") is None
    assert library.find("house@2.0") is None


def test_digests_notice_every_change_without_parsing(rules, monkeypatch):
    write_rules(rules, {"base/a.rule": SHEET.format("data/c.csv"), "base/data/c.csv": "name\nA\n"})
    monkeypatch.setattr("rulewright.reading.books.parse_file", None)
    for change in ({"base/data/c.csv": "name\nB\n"}, {"base/b.rule": ""}, {"later/a.rule": ""}):
        library = Library(rules)
        assert library.find("base") and not library.find("later")
        digests = library.digests()
        assert Library(rules).matches(digests)
        write_rules(rules, change)
        assert not Library(rules).matches(digests)
    assert set(Library(rules).find("base").contents) == {"base/a.rule", "base/b.rule", "base/data/c.csv"}
    assert rules / "base/data/c.csv" in Library(rules).files_read()


@pytest.fixture
def outside(tmp_path):
    return write_rules(tmp_path / "outside", {"c.csv": "name\nSecret\n", "a.rule": "value secret = 1\n"})


@pytest.mark.parametrize(
    "path", ["../../outside/c.csv", "..\\..\\outside\\c.csv", "{}/c.csv", "C:/c.csv", "link/c.csv"]
)
def test_a_sheet_cannot_be_outside_the_rules_folder(rules, outside, path):
    (rules / "base/link").symlink_to(outside)
    write_rules(rules, {"base/a.rule": SHEET.format(path.format(outside))})
    book = Library(rules).find("base")
    assert "outside the rules folder" in book.diagnostics[-1].message
    assert list(book.contents) == ["base/a.rule"]


def test_books_may_share_a_sheet_inside_the_rules_folder(rules):
    write_rules(rules, {"base/a.rule": SHEET.format("../notes/c.csv"), "notes/c.csv": "name\nA\n"})
    book = Library(rules).find("base")
    assert (book.diagnostics, list(book.contents)) == ((), ["base/a.rule", "notes/c.csv"])


def test_names_versions_and_links_cannot_lead_outside(rules, outside):
    (rules / "linked").symlink_to(outside)
    (rules / "base/b.rule").symlink_to(outside / "a.rule")
    (rules / "base/releases").mkdir()
    (rules / "base/releases/1.0").symlink_to(outside.parent)
    library = Library(rules)
    for name in ("../outside", str(outside), "base@../../..", "base@1.0", "base@1.0/outside", "", ".", "\0"):
        assert library.find(name) is None
    for name, kept in (("linked", []), ("base", ["a"])):
        assert names_in(library.find(name)) == kept
        assert "link" in library.find(name).diagnostics[0].message


def test_versions():
    assert all(map(is_version, ["1", "1.0", "2026-03", "3.0-beta+1"]))
    assert not any(
        map(is_version, ["", ".", "..", "1/2", "1\\2", "1..2", "-1", "1.", "a@b", "1\n", "9" * 99])
    )
