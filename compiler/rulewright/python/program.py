"""Answers questions about a book by running its generated code: only what they reach, compiled once."""

from __future__ import annotations
import __future__

import sys
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import cached_property, partial
from itertools import count
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from rulewright import runtime as rt
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking.walk import descendants, named_by, rolls_dice
from rulewright.python import printer as p
from rulewright.python.context import Context
from rulewright.python.declarations import definitions, is_function, logic
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.facts import free_variables
from rulewright.python.modules import borrowed_from_book, joined, names_in
from rulewright.python.names import unit_of
from rulewright.python.replay import IMPORTED, Script
from rulewright.runtime.limits import MOST_ITEMS, too_long

if TYPE_CHECKING:
    from rulewright.python.odds import OddsCompiler
    from rulewright.runtime.odds import Odds
    from rulewright.runtime.simulation import Estimate
    from rulewright.runtime.traces import Trace

Bindings = Mapping[e.Variable, Any]

_QUESTION = ""  # the place of a failure in the question itself, which the caller knows better
_serial = count(1)


class Program:
    """`bindings` gives the values of a question's free variables, such as the loop items of a `show`."""

    def __init__(self, book: b.Book) -> None:
        self.book = book
        self._context = Context(book)
        self._context.odds_hook = partial(_odds_function, weakref.proxy(self))
        # A real module, so that the records in a simulation's results can cross between processes.
        module = ModuleType(f"rulewright_program_{next(_serial)}")
        module.__package__ = module.__name__
        sys.modules[module.__name__] = module
        weakref.finalize(self, sys.modules.pop, module.__name__, None)
        self._main = vars(module)
        self._main.update(IMPORTED)
        self._traced: dict[str, Any] = {}
        self._definitions: list[CodeType] = []
        self._traced_code: list[CodeType] = []
        self._defined: set[str] = set()
        self._explained: set[str] = set()
        self._hooks: dict[str, Callable[..., Odds[Any]]] = {}
        self._questions: dict[tuple[int, str], tuple[e.Expression, list[e.Variable], Callable[..., Any]]] = {}

    def rolls(self, question: e.Expression) -> bool:
        return rolls_dice(question, self.book.declarations)

    def roll(self, question: e.Expression, rng: rt.Rng = None, bindings: Bindings | None = None) -> Any:
        roller = rt.roller(rng)
        before = copy(roller) if isinstance(roller, rt.Rolls) else None
        try:
            return self.roller(question, bindings)(roller)
        except rt.DiceError:
            # Only a trace knows which step each die is for, and it fails on the same die.
            if before is not None:
                with suppress(rt.LimitError):
                    self.explain(question, before, bindings)
            raise

    def roller(self, question: e.Expression, bindings: Bindings | None = None) -> Callable[[rt.Roller], Any]:
        function, values = self._prepared(question, "roll", bindings)

        def roll(rng: rt.Roller) -> Any:
            with rt.Budget(_QUESTION):
                return function(rng, *values)

        return roll

    def explain(
        self, question: e.Expression, rng: rt.Rng = None, bindings: Bindings | None = None
    ) -> Trace[Any]:
        from rulewright.runtime.traces import Tracer

        function, values = self._prepared(question, "explain", bindings)
        trace = Tracer(rng)
        with rt.Budget(_QUESTION):
            return trace.finish(function(trace, *values))

    def script(self, question: e.Expression) -> Script | None:
        """What `replay.explain` needs to trace a question. None if it takes odds, which are compiled late."""
        function, _ = self._prepared(question, "explain", None)
        if self._hooks:
            return None
        return Script(self._definitions[:], self._traced_code[:], function.__name__, unit_of(question.type))

    def odds(self, question: e.Expression, bindings: Bindings | None = None) -> Odds[Any]:
        function, values = self._prepared(question, "odds", bindings)
        found: Odds[Any] = function(*values)
        return found

    def simulate(
        self,
        question: e.Expression,
        trials: int,
        seed: int | None = None,
        progress: Callable[..., object] | None = None,
        bindings: Bindings | None = None,
        workers: int | None = None,
    ) -> Estimate[Any]:
        from rulewright.runtime.simulation import estimate

        return estimate(
            self.roller(question, bindings), trials, seed=seed, progress=progress, workers=workers
        )

    def combinations(self, loops: Sequence[e.Loop]) -> list[dict[e.Variable, Any]]:
        """The bindings for each pass of a `show`'s loops, the last loop changing fastest."""
        found: list[dict[e.Variable, Any]] = [{}]
        for loop in loops:
            longer = []
            for outer in found:
                longer += [outer | {loop.variable: item} for item in self.roll(loop.items, None, outer)]
                if len(longer) > MOST_ITEMS:
                    raise too_long(_QUESTION)
            found = [each for each in longer if not loop.condition or self.roll(loop.condition, None, each)]
        return found

    def constant(self, name: str) -> Any:
        """A value or a catalogue. Asking for any declaration works out its defaults, which may fail."""
        with _within_limits():
            self._define([name])
        return self._main.get(self._context.names.public(name))

    # Compiling

    def _prepared(
        self, question: e.Expression, how: str, bindings: Bindings | None
    ) -> tuple[Callable[..., Any], list[Any]]:
        if (id(question), how) not in self._questions:
            variables = free_variables(question)
            with _within_limits():
                if how == "odds":
                    function = self._odds_compiler.function(question, variables)
                else:
                    function = self._compile(question, variables, traced=how == "explain")
            self._questions[id(question), how] = question, variables, function  # kept, so that its id is too
        _, variables, function = self._questions[id(question), how]
        by_key = {variable.key: value for variable, value in (bindings or {}).items()}
        return function, [by_key[variable.key] for variable in variables]

    def _compile(
        self, question: e.Expression, variables: list[e.Variable], traced: bool
    ) -> Callable[..., Any]:
        w = ExpressionWriter(self._context, _QUESTION, traced=traced)
        w.limits_numbers = False  # exact odds have very many digits, and a question has no steps to loop
        name = self._context.names.fresh("question")
        head = f"def {name}({', '.join([w.roller, *map(w.local, variables)])})"
        answer = w.code(question)
        text = p.render([p.Block(head, [*w.take_prelude(), f"return {answer.flat}"])])
        if traced:
            self._explain_all(question)
        namespace = self._traced if traced else self._main
        self._run(text, namespace)
        function: Callable[..., Any] = namespace.pop(name)
        return function

    @cached_property
    def _odds_compiler(self) -> OddsCompiler:
        from rulewright.python.odds import OddsCompiler

        return OddsCompiler(self._context, partial(Program._run, weakref.proxy(self)))

    def _define(self, names: Sequence[str]) -> None:
        for name in self._context.in_order(names, self._defined.__contains__):
            try:
                text = joined(definitions(self._context, self.book.declarations[name]))
                self._definitions.append(_execute(text, self._main))
            except rt.RuleError as error:
                raise type(error)(error.reason, error.where or name) from None
            self._defined.add(name)

    def _explain_all(self, question: e.Expression) -> None:
        from rulewright.runtime import traces

        self._traced["traces"] = traces
        names = [name for node in descendants(question) if (name := named_by(node))]
        reached = list(self._context.needs_first(names, self._explained.__contains__))
        self._define(reached)
        functions = [
            part
            for declaration in map(self.book.declarations.__getitem__, reached)
            if isinstance(declaration, b.Rule | b.Table) and is_function(declaration)
            for part in logic(self._context, declaration, traced=True)
        ]
        self._run(joined(functions), self._traced)
        self._explained.update(reached)

    def _run(self, text: str, namespace: dict[str, Any]) -> None:
        """Runs code in a namespace, after giving it what it uses of the book."""
        used = names_in(text)
        owners = self._context.names.owners
        wanted = [name for name in borrowed_from_book(self._context, text, used) if name not in namespace]
        self._define([owners[name] for name in wanted])
        namespace.update(IMPORTED, __package__=self._main["__package__"])
        namespace.update({name: self._main[name] for name in wanted if name in self._main})
        namespace.update({name: self._hooks[name] for name in used if name in self._hooks})
        code = _execute(text, namespace)
        if namespace is self._traced:
            self._traced_code.append(code)


def _odds_function(program: Program, question: e.Expression, variables: Sequence[e.Variable]) -> str:
    """Names the function behind a `chance` or `mean`, which is compiled when it is first called."""
    name = program._context.names.fresh("odds_of")

    def odds(*values: object) -> Odds[Any]:
        return program.odds(question, dict(zip(variables, values, strict=True)))

    program._hooks[name] = odds
    return name


def _execute(text: str, namespace: dict[str, Any]) -> CodeType:
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(text, "<rules>", "exec", flags, dont_inherit=True)
    exec(code, namespace)
    return code


@contextmanager
def _within_limits() -> Iterator[None]:
    """Python has limits of its own on nesting, which only a rule made to test them can reach."""
    try:
        yield
    except (RecursionError, MemoryError):
        raise rt.LimitError("This is nested too deeply to be worked out.") from None
    except SyntaxError as error:
        if "too many" not in error.msg:
            raise
        raise rt.LimitError("This is nested too deeply to be worked out.") from None
