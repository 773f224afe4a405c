"""Lowered expressions -> Python expressions that give their distributions.

The parts of one expression roll dice of their own, so each part's distribution is found alone and they are
then put together. Whatever rolls nothing is written by the resolvers' own writer.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from typing import assert_never

from attrs import evolve

from rulewright.analysis.facts import mentions_of_usual
from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.lowering.expressions import text
from rulewright.lowering.operations import COMPARISONS, KEEPING
from rulewright.python import printer as p
from rulewright.python.odds import records
from rulewright.python.odds.lines import Flow, Read, Reading, is_finite
from rulewright.python.odds.orders import THINNING, Need, Needs, readers
from rulewright.python.odds.readings import any_equal, extreme_or_failure
from rulewright.python.odds.values import QuickWriter
from rulewright.python.operations import is_member
from rulewright.python.printer import Code, Level, Statement
from rulewright.runtime.throws import FAIR_DICE

# These keep a pool or list as a description, so that its outcomes need never be listed.
_LAZY = KEEPING | {"showing", "list", "joined", "total", "faces"}
_FOLDS = frozenset(
    "sum sum_of_fractions length count_true count_dice any all highest lowest highest_die lowest_die".split()  # noqa: SIM905
)
_LONGEST_SUBJECT = 60
_MOST_NESTED = 3  # operands that are rolled, each inside the last
_AS_FUNCTIONS = {"map": "mapped", "then": "followed", "pair": "paired"}


def exact(function: str, *arguments: Code) -> Code:
    return p.call(f"exact.{function}", *arguments)


def odds_type(annotation: str) -> str:
    return f"exact.Weights[{annotation}]"


def method(odds: Code, name: str, *arguments: Code) -> Code:
    if len(odds.flat) > _LONGEST_SUBJECT:
        return exact(_AS_FUNCTIONS[name], odds, *arguments)
    return p.call(f"{odds.tight}.{name}", *arguments)


def function_of(parameters: Sequence[str], body: Code) -> Code:
    if not parameters and body.shape == "list" and not body.items and body.before[:-1].isidentifier():
        return p.atom(body.before[:-1])
    return p.affix(
        f"lambda {', '.join(parameters)}: " if parameters else "lambda: ", body, level=Level.LAMBDA
    )


class DistributionWriter:
    def __init__(self, w: QuickWriter, flow: Flow) -> None:
        """`w` writes an `Amend` as a call of a function, which gives its odds if it is random."""
        self.w = w
        self.flow = flow
        self.rollers: dict[n.Variable, str] = {}  # functions that give a distribution: `usual` and `again`

    def name(self, variable: n.Variable) -> str:
        if variable in self.flow.held and variable not in self.w.locals:
            self.w.locals[variable] = self.w.fresh(f"{variable.name}_odds")
        return self.w.local(variable)

    def returned(
        self, node: n.Expression, write: Callable[[n.Expression], Code] | None = None
    ) -> list[Statement]:
        """Statements that return the distribution, with an `if` for each case that no dice decide."""
        random, lines = self.flow.is_random, list[Statement]()
        if isinstance(node, n.Fail):
            return [p.affix("raise ", self.w.error(node))]
        if isinstance(node, n.Cases) and (random(node) or len(node.branches) > 1):
            for branch in takewhile(lambda branch: not random(branch.test), node.branches):
                lines.append(p.when(self.w.code(branch.test), *self.returned(branch.value, write)))
            if lines:
                return [*lines, *self.returned(_other_cases(node, len(lines)), write)]
        return [p.returning((write or self.odds)(node))]

    def odds(self, node: n.Expression) -> Code:
        if self.flow.is_random(node):
            return self._combined(node) if self._rolls_only_operands(node) else self._source(node)
        if isinstance(node, n.Constant) and isinstance(node.value, bool):
            return p.atom("exact.YES" if node.value else "exact.NO")
        if isinstance(node, n.Apply) and not node.operands:
            return p.atom("exact.EMPTY")
        if isinstance(node, n.Fail):
            return self.w.code(node)
        odds = exact("certain", self.w.code(node))
        is_bare = isinstance(node, n.Make) and not node.arguments and records.is_row(node, self.flow)
        if is_bare or is_member(node) or walk.whole_constant(node) is not None:
            return self.w.constants.named(odds, "certain")
        return odds

    # Expressions that do no more than work out a value from their operands

    def _rolls_only_operands(self, node: n.Expression) -> bool:
        """Whether all its dice are in operands that it always evaluates, and it has no closed form."""
        random = self.flow.is_random
        match node:
            case n.Apply():
                return not (node.rolls or self._has_closed_form(node))
            case n.Logical() | n.Cases() | n.Times() | n.IfPresent():
                picks = isinstance(node, n.Cases) and self._picks(node)
                return not picks and not any(map(random, walk.children(node)[1:]))
            case n.Local() | n.For() | n.Amend() | n.Until():
                return False
            case n.Call():
                return not node.rolls
            case n.Field() | n.Make() | n.Check() | n.Grid() | n.Fail() | n.Noted():
                return True
            case n.Constant() | n.Global() | n.Usual() | n.Statistic():  # never random
                return True
            case _:
                assert_never(node)

    def _has_closed_form(self, node: n.Apply) -> bool:
        """The rewrite `closed_forms`. An operation without one is applied to each outcome of its operands.

        Before:  every way for 40 dice to fall, and then their sum
        After:   the convolution of one die with itself
        """
        random, operation = self.flow.is_random, node.operation
        if "closed_forms" in self.flow.without:
            return False
        if operation in COMPARISONS:
            left, right = node.operands
            return not random(right) and isinstance(left.type, t.Whole) and self._is_source(left)
        if operation == "+":
            return all(random(operand) and is_finite(operand.type) for operand in node.operands)
        match operation, node.operands:
            case ("in", (_, items)) | ("item", (items, _)):
                return self._is_source(items)
            case "kept", (items, action, *_):
                return random(items) and action == text("keep")
            case _, (n.Apply(inner),) if inner in THINNING:
                return False  # the list is listed either way, and then it may be in any order
        return operation in _LAZY or operation in _FOLDS

    def _is_bonus(self, node: n.Expression) -> bool:
        return self.w.is_plain(node) and not self.flow.is_random(node)

    def _picks(self, node: n.Cases) -> bool:
        """Whether it only picks one of two fixed values, by a test that has odds of its own."""
        test, *values = walk.children(node)
        return len(values) == 2 and all(map(_is_fixed, values)) and self._is_source(test)

    def _is_source(self, node: n.Expression) -> bool:
        """Whether it has odds of its own, and is no mere function of its operands' outcomes."""
        return self.flow.is_random(node) and not self._rolls_only_operands(node)

    def _combined(self, node: n.Expression) -> Code:
        drawn: list[tuple[n.Local, str, Code]] = []

        def take_out(part: n.Expression, alone: bool) -> n.Expression:
            """`D6 + 1 >= needed` is one function of the die, rather than two."""
            if not self.flow.is_random(part):
                return part
            if part is node or (alone and self._rolls_only_operands(part)):
                count = sum(map(self.flow.is_random, walk.children(part)))
                if part is node or count == 1:
                    return walk.with_children(part, lambda child: take_out(child, count == 1))
            odds, outcome = self.odds(part), self._outcome_of(part)
            drawn.append((outcome, self.name(outcome.variable), odds))
            return outcome

        rest, needs = take_out(node, True), Needs(self.flow)
        if len(drawn) == 1 and (relabelled := self._relabelled(rest, drawn[0][0], drawn[0][2])):
            return relabelled
        parts = [
            self._as_needed(odds, each.type, partial(needs.within, rest, each.variable))
            for each, _, odds in drawn
        ]
        if len(parts) == 1:
            return self.mapped(parts[0], drawn[0][0].variable, rest)
        function = function_of([name for _, name, _ in drawn], self.w.code(rest))
        return exact("joint", function, *parts) if parts[2:] else method(parts[0], "pair", parts[1], function)

    def mapped(self, odds: Code, outcome: n.Variable, value: n.Expression) -> Code:
        """The odds of a value that rolls nothing, but reads an `outcome` of `odds`."""
        if not records.is_row(value, self.flow):
            return method(odds, "map", function_of([self.name(outcome)], self.w.code(value)))
        kind, facts = records.class_of(value, self.flow), self.flow.facts
        name = self.name(outcome)
        if facts.free(value) <= {outcome} and mentions_of_usual(value) == (0, 0):
            signature = f"({name}: {self.w.names.annotation(self.flow.types[outcome])}) -> exact.Row"
            row = self.w.constants.function("row", signature, records.row(self.w, value, self.flow))
            return exact("shared_records", kind, odds, row)
        if others := records.fields_around(outcome, self.w, value, self.flow):
            return exact("records_around", kind, odds, *others)
        return exact("records", kind, odds, function_of([name], records.row(self.w, value, self.flow)))

    def _relabelled(self, node: n.Expression, outcome: n.Local, odds: Code) -> Code | None:
        """The commonest changes to outcomes, which need no call for each."""
        match node:
            case n.Apply("not", (flag,)) if flag is outcome:
                return exact("negated", odds)
            case n.Apply("+" | "min", (left, right)) if is_finite(left.type) and is_finite(right.type):
                if left is outcome or right is outcome:
                    other = self.w.code(right if left is outcome else left)
                    return exact("shifted" if node.operation == "+" else "capped", odds, other)
        return None

    def _as_needed(self, odds: Code, type: t.Type, need: Callable[[], Need]) -> Code:
        """The odds of an operand whose outcomes are about to be listed. See `forget_order`."""
        if not isinstance(type, t.ListType):
            return odds
        item = self.flow.fresh("item", type.item)
        found = readers(need(), item, self.flow)
        return odds if found is None else self._unordered(odds, item, found)

    def _unordered(self, odds: Code, item: n.Variable, readers: Sequence[n.Expression]) -> Code:
        fields = [reader for reader in readers if not isinstance(reader, n.Local)]
        return exact(
            "unordered", odds, *(function_of([self.w.local(item)], self.w.code(each)) for each in fields)
        )

    def _outcome_of(self, node: n.Expression) -> n.Local:
        match node:
            case n.Local(variable):
                stem = variable.name
            case n.Call(stem):
                pass
            case n.Apply("total", (n.Local(variable),)):
                stem = variable.name
            case n.Apply("total" | "roll_amount"):
                stem = "roll"
            case _:
                stem = "outcome"
        return self.flow.local(self.flow.fresh(stem, node.type))

    def _given(
        self, operands: Sequence[n.Expression], write: Callable[..., Code], parent: n.Expression | None = None
    ) -> Code:
        """Rolls those of some operands that are random, and then `write`s with operands that are not.

        With `parent`, whose operands they are, a list is rolled in no more detail than that needs.
        """

        def listed(at: int) -> Code:
            odds = self.odds(operands[at])
            if parent is None:
                return odds
            return self._as_needed(odds, operands[at].type, lambda: Needs(self.flow).of_children(parent)[at])

        random = [operand for operand in operands if self.flow.is_random(operand)]
        if len(random) > _MOST_NESTED:
            parts = [listed(at) for at, operand in enumerate(operands) if self.flow.is_random(operand)]
            outcomes = [self._outcome_of(operand) for operand in random]
            names, rolled = [self.name(outcome.variable) for outcome in outcomes], iter(outcomes)
            rest = self._given(
                [next(rolled) if self.flow.is_random(each) else each for each in operands], write
            )
            chosen = self.w.fresh("chosen")
            each_way = exact("joint", function_of(names, rest), *parts)
            return method(each_way, "then", function_of([chosen], p.atom(chosen)))
        for index, operand in enumerate(operands):
            if self.flow.is_random(operand):
                odds, outcome = listed(index), self._outcome_of(operand)
                rest = self._given([*operands[:index], outcome, *operands[index + 1 :]], write, parent)
                return method(odds, "then", function_of([self.name(outcome.variable)], rest))
        return write(*operands)

    # Expressions that roll dice themselves, skip some, or have a closed form

    def _source(self, node: n.Expression) -> Code:
        w, odds = self.w, self.odds
        match node:
            case n.Local(variable):
                return (
                    p.call(self.rollers[variable])
                    if variable in self.rollers
                    else p.atom(self.name(variable))
                )
            case n.Apply():
                return self._operation(node)
            case n.Logical():
                return self._logical(node)
            case n.Cases():
                return self._choice(node)
            case n.Call():
                return self._call(node)
            case n.Amend():
                return w.code(node)
            case n.IfPresent(value, variable, then):
                name = w.local(variable)
                converted = p.ternary(p.atom(f"{name} is None"), exact("certain", p.atom("None")), odds(then))
                return method(odds(value), "then", function_of([name], converted))
            case n.Times():
                return self._times("times", node)
            case n.For():
                return self._for(node)
            case n.Until():
                return self._until(node, odds(node.value))
            case _:
                raise ValueError(f"{type(node).__name__} rolls no dice of its own.")

    def _times(self, function: str, node: n.Times) -> Code:
        def write(count: n.Expression) -> Code:
            return exact(
                function, self.w.code(count), function_of([], self.odds(node.item)), p.string(node.where)
            )

        return self._given([node.count], write)

    def _until(self, node: n.Until, tries: Code) -> Code:
        self.flow.types[node.variable] = node.type
        holds = function_of([self.w.local(node.variable)], self.odds(node.condition))
        return exact("until", tries, holds, p.string(node.where))

    def _operation(self, node: n.Apply) -> Code:
        code, odds, operation = self.w.code, self.odds, node.operation
        match operation, node.operands:
            case "dice", _:
                return self._dice("dice", node)
            case "total", (n.Apply("dice", (n.Constant(1), n.Constant(int(sides)))),) if sides in FAIR_DICE:
                return p.atom(f"exact.FAIR_DICE[{sides}]")
            case "total", (n.Apply("dice") as dice,):
                return self._dice("roll", dice)
            case "total", (n.Apply(keeping, (n.Apply("dice") as dice, count)),) if keeping in KEEPING:
                how = list(map(p.string, keeping.split("_")))
                return self._dice("roll_some", dice, count, rest=lambda some: [*how, some])
            case "total", (n.Apply("reroll", (n.Apply("dice") as dice, *limits)),):
                return self._dice("roll_again", dice, *limits, rest=_faces)
            case "total" | "faces", (pool,):
                return exact("total" if operation == "total" else "dice_in", odds(pool))
            case "roll_amount", amount:
                return self._given(
                    amount, lambda amount: exact(operation, code(amount), p.string(node.where))
                )
            case "showing" | "reroll", (pool, *limits):
                return self._given(
                    limits, lambda *ends: exact(operation, odds(pool), *_faces(*map(code, ends)))
                )
            case _, (pool, count) if operation in KEEPING:
                how = list(map(p.string, operation.split("_")))
                return self._given([count], lambda count: exact("keep", odds(pool), *how, code(count)))
            case _, (left, right) if operation in COMPARISONS:
                return exact("compare", odds(left), p.string(operation), code(right))
            case "+", (n.Apply("+", (first, second) as both), right) if any(map(self._is_bonus, both)):
                bonus, left = (second, first) if self.flow.is_random(first) else (first, second)
                return exact("plus", odds(left), odds(right), code(bonus))
            case "+", (left, right):
                return exact("plus", odds(left), odds(right))
            case "draw", operands:
                where = p.string(node.where)
                return self._given(operands, lambda *given: exact("draw", *map(code, given), where), node)
            case "item", (items, place):
                where = p.string(node.where)
                return self._given([place], lambda place: exact("item", odds(items), code(place), where))
            case "kept", (items, _, end, count):
                return self._given(
                    [count], lambda count: exact("keep_items", odds(items), code(end), code(count))
                )
            case "in", (wanted, items):
                outcome = self._outcome_of(wanted)
                is_there = odds(any_equal(evolve(node, operands=(outcome, items)), self.flow))
                return method(odds(wanted), "then", function_of([self.name(outcome.variable)], is_there))
            case "list", (only,):
                return exact("single", odds(only))
            case "list" | "joined", parts:
                lists = parts if operation == "joined" else [evolve(node, operands=(item,)) for item in parts]
                return exact("joined", p.listing("[", map(odds, lists), "]"))
            case _, (items,) if operation in _FOLDS:
                return self._fold(node, items)
            case _:
                raise ValueError(f"`{operation}` rolls dice, but nothing finds its odds.")

    def _dice(
        self, function: str, dice: n.Apply, *more: n.Expression, rest: Callable[..., list[Code]] = list
    ) -> Code:
        """`rest` gives the arguments that follow the dice, from the code of `more`."""

        def write(*operands: n.Expression) -> Code:
            count, sides, *others = map(self.w.code, operands)
            few = (walk.whole_constant(operands[0]) or 100) < 100
            return exact(function, count, sides, *rest(*others), *([] if few else [p.string(dice.where)]))

        return self._given([*dice.operands, *more], write)

    def _call(self, node: n.Call) -> Code:
        """An argument's bands are checked as the call is made."""
        given = walk.children(node)

        def write(*values: n.Expression) -> Code:
            arguments = tuple(
                n.Argument(
                    each.name, evolve(each.value, value=value) if isinstance(each.value, n.Check) else value
                )
                for each, value in zip(node.arguments, values, strict=True)
            )
            return self.w.code(evolve(node, arguments=arguments, rolls=False))

        unchecked = [each.value if isinstance(each, n.Check) else each for each in given]
        return self._given(unchecked, write, node)

    def _logical(self, node: n.Logical) -> Code:
        if self.flow.is_random(node.left):
            function = "both" if node.operator == "and" else "either"
            return exact(function, self.odds(node.left), function_of([], self.odds(node.right)))
        if node.operator == "and":
            return p.ternary(self.w.code(node.left), self.odds(node.right), p.atom("exact.NO"))
        return p.ternary(self.w.code(node.left), p.atom("exact.YES"), self.odds(node.right))

    def _choice(self, node: n.Cases) -> Code:
        test, rest = node.branches[0].test, _other_cases(node, 1)
        if self._picks(node):
            return exact(_choosing("pick", node), self.odds(test), *map(self.w.code, walk.children(node)[1:]))
        random = self.flow.is_random(test)
        holds, value = self.odds(test) if random else self.w.code(test), node.branches[0].value
        if random and _is_fixed(value):
            return self._settled(holds, value, rest)
        then, otherwise = self.odds(value), self.odds(rest)
        if random:
            return exact("choose", holds, function_of([], then), function_of([], otherwise))
        return p.ternary(holds, then, otherwise)

    def _settled(self, holds: Code, value: n.Expression, rest: n.Expression) -> Code:
        """The `rest` is not reached if the test is sure to be passed."""
        flag = self.w.fresh("test")
        may_fail = p.atom(f"False in ({flag} := {holds.flat}).weights")
        mixed = exact(_choosing("settle", rest), p.atom(flag), self.w.code(value), self.odds(rest))
        return p.ternary(may_fail, mixed, self.odds(value))

    def _fold(self, node: n.Apply, items: n.Expression) -> Code:
        operation = node.operation
        is_whole_sum = operation == "count_true" or (operation == "sum" and is_finite(node.type))
        if is_whole_sum and isinstance(items, n.Times) and self._is_source(items):
            return self._times("sum_of_times", items)
        odds = self.odds(items)
        if operation in ("count_dice", "count_true", "length"):
            return exact({"count_true": "sum_of", "length": "length_of"}.get(operation, operation), odds)
        if operation == "sum_of_fractions" or (operation == "sum" and items.type != t.ListType(t.TARGET)):
            return exact("sum_of_fractions" if isinstance(node.type, t.Fractional) else "sum_of", odds)
        if operation in ("highest_die", "lowest_die"):
            odds = exact("extreme_die", odds, p.string(operation.removesuffix("_die")))
            if not node.fails:
                return odds
            outcome = self.flow.local(self.flow.fresh("die", t.NUMBER))
            answer = extreme_or_failure(node, outcome)
        else:
            function = {"highest": "max", "lowest": "min"}.get(operation, operation)
            odds = exact("boiled_down", odds, p.atom(function))
            outcome = self.flow.local(self.flow.fresh("items", items.type))
            answer = evolve(node, operands=(outcome,))
        return method(odds, "map", function_of([self.name(outcome.variable)], self.w.code(answer)))

    def _for(self, node: n.For) -> Code:
        loop, *loops = node.loops
        part: n.Expression = (
            evolve(node, loops=tuple(loops)) if loops else n.Apply("list", (node.item,), type=node.type)
        )
        if loop.condition is not None:
            part = n.Cases(
                (n.Branch(loop.condition, part),), n.Apply("list", (), type=node.type), type=node.type
            )
        assert isinstance(loop.items.type, t.ListType)
        self.flow.types[loop.variable] = loop.items.type.item
        random = self.flow.is_random(loop.items)
        over = self.odds(loop.items) if random else self.w.code(loop.items)
        return exact(
            "each" if random else "for_each",
            over,
            function_of([self.w.local(loop.variable)], self.odds(part)),
        )

    def read(self, line: Read) -> Code:
        if line.folds == "unordered":
            tried = line.value.value if isinstance(line.value, n.Until) else line.value
            hands = self._unordered(self.odds(tried), line.item, line.scores)
            hands = self._until(line.value, hands) if isinstance(line.value, n.Until) else hands
            return method(hands, "map", p.atom("lambda items: (items,)"))
        assert line.folds != "fields"
        odds, item = self.odds(line.value), self.w.local(line.item)
        scores = [function_of([item], self.w.code(score)) for score in line.scores]
        if set(line.folds) == {"sum"}:
            return exact("tallies", odds, *scores)
        if scores:
            pairs = zip(map(p.string, line.folds), scores, strict=True)
            return exact("measures", odds, *(p.tuple_of(list(pair)) for pair in pairs))
        self.flow.held.add(line.item)
        return exact("read", odds, *(self._reading(reading, item) for reading in line.readings))

    def _reading(self, reading: Reading, pool: str) -> Code:
        details = [p.string(reading.statistic)]
        if not isinstance(reading.part, n.Local):
            details.append(function_of([pool], self.odds(reading.part)))
        if reading.cap is not None:
            details.append(p.affix("cap=", p.number(reading.cap)))
        return exact("Reading", *details)


def _is_fixed(node: n.Expression) -> bool:
    return isinstance(node, n.Constant | n.Global)


def _choosing(function: str, node: n.Expression) -> str:
    """Names its memoised form for a kind: few such choices differ, and a member is equal to nothing else."""
    return f"{function}_member" if isinstance(node.type, t.KindType) else function


def _faces(*limits: Code) -> list[Code]:
    return [exact("between" if limits[1:] else "exactly", *limits)]


def _other_cases(node: n.Cases, done: int) -> n.Expression:
    return evolve(node, branches=node.branches[done:]) if node.branches[done:] else node.otherwise
