"""Values as a reader sees them, as an author writes them, and as JSON.

A `unit` is "inches", "points", "target", "percent", "decimal" or "". That of a list is that of its items.
"""

from __future__ import annotations

from fractions import Fraction
from typing import TypeAlias, TypeGuard

from .limits import limited
from .records import Effect, Fields
from .sizes import measure
from .values import NEVER, Amount, Kind

Json: TypeAlias = "bool | int | str | list[Json] | dict[str, Json] | None"

_SUFFIXES = {"inches": '"', "points": " pts", "target": "+"}
_FEW_FIELDS = 6


def _measured(value: object) -> object:
    if isinstance(value, tuple | Fields):
        measure(value)
    elif isinstance(value, int):
        limited(value, "")
    return value


def show(value: object, unit: str = "") -> str:
    """12", 4+, 25 pts, 58.3%, D3+1; an effect as its sentence."""
    return _show(_measured(value), unit)


def _show(value: object, unit: str = "") -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | Fraction):
        return _number(value, unit)
    if value is None:
        return "none"
    if isinstance(value, tuple):
        return _show_list(value, unit)
    return _show_record(value, titled=False) if _is_record(value) else str(value)


def _is_record(value: object) -> TypeGuard[Fields]:
    return isinstance(value, Fields) and type(value).__str__ is object.__str__


def _show_part(value: object, unit: str) -> str:
    """Among other things, a record needs its title to show where it starts."""
    return _show_record(value, titled=True) if _is_record(value) else _show(value, unit)


def _number(value: int | Fraction, unit: str) -> str:
    if unit == "percent":
        return _percent(Fraction(value))
    if unit == "decimal":
        return _decimal(Fraction(value), 2)
    if value.denominator != 1:
        return f"{digits(value.numerator)}/{digits(value.denominator)}"
    return "1 pt" if unit == "points" and value == 1 else digits(value.numerator) + _SUFFIXES.get(unit, "")


def digits(number: int) -> str:
    try:
        return int.__repr__(number)
    except ValueError:  # exact odds can have more digits than Python is willing to print
        from decimal import Decimal

        return format(Decimal(number), "f")


def _decimal(value: Fraction, places: int) -> str:
    """Rounded half up, as by hand, and without trailing zeros."""
    whole, rest = divmod(int(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    sign = "-" if value < 0 and (whole or rest) else ""
    return f"{sign}{digits(whole)}.{rest:0{places}}".rstrip("0").rstrip(".")


def _percent(value: Fraction) -> str:
    rounded = _decimal(value * 100, 1)
    # What can happen must not print as impossible, nor what can fail as certain.
    if rounded == "0" and value > 0:
        return "<0.1%"
    return ">99.9%" if rounded == "100" and value < 1 else f"{rounded}%"


def _show_list(items: tuple[object, ...], unit: str) -> str:
    if not items:
        return "nothing"
    shown = [
        f"({_show(item, unit)})" if isinstance(item, tuple) else _show_part(item, unit) for item in items
    ]
    sentences = isinstance(items[0], Effect) and all(words.endswith((".", "!", "?")) for words in shown[:-1])
    return (" " if sentences else ", ").join(shown)


def show_briefly(value: object, unit: str = "") -> str:
    """A large record by its name, if it has one."""
    _measured(value)
    first = value[0] if isinstance(value, tuple) and value else value
    large = isinstance(first, Fields) and len(first._fields) > _FEW_FIELDS
    return _show_field(value, unit) if large else _show(value, unit)


def _show_record(record: Fields, *, titled: bool) -> str:
    """By its name if it has one, with its effects last. A large one leaves out its defaults."""
    items = list(record._items())
    if len(items) > _FEW_FIELDS:
        defaults = vars(type(record))["__init__"].__defaults__ or ()
        first = len(items) - len(defaults)
        items[first:] = [
            item for item, usual in zip(items[first:], defaults, strict=True) if item[1] != usual
        ]
    title, figures, sentences = record._title if titled else "", [], []
    for name, value, unit in items:
        if name == "name" and value and isinstance(value, str):
            title = value
        elif isinstance(value[0] if isinstance(value, tuple) and value else value, Effect):
            sentences.append(_show(value))
        else:
            figures.append(f"{name.replace('_', ' ')}: {_show_field(value, unit)}")
    listed = ", ".join(figures)
    heading = f"{title} ({listed})" if title and listed else title or listed or record._title
    return f"{heading}{': ' if title or not listed else '. '}{' '.join(sentences)}" if sentences else heading


def _show_field(value: object, unit: str) -> str:
    name = getattr(value, "name", None) if isinstance(value, Fields) else None
    if name and isinstance(name, str):
        return name
    if isinstance(value, tuple) and len(value) > 1:
        return f"[{', '.join(_show_field(item, unit) for item in value)}]"
    return _show_field(value[0], unit) if isinstance(value, tuple) and value else _show_part(value, unit)


def written(value: object, unit: str = "") -> str:
    """As it would stand in a `.rule` file: `ward(4+)`, `Cast(total: 14, irresistible: true)`."""
    return _written(_measured(value), unit)


def _written(value: object, unit: str = "") -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | Fraction):
        return _number(value, unit if unit in ("inches", "target") else "")
    if isinstance(value, str):
        return '"' + value.replace('"', '\\"').replace("{", "{{").replace("}", "}}") + '"'
    if isinstance(value, tuple):
        return f"[{', '.join(_written(item, unit) for item in value)}]"
    if isinstance(value, Kind):
        return str(value.value)
    if not isinstance(value, Fields):
        return _show(value)
    if hasattr(value, "_bearers"):
        fields = ", ".join(f"{name}: {_written(field, unit)}" for name, field, unit in value._items())
        return f"{value._name}({fields})"
    inputs = ", ".join(_written(field, unit) for _, field, unit in value._items())
    return f"{value._name}({inputs})" if inputs else value._name


def to_json(value: object) -> Json:
    """Plain data for `json.dumps`."""
    return _to_json(_measured(value))


def _to_json(value: object) -> Json:
    if value is None or value is NEVER:
        return None
    if isinstance(value, bool | str):
        return value
    if isinstance(value, int | Fraction):
        return int(value) if value.denominator == 1 else _number(value, "")
    if isinstance(value, tuple | list):
        return [_to_json(item) for item in value]
    if isinstance(value, Amount):
        return str(value)
    if isinstance(value, Effect):
        return {"effect": value._name} | _fields_to_json(value)
    if isinstance(value, Fields) and hasattr(value, "_bearers"):
        return _fields_to_json(value)
    if isinstance(value, Fields | Kind):
        return _written(value)
    raise TypeError(f"{type(value).__name__} is not a value of the rule language.")


def _fields_to_json(value: Fields) -> dict[str, Json]:
    return {name: _to_json(field) for name, field, _ in value._items()}
