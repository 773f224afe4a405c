"""Tables, catalogues and records as rows and cells, ready for `templates/tables.html`."""

from collections.abc import Iterable, Sequence
from typing import Literal

from attrs import evolve
from markupsafe import Markup, escape

from rulewright.checking import book as b
from rulewright.checking.types import RecordType
from rulewright.checking.walk import inputs_of
from rulewright.english.text import Words, plain
from rulewright.figures import Entry, Grid
from rulewright.naming.addresses import anchor, slug
from rulewright.pipeline import Compiled
from rulewright.site.markup import words
from rulewright.syntax import nodes
from rulewright.trees import frozen

_SHORT = 9  # letters in a cell that is centred and never wraps
_LETTERS_ON_A_PHONE = 46
_LETTERS_IN_A_COLUMN = 53  # of print
_LETTERS_IN_A_SHEET_COLUMN = 60  # of the quick reference, whose type is smaller
_ROWS_KEPT_TOGETHER = 24


@frozen
class Cell:
    html: Markup
    text: str
    sort: str | None = None
    exact: str | None = None
    shade: int | None = None
    changed: bool = False
    was: Markup | None = None
    brief: str | None = None  # stands for it in a grid that is short of room


@frozen
class Row:
    heading: Cell
    cells: tuple[Cell, ...]
    # Its anchor, and for a catalogue's row those of its former names.
    anchors: tuple[str, ...] = ()
    status: Literal["added", "removed"] | None = None
    also: tuple[str, ...] = ()

    @property
    def said(self) -> tuple[str, ...]:
        return tuple(cell.text for cell in (self.heading, *self.cells))


@frozen
class Table:
    """A "grid" is read by row and column; a "list" and a "catalogue" have a heading for each column."""

    form: Literal["grid", "list", "catalogue"]
    title: str
    down: str
    across: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    unit: str = ""  # of a grid's cells

    @property
    def widths(self) -> list[int]:
        return [
            max((len(row.cells[at].brief or row.cells[at].text) for row in self.rows), default=0)
            for at in range(len(self.columns))
        ]

    @property
    def short(self) -> list[bool]:
        return [width <= _SHORT for width in self.widths]

    @property
    def letters(self) -> int:
        """About how wide it must be to read well, with long text wrapped."""
        first = min(max((len(row.heading.text) for row in self.rows), default=0), 12)
        if self.form == "grid":
            return first + sum(width + 1 for width in self.widths)
        headings = [max(map(len, column.split()), default=0) for column in self.columns]
        texts = [min(width, 16) if width < 80 else 32 for width in self.widths]
        return first + 2 + sum(max(pair) + 2 for pair in zip(texts, headings, strict=True))

    @property
    def too_wide(self) -> bool:
        """Whether a phone has no room for it as it stands."""
        return self.letters > _LETTERS_ON_A_PHONE

    @property
    def is_page_wide(self) -> bool:
        return self.letters > _LETTERS_IN_A_COLUMN

    @property
    def is_sheet_wide(self) -> bool:
        return self.letters > _LETTERS_IN_A_SHEET_COLUMN

    @property
    def is_long(self) -> bool:
        """Whether print may split it between columns or pages."""
        return len(self.rows) > _ROWS_KEPT_TOGETHER


def text_cell(text: str) -> Cell:
    return Cell(escape(text), text)


def words_cell(runs: Words) -> Cell:
    return Cell(words(runs), plain(runs))


def _cell(entry: Entry) -> Cell:
    number = entry.answer.number if entry.answer else None
    # Text that starts with the number's own digits sorts well enough as it is.
    if (
        number is None
        or abs(number) > 10**15
        or (number >= 0 and entry.text.startswith(str(int(number))) and number.denominator == 1)
    ):
        return Cell(words(entry.words), entry.text)
    return Cell(words(entry.words), entry.text, repr(float(number)))


def table_of(declaration: b.Declaration, compiled: Compiled) -> Table | None:
    if isinstance(declaration, b.Catalogue):
        return _catalogue(declaration, compiled)
    if not isinstance(declaration, b.Table):
        return None
    if declaration.formula is None and (written := _as_written(declaration, compiled)):
        return written
    if grid := compiled.figures.grid(declaration):
        return _worked_out(declaration, grid, compiled)
    return _cell_by_cell(declaration, compiled) if declaration.cells else None


def _headings(names: Iterable[str], owner: b.Declaration, compiled: Compiled) -> tuple[str, ...]:
    """For some of a record's fields or a table's keys: the author's title, or else the name in words."""
    titles = {it.name: it.title for it in inputs_of(owner)}
    return tuple(titles.get(name) or compiled.english.label(name) for name in names)


def _key_headings(table: b.Table, compiled: Compiled) -> tuple[str, ...]:
    return _headings((key.name for key in table.keys), table, compiled)


def _catalogue(catalogue: b.Catalogue, compiled: Compiled) -> Table:
    rows = []
    has_notes = any(row.note for row in catalogue.rows)
    for row in catalogue.rows:
        fields = compiled.figures.fields(catalogue, row.value)
        anchors = tuple(anchor(catalogue.name, name) for name in (row.name, *row.former_names))
        rows.append(
            Row(
                text_cell(row.title),
                (*(_cell(fields[it]) for it in catalogue.columns), *[text_cell(row.note)] * has_notes),
                anchors,
                also=row.also,
            )
        )
    columns = _headings(catalogue.columns, compiled.book.declarations[catalogue.record], compiled)
    return Table("catalogue", catalogue.title, "Name", "", columns + ("Note",) * has_notes, tuple(rows))


def _as_written(table: b.Table, compiled: Compiled) -> Table | None:
    """With the author's own bands, unless a patch has cut across them."""
    if len(table.keys) == 1:
        return _cell_by_cell(table, compiled)
    cells = {cell.keys: cell for cell in table.cells}
    downs, acrosses = (list(dict.fromkeys(keys[at] for keys in cells)) for at in (0, 1))
    if len(cells) != len(downs) * len(acrosses):
        return None
    english = compiled.english
    rows = _anchored(
        table,
        (
            Row(
                text_cell(plain(english.keys(table.keys[0], down))),
                tuple(_cell(compiled.figures.cell(table, cells[down, across])) for across in acrosses),
            )
            for down in downs
        ),
    )
    columns = tuple(plain(english.keys(table.keys[1], across)) for across in acrosses)
    down_label, across_label = _key_headings(table, compiled)
    return Table("grid", table.title, down_label, across_label, columns, rows)


def _cell_by_cell(table: b.Table, compiled: Compiled) -> Table:
    english, figures = compiled.english, compiled.figures
    rows: list[Row] = []
    for cell in table.cells:
        keys = " / ".join(plain(english.keys(*pair)) for pair in zip(table.keys, cell.keys, strict=True))
        if table.columns and not table.prints:
            fields = figures.fields(table, cell.value)
            entries = [fields[column] for column in table.columns]
        else:
            entries = [figures.cell(table, cell)]
        rows.append(Row(text_cell(keys), tuple(map(_cell, entries))))
    columns: tuple[str, ...] = (_result_heading(table, compiled),)
    if table.columns and not table.prints:
        result = table.result_type
        owner = compiled.book.declarations[result.name] if isinstance(result, RecordType) else table
        columns = _headings(table.columns, owner, compiled)
    down = " / ".join(_key_headings(table, compiled))
    return Table("list", table.title, down, "", columns, _anchored(table, rows))


def _anchored(table: b.Table, rows: Iterable[Row]) -> tuple[Row, ...]:
    """Each row with an anchor made from its keys."""
    named: dict[str, Row] = {}
    for row in rows:
        name = slug(row.heading.text) or "row"
        named[f"{name}--{len(named)}" if name in named else name] = row
    return tuple(evolve(row, anchors=(anchor(table.name, name),)) for name, row in named.items())


def _result_heading(table: b.Table, compiled: Compiled) -> str:
    """The word that the author put over the results, where they have one column."""
    written = compiled.linked.entries[table.name].declaration
    header = written.rows[0].cells if isinstance(written, nodes.Table) and written.rows else ()
    has_one = len(table.keys) == 1 and len(header) == 2 and not table.columns
    text = header[1].text.replace("_", " ") if has_one else ""
    return text[:1].upper() + text[1:] or "Result"


def _worked_out(table: b.Table, grid: Grid, compiled: Compiled) -> Table:
    labels = _key_headings(table, compiled)
    downs = grid.axes[0].values
    if len(grid.axes) == 2:
        acrosses = grid.axes[1].values
        rows = [
            Row(text_cell(down.text), tuple(_cell(grid.cells[down, across]) for across in acrosses))
            for down in downs
        ]
        return Table(
            "grid",
            table.title,
            labels[0],
            labels[1],
            tuple(it.text for it in acrosses),
            _anchored(table, rows),
        )
    rows = [Row(text_cell(down.text), (_cell(grid.cells[down,]),)) for down in downs]
    return lying_down(
        Table("list", table.title, labels[0], "", (_result_heading(table, compiled),), _anchored(table, rows))
    )


def lying_down(table: Table) -> Table:
    """A list of one column as a grid of one row, if a phone has room for that."""
    cells = tuple(row.cells[0] for row in table.rows)
    columns = tuple(row.heading.text for row in table.rows)
    if sum(max(len(cell.text), len(key)) + 1 for cell, key in zip(cells, columns, strict=True)) > 40:
        return table
    return Table("grid", table.title, "", table.down, columns, (Row(text_cell(table.columns[0]), cells),))


def turned(grid: Table) -> Table:
    """With its rows as columns."""
    rows = tuple(
        Row(text_cell(column), tuple(row.cells[at] for row in grid.rows))
        for at, column in enumerate(grid.columns)
    )
    return Table(
        "grid",
        grid.title,
        grid.across,
        grid.down,
        tuple(row.heading.text for row in grid.rows),
        rows,
        grid.unit,
    )


def compared(now: Table, before: Table | None, *, with_old: bool) -> Table:
    """Marks what differs. `with_old` keeps the old cells beside the new, and the rows that have gone."""
    if before is None or before == now:
        return now
    old_rows = {_key(row): row for row in before.rows}
    old_columns = {column: at for at, column in enumerate(before.columns)}

    def marked(cell: Cell, old: Cell | None) -> Cell:
        if cell.text == (old.text if old else ""):
            return cell
        return evolve(cell, changed=True, was=old.html if old and with_old else None)

    rows = []
    for row in now.rows:
        old = next((old_rows.pop(key) for key in _keys(row) if key in old_rows), None)
        if old is None:
            rows.append(evolve(row, status="added"))
            continue
        old_cells = [old.cells[old_columns[it]] if it in old_columns else None for it in now.columns]
        cells = tuple(map(marked, row.cells, old_cells))
        rows.append(evolve(row, heading=marked(row.heading, old.heading), cells=cells))
    if with_old:
        for gone in old_rows.values():
            cells = tuple(
                gone.cells[old_columns[it]] if it in old_columns else text_cell("") for it in now.columns
            )
            rows.append(Row(gone.heading, cells, status="removed"))
    return evolve(now, rows=tuple(rows))


def _keys(row: Row) -> Iterable[str]:
    # After the dot: the catalogue itself may have been renamed.
    return [it.partition(".")[2] for it in row.anchors] or [row.heading.text]


def _key(row: Row) -> str:
    return next(iter(_keys(row)))


def only_rows(table: Table, others: Sequence[Table]) -> Table:
    """Without the rows that are the same in all of `others`."""
    if table.form != "catalogue":
        return table
    everywhere = set.intersection(*({row.said for row in other.rows} for other in others))
    return evolve(table, rows=tuple(row for row in table.rows if row.said not in everywhere))
