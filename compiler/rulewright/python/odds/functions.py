"""A function's plan -> the Python functions that find its distribution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.python import printer as p
from rulewright.python.odds import stages as s
from rulewright.python.odds.distributions import exact, function_of, odds_type
from rulewright.python.odds.lines import (
    Flow,
    Guard,
    Hold,
    Let,
    Line,
    Loop,
    Read,
    Return,
    Yield,
    lines_of,
)
from rulewright.python.odds.loops import StageWriter
from rulewright.python.odds.records import comes_in_rows
from rulewright.python.odds.rewrites import rewrite
from rulewright.python.odds.values import only_passes_on
from rulewright.python.odds.writer import PLACES, REMEMBERED, FunctionWriter, Unit
from rulewright.python.printer import Assign, Statement
from rulewright.python.signatures import definition, parameters, payment


def function_odds(unit: Unit, function: n.Function) -> list[Statement]:
    writer, names = FunctionWriter(unit, function.name), unit.context.names
    given = parameters(writer.w, function)
    lines = rewrite(lines_of(function, unit.flow), unit.flow)
    body = _block(writer, lines)
    returns = odds_type(names.annotation(function.result_type))
    written = definition(names.private(function.name), given, returns, [*payment(function), *body])
    is_relay = not function.body and writer.is_looked_up(function.result) and only_passes_on(function)
    if is_relay:
        return [written]
    in_rows = comes_in_rows(walk.without_notes(function.result), unit.flow)
    is_long = in_rows and not _has_few_outcomes(lines, unit.flow)
    return ["@exact.remembered_if_wanted" if is_long else REMEMBERED, written]


def _has_few_outcomes(lines: Sequence[Line], flow: Flow) -> bool:
    rolled = [line for line in lines if isinstance(line, Loop | Read) or _has_own_dice(line, flow)]
    return len(rolled) == 1 and s.has_few_values(rolled[0], flow)


def _has_own_dice(line: Line, flow: Flow) -> bool:
    return isinstance(line, Let | Hold | Return) and flow.facts.rolls(line.value)


def _block(
    f: FunctionWriter, lines: Sequence[Line], places: n.Variable | None = None, is_pass: bool = False
) -> list[Statement]:
    """With `places`, its last stage tallies by the numbers that they give. See `number_states`."""
    f.read = frozenset().union(*map(f.flow.reads, lines))
    body: list[Statement] = []
    actions = s.plan(lines, f.flow)
    for action in actions:
        match action:
            case s.Fixed(line):
                body += _fixed(f, line)
            case s.Draw(line, target):
                body.append(f.define(target, f.odds_stem(line), f.draw(line), f.drawn_type(line)))
                if is_pass and isinstance(line, Read) and line.folds == "fields":
                    f.recurring[target] = f.drawn_type(line)
            case s.Stage():
                body += StageWriter(f, action, places if places and action is actions[-2] else None).written()
            case s.Passes():
                body += _passes(f, action)
            case s.Answer(states, last):
                if last is None:
                    return f.answered(body, states)
                body.append(p.returning(f.of_one(states, last)))
            case _:
                assert_never(action)
    return body


def _fixed(f: FunctionWriter, line: Let | Hold | Guard | Yield | Return) -> list[Statement]:
    if isinstance(line, Yield):
        return [p.returning(exact("certain", f.outcome(s.States(line.variables, line.tupled))))]
    f.where = line.where
    if isinstance(line, Return):
        return f.d.returned(line.value, f.shared)
    if isinstance(line, Let):
        name = f.d.name(line.target) if line.target in f.read else f.w.unused(line.target.name)
        return f.assigned(name, line.value, f.flow.types[line.target])
    return [f.line(line, in_loop=False)]


def _passes(f: FunctionWriter, passes: s.Passes) -> list[Statement]:
    w, loop, others = f.w, passes.loop, passes.others
    f.where, lines = loop.where, list[Statement]()
    if passes.fixed_start:
        lines.append(f.define(passes.start, "start", exact("certain", f.outcome(passes.start))))
    read = f.flow.read_inside(loop)
    for each in loop.carried:
        # In the loop's own functions the step can have its old name, unless its old value is needed too.
        if each.before not in read and each.before not in others:
            w.locals.setdefault(each.inside, f.d.name(each.before))
    state = [*(each.inside for each in loop.carried), *others]
    names = [f.d.name(variable) for variable in state]
    rolls = loop.until is not None and f.flow.is_random(loop.until)
    by_item = loop.item is not None or rolls
    given = [f.d.name(loop.item) if loop.item else "_", *names] if by_item else names

    body = [*loop.body[:-1], Yield((*(each.end for each in loop.carried), *others), passes.start.tupled)]
    variables = f.flow.in_order(f.flow.read_from_above(body))
    returns = odds_type(f.outcome_type(s.States(tuple(state), passes.start.tupled)))
    places = PLACES if not by_item and s.number_states(body, f.flow) else None
    if places:
        variables, returns = [*variables, places], odds_type("object")

    def write(inner: FunctionWriter) -> list[Statement]:
        written = _block(inner, body, places, is_pass=True)
        if inner.recurring and loop.item and loop.until is None:  # other calls are likely to end alike
            f.recurring[passes.target] = f.outcome_type(passes.target)
        return written

    name = f.helper("pass", variables, returns, write, REMEMBERED if rolls else "")
    one_pass = p.call(name, *f.arguments(variables))
    if not (by_item or places):
        one_pass = p.call(f"{f.d.name(PLACES)}.of", one_pass)
    until = p.atom("None")
    if loop.until is not None:
        until = function_of(given, (f.d.odds if by_item else f.w.code)(loop.until))
    insides = {each.after: each.inside for each in loop.carried}
    kept = [p.number(state.index(insides.get(each, each))) for each in passes.target.variables]

    over = f.w.code(loop.over)
    counted = over if loop.item else exact("passes", over, p.string(loop.where))
    details = (
        p.call("range", counted) if rolls and not loop.item else counted,
        function_of(given if by_item else [f.d.name(PLACES), *given], one_pass),
        until,
        p.tuple_of(kept),
    )
    function = "repeat_for" if by_item else "repeat" if passes.start.tupled else "repeat_step"
    start = p.atom(f.states[passes.start])
    if f.flow.facts.free(loop.over).isdisjoint(others):
        code = exact(function, start, *details)
    else:
        run = function_of([f.name("group"), over.flat], exact(function, p.atom(f.name("group")), *details))
        code = exact("by_group", start, function_of(names, over), run)
    if not passes.target.variables:
        return [*lines, Assign("_", code)]
    return [*lines, f.define(passes.target, "after_repeat", code)]
