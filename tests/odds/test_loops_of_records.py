"""Random rules that draw records, flags and members in loops have the odds of rolling every possible way."""

import random

import pytest

from tests import support
from tests.odds.enumeration import TooManySequences, enumerated

RULES_IN_A_BOOK = 40
HELPERS = """
kind Mood: calm, wary, wild
record Band
  size: number
  is_fresh: flag = false
  mood: Mood = calm
rule hits (n: number) -> flag
  result D(clamp(n, 0, 2) + 2) >= 2
rule mood_of (n: number) -> Mood
  roll = D(clamp(n, 1, 3))
  result if roll == 1 then calm else if roll == 2 then wary else wild
rule rallied (n: number) -> Band
  result if hits(n) then Band(n) else Band(D2, true, wild)
rule mustered (n: number) -> Band
  size = D(clamp(n, 2, 3))
  result Band(size, size > n)
rule worth (band: Band, n: number, more: number = 1) -> number
  result sum([min(i * band.size, n) + more for i in 1..2])
"""


class Author:
    """Writes one rule, from the steps that are in scope."""

    def __init__(self, source):
        self.source = source
        self.forget_draws()

    def forget_draws(self):
        self.numbers, self.flags, self.bands = ["a", "b", "band.size"], ["band.is_fresh"], ["band"]

    def pick(self, *choices):
        return self.source.choice(choices)

    def flag(self):
        compared = (
            f"{self.pick(*self.numbers)} > {self.pick(1, 2, 3)}",
            f"{self.pick(*self.bands)} == Band(1)",
        )
        return self.pick(*self.flags, *self.flags, *compared)

    def number(self):
        x, y = self.pick(*self.numbers), self.pick(*self.numbers)
        chosen, valued = f"(if {self.flag()} then {x} else {y} + 1)", f"worth({self.pick(*self.bands)}, {x})"
        return self.pick(x, f"{x} + {y}", f"{x} - 1", f"min({x}, 2)", chosen, valued)

    def band(self):
        old, size = self.pick(*self.bands), self.number()
        chosen = f"(if {self.flag()} then {old} else Band({size}))"
        return self.pick(old, f"Band({size}, {self.flag()})", f"{old} with (size: {size})", chosen)

    def draw(self, name):
        rule, given = self.pick("hits", "hits", "mood_of", "rallied", "mustered", ""), self.number()
        if rule == "hits":
            self.flags += [name] * 3
        elif rule == "mood_of":
            self.flags += [f"{name} == wary", f"{name} != calm"] * 2
        elif rule:
            self.numbers += [f"{name}.size"] * 2
            self.flags += [f"{name}.is_fresh", f"{name}.mood == wild"]
            self.bands.append(name)
        else:
            self.numbers += [name] * 2
            return f"{name} = {given} + D2 + D2"
        return f"{name} = {rule}({given})"

    def rule(self, name):
        start = [f"a = {self.pick(1, 'D2')}", "b = 1", f"band = {self.pick('Band(1)', 'mustered(a)')}"]
        passes = self.pick("2 times", "1 times", "a times", "for turn in [1, 2]", "for turn in [2, 1]")
        head = f"repeat {passes}" + self.pick("", f" until {self.flag()}", " until a > 2")
        body = [self.draw(f"drawn_{at}") for at in range(self.pick(1, 2))]
        for step in self.source.sample(["a", "b", "band"], self.pick(1, 2, 3)):
            bands = self.band(), self.band(), f"mustered({self.number()})"
            body.append(f"{step} = {self.pick(*bands) if step == 'band' else self.number()}")
        self.forget_draws()
        result = self.pick(self.band(), self.number(), "a * 100 + b * 10 + band.size")
        return "\n  ".join([f"rule {name}", *start, head, *(f"  {it}" for it in body), f"result {result}\n"])


@pytest.mark.parametrize("seed", range(12))
def test_their_odds(seed):
    source = random.Random(seed)
    rules = {f"rule_{at}": Author(source).rule(f"rule_{at}") for at in range(RULES_IN_A_BOOK)}
    game, compared = support.module(HELPERS + "".join(rules.values())), 0
    for name, text in rules.items():
        try:
            expected = enumerated(lambda dice, name=name: getattr(game, name)(rng=dice), 2000)
        except TooManySequences:
            continue
        assert dict(getattr(game.odds, name)()) == expected, text
        compared += 1
    assert compared > RULES_IN_A_BOOK // 2
