"""Each kind of change does what the manual says, and one that does not fit is refused."""

import pytest

from tests.linking.games import BASE, book, errors, house, only_error, patch, patched
from tests.support import compiled, roll

NEW_ROW = "extend items\n  | name | cost |\n  | Wand | 10   |"
OLD_ROW = "extend items\n  | name       | bonus |\n  | War Banner | 2     |"


@pytest.mark.parametrize(
    ("change", "question", "answer"),
    [
        ('amend march: 6"', "twice_march", 12),
        ("amend march: usual + 1", "march", 9),
        ("amend nerve.leadership: usual + 2", "nerve(Model(), Model())", 9),
        ("amend nerve.leadership when unit.movement > 4: 2", "nerve(Model(), Model())", 7),
        ("amend nerve.leadership when unit.movement > 4: 2", "nerve(Model(movement: 5), Model())", 2),
        ("amend nerve.leadership: 5", "nerve(Model(), Model(rules: [fear]))", 4),
        ("finally amend nerve.leadership: 5", "nerve(Model(), Model(rules: [fear]))", 5),
        ("amend nerve.result: usual * 2", "nerve(Model(), Model(rules: [fear]))", 12),
        ("amend volley.hit: 2", "volley(3)", 6),
        ("amend to_wound[1, 4]: never", "[to_wound[1, 4], to_wound[1, 3]]", [None, 6]),
        ('amend misfire[1].name: "Boom"', "[misfire[1].name, misfire[2].name]", ["Boom", "Destroyed"]),
        ("amend items.war_banner.cost: 15", "items.war_banner.cost", 15),
        ("amend Model.leadership: usual + 1", "Model().leadership", 8),
        ("value extra = 3", "extra", 3),
        (
            "replace rule nerve (unit: Model, enemy: Model)\n  leadership = 10\n  result leadership",
            "nerve(Model(), Model(rules: [fear]))",
            9,
        ),
        ("extend Model\n  braced: flag = true", "Model().braced", True),
        (
            "extend Troop: chariot\nextend ranks\n  | troop   | result |\n  | chariot | 1      |",
            "ranks[chariot]",
            1,
        ),
        (NEW_ROW, "[item.cost for item in items]", [35, 20, 10]),
        (OLD_ROW, "[items.war_banner.cost, items.war_banner.bonus]", [35, 2]),
        (
            "extend volley before hit\n  aim: number = 2\n  more = aim + 1\namend volley.hit: more",
            "volley(2)",
            6,
        ),
        ("extend volley\n  more = total + 1\namend volley.result: more", "volley(2)", 3),
        ("extend quick_to_fire\n  grants fear", "nerve(Model(), Model(rules: [quick_to_fire]))", 6),
        ("extend fear\n  amend nerve.result for unit: usual + 2", "nerve(Model(rules: [fear]), Model())", 9),
        ("remove items.dragon_blade", "[item.name for item in items]", ["War Banner"]),
        ("remove Troop.swarm", "[ranks[troop] for troop in Troop]", [5, 4]),
        ("rename march to stride", "[march, stride, twice_march]", [8, 8, 16]),
        ("rename Troop.swarm to horde", "[swarm, horde]", ["horde", "horde"]),
        (
            'rename items.war_banner to flag "Flag"',
            "[items.war_banner.name, items.flag.name]",
            ["Flag", "Flag"],
        ),
        ("amend extra: usual + 1\nvalue extra = 3", "extra", 4),
        ("remove march\nvalue march = 5", "twice_march", 10),
    ],
)
def test_a_change_takes_effect(change, question, answer):
    assert roll(patched(change), question) == answer


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ("amend marsh: 6", "unknown-name", "`march`"),
        ("amend charge.distanse: 6", "unknown-name", "`distance`"),
        ("value march = 6", "duplicate-name", "`replace`"),
        ("replace value stride = 6", "unknown-name", "`stride`"),
        ("extend Troop: swarm", "duplicate-name", "`swarm`"),
        ("extend Model\n  movement: inches = 5", "duplicate-name", "amend Model.movement"),
        ("extend Model\n  braced: flag", "type-mismatch", "default"),
        ("extend Model: giant", "type-mismatch", "record"),
        ("extend charge before distanse\n  bonus = 1", "unknown-name", "`distance`"),
        ("extend reform\n  bonus = 1", "type-mismatch", "replace rule reform"),
        ("remove march", "unknown-name", "tweak"),
        ("remove Troop.swarms", "unknown-name", "`swarm`"),
        ("remove charge.distance", "type-mismatch", "`replace`"),
        ("rename march to charge", "duplicate-name", "`charge`"),
        ("rename Model.movement to pace", "type-mismatch", "cannot rename"),
        ("rename Troop.swarm to cavalry", "duplicate-name", "`cavalry`"),
        ("rename march to stride\nvalue march = 1", "duplicate-name", "old name"),
        ("rename Troop.swarm to horde\nextend Troop: swarm", "duplicate-name", "old name"),
        ("reword reforms\n  > Turn.", "unknown-name", "`reform`"),
    ],
)
def test_a_change_that_does_not_fit_is_refused(change, code, words):
    fault = only_error(patched(change), "house")
    assert fault.code == code
    assert words in f"{fault.message} {fault.hint}"


def prose_of(rules, name):
    return "".join(compiled(rules).book.declarations[name].about.prose).strip()


def test_reword_replaces_the_prose():
    assert prose_of(patched("reword reform\n  > Turn about."), "reform") == "Turn about."


def test_extend_adds_a_paragraph():
    assert (
        prose_of(patched("extend fear\n  > So do horses."), "fear") == "Enemies lose heart.\n\nSo do horses."
    )


def test_replace_discards_earlier_changes_and_keeps_the_title():
    rules = house(
        patch("first", "amend march: usual + 1", 'rename march to stride "Long Stride"')
        + patch("second", "after first", "replace value march = 3")
    )
    stride = compiled(rules).book.declarations["stride"]
    assert (roll(rules, "stride"), stride.title) == (3, "Long Stride")


def test_a_renamed_declaration_keeps_its_place_and_every_old_name():
    rules = {
        **patched("rename march to stride"),
        **book("club", "house", patch("again_renamed", "rename march to pace")),
    }
    linked = compiled(rules).linked
    assert list(linked.entries)[:2] == ["pace", "twice_march"]
    assert linked.aliases == {"march": "pace", "stride": "pace"}
    assert linked.entries["pace"].first_name == "march"


def test_a_rename_can_be_taken_back():
    rules = {
        **patched("rename march to stride"),
        **book("club", "house", patch("back", "rename stride to march")),
    }
    assert compiled(rules).linked.aliases == {"stride": "march"}
    assert roll(rules, "[march, stride]") == [8, 8]


def test_a_patch_written_against_old_names_still_applies():
    renames = ["rename items to gear", "rename gear.war_banner to flag", "rename Troop.swarm to horde"]
    rules = {
        **patched("amend items.war_banner.cost: 15", "amend ranks[swarm]: 9"),
        **book("renamed", body=patch("names", *renames)),
        **book("club", "renamed", use="house.tweak"),
    }
    assert roll(rules, "[gear.flag.cost, ranks[horde]]") == [15, 9]


def test_changing_what_another_patch_removed_names_that_patch():
    rules = house(patch("cut", "remove reform") + patch("more", "extend reform\n  > Or not."))
    fault = only_error(rules, "house")
    assert (fault.code, "`house.cut`" in fault.message) == ("unknown-name", True)


def test_each_part_remembers_the_patch_that_set_it():
    rules = house(patch("cheap", "amend items.war_banner.cost: 15") + patch("wand", NEW_ROW))
    items = compiled(rules).book.declarations["items"]
    assert [[ref.name for ref in row.patches] for row in items.rows] == [["cheap"], [], ["wand"]]
    assert [ref.name for ref in items.patches] == ["cheap", "wand"]


def test_patches_have_names_of_their_own():
    assert errors(house(patch("march", "amend march: 6"))) == []


def test_a_loose_file_may_patch_itself():
    assert roll(BASE + patch("slow", "amend march: 6"), "march") == 6
