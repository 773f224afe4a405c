"""A rule's steps -> the body of a function."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import assert_never

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.walk import descendants, statement_expressions, statements
from rulewright.python import facts, tracing
from rulewright.python import printer as p
from rulewright.python.amendments import assignment, branches, is_worth_statements
from rulewright.python.checks import check_call
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.printer import Block, Code, Statement
from rulewright.python.scope import Form
from rulewright.python.work import HEAVY

_FEW_PASSES = 100


class RuleWriter:
    def __init__(self, w: ExpressionWriter, rule: b.Rule) -> None:
        assert rule.result is not None
        self.w = w
        self.rule = rule
        self.result = rule.result
        lines = list(statements(rule.body))
        roots = [*(part for line in lines for part in statement_expressions(line)), rule.result]
        self.read = {node.variable.key for node in descendants(*roots) if isinstance(node, e.Local)}
        self.read_by_the_die = facts.pools_read_by_the_die(*roots)
        self.rebound = {line.variable.key for line in lines if isinstance(line, b.Step) and line.rebinds}
        self.bound: set[str] = set()

    def body(self) -> list[Statement]:
        w, rule = self.w, self.rule
        for key in self.rebound:
            w.bounds.pop(key, None)
            w.declared.pop(key, None)
        lines: list[Statement] = []
        if w.traced:
            w.words.read(w.context.english, rule)
            lines.append("trace.enter()")
        lines += tracing.by_patches(w, [rule.origin.patch])
        if w.traced and rule.origin.patch:
            lines.append("trace.settle()")
        lines += self._statements(rule.body)
        w.where = f"{rule.name}.result"
        lines += tracing.at(w, self.result)
        last = returning(w, self.result, rule.result_type, rule if w.traced else None)
        return [*lines, *w.take_prelude(), *last]

    def _statements(self, body: Iterable[b.Statement]) -> list[Statement]:
        w = self.w
        lines: list[Statement] = []
        for statement in body:
            step = f".{statement.variable.name}" if isinstance(statement, b.Step) else ""
            w.where = self.rule.name + step
            lines += tracing.at(w, *statement_expressions(statement))
            lines += tracing.by_patches(w, [statement.patch])
            match statement:
                case b.Step():
                    own = self._step(statement)
                case b.Require(condition):
                    failure = p.affix("raise ", w.failure(statement))
                    own = [Block(p.affix("if ", p.negated(w.code(condition))), [failure])]
                    own += ["trace.settle()"] if w.traced else []
                case b.Repeat():
                    own = self._repeat(statement)
                case _:
                    assert_never(statement)
            lines += [*w.take_prelude(), *own]
        return lines

    def _bind(self, variable: e.Variable) -> str:
        """Two `repeat` blocks may each have a step of one name, and of different types."""
        w, key = self.w, variable.key
        if key not in self.read and (variable.role == "item" or not w.traced):
            w.locals[key] = w.unused(variable.name)
        elif key in self.bound:
            w.locals[key] = w.fresh(variable.name)
        self.bound.add(key)
        w.forms.pop(key, None)
        w.bounds.pop(key, None)
        return w.local(variable)

    def _step(self, step: b.Step) -> list[Statement]:
        w, key = self.w, step.variable.key
        if step.rebinds:
            name, form = w.local(step.variable), w.forms.get(key)
            lines = branches(w, name, step.value, form)
        else:
            name, form = self._bind(step.variable), self._form(step)
            lines = assignment(w, name, step.value, step.type, form)
            w.forms[key] = form
            if key not in self.rebound:
                w.bounds[key] = facts.bounds(step.value, w.context, w.bounds)
        return [*lines, *tracing.step(w, step, name)]

    def _form(self, step: b.Step) -> Form:
        key = step.variable.key
        if step.type is not t.POOL or self.w.traced:
            return None
        if key not in self.read_by_the_die and "usual" not in facts.pools_read_by_the_die(step.value):
            return "total"
        return None if key in self.rebound else self.w.pools.sides_of_step(step.value)

    def _repeat(self, repeat: b.Repeat) -> list[Statement]:
        w, over = self.w, repeat.over
        operations = w.context.work.of_statements((repeat,))
        if isinstance(over, e.Loop):
            passes = w.lists.paid("rt.each", w.lists.sequence(over.items), operations)
            item = self._bind(over.variable)
        else:
            count = facts.whole_constant(over)
            brief = count is not None and count * operations <= HEAVY and not w.in_repeat
            if brief and not any(isinstance(line, b.Repeat) for line in repeat.body):
                passes = p.call("range", w.code(over))
            else:
                passes = w.lists.paid("rt.passes", w.code(over), operations)
            item = "_"
        before, place = w.take_prelude(), w.place
        outer, w.in_repeat = w.in_repeat, True
        body: list[Statement] = []
        if isinstance(over, e.Loop) and over.condition is not None:
            body.append(Block(p.affix("if ", p.negated(w.code(over.condition))), ["continue"]))
        if repeat.until is not None:
            body.append(Block(p.affix("if ", w.code(repeat.until)), ["break"]))
        if w.traced:
            body += ["trace.enter()", *self._statements(repeat.body), "trace.leave_pass()"]
        else:
            body += self._statements(repeat.body)
        w.in_repeat = outer
        after: list[Statement] = ["trace.leave_repeat()"] if w.traced else []
        if isinstance(over, e.Loop) or outer or facts.bounds(over, w.context, w.bounds)[1] > _FEW_PASSES:
            after += [p.call("rt.limited", p.atom(w.local(step)), place) for step in _doubling(repeat, w)]
        return [*before, Block(p.affix(f"for {item} in ", passes), body), *after]


def _doubling(repeat: b.Repeat, w: ExpressionWriter) -> list[e.Variable]:
    """The numbers that a loop hands on, if a call, or adding them together, could double them each pass."""
    steps = [line for line in statements(repeat.body) if isinstance(line, b.Step)]
    numbers = [step for step in steps if isinstance(step.type, t.Whole) and step.type != t.TARGET]
    own = {step.variable.key for step in steps if not step.rebinds}
    unbounded = {s.variable.key for s in numbers if w.bounds.get(s.variable.key, facts.UNBOUNDED)[1] == inf}

    def mentions(step: b.Step) -> int:
        return sum(isinstance(n, e.Local) and n.variable.key in unbounded for n in descendants(step.value))

    calls = any(isinstance(node, e.Call | e.Lookup) for step in numbers for node in descendants(step.value))
    if not calls and all(mentions(step) < 2 for step in numbers):
        return []
    return list(dict.fromkeys(step.variable for step in numbers if step.variable.key not in own))


def returning(
    w: ExpressionWriter, node: e.Expression, declared: t.Type, traced: b.Rule | None = None
) -> list[Statement]:
    """Statements that return a rule's result."""

    def give(code: Code) -> Code:
        return p.affix("return ", tracing.result(w, traced, code) if traced else code)

    if isinstance(node, e.Amended) or (traced and isinstance(node, e.Choice)):
        name = w.fresh("result")
        lines = assignment(w, name, node, t.without_bands(declared))
        result = p.atom(name)
        if not w.fits(node, declared):
            result = check_call(w.names, result, declared, w.where, "The result")
        return [*lines, give(result)]
    if not isinstance(node, e.Choice):
        return [give(w.checked(node, declared, "The result"))]
    cases, otherwise = w.cases(node, lambda value: w.checked(value, declared, "The result"))
    if otherwise is not None and not is_worth_statements(cases, otherwise):
        return [give(p.ternary(*cases[0], otherwise))]
    tests = [Block(p.affix("if ", test), [give(value)]) for test, value in cases]
    return [*tests, give(otherwise) if otherwise else p.affix("raise ", w.no_case())]
