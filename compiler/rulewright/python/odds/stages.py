"""Plans, by liveness analysis, how a distribution over the live variables is carried through the lines.

Steps that no line has brought together stay in separate distributions, and a step that rests on no dice is
in none.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet

from attrs import Factory, define

from rulewright.checking.types import FLAG, TEXT, KindType
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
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
    binds,
    is_lazy,
)
from rulewright.trees import frozen

_MOST_DRAWS = 3  # in one stage; each is a loop inside the last
_MOST_SOURCES = 6
_FEW_MEMBERS = 8


@frozen(eq=False)
class States:
    """A distribution over some variables. An outcome is a tuple of them, or the only one."""

    variables: tuple[n.Variable, ...]
    tupled: bool


@frozen
class Fixed:
    """A line that is the same in every state."""

    line: Let | Hold | Guard | Yield | Return


@frozen
class Draw:
    """A roll that rests on no earlier dice."""

    line: Let | Read
    target: States


@frozen
class Stage:
    """Runs lines, some of which may roll, in every combination of the states of `sources`."""

    sources: tuple[States, ...]
    lines: tuple[Let | Hold | Guard | Read, ...]
    target: States
    is_read: bool  # if not, it is run only to see whether a line fails


@frozen
class Passes:
    """`start` holds the steps that the loop carries, then `others`, which it leaves as they are."""

    start: States
    fixed_start: bool
    loop: Loop
    others: tuple[n.Variable, ...]
    target: States


@frozen
class Answer:
    """The result: these states themselves, or `line` in each of them."""

    states: States
    line: Return | None = None


Action = Fixed | Draw | Stage | Passes | Answer


def draws(line: Line, flow: Flow) -> bool:
    return isinstance(line, Read) or (isinstance(line, Let | Return) and flow.is_random(line.value))


def has_few_values(draw: Line, flow: Flow) -> bool:
    type = flow.types[draw.target] if isinstance(draw, Let | Hold) else None
    kind = flow.context.lowered.definition(type.name) if isinstance(type, KindType) else None
    return type is FLAG or (isinstance(kind, n.Kind) and len(kind.members) <= _FEW_MEMBERS)


def plan(lines: Sequence[Line], flow: Flow) -> list[Action]:
    live: list[frozenset[n.Variable]] = [frozenset()]
    for line in reversed(lines):
        live.append(live[-1].difference(binds(line)) | flow.reads(line))
    planner = _Planner(flow)
    for line in lines:
        planner.live = live.pop()
        planner.add(line, live[-1])
    return planner.actions


def number_states(body: Sequence[Line], flow: Flow) -> bool:
    """Whether a loop's pass tallies its states by number, so that those which stop alike merge in the pass.

    Before:  tally[a, b, outcome] += weight, and then the loop numbers each state
    After:   tally[the number of (a, b, outcome)] += weight

    It must end with a stage of its own, which is then the last action but one.
    """
    if "number_states" in flow.without:
        return False
    match plan(body, flow):
        case [*_, Stage(target=target), Answer(states)]:
            return states is target
    return False


def hoisted(lines: Sequence[Let | Hold | Guard | Read], flow: Flow) -> list[Let | Hold | Guard | Read]:
    """Loop-invariant code motion: a slight step is worked out above the rolls that it does not rest on.

    Before:  x = D6; y = x D6; left = models - x
    After:   x = D6; left = models - x; y = x D6
    """
    found: list[Let | Hold | Guard | Read] = []
    for line in lines:
        at = len(found)
        if isinstance(line, Let) and not draws(line, flow) and flow.facts.is_trivial(line.value):
            while at and flow.reads(line).isdisjoint(binds(found[at - 1])):
                at -= 1
        found.insert(at, line)
    return found


@define(eq=False)
class _Open:
    """A stage that can still take lines."""

    sources: list[States]
    variables: list[n.Variable]
    lines: list[Let | Hold | Guard | Read] = Factory(list)


class _Planner:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.actions: list[Action] = []
        self.stages: list[_Open] = []
        self.live: AbstractSet[n.Variable] = frozenset()  # before the line in hand

    def add(self, line: Line, live_after: AbstractSet[n.Variable]) -> None:
        stage = self.stage_with(self.flow.reads(line))
        if isinstance(line, Yield | Return):
            for other in [other for other in self.stages if other is not stage]:
                self.abandon(other)
            self.finish(stage, line)
        elif isinstance(line, Loop):
            self.loop(stage, line, live_after)
        elif stage is not None:
            self.extend(stage, line)
        elif isinstance(line, Read) or (isinstance(line, Let) and draws(line, self.flow)):
            target = States(binds(line), isinstance(line, Read))
            self.actions.append(Draw(line, target))
            self.open([target])
        else:
            self.actions.append(Fixed(line))

    def open(self, sources: list[States]) -> _Open:
        self.stages.append(_Open(sources, [variable for each in sources for variable in each.variables]))
        return self.stages[-1]

    def stage_with(self, variables: AbstractSet[n.Variable]) -> _Open | None:
        found = [stage for stage in self.stages if not variables.isdisjoint(stage.variables)]
        while len(found) > 1:
            found[:_MOST_SOURCES] = [self.open([self.merged(stage) for stage in found[:_MOST_SOURCES]])]
        return found[0] if found else None

    def merged(self, stage: _Open) -> States:
        """Ends a stage, merging the states that differ only in variables that are no longer live."""
        return self.close(stage, [variable for variable in stage.variables if variable in self.live])

    def close(self, stage: _Open, variables: Iterable[n.Variable], tupled: bool | None = None) -> States:
        self.stages.remove(stage)
        kept = tuple(variables)
        first, *others = stage.sources
        if not stage.lines and not others and first.variables == kept and tupled in (None, first.tupled):
            return first
        target = States(kept, len(kept) != 1 if tupled is None else tupled)
        self.actions.append(Stage(tuple(stage.sources), tuple(stage.lines), target, is_read=True))
        return target

    def abandon(self, stage: _Open) -> None:
        self.stages.remove(stage)
        if stage.lines:
            self.actions.append(
                Stage(tuple(stage.sources), tuple(stage.lines), States((), True), is_read=False)
            )

    def extend(self, stage: _Open, line: Let | Hold | Guard | Read) -> _Open:
        rolls = draws(line, self.flow)
        can_merge = not self.told_apart(stage).issuperset(stage.variables)
        is_full = sum(draws(earlier, self.flow) for earlier in stage.lines) == _MOST_DRAWS
        if (rolls and is_full) or (can_merge and (rolls or _is_slow(line))):
            stage = self.open([self.merged(stage)])
        stage.lines.append(line)
        stage.variables += binds(line)
        return stage

    def told_apart(self, stage: _Open) -> set[n.Variable]:
        """The variables that cannot differ between states that are alike in the live ones."""
        found = {*self.live, *self.flow.taken_apart}
        for line in reversed(stage.lines):
            match line:
                case Let(target, n.Apply("+" | "-", (n.Local(left), n.Local(right)))) if target in found:
                    varying = {left, right}.intersection(stage.variables)
                    found |= varying if len(varying) == 1 else set()
        return found

    def loop(self, stage: _Open | None, loop: Loop, live_after: AbstractSet[n.Variable]) -> None:
        needed = self.flow.read_inside(loop) | self.flow.facts.free(loop.over) | live_after
        others = tuple(variable for variable in stage.variables if variable in needed) if stage else ()
        before = (*(each.before for each in loop.carried), *others)
        counted = loop.item is None and not (loop.until and self.flow.is_random(loop.until))
        tupled = not (counted and len(before) == 1 and not others)
        start = self.close(stage, before, tupled) if stage else States(before, tupled)
        after = tuple(variable for variable in (*binds(loop), *others) if variable in live_after)
        target = States(after, len(after) != 1)
        self.actions.append(Passes(start, stage is None, loop, others, target))
        self.open([target])

    def finish(self, stage: _Open | None, line: Yield | Return) -> None:
        if stage is None:
            self.actions.append(Fixed(line))
        elif isinstance(line, Yield):
            self.actions.append(Answer(self.close(stage, line.variables, line.tupled)))
        elif isinstance(line.value, n.Local) and line.value.variable not in self.flow.held:
            self.actions.append(Answer(self.close(stage, [line.value.variable], tupled=False)))
        elif not stage.lines and len(stage.variables) == 1 and not stage.sources[0].tupled:
            self.actions.append(Answer(self.merged(stage), line))
        else:
            # A pool or list that is rolled last is handed to the caller as it is, not yet listed.
            held = is_lazy(line.value.type) and draws(line, self.flow)
            result = self.flow.fresh("result", line.value.type)
            stage = self.extend(stage, (Hold if held else Let)(result, line.value, line.where))
            if held:
                self.flow.held.add(result)
            last = Return(self.flow.local(result), line.where) if held else None
            self.actions.append(Answer(self.close(stage, [result], tupled=False), last))


def _is_slow(line: Let | Hold | Guard | Read) -> bool:
    value = line.condition if isinstance(line, Guard) else line.value
    return isinstance(line, Hold) or any(
        isinstance(node, n.Call | n.Make | n.Amend | n.For | n.Times) or node.type is TEXT
        for node in walk.descendants(value)
    )
