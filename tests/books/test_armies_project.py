"""The Warhammer Armies Project against its published tables."""

from fractions import Fraction
from itertools import product

import pytest

from tests.counting import chances
from tests.support import ROOT, compiler_for, odds, roll

# Strength down, Toughness across, as version 3.11 prints it.
GRID = """
    4   5   6   6/2  6/3  6/4  6/5  6/6  -    -
    3   4   5   6    6/2  6/3  6/4  6/5  6/6  -
    2   3   4   5    6    6/2  6/3  6/4  6/5  6/6
    2   2   3   4    5    6    6/2  6/3  6/4  6/5
    2   2   2   3    4    5    6    6/2  6/3  6/4
    2   2   2   2    3    4    5    6    6/2  6/3
    2   2   2   2    2    3    4    5    6    6/2
    2   2   2   2    2    2    3    4    5    6
    2   2   2   2    2    2    2    3    4    5
    2   2   2   2    2    2    2    2    3    4
"""
TO_WOUND = GRID.split()
EVERY_CELL = "for strength in 1..10 for toughness in 1..10"


@pytest.fixture(scope="module")
def books():
    compiler = compiler_for(ROOT / "rules")
    return compiler.book("armies_project_2"), compiler.book("armies_project_3")


def test_the_to_wound_grid_prints_as_published(books):
    printed = roll(books[1], f"[two_step_score(to_wound[strength, toughness]) {EVERY_CELL}]")
    assert [cell.removesuffix("+") for cell in printed] == TO_WOUND


def test_each_cell_wounds_as_often_as_its_dice_say(books):
    def chance(cell):
        total = Fraction(0 if cell == "-" else 1)
        for score in cell.split("/") if cell != "-" else ():
            total *= Fraction(7 - int(score), 6)
        return total

    hit = "resolve_hit(Attack(strength: strength), Model(toughness: toughness))"
    assert [Fraction(mean) for mean in roll(books[1], f"[mean({hit}) {EVERY_CELL}]")] == list(
        map(chance, TO_WOUND)
    )


def test_weak_attacks_no_longer_trouble_a_monster(books):
    # Strength 3 against Toughness 8: a 6 before, and now a 6 and then a 4.
    question = "resolve_hit(Attack(), profiles.great_beast)"
    assert [odds(book, question)[1] for book in books] == [Fraction(1, 6), Fraction(1, 12)]


def test_the_items_that_change(books):
    before, after = ({item["name"]: item["cost"] for item in roll(book, "magic_items")} for book in books)
    assert len(before.keys() - after.keys()) == 35
    assert len(after.keys() - before.keys()) == 5
    repriced = {name: (before[name], cost) for name, cost in after.items() if before.get(name, cost) != cost}
    assert len(repriced) == 16
    assert repriced["War Banner"] == (20, 15)
    assert repriced["Gambler's Armour"] == (15, 20)


def test_volley_fire_loses_its_penalty(books):
    # At long range the front ten hit on 5+. The rear ten needed 6+ before. All wound on 4+.
    question = "mean(volley(regiments.archers with (models: 20), Unit(models: 20), Aim(distance: 30)).wounds)"
    assert [Fraction(roll(book, question)) for book in books] == [
        Fraction(10, 6) + Fraction(10, 12),
        Fraction(20, 6),
    ]


def test_a_counter_charge_gives_the_defender_its_lance(books):
    # One blow of a lance: 4+ to hit, and 2+ or 4+ to wound.
    lancer = "Unit(model: Model(weapon: weapons.lance))"

    def mean_wounds(reaction):
        met = f"meet_in_combat(Unit(), {lancer}, Charge(makes_contact, {reaction}, 8, 0))"
        return Fraction(roll(books[1], f"mean(wounds_at_step({met}.second, {met}.first, 3))"))

    assert mean_wounds("hold") == Fraction(1, 2) * Fraction(1, 2)
    assert mean_wounds("counter_charge") == Fraction(1, 2) * Fraction(5, 6)


def test_the_wand_of_the_winds_rerolls_a_one(books):
    def dispel_dice(*dice, again):
        dice = sorted(dice)
        if dice[0] == 1:
            dice[0] = again
        return sum(sorted(dice)[2:])

    expected = chances(dispel_dice(*dice, again=again) for *dice, again in product((1, 2, 3), repeat=5))
    wizard = "Model(items: [magic_items.wand_of_the_winds])"
    assert odds(books[1], f"magic_dice([{wizard}], army_size: 2000).dispel") == expected


def test_fear_stacks_once_however_many_patches_say_so():
    book = compiler_for(ROOT / "rules").book("armies_project_3", ["rulehammer.fear_stacks"])
    assert roll(book, "[Unit(rules: n times fear) has terror for n in 1..3]") == [False, True, True]
