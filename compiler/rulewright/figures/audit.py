"""Finds the examples that do not hold, and the figures that cannot be worked out."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import walk
from rulewright.diagnostics import Diagnostic, DiagnosticError, Label, error, listed, warning
from rulewright.figures.model import Entry, Worked
from rulewright.figures.reach import reached_from
from rulewright.figures.tables import is_written_out
from rulewright.figures.working import Figures
from rulewright.linking.model import Origin
from rulewright.runtime import LimitError

_MOST_PATCHES_NAMED = 3


def abouts_of(book: b.Book) -> Iterator[b.About]:
    """Those that belong to no declaration and no patch."""
    yield book.about
    yield from (chapter.about for chapter in book.chapters)
    yield from (release.about for release in book.releases)


def audit_declarations(
    figures: Figures, declarations: Iterable[b.Declaration], owner: Origin
) -> Iterator[Diagnostic]:
    """Only `owner`'s examples and `show` lines must work; inherited ones may move or be lost."""
    for declaration in declarations:
        yield from _audit_data(figures, declaration)
        yield from audit_about(figures, declaration.about, owner)


def audit_about(figures: Figures, about: b.About, owner: Origin) -> Iterator[Diagnostic]:
    yield from audit_prose(figures, about.prose, *(ruling.prose for ruling in about.rulings))
    for example in about.examples:
        if example.origin == owner and (fault := example_fault(figures, example)):
            yield fault
    for show in about.shows:
        if show.origin == owner and (shown := figures.show(show)).problem:
            code = "limit" if shown.past_limit else "figure-failed"
            yield error(code, show.span, f"This cannot be shown. {shown.problem}")


def audit_prose(figures: Figures, *passages: b.Prose) -> Iterator[Diagnostic]:
    for prose in passages:
        for part in prose:
            if isinstance(part, b.Figure):
                try:
                    figures.ask(part.value)
                except DiagnosticError as failure:
                    yield failure.diagnostic


def example_fault(figures: Figures, example: b.Example) -> Diagnostic | None:
    worked = figures.example(example)
    if worked.holds:
        return None
    fault = _fault(worked)
    patches = _patches_behind(figures.book, example)[-_MOST_PATCHES_NAMED:]
    if not patches:
        return fault
    names = listed(f"`{patch.ref.name}`" for patch in patches)
    labels = tuple(Label(patch.span, "this patch changes what the example uses") for patch in patches)
    hint = f"A book's own examples are worked with its patches applied, and {names} can change this one."
    return evolve(fault, hint=f"{hint} {fault.hint or ''}".strip(), labels=labels)


def _patches_behind(book: b.Book, example: b.Example) -> list[b.Patch]:
    """The book's patches that an example outside them depends on."""
    applied = [patch for patch in book.patches if patch.applied and example.origin.patch is None]
    names = reached_from(book, example.question, example.expected) if applied else ()
    acting = {ref for name in names for ref in book.declarations[name].patches}
    return [patch for patch in applied if patch.ref in acting]


def _fault(worked: Worked) -> Diagnostic:
    example = worked.example
    if worked.past_limit:
        return error("limit", example.span, f"This example cannot be worked out. {worked.problem}")
    if worked.problem:
        hint = None
        if worked.dice_misfit:
            hint = "After `rolling`, give every die in the order rolled: `rolling 3, 5`."
            hint += " To test the odds instead, use `chance(...)` or `mean(...)`."
        return error("example-failed", example.span, f"This example cannot be worked. {worked.problem}", hint)
    expected = " ".join(example.expected.span.text.split())
    about = "" if example.tolerance is None else "about "
    return error(
        "example-failed",
        example.span,
        f"This example comes out as {worked.correction}, not {about}{expected}.",
        f"If the rules are right, end the example with `is {worked.correction}`.",
    )


def audit_constants(figures: Figures, declarations: Iterable[b.Declaration]) -> Iterator[Diagnostic]:
    """The values, rows and defaults that would make the generated module fail as it is imported."""
    for declaration in declarations:
        if _holds_constants(declaration) and (failure := figures.constant_problem(declaration.name)):
            code = "limit" if isinstance(failure, LimitError) else "figure-failed"
            yield error(code, declaration.name_span, f"`{declaration.name}` cannot be worked out. {failure}")


def _audit_data(figures: Figures, declaration: b.Declaration) -> Iterator[Diagnostic]:
    yield from audit_constants(figures, [declaration])
    if isinstance(declaration, b.Table) and (declaration.prints or _can_fail(declaration)):
        problem = next((entry.problem for entry in _entries(figures, declaration) if entry.problem), None)
        if problem:
            message = f"A cell of `{declaration.name}` cannot be worked out. {problem}"
            hint = "Looking that cell up will fail. Narrow the table's keys, or give that case an answer."
            yield warning("cell-failed", declaration.name_span, message, hint)


def _holds_constants(declaration: b.Declaration) -> bool:
    """Whether generated code works something out for it on import."""
    match declaration:
        case b.Value():
            return not isinstance(declaration.value, e.Constant)
        case b.Catalogue():
            return True
        case _:
            defaults = (input.default for input in walk.inputs_of(declaration))
            return any(
                default is not None and not isinstance(default, e.Constant | e.Never | e.Member)
                for default in defaults
            )


def _can_fail(table: b.Table) -> bool:
    return table.formula is not None or not all(is_written_out(cell.value) for cell in table.cells)


def _entries(figures: Figures, table: b.Table) -> Iterable[Entry]:
    grid = figures.grid(table)
    return grid.cells.values() if grid else (figures.cell(table, cell) for cell in table.cells)
