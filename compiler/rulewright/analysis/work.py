"""Where generated code must count its work, so that no roll runs for ever and ordinary ones pay nothing.

Straight-line code and short loops are not counted as they run. A loop of unknown length pays for its
passes, and a rule whose calls fan out pays as it starts. Each payment lets the runtime check its limits.
A rule that could not reach them, whatever it is given, runs with no budget at all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import inf, prod
from typing import NamedTuple

from rulewright.analysis.dependencies import Dependencies
from rulewright.analysis.intervals import Intervals, Place, applies_to_each_member, band_of
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.identity import once_each
from rulewright.checking.walk import (
    body_expressions,
    children,
    descendants,
    inputs_of,
    logic_of,
    statement_expressions,
    statements,
)
from rulewright.runtime.limits import MOST_DICE, MOST_ITEMS, MOST_WORK
from rulewright.runtime.tries import QUICK_TRIES

HEAVY = 2_000  # operations that may run without a payment
MOST_CHARGED = 200  # at once: the estimates count every branch, and most branches are not taken
_LIGHT_BODY = 40
_USUAL_LENGTH = 25
_DEEP = 40
_FEW_OPERATIONS = 400  # too few to make a number that is too long to print, or a value too deep
_WORTH_A_MEMO = 150  # operations
_DEEPEST_MEMO = 16  # calls within calls: each memo takes a level or two of Python's recursion limit


class Load(NamedTuple):
    operations: int  # what its callers must reckon with
    pays: bool  # as it starts
    depth: int
    needs_budget: bool
    loops: bool = False  # it or a rule that it calls
    repeats: bool = False  # likewise, by a `repeat`


def is_sizeable(type: t.Type) -> bool:
    """Whether a value of this type can be of any size."""
    type = t.present(type)
    return type in (t.TEXT, t.EFFECT, t.SPECIAL) or isinstance(type, t.ListType | t.RecordType)


def _item_of(type: t.Type) -> t.Type:
    type = t.present(type)
    return t.present(type.item) if isinstance(type, t.ListType) else type


def _goes_through(node: e.Expression) -> bool:
    """Whether it reads the whole of a list, pool or text that was made elsewhere, and may be long."""
    match node:
        case e.BuiltIn("count", (items,)) if items.type != t.ListType(t.FLAG):
            return False
        case e.Compare(right=e.Constant()) | e.Convert("present" | "total"):
            return False
        case e.Has(bearer) | e.Sources(bearer):
            return not isinstance(bearer.type, t.RecordType)
        case e.Call() | e.Lookup() | e.Field() | e.Choice() | e.Amended() | e.List():
            return False
    return any(
        (part.type is t.POOL or is_sizeable(part.type))
        and not isinstance(
            part, e.List | e.Text | e.Make | e.Times | e.Comprehension | e.Dice | e.Keep | e.Sift
        )
        for part in children(node)
    )


def _body_of(declaration: b.Declaration) -> tuple[b.Statement, ...]:
    return declaration.body if isinstance(declaration, b.Rule) else ()


def _draws(node: e.Expression) -> bool:
    return isinstance(node, e.BuiltIn) and node.name == "draw"


def _compares_records(node: e.Expression) -> bool:
    if isinstance(node, e.Compare):
        return is_sizeable(node.right.type) and node.right.type is not t.TEXT
    return isinstance(node, e.Contains) and is_sizeable(node.value.type)


@once_each
def _estimates(declaration: b.Declaration) -> dict[tuple[Load | None, ...], tuple[int, Load]]:
    """Those made for any book so far, by the loads of what it needs, which are all that they draw on."""
    return {}


class Work:
    def __init__(self, dependencies: Dependencies, recall: Callable[[str, Callable[[], Load]], Load]) -> None:
        """`recall` gives a rule's or table's load, and is handed the way to estimate it."""
        self._dependencies = dependencies
        self._recall = recall
        self._worst = _WorstCase(self, dependencies)
        self._loads: dict[str, Load] = {}

    def of(self, name: str) -> Load:
        if name not in self._loads:
            for reached in list(self._dependencies.needs_first([name], self._loads.__contains__)):
                self._loads[reached] = self._load(self._dependencies.declarations[reached])
        return self._loads[name]

    def _load(self, declaration: b.Declaration) -> Load:
        if not isinstance(declaration, b.Rule | b.Table):
            return Load(1, False, 0, False)
        return self._recall(declaration.name, lambda: self._new_load(declaration))

    def _new_load(self, declaration: b.Rule | b.Table) -> Load:
        given = tuple(map(self._loads.get, self._dependencies.needs(declaration.name)[0]))
        known = _estimates(declaration)
        if given not in known:
            known[given] = self._estimate(declaration)
        operations, reach = known[given]
        pays = operations > HEAVY
        repeats = reach.repeats or any(isinstance(line, b.Repeat) for line in _body_of(declaration))
        loops = reach.loops or repeats
        needs_budget = reach.needs_budget or operations > _FEW_OPERATIONS
        needs_budget = needs_budget or (loops and self._worst.of(declaration.name) > MOST_WORK)
        return Load(
            _LIGHT_BODY + 1 if pays else operations, pays, reach.depth + 1, needs_budget, loops, repeats
        )

    def _estimate(self, declaration: b.Rule | b.Table) -> tuple[int, Load]:
        """Its operations and its reach."""
        roots = logic_of(declaration)
        if isinstance(declaration, b.Rule):
            operations = self.of_statements(declaration.body)
            operations += self.operations(declaration.result) if declaration.result else 0
        else:
            operations = 3 + min(len(roots) // 10, HEAVY) + max(map(self.operations, roots), default=0)
        return operations, self._reach(*roots)

    def is_worth_memoising(self, name: str) -> bool:
        """Whether it is a rule about records that rolls nothing, and costs more than looking it up would."""
        rule, load = self._dependencies.declarations[name], self.of(name)
        if not isinstance(rule, b.Rule) or rule.rolls or load.depth > _DEEPEST_MEMO:
            return False
        keys = [_item_of(input.type) for input in rule.inputs]
        return (
            (load.pays or load.operations >= _WORTH_A_MEMO)
            and any(isinstance(key, t.RecordType) for key in keys)
            and not any(key in (t.POOL, t.TEXT) or isinstance(key, t.ListType) for key in keys)  # may be vast
        )

    def needs_budget(self, *roots: e.Expression) -> bool:
        reach = self._reach(*roots)
        return reach.needs_budget or reach.loops

    def nests(self, repeat: b.Repeat) -> bool:
        """Whether a pass can run another `repeat`, whose passes the estimates leave out."""
        parts = body_expressions((repeat,))
        return any(isinstance(line, b.Repeat) for line in repeat.body) or self._reach(*parts).repeats

    def _reach(self, *roots: e.Expression) -> Load:
        """All but the operations: how deep their calls go, and what is met on the way."""
        depth, layers = 0, 0
        needs_budget = loops = repeats = False
        for node in descendants(*roots):
            if isinstance(node, e.Call | e.Lookup):
                load = self.of(node.rule if isinstance(node, e.Call) else node.table)
                depth = max(depth, load.depth)
                needs_budget |= load.needs_budget
                loops |= load.loops
                repeats |= load.repeats
            elif isinstance(node, e.Times | e.Comprehension | e.ConvertInside | e.Until) or _draws(node):
                loops = True
            elif _compares_records(node):
                needs_budget = True
            elif isinstance(node, e.Usual):
                layers += 10 if node.again else 1
        return Load(0, False, depth, needs_budget or depth + layers > _DEEP, loops, repeats)

    def of_statements(self, body: tuple[b.Statement, ...]) -> int:
        return sum(self.operations(*statement_expressions(line)) + 1 for line in statements(body))

    def operations(self, *roots: e.Expression) -> int:
        """An estimate, leaving out the passes of loops that pay for themselves."""
        found = 0
        pending = list(roots)
        while pending:
            node = pending.pop()
            found += 1
            if isinstance(node, e.Times):
                body = self.operations(node.body)
                found += body * (self.free_passes(node, body) or 0) + _LIGHT_BODY
                pending.append(node.count)
            elif isinstance(node, e.Comprehension | e.ConvertInside):
                first, *rest = children(node)
                body = self.operations(*rest)
                found += body * (self.free_passes(node, body) or 0) + _LIGHT_BODY
                pending.append(first)
            else:
                if isinstance(node, e.Call | e.Lookup):
                    found += self.of(node.rule if isinstance(node, e.Call) else node.table).operations
                found += _LIGHT_BODY if _goes_through(node) else 0
                pending += children(node)
        return found

    def free_passes(self, loop: e.Times | e.Comprehension | e.ConvertInside, body: int) -> int | None:
        """How many passes to reckon with, if the loop is too slight to need to pay for them."""
        if isinstance(loop, e.Times):
            count = loop.count.value if isinstance(loop.count, e.Constant) else None
            return max(count, 0) if isinstance(count, int) and count * body <= HEAVY else None
        single = isinstance(loop, e.ConvertInside) or len(loop.loops) == 1
        return _USUAL_LENGTH if single and body <= _LIGHT_BODY else None


class _WorstCase:
    """The most operations that a call could take, with every list as long as the limits allow."""

    def __init__(self, work: Work, dependencies: Dependencies) -> None:
        self._work, self._dependencies, self._declarations = work, dependencies, dependencies.declarations
        self._intervals = Intervals(self._declarations)
        self._known: dict[str, float] = {}

    def of(self, name: str) -> float:
        if name not in self._known:
            for reached in list(self._dependencies.needs_first([name], self._is_settled)):
                self._known[reached] = self._of_call(self._declarations[reached])
        return self._known[name]

    def _is_settled(self, name: str) -> bool:
        return name in self._known or not isinstance(self._declarations[name], b.Rule | b.Table)

    def _of_call(self, declaration: b.Declaration) -> float:
        body = _body_of(declaration)
        rebound = {line.variable.key for line in statements(body) if isinstance(line, b.Step)}
        bands = {each.variable.key: band_of(each.type) for each in inputs_of(declaration)}
        place = Place({key: band for key, band in bands.items() if key not in rebound})
        repeats = [self._repeated(line, place) for line in body if isinstance(line, b.Repeat)]
        return self._sum(logic_of(declaration), place) + sum(repeats)

    def _repeated(self, repeat: b.Repeat, place: Place) -> float:
        """Each pass builds on the last, so a long one can make a number that is too long to print."""
        passes = (
            self._length(repeat.over.items, place)
            if isinstance(repeat.over, e.Loop)
            else self._count(repeat.over, place)
        )
        if passes * self._work.of_statements((repeat,)) > _FEW_OPERATIONS or self._work.nests(repeat):
            return inf
        return passes * self._sum(body_expressions((repeat,)), place)

    def _count(self, node: e.Expression, place: Place) -> int:
        return _at_most(self._intervals.of(node, place).high)

    def _length(self, node: e.Expression, place: Place) -> int:
        return _at_most(self._intervals.length(node, place).high)

    def _sum(self, nodes: Iterable[e.Expression], place: Place) -> float:
        return sum(self._operations(node, place) for node in nodes)

    def _operations(self, node: e.Expression, place: Place) -> float:
        first, *others = [self._operations(part, place) for part in children(node)] or [0]
        rest = sum(others) + 1
        parts = first + rest
        match node:
            case e.Call(rule=name) | e.Lookup(table=name):
                return parts + self.of(name)
            case e.Times():
                return first + rest * self._count(node.count, place)
            case e.Comprehension():
                return first + rest * prod(self._length(loop.items, place) for loop in node.loops)
            case e.ConvertInside():
                return first + rest * MOST_ITEMS
            case e.Until():  # it has a budget of its own, and two would be one too many
                return parts * len(QUICK_TRIES) + MOST_WORK * 0.6
            case e.BuiltIn("draw"):
                return parts + MOST_WORK * 0.6
            case e.Usual(again=True):
                return inf
            case e.Amended(special=str(special)) if applies_to_each_member(self._declarations[special]):
                return inf
            case e.Dice():
                return parts + min(self._count(node.count, place), MOST_DICE) * 3
            case e.Make() | e.With() | e.Text() | e.Range() | e.AmountSum() | e.Convert("roll"):
                return parts + MOST_ITEMS
        return parts + (MOST_ITEMS if _goes_through(node) else 0)


def _at_most(count: object) -> int:
    """Of passes or items. Never 0, which times `inf` is no number."""
    return max(1, min(count, MOST_ITEMS)) if isinstance(count, int) else MOST_ITEMS
