"""A function in single-assignment form: variables are bound once, so lines can be dropped and moved."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, assert_never

from attrs import evolve

from rulewright.analysis.facts import MANY
from rulewright.checking.types import FLAG, NUMBER, POOL, TEXT, ListType, Type, Whole, without_bands
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.python.context import Context
from rulewright.trees import frozen

# Of whole numbers; or of lists of numbers, to a list of one at most.
Fold = Literal["sum", "highest", "lowest"]


@frozen(eq=False)
class Let:
    target: n.Variable
    value: n.Expression
    where: str


@frozen(eq=False)
class Hold:
    """`target` stands for the odds of `value`, which is not rolled until the one place that reads it."""

    target: n.Variable
    value: n.Expression
    where: str


@frozen(eq=False)
class Guard:
    condition: n.Expression
    failure: n.Expression
    where: str


@frozen(eq=False)
class Reading:
    """A statistic of `part`, which is `item` with some dice kept, dropped or sifted out."""

    statistic: Literal["total", "count", "max", "min"]
    part: n.Expression
    cap: int | None = None


@frozen(eq=False)
class Read:
    """Rolls a pool or a list, and binds only what is read from it: `Reading`s of the pool, for which `item`
    stands, or some scores of the list's items, each of which is folded as `folds` says.

    With "unordered" it binds the list itself, in one order, and the scores tell one item from another.
    With "fields" it rolls a record, for which `item` stands, and binds each field.
    """

    targets: tuple[n.Variable, ...]
    value: n.Expression
    item: n.Variable
    readings: tuple[Reading, ...]
    scores: tuple[n.Expression, ...]
    where: str
    folds: tuple[Fold, ...] | Literal["unordered", "fields"] = ()


@frozen
class Carried:
    """A step that a loop rebinds: before the loop, at the start and the end of a pass, and after the loop."""

    before: n.Variable
    inside: n.Variable
    end: n.Variable
    after: n.Variable


@frozen(eq=False)
class Loop:
    over: n.Expression  # a constant or a variable: a number of passes, or the list of `item`s
    item: n.Variable | None
    until: n.Expression | None
    carried: tuple[Carried, ...]
    body: tuple[Line, ...]  # ends with a `Yield`
    where: str


@frozen(eq=False)
class Yield:
    variables: tuple[n.Variable, ...]
    tupled: bool = True


@frozen(eq=False)
class Return:
    value: n.Expression
    where: str


Line = Let | Hold | Guard | Read | Loop | Yield | Return


def is_lazy(type: Type) -> bool:
    """Whether the runtime keeps the odds of this type as a description, instead of listing the outcomes."""
    return type is POOL or isinstance(type, ListType)


def is_finite(type: Type) -> bool:
    return isinstance(type, Whole) and type.unit != "target"


class Flow:
    """The variables of one function or question."""

    def __init__(self, context: Context, without: frozenset[str]) -> None:
        self.context = context
        self.facts = context.facts
        self.without = without  # the rewrites that are switched off
        self.taken_apart: set[n.Variable] = set()  # records, all of whose fields have variables of their own
        self.types: dict[n.Variable, Type] = {}
        self.held: set[n.Variable] = set()
        self._made = 0

    def fresh(self, name: str, type: Type) -> n.Variable:
        self._made += 1
        variable = n.Variable(name, f"{name} #{self._made}")
        self.types[variable] = type
        return variable

    def local(self, variable: n.Variable) -> n.Local:
        return n.Local(variable, type=self.types[variable])

    def is_random(self, node: n.Expression) -> bool:
        return self.facts.rolls(node) or not self.held.isdisjoint(self.facts.free(node))

    def in_order(self, variables: Iterable[n.Variable]) -> list[n.Variable]:
        """Sets have no fixed order, and the generated code must."""
        return sorted(variables, key=lambda variable: (variable.name, len(variable.key), variable.key))

    def reads(self, line: Line) -> frozenset[n.Variable]:
        free = self.facts.free
        match line:
            case Let() | Hold() | Return():
                return free(line.value)
            case Guard(condition, failure):
                return free(condition) | free(failure)
            case Read():
                parts = [free(part) for part in (*line.scores, *(each.part for each in line.readings))]
                return free(line.value).union(*parts) - {line.item}
            case Loop():
                return free(line.over).union([each.before for each in line.carried], self.read_inside(line))
            case Yield(variables):
                return frozenset(variables)
            case _:
                assert_never(line)

    def read_inside(self, loop: Loop) -> frozenset[n.Variable]:
        """What the passes read that the loop does not bind."""
        read = self.read_from_above(loop.body) | self.facts.free(loop.until)
        return read - {loop.item, *(each.inside for each in loop.carried)}

    def read_from_above(self, lines: Sequence[Line]) -> frozenset[n.Variable]:
        read = frozenset().union(*map(self.reads, lines))
        return read.difference(*map(binds, lines))

    def uses(self, lines: Iterable[Line], variable: n.Variable) -> int:
        count = 0
        for line in lines:
            if variable not in self.reads(line):
                continue
            if isinstance(line, Let | Hold | Return) or (
                isinstance(line, Read) and variable not in self.reads(evolve(line, value=_NOTHING))
            ):
                count += self.facts.uses(line.value, variable)
            else:
                return MANY
        return min(count, MANY)


_NOTHING = n.Constant(0, type=NUMBER)


def binds(line: Line) -> tuple[n.Variable, ...]:
    match line:
        case Let() | Hold():
            return (line.target,)
        case Read():
            return line.targets
        case Loop():
            return tuple(each.after for each in line.carried)
        case Guard() | Yield() | Return():
            return ()
        case _:
            assert_never(line)


def rewritten(line: Line, change: walk.Rewrite) -> Line:
    """The line with `change` applied to each of its outermost expressions."""
    match line:
        case Let() | Hold() | Return():
            return evolve(line, value=change(line.value))
        case Guard(condition, failure):
            return evolve(line, condition=change(condition), failure=change(failure))
        case Read():
            readings = tuple(evolve(each, part=change(each.part)) for each in line.readings)
            return evolve(
                line, value=change(line.value), readings=readings, scores=tuple(map(change, line.scores))
            )
        case Loop():
            body = tuple(rewritten(inner, change) for inner in line.body)
            return evolve(line, over=change(line.over), until=line.until and change(line.until), body=body)
        case Yield():
            return line
        case _:
            assert_never(line)


def lines_of(function: n.Function, flow: Flow) -> list[Line]:
    """`a = 1; a = a + 1; result a` becomes `a = 1; a_2 = a + 1; return a_2`."""
    flow.types.update({given.variable: without_bands(given.type) for given in function.parameters})
    flattener = _Flattener(flow)
    lines = flattener.block(function.body)
    return [*lines, Return(flattener.current(function.result), function.where)]


class _Flattener:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.versions: dict[n.Variable, n.Local] = {}

    def current(self, node: n.Expression) -> n.Expression:
        return self.flow.facts.substitute(walk.without_notes(node), self.versions)

    def version(self, variable: n.Variable) -> n.Variable:
        return self.versions[variable].variable if variable in self.versions else variable

    def bind(self, variable: n.Variable, type: Type) -> n.Variable:
        if variable not in self.flow.types:
            self.flow.types[variable] = type
            return variable
        self.versions[variable] = self.flow.local(self.flow.fresh(variable.name, type))
        return self.version(variable)

    def block(self, statements: Iterable[n.Statement]) -> list[Line]:
        lines: list[Line] = []
        for statement in statements:
            match statement:
                case n.Set(variable, value):
                    value = self.current(value)
                    lines.append(Let(self.bind(variable, statement.type), value, statement.where))
                case n.Require():
                    lines += self.require(statement)
                case n.Repeat():
                    lines += self.repeat(statement)
                case _:
                    assert_never(statement)
        return lines

    def require(self, require: n.Require) -> list[Line]:
        """Leaves no dice in the guard itself."""
        facts, lines, condition = self.flow.facts, list[Line](), self.current(require.condition)
        if facts.rolls(condition):
            holds = self.flow.fresh("holds", FLAG)
            lines.append(Let(holds, condition, require.where))
            condition = self.flow.local(holds)

        def unrolled(node: n.Expression) -> n.Expression:
            if isinstance(node, n.Apply) and node.operation == "show":
                return n.Constant("…", type=TEXT) if facts.rolls(node) else node
            return walk.with_children(node, unrolled)

        return [*lines, Guard(condition, unrolled(self.current(require.failure)), require.where)]

    def repeat(self, repeat: n.Repeat) -> list[Line]:
        flow, outside = self.flow, dict(self.versions)
        lines: list[Line] = []
        over = self.current(repeat.over)
        if not isinstance(over, n.Local | n.Constant):
            name = flow.fresh("items" if repeat.item else "passes", over.type)
            lines.append(Let(name, over, repeat.where))
            over = flow.local(name)
        steps = [line for line in walk.statements(repeat.body) if isinstance(line, n.Set)]
        own = {step.variable for step in steps if not step.rebinds}
        rebound = list(dict.fromkeys(step.variable for step in steps if step.variable not in own))
        befores = [self.version(variable) for variable in rebound]
        types = [flow.types[before] for before in befores]
        insides = list(map(self.bind, rebound, types))
        item = None
        if repeat.item:
            assert isinstance(over.type, ListType)
            item = self.bind(repeat.item, over.type.item)
        until = repeat.until and self.current(repeat.until)
        body = self.block(repeat.body)
        ends = tuple(map(self.version, rebound))
        self.versions = outside
        carried = tuple(map(Carried, befores, insides, ends, map(self.bind, rebound, types)))
        return [*lines, Loop(over, item, until, carried, (*body, Yield(ends)), repeat.where)]
