"""Bearers, stacking and chains of amendments."""

import random
from functools import cache
from itertools import pairwise

import pytest

from rulewright.python.package import emit_package
from rulewright.runtime import Rolls
from tests import support

RULES = """
    kind Foe: beast, undead, daemon

    record Gear
      rules: specials = []

    record Model
      mount: Gear or none = none
      gear: list of Gear = []
      spare: Gear or none = none
      rules: specials = []
      carries mount, gear

    rule power (model: Model) -> number
      result 0

    rule digits (model: Model) -> number
      result 0

    rule rolled (model: Model) -> number
      result D6

    special best (by: number, tag: number = 0)
      amend power.result for model: usual + by * 10 + tag

    special least (needed: target)
      stacks lowest
      amend power.result for model: usual + min(needed, 99)

    special added (by: amount)
      stacks sum
      amend power.result for model: usual + by

    special crushing (by: amount)
      amend power.result for model: usual + by

    special gift (size: number)
      stacks sum
      grants best(size)

    special fear
      stacks into terror

    special terror
      grants fear

    special ghost
      grants fear

    special slayer (foe: Foe)
      amend digits.result for model: usual * 10 + (if foe == beast then 1 else if foe == undead then 2 else 3)
      amend rolled.result for model when foe != undead: D3 * 10 - usual
"""


@pytest.fixture(scope="module")
def book():
    return support.compiled(RULES)


@pytest.mark.parametrize(
    ("question", "dice", "expected"),
    [
        ("Model(mount: Gear(rules: [fear])) has fear", [], True),
        ("Model(gear: [Gear(), Gear(rules: [fear])]) has fear", [], True),
        ("Model(spare: Gear(rules: [fear])) has fear", [], False),
        ("Model().mount has fear", [], False),
        ("[Model(), Model(rules: [ghost])] has fear", [], True),
        ("sources([fear, fear], fear)", [], 3),  # two mentions, and the terror that they make
        ("sources([ghost, ghost], fear)", [], 1),
        (
            "[[fear] has terror, [ghost, ghost] has terror, [ghost, fear] has terror]",
            [],
            [False, False, True],
        ),
        ("[sources([terror], fear), sources([terror], terror)]", [], [1, 1]),
        ("[best(1), fear, best(2)] - [best]", [], ["fear"]),
        ("power(Model(rules: [best(1, 1), best(2, 2), best(2, 3)]))", [], 22),
        ("power(Model(rules: [least(never), least(5+), least(3+)]))", [], 3),
        ("power(Model(rules: [added(D3), added(1), added(D6)]))", [2, 6], 9),
        ("power(Model(rules: [crushing(3), crushing(D6)]))", [1], 1),
        ("power(Model(rules: [crushing(2), crushing(D3)]))", [1], 1),
        ("power(Model(rules: [crushing(D6), crushing(4)]))", [], 4),
        ("power(Model(rules: [gift(1), gift(2), best(2)]))", [], 30),
        ("digits(Model(rules: [slayer(daemon), slayer(beast), slayer(daemon)]))", [], 13),
        ("rolled(Model(rules: [slayer(daemon), slayer(undead), slayer(beast)]))", [3, 1, 4], 30 - (10 - 4)),
    ],
)
def test_what_a_bearer_has(book, question, dice, expected):
    assert support.roll(book, question, dice) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("rules: []", [False, False]),
        ("rules: [ghost]", [True, True]),
        ("mount: Gear(rules: [ghost])", [True, True]),
        ("gear: [Gear(rules: [ghost])], rules: []", [True, True]),
        ("spare: Gear(rules: [ghost])", [True, False]),
    ],
)
def test_a_changed_copy_has_the_special_rules_of_its_own_fields(change, expected):
    game = support.module(f"""{RULES}
    rule changed (model: Model) -> list of flag
      require model has fear else "Its own are settled first."
      copy = model with ({change})
      result [copy has fear, copy has ghost]
    """)

    class Hero(game.Model):
        pass

    for kind in game.Model, Hero:
        assert list(game.changed(kind(rules=[game.fear]))) == expected


# Each amendment beside what it means: `u` is `usual`, `a` is `again` and `d` rolls a die.
SHAPES = {
    ": 7": lambda u, a, d: 7,
    ": D6": lambda u, a, d: d(),
    ": usual * 2": lambda u, a, d: u() * 2,
    ": D6 * 3 - usual": lambda u, a, d: d() * 3 - u(),
    ": usual * 3 - D6": lambda u, a, d: u() * 3 - d(),
    ": D6 * 5 - usual * 2 - usual": lambda u, a, d: d() * 5 - u() * 2 - u(),
    ": usual * 2 - again": lambda u, a, d: u() * 2 - a(),
    ": again * 2 - usual": lambda u, a, d: a() * 2 - u(),
    ": if D6 > 3 then 1 else usual": lambda u, a, d: 1 if d() > 3 else u(),
    ": if D6 > 3 then usual else again * 2": lambda u, a, d: u() if d() > 3 else a() * 2,
    ": sum((D6 - 4) times usual)": lambda u, a, d: sum(u() for _ in range(d() - 4)),
    " when D6 > 3: 2": lambda u, a, d: 2 if d() > 3 else u(),
    " when D6 > 3: usual * 3": lambda u, a, d: u() * 3 if d() > 3 else u(),
    " when usual > 3: D6": lambda u, a, d: d() if u() > 3 else u(),
    " when D6 > 2 and usual > 3: 0": lambda u, a, d: 0 if d() > 2 and u() > 3 else u(),
}
BASES = {"4": lambda d: 4, "D6 + 0": lambda d: d()}


def chain(base, shapes):
    text = f"rule score (has: specials) -> number\n  step = {base}\n  result step\n".replace("has", "own")
    for index, shape in enumerate(shapes):
        after = f"  after s{index - 1}\n" if index else ""
        text += f"special s{index}\n{after}  amend score.step for own{shape}\n"
    return text


def by_the_definition(base, shapes, roll_die):
    if not shapes:
        return BASES[base](roll_die)

    def again():
        return by_the_definition(base, shapes[:-1], roll_die)

    return SHAPES[shapes[-1]](cache(again), again, roll_die)


@pytest.mark.parametrize("seed", range(40))
def test_a_chain_of_amendments_rolls_the_dice_that_the_definition_says(seed):
    chance = random.Random(seed)
    base, shapes = chance.choice(list(BASES)), chance.choices(list(SHAPES), k=chance.randint(2, 7))
    book = support.compiled(chain(base, shapes))
    for _ in range(8):
        held = [index for index in range(len(shapes)) if chance.random() < 0.6]
        dice = []

        def roll_die(dice=dice):
            dice.append(chance.randint(1, 6))
            return dice[-1]

        expected = by_the_definition(base, [shapes[index] for index in held], roll_die)
        question = f"score([{', '.join(f's{index}' for index in held)}])"
        assert support.roll(book, question, dice) == expected, (base, shapes, held)
        assert book.program.explain(book.question(question), Rolls(dice)).result == expected


def test_code_grows_in_step_with_the_amendments():
    sizes = []
    for rounds in (1, 2, 4):
        book = support.compiled(chain("D6 + 0", list(SHAPES) * rounds)).book
        sizes.append(len(emit_package(book)["game/__init__.py"]))
    assert all(later < 2.1 * earlier for earlier, later in pairwise(sizes))


def test_hundreds_of_patches_on_one_step_and_one_value():
    patches = "".join(
        f"patch p{n}\n  amend score.step when size == {n}: usual + D6\n  amend limit: usual + 1\n"
        for n in range(300)
    )
    book = support.compiled(
        {
            "base/a.rule": "value limit = 0\nrule score (size: number)\n  step = D3\n  result step\n",
            "house/a.rule": f"book house\n  extends base\n{patches}",
        }
    )
    assert support.roll(book, "[score(150), limit]", [2, 6]) == [8, 300]
