"""A patch travels with the plain declarations that it names, and with no others."""

import pytest

from tests.linking.games import BASE, book, errors, house, only_error, patch
from tests.support import compiled, diagnostics, roll

HELPERS = """
value bonus = deeper + 1
value deeper = 2
value leadership = 1
kind Weather: fair, foul
special brave
rule unrelated
  > Nothing names this.
"""


def brought(*lines):
    rules = {**house(HELPERS + patch("tweak", *lines)), **book("club", use="house.tweak")}
    linked = compiled(rules).linked
    return set(linked.entries) - set(linked.parent.entries) - {"added"}


@pytest.mark.parametrize(
    ("change", "names"),
    [
        ("amend march: bonus", {"bonus", "deeper"}),
        ("amend deeper: 3", {"deeper"}),
        ("value added = foul", {"Weather"}),
        ("extend Model\n  weather: Weather or none = none", {"Weather"}),
        ("amend nerve.leadership when unit has brave: 10", {"brave"}),
        ("extend items\n  | name | cost | rules |\n  | Horn | deeper | fear, brave |", {"brave", "deeper"}),
        ("reword reform\n  > See [[brave]], and {deeper}.", {"brave", "deeper"}),
        ("amend march: 6\nexample deeper is 2", {"deeper"}),
        ("rule added\n  deeper = deeper + 1\n  result deeper", {"deeper"}),
        # These only look like the book's own names.
        ("amend nerve.result: leadership + 1", set()),
        ("amend nerve.result: unit.leadership", set()),
        ("rule added (bonus: number)\n  > Add {bonus}.\n  result bonus", set()),
        ("value added = sum([bonus for bonus in 1..3])", set()),
        ("extend misfire\n  | roll | name |\n  | 1 | brave |", set()),
        ("extend items\n  | name | cost | bonus |\n  | brave | 1 | 1 |", set()),
    ],
)
def test_what_comes_along(change, names):
    assert brought(change) == names


def test_a_declaration_comes_along_once():
    rules = {
        **house(HELPERS + patch("one", "amend march: bonus") + patch("two", "amend Model.movement: bonus")),
        **book("club", use="house.one"),
        **book("juniors", "club", use="house.two"),
    }
    assert roll(rules, "[march, Model().movement]") == [3, 3]


def test_a_patch_is_not_given_a_stranger_of_the_same_name():
    rules = {
        **house(HELPERS + patch("one", "amend march: deeper")),
        **book("club", body="value deeper = 50", use="house.one"),
    }
    fault = only_error(rules, "club")
    assert (fault.code, fault.span.text) == ("duplicate-name", "house.one")


def test_a_patch_can_be_taken_into_another_game_that_has_what_it_touches():
    rules = {
        "base/base.rule": BASE + patch("slow", "optional", "amend march: usual - 1"),
        "other/other.rule": "book other\n  use base.slow\nvalue march = 20",
    }
    assert roll(rules, "march") == 19


def test_a_patch_alone_holds_only_what_it_reaches():
    body = (
        HELPERS + patch("one", "amend march: deeper") + patch("two", "needs one", "amend Model.movement: 5")
    )
    found = compiled(house(body + patch("three", "remove reform")))
    alone, faults = found.linker.alone(found.linked, found.linked.applied[1].ref)
    assert faults == []
    assert alone.parent is found.linked.parent
    assert alone.changed == {"march", "deeper", "Model"}
    assert [each.ref.name for each in alone.applied] == ["one", "two"]


def test_a_patchs_examples_hold_on_that_patch_alone():
    one = patch("one", "amend march: usual + 1", "example march is 9")
    two = patch("two", "amend march: usual * 2", "example march is 16")
    assert errors(house(one + two)) == []
    assert only_error(house(one + two.replace("16", "18"))).code == "example-failed"


def test_a_patch_that_leans_on_another_is_told_to_need_it():
    rules = house(patch("one", "value extra = 1") + patch("two", "amend extra: usual + 1"))
    assert ["needs one" in fault.hint for fault in diagnostics(rules)] == [True]
    fault = only_error({**rules, **book("club", use="house.two")}, "club")
    assert "needs house.one" in fault.hint
