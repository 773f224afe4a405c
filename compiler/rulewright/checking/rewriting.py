"""Copies a typed expression with its parts changed."""

from collections.abc import Callable
from typing import Any

import attrs

from rulewright.checking import expressions as e

Rewrite = Callable[[e.Expression], e.Expression]


def with_children(node: e.Expression, change: Rewrite) -> e.Expression:
    """The node with `change` applied to each expression directly inside it; itself if none changes."""
    rebuilt: e.Expression = _with_parts(node, change)
    return rebuilt


def _with_parts(node: Any, change: Rewrite) -> Any:
    changes = {}
    for field in attrs.fields(type(node)):
        before = getattr(node, field.name)
        after = _changed(before, change)
        if after is not before:
            changes[field.name] = after
    return attrs.evolve(node, **changes) if changes else node


def _changed(part: Any, change: Rewrite) -> Any:
    if isinstance(part, e.Expression):
        return change(part)
    if isinstance(part, e.Branch | e.Loop | e.Argument):
        return _with_parts(part, change)
    if type(part) is tuple:
        items = tuple([_changed(item, change) for item in part])
        return part if all(new is old for new, old in zip(items, part, strict=True)) else items
    return part
