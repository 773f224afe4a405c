"""The lowered form as JSON data, for an engine in another language.

A node is an array: the name of its class, then its fields in the order in which nodes.py declares them.
`FIELDS` names them. Of the types, only those that a node declares are written, as `written_type` has them.

A variable is its key. A whole number that a double cannot hold exactly is `{"whole": "123"}`, a fraction
is `{"fraction": ["1", "2"]}`, and `never` is `{"never": true}`. An `Apply` that cannot fail, or pass a
limit, has "" as its place.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, assert_never, cast, get_args

import attrs

from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.lowering.book import Lowered, Question
from rulewright.lowering.operations import LIMITED
from rulewright.runtime.showing import Json
from rulewright.runtime.values import Never

_EXACT = 2**53
_PARTS = n.Note, n.Branch, n.Argument, n.Loop, n.Holder, n.Parameter, n.Part, n.Judging, n.Tells
_NODES = dict.fromkeys([*get_args(n.Expression), *get_args(n.Statement), *get_args(n.Definition), *_PARTS])

# By the name of each class. An engine should check that it knows them all.
FIELDS: dict[str, tuple[str, ...]] = {
    kind.__name__: tuple(
        field.name
        for field in attrs.fields(kind)
        if field.name != "type" or not issubclass(kind, n.Typed) or kind is n.Until
    )
    for kind in _NODES
}


def book_as_json(lowered: Lowered, worded: bool = True, **more: Json) -> str:
    """`definitions` stand each after those that it needs. `scripts` hold `Saying`s, by function and line.

    It is joined from remembered texts, which are far quicker to recall than the data in them.
    """
    book = lowered.book.name

    def text(key: object, name: str, part: Callable[[str], object]) -> str:
        return lowered.code_memory.get(("json", key), name, lambda: _text(as_json(part(name))))

    definitions = [text("definition", name, lowered.definition) for name in lowered.defined_names]
    script = partial(lowered.script, worded=worded)
    scripts = {name: text(("script", book, worded), name, script) for name in lowered.function_names}
    return _object(
        {
            "name": _text(book),
            "fields": _text(as_json(FIELDS)),
            "definitions": f"[{','.join(definitions)}]",
            "scripts": _object(scripts),
            **{key: _text(value) for key, value in more.items()},
        }
    )


def _text(data: Json) -> str:
    return json.dumps(data, separators=(",", ":"))


def _object(texts: Mapping[str, str]) -> str:
    return "{" + ",".join(f"{json.dumps(key)}:{text}" for key, text in texts.items()) + "}"


def question_as_json(lowered: Lowered, question: Question) -> dict[str, Json]:
    return {
        "value": as_json(question.value),
        "type": written_type(question.value.type),
        "variables": as_json(question.variables),
        "script": as_json(lowered.script(question)),
    }


def as_json(part: Any) -> Json:
    if part is None or type(part) in (str, bool):
        return cast("Json", part)
    if isinstance(part, n.Variable):
        return part.key
    if type(part) in _NODES:
        if isinstance(part, n.Apply) and not part.fails and part.operation not in LIMITED:
            part = attrs.evolve(part, where="")
        name = type(part).__name__
        return [name, *(as_json(getattr(part, field)) for field in FIELDS[name])]
    if isinstance(part, tuple | list):
        return [as_json(item) for item in part]
    if isinstance(part, dict):
        return {key: as_json(item) for key, item in part.items()}
    if isinstance(part, t.Type):
        return written_type(part)
    if isinstance(part, Fraction):
        return {"fraction": [str(part.numerator), str(part.denominator)]}
    if isinstance(part, Never):
        return {"never": True}
    if isinstance(part, int) and abs(part) >= _EXACT:
        return {"whole": str(part)}
    if isinstance(part, int | str):
        return part
    raise TypeError(f"The lowered form holds a {type(part).__name__}, which has no JSON.")


def written_type(type: t.Type) -> Json:
    """`["whole", "inches", 0, null]`, `["list", ["record", "Unit"]]`, `["flag"]`."""
    match type:
        case t.Whole(high=high, digits=True):
            return ["digits", high]
        case t.Whole(unit, low, high):
            return ["whole", unit, as_json(low), as_json(high)]
        case t.Fractional(style):
            return ["fraction", style]
        case t.Plain():
            return [type.value]
        case t.KindType(name):
            return ["kind", name]
        case t.RecordType(name):
            return ["record", name]
        case t.ListType(item):
            return ["list", written_type(item)]
        case t.OptionalType(inner):
            return ["optional", written_type(inner)]
        case _:
            assert_never(type)
