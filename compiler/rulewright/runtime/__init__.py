"""What generated resolvers need at run time. It uses the standard library alone.

Traces and exact odds are in modules of their own, which are imported only when they are asked for.
"""

from . import checks as check
from .dice import Dice, Rng, Roller, Rolls, roller
from .errors import DiceError, LimitError, OutOfDice, RuleError
from .limits import Budget, each, joined, limited, listed, repeats, short, span, spend, times
from .operations import (
    between,
    clamp,
    distinct,
    divisor,
    fail,
    finite,
    highest,
    layered,
    lowest,
    no_case,
    no_row,
    once,
    plural,
    present,
    total,
    unless_none,
    without,
)
from .parts import lazy_parts
from .records import Catalogue, Effect, maker
from .showing import show, to_json, written
from .specials import Bearer, Held, Record, Special, SpecialLike, specials_of, without_specials
from .values import NEVER, Amount, Kind, Never, Nothing, Pool, Target, amount, as_total, faces_showing, rank

__all__ = [
    "NEVER",
    "Amount",
    "Bearer",
    "Budget",
    "Catalogue",
    "Dice",
    "DiceError",
    "Effect",
    "Held",
    "Kind",
    "LimitError",
    "Never",
    "Nothing",
    "OutOfDice",
    "Pool",
    "Record",
    "Rng",
    "Roller",
    "Rolls",
    "RuleError",
    "Special",
    "SpecialLike",
    "Target",
    "amount",
    "as_total",
    "between",
    "check",
    "clamp",
    "distinct",
    "divisor",
    "each",
    "faces_showing",
    "fail",
    "finite",
    "highest",
    "joined",
    "layered",
    "lazy_parts",
    "limited",
    "listed",
    "lowest",
    "maker",
    "no_case",
    "no_row",
    "once",
    "plural",
    "present",
    "rank",
    "repeats",
    "roller",
    "short",
    "show",
    "span",
    "specials_of",
    "spend",
    "times",
    "to_json",
    "total",
    "unless_none",
    "without",
    "without_specials",
    "written",
]
