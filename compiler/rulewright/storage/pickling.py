"""Pickles trees of frozen attrs classes, in a third of the time that their own `__getstate__` takes."""

import io
import pickle
from collections.abc import Callable
from functools import cache
from operator import attrgetter, methodcaller
from typing import Any

import attrs

from rulewright.diagnostics.source import NOWHERE, Source, Span

Reducer = Callable[[Any], Any]  # see `copyreg`

PROTOCOL = 5


class Reducers(dict[type, Reducer]):
    """How to pickle the objects of some classes. Those of the trees are added as they are met."""

    def __missing__(self, kind: type) -> Reducer:
        if _is_plain_node(kind):
            self[kind] = self._of_node(kind)
        elif _is_plain_subclass(kind):
            self[kind] = _of_subclass(kind)
        elif issubclass(kind, type):  # a class is pickled by its name
            raise KeyError(kind)
        else:
            self[kind] = methodcaller("__reduce_ex__", PROTOCOL)
        return self[kind]

    def _of_node(self, kind: type) -> Reducer:
        maker, values = _Maker(kind), _getter([it.name for it in attrs.fields(kind)])
        return lambda node: (maker, values(node))


class _ForDigests(Reducers):
    """What these give is never loaded, so a node's span can be left out altogether."""

    def _of_node(self, kind: type) -> Reducer:
        values = _getter([it.name for it in attrs.fields(kind) if it.type not in ("Span", Span)])
        return lambda node: (kind, values(node))


class _Maker:
    """Is pickled once for all the nodes of a class, and loaded as the function that makes them."""

    def __init__(self, kind: type) -> None:
        self._kind = kind

    def __call__(self, *values: object) -> object:
        return _maker_of(self._kind)(*values)

    def __reduce__(self) -> tuple[object, ...]:
        return _maker_of, (self._kind,)


@cache
def _maker_of(kind: type) -> Callable[..., object]:
    """It takes every field by position, and is three times as quick as a frozen class's `__init__`."""
    names = [it.name for it in attrs.fields(kind)]
    thawing = {"__slots__": (), "__setattr__": object.__setattr__, "__delattr__": object.__delattr__}
    scope: dict[str, Any] = {
        "_blank": object.__new__,
        "_thawed": type("Thawed", (kind,), thawing),
        "_kind": kind,
    }
    lines = [
        f"def make({', '.join(names)}):",
        "_node = _blank(_thawed)",
        *(f"_node.{it} = {it}" for it in names),
    ]
    exec("\n ".join([*lines, "_node.__class__ = _kind", "return _node"]), scope)
    maker: Callable[..., object] = scope["make"]
    return maker


def _is_plain_subclass(kind: type) -> bool:
    """A named tuple, or text such as `Markup`, with nothing more in it."""
    is_bare = vars(kind).get("__slots__") == () and not vars(kind).keys() & {"__reduce__", "__reduce_ex__"}
    return is_bare and kind.__bases__ in ((tuple,), (str,))


def _of_subclass(kind: type) -> Reducer:
    """Its own `__new__` is written in Python, and only hands the value on."""
    (base,) = kind.__bases__
    new = base.__new__
    return lambda value: (new, (kind, base(value)))


def _getter(names: list[str]) -> Callable[[object], tuple[object, ...]]:
    if len(names) > 1:
        return attrgetter(*names)
    return lambda node: (getattr(node, names[0]),) if names else ()


@cache
def _is_plain_node(kind: type) -> bool:
    """Its fields are slots that hold just what it was given, it has no other state, and no way to pickle."""
    if not attrs.has(kind) or kind.__dictoffset__ or kind.__reduce__ is not object.__reduce__:
        return False
    if hasattr(kind, "__attrs_post_init__") or any(it.converter or not it.init for it in attrs.fields(kind)):
        return False
    slots = {name for base in kind.__mro__ for name in vars(base).get("__slots__", ())}
    return slots - {"__weakref__"} == set(attrs.fields_dict(kind))


def _nowhere() -> Span:
    return NOWHERE


def _source_of_nowhere() -> Source:
    return NOWHERE.source


def keeping_spans(of_source: Reducer) -> Reducers:
    return Reducers({Source: lambda it: (_source_of_nowhere, ()) if it is NOWHERE.source else of_source(it)})


# A place in a file would bring the whole file with it, and would move with every edit above it.
WITHOUT_SPANS = Reducers({Span: lambda span: (_nowhere, ())})
WITH_SPANS = keeping_spans(lambda source: source.__reduce_ex__(PROTOCOL))
# Equal values give equal bytes, whichever of their parts are one object.
FOR_DIGESTS = _ForDigests(WITHOUT_SPANS)


def pickled(value: object, reducers: Reducers = WITHOUT_SPANS) -> bytes:
    data = io.BytesIO()
    pickler = pickle.Pickler(data, PROTOCOL)
    pickler.dispatch_table, pickler.fast = reducers, reducers is FOR_DIGESTS
    pickler.dump(value)
    return data.getvalue()
