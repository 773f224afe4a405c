"""What `roll` and `odds` share: finding the book that a question is put to, and reporting its failure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from rulewright.checking.expressions import Expression
from rulewright.cli.books import one_book, open_rules
from rulewright.diagnostics import error
from rulewright.errors import RulesError
from rulewright.pipeline import Compiled, Compiler
from rulewright.reading import Library
from rulewright.runtime import DiceError, RuleError


def asked_books(
    question: str, rules: Path, names: Sequence[str], patches: Sequence[str]
) -> list[tuple[Compiled, Expression]]:
    """Each book, with the question as that book types it."""
    if question.startswith("--"):
        raise click.NoSuchOption(question)
    compiler = open_rules(rules)
    source = click.get_current_context().get_parameter_source("rules")
    if not (names or patches or rules.exists()) and source is click.core.ParameterSource.DEFAULT:
        # Plain dice need no rules.
        plain = Compiler(Library("dice.rule", {"dice.rule": ""})).book("dice")
        try:
            return [(plain, plain.question(question))]
        except RulesError as failure:
            raise RulesError([*compiler.library.diagnostics, *failure.diagnostics]) from None
    books = [one_book(compiler, name, patches) for name in names or [None]]
    return [(compiled, compiled.question(question)) for compiled in books]


@contextmanager
def reporting_failure(question: Expression) -> Iterator[None]:
    try:
        yield
    except DiceError as failure:
        hint = "Give every die, in the order in which the rules roll them."
        raise RulesError([error("wrong-dice", question.span, failure.reason, hint)]) from None
    except RuleError as failure:
        code = "limit" if failure.limit else "rule-failed"
        raise RulesError([error(code, question.span, str(failure))]) from None
