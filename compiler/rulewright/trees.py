"""`attrs.frozen` for the modules that define many classes, which it makes in half the time.

attrs compiles each class's `__eq__`, `__hash__` and `__repr__` from text at every start. These are closures.
"""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import attrs

__all__ = ["frozen"]


def _frozen(kind: type | None = None, /, *, eq: bool = True, kw_only: bool = False) -> Any:
    if kind is None:
        return partial(_frozen, eq=eq, kw_only=kw_only)
    made: type = attrs.frozen(eq=False, repr=False, kw_only=kw_only)(kind)
    methods = {"__repr__": _repr} | (_comparing(made) if eq else {})
    for name in methods.keys() - vars(made).keys():
        setattr(made, name, methods[name])
    return made


def _comparing(kind: type) -> dict[str, Callable[..., Any]]:
    compared = attrgetter("__class__", *(it.name for it in attrs.fields(kind) if it.eq))

    def equals(self: object, other: object) -> Any:
        return compared(self) == compared(other) if type(self) is type(other) else NotImplemented

    return {"__eq__": equals, "__hash__": lambda self: hash(compared(self))}


def _repr(self: Any) -> str:
    shown = [f"{it.name}={getattr(self, it.name)!r}" for it in attrs.fields(type(self)) if it.repr]
    return f"{type(self).__name__}({', '.join(shown)})"


if TYPE_CHECKING:  # mypy knows what attrs' own does
    from attrs import frozen
else:
    frozen = _frozen
