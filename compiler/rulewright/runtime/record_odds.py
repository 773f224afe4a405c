"""The odds of records, kept as rows of fields. Most are only read by field, and then need never be made."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial, wraps
from math import lcm
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

from .allowance import paced, remembered, spend
from .records import Fields, made
from .weights import FEW, STORING, Weights, merged, mix, pay_for_digits, size_of, tallied

T = TypeVar("T")
F = TypeVar("F", bound=Fields)
P = ParamSpec("P")
Row = tuple[Any, ...]

_MOST_ROWS = 4096  # that are kept before those which are alike are merged
_LONG = 32  # rows
_MOST_PARTS = 64


class Records(Weights[F]):
    """`rows` has the fields of each outcome, and `ways` its weight. A row may be there more than once."""

    __slots__ = ("_fields", "_made", "is_read", "kind", "rows", "ways")

    def __init__(self, kind: type[F], rows: Collection[Row], ways: Collection[int], total: int) -> None:
        self.kind, self.rows, self.ways, self.total = kind, rows, ways, total
        self.is_read = False
        self._fields: Weights[Row] | None = None
        self._made: dict[F, int] | None = None
        if len(rows) > _MOST_ROWS:
            once_each = self.fields().weights
            self.rows, self.ways = once_each.keys(), once_each.values()

    def fields(self) -> Weights[Row]:
        if self._fields is None:
            self._fields = tallied(merged(self.rows, self.ways), self.total)
        return self._fields

    if not TYPE_CHECKING:

        @property
        def weights(self):
            if self._made is None:
                kind, found = self.kind, {}
                rows = merged(self.rows, self.ways) if self._fields is None else self._fields.weights
                for row, weight in rows.items() if len(rows) <= _LONG else paced(rows.items(), STORING):
                    found[made(kind, row)] = weight
                self._made = found
            return self._made


class _Unmerged(Weights[Row]):
    """Many rows, as their first reader has them. If it only lists others from them, none need be hashed."""

    __slots__ = ("records",)

    def __init__(self, records: Records[Any]) -> None:
        self.records, self.total = records, records.total

    if not TYPE_CHECKING:

        @property
        def weights(self):
            return self.records.fields().weights


def fields_of(records: Weights[Fields]) -> Weights[Row]:
    if not isinstance(records, Records):
        return _taken_apart(records)
    if records.is_read or len(records.rows) <= _LONG:
        return records.fields()
    records.is_read = True
    return _Unmerged(records)


@remembered
def _taken_apart(records: Weights[Fields]) -> Weights[Row]:
    return records.map(_row_of)


def _row_of(record: Fields) -> Row:
    """By name, as a program's own subclass may override a field."""
    return tuple(map(record.__getattribute__, record._fields[: len(record._values)]))


def outcomes(source: Weights[T]) -> Iterable[T]:
    """For a loop that is about to list a row for each."""
    found: Collection[Any] = source.records.rows if isinstance(source, _Unmerged) else source.weights
    return paced(found, 3)


def one_for_each(kind: type[F], source: Weights[Any], rows: list[Row]) -> Weights[F]:
    """From the rows that were listed for its `outcomes`."""
    ways = source.records.ways if isinstance(source, _Unmerged) else source.weights.values()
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


def mix_records(kind: type[F], parts: Sequence[tuple[Weights[F], int]], out_of: int) -> Weights[F]:
    """As `mix`, but that no record is made."""
    if len(parts) == 1:
        return parts[0][0]
    if len(parts) > _MOST_ROWS:
        return _mix_many(kind, parts, out_of)
    rows: list[Row] = []
    ways: list[int] = []
    scale = lcm(*{part.total for part, _ in parts})
    for part, weight in parts:
        share = weight * (scale // part.total)
        if type(part) is Records and len(part.rows) <= FEW:
            rows += part.rows
            for each in part.ways:
                ways.append(share * each)
        elif _is_plain(kind, part) and len(rows) + len(once_each := fields_of(part).weights) <= _MOST_ROWS:
            rows += once_each
            ways += [share * each for each in once_each.values()]
        else:
            return _mix_many(kind, parts, out_of)
    total = out_of * scale
    spend(len(rows) * (1 + size_of(total)))
    pay_for_digits(total)
    return Records(kind, rows, ways, total)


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
        """Whether enough answers have each been taken apart by a caller, and none asked for again."""
        self._has_repeated |= question in self._asked
        self._asked.add(question)
        if self._latest is not None and self._latest.is_read:
            self._rows_read += len(self._latest.rows)
        self._latest = answer
        if self._has_repeated or self._rows_read <= _MOST_ROWS:
            return False
        self._rows_read = 0
        return True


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
