"""The Warhammer Armies Project against its published tables."""

from fractions import Fraction

import pytest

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
