"""What records, effects, special rules and catalogues have in common, whichever book declares them."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from operator import is_, length_hint
from typing import TYPE_CHECKING, Any, ClassVar, Generic, ParamSpec, Self, TypeVar, cast, dataclass_transform

from .errors import RuleError
from .limits import spend
from .memo import cached, memos
from .values import Immutable

T = TypeVar("T")
F = TypeVar("F", bound="Fields")
P = ParamSpec("P")

_MOST_KEPT = 1 << 19  # fields, in the records of one class that are kept to be used again
_QUICK_BITS = (1 << 30) - 1  # Python reads a hash of one digit three times as fast
_FIELDS_OF_ITS_OWN = 4  # that a record's own bulk counts as


class remembered(Generic[T]):
    """A `cached_property` without the lock that makes all threads queue for it."""

    def __init__(self, work_out: Callable[[Any], T]) -> None:
        self._work_out = work_out

    def __get__(self, owner: object, kind: type | None = None) -> T:
        if owner is None:
            return cast("T", self)
        value = owner.__dict__[self._work_out.__name__] = self._work_out(owner)
        return value


@dataclass_transform(frozen_default=True)
class Fields:
    """Named values that never change. Its own names start with an underscore, as no field's can.

    `units` says how fields print, and `spelt` what the rules call those that Python had to respell.
    `bearing` names the fields that a record's special rules come from.
    """

    if not TYPE_CHECKING:
        # Each holds a built-in method that gives its hash, so that hashing it runs no Python.
        __slots__ = ("__dict__", "__hash__", "__weakref__")

        def __init__(self):
            self._fill()

        def __setattr__(self, name, value):
            raise dataclasses.FrozenInstanceError(f"cannot assign to field {name!r}")

        def __delattr__(self, name):
            raise dataclasses.FrozenInstanceError(f"cannot delete field {name!r}")

    _name: ClassVar[str]
    _title: ClassVar[str]
    _fields: ClassVar[tuple[str, ...]]
    _places: ClassVar[Mapping[str, int]]
    _units: ClassVar[Mapping[str, str]]
    _spelt: ClassVar[Mapping[str, str]]
    _bearing: ClassVar[frozenset[str]] = frozenset()
    _kept: ClassVar[_Kept]

    def __init_subclass__(
        cls,
        name: str = "",
        title: str = "",
        units: Mapping[str, str] | None = None,
        spelt: Mapping[str, str] | None = None,
        bearing: tuple[str, ...] = (),
    ) -> None:
        cls._name = name or cls.__name__
        cls._title = title or cls._name
        cls._units = units or {}
        cls._spelt = spelt or {}
        cls._bearing = cls._bearing.union(bearing)  # a program's own subclass has its parent's
        cls.__doc__ = cls.__doc__ or cls._title  # or `dataclass` would make one, slowly
        if not _only_renames_ours(cls):
            dataclasses.dataclass(cls, frozen=True, init=False, repr=False, eq=False)
        cls._fields = tuple(cast(Any, cls).__dataclass_fields__)
        cls._places = {field: place for place, field in enumerate(cls._fields)}
        cls._kept = _Kept(_MOST_KEPT // (len(cls._fields) + _FIELDS_OF_ITS_OWN))

    def _fill(self, /, **fields: object) -> None:
        values = fields["_values"] = tuple(fields.values())
        _set_fields(self, fields)
        _set_hash(self, _hash_of(type(self), values).__trunc__)

    if TYPE_CHECKING:

        @property
        def _values(self) -> tuple[Any, ...]: ...

        def __hash__(self) -> int: ...

    @cached(16384)
    def _with(self, /, **changes: object) -> Self:
        """A copy with some fields changed, to values that are known to be allowed."""
        if all(map(is_, changes.values(), map(self.__dict__.__getitem__, changes))):
            return self
        kind, values, fields = type(self), list(self._values), self.__dict__ | changes
        for field, value in changes.items():
            values[kind._places[field]] = value
        if not kind._bearing.isdisjoint(changes):
            fields.pop("_mentions", None)
            fields.pop("_specials", None)
        memos.hold(sum(map(length_hint, changes.values())))
        return made(kind, tuple(values), fields)

    def _items(self) -> Iterator[tuple[str, Any, str]]:
        """Each field's name in the rules, its value and its unit."""
        for field, value in zip(self._fields, self._values, strict=True):
            yield self._spelt.get(field, field), value, self._units.get(field, "")

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self._has_values(other._values))

    def _has_values(self, values: tuple[Any, ...]) -> bool:
        spend(1)  # what holds one record twice, level upon level, takes for ever to compare
        return self._values == values

    def __repr__(self) -> str:
        fields = ", ".join(f"{field}={getattr(self, field)!r}" for field in self._fields)
        return f"{type(self).__name__}({fields})"

    def __reduce__(self) -> tuple[Callable[..., Fields], tuple[type[Fields], tuple[Any, ...]]]:
        # Not the cached hash: that of a text differs from one process to the next.
        return made, (type(self), self._values)


def _only_renames_ours(kind: type) -> bool:
    """As most special rules do. Such a class is a dataclass already, and it is slow to make one."""
    parent, *others = kind.__bases__
    is_ours = parent.__module__.rpartition(".")[0] == __package__ and dataclasses.is_dataclass(parent)
    return is_ours and not others and not kind.__annotations__


# Fields are read three times as fast from a dictionary of their own as from the one that Python would make.
_set_fields = vars(Fields)["__dict__"].__set__
_set_hash = vars(Fields)["__hash__"].__set__
_blank = object.__new__


class _Kept:
    """The records that the rules have made of one class, by their hashes. Equal ones are then the same
    object, which is quick to compare, and has its special rules worked out once.
    """

    __slots__ = ("__weakref__", "by_hash", "makers", "most")

    def __init__(self, most: int) -> None:
        self.most = most
        self.by_hash: dict[int, Any] = {}
        self.makers: list[Any] = []  # each of which remembers its calls
        memos.add(self)

    def cache_clear(self) -> None:
        self.by_hash.clear()
        for each in self.makers:
            each.cache_clear()


def _hash_of(kind: type[Fields], values: tuple[Any, ...]) -> int:
    """With no fields it is that of the class, which a special rule then equals."""
    return hash((kind, values)) & _QUICK_BITS if values else hash(kind)


def made(kind: type[F], values: tuple[Any, ...], fields: dict[str, Any] | None = None) -> F:
    """From a value for every field, known to be allowed. `fields` are the same by name, if at hand."""
    kept, code = kind._kept, _hash_of(kind, values)
    found: F | None = kept.by_hash.get(code)
    if found is None or found._values != values:
        if len(kept.by_hash) > kept.most:
            kept.cache_clear()
        if fields is None:
            memos.hold(sum(map(length_hint, values)))
            fields = dict(zip(kind._fields, values))  # noqa: B905 (a keyword slows it by half)
        found = _blank(kind)
        fields["_values"] = values
        _set_fields(found, fields)
        _set_hash(found, code.__trunc__)
        kept.by_hash[code] = found
    return found


_restore = made  # as pickles name it


def maker(kind: Callable[P, T], checks: bool = False) -> Callable[P, T]:
    """Makes each record once. Its values are known to be allowed, unless it `checks` them like a caller's."""
    if checks:
        return cached(4096)(kind)
    shape: Any = kind
    defaults = getattr(shape.__init__, "__defaults__", None) or ()
    usual = (None,) * (len(shape._fields) - len(defaults)) + defaults

    @cache
    def make(*leading: object, **named: object) -> object:
        values = leading + usual[len(leading) :]
        if named:
            changed = list(values)
            for field, value in named.items():
                changed[shape._places[field]] = value
            values = tuple(changed)
        return made(shape, values)

    shape._kept.makers.append(make)
    return cast("Callable[P, T]", make)


class Effect(Fields):
    """Something that the players must now do. `str` gives its sentence."""

    def __str__(self) -> str:
        return self._title


class Catalogue(Immutable, Generic[T]):
    """Named rows: `weapons.great_cannon`, `weapons["Great Cannon"]`, or all of them with `for`."""

    _rows: tuple[T, ...]
    _by_name: dict[str, T]

    def _fill(self, name: str, /, *rows: tuple[str, str, T]) -> None:
        by_name = {title: row for _, title, row in rows} | {key: row for key, _, row in rows}
        self.__dict__.update(_name=name, _rows=tuple(row for _, _, row in rows), _by_name=by_name)

    if not TYPE_CHECKING:

        def __setattr__(self, name: str, row: object) -> None:
            if "_rows" in self.__dict__:
                super().__setattr__(name, row)
            self.__dict__[name] = row

    def __getitem__(self, name: str) -> T:
        if name in self._by_name:
            return self._by_name[name]
        if name in self:
            return cast("T", self.__dict__[name])
        raise RuleError(f"There is no row named {name!r}.", self.__dict__["_name"])

    def __contains__(self, wanted: object) -> bool:
        if isinstance(wanted, str):
            return wanted in self._by_name or (wanted in self.__dict__ and not wanted.startswith("_"))
        return wanted in self._rows

    def __iter__(self) -> Iterator[T]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<catalogue {self.__dict__['_name']}: {len(self)} rows>"
