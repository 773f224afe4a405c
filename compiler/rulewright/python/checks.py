"""Calls to the runtime's checks, for a declared type."""

from __future__ import annotations

from typing import assert_never

from rulewright.checking import types as t
from rulewright.python import printer as p
from rulewright.python.names import Names
from rulewright.python.printer import Code


def check_call(names: Names, value: Code, type: t.Type, where: str, what: str) -> Code:
    function, *details = _check(names, type)
    return p.call(function.flat, value, p.string(where), p.string(what), *details)


def _check(names: Names, type: t.Type) -> list[Code]:
    """A check, then whatever it takes after the value and its place."""
    match type:
        case t.Whole("target"):
            return [p.atom("rt.check.target")]
        case t.Whole(_, low, high):
            return [p.atom("rt.check.whole"), *(p.number(end) for end in (low, high) if end is not None)]
        case t.Fractional():
            return [p.atom("rt.check.fraction")]
        case t.Plain.SPECIAL:
            return [p.atom("rt.check.special"), p.atom("__package__")]
        case t.Plain():
            return [p.atom(f"rt.check.{type.value}")]
        case t.KindType(name) | t.RecordType(name):
            return [p.atom("rt.check.instance"), p.atom(names.public(name))]
        case t.ListType(item):
            return [p.atom("rt.check.items"), *_check(names, item)]
        case t.OptionalType(inner):
            return [p.atom("rt.check.optional"), *_check(names, inner)]
        case _:
            assert_never(type)
