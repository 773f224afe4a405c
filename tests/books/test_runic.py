"""The Runic Revision against separate calculations."""

from itertools import product

import pytest

from tests.counting import FACES, chances
from tests.support import ROOT, compiled, odds, roll


@pytest.fixture(scope="module")
def runic():
    return compiled(ROOT / "rules", "runic")


@pytest.mark.parametrize(("dice", "lowest", "highest"), [(2, 12, 12), (3, 13, 18), (4, 14, 24), (5, 15, 30)])
def test_the_totals_that_can_miscast(runic, dice, lowest, highest):
    question = f"[c.natural_total for c in [cast(profiles.wizard, Spell(), {dice})] if c.is_miscast]"
    totals = set(odds(runic, f"sum({question})")) - {0}
    assert totals == set(range(lowest, highest + 1))


def test_the_miscast_is_read_from_the_casting_dice(runic):
    def row(dice):
        if dice.count(6) < 2:
            return 0
        return 1 + sum(sum(dice) > top for top in (15, 18, 21, 24))

    rows = ["Sting", "Lash", "Blast", "Draining Blast", "Cataclysm"]
    numbered = " + ".join(f'(if name == "{name}" then {at} else 0)' for at, name in enumerate(rows, 1))
    question = (
        f"sum({numbered} for c in [cast(profiles.wizard, Spell(), 5)] if c.is_miscast"
        " for name in [miscast(5, c.natural_total).name])"
    )
    assert odds(runic, question) == chances(map(row, product(FACES, repeat=5)))


def test_dispel_dice_are_the_top_and_bottom_die(runic):
    expected = chances(max(dice) + min(dice) for dice in product(FACES, repeat=3))
    assert odds(runic, "winds_of_magic().dispel") == expected


def test_a_commanded_charge_with_swiftstride_is_capped(runic):
    expected = chances(
        4 + min(sum(dice) - min(dice) + extra, 12) for dice in product(FACES, repeat=3) for extra in (1, 2, 3)
    )
    assert odds(runic, "charge_range(Unit(rules: [with_me, swiftstride]))") == expected


def test_the_whole_edge_changes_a_round_of_combat(runic):
    # Ten files and two supporting ranks strike a lone model's edge; each blow hits and wounds on 4+.
    question = "mean(wounds_at_step(Unit(models: 30, files: 10), Unit(models: 40, files: 1), 3))"
    assert odds(runic, question) == {"15/2": 1}


def test_a_character_fights_on_when_its_unit_is_gone(runic):
    # The enemy kills the last trooper; the character misses, holds, and kills in the next round.
    first = "Unit(model: Model(attacks: 0), characters: [Model()])"
    second = "Unit(model: Model(initiative: 4))"
    dice = [4, 4, 1, 1, 1, 1, 4, 4]
    assert roll(runic, f"combat({first}, {second}, 2).outcome", dice) == "first_wins"
