"""Answers questions about a book by running its generated code: only what they reach, compiled once."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import cache, cached_property, partial
from itertools import count
from threading import RLock
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from rulewright import runtime as rt
from rulewright.analysis.dependencies import named_in
from rulewright.analysis.dice import asks_for_odds, rolls_dice
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking.types import Fractional
from rulewright.checking.walk import descendants
from rulewright.lowering import nodes as n
from rulewright.lowering.book import Lowered, Question
from rulewright.lowering.units import unit_of
from rulewright.python import printer as p
from rulewright.python.bytecode import code_of
from rulewright.python.context import Context
from rulewright.python.definitions import definitions, maker
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.modules import flat, joined
from rulewright.python.replay import IMPORTED, Script
from rulewright.python.signatures import default_definitions
from rulewright.runtime.limits import MOST_ITEMS, too_long

if TYPE_CHECKING:
    from rulewright.python.odds import OddsCompiler
    from rulewright.runtime.estimates import Estimate
    from rulewright.runtime.odds import Odds
    from rulewright.runtime.traces import Trace

Bindings = Mapping[e.Variable, Any]

_QUESTION = ""  # the place of a failure in the question itself, which the caller knows better
_serial = count(1)
_compiling = RLock()  # threads may run a program at once, but must take turns to add to it


class _Compiled(NamedTuple):
    question: e.Expression  # kept, so that its id is too
    keys: list[str]  # of its free variables, in the order in which `function` takes them
    function: Callable[..., Any]
    script: dict[str, tuple[str, ...]]


class Program:
    """`bindings` gives the values of a question's free variables, such as the loop items of a `show`."""

    def __init__(
        self,
        book: b.Book,
        without: Collection[str] = (),
        loaded: ModuleType | None = None,
        base: Program | None = None,
        lowered: Lowered | None = None,
    ) -> None:
        """`without` names rewrites that exact odds are to do without: see `odds.rewrites.NAMES`.

        With the book's `loaded` module, answers are made of that module's classes. `lowered` is the book's
        lowered form, if other back ends share it. `base` is the program of the book that its memory has as
        the extended one.
        """
        self.book = book
        self._loaded = loaded
        self._base = base
        self._without = frozenset(without)
        self._context = Context(lowered or Lowered(book), in_pieces=True)
        self._memory = self._context.lowered.memory
        self._context.odds_hook = partial(_odds_function, weakref.proxy(self))
        # A real module, so that the records in a simulation's results can cross between processes.
        module = ModuleType(f"rulewright_program_{next(_serial)}")
        module.__package__ = loaded.__name__ if loaded else module.__name__
        sys.modules[module.__name__] = module
        weakref.finalize(self, sys.modules.pop, module.__name__, None)
        self._main = vars(module)
        self._main.update(IMPORTED)
        if base:  # a special rule belongs to the book of its module, and the two books share theirs
            self._main.update({name: base._main[name] for name in ("__name__", "__package__")})
        self._traced: dict[str, Any] = {}
        self._definitions: list[CodeType] = []
        self._traced_code: list[CodeType] = []
        self._defined: set[str] = set()
        self._explained: set[str] = set()
        self._hooks: dict[str, Callable[..., Odds[Any]]] = {}  # for the code in hand
        self._takes_odds = False
        self._scripts: dict[str, dict[str, tuple[str, ...]]] = {}
        self._questions: dict[tuple[int, str], _Compiled] = {}

    def rolls(self, question: e.Expression) -> bool:
        return rolls_dice(question, self.book.declarations)

    def roll(self, question: e.Expression, rng: rt.Rng = None, bindings: Bindings | None = None) -> Any:
        roller = rt.roller(rng)
        if isinstance(question, e.Constant) and not isinstance(question.type, Fractional):
            return question.value  # as most cells and expected answers are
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
        trace = Tracer(rng, self._scripts_for(question))
        with rt.Budget(_QUESTION):
            return trace.finish(function(trace, *values), unit_of(question.type))

    def script(self, question: e.Expression) -> Script | None:
        """What `replay.explain` needs to trace a question.

        None if it takes odds, which are compiled late, or if some of the code may be the base's.
        """
        function, _ = self._prepared(question, "explain", None)
        if self._takes_odds or self._base:
            return None
        unit, scripts = unit_of(question.type), self._scripts_for(question)
        names = sorted(self._main.keys() | self._traced.keys())
        return Script(self._definitions[:], self._traced_code[:], function.__name__, unit, scripts, names)

    def script_like(self, earlier: Script, question: e.Expression) -> Script | None:
        """With the code that was written for an earlier question on this book, if that is all it needs."""
        from rulewright.python.tracing import TraceWriter, plain_script

        context = self._context
        if any(map(asks_for_odds, descendants(question))):
            return None
        with _within_limits():
            context.names.take_used()
            lowered, name = context.lowered.question(question), context.names.fresh("question")
            code = code_of(flat([_definition(TraceWriter(context), name, lowered)]), self._memory.memory)
            has_names = context.names.take_used().keys() <= set(earlier.names)
            if not has_names or not earlier.words.keys() >= set(self.calls(question)):
                return None
            words = {**earlier.words, "": plain_script(context.lowered.script(lowered))}
        unit = unit_of(question.type)
        return earlier._replace(traced=[*earlier.traced, code], function=name, unit=unit, words=words)

    def calls(self, question: e.Expression) -> list[str]:
        """The rules and tables that a question names."""
        declarations = self.book.declarations
        return sorted(
            name for name in named_in([question]) if isinstance(declarations[name], b.Rule | b.Table)
        )

    def _scripts_for(self, question: e.Expression) -> dict[str, dict[str, tuple[str, ...]]]:
        with _compiling:
            return self._scripts | {"": self._questions[id(question), "explain"].script}

    def odds(self, question: e.Expression, bindings: Bindings | None = None) -> Odds[Any]:
        function, values = self._prepared(question, "odds", bindings)
        found: Odds[Any] = function(*values)
        return found

    def advised_odds(self, question: e.Expression, bindings: Bindings | None = None) -> Odds[Any]:
        """If they are too large, the error says how many trials would finish soon."""
        from rulewright.runtime.allowance import BudgetError

        try:
            return self.odds(question, bindings)
        except BudgetError as refusal:
            if any(map(asks_for_odds, descendants(question))):
                raise refusal.advised(None) from None
            roll = self.roller(question, bindings)
            raise refusal.advised(lambda: roll(rt.roller(None))) from None

    def simulate(
        self,
        question: e.Expression,
        trials: int | None,
        seed: int | None = None,
        progress: Callable[..., object] | None = None,
        bindings: Bindings | None = None,
        workers: int | None = None,
        within: float | None = None,
    ) -> Estimate[Any]:
        from rulewright.runtime.simulation import estimate

        workers = 1 if self._base else workers  # its classes cannot all be found again by their module's name
        return estimate(self.roller(question, bindings), trials, seed, progress, workers, within)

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
        return self._main.get(self._context.names.spelt(name))

    # Compiling

    def _prepared(
        self, question: e.Expression, how: str, bindings: Bindings | None
    ) -> tuple[Callable[..., Any], list[Any]]:
        if (id(question), how) not in self._questions:
            with _within_limits():
                self._questions[id(question), how] = self._compile(question, how)
        compiled = self._questions[id(question), how]
        by_key = {variable.key: value for variable, value in (bindings or {}).items()}
        return compiled.function, [by_key[key] for key in compiled.keys]

    def _compile(self, question: e.Expression, how: str) -> _Compiled:
        context = self._context
        context.facts.forget_nodes()
        context.names.take_used()
        lowered, script = context.lowered.question(question), {}
        if how == "odds":
            function = self._odds_compiler.function(lowered.value, list(lowered.variables.values()))
        elif how == "roll":
            function = self._function(ExpressionWriter(context), lowered, self._main)
        else:
            from rulewright.python.tracing import TraceWriter, plain_script

            self._explain_all(question)
            function = self._function(TraceWriter(context), lowered, self._traced)
            script = plain_script(context.lowered.script(lowered))
        return _Compiled(question, list(lowered.variables), function, script)

    def _function(
        self, w: ExpressionWriter, question: Question, namespace: dict[str, Any]
    ) -> Callable[..., Any]:
        # With one name for all, a question has one text in every book. A `Script` must tell its own apart.
        names = self._context.names
        name = names.fresh("question") if namespace is self._traced else names.reserved("question")
        self._run([flat([_definition(w, name, question)])], (), namespace)
        function: Callable[..., Any] = namespace.pop(name)
        return function

    @cached_property
    def _odds_compiler(self) -> OddsCompiler:
        from rulewright.python.odds import OddsCompiler

        return OddsCompiler(self._context, partial(Program._run, weakref.proxy(self)), self._without)

    def _define(self, names: Sequence[str]) -> None:
        context = self._context
        for name in context.lowered.dependencies.in_order(names, self._is_at_hand):
            if self._loaded and not isinstance(self.book.declarations[name], b.Rule | b.Table):
                self._borrow(name, vars(self._loaded))
            elif text := context.piece("program", name, partial(_source, context, name)):
                context.names.take_used()
                try:
                    self._definitions.append(self._execute(text, self._main))
                except rt.RuleError as error:
                    raise type(error)(error.reason, error.where or name) from None
            self._defined.add(name)

    def _borrow(self, name: str, loaded: Mapping[str, Any]) -> None:
        context, public = self._context, self._context.names.spelt(name)
        self._main.update({each: loaded[each] for each in (public, f"_{public}") if each in loaded})
        if isinstance(self.book.declarations[name], b.Record):
            # Odds name its defaults, which the loaded module may call something else.
            shape = context.lowered.definition(name)
            assert isinstance(shape, n.Shape)
            self._execute(flat(default_definitions(context, shape)), self._main)
            context.names.take_used()

    def _is_at_hand(self, name: str) -> bool:
        """Whether it is defined, or else could be taken over from the base."""
        if name not in self._defined and self._base and self._memory.works_as_in_base(name):
            base, names = self._base, self._context.names
            if names.is_called_alike(name, base._context.names):
                base._define([name])
                matched = names.matched(name, base._context.names)
                self._main.update({ours: base._main[it] for it, ours in matched.items() if it in base._main})
                names.take_used()
                self._defined.add(name)
        return name in self._defined

    def _explain_all(self, question: e.Expression) -> None:
        from rulewright.python.tracing import plain_script, traced

        context, lowered = self._context, self._context.lowered
        reached = lowered.dependencies.traced(named_in([question]), self._explained.__contains__)
        self._define(reached)
        functions = [each for each in map(lowered.definition, reached) if isinstance(each, n.Function)]
        own = {context.names.private(function.name) for function in functions}
        self._run([flat([traced(context, function)]) for function in functions], own, self._traced)
        self._scripts.update({each.name: plain_script(lowered.script(each.name)) for each in functions})
        self._explained.update(reached)

    def _run(self, texts: Sequence[str], own: Collection[str], namespace: dict[str, Any]) -> None:
        """Runs the code just written, after giving it what it uses of the book. `own` is what it defines."""
        used = self._context.names.take_used()
        wanted = [name for name in sorted(used) if name not in own and name not in namespace]
        self._define([used[name] for name in wanted])
        namespace.update(IMPORTED, __package__=self._main["__package__"], **self._hooks)
        namespace.update({name: self._main[name] for name in wanted if name in self._main})
        codes = [self._execute(text, namespace) for text in texts if text]
        self._hooks.clear()
        if namespace is self._traced:
            self._traced_code += codes

    def _execute(self, text: str, namespace: dict[str, Any]) -> CodeType:
        code = code_of(text, self._memory.memory)
        exec(code, namespace)
        return code


def _source(context: Context, name: str) -> str:
    """Of all that other code needs of a declaration. It is empty for a rule that is prose alone."""
    defined = context.lowered.definition(name)
    if defined is None:
        return ""
    made = [maker(context, defined)] if isinstance(defined, n.Shape) else []
    return joined([*definitions(context, defined), made], wrapped=False)


def _definition(w: ExpressionWriter, name: str, question: Question) -> p.Block:
    head = f"def {name}({', '.join([w.roller, *map(w.local, question.variables.values())])})"
    answer = p.returning(w.code(question.value))
    return p.Block(head, [*w.take_prelude(), answer])


def _odds_function(program: Program, value: n.Expression, variables: Sequence[n.Variable]) -> str:
    """Names the function behind a `chance` or `mean`, which is compiled when it is first called."""
    name = program._context.names.fresh("odds_of")

    @cache
    def compiled() -> Callable[..., Odds[Any]]:
        with _within_limits():
            return program._odds_compiler.function(value, variables)

    program._hooks[name], program._takes_odds = lambda *values: compiled()(*values), True
    return name


@contextmanager
def _within_limits() -> Iterator[None]:
    """Python has limits of its own on nesting, which only a rule made to test them can reach."""
    try:
        with _compiling:
            yield
    except (RecursionError, MemoryError):
        raise rt.LimitError("This is nested too deeply to be worked out.") from None
    except SyntaxError as error:
        if "too many" not in error.msg:
            raise
        raise rt.LimitError("This is nested too deeply to be worked out.") from None
