"""Lists and loops. A list is a tuple, but one that is only read may be any sequence."""

from __future__ import annotations

from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.lowering.walk import children, whole_constant
from rulewright.python import pools
from rulewright.python import printer as p
from rulewright.python.printer import Code, Level
from rulewright.python.scope import Scope

Looping = n.Times | n.For
_SHORT_RANGE = 100
_FEW_PASSES = 6
# Newer Pythons inline comprehensions: each counts among the 20 blocks that a function may nest, and
# `tuple(...)` or `any(...)` of one is compiled twice over. So a deeper nest hands generators to the runtime.
_MOST_INLINED_LOOPS = 4


def holds_lists(node: n.Expression) -> bool:
    return isinstance(node.type, t.ListType) and isinstance(t.present(node.type.item), t.ListType)


def _is_written_out(node: n.Expression) -> bool:
    is_list = isinstance(node, n.Apply) and node.operation == "list"
    return is_list and (not holds_lists(node) or all(map(_is_written_out, children(node))))


def _loop_depth(node: n.Expression) -> int:
    return isinstance(node, Looping) + max(map(_loop_depth, children(node)), default=0)


def _is_shallow(node: n.Expression) -> bool:
    return _loop_depth(node) <= _MOST_INLINED_LOOPS


def _is_simple(node: Looping) -> bool:
    """Whether it needs no watch kept on its size."""
    return (isinstance(node, n.Times) or len(node.loops) == 1) and not holds_lists(node) and _is_shallow(node)


def measured(node: n.Apply, made: Code) -> Code:
    """A list of lists can be vast, though each of its lists is short."""
    grows = holds_lists(node) and not _is_written_out(node)
    return p.call("rt.nested", made, p.string(node.where)) if grows else made


def looped(w: Scope, node: Looping) -> Code:
    if _is_simple(node):
        made = p.group("tuple([", _loop(w, node), "])")
    else:
        function = "rt.nested" if holds_lists(node) else "rt.listed"
        made = p.call(function, p.group("(", _loop(w, node), ")"), p.string(node.where))
    if isinstance(node, n.For) and node.cost and _is_often_empty(w, items := node.loops[0].items):
        return p.ternary(w.code(items), made, p.atom("()"))  # a loop that pays is slow to start
    return made


def _is_often_empty(w: Scope, items: n.Expression) -> bool:
    return isinstance(items, n.Local | n.Field) and w.is_plain(items)


def sequence(w: Scope, node: n.Expression) -> Code:
    match node:
        case n.Apply("range", (low, high)):
            first, last = whole_constant(low), whole_constant(high)
            if first is not None and last is not None and last - first < _SHORT_RANGE:
                return p.call("range", p.number(first), p.number(last + 1))
            return p.call("rt.span", w.code(low), w.code(high), p.string(node.where))
        case n.Apply("faces", (pool,)):
            return p.call("sorted", pools.faces(w, pool), p.atom("reverse=True"))
        case n.Times() | n.For() if _is_simple(node):
            return p.group("[", _loop(w, node), "]")
    return w.code(node)


def any_or_all(w: Scope, function: str, flags: n.Expression) -> Code:
    """Python stops at the first flag that settles it, which is safe only if the rest do nothing."""
    if (
        isinstance(flags, n.For)
        and all(map(w.context.facts.is_trivial, children(flags)[1:]))
        and _is_shallow(flags)
    ):
        return p.group(f"{function}(", _loop(w, flags), ")")
    return p.call(function, w.code(flags))


def paid(function: str, over: Code, loop: Looping | n.Repeat) -> Code:
    """The passes of a loop, each of which counts towards the limit on work."""
    return p.call(function, over, p.string(loop.where), p.number(loop.cost))


def counted(w: Scope, count: n.Expression) -> Code:
    """The passes of a loop that pays nothing. A few are written out, as a `range` is slow to make."""
    fixed = whole_constant(count)
    if fixed is not None and 1 < fixed <= _FEW_PASSES:
        return p.tuple_of([p.number(each + 1) for each in range(fixed)])
    return p.call("range", w.code(count))


def _loop(w: Scope, node: Looping) -> Code:
    """The inside of a comprehension."""
    if isinstance(node, n.Times):
        with w.iterable():
            passes = paid("rt.times", w.code(node.count), node) if node.cost else counted(w, node.count)
        return p.chain(Level.LAMBDA, (w.code(node.item), p.affix("for _ in ", passes)))
    clauses = []
    for loop in node.loops:
        over = loop.items
        if not node.cost and isinstance(over, n.Apply) and over.operation == "every":
            over = over.operands[0]  # no need to make a tuple of it first
        with w.iterable():
            items = sequence(w, over)
        items = paid("rt.each", items, node) if node.cost else p.at_least(Level.OR, items)
        clauses.append(p.affix(f"for {w.local(loop.variable)} in ", items))
        if loop.condition is not None:
            clauses.append(p.affix("if ", p.at_least(Level.OR, w.code(loop.condition))))
    found = p.chain(Level.LAMBDA, (w.code(node.item), *clauses))
    for loop in node.loops:
        w.release(loop.variable)
    return found
