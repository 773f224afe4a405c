"""Finds the books that a command's options name."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulewright.cli.terminal import progress
from rulewright.diagnostics import Diagnostic, has_errors, listed
from rulewright.diagnostics.errors import RulesError, in_order
from rulewright.pipeline import Compiled, Compiler
from rulewright.reading import Library
from rulewright.storage.memory import Memory

if TYPE_CHECKING:
    from rulewright.output.jobs import Wanted
    from rulewright.output.sharing import Crew


def open_rules(rules: Path) -> Compiler:
    return Compiler(Library(rules))


def open_for_building(rules: Path) -> Compiler:
    """It remembers its work in the cache, and recalls that of earlier runs."""
    memory = Memory.in_cache()
    click.get_current_context().call_on_close(memory.save)
    return Compiler(Library(rules, memory=memory))


def crew_for(compiler: Compiler, wanted: "Wanted") -> "Crew":
    """Its workers end with the command."""
    from rulewright.output.sharing import Crew

    crew = Crew(compiler, wanted)
    click.get_current_context().call_on_close(crew.stop)
    return crew


def book_name(compiler: Compiler, book: str | None) -> str:
    """The book that was asked for, or else the only one."""
    if book is not None:
        return book
    names = compiler.library.names
    if not names:
        raise RulesError(compiler.library.diagnostics)
    if len(names) > 1:
        raise click.UsageError(f"Say which book with --book: {listed(names, 'or')}.")
    return names[0]


def one_book(compiler: Compiler, book: str | None, patches: Sequence[str] = ()) -> Compiled:
    """A book that has no errors. Its examples have not been run."""
    compiled = compiler.book(book_name(compiler, book), patches)
    if not compiled.ok:
        raise RulesError(compiled.diagnostics)
    return compiled


def passing(compiler: Compiler, compiled: Compiled) -> list[Diagnostic]:
    """Runs the book's examples and gives its warnings. Raises `RulesError` if anything is an error."""
    with progress() as line:
        diagnostics = compiler.diagnose(compiled, line)
    if has_errors(diagnostics):
        raise RulesError(diagnostics)
    return diagnostics


def surveyed(
    compiler: Compiler, book: str | None, patches: Sequence[str], crew: "Crew | None" = None
) -> tuple[list[Compiled], list[Diagnostic]]:
    """The one book that the options name, or else all; and all that is wrong with them.

    A `crew` may make what else is wanted of them meanwhile, on other cores.
    """
    with progress() as line:
        if book is None and not patches:
            if crew:
                crew.do_words(line)
            return compiler.survey(progress=line)
        compiled = compiler.book(book_name(compiler, book), patches)
        # What it extends is published with it, so that has to hold too, unless it ships with Rulewright.
        lineage, parent = [], compiled.parent
        while parent is not None and parent.name in compiler.library.names:
            lineage.append(parent)
            parent = parent.parent
        found = [each for one in (*reversed(lineage), compiled) for each in compiler.diagnose(one, line)]
        return [compiled], in_order(found)
