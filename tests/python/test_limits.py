"""Past a limit, the answer is a `LimitError`."""

import pytest

from rulewright.runtime import Budget, LimitError, spend
from tests import support

RULES = """
    rule throw (n: number) -> number
      result n D6

    rule vast (n: number) -> number
      result D1000000000

    rule count_to (n: number) -> number
      result count(1..n)

    rule nested (n: number) -> number
      result sum(n times sum(n times sum(n times D6)))

    rule idle (n: number) -> number
      total = 0
      repeat n times
        repeat n times
          total = total + 1
      result total

    rule squared (n: number) -> number
      size = 3
      repeat n times
        size = size * size
      result size

    rule summed (n: number) -> number
      size = 1
      repeat n times
        size = size + size
      result size

    rule harmonic (n: number) -> fraction
      size = 3/2
      repeat n times
        size = size + 1 / size
      result size

    rule doubled (n: number) -> number
      items = [1]
      repeat n times
        items = items + items
      result count(items)

    rule echoed (n: number) -> text
      words = "a"
      repeat n times
        words = "{words}{words}"
      result words

    rule crossed (n: number) -> number
      result count([a for a in 1..n for b in 1..n])

    rule piled (n: number) -> amount
      result 9000D6 + 9000D3
"""


@pytest.fixture(scope="module")
def game():
    return support.module(RULES)


@pytest.mark.parametrize(
    ("rule", "size", "words"),
    [
        ("throw", 10**9, "10,000 dice"),
        ("throw", 10**5000, "1,000 digits"),
        ("vast", 0, "1,000,000 sides"),
        ("count_to", 10**9, "100,000 items"),
        ("nested", 10**9, "100,000 items"),
        ("nested", 90_000, "which is the limit"),
        ("idle", 10**9, "100,000 passes"),
        ("idle", 90_000, "which is the limit"),
        ("squared", 100, "1,000 digits"),
        ("summed", 20_000, "1,000 digits"),
        ("harmonic", 100, "1,000 digits"),
        ("doubled", 100, "100,000 items"),
        ("echoed", 100, "100,000 characters"),
        ("crossed", 50_000, "100,000 items"),
        ("piled", 0, "10,000 dice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_strangers_number_meets_a_limit(game, rule, size, words):
    with pytest.raises(LimitError, match=words) as caught:
        getattr(game, rule)(size)
    assert caught.value.limit
    assert caught.value.where.startswith(rule)


def test_each_roll_has_a_budget_of_its_own(game):
    assert [game.idle(300) for _ in range(30)] == [90_000] * 30


def test_a_trace_is_limited_too(game):
    with pytest.raises(LimitError, match="lines"):
        game.explain.idle(1000)


def test_calls_that_fan_out_without_a_loop():
    rules = "".join(f"rule r{n} -> number\n  result r{n + 1}() + r{n + 1}()\n" for n in range(60))
    game = support.module(rules + "rule r60 -> number\n  result 1\n")
    assert game.r50() == 1024
    with Budget("test", work=50_000), pytest.raises(LimitError):
        game.r0()


def test_re_rolls_of_re_rolls():
    specials = "".join(f"special s{n}\n  amend test.result for own: usual or again\n" for n in range(40))
    game = support.module(f"rule test (own: specials) -> flag\n  result D6 > 6\n{specials}")
    assert game.test([game.s1, game.s2]) is False
    with Budget("test", work=50_000), pytest.raises(LimitError):
        game.test([getattr(game, f"s{n}") for n in range(40)])


def test_calls_too_deep_for_python():
    rules = "".join(f"rule r{n} -> number\n  result r{n + 1}() + 1\n" for n in range(1100))
    book = support.compiled(rules + "rule r1100 -> number\n  result 0\n")
    assert support.roll(book, "r900()") == 200
    with pytest.raises(LimitError, match="deep"):
        support.roll(book, "r0()")


def test_slow_work_meets_the_clock():
    with pytest.raises(LimitError, match="seconds"), Budget("test", work=10**12, seconds=0.01):
        while True:
            spend(100)


@pytest.mark.parametrize(
    "shape",
    ["sum(x times {})", "sum(distinct(x times {}))", "x * ({})", "({}) D1", "if x > 1 then 0 else {}"],
)
def test_deep_nesting_that_the_parser_allows_also_compiles(shape):
    expression = "x"
    for _ in range(19 if "distinct" in shape else 25):
        expression = shape.format(expression)
    game = support.module(f"rule deep (x: number) -> number\n  result {expression}\n")
    assert game.deep(1) == game.explain.deep(1).result == 1
