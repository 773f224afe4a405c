"""A book's `explain` and `odds` functions. Each takes the same arguments as its resolver."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from inspect import Signature, signature
from itertools import takewhile
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

from .checks import REQUIRED
from .limits import Budget
from .values import Pool, as_total

if TYPE_CHECKING:
    from .odds import Odds
    from .traces import Script, Trace

P = ParamSpec("P")
T = TypeVar("T")

# One of the functions in `checks`, then whatever it takes after the value and its place.
Check: TypeAlias = tuple[Any, ...]


class _Twin:
    def __init__(self, resolver: Callable[..., Any], name: str, checks: Sequence[Check]) -> None:
        self.resolver = resolver
        self.signature = signature(resolver)
        self.inputs = Signature(list(self.signature.parameters.values())[:-1])  # all but `rng`
        self.checks = [
            (check, (name, input, *details))
            for input, (check, *details) in zip(self.inputs.parameters, checks, strict=True)
        ]
        optional = takewhile(lambda default: default is not REQUIRED, reversed(resolver.__defaults__ or ()))
        self.fewest = len(self.checks) - len(list(optional))

    def call(self, logic: Callable[..., T], arguments: Sequence[object], named: Mapping[str, object]) -> T:
        """With the inputs in order and checked. `logic` has the same defaults, which need no check."""
        if named or not self.fewest <= len(arguments) <= len(self.checks):
            arguments = self._bound(arguments, named)
        checked: list[object] = []
        for argument in arguments:
            check, rest = self.checks[len(checked)]
            checked.append(check(argument, *rest))
        return logic(*checked)

    def _bound(self, arguments: Sequence[object], named: Mapping[str, object]) -> Sequence[object]:
        try:
            found = self.inputs.bind(*arguments, **named)
        except TypeError as error:
            raise TypeError(f"{self.resolver.__name__}() {error}") from None
        found.apply_defaults()
        return found.args

    def dressed(self, function: Any, part: str, own: Signature, returns: str) -> Any:
        """So that `help`, `inspect` and `pickle` take it for a function that its module defines."""
        function.__name__ = function.__qualname__ = self.resolver.__name__
        function.__module__ = f"{self.resolver.__module__}.{part}"
        function.__doc__ = self.resolver.__doc__
        function.__signature__ = own.replace(return_annotation=returns)
        function.__annotations__ = {name: each.annotation for name, each in own.parameters.items()}
        function.__annotations__["return"] = returns
        return function


def explainer(
    resolver: Callable[P, T],
    name: str,
    logic: Callable[..., T],
    scripts: Mapping[str, Script],
    *checks: Check,
) -> Callable[P, Trace[T]]:
    """`logic` takes a `Tracer`, then the checked arguments."""
    from .traces import Saying, Tracer

    twin = _Twin(resolver, name, checks)

    unit = Saying(*scripts[name][""]).unit

    def explain(*arguments: object, rng: Any = None, **named: object) -> Trace[Any]:
        trace = Tracer(rng, scripts, name)
        with Budget(name):
            result = twin.call(partial(logic, trace), arguments, named)
            return trace.finish(as_total(result) if isinstance(result, Pool) else result, unit)

    returns = f"traces.Trace[{twin.signature.return_annotation}]"
    found: Callable[P, Trace[T]] = twin.dressed(explain, "explain", twin.signature, returns)
    return found


def asker(
    resolver: Callable[P, object], name: str, logic: Callable[..., Any], result: type[Odds[T]], *checks: Check
) -> Callable[P, Odds[T]]:
    """`logic` takes the checked arguments, and gives their distribution. `result` is for type checkers."""
    from .allowance import BudgetError, ask

    twin = _Twin(resolver, name, checks)

    def odds(*arguments: object, **named: object) -> Odds[Any]:
        try:
            if arguments or named or twin.fewest:
                return ask(name, twin.call, logic, arguments, named)
            return ask(name, logic)
        except BudgetError as refusal:
            roll: Callable[..., object] = resolver
            raise refusal.advised(lambda: roll(*arguments, **named)) from None

    returns = f"Odds[{twin.signature.return_annotation.replace('rt.Pool', 'int')}]"
    found: Callable[P, Odds[T]] = twin.dressed(odds, "odds", twin.inputs, returns)
    return found
