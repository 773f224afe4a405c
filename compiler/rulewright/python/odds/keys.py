"""What a roll's odds are remembered by: as little of the state as they depend on."""

from __future__ import annotations

from rulewright.checking import expressions as e
from rulewright.checking import walk
from rulewright.checking.rewriting import with_children
from rulewright.checking.types import FLAG
from rulewright.python.facts import is_harmless
from rulewright.python.odds.lines import Flow
from rulewright.python.odds.trees import is_lazy

_OF_AN_AMENDMENT = e.Usual | e.SpecialInput | e.Amended | e.Has | e.Sources


def with_coarser_inputs(
    node: e.Expression, flow: Flow
) -> tuple[e.Expression, dict[e.Variable, e.Expression]]:
    """`count(min(b, most) - lost times hit())` becomes `count(n times hit())`, where `n` stands for
    `min(b, most) - lost`: many states have the same `n`. Gives the new expression, and what stands for what.
    """
    free = flow.facts.free
    parts: list[e.Expression] = []
    read_whole: set[e.Variable] = set()
    pending = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, e.Local):
            read_whole.add(part.variable)
        elif part is not node and free(part) <= free(node) and _tells_less(part, flow):
            parts.append(part)
        else:
            pending += reversed([child for child in walk.children(part) if free(child)])
    variables: dict[e.Expression, e.Variable] = {}
    for part in parts:
        if not free(part) <= read_whole and part not in variables:
            stem = part.name if isinstance(part, e.Field) else "holds" if part.type is FLAG else "number"
            variables[part] = flow.standing_for(stem, part)
    chosen = {id(part): flow.local(variables[part]) for part in parts if part in variables}

    def change(part: e.Expression) -> e.Expression:
        return chosen.get(id(part)) or (with_children(part, change) if free(part) else part)

    return change(node) if chosen else node, {variable: part for part, variable in variables.items()}


def _tells_less(part: e.Expression, flow: Flow) -> bool:
    """Whether it is likely to have fewer values than its variables, and may be worked out needlessly."""
    if not (isinstance(part, e.Field) or part.type is FLAG or len(flow.facts.free(part)) > 1):
        return False
    if is_lazy(part.type) or flow.is_random(part):
        return False
    plain = not any(isinstance(inner, _OF_AN_AMENDMENT) for inner in walk.descendants(part))
    return plain and is_harmless(part, flow.context) and not flow.facts.can_fail(part)
