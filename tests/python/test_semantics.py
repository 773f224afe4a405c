"""The language's promises about values, the order of dice and failures, kept by generated code."""

import pytest

from rulewright.runtime import Rolls, RuleError, to_json
from tests import support

RULES = """
    kind Foe: beast, undead

    record Gear
      cost: points or none = none
      wounds: amount = 1
      strength: 1..10 = 3

    effect lose (amount: number)
      > Lose {amount} {plural(amount, "die", "dice")}.

    table band [total: 2..12] -> number
      | total | result |
      | 2-6   | 1      |
      | 7, 9  | D3     |
      | 8, 10-12 | total |

    table two [key: 1..2] -> effects
      | key | result             |
      | 1   | lose(D3), lose(D6) |
      | 2   |                    |

    rule minus (a: number, b: number = 10) -> number
      result a - b

    rule same -> number
      die = D6
      result die - die

    rule twice (each: amount) -> number
      result each * 10 + each

    rule handed_on (each: amount) -> number
      result twice(each)

    rule bound (each: amount) -> number
      score = each
      result score * 10 + score

    rule graded (score: number) -> number
      result cases
        D6 > score: 1
        D6 > score: 2

    rule climb (passes: number) -> list of number
      total = 0
      seen = []
      repeat passes times until total >= 7
        die = D6
        total = total + die
        seen = seen + [die]
      result seen

    rule first_over (scores: list of number) -> number
      found = 0
      repeat for score in scores until score > 4
        found = found + score
      result found

    rule small (n: number) -> 0..3
      result n

    rule guarded (n: number) -> number
      require n > 0 else "Not {n}."
      require n < 9
      result n

    rule mixed (big: flag) -> number
      thrown = if big then 2D6 else 2D3
      result thrown reroll 1

    rule strong (n: number) -> Gear
      gear = Gear() with (strength: n)
      result gear
"""


@pytest.fixture(scope="module")
def book():
    return support.compiled(RULES)


@pytest.mark.parametrize(
    ("question", "dice", "expected"),
    [
        # Pools
        ("3D6 keep highest 2", [1, 6, 4], 10),
        ("3D6 keep lowest 2", [1, 6, 4], 5),
        ("3D6 drop highest 1", [1, 6, 4], 5),
        ("3D6 drop lowest 2", [1, 6, 4], 6),
        ("2D6 keep highest 5", [1, 6], 7),
        ("2D6 drop lowest 5", [1, 6], 0),
        ("2D6 keep highest 0", [1, 6], 0),
        ("2D6 drop highest 0", [1, 6], 7),
        ("2D6 keep highest (D3 - 3)", [1, 6, 1], 0),
        ("3D6 keep highest (D3)", [1, 6, 4, 2], 10),
        ("2D6 keep highest 1 + D3", [2, 5, 3], 8),
        ("3D6 reroll 1", [1, 5, 1, 1, 6], 12),
        ("D6 reroll 1..2", [2, 1], 1),
        ("D6 reroll below 3", [3], 3),
        ("2D6 reroll (D3)", [2, 3, 2, 6], 9),
        ("2D6 reroll below never", [2, 6, 1, 1], 2),
        ("4D6 showing 4+", [3, 4, 6, 1], 10),
        ("count(4D6 showing at least never)", [3, 4, 6, 1], 0),
        ("count(3D6 showing below (D3))", [1, 2, 3, 3], 2),
        ("(0 - 2) D6", [], 0),
        ("[die for die in 3D6]", [2, 6, 4], [6, 4, 2]),
        ("max(3D6) - min(2D6)", [2, 6, 4, 5, 3], 3),
        ("mixed(false)", [1, 2, 3], 5),
        # Order
        ("D6 - D6", [2, 5], -3),
        ("minus(b: D6, a: D6)", [2, 5], 3),
        ("D6 in (D3)..(D6)", [1, 2, 6], False),
        ("D6 > 3 or D6 > 3", [4], True),
        ("D6 > 3 and D6 > 3", [3], False),
        ("if D6 > 3 then D3 else 2D6", [4, 2], 2),
        ("any(3 times D6 > 1)", [6, 1, 1], True),
        ("all(D6 > x for x in [3, 3])", [1, 6], False),
        ("[D6 for x in 1..3 if D3 > 1]", [2, 6, 1, 3, 5], [6, 5]),
        ("graded(3)", [2, 4], 2),
        ("same()", [4], 0),
        ("two[1]", [3, 5], [{"effect": "lose", "amount": 3}, {"effect": "lose", "amount": 5}]),
        ("[band[6], band[9], band[11]]", [2], [1, 2, 11]),
        # Amounts
        ("twice(D3 + 1)", [1, 3], 24),
        ("handed_on(D3)", [1, 3], 13),
        ("bound(D3)", [2], 22),
        ("twice(D3 * 2)", [2], 44),
        ("twice(D3 + D6 + D3)", [1, 6, 2, 3, 4, 3], 100),
        ("Gear(wounds: 2D6 - 1)", [], {"cost": None, "wounds": "2D6-1", "strength": 3}),
        # Numbers
        ("never + 1 - 9", [], None),
        ("never > 1000000", [], True),
        ("7/2 < never", [], True),
        ("clamp(never, 2, 6)", [], 6),
        ("sum([2+, never])", [], None),
        ("1/3 + 1/6", [], "1/2"),
        ("4 / 2", [], 2),
        ("[round_up(-7 / 2), round_down(-7 / 2), round_up(7 / -2), round_up(1/3 + 1)]", [], [-3, -4, -3, 2]),
        ("2 - (3 - 4) * -(1 - 3)", [], 4),
        ("(1 < 2) == (3 < 2)", [], False),
        ("not (1 < 2 and 2 < 1)", [], True),
        # Lists and loops
        ("5..1", [], []),
        ("(0 - 1) times D6", [], []),
        ("[1, 2, 1, 3] - [1]", [], [2, 3]),
        ("distinct([2, 1, 2])", [], [2, 1]),
        ("[count([true, false, true]), count([0, 0])]", [], [2, 2]),
        ("[a * b for a in 1..2 for b in a..2]", [], [1, 2, 4]),
        ("[foe for foe in Foe]", [], ["beast", "undead"]),
        ("climb(5)", [3, 4], [3, 4]),
        ("climb(1)", [3], [3]),
        ("first_over([1, 2, 5, 1])", [], 3),
        ('"{12"} {4+} {1 == 1} {lose(1)} {{x}}"', [], '12" 4+ yes Lose 1 die. {x}'),
    ],
)
def test_answers_are_alike_with_and_without_a_trace(book, question, dice, expected):
    assert support.roll(book, question, dice) == expected
    trace = book.program.explain(book.question(question), Rolls(dice))
    assert to_json(trace.result) == expected
    assert list(trace.dice) == dice


@pytest.mark.parametrize(
    ("question", "dice", "where", "words"),
    [
        ("guarded(0)", [], "guarded", "Not 0."),
        ("guarded(9)", [], "guarded", "requires"),
        ("small(4)", [], "small.result", "from 0 to 3, not 4"),
        ("strong(11)", [], "strong.gear", "`strength` of `Gear`"),
        ("graded(6)", [1, 1], "graded.result", "None of the cases"),
        ("band[D6]", [1], "", "`total` of `band` must be a whole number from 2 to 12, not 1"),
        ("1 / (D6 - 1)", [1], "", "divides by zero"),
        ("round_down(1 / (D6 - 1))", [1], "", "divides by zero"),
        ("max(2D6 showing 6)", [1, 1], "", "nothing"),
        ("min(3..D3)", [1], "", "nothing"),
        ("Gear().cost + 1", [], "", "`none`"),
        ("(if D6 > 1 then never else 3+) * 2", [2], "", "`never`"),
        ("9 - (if D6 > 1 then never else 3+)", [2], "", "`never`"),
        ("minus(if D6 > 1 then never else 3+)", [2], "", "`never`"),
    ],
)
def test_a_failure_names_its_place_and_cause(book, question, dice, where, words):
    with pytest.raises(RuleError) as caught:
        support.roll(book, question, dice)
    assert caught.value.where == where
    assert words in caught.value.reason
    assert not caught.value.limit
