"""What the site says of releases: their days, ids and versions, and links that outlast a new name."""

import os
import re
import shutil
from datetime import date, datetime
from uuid import NAMESPACE_URL, uuid5
from xml.etree import ElementTree

import pytest

from rulewright.reading.releases import day_of
from rulewright.site.pages import plan_site
from rulewright.site.prose import text_of
from tests.support import compiler_for, run, write_rules

GAME = """\
book game
  version "0.1"
record Item
  cost: points
catalogue items of Item
  | name       | cost |
  | War Banner | 35   |
  | Old Blade  | 20   |
rule regroup
  > A unit may give up its move to face any way.
value pace = 4
patch quicker
  amend pace: 5
"""


@pytest.fixture
def rules(tmp_path):
    return write_rules(tmp_path / "rules", {"game/game.rule": GAME})


def release(rules, version, *options):
    done = run("release", version, "--rules", rules, *options)
    assert done.status == 0, done.err
    return done


def edit(rules, *pairs):
    path = rules / "game/game.rule"
    for old, new in pairs:
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


def site_of(rules):
    compiler = compiler_for(rules)
    site = plan_site(compiler, compiler.survey()[0], "Site")
    return {path: content.decode(errors="replace") for path, content in {**site.pages, **site.files}.items()}


def feed(rules, book="game"):
    """Its own id, then each entry's id and day."""
    atom = {"": "http://www.w3.org/2005/Atom"}
    root = ElementTree.fromstring(site_of(rules)[f"{book}/releases.xml"])
    entries = [
        [it.findtext(tag, "", atom) for tag in ("id", "updated")] for it in root.findall("entry", atom)
    ]
    return root.findtext("id", "", atom), [(id, day[:10]) for id, day in entries]


def unstamp(rules, version):
    """Leaves the files that the first Rulewright froze, as if it had done so on 3 March 2026."""
    folder = rules / "game/releases" / version
    (folder / "release.json").unlink()
    for path in folder.rglob("*"):
        os.utime(path, (datetime(2026, 3, 3, 12).timestamp(),) * 2)


def leads_to(site, name, book="game"):
    return re.search(rf'id="{re.escape(name)}" href="([^"]*)"', site[f"{book}/go.html"])[1]


@pytest.mark.parametrize("written", ["2026-02-01", "1 February 2026", "Feb 1st, 2026", "February 2026"])
def test_a_date_is_read_as_people_write_it(written):
    assert day_of(written) == date(2026, 2, 1)


def test_the_feed_has_the_authors_date_or_else_the_day_of_freezing(rules):
    days = {date.today().isoformat()}
    release(rules, "1.0")
    days.add(date.today().isoformat())
    assert feed(rules)[1][0][1] in days
    edit(rules, ("value pace", 'release "1.0"\n  date "1 February 2026"\nvalue pace'))
    assert feed(rules)[1][0][1] == "2026-02-01"


def test_a_date_that_cannot_be_read_is_a_warning(rules):
    edit(rules, ("value pace", 'release "1.0"\n  date "1/2/2026"\nvalue pace'))
    (found,) = run("check", "--rules", rules, "--json").json["diagnostics"]
    assert (found["code"], found["severity"], found["line"]) == ("unclear-date", "warning", 12)


def test_unrelated_sites_share_no_feed_id_and_a_site_keeps_its_own(rules, tmp_path):
    other = shutil.copytree(rules, tmp_path / "other")
    for each in (rules, other):
        release(each, "1.0")
    (ours, [(entry, _)]), (theirs, [(their_entry, _)]) = feed(rules), feed(other)
    assert len({ours, entry, theirs, their_entry}) == 4
    release(rules, "1.1")
    assert (feed(rules)[0], feed(rules)[1][1][0]) == (ours, entry)


def test_a_release_with_no_stamp_keeps_its_ids_and_has_the_day_of_its_files(rules):
    release(rules, "1.0")
    unstamp(rules, "1.0")
    edit(rules, ("book game", "book skirmish"))
    release(rules, "1.1")
    ours, (_, first) = feed(rules, "skirmish")
    assert ours == uuid5(NAMESPACE_URL, "rulewright:game@").urn
    assert first == (uuid5(NAMESPACE_URL, "rulewright:game@1.0").urn, "2026-03-03")


def test_the_site_gives_the_latest_version(rules):
    release(rules, "1.1")
    assert "Version 1.1" in site_of(rules)["game/index.md"]
    edit(rules, ('"0.1"', '"2.0-draft"'))
    assert "Version 2.0-draft" in site_of(rules)["game/index.md"]


@pytest.mark.parametrize("is_stamped", [True, False])
def test_a_book_may_be_renamed_after_a_release(rules, is_stamped):
    write_rules(rules, {"base/base.rule": "book base\nvalue march = 8\n"})
    edit(rules, ("book game", 'book game "Game"\n  extends base'))
    release(rules, "1.0", "--book", "game")
    if not is_stamped:
        unstamp(rules, "1.0")
    edit(rules, ("book game", "book skirmish"), ("35 ", "40 "))
    reply = run("diff", "skirmish", "--rules", rules, "--json").json
    assert ([each["name"] for each in reply["changes"]], reply["patches"]) == (["items"], [])
    page = text_of(site_of(rules)["skirmish/releases.md"])
    assert "War Banner: 35 → 40 pts" in page
    assert "The first release: what it changes in Base." in page and "Quicker" in page


def test_a_new_title_is_told_as_one(rules):
    release(rules, "1.0")
    edit(rules, ("book game", 'book game "Brawl"'))
    assert "- Game is now Brawl" in run("diff", "game", "--rules", rules).out


def test_a_likely_rename_is_told_before_freezing_and_its_links_follow(rules):
    release(rules, "1.0")
    edit(rules, ("regroup", "reform"), ("its move", "its turn"), ("War Banner", "Battle Banner"))
    out = release(rules, "1.1").out
    assert out.index("`regroup` seems to be `reform`") < out.index("Froze")
    assert "`items.war_banner` seems to be `items.battle_banner`" in out
    site = site_of(rules)
    assert leads_to(site, "regroup") == "game.html#reform"
    assert leads_to(site, "items.war_banner") == "game.html#items.battle_banner"


def test_an_author_can_deny_a_likely_rename(rules):
    release(rules, "1.0")
    edit(rules, ("regroup", "reform"), ("its move", "its turn"), ("War Banner", "Battle Banner"))
    edit(rules, ("value pace", 'release "1.1"\n  remove regroup\n  remove items.war_banner\nvalue pace'))
    out = release(rules, "1.1").out
    assert "seems to be" not in out and "as removed" not in out
    site = site_of(rules)
    for name in ("regroup", "items.war_banner"):
        assert leads_to(site, name) == f"releases.html#version-1-1-{name}"


def test_an_author_can_state_a_rename_that_nothing_gives_away(rules):
    release(rules, "1.0")
    edit(rules, ("regroup", "pivot"), ("A unit may give up its move to face any way", "Turn about"))
    edit(rules, ("Old Blade  | 20", "Wand | 5"))
    out = release(rules, "1.1").out
    assert all(f"`{name}` will be published as removed" in out for name in ("regroup", "items.old_blade"))
    site = site_of(rules)
    assert leads_to(site, "items.old_blade") == "releases.html#version-1-1-items.old_blade"
    assert 'id="version-1-1-items.old_blade">Removed: Old Blade (' in site["game/releases.md"]
    assert re.search("What it was.*give up its move", site["game/releases.md"])
    old = site["game/releases-before-version-1-1.md"]
    for name in ("regroup", "items.old_blade"):
        assert f'releases-before-version-1-1.html#{name}">As it is in version 1.0' in site["game/releases.md"]
        assert f'id="{name}"' in old
    assert "Old Blade 20" in text_of(old) and "Wand" not in old

    block = 'release "1.1"\n  rename regroup to pivot\n  rename items.old_blade to wand\n'
    edit(rules, ("value pace", f"{block}value pace"))
    site = site_of(rules)
    assert leads_to(site, "regroup") == "game.html#pivot"
    assert leads_to(site, "items.old_blade") == "game.html#items.wand"


def test_a_removed_row_has_its_price_and_a_link_to_the_old_book(rules):
    write_rules(
        rules, {"club/club.rule": "book club\n  extends game\npatch fewer\n  remove items.old_blade\n"}
    )
    site = site_of(rules)
    assert leads_to(site, "items.old_blade", "club") == "changes.html#change-items.old_blade"
    note = re.search('id="change-items.old_blade">(.*?)</li>', site["club/changes.md"])[1]
    assert "Old Blade (20 pts)" in text_of(note)
    assert 'href="../game/game.html#items.old_blade"' in note
