"""Breaks each guard of the odds' rewrites in turn, to see whether a case of guards.rule notices.

    python -m tests.odds.mutants

Every condition in the functions below is made always true, and then always false, and each `MANY` is made 1.
A mutant that survives needs a case; or, if it can only cost time, a line in harmless_mutants.txt.
"""

import ast
import gc
import inspect
import os
import signal
import sys
import textwrap
from collections import Counter
from pathlib import Path

from rulewright.analysis.facts import Facts, mentions_of_usual
from rulewright.python.odds import (
    amendments,
    distributions,
    keys,
    lines,
    loops,
    orders,
    readings,
    records,
    rewrites,
    stages,
    values,
)
from tests.odds.test_rewrites import cases, wrong_cases

SECONDS = 4  # a mutant that runs on is caught


def functions_of(owner):
    for member in vars(owner).values():
        if inspect.isfunction(member) and inspect.getmodule(member) is inspect.getmodule(owner):
            yield member
        elif inspect.isclass(member) and inspect.getmodule(member) is owner:
            yield from functions_of(member)


WRITER = distributions.DistributionWriter
GUARDED = [
    *(
        function
        for module in (rewrites, readings, records, orders, keys)
        for function in functions_of(module)
    ),
    *(
        Facts.uses,
        Facts.is_safe,
        Facts.can_fail,
        Facts._fails_itself,
        Facts._call_can_fail,
        mentions_of_usual,
    ),
    *(
        stages.number_states,
        stages.hoisted,
        lines.Flow.uses,
        lines.Flow.is_random,
        amendments._Layers.applied,
    ),
    *(WRITER._rolls_only_operands, WRITER._has_closed_form, WRITER._picks, WRITER._fold),
    *(WRITER.mapped, WRITER._relabelled, WRITER._is_source, WRITER._is_bonus, loops.StageWriter.written),
    *(values.QuickWriter.call, values.QuickWriter._is_fixed_record),
]


def conditions(tree):
    """The smallest parts of each test, and of each answer that is a yes or a no."""
    tests = []
    answers = ast.unparse(tree.body[0].returns) == "bool"
    for node in ast.walk(tree):
        if isinstance(node, ast.If | ast.IfExp):
            tests.append(node.test)
        elif isinstance(node, ast.comprehension):
            tests += node.ifs
        elif isinstance(node, ast.match_case) and node.guard:
            tests.append(node.guard)
        elif (isinstance(node, ast.Return) and answers) or (
            isinstance(node, ast.Assign) and isinstance(node.value, ast.BoolOp | ast.Compare)
        ):
            tests.append(node.value)
    for test in tests:
        if isinstance(test, ast.BoolOp):
            tests += test.values
        elif ".without" not in ast.unparse(test):  # the switches have a test of their own
            yield test


def changes(tree):
    for test in conditions(tree):
        yield from ((test, value) for value in (True, False) if getattr(test, "value", None) is not value)
    yield from ((node, 1) for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == "MANY")


def mutate(function, tree, target, value):
    class Change(ast.NodeTransformer):
        def visit(self, node):
            return (
                ast.copy_location(ast.Constant(value), node) if node is target else self.generic_visit(node)
            )

    made = {}
    exec(compile(Change().visit(tree), "<mutant>", "exec"), function.__globals__, made)
    function.__code__ = made[function.__name__].__code__


def survives(*mutation):
    """Each is tried in a process of its own."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    status = 1
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        mutate(*mutation)
        status = int(any(wrong_cases()))
    finally:
        os._exit(status)


def main():
    text = Path(__file__).with_name("harmless_mutants.txt").read_text(encoding="utf-8")
    harmless = {line for line in text.splitlines() if line and not line.startswith("#")}
    assert cases() and not any(wrong_cases())
    gc.disable()
    tally, seen = Counter(), Counter()
    for function in GUARDED:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
        for target, value in changes(tree):
            name = f"{function.__qualname__}: {ast.unparse(target)} -> {value}"
            seen[name] += 1
            name += f" ({seen[name]})" if seen[name] > 1 else ""
            verdict = "harmless" if name in harmless else "caught"
            if verdict == "caught" and survives(function, tree, target, value):
                verdict = "survived"
                print(name, flush=True)
            tally[verdict] += 1
    print(", ".join(f"{tally[verdict]} {verdict}" for verdict in ("caught", "harmless", "survived")))
    return bool(tally["survived"])


if __name__ == "__main__":
    sys.exit(main())
