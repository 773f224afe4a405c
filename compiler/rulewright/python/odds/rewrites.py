"""Rewrites of a function's lines that leave its odds, and whether it can fail, exactly as they were.

Each has a name, by which it can be switched off: `Program(book, without=["drop_dead_steps"])`.
"""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from rulewright.checking.types import NUMBER, POOL, RecordType
from rulewright.lowering import nodes as n
from rulewright.python.odds.lines import (
    Flow,
    Hold,
    Let,
    Line,
    Loop,
    Read,
    Yield,
    binds,
    is_lazy,
    rewritten,
)
from rulewright.python.odds.orders import forget_order
from rulewright.python.odds.readings import part_of_pool, read_statistics
from rulewright.python.odds.records import draw_fields, split_records

NAMES = (
    "roll_pass_by_pass",
    "drop_dead_steps",
    "inline_parts_of_pools",
    "defer_single_uses",
    "read_statistics",  # these two are in readings.py
    "cap_counts",
    "split_records",  # records.py
    "forget_order",  # orders.py
    "coarsen_keys",  # keys.py
    "closed_forms",  # distributions.py
    "number_states",  # stages.py
)


def rewrite(lines: list[Line], flow: Flow) -> list[Line]:
    for each in roll_pass_by_pass, drop_dead_steps, inline_parts_of_pools:
        if each.__name__ not in flow.without:
            lines = each(lines, flow)
    return _with_less_state(lines, flow)


def roll_pass_by_pass(lines: list[Line], flow: Flow) -> list[Line]:
    """Loop fusion: a list that only a loop reads is never listed.

    Before:  repeat for hit in (n times D3): ...
    After:   repeat n times: hit = D3; ...
    """
    found = [
        evolve(line, body=tuple(roll_pass_by_pass(list(line.body), flow))) if isinstance(line, Loop) else line
        for line in lines
    ]
    for loop in [line for line in found if isinstance(line, Loop) and isinstance(line.over, n.Local)]:
        (items,) = flow.facts.free(loop.over)
        step = next((line for line in found if isinstance(line, Let) and line.target == items), None)
        if step is None or not isinstance(step.value, n.Times) or not flow.facts.rolls(step.value.item):
            continue
        if loop.item is None or loop.item in flow.facts.free(loop.until):
            continue
        count = flow.local(flow.fresh("passes", NUMBER))
        body = Let(loop.item, step.value.item, step.where), *loop.body
        counted = evolve(loop, over=count, item=None, body=body)
        if any(items in flow.reads(counted if line is loop else line) for line in found):
            continue
        found[found.index(loop)] = counted
        # The list itself is now dead, but it stays if it can fail: the loop may end before its first pass.
        found.insert(found.index(step), Let(count.variable, step.value.count, step.where))
        found[found.index(step)] = evolve(step, value=evolve(step.value, count=count))
    return found


def drop_dead_steps(lines: list[Line], flow: Flow) -> list[Line]:
    """Dead-code elimination. A step that can fail stays.

    Before:  unused = 40D6; result D3
    After:   result D3
    """
    live: set[n.Variable] = set()
    kept: list[Line] = []
    for line in reversed(lines):
        if isinstance(line, Let) and line.target not in live and not flow.facts.can_fail(line.value):
            continue
        if isinstance(line, Loop):
            line = _carrying_only_live_steps(line, live, flow)
            if (
                len(line.body) == 1
                and not line.carried
                and not (line.until and flow.facts.can_fail(line.until))
            ):
                continue
        live |= flow.reads(line)
        kept.append(line)
    return kept[::-1]


def _carrying_only_live_steps(loop: Loop, live: set[n.Variable], flow: Flow) -> Loop:
    read = set(flow.facts.free(loop.until))
    while True:
        carried = tuple(each for each in loop.carried if each.after in live or each.inside in read)
        body = drop_dead_steps([*loop.body[:-1], Yield(tuple(each.end for each in carried))], flow)
        read |= flow.read_from_above(body)
        if all(each in carried or each.inside not in read for each in loop.carried):
            return evolve(loop, carried=carried, body=tuple(body))


def _handed_on(lines: Sequence[Line], variable: n.Variable) -> bool:
    """Whether a line needs the variable itself, where no expression could stand in its place."""
    for line in lines:
        if isinstance(line, Yield) and variable in line.variables:
            return True
        if isinstance(line, Loop):
            named = [each.before for each in line.carried] + [getattr(line.over, "variable", None)]
            if variable in named or _handed_on(line.body, variable):
                return True
    return False


def inline_parts_of_pools(lines: list[Line], flow: Flow) -> list[Line]:
    """Inlining, so that all that is read from a pool can be seen at once.

    Before:  best = thrown keep highest 2; result best
    After:   result thrown keep highest 2
    """
    kept: list[Line] = []
    for index in range(len(lines)):
        line = lines[index]
        if isinstance(line, Loop):
            line = evolve(line, body=tuple(inline_parts_of_pools(list(line.body), flow)))
        elif isinstance(line, Let) and flow.types[line.target] is POOL:
            pool, operands = part_of_pool(line.value)
            below = lines[index + 1 :]
            if (
                isinstance(pool, n.Local)
                and all(map(flow.facts.is_safe, operands))
                and not _handed_on(below, line.target)
            ):
                lines[index + 1 :] = _substituted(below, line.target, line.value, flow)
                continue
        kept.append(line)
    return kept


def _substituted(lines: Sequence[Line], variable: n.Variable, value: n.Expression, flow: Flow) -> list[Line]:
    return [rewritten(line, lambda node: flow.facts.substitute(node, {variable: value})) for line in lines]


def defer_single_uses(step: Let, below: list[Line], flow: Flow) -> Hold | None:
    """A roll that is read at most once is made where it is read, so that no state carries it.

    Before:  x = 3D6; y = 3D6; result x + y
    After:   result 3D6 + 3D6

    Its odds are still found in its own place, so it fails there if it can.
    """
    if "defer_single_uses" in flow.without or flow.uses(below, step.target) > 1:
        return None
    flow.held.add(step.target)
    return Hold(step.target, step.value, step.where)


def _with_less_state(lines: list[Line], flow: Flow) -> list[Line]:
    """Decides for each step how little of it the states must carry."""
    varying: set[n.Variable] = set()
    index = 0
    while index < len(lines):
        line = lines[index]
        depends = not varying.isdisjoint(flow.reads(line))
        random = isinstance(line, Read | Loop) or (isinstance(line, Let) and flow.is_random(line.value))
        if isinstance(line, Loop):
            lines[index] = evolve(line, body=tuple(_with_less_state(list(line.body), flow)))
        elif isinstance(line, Let) and (random or depends):
            type, below = flow.types[line.target], lines[index + 1 :]
            # An `until` lists its tries, however little is read from the one that stands.
            is_tried = random and isinstance(line.value, n.Until) and flow.uses(below, line.target) > 0
            if is_tried and (hand := forget_order(line, below, flow)):
                lines[index] = hand
            elif random and (is_lazy(type) or not depends) and (held := defer_single_uses(line, below, flow)):
                lines[index], random = held, False
            elif random and is_lazy(type) and (fewer := read_statistics(line, below, flow)):
                lines[index:] = fewer
                continue
            elif random and (hand := forget_order(line, below, flow)):
                lines[index] = hand
            elif random and (fields := draw_fields(line, below, flow)):
                lines[index:] = fields
                continue
            elif isinstance(type, RecordType):
                lines[index + 1 :] = split_records(line, below, flow)
        if random or depends:
            varying.update(binds(line))
        index += 1
    return lines
