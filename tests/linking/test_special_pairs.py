"""Special rules in pairs, against a count of every way that the dice can fall, worked out by hand below."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product

import pytest

from tests.support import compiled, odds

ATTACK = """\
record Model
  rules: specials = []

rule attack (attacker: Model, defender: Model) -> number
  modifier = 0
  reroll_misses = false
  hit_roll = if reroll_misses then D6 reroll below (4 - modifier) else D6
  hit = hit_roll + modifier >= 4
  wounded = hit and D6 >= 4
  save_needed = 4+
  unsaved = wounded and D6 < save_needed
  result if unsaved then 1 else 0
"""

SPECIALS = {
    "hatred": "amend attack.reroll_misses for attacker: true",
    "skilled": "amend attack.modifier for attacker: usual + 1",
    "elusive": "amend attack.modifier for defender: usual - 1",
    "poisoned": "amend attack.wounded for attacker: hit_roll == 6 or usual\n  after savage",
    "savage": "amend attack.wounded for attacker when hit: usual or again",
    "piercing": "stacks sum\n  amend attack.save_needed for attacker: usual + by",
    "seamless": "amend attack.save_needed for defender: 3+",
    "crushing": "amend attack.result for attacker when unsaved: D2 + 1",
    "furious": "grants hatred, piercing(1)",
}
DEFENSIVE = {"elusive", "seamless"}
DECLARATIONS = [
    f"special {name}{' (by: number = 1)' * (name == 'piercing')}\n  {lines}\n"
    for name, lines in SPECIALS.items()
]
PAIRS = list(combinations_with_replacement(SPECIALS, 2))
DIE = range(1, 7)


@cache
def by_hand(pair):
    """Every die is thrown, needed or not, so that all throws are equally likely."""
    has = Counter(pair)
    modifier = bool(has["skilled"]) - bool(has["elusive"])
    # Furious is one source of Piercing however often it is had.
    save = 3 if has["seamless"] else 4 + has["piercing"] + bool(has["furious"])
    wounds = Counter()
    for first, second, wound, wound_again, saving, damage in product(DIE, DIE, DIE, DIE, DIE, (1, 2)):
        natural = second if (has["hatred"] or has["furious"]) and first + modifier < 4 else first
        hit = natural + modifier >= 4
        wounded = hit and (wound >= 4 or (has["savage"] and wound_again >= 4))
        wounded = wounded or (has["poisoned"] and natural == 6)
        wounds[0 if not wounded or saving >= save else damage + 1 if has["crushing"] else 1] += 1
    return {count: Fraction(ways, wounds.total()) for count, ways in wounds.items()}


def question(pair):
    sides = (", ".join(name for name in pair if (name in DEFENSIVE) == side) for side in (False, True))
    return "attack(Model(rules: [{}]), Model(rules: [{}]))".format(*sides)


@cache
def game(seed):
    """The same declarations, dealt into files in some order."""
    declarations = [ATTACK, *DECLARATIONS]
    random.Random(seed).shuffle(declarations)
    return compiled({f"game/{index}.rule": text for index, text in enumerate(declarations)})


@pytest.mark.parametrize("pair", PAIRS, ids="+".join)
def test_a_pair_gives_the_odds_counted_by_hand_in_any_order(pair):
    assert odds(game(0), question(pair)) == by_hand(pair)
    assert odds(game(1), question(pair[::-1])) == by_hand(pair)


def test_a_rename_changes_no_result():
    base = "record Model\n  rules: specials\nrule score (model: Model)\n  result 3\n"
    base += "special double\n  amend score.result for model: usual * 2\n"
    base += "special floor\n  amend score.result for model: max(usual, 5)\n"
    rules = {
        "base/base.rule": base,
        "house/house.rule": "book house\n  extends base\npatch names\n  rename double to twice\n",
    }
    for book in ("base", "house"):
        assert odds(rules, "score(Model(rules: [floor, double]))", book) == {max(3 * 2, 5): 1}
