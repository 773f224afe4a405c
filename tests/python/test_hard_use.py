"""Resolvers under strain: values that are quick to make but vast, awkward names, and dice that do not fit."""

import builtins
import dataclasses
import keyword
import re
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import pytest

from rulewright.python.package import emit_package
from rulewright.python.printer import docstring
from rulewright.runtime import Budget, Dice, DiceError, LimitError, Rolls, show, to_json
from rulewright.syntax import RESERVED
from tests import support

LONG = "xs = 1..20000"
WORDY = 'words = "x"\n  repeat 16 times\n    words = "{words}{words}"'
HEAVY = {
    "searches": f"{LONG}\n  result count(x in xs for x in xs)",
    "sums": f"{LONG}\n  result sum(sum(xs) for x in xs)",
    "differences": f"{LONG}\n  result sum(count(xs - [x]) for x in xs)",
    "sortings": "pool = 10000 D6\n  result sum(pool keep highest x for x in 1..100000)",
    "shared_lists": f"{LONG}\n  result count([xs for x in xs])",
    "many_texts": WORDY + '\n  result count(["{words}{x}" for x in 1..100000])',
    "shared_texts": WORDY + '\n  result "{[words for x in 1..100000]}"',
    "denominators": "result sum(1 / (x * x + 1) for x in 1..100000)",
    "doubled_by_a_call": "x = 1\n  repeat 5000 times\n    x = twice(x)\n  result x",
    "doubled_target": 'x = 2+\n  y = 0\n  repeat 20000 times\n    x = x + x\n  result "{x}"',
    "deep_effects": 'x = tell([])\n  repeat 2000 times\n    x = tell([x])\n  result "{x}"',
    "shared_effects": 'x = tell([])\n  repeat 40 times\n    x = tell([x, x])\n  result "{x}"',
    "grants": "result [s0] has s60",
}
RULES = (
    "effect tell (what: effects)\n  > Do {what}\nrule twice (x: number)\n  result x + x\n"
    + "".join(f"special s{n}\n  grants s{n + 1}\n" for n in range(60))
    + "special s60\n"
    + "".join(f"rule {name}\n  {body}\n" for name, body in HEAVY.items())
)


@pytest.fixture(scope="module")
def game():
    return support.module(RULES)


@pytest.mark.parametrize("rule", HEAVY)
def test_work_hidden_in_large_values_is_counted(game, rule):
    with pytest.raises(LimitError), Budget("", seconds=0.05):
        getattr(game, rule)()


@pytest.mark.parametrize("printer", [show, to_json])
def test_a_value_that_is_vast_when_written_out_is_not_printed(printer):
    value = (1,) * 100
    for _ in range(5):
        value = (value,) * 100
    with pytest.raises(LimitError, match="1,000,000 parts"):
        printer(value)


def test_an_effect_cannot_be_wrapped_in_itself_without_end(game):
    with pytest.raises(LimitError, match="50 deep"):
        reduce(lambda inner, _: game.tell([inner]), range(100), game.tell([]))


def test_a_question_cannot_square_a_number_without_end():
    question = "999999999"
    for _ in range(8):
        question = f"sum(x * x for x in [{question}])"
    with pytest.raises(LimitError, match="1,000 digits"):
        support.roll("value one = 1", question)


DICE = """
    table gust [k: 1..6] -> number
      = k + D4

    rule sail (n: number)
      wind = D6
      repeat 1 times
        drift = gust[wind] + D8 reroll 1
      result wind + D10
"""


@pytest.mark.parametrize(
    ("dice", "where"),
    [
        ([], "sail.wind"),
        ([7], "sail.wind"),
        ([1], "gust"),
        ([1, 1], "sail.drift"),
        ([1, 1, 1, 9], "sail.drift"),
        ([1, 1, 2], "sail.result"),
    ],
)
def test_dice_that_run_out_or_do_not_fit_name_their_step(dice, where):
    with pytest.raises(DiceError) as asked:
        support.roll(DICE, "sail(1)", dice)
    with pytest.raises(DiceError) as traced:
        support.module(DICE).explain.sail(1, rng=Rolls(dice))
    with pytest.raises(DiceError) as called:
        support.module(DICE).sail(1, rng=Rolls(dice))
    assert asked.value.where == traced.value.where == where
    assert called.value.where == "sail"


def test_never_as_a_number_names_the_input():
    with pytest.raises(ValueError, match="`n` of `sail`"):
        support.roll(DICE, "sail(never)")


def named(name, place):
    """A book in which `name` stands in one sort of place. Its rule `go` gives 12 for a roll of 1, 1."""
    names = {each: f"plain_{each}" for each in ("value", "field", "input", "step", "helper")} | {place: name}
    return """
value {value} = 1
record Box
  {field}: 0..9 = 2
rule {helper} (plain: number)
  result plain + D2
rule go ({input}: 0..9 = 3, box: Box = Box())
  {step} = D6 + {value}
  more = 0
  repeat 2 times
    more = more + count([x for x in 1..{step} if x > 1])
  result {helper}(more) + {input} + box.{field} + {step} + round_up(3 / 2)
""".format(**names)


def words_of_generated_code():
    files = emit_package(support.compiled(named("plain", "value")).book)
    words = {word for text in files.values() for word in re.findall(r"\b([A-Za-z]\w*)[.(\[]", text)}
    own = set(re.findall(r"\w+", named("plain", "value")))
    return sorted((words | {"rng", "self", "lambda"}) - own - {*RESERVED, "d3", "d6"})


@pytest.mark.parametrize("place", ["value", "field", "input", "step", "helper"])
def test_the_words_of_generated_code_are_free_for_authors(place):
    words = [word for word in words_of_generated_code() if place == "input" or is_pythons(word)]
    for word in words:
        game = support.module(named(word, place))
        assert game.go(rng=Rolls([1, 1])) == game.explain.go(rng=Rolls([1, 1])).result == 12, word
        assert min(game.odds.go()) == 12, word


def is_pythons(word):
    return keyword.iskeyword(word) or hasattr(builtins, word) or word in ("rt", "rng", "exact", "trace")


def test_threads_with_their_own_dice_roll_as_they_would_alone():
    game = support.module(DICE)

    def play(seed):
        dice = Dice(seed)
        return [game.sail(1, rng=dice) for _ in range(300)], game.odds.sail(seed).mean()

    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(play, range(8)))
    assert together == [play(seed) for seed in range(8)]


def test_a_docstring_runs_lines_on_but_keeps_lists_and_tables():
    lines = docstring("One\ntwo.\n\n- a\n  b\n- c\n\n| x |\n| y |")
    assert lines == ['"""One two.', "", "- a b", "- c", "", "| x |", "| y |", '"""']


def test_a_special_rule_without_inputs_is_a_frozen_dataclass_like_any_other():
    game = support.module("special keen\nrecord Model\n  size: number = 1\n")
    assert dataclasses.fields(game.keen) == ()
    with pytest.raises(dataclasses.FrozenInstanceError):
        game.keen().size = 2
    for parent in game.keen, game.Model:
        with pytest.raises(TypeError, match="Cannot overwrite"):
            dataclasses.dataclass(frozen=True)(type("Own", (parent,), {}))
