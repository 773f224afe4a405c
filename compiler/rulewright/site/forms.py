"""The form of one rule or table, as data for `static/tryit`: what it opens on, asks for and shows."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from rulewright.analysis.dice import rolls_dice
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking import walk
from rulewright.checking.paths import Path, field_at, fields_of
from rulewright.diagnostics import DiagnosticError
from rulewright.english.naming import label
from rulewright.figures import Answer
from rulewright.pipeline import Compiled
from rulewright.site.likely import Likely
from rulewright.storage.memory import digest

Data = dict[str, Any]
Function = b.Rule | b.Table

# What is in view is shared among the records that a rule takes.
_FIELDS_IN_VIEW = 6
_TICKS_IN_VIEW = 4
_LONGEST_ABBREVIATION = 3
_PLAIN_DEPTH = 3  # `unit.model.movement` needs no word on whose it is
_FEW_INPUTS = 4  # all are in view, even those with defaults


def can_be_tried(declaration: b.Declaration) -> bool:
    return isinstance(declaration, Function) and walk.is_executable(declaration)


class _Opening(NamedTuple):
    """What a rule's own example gives it, and asks of it."""

    arguments: dict[str, e.Expression]
    field: Path = ()
    words: tuple[str, ...] = ()
    rolling: tuple[int, ...] = ()


class _NotFixedError(Exception):
    pass


class Forms:
    def __init__(self, compiled: Compiled) -> None:
        self._compiled = compiled
        self._declarations = compiled.book.declarations
        self._likely = Likely(compiled.lowered)
        specials = (it for it in self._declarations.values() if isinstance(it, b.Special))
        self._hidden_specials = {it.name for it in specials if it.is_workings}
        self._key = "form", digest(self._likely.fingerprint, sorted(self._hidden_specials))

    def to_try(self, function: Function) -> Data:
        """The one under "Try it"."""
        return self._compiled.memory.by_words(self._key, function.name, lambda: self.of(function))

    def of(self, function: Function, calculator: b.Calculator | None = None) -> Data:
        """What a calculator leaves unsaid is as it is under "Try it"."""
        opening = max(_openings(function), key=_how_telling, default=_Opening({}))
        inputs = walk.inputs_of(function)
        asks = (calculator and calculator.asks) or self._asks(function, opening)
        readings = (
            calculator.readings if calculator and calculator.readings else self._readings(function, opening)
        )
        given = dict(opening.arguments)
        if calculator:
            given = {it.name: given[it.name] for it in inputs if it.name in given and it.default is None}
        return {
            "name": function.name,
            "inputs": self._inputs(given, opening.rolling),
            "asks": [self._ask(inputs, ask) for ask in asks],
            "readings": [data for reading in readings for data in self._reading(function, reading)],
        }

    def _inputs(self, arguments: dict[str, e.Expression], rolling: Sequence[int]) -> Data:
        inputs: Data = {}
        dice = iter(rolling)
        for name, value in arguments.items():
            match value:
                case e.Dice(e.Constant(int(count)), int(sides), type=t.POOL) if count <= len(rolling):
                    inputs[name] = {"dice": [next(dice, 1) for _ in range(count)], "sides": sides}
                case _:
                    inputs |= self._if_fixed(name, value)
        return inputs

    def _if_fixed(self, key: str, value: e.Expression | None) -> Data:
        try:
            return {key: self._data(value)} if value else {}
        except _NotFixedError:
            return {}

    def _data(self, value: e.Expression) -> Any:
        """As the engine takes it. Rows and defaults are not spelt out, which keeps it short."""
        match value:
            case e.Constant(int(figure)) if abs(figure) < 2**53:
                return figure
            case e.Member(name=name):
                return name
            case e.RowRef(catalogue, name):
                return f"{catalogue}.{name}"
            case e.List(items):
                return [self._data(item) for item in items]
            case e.Make(_, arguments) if isinstance(value.type, t.RecordType):
                return {it.name: self._data(it.value) for it in arguments}
        has_loop_value = any(isinstance(it, e.Local) for it in walk.descendants(value))
        if has_loop_value or rolls_dice(value, self._declarations):
            raise _NotFixedError
        try:
            answer = self._compiled.figures.ask(value)
        except DiagnosticError:
            raise _NotFixedError from None
        assert isinstance(answer, Answer)
        return answer.data

    def _asks(self, function: Function, opening: _Opening) -> list[b.Ask]:
        """The inputs that are needed or that the example gives, each with its likeliest fields."""
        inputs, picked = walk.inputs_of(function), self._likely.asked(function)
        wanted = [
            it
            for it in inputs
            if it.default is None
            or it.name in opening.arguments
            or any(ask.path[0] == it.name for ask in picked)
            or len(inputs) <= _FEW_INPUTS
        ] or inputs[:_FIELDS_IN_VIEW]
        records = sum(isinstance(t.present(it.type), t.RecordType) for it in wanted) or 1
        uses = self._likely.uses(function)
        asks = []
        for input in wanted:
            own = [use for use in uses if use.at[0] == input.name]
            given = _given(opening.arguments.get(input.name), (input.name,))
            chosen = [
                (it.path, it.special)
                for it in picked
                if it.path[0] == input.name and (it.special or it.path[1:])
            ]
            likely = dict.fromkeys(
                [*chosen, *given, *(((*it.at, it.name), None) for it in own if it.holder is not t.SPECIAL)]
            )
            likely |= dict.fromkeys(((input.name,), it.name) for it in own if it.holder is t.SPECIAL)
            fields = (path for path, special in likely if not special and self._is_at_hand(inputs, path))
            ticks = [name for _, name in likely if name and name not in self._hidden_specials]
            asks.append(b.Ask((input.name,)))
            asks += [b.Ask(path) for path in islice(fields, max(2, len(chosen), _FIELDS_IN_VIEW // records))]
            asks += [b.Ask((input.name,), special=it) for it in ticks[: max(2, _TICKS_IN_VIEW // records)]]
        return asks

    def _is_at_hand(self, inputs: Sequence[b.Input], path: Path) -> bool:
        """A field of what is usually `none`, such as a mount, would take the place of a likelier one."""
        holders = [field_at(inputs, path[:end], self._declarations) for end in range(2, len(path) + 1)]
        return None not in holders and not any(
            it and isinstance(it.type, t.OptionalType) for it in holders[:-1]
        )

    def _ask(self, inputs: Sequence[b.Input], ask: b.Ask) -> Data:
        words = ask.label or (None if ask.special else self._spelt_out(inputs, ask.path))
        data = {"path": ask.path, "label": words, "special": ask.special, "between": ask.between}
        return _without_blanks(data) | self._if_fixed("start", ask.start)

    def _spelt_out(self, inputs: Sequence[b.Input], path: Path) -> str | None:
        """Away from its profile, "M" is "Movement", and the "S" of a model's weapon says whose it is."""
        field = field_at(inputs, path, self._declarations)
        if field is None:
            return None
        is_short = field.title and len(field.title) <= _LONGEST_ABBREVIATION and field.also
        words = field.also[0] if is_short else None
        if len(path) > _PLAIN_DEPTH and (holder := field_at(inputs, path[:-1], self._declarations)):
            return f"{_title(holder)}: {words or _title(field)}"
        return words

    def _readings(self, function: Function, opening: _Opening) -> list[b.Reading]:
        """A record is told field by field, from the one that the example asks about."""
        first = b.Reading(opening.field, words=opening.words)
        record = function.result_type
        if not isinstance(record, t.RecordType):
            return [first]
        fields = fields_of(record, self._declarations)
        others = [b.Reading((it.name,)) for it in fields if (it.name,) != opening.field]
        return [first, *others] if opening.field or not others else others

    def _reading(self, function: Function, reading: b.Reading) -> Iterator[Data]:
        result = function.result_type
        field = field_at(fields_of(result, self._declarations), reading.path, self._declarations)
        is_worded = reading.words and (field.type if field else result) is t.FLAG
        words = reading.label or (_title(field) if field and not is_worded else None)
        data = _without_blanks({"label": words, "words": reading.words}) | {"field": ".".join(reading.path)}
        if reading.test is None:
            yield data
        elif fixed := self._if_fixed("value", reading.test[1]):
            yield data | {"test": [reading.test[0], fixed["value"]]}


def _openings(function: Function) -> Iterator[_Opening]:
    """Each call of it in its own examples, captioned ones first, and then in its `show` lines."""
    about = function.about
    lines: list[b.Example | b.Show] = [*sorted(about.examples, key=lambda it: not it.caption), *about.shows]
    for line in lines:
        rolling = line.rolling if isinstance(line, b.Example) else ()
        asked, field = _without_fields(line.question)
        for node in walk.descendants(line.question):
            if isinstance(node, e.Call) and node.rule == function.name:
                arguments = {it.name: it.value for it in node.arguments}
            elif isinstance(node, e.Lookup) and node.table == function.name:
                arguments = {
                    it.name: key for it, key in zip(walk.inputs_of(function), node.keys, strict=True)
                }
            else:
                continue
            yield _Opening(arguments, *((field, line.words) if node is asked else ((), ())), rolling)


def _without_fields(question: e.Expression) -> tuple[e.Expression, Path]:
    """`mean(volley(unit).wounds)` asks for the `wounds` of `volley(unit)`."""
    match question:
        case e.BuiltIn("chance" | "mean", (inner,)) | e.Convert(value=inner):
            return _without_fields(inner)
        case e.Field(subject, name):
            asked, path = _without_fields(subject)
            return asked, (*path, name)
        case _:
            return question, ()


def _how_telling(opening: _Opening) -> bool:
    """One whose inputs vary with a loop gives way to one that has them all."""
    return not any(isinstance(it, e.Local) for it in walk.descendants(*opening.arguments.values()))


def _given(value: e.Expression | None, path: Path) -> Iterator[tuple[Path, str | None]]:
    """The fields and special rules that an example takes the trouble to give a record."""
    if isinstance(value, e.With | e.Make) and isinstance(value.type, t.RecordType):
        for argument in value.arguments:
            inner = argument.value
            if isinstance(inner, e.List):
                specials = (it for it in inner.items if isinstance(it, e.Make) and it.type is t.SPECIAL)
                yield from ((path[:1], it.name) for it in specials)
            elif isinstance(t.present(inner.type), t.RecordType):
                yield from _given(inner, (*path, argument.name))
            else:
                yield (*path, argument.name), None


def _title(field: b.Input) -> str:
    return field.title or label(field.name)


def _without_blanks(data: Data) -> Data:
    return {key: value for key, value in data.items() if value}
