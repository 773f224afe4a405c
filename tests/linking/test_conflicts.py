"""Two patches conflict exactly when the later would silently undo the earlier."""

import pytest

from tests.linking.games import book, errors, house, only_error, patch
from tests.support import compiled, roll


def rows(name, header, row):
    return f"extend {name}\n  | {header} |\n  | {row} |"


FIGHTS = [
    ("amend charge.distance: D6", "amend charge.distance: 3D6", "charge.distance"),
    ("amend charge.distance: usual + 1", "amend charge.distance: 3D6", "charge.distance"),
    (
        "amend charge.distance when unit.movement > 4: D6",
        "finally amend charge.distance: 3D6",
        "charge.distance",
    ),
    ("finally amend charge.distance: D6", "amend charge.distance: 3D6", "charge.distance"),
    ("amend march: 6", "amend march: 7", "march"),
    ("amend march: 6", "replace value march = 7", "march"),
    ("replace value march = 7", "amend march: 6", "march"),
    ("amend Model.leadership: 6", "amend Model.leadership: 8", "Model.leadership"),
    ("amend to_wound[1, 4]: 5+", "amend to_wound[1, 4]: never", "to_wound[1, 4]"),
    ("amend to_wound[1, 4]: 5+", rows("to_wound", " | 3-4", "1 | 2+"), "to_wound[1, 4]"),
    ("amend misfire[1..2].hits: 1", "amend misfire[2].hits: 2", "misfire[2].hits"),
    (rows("misfire", "roll | hits", "3-6 | 1"), "amend misfire[4].hits: 2", "misfire[4].hits"),
    ("amend ranks[swarm]: 1", "amend ranks[Troop.swarm]: 2", "ranks[swarm]"),
    (
        "amend items.war_banner.cost: 15",
        rows("items", "Name | Cost", "War Banner | 5"),
        "items.war_banner.cost",
    ),
    ("amend items.war_banner.cost: usual + 1", "remove items.war_banner", "items.war_banner"),
    (rows("items", "name | cost", "Wand | 5"), rows("items", "name | cost", "Wand | 6"), "items.wand.cost"),
    ("reword reform\n  > Turn.", "reword reform\n  > Wheel.", "the prose of `reform`"),
    ("reword reform\n  > Turn.", "remove reform", "reform"),
    ("remove reform", "remove reform", "reform"),
    ("remove reform", "replace rule reform\n  > Turn.", "reform"),
    ("extend fear\n  grants quick_to_fire", "replace special fear", "fear"),
    ("rename march to stride", "rename march to pace", "stride"),
    ("amend march: 6\nrename march to stride", "amend march: 7", "stride"),
    ("amend ranks[swarm]: 1\nrename Troop.swarm to horde", "amend ranks[swarm]: 2", "ranks[swarm]"),
    (
        "rename items.war_banner to flag\namend items.flag.cost: 1",
        "amend items.war_banner.cost: 2",
        "items.flag.cost",
    ),
]

FRIENDS = [
    ("amend charge.distance: D6", "amend charge.distance: usual + 1"),
    ("amend charge.distance: D6", "amend charge.distance: max(usual, again)"),
    ("amend charge.distance: D6", "amend charge.distance when unit.movement > 4: 3D6"),
    ("amend charge.distance: D6", "amend charge.result: 12"),
    ("finally amend charge.distance: min(usual, 10)", "amend charge.distance: 3D6"),
    ("amend charge.distance: D6", "reword charge\n  > Charge!"),
    ("amend Model.leadership: 6", "amend Model.movement: 5"),
    ("amend to_wound[1, 4]: 5+", "amend to_wound[4, 1]: 3+"),
    ("amend misfire[1].hits: 1", 'amend misfire[1].name: "Boom"'),
    (rows("misfire", "roll | hits", "3-6 | 1"), "amend misfire[2].hits: 2"),
    ("amend items.war_banner.cost: 15", "amend items.war_banner.bonus: 1"),
    ("amend items.war_banner.cost: 15", "remove items.dragon_blade"),
    ("amend items.war_banner.cost: 15", rows("items", "name | bonus", "War Banner | 1")),
    ("extend Model\n  braced: flag = false", "extend Model\n  tired: flag = false"),
    ("rename march to stride", "replace value march = 7"),
    ("amend march: 6", "rename march to stride"),
    ("replace value march = 7", "amend march: usual + 1"),
]


def listed_pairs(first, second, *more):
    """What the checklist would say of two optional patches."""
    found = compiled(house(patch("one", "optional", first) + patch("two", "optional", *more, second)))
    return [tuple(ref.name for ref in each.patches) for each in found.linker.rivals(found.linked)]


@pytest.mark.parametrize(("first", "second", "thing"), FIGHTS)
def test_a_conflict_names_both_patches_the_thing_and_the_cure(first, second, thing):
    rules = house(patch("one", first) + patch("two", second))
    (fault,) = [each for each in errors(rules, "house") if each.code == "patch-conflict"]
    assert all(words in fault.message for words in ("`one`", "`two`", thing))
    assert "`after one`" in fault.hint
    assert listed_pairs(first, second) == [("one", "two")]


@pytest.mark.parametrize("word", ["after", "needs"])
@pytest.mark.parametrize(("first", "second", "thing"), FIGHTS)
def test_after_or_needs_settles_it(first, second, thing, word):
    assert errors(house(patch("one", first) + patch("two", f"{word} one", second)), "house") == []
    assert listed_pairs(first, second, f"{word} one") == []


@pytest.mark.parametrize(("first", "second"), FRIENDS)
def test_changes_that_both_survive_do_not_conflict(first, second):
    assert errors(house(patch("one", first) + patch("two", second)), "house") == []
    assert listed_pairs(first, second) == []


def test_the_patch_that_says_after_wins_wherever_it_is_written():
    assert (
        roll(house(patch("two", "after one", "amend march: 2") + patch("one", "amend march: 1")), "march")
        == 2
    )


def test_needs_counts_through_other_patches():
    rules = house(
        patch("one", "amend march: 1")
        + patch("two", "needs one", "value extra = 1")
        + patch("three", "needs two", "amend march: 3")
    )
    assert roll(rules, "march") == 3


def test_an_extended_books_patch_may_be_overwritten():
    rules = {**house(patch("one", "amend march: 1")), **book("club", "house", patch("two", "amend march: 2"))}
    assert roll(rules, "march") == 2


def two_books(*second):
    return {**house(patch("one", "amend march: 1")), **book("rival", body=patch("two", *second))}


def test_taken_patches_conflict_at_the_use_line():
    fault = only_error({**two_books("amend march: 2"), **book("club", use="house.one, rival.two")}, "club")
    assert (fault.code, fault.span.text) == ("patch-conflict", "rival.two")
    assert "`house.one` and `rival.two`" in fault.message
    assert [
        label.span.source.path.endswith(f"{name}.rule")
        for label, name in zip(fault.labels, ["house", "rival"], strict=True)
    ] == [True, True]


def test_a_patch_given_from_outside_conflicts_too():
    assert only_error(two_books("amend march: 2"), "house", ["rival.two"]).code == "patch-conflict"


@pytest.mark.parametrize(
    ("extends", "use"),
    [
        ("base", "house.one, rival.two"),
        ("base", "rival.two, house.one"),
        ("house", "rival.two"),
        ("rival", "house.one"),
    ],
)
def test_excludes_holds_however_the_two_meet(extends, use):
    rules = {**two_books("excludes house.one", "value extra = 1"), **book("club", extends, use=use)}
    fault = only_error(rules, "club")
    assert fault.code == "patch-conflict"
    assert "`rival.two` excludes `house.one`" in fault.message


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("value extra = 1", "value extra = 2"),
        ("extend Model\n  braced: flag = false", "extend Model\n  braced: flag = true"),
        ("remove quick_to_fire", "extend fear\n  grants quick_to_fire"),
        ("extend fear\n  grants quick_to_fire", "remove quick_to_fire"),
        ("remove items.war_banner", "amend items.war_banner.cost: usual + 1"),
        ("excludes two\nvalue extra = 1", "value other = 1"),
    ],
)
def test_the_checklist_knows_other_pairs_that_cannot_be_taken_together(first, second):
    assert errors(house(patch("one", first) + patch("two", second)), "house")
    assert listed_pairs(first, second) == [("one", "two")]


def test_patches_that_all_set_one_thing_are_one_group_of_rivals():
    names = ("one", "two", "three", "four")
    patches = "".join(patch(name, "optional", f"amend march: {n}") for n, name in enumerate(names))
    found = compiled(house(patches + patch("five", "optional", "after one", "amend march: 9")))
    groups = {tuple(ref.name for ref in each.patches) for each in found.linker.rivals(found.linked)}
    assert groups == {
        ("two", "three", "four"),
        *(("one", name) for name in names[1:]),
        *((name, "five") for name in names[1:]),
    }
