"""The odds of records, kept as rows of fields. Most are only read by field, and then need never be made."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

from .allowance import paced, remembered
from .listed_odds import MOST_ROWS, Listed, Row, end_to_end
from .records import Fields, made
from .weights import FEW, STORING, Weights, merged, mix

T = TypeVar("T")
F = TypeVar("F", bound=Fields)
P = ParamSpec("P")

_LONG = 32  # rows
_MOST_PARTS = 64


class Records(Listed[F]):
    """A row has the fields of an outcome."""

    __slots__ = ("_made", "is_read", "kind")

    def __init__(self, kind: type[F], rows: Collection[Row], ways: Collection[int], total: int) -> None:
        self.kind, self.is_read = kind, False
        self._made: dict[F, int] | None = None
        Listed.__init__(self, rows, ways, total)

    if not TYPE_CHECKING:

        @property
        def weights(self):
            if self._made is None:
                kind, found = self.kind, {}
                rows = merged(self.rows, self.ways) if self._once_each is None else self._once_each.weights
                for row, weight in rows.items() if len(rows) <= _LONG else paced(rows.items(), STORING):
                    found[made(kind, row)] = weight
                self._made = found
            return self._made


def fields_of(records: Weights[Fields]) -> Weights[Row]:
    """The first reader of many has them unmerged. If it only lists others from them, none need be hashed."""
    if not isinstance(records, Records):
        return _taken_apart(records)
    if records.is_read or len(records.rows) <= _LONG:
        return records.once_each()
    records.is_read = True
    return Listed(records.rows, records.ways, records.total)


@remembered
def _taken_apart(records: Weights[Fields]) -> Weights[Row]:
    return records.map(_row_of)


def _row_of(record: Fields) -> Row:
    """By name, as a program's own subclass may override a field."""
    return tuple(map(record.__getattribute__, record._fields[: len(record._values)]))


def one_for_each(kind: type[F], source: Weights[Any], rows: list[Row]) -> Weights[F]:
    """From the rows that were listed for its `outcomes`."""
    ways = source.ways if type(source) is Listed else tuple(source.weights.values())
    return Records(kind, rows, ways, source.total)


def add_part(
    parts: list[tuple[Weights[F], int]], kind: type[F], source: Weights[Any], rows: list[Row], weight: int
) -> None:
    """For `mix_records`. Many parts are mixed at once, so that few rows wait to be merged."""
    if len(parts) > _MOST_PARTS and len(parts) > len(fields_of(parts[0][0]).weights) // FEW:
        parts[:] = [(mix_records(kind, parts, 1), 1)]
    parts.append((one_for_each(kind, source, rows), weight))


def records(kind: type[F], source: Weights[T], row_for: Callable[[T], Row]) -> Weights[F]:
    weights = source.weights
    rows = tuple(map(row_for, weights if len(weights) <= FEW else paced(weights, 3)))
    return Records(kind, rows, tuple(weights.values()), source.total)


def records_around(kind: type[F], source: Weights[Any], before: Row, after: Row) -> Weights[F]:
    """They differ only in one field, which is the outcome."""
    weights, rows = source.weights, []
    for outcome in weights if len(weights) <= FEW else paced(weights, 3):
        field = (outcome,)
        rows.append(before + field + after)
    return Records(kind, tuple(rows), tuple(weights.values()), source.total)


shared_records = remembered(records)  # for a `row_for` that reads nothing but the outcome


def mix_records(kind: type[F], parts: Sequence[tuple[Weights[F], int]], out_of: int) -> Weights[F]:
    """As `mix`, but that no record is made."""
    if len(parts) == 1:
        return parts[0][0]
    if len(parts) > MOST_ROWS:
        return _mix_many(kind, parts, out_of)
    lists: list[Any] = []
    count = 0
    for each in parts:
        part = each[0]
        if type(part) is Records and len(part.rows) <= FEW:
            lists.append(each)
        elif _is_plain(kind, part) and (count := count + len(rows := fields_of(part).weights)) <= MOST_ROWS:
            lists.append((Listed(rows.keys(), rows.values(), part.total), each[1]))
        else:
            return _mix_many(kind, parts, out_of)
    return Records(kind, *end_to_end(lists, out_of))


def _mix_many(kind: type[F], parts: Sequence[tuple[Weights[F], int]], out_of: int) -> Weights[F]:
    """Merges as it goes."""
    distinct = {part for part, _ in parts}
    if not all(_is_plain(kind, part) for part in distinct):
        return mix(parts, out_of)
    fields = {part: fields_of(part) for part in distinct}
    found = mix([(fields[part], weight) for part, weight in parts], out_of)
    return Records(kind, found.weights.keys(), found.weights.values(), found.total)


def _is_plain(kind: type[F], records: Weights[F]) -> bool:
    """A record of a program's own subclass cannot be made again from its fields."""
    return isinstance(records, Records) or all(type(each) is kind for each in records.weights)


class _Demand:
    """For the long answers of one function."""

    def __init__(self) -> None:
        self._asked: set[int] = set()  # the hashes of the questions
        self._has_repeated = False
        self._latest: Records[Any] | None = None
        self._rows_read = 0

    def is_too_low(self, question: int, answer: Records[Any]) -> bool:
        """From when enough answers have been taken apart by callers, until one is asked for again."""
        self._has_repeated |= question in self._asked
        self._asked.add(question)
        if self._latest is not None and self._latest.is_read:
            self._rows_read += len(self._latest.rows)
        self._latest = answer
        return not self._has_repeated and self._rows_read > MOST_ROWS


def remembered_if_wanted(function: Callable[P, Weights[F]]) -> Callable[P, Weights[F]]:
    """As `remembered`, but long answers that only lead to a caller's own are let go, until one is missed.

    So none is worked out more than twice.
    """
    demand = remembered(partial(_Demand))  # which thus starts afresh with the caches

    @wraps(function)
    def work_out(*given: P.args, **named: P.kwargs) -> Weights[F]:
        found = function(*given, **named)
        if type(found) is Records and len(found.rows) > _LONG:
            question = hash((given, *named.items()))
            if demand().is_too_low(question, found) and not memo.cache_info().hits:
                memo.cache_clear()
        return found

    memo: Any = remembered(work_out)
    return cast("Callable[P, Weights[F]]", memo)
