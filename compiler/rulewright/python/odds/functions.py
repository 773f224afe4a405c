"""A function's plan -> the Python functions that find its distribution."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import assert_never

from attrs import define

from rulewright.analysis.facts import rolls_itself
from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.python import printer as p
from rulewright.python.amendments import assignment
from rulewright.python.context import Context
from rulewright.python.odds import stages as s
from rulewright.python.odds.amendments import amended_odds
from rulewright.python.odds.distributions import DistributionWriter, exact, function_of, method
from rulewright.python.odds.keys import coarsen_keys
from rulewright.python.odds.lines import (
    Flow,
    Guard,
    Hold,
    Let,
    Line,
    Read,
    Return,
    Yield,
    binds,
    lines_of,
)
from rulewright.python.odds.rewrites import rewrite
from rulewright.python.odds.values import QuickWriter, only_passes_on
from rulewright.python.printer import Assign, Block, Code, Statement
from rulewright.python.signatures import definition, parameters, payment

REMEMBERED = "@exact.remembered"

_INFERRED = ("int", "bool", "str")
_FEW_MEMBERS = 8
_PLACES = n.Variable("places", "places #0")


@define
class Unit:
    """What is written for one rule, table or question."""

    context: Context
    name: str
    flow: Flow
    helpers: list[list[Statement]]
    calls: dict[str, None]


def odds_type(annotation: str) -> str:
    return f"exact.Weights[{annotation}]"


def function_odds(unit: Unit, function: n.Function) -> list[Statement]:
    writer, names = FunctionWriter(unit, function.name), unit.context.names
    given = parameters(writer.w, function)
    body = writer.block(rewrite(lines_of(function, unit.flow), unit.flow))
    returns = odds_type(names.annotation(function.result_type))
    written = definition(names.private(function.name), given, returns, [*payment(function), *body])
    is_relay = not function.body and writer.is_looked_up(function.result) and only_passes_on(function)
    return [written] if is_relay else [REMEMBERED, written]


class _Values(QuickWriter):
    """Writes what rolls nothing so that it can stand anywhere, even inside a `lambda`."""

    def __init__(self, unit: Unit, outlined: Callable[[n.Expression], Code]) -> None:
        super().__init__(unit.context)
        self._calls, self._outlined = unit.calls, outlined

    def amended(self, node: n.Amend) -> Code:
        return self._outlined(node)

    def call(self, node: n.Call) -> Code:
        self._calls[node.name] = None
        return super().call(node)


def _for(outcome: Code, weight: str, states: Code) -> Code:
    if len(outcome.flat) > len(states.flat):
        return p.affix("for ", outcome, f", {weight} in {states.flat}")
    return p.affix(f"for {outcome.flat}, {weight} in ", states)


class FunctionWriter:
    def __init__(self, unit: Unit, where: str) -> None:
        self.unit, self.flow, self.where = unit, unit.flow, where
        self.w = _Values(unit, self.outlined)
        self.d = DistributionWriter(self.w, unit.flow)
        self._states: dict[s.States, str] = {}
        self._read: frozenset[n.Variable] = frozenset()
        self._names: dict[str, str] = {}

    # Functions of their own

    def helper(
        self,
        purpose: str,
        variables: Iterable[n.Variable],
        returns: str,
        write: Callable[[FunctionWriter], list[Statement]],
        remembered: bool = True,
    ) -> str:
        """Defines a function of some variables, and gives its name."""
        given = list(variables)
        name = self.w.names.fresh(f"{self.unit.name}_{purpose}")
        inner = FunctionWriter(self.unit, self.where)
        heads = [p.atom(f"{inner.d.name(variable)}: {self.annotation(variable)}") for variable in given]
        lines: list[Statement] = [REMEMBERED] if remembered and self.flow.held.isdisjoint(given) else []
        self.unit.helpers.append(lines)
        lines.append(definition(name, heads, returns, write(inner)))
        return name

    def outlined(self, node: n.Expression) -> Code:
        """A call of a new function, memoised by what it reads, for its value or, if random, its odds."""
        random, annotation = self.flow.is_random(node), self.w.names.annotation(node.type)
        for inner in walk.descendants(node):
            if isinstance(inner, n.Local):
                self.flow.types.setdefault(inner.variable, inner.type)
        node, standing_for = coarsen_keys(node, self.flow) if random else (node, {})

        def write(inner: FunctionWriter) -> list[Statement]:
            if not random:
                name = inner.w.fresh("value")
                return [*inner.assigned(name, node, node.type), f"return {name}"]
            return amended_odds(inner.d, node) if isinstance(node, n.Amend) else inner.d.returned(node)

        variables = self.flow.in_order(self.flow.facts.free(node))
        name = self.helper(self._purpose(), variables, odds_type(annotation) if random else annotation, write)
        return p.call(
            name,
            *(
                self.w.code(standing_for[each]) if each in standing_for else p.atom(self.d.name(each))
                for each in variables
            ),
        )

    def shared(self, node: n.Expression) -> Code:
        """Its odds; by a function of their own, if they take some finding and many calls will share them."""
        sources = sum(map(rolls_itself, walk.descendants(node)))
        plain = self.flow.held.isdisjoint(self.flow.facts.free(node))
        if sources > 1 and plain and coarsen_keys(node, self.flow)[1]:
            return self.outlined(node)
        return self.d.odds(node)

    def _arguments(self, variables: Iterable[n.Variable]) -> list[Code]:
        return [p.atom(self.d.name(variable)) for variable in variables]

    def _purpose(self) -> str:
        return self.where.partition(".")[2] or "part"

    def assigned(self, name: str, node: n.Expression, type: t.Type) -> list[Statement]:
        lines = assignment(self.w, name, node, type)
        lines = [*self.w.take_prelude(), *lines]
        return lines[1:] if lines[0] == "" else lines

    # Names and types

    def annotation(self, variable: n.Variable) -> str:
        if variable == _PLACES:
            return "exact.Places"
        annotation = self.w.names.annotation(self.flow.types[variable])
        return odds_type(annotation) if variable in self.flow.held else annotation

    def _outcome_type(self, states: s.States) -> str:
        annotations = ", ".join(map(self.annotation, states.variables))
        return f"tuple[{annotations or '()'}]" if states.tupled else annotations

    def _outcome(self, states: s.States, wanted: Iterable[n.Variable] | None = None) -> Code:
        """As a value; or, with `wanted`, as the target of a `for`."""
        named = states.variables if wanted is None else set(wanted)
        names = [p.atom(self.d.name(variable) if variable in named else "_") for variable in states.variables]
        return p.tuple_of(names) if states.tupled else names[0]

    def _name(self, stem: str) -> str:
        """One name for the whole function, for what always has the same type."""
        if stem not in self._names:
            self._names[stem] = self.w.fresh(stem)
        return self._names[stem]

    def _define(self, states: s.States, stem: str, code: Code, outcome: str = "") -> Assign:
        name = self._states[states] = self.w.fresh(stem)
        return Assign(name, code, odds_type(outcome or self._outcome_type(states)))

    # Lines

    def block(self, lines: Sequence[Line], places: n.Variable | None = None) -> list[Statement]:
        """With `places`, its last stage tallies by the numbers that they give. See `number_states`."""
        self._read = frozenset().union(*map(self.flow.reads, lines))
        body: list[Statement] = []
        actions = s.plan(lines, self.flow)
        for action in actions:
            match action:
                case s.Fixed(line):
                    body += self._fixed(line)
                case s.Draw(line, target):
                    stem = f"{target.variables[0].name}_odds"
                    body.append(self._define(target, stem, self._draw(line), self._drawn_type(line)))
                case s.Stage():
                    body += self._stage(action, places if places and action is actions[-2] else None)
                case s.Passes():
                    body += self._passes(action)
                case s.Answer(states, line):
                    odds, last = self._states[states], body[-1]
                    if line is not None:
                        body.append(p.returning(self._of_one(states, line)))
                    elif isinstance(last, Assign) and last.target == odds:
                        body[-1] = p.returning(last.value)
                    else:
                        body.append(f"return {odds}")
                case _:
                    assert_never(action)
        return body

    def _fixed(self, line: Let | Hold | Guard | Yield | Return) -> list[Statement]:
        if isinstance(line, Yield):
            return [p.returning(exact("certain", self._outcome(s.States(line.variables, line.tupled))))]
        self.where = line.where
        if isinstance(line, Return):
            return self.d.returned(line.value, self.shared)
        if isinstance(line, Let):
            name = self.d.name(line.target) if line.target in self._read else self.w.unused(line.target.name)
            return self.assigned(name, line.value, self.flow.types[line.target])
        return [self._line(line, in_loop=False)]

    def _line(self, line: Let | Hold | Guard, in_loop: bool = True) -> Statement:
        self.where = line.where
        if isinstance(line, Guard):
            assert isinstance(line.failure, n.Fail)
            return p.when(
                p.negated(self.w.code(line.condition)), p.affix("raise ", self.w.error(line.failure))
            )
        code = self._draw(line, in_loop) if isinstance(line, Hold) else self.w.code(line.value)
        if line.target not in self._read:
            return Assign("_", code)
        annotation, name = self.annotation(line.target), self.d.name(line.target)
        return Assign(name, code, "" if annotation in _INFERRED else annotation)

    def _draw(self, line: Let | Hold | Read, in_loop: bool = False) -> Code:
        """In a loop, all but the simplest are memoised, as many states tend to roll alike."""
        self.where = line.where
        if isinstance(line, Read):
            if not in_loop:
                return self.d.read(line)
            variables, returns = self.flow.in_order(self.flow.reads(line)), odds_type(self._drawn_type(line))
            name = self.helper(
                self._purpose(), variables, returns, lambda inner: [p.returning(inner.d.read(line))]
            )
            return p.call(name, *self._arguments(variables))
        node = line.value
        if self.is_looked_up(node) or (in_loop and self._chooses_a_call(node)):
            return self.d.odds(node)
        return self.outlined(node) if in_loop else self.shared(node)

    def is_looked_up(self, node: n.Expression) -> bool:
        """Whether a memo of its odds would add nothing to those of what it calls."""
        dice = node.operands[0] if isinstance(node, n.Apply) and node.operation == "total" else node
        is_dice = isinstance(dice, n.Apply) and dice.operation == "dice"
        direct = is_dice or isinstance(node, n.Call | n.Local)
        return direct and not any(map(self.flow.is_random, walk.children(dice)))

    def _chooses_a_call(self, node: n.Expression) -> bool:
        if not isinstance(node, n.Cases) or any(self.flow.is_random(each.test) for each in node.branches):
            return False
        values = [*(each.value for each in node.branches), node.otherwise]
        return all(self.flow.is_random(value) and self.is_looked_up(value) for value in values)

    def _drawn_type(self, line: Let | Read) -> str:
        if isinstance(line, Let):
            return self.annotation(line.target)
        are_whole = line.folds != "unordered" and set(line.folds) <= {"sum"}
        return "tuple[int, ...]" if are_whole else self._outcome_type(s.States(line.targets, True))

    def _stage(self, stage: s.Stage, places: n.Variable | None) -> list[Statement]:
        w, target = self.w, stage.target
        wanted = frozenset(target.variables).union(*map(self.flow.reads, stage.lines))
        self._read |= wanted
        bound = [variable.name for line in stage.lines for variable in binds(line)]
        stem = bound[-1] if bound else "live"
        match stage:
            case s.Stage(
                (s.States(tupled=False) as source,), (Let(only, value, where),), s.States(kept, False)
            ):
                if kept == (only,) and places is None:
                    return [self._define(target, f"{stem}_odds", self._of_one(source, Return(value, where)))]
            case s.Stage((left, right), ()) if places is None:
                if wanted == {*left.variables, *right.variables}:
                    return [self._define(target, f"after_{stem}", self._product(left, right, target))]
        tally = w.fresh(f"{stem}_tally")
        outcome = "object" if places else self._outcome_type(target)
        start = [Assign(tally, p.atom("{}"), f"dict[{outcome}, int]")]
        scales = [w.fresh("scale") for line in stage.lines if s.draws(line, self.flow)]
        start += [Assign(scale, exact("Scale", p.atom(tally))) for scale in scales]
        first, *others = stage.sources
        pattern, states = self._outcome(first, wanted), exact("states", p.atom(self._states[first]))
        for other in others:
            pattern = p.tuple_of([pattern, self._outcome(other, wanted)])
            states = exact("crossed", states, p.atom(self._states[other]))
        body = self._in_each_state(stage, tally, scales, wanted, places)
        loop = Block(_for(pattern, self._name("weight"), states), body)
        if not stage.is_read:
            return [*start, loop]
        totals = [f"{self._states[source]}.total" for source in stage.sources]
        total = p.atom(" * ".join([*totals, *(f"{scale}.common" for scale in scales[:-1])]))
        self._states[target] = w.fresh(f"after_{stem}")
        found = p.call(f"{scales[-1]}.over", total) if scales else exact("tallied", p.atom(tally), total)
        return [*start, loop, Assign(self._states[target], found)]

    def _product(self, left: s.States, right: s.States, target: s.States) -> Code:
        """Of two distributions that are kept whole, so that no two pairs of states merge."""
        first, second, weight, ways = (
            self._states[left],
            self._states[right],
            *map(self._name, ("weight", "ways")),
        )
        loops = [
            _for(self._outcome(left), weight, exact("to_cross", p.atom(first), p.atom(second))),
            _for(self._outcome(right), ways, p.call(f"{second}.weights.items")),
        ]
        weights = (
            f"{{{self._outcome(target).flat}: {weight} * {ways} {' '.join(each.flat for each in loops)}}}"
        )
        return exact("Weights", p.atom(weights), p.atom(f"{first}.total * {second}.total"))

    def _in_each_state(
        self,
        stage: s.Stage,
        tally: str,
        scales: Sequence[str],
        wanted: frozenset[n.Variable],
        places: n.Variable | None,
    ) -> list[Statement]:
        """Each roll has a scale of its own, so its share is worked out once for all the rolls inside it."""
        body: list[Statement] = []
        inside, weight, depth = body, self._name("weight"), 0
        last = next((line for line in reversed(stage.lines) if s.draws(line, self.flow)), None)
        few = isinstance(last, Let) and self._has_few_values(self.flow.types[last.target])
        for line in stage.lines:
            if isinstance(line, Hold | Guard) or (isinstance(line, Let) and not s.draws(line, self.flow)):
                inside.append(self._line(line))
                continue
            drawn = s.States(binds(line), isinstance(line, Read))
            code = self._draw(line, in_loop=True)
            inside.append(
                self._define(drawn, f"{drawn.variables[0].name}_odds", code, self._drawn_type(line))
            )
            odds, scale, depth = self._states[drawn], scales[depth], depth + 1
            share, ways = (
                self._name(stem if line is last else f"{stem}_{depth}") for stem in ("share", "ways")
            )
            if line is last and not few:
                inside.append(f"{share} = {scale}.share({weight}, {odds})")
            else:
                inside.append(f"{share} = {weight} * {scale}[{odds}.total]")
            weight = f"{share} * {ways}"
            pays = few and line is not last
            outcomes = exact("states", p.atom(odds)) if pays else p.call(f"{odds}.weights.items")
            nested: list[Statement] = []
            inside.append(Block(_for(self._outcome(drawn, wanted), ways, outcomes), nested))
            inside = nested
        key = self._outcome(stage.target)
        if stage.target.tupled:
            name = self.w.fresh("state")
            inside.append(p.affix(f"{name} = ", key))
            key = p.atom(name)
        if places:
            name, numbers = self.w.fresh("place"), self.d.name(places)
            inside.append(f"{name} = {numbers}.known.get({key.flat}) or {numbers}.new({key.flat})")
            key = p.atom(name)
        inside.append(f"{tally}[{key.flat}] = {tally}.get({key.flat}, 0) + {weight}")
        return body

    def _has_few_values(self, type: t.Type) -> bool:
        kind = self.unit.context.lowered.definition(type.name) if isinstance(type, t.KindType) else None
        return type is t.FLAG or (isinstance(kind, n.Kind) and len(kind.members) <= _FEW_MEMBERS)

    def _passes(self, passes: s.Passes) -> list[Statement]:
        w, loop, others = self.w, passes.loop, passes.others
        self.where, lines = loop.where, list[Statement]()
        if passes.fixed_start:
            lines.append(self._define(passes.start, "start", exact("certain", self._outcome(passes.start))))
        read = self.flow.read_inside(loop)
        for each in loop.carried:
            # In the loop's own functions the step can have its old name, unless its old value is needed too.
            if each.before not in read and each.before not in others:
                w.locals.setdefault(each.inside, self.d.name(each.before))
        state = [*(each.inside for each in loop.carried), *others]
        names = [self.d.name(variable) for variable in state]
        rolls = loop.until is not None and self.flow.is_random(loop.until)
        by_item = loop.item is not None or rolls
        given = [self.d.name(loop.item) if loop.item else "_", *names] if by_item else names

        body = [*loop.body[:-1], Yield((*(each.end for each in loop.carried), *others), passes.start.tupled)]
        variables = self.flow.in_order(self.flow.read_from_above(body))
        returns = odds_type(self._outcome_type(s.States(tuple(state), passes.start.tupled)))
        places = _PLACES if not by_item and s.number_states(body, self.flow) else None
        if places:
            variables, returns = [*variables, places], odds_type("object")
        name = self.helper(
            "pass", variables, returns, lambda inner: inner.block(body, places), remembered=rolls
        )
        one_pass = p.call(name, *self._arguments(variables))
        if not (by_item or places):
            one_pass = p.call(f"{self.d.name(_PLACES)}.of", one_pass)
        until = p.atom("None")
        if loop.until is not None:
            until = function_of(given, (self.d.odds if by_item else self.w.code)(loop.until))
        insides = {each.after: each.inside for each in loop.carried}
        kept = [p.number(state.index(insides.get(each, each))) for each in passes.target.variables]

        over = self.w.code(loop.over)
        counted = over if loop.item else exact("passes", over, p.string(loop.where))
        details = (
            p.call("range", counted) if rolls and not loop.item else counted,
            function_of(given if by_item else [self.d.name(_PLACES), *given], one_pass),
            until,
            p.tuple_of(kept),
        )
        function = "repeat_for" if by_item else "repeat" if passes.start.tupled else "repeat_step"
        start = p.atom(self._states[passes.start])
        if self.flow.facts.free(loop.over).isdisjoint(others):
            code = exact(function, start, *details)
        else:
            run = function_of(
                [self._name("group"), over.flat], exact(function, p.atom(self._name("group")), *details)
            )
            code = exact("by_group", start, function_of(names, over), run)
        if not passes.target.variables:
            return [*lines, Assign("_", code)]
        return [*lines, self._define(passes.target, "after_repeat", code)]

    def _of_one(self, states: s.States, line: Return) -> Code:
        """The odds of an expression, where the states are those of a single step."""
        self.where = line.where
        random = self.flow.is_random(line.value)
        name = self.d.name(states.variables[0])
        body = self.d.odds(line.value) if random else self.w.code(line.value)
        return method(p.atom(self._states[states]), "then" if random else "map", function_of([name], body))
