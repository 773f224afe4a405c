"""All that a book's generated `odds` module calls."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from .allowance import remembered, within_budget
from .item_odds import (
    EMPTY,
    boiled_down,
    dice_in,
    each,
    for_each,
    joined,
    length_of,
    single,
    sum_of,
    tallies,
    times,
)
from .loop_odds import by_group, passes, repeat, repeat_for, repeat_step
from .odds import Odds, with_totals
from .readings import Reading, read
from .sums import plus
from .throws import (
    at_least,
    below,
    between,
    count_dice,
    dice,
    exactly,
    extreme_die,
    keep,
    reroll,
    roll,
    roll_amount,
    showing,
    total,
)
from .weights import (
    NO,
    YES,
    Tally,
    Weights,
    both,
    certain,
    choose,
    crossed,
    either,
    followed,
    joint,
    mapped,
    once,
    paired,
    states,
)

__all__ = [
    "EMPTY",
    "NO",
    "YES",
    "Reading",
    "Tally",
    "Weights",
    "ask",
    "at_least",
    "below",
    "between",
    "boiled_down",
    "both",
    "by_group",
    "certain",
    "choose",
    "count_dice",
    "crossed",
    "dice",
    "dice_in",
    "each",
    "either",
    "exactly",
    "extreme_die",
    "followed",
    "for_each",
    "joined",
    "joint",
    "keep",
    "length_of",
    "mapped",
    "once",
    "paired",
    "passes",
    "plus",
    "read",
    "remembered",
    "repeat",
    "repeat_for",
    "repeat_step",
    "reroll",
    "roll",
    "roll_amount",
    "showing",
    "single",
    "states",
    "sum_of",
    "tallies",
    "times",
    "total",
    "with_totals",
]

T = TypeVar("T")


def ask(question: str, work_out: Callable[[], Weights[T]]) -> Odds[T]:
    """Answers one question, within the budget."""

    def answer() -> Odds[T]:
        found = work_out()
        return Odds(found.weights, found.total)

    return within_budget(question, answer)
