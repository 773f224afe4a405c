"""A roster's book, and its army sheet."""

from fractions import Fraction
from pathlib import Path

import pytest

import rulewright
from rulewright.site.pages import plan_site
from rulewright.site.prose import text_of
from tests.importing.files import entry, new_recruit, profile, roster, rule
from tests.support import compiler_for

PIKES = entry(
    "Pikes",
    profile("Weapon", "Halberd", "Combat|+1|"),
    rule("Hatred", "The file's own wording."),
    rule("Webbed Feet", "It swims."),
    entry(
        "Pikeman",
        profile("Model", "Pikeman", "4|3|3|3|3|1|3|1|7|||Infantry"),
        sort="model",
        number=25,
        cost=137.5,
    ),
    entry("Musician", cost=10),
    sort="unit",
)
SELECTIONS = entry("Show Legends"), PIKES, PIKES
FILES = {
    "old.ros": roster(*SELECTIONS, schema="1.15"),
    "new.ros": roster(*SELECTIONS),
    "plain.rosz": roster(*SELECTIONS),
    "list.json": new_recruit(*SELECTIONS),
}


@pytest.mark.parametrize("file", FILES)
def test_a_roster_gives_its_own_units_without_a_game_system(imported, file):
    Path("game.gst").unlink()
    imported(FILES[file], file)
    game = rulewright.load("rules", "levy")
    [pikeman] = game.levy_models
    assert (pikeman.cost, pikeman.weapon) == (Fraction(11, 2), game.weapons.halberd)
    assert list(game.levy_units) == [game.Unit(pikeman, 25, True, Fraction(295, 2))] * 2
    assert [(each.name, each.models) for each in game.levy_roster] == [("Pikes", 25), ("Pikes 2", 25)]


def test_the_sheet_has_just_what_the_army_uses_as_the_rulebook_has_it(imported):
    Path("rules/house").mkdir()
    Path("rules/house/house.rule").write_text(
        "book house\n  extends marches\npatch keen\n  amend weapons.halberd.bonus: 7\n"
        "  reword hatred\n    > As the club plays it.\n"
    )
    imported(FILES["new.ros"], "new.ros", extends="house")
    compiler = compiler_for(Path("rules"))
    pages = plan_site(compiler, [compiler.book("levy"), compiler.book("house")], "Site").pages
    sheet = text_of(pages["levy/army_sheet.md"].decode().partition("<template")[0])
    for words in ("295 pts", "Pikes 147.5 pts 25 models", 'Pikeman 4" 3 3 3 3 1 3 1 7', "Halberd 7"):
        assert words in sheet
    assert "Hatred As the club plays it. Webbed Feet It swims." in sheet
    assert not any(words in sheet for words in ("Ward Save", "Hand Weapon", "own wording", "Legends"))
    assert "house/army_sheet.md" not in pages
