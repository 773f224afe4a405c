"""Range analysis: which numbers dice and declared bands can reach, and so which keys a table may lack."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from math import ceil, floor, inf
from typing import NamedTuple

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.keys import intersection
from rulewright.checking.reach import UNKNOWN, Reach, exactly, largest, smallest, union
from rulewright.checking.walk import children, descendants, inputs_of, logic_of, rolls_dice, statements
from rulewright.diagnostics import Diagnostic, Label, warning

# How many steps and calls are followed for one question. Past it the answer is "unknown", which never warns.
_MOST_WORK = 2_000
_MOST_DEPTH = 80
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class _Deferred(NamedTuple):
    """An expression whose reach is worked out only if a key needs it."""

    value: e.Expression
    place: _Place
    item_of: bool = False


class _Place(NamedTuple):
    """What is known at one point of a rule."""

    variables: Mapping[str, _Deferred | Reach]
    holding: tuple[tuple[e.Expression, bool, _Place], ...] = ()  # conditions, and how they came out
    usual: _Deferred | None = None

    def knowing(self, condition: e.Expression, outcome: bool) -> _Place:
        return self._replace(holding=(*self.holding, (condition, outcome, self)))

    def binding(self, variable: e.Variable, value: _Deferred | Reach) -> _Place:
        return self._replace(variables={**self.variables, variable.key: value})

    def forgetting(self, keys: set[str]) -> _Place:
        holding = tuple(
            fact
            for fact in self.holding
            if not any(
                isinstance(part, e.Local) and part.variable.key in keys for part in descendants(fact[0])
            )
        )
        return _Place({**self.variables, **dict.fromkeys(keys, UNKNOWN)}, holding, self.usual)

    def within(self, node: e.Amended) -> _Place:
        place = self._replace(usual=_Deferred(node.usual, self) if node.usual else None)
        return place.knowing(node.condition, True) if node.condition else place

    def looping(self, loops: Iterable[e.Loop]) -> _Place:
        place = self
        for loop in loops:
            place = place.binding(loop.variable, _Deferred(loop.items, place, item_of=True))
            place = place.knowing(loop.condition, True) if loop.condition else place
        return place


def _band(type: t.Type) -> Reach:
    type = t.present(type)
    if isinstance(type, t.Whole) and type.low is not None:
        return Reach(type.low, inf if type.high is None else type.high)
    return UNKNOWN


def _start(inputs: Iterable[b.Input]) -> _Place:
    return _Place({input.variable.key: _band(input.type) for input in inputs})


def _branches(node: e.Choice, place: _Place) -> Iterator[tuple[e.Expression, _Place]]:
    for branch in node.branches:
        yield branch.value, place.knowing(branch.condition, True)
        place = place.knowing(branch.condition, False)
    if node.otherwise:
        yield node.otherwise, place


def _run(body: Iterable[b.Statement], place: _Place, seen: list[tuple[e.Expression, _Place]]) -> _Place:
    """Goes through statements, noting in `seen` what is known at each of their expressions."""
    for line in body:
        if isinstance(line, b.Step):
            seen.append((line.value, place))
            after = place.forgetting({line.variable.key}) if line.rebinds else place
            place = after.binding(line.variable, _Deferred(line.value, place))
        elif isinstance(line, b.Require):
            seen.append((line.condition, place))
            place = place.knowing(line.condition, True)
        else:
            seen.append((line.over.items if isinstance(line.over, e.Loop) else line.over, place))
            rebound = {
                step.variable.key
                for step in statements(line.body)
                if isinstance(step, b.Step) and step.rebinds
            }
            place = place.forgetting(rebound)
            inside = place.looping([line.over]) if isinstance(line.over, e.Loop) else place
            if line.until:
                seen.append((line.until, inside))
                inside = inside.knowing(line.until, False)
            _run(line.body, inside, seen)
    return place


class Ranges:
    def __init__(self, declarations: Mapping[str, b.Declaration]) -> None:
        self.declarations = declarations
        self._work = 0
        self._depth = 0

    def constant(self, value: e.Expression, keys: Mapping[str, int] | None = None) -> int | Fraction | None:
        """The one number that an expression can be, if the analysis can tell."""
        self._work = 0
        return self._reach(value, _Place({key: exactly(number) for key, number in (keys or {}).items()})).only

    def warnings(self, declaration: b.Declaration) -> Iterator[Diagnostic]:
        if not any(isinstance(node, e.Lookup) for node in descendants(*logic_of(declaration))):
            return
        place = _start(inputs_of(declaration))
        seen: list[tuple[e.Expression, _Place]] = []
        if isinstance(declaration, b.Rule):
            place = _run(declaration.body, place, seen)
            seen += [(declaration.result, place)] if declaration.result else []
        elif isinstance(declaration, b.Table):
            seen += [(cell.value, self._in_cell(declaration, cell)) for cell in declaration.cells]
            seen += [(declaration.formula, place)] if declaration.formula else []
        else:
            seen = [(value, place) for value in logic_of(declaration)]
        while seen:
            node, place = seen.pop()
            if isinstance(node, e.Lookup):
                yield from self._check_keys(node, place)
            seen += self._inside(node, place)

    def _in_cell(self, table: b.Table, cell: b.Cell) -> _Place:
        return _Place(
            {
                key.variable.key: union(
                    Reach(k.low, inf if k.high is None else k.high) for k in keys if isinstance(k, b.Band)
                )
                for key, keys in zip(table.keys, cell.keys, strict=True)
            }
        )

    def _inside(self, node: e.Expression, place: _Place) -> Iterator[tuple[e.Expression, _Place]]:
        match node:
            case e.Choice():
                yield from _branches(node, place)
                for branch in node.branches:
                    yield branch.condition, place
                    place = place.knowing(branch.condition, False)
            case e.Logical():
                yield from (
                    (node.left, place),
                    (node.right, place.knowing(node.left, node.operator == "and")),
                )
            case e.Comprehension():
                yield node.item, place.looping(node.loops)
                for loop in node.loops:
                    yield loop.items, place
                    place = place.binding(loop.variable, _Deferred(loop.items, place, item_of=True))
                    yield from [(loop.condition, place)] if loop.condition else []
            case e.Amended():
                yield node.value, place.within(node)
                yield from ((part, place) for part in (node.usual, node.bearer, node.condition) if part)
            case _:
                yield from ((child, place) for child in children(node))

    def _check_keys(self, node: e.Lookup, place: _Place) -> Iterator[Diagnostic]:
        table = self.declarations.get(node.table)
        for key, given in zip(table.keys if isinstance(table, b.Table) else (), node.keys, strict=False):
            allowed = _band(key.type)
            if allowed.low is None or allowed.high is None:
                continue
            self._work = 0
            low, high = self._reach(given, place)
            if low is not None and high is not None and low > high:
                continue  # The conditions around it can never all hold.
            beyond = []
            if low is not None and low < allowed.low:
                beyond.append("fall without limit" if low == -inf else f"be as low as {low}")
            if high is not None and high > allowed.high:
                beyond.append("rise without limit" if high == inf else f"be as high as {high}")
            if beyond:
                limits = (
                    f"max(..., {allowed.low})"
                    if allowed.high == inf
                    else f"clamp(..., {allowed.low}, {allowed.high})"
                )
                yield warning(
                    "out-of-range",
                    given.span,
                    f"This can {' and '.join(beyond)}, "
                    f"but `{node.table}` has only {key.name} {t.written(key.type)}.",
                    f"Add the missing rows, or keep the key within the table: `{limits}`.",
                    Label(key.variable.span, "the table's key"),
                )

    def _reach(self, node: e.Expression, place: _Place) -> Reach:
        self._work += 1
        if self._work > _MOST_WORK or self._depth > _MOST_DEPTH:
            return UNKNOWN
        self._depth += 1
        try:
            reach = self._unconditional(node, place)
            if not isinstance(node, e.Constant):
                for condition, outcome, before in place.holding:
                    reach = self._narrowed(reach, node, condition, outcome, before)
            return reach
        finally:
            self._depth -= 1

    def _narrowed(
        self, reach: Reach, node: e.Expression, condition: e.Expression, outcome: bool, place: _Place
    ) -> Reach:
        match condition:
            case e.Not():
                return self._narrowed(reach, node, condition.value, not outcome, place)
            case e.Logical() if outcome == (condition.operator == "and"):
                reach = self._narrowed(reach, node, condition.left, outcome, place)
                return self._narrowed(reach, node, condition.right, outcome, place)
            case e.Local() if isinstance(step := place.variables.get(condition.variable.key), _Deferred):
                # A flag that a step worked out earlier, so long as what it spoke of has not been bound again.
                unchanged = all(
                    place.variables.get(key) is value for key, value in step.place.variables.items()
                )
                if unchanged and not step.item_of and self._work < _MOST_WORK:
                    self._work += 10
                    return self._narrowed(reach, node, step.value, outcome, step.place)
            case e.Within() if outcome and self._is_same(condition.value, node):
                return reach.narrowed(">=", self._reach(condition.low, place)).narrowed(
                    "<=", self._reach(condition.high, place)
                )
            case e.Compare():
                operator = condition.operator if outcome else _OPPOSITE[condition.operator]
                if self._is_same(condition.left, node):
                    return reach.narrowed(operator, self._reach(condition.right, place))
                if self._is_same(condition.right, node):
                    return reach.narrowed(_MIRRORED[operator], self._reach(condition.left, place))
        return reach

    def _is_same(self, tested: e.Expression, node: e.Expression) -> bool:
        return tested == node and isinstance(node.type, t.Whole) and not rolls_dice(node, self.declarations)

    def _resolved(self, value: _Deferred | Reach | None) -> Reach:
        if isinstance(value, _Deferred):
            return (self._item if value.item_of else self._reach)(value.value, value.place)
        return value or UNKNOWN

    def _unconditional(self, node: e.Expression, place: _Place) -> Reach:
        match node:
            case e.Constant(value=int() | Fraction() as number):
                return exactly(number)
            case e.Local():
                return self._resolved(place.variables.get(node.variable.key))
            case e.Usual():
                return self._resolved(place.usual)
            case e.Dice() | e.Keep() | e.Sift():
                count, faces = self._pool(node, place)
                return count.times(faces)
            case e.Convert():
                return self._reach(node.value, place)
            case e.AmountSum():
                return reduce(Reach.plus, (self._reach(term, place) for term in node.terms))
            case e.Negate():
                return self._reach(node.value, place).negated()
            case e.Arithmetic():
                return self._reach(node.left, place).combined(node.operator, self._reach(node.right, place))
            case e.Choice():
                return union(self._reach(value, inner) for value, inner in _branches(node, place))
            case e.Amended():
                changed = self._reach(node.value, place.within(node))
                always = node.usual is None or not (node.special or node.condition)
                return (
                    changed if always or not node.usual else union([changed, self._reach(node.usual, place)])
                )
            case e.BuiltIn():
                return self._built_in(node, place)
            case e.ValueRef() if isinstance(value := self.declarations.get(node.name), b.Value):
                return self._reach(value.value, _Place({}))
            case e.Field():
                return self._field(node, place)
            case e.Call() if isinstance(rule := self.declarations.get(node.rule), b.Rule) and rule.result:
                given = {argument.name: _Deferred(argument.value, place) for argument in node.arguments}
                defaults = {i.name: _Deferred(i.default, _Place({})) for i in rule.inputs if i.default}
                inner = _run(rule.body, _Place({**defaults, **given}), [])
                return self._reach(rule.result, inner).within(_band(rule.result_type))
            case e.Lookup() if isinstance(table := self.declarations.get(node.table), b.Table):
                reaches = (self._reach(value, inner) for value, inner in self._cells(table, node, place))
                return union(reaches).within(_band(table.result_type))
        return UNKNOWN

    def _cells(self, table: b.Table, node: e.Lookup, place: _Place) -> Iterator[tuple[e.Expression, _Place]]:
        """The cells that a lookup can come to."""
        reaches = [
            self._reach(given, place).within(_band(key.type))
            for given, key in zip(node.keys, table.keys, strict=True)
        ]
        inner = _Place({key.variable.key: reach for key, reach in zip(table.keys, reaches, strict=True)})
        wanted = [_as_keys(given, reach) for given, reach in zip(node.keys, reaches, strict=True)]
        found = False
        for cell in table.cells:
            if all(
                keys is None or intersection(keys, own) for keys, own in zip(wanted, cell.keys, strict=True)
            ):
                found = True
                yield cell.value, inner
        is_one_cell = all(
            reach.only is not None or isinstance(given, e.Member)
            for given, reach in zip(node.keys, reaches, strict=True)
        )
        if table.formula and not (found and is_one_cell):
            yield table.formula, inner

    def _field(self, node: e.Field, place: _Place) -> Reach:
        record = (
            self.declarations.get(node.subject.type.name)
            if isinstance(node.subject.type, t.RecordType)
            else None
        )
        field = (
            next((f for f in record.fields if f.name == node.name), None)
            if isinstance(record, b.Record)
            else None
        )
        if field is None:
            return UNKNOWN
        makers: list[tuple[e.Expression, _Place]] = []
        match node.subject:
            case e.RowRef(catalogue=name, name=row_name) if isinstance(
                found := self.declarations.get(name), b.Catalogue
            ):
                makers = [(row.value, _Place({})) for row in found.rows if row.name == row_name]
            case e.Lookup(table=name) as lookup if isinstance(table := self.declarations.get(name), b.Table):
                makers = list(self._cells(table, lookup, place))
        reaches = []
        for maker, inner in makers:
            given = (
                {argument.name: argument.value for argument in maker.arguments}
                if isinstance(maker, e.Make)
                else None
            )
            value = None if given is None else given.get(field.name, field.default)
            reaches.append(self._reach(value, inner) if value else UNKNOWN)
        return union(reaches).within(_band(field.type))

    def _pool(self, node: e.Expression, place: _Place) -> tuple[Reach, Reach]:
        """How many dice there can be, and what each can show."""
        self._work += 1
        match node:
            case _ if self._work > _MOST_WORK // 8:
                pass
            case e.Dice():
                return self._reach(node.count, place).at_least_zero(), Reach(1, node.sides)
            case e.Keep():
                count, faces = self._pool(node.pool, place)
                chosen = self._reach(node.count, place).at_least_zero()
                if node.action == "drop":
                    return count.combined("-", chosen).at_least_zero(), faces
                return smallest([count, chosen]), faces
            case e.Sift():
                count, faces = self._pool(node.pool, place)
                return (count if node.action == "reroll" else Reach(0, count.high)), faces
            case e.Local() if (
                isinstance(step := place.variables.get(node.variable.key), _Deferred) and not step.item_of
            ):
                return self._pool(step.value, step.place)
            case e.Choice():
                pools = [self._pool(value, inner) for value, inner in _branches(node, place)]
                return union(count for count, _ in pools), union(faces for _, faces in pools)
            case e.Amended(usual=None):
                return self._pool(node.value, place)
        return UNKNOWN, UNKNOWN

    def _item(self, node: e.Expression, place: _Place) -> Reach:
        """What an item of a list, or a die of a pool, can be."""
        match node:
            case _ if node.type is t.POOL:
                return self._pool(node, place)[1]
            case e.Convert(how="dice"):
                return self._pool(node.value, place)[1]
            case e.Range():
                return Reach(self._reach(node.low, place).low, self._reach(node.high, place).high)
            case e.List():
                return union(self._reach(item, place) for item in node.items)
            case e.Times():
                return self._reach(node.body, place)
            case e.Comprehension():
                return self._reach(node.item, place.looping(node.loops))
        return UNKNOWN

    def _length(self, node: e.Expression, place: _Place) -> Reach:
        match node:
            case _ if node.type is t.POOL:
                return self._pool(node, place)[0]
            case e.List():
                return exactly(len(node.items))
            case e.Times():
                return self._reach(node.count, place).at_least_zero()
        return UNKNOWN

    def _built_in(self, node: e.BuiltIn, place: _Place) -> Reach:
        first = node.arguments[0]
        match node.name:
            case "count":
                length = self._length(first, place)
                return (
                    Reach(0, length.high)
                    if first.type == t.ListType(t.FLAG) and length != UNKNOWN
                    else length
                )
            case "sum":
                return self._length(first, place).times(self._item(first, place))
            case "min" | "max" if len(node.arguments) == 1:
                return self._item(first, place)
            case "min" | "max":
                return (smallest if node.name == "min" else largest)(
                    [self._reach(a, place) for a in node.arguments]
                )
            case "clamp":
                value, low, high = (self._reach(argument, place) for argument in node.arguments)
                return Reach(
                    largest([smallest([value, high]), low]).low, smallest([largest([value, low]), high]).high
                )
            case "abs":
                value = self._reach(first, place)
                return largest([value, value.negated(), exactly(0)]) if None not in value else UNKNOWN
            case "round_up" | "round_down":
                return self._reach(first, place).rounded(ceil if node.name == "round_up" else floor)
        return UNKNOWN


def _as_keys(given: e.Expression, reach: Reach) -> b.Keys | None:
    """None if it could be any key."""
    if isinstance(given, e.Member):
        return (given.name,)
    if isinstance(given.type, t.Whole) and isinstance(reach.low, int):
        return (b.Band(reach.low, reach.high if isinstance(reach.high, int) else None),)
    return None
