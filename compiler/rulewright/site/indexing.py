"""What one book puts in the search index."""

from collections.abc import Iterable

from rulewright.checking.walk import inputs_of
from rulewright.naming.addresses import Address, change_anchor
from rulewright.naming.names import default_title
from rulewright.site.calculators import calculators_of
from rulewright.site.entries import About, Entry
from rulewright.site.prose import text_of
from rulewright.site.search import ROW, WORKINGS, SearchIndex
from rulewright.site.tables import Row, Table
from rulewright.site.volumes import Volume


def index_book(volume: Volume, search: SearchIndex) -> None:
    def add(
        place: Address,
        chapter: str,
        title: str,
        kind: str,
        text: str,
        formerly: Iterable[str] = (),
        also: Iterable[str] = (),
    ) -> None:
        page = Address(place.page).url
        search.add(
            book=volume.title, folder=page.partition("/")[0] + "/", page=page, chapter=chapter,
            anchor=place.anchor, title=title, kind=kind, text=text, formerly=formerly, also=also,
        )  # fmt: skip

    def add_entry(entry: Entry, chapter: str) -> None:
        declaration = volume.book.declarations[entry.name]
        kind = WORKINGS if entry.is_workings else entry.kind
        formerly = [*volume.former_titles(declaration), *volume.former_names(declaration)]
        # A column's other names find the table that it heads.
        also = [*entry.also, *(name for it in inputs_of(declaration) for name in it.also)]
        add(volume.permanent[entry.anchor], chapter, entry.title, kind, _entry_text(entry), formerly, also)
        table = entry.plain_table
        for row in table.rows if table else ():
            if not (table and row.anchors):
                continue
            place, text = volume.permanent[row.anchors[0]], _row_text(table, row)
            if table.form == "catalogue" or row.heading.text[:1].isalpha():
                formerly = [default_title(old.partition(".")[2]) for old in row.anchors[1:]]
                kind = WORKINGS if entry.is_workings else "Entry"
                add(place, chapter, row.heading.text, kind, f"{entry.title}: {text}", formerly, row.also)
            elif _worded_cells([row]) and not entry.is_workings:
                add(place, chapter, f"{entry.title}: {row.heading.text}", ROW, text)

    add(volume.page("index"), "", volume.title, "Book", _text(volume.about))
    for chapter in volume.chapters:
        if chapter.is_listed:
            add(chapter.address, chapter.title, chapter.title, "Chapter", _text(chapter.about))
        for entry in chapter.entries:
            add_entry(entry, chapter.title)
    for each in calculators_of(volume.book):
        add(each.address, "", f"{each.title} calculator", "Calculator", volume.entry(each.rule.name).summary)
    for patch in volume.patches:
        text = text_of(patch.about.prose + patch.problem + patch.solution)
        add(volume.places[patch.anchor], "Patch notes", patch.title, "House rule", text)
    for change in volume.changes.changes if volume.changes else ():
        if change.change == "removed":
            add(volume.places[change_anchor(change.name)], "Patch notes", change.title, "Removed", "")


def _text(about: About) -> str:
    return " · ".join(filter(None, [text_of(about.prose), *about.captions]))


def _entry_text(entry: Entry) -> str:
    """A row that has an anchor is indexed by itself, and any other with its table."""
    pieces = [entry.summary, *(text_of(it.line) for it in entry.patch_lines), *entry.about.captions]
    if table := entry.plain_table:
        pieces += _worded_cells(row for row in table.rows if not row.anchors or entry.is_workings)
        pieces += filter(_has_words, (table.down, table.across, *table.columns))
    return " · ".join(filter(None, pieces))


def _row_text(table: Table, row: Row) -> str:
    """A short cell needs its heading, and a cell of words speaks for itself."""
    cells = zip(table.columns, row.cells, table.short, strict=True)
    return " · ".join(
        f"{column} {cell.text}" if is_short else cell.text
        for column, cell, is_short in cells
        if cell.text not in ("", "–")
    )


def _worded_cells(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(text for row in rows for text in row.said if _has_words(text)))


def _has_words(text: str) -> bool:
    return sum(map(str.isalpha, text)) > 1
