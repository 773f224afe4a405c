"""Special rules, and which of them a bearer has once grants and stacking are settled."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial, reduce
from operator import add
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias, TypeVar

from .errors import LimitError
from .limits import MOST_ITEMS, MOST_LEVELS, one_off, spend
from .memo import cached
from .records import Fields, remembered
from .showing import show
from .values import Amount, Kind, rank

S = TypeVar("S", bound="Special")


class Special(Fields):
    """A special rule with its inputs. Where none is needed, the class will do: `[fear, ward(4)]`."""

    if TYPE_CHECKING:
        _stacks: ClassVar[Literal["highest", "lowest", "sum", "first"]]
        _wording: ClassVar[tuple[str | int, ...]]  # a title that places inputs: ("Anti-", 0, " ", 1)
    else:
        _stacks = "highest"
        _wording = ()
        __hash__ = Fields.__hash__

    def _grants(self) -> tuple[Special, ...]:
        return ()

    def _stacks_into(self) -> tuple[Special, ...]:
        return ()

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) or (other is type(self) and not self._fields)

    def __str__(self) -> str:
        shown = [show(value, unit) for _, value, unit in self._items()]
        title = (
            "".join(part if isinstance(part, str) else shown[part] for part in self._wording) or self._title
        )
        others = ", ".join(text for place, text in enumerate(shown) if place not in self._wording)
        return f"{title} ({others})" if others else title


SpecialLike: TypeAlias = Special | type[Special]


class Record(Fields):
    """A book's record. Copy one with `dataclasses.replace`."""

    def _bearers(self) -> tuple[Bearer, ...]:
        """Its `specials` fields, then what it carries."""
        return ()

    @remembered
    def _mentions(self) -> tuple[Special, ...]:
        return one_off(_mentions_of, self, self._name)

    @remembered
    def _specials(self) -> Held:
        return _settle(self._mentions)


Bearer: TypeAlias = "Record | Special | tuple[Bearer, ...] | None"


class Held(dict[type[Special], Special]):
    """The special rules of one bearer, each with its inputs settled."""

    def __init__(self, sources: Mapping[type[Special], list[Special]]) -> None:
        self._sources = {kind: len(found) for kind, found in sources.items()}
        self._each = {kind: _stack(found) for kind, found in sources.items()}
        super().__init__((kind, settled[0]) for kind, settled in self._each.items())

    if TYPE_CHECKING:

        def __getitem__(self, special: type[S]) -> S: ...

    def sources(self, special: type[Special]) -> int:
        return self._sources.get(special, 0)

    def each(self, special: type[S]) -> tuple[S, ...]:
        """Its applications: one, or one for each member if its first input is a kind."""
        return self._each.get(special, ())


def specials_of(bearer: Bearer) -> Held:
    return bearer._specials if isinstance(bearer, Record) else specials_in(bearer)


@cached(4096)
def specials_in(bearers: Bearer) -> Held:
    """Of a list, or of anything else that has no `_specials` of its own."""
    return _settle(_mentions_in((bearers,)))


def _mentions_of(record: Record) -> tuple[Special, ...]:
    return _mentions_in(record._bearers())


def _mentions_in(bearers: Iterable[Bearer]) -> tuple[Special, ...]:
    found: list[Special] = []
    for bearer in bearers:
        if isinstance(bearer, Special):
            found.append(bearer)
        elif bearer:
            found += bearer._mentions if isinstance(bearer, Record) else _mentions_in(bearer)
            if len(found) > MOST_ITEMS:
                raise LimitError(f"A bearer can have at most {MOST_ITEMS:,} special rules.")
    return tuple(found)


@cached(4096)
def _settle(mentions: tuple[Special, ...]) -> Held:
    return one_off(_with_grants, mentions, "special rules")


def _with_grants(mentions: tuple[Special, ...]) -> Held:
    """Follows `grants` and `stacks into` until nothing more is added.

    What a special grants depends on its settled inputs, and those on what is granted, so the grants are
    worked out afresh each round. Sources only ever grow in number, so this ends unless a circle feeds
    a special's own input back into itself; the last round then stands.
    """
    granted: list[Special] = []
    rounds = levels = 0
    while True:
        sources: dict[type[Special], list[Special]] = {}
        for special in (*mentions, *granted):
            sources.setdefault(type(special), []).append(special)
        held = Held(sources)
        before, granted = granted, list(_granted(held))
        rounds += 1
        levels += len(granted) > len(before)
        spend(len(mentions) + len(granted))
        if levels > MOST_LEVELS:
            raise LimitError(f"Special rules can grant one another at most {MOST_LEVELS} levels deep.")
        if granted == before or (len(granted) == len(before) and rounds > 2 * len(held) + 2):
            return held


def _granted(held: Held) -> Iterator[Special]:
    for kind in held:
        given: list[Special] = []
        for special in held.each(kind):
            given += special._grants()
            if held.sources(kind) > 1:
                given += special._stacks_into()
        # One special is one source of another, however many of its lines or applications name it.
        by_kind: dict[type[Special], list[Special]] = {}
        for special in dict.fromkeys(given):
            by_kind.setdefault(type(special), []).append(special)
        for found in by_kind.values():
            yield from _stack(found)


def _stack(sources: list[Special]) -> tuple[Any, ...]:
    first = sources[0]
    if len(sources) == 1 or not first._fields:
        return (first,)
    if isinstance(first._values[0], Kind):
        by_member: dict[Any, list[Special]] = {}
        for source in sources:
            by_member.setdefault(source._values[0], []).append(source)
        return tuple(_settled(by_member[member], 1) for member in sorted(by_member, key=rank))
    return (_settled(sources, 0),)


def _settled(sources: list[Special], place: int) -> Special:
    """The one that applies, by the input at `place`."""
    first = sources[0]
    if first._stacks == "first" or place == len(first._fields):
        return first
    if first._stacks == "sum":
        inputs = [source._values[place] for source in sources if source._values[place] is not None]
        return first._with(**{first._fields[place]: reduce(add, inputs) if inputs else None})
    ranked = [source for source in sources if source._values[place] is not None] or sources
    return (max if first._stacks == "highest" else min)(ranked, key=partial(_strength, place))


def _strength(place: int, special: Special) -> Any:
    value = special._values[place]
    if isinstance(value, Amount):
        return value.mean, value.maximum
    return 0 if isinstance(value, str | tuple | Fields | Kind | None) else value


def without_specials(specials: tuple[Special, ...], unwanted: Iterable[SpecialLike]) -> tuple[Special, ...]:
    """`specials - unwanted`, by name."""
    kinds = {special if isinstance(special, type) else type(special) for special in unwanted}
    return tuple([special for special in specials if type(special) not in kinds])
