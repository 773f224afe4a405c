"""Short ways to get the notes between two books as text."""

from rulewright.english import plain, plain_lines
from rulewright.figures import passage_text
from rulewright.notes import compare
from rulewright.notes.model import Logic, MarkedTable, Remark, Wording
from tests.linking.games import BASE, patched
from tests.support import compiled

_MARKS = {"new": "**{}**", "deleted": "[-{}-]", "inserted": "[+{}+]"}


def of_patch(*lines, base=BASE):
    house = compiled(patched(*lines, base=base))
    return compare(house.parent, house)


def of_edit(*edits, base=BASE):
    """Between a loose file, and the same with each (old, new) text swapped."""
    edited = base
    for old, new in edits:
        assert old in edited
        edited = edited.replace(old, new)
    return compare(compiled(base), compiled(edited))


def marked(pieces):
    return "".join(_MARKS.get(piece.mark, "{}").format(plain(piece.words)) for piece in pieces)


def kinds(notes):
    return {change.name: change.change for change in notes.changes}


def told(change):
    """A change's details, a string each."""
    return [_told(detail) for detail in change.details]


def _told(detail):
    match detail:
        case Remark():
            return marked(detail.pieces)
        case Wording():
            return f"{detail.label}: {passage_text(detail.passage)}".removeprefix(": ")
        case Logic():
            return f"{plain_lines(detail.before)} => {plain_lines(detail.after)}"
        case MarkedTable():
            return "\n".join([detail.caption, *map(_row, detail.rows)]).strip()
        case _:
            return f"{detail.label}: {marked(detail.pieces)}".removeprefix(": ")


def _row(row):
    cells = (
        plain(cell.words) if cell.was is None else f"{plain(cell.was)}>{plain(cell.words)}"
        for cell in row.cells
    )
    return " | ".join([plain(row.label) + ("" if row.state == "kept" else f" ({row.state})"), *cells])
