"""What `roll` and `odds` share: finding the book that a question is put to, and reporting its failure."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from attrs import frozen

from rulewright import snapshots
from rulewright.checking import Checked
from rulewright.checking.expressions import Expression
from rulewright.cli.books import book_name, one_book, open_rules
from rulewright.diagnostics import error
from rulewright.errors import RulesError
from rulewright.pipeline import Compiler, typed_question
from rulewright.python.program import Program
from rulewright.reading import Library
from rulewright.runtime import DiceError, RuleError


@frozen
class Asked:
    """A question as one book types it."""

    name: str
    program: Program
    question: Expression


def asked_books(question: str, rules: Path, names: Sequence[str], patches: Sequence[str]) -> list[Asked]:
    if question.startswith("--"):
        raise click.NoSuchOption(question)
    compiler = open_rules(rules)
    source = click.get_current_context().get_parameter_source("rules")
    if not (names or patches or rules.exists()) and source is click.core.ParameterSource.DEFAULT:
        # Plain dice need no rules.
        plain = Compiler(Library("dice.rule", {"dice.rule": ""})).book("dice")
        try:
            return [Asked(plain.name, plain.program, plain.question(question))]
        except RulesError as failure:
            raise RulesError([*compiler.library.diagnostics, *failure.diagnostics]) from None
    books = {name: _checked(compiler, name, patches) for name in names or [book_name(compiler, None)]}
    return [Asked(name, Program(each.book), typed_question(each, question)) for name, each in books.items()]


def _checked(compiler: Compiler, name: str, patches: Sequence[str]) -> Checked:
    library = compiler.library
    key = os.getcwd(), str(library.path), [str(book.path) for book in library.books], name, tuple(patches)
    checked = snapshots.restore(key, library)
    if checked is None:
        checked = one_book(compiler, name, patches).checked
        snapshots.store(key, checked, library)
    return checked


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
