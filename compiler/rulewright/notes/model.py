"""Patch notes as data. Words are plain text, which a back end must escape; only a `Passage` has Markdown."""

from __future__ import annotations

from typing import Literal

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import walk
from rulewright.english.text import Lines, Words, plain
from rulewright.figures.model import Answer, Passage, Shown, Spread, Worked
from rulewright.linking.model import PatchRef
from rulewright.trees import frozen

# "old" and "new" are the two sides of an arrow: 35 → **15**. "deleted" and "inserted" belong to a word diff.
Mark = Literal["plain", "old", "new", "deleted", "inserted", "title", "aside"]


@frozen
class Piece:
    """A `Reference` among the words of an "old" or "deleted" piece may name what the newer book lacks."""

    words: Words
    mark: Mark = "plain"


Pieces = tuple[Piece, ...]


def text_of(pieces: Pieces) -> str:
    return "".join(plain(piece.words) for piece in pieces)


@frozen
class Remark:
    """One bullet: 'War Banner: 35 → **15** pts'. `part` is the row, member or field that it is about."""

    pieces: Pieces
    part: str | None = None
    patches: tuple[PatchRef, ...] = ()
    is_removal: bool = False  # of the `part`, whose links then lead here


@frozen
class Wording:
    """Prose that is new as a whole. `label` is empty for the main prose, else 'New ruling: ...'."""

    label: str
    passage: Passage


@frozen
class Rewording:
    """Changed prose as a word diff, on one line."""

    label: str
    pieces: Pieces
    before: str
    after: str


@frozen
class Logic:
    """The lines of English that differ, under the lines that introduce them. Either side may be empty."""

    before: Lines
    after: Lines


@frozen
class MarkedCell:
    """`was` is given where the cell has changed."""

    words: Words
    was: Words | None = None
    gains_and_losses: Pieces = ()  # of a list: 'gains **Fear**, loses Slow'


@frozen
class MarkedRow:
    label: Words
    cells: tuple[MarkedCell, ...]
    state: Literal["kept", "added", "removed"] = "kept"


@frozen
class MarkedTable:
    """`header` has one more item than a row has cells: the first stands over the labels."""

    header: tuple[Words, ...]
    rows: tuple[MarkedRow, ...]
    caption: str = ""  # 'Before' and 'Now', where a table has changed too much to mark its cells
    patches: tuple[PatchRef, ...] = ()  # where they are fewer than those of its `Change`


Detail = Remark | Wording | Rewording | Logic | MarkedTable
ChangeKind = Literal["added", "removed", "renamed", "changed", "reworded"]


@frozen(kw_only=True)
class Change:
    """All that is different about one declaration, or about the prose of a chapter, a patch or the book."""

    name: str  # in the newer book, unless it was removed; of a chapter, its title
    title: str
    subject: str  # "rule", "table", "special" ... or "chapter", "patch", "book"
    change: ChangeKind  # the first in that list that holds
    chapter: str
    details: tuple[Detail, ...]  # to be printed in order, under the title; if it was removed, what it was
    patches: tuple[PatchRef, ...] = ()  # those responsible
    before: b.Declaration | None = None
    after: b.Declaration | None = None
    figures: tuple[Remark, ...] = ()  # what can be told as old → new, each in words that stand alone
    untold: tuple[Detail, ...] = ()  # the details that are news, and that `figures` do not tell
    plays_in: tuple[str, ...] = ()  # of a special rule: the chapters of the rules that it amends differently
    renamed_parts: tuple[tuple[str, str], ...] = ()  # rows and members: the old name, and the new
    lettered: str = ""  # of a special rule: its title, with the letters that its prose uses

    @property
    def heading(self) -> str:
        return self.lettered or self.title

    def others(self, patch: PatchRef | None) -> list[PatchRef]:
        """The patches to name with it, where it stands under this one."""
        return [] if self.subject == "patch" else [ref for ref in self.patches if ref != patch]

    @property
    def removed_parts(self) -> list[str]:
        remarks = (each for each in self.details if isinstance(each, Remark) and each.is_removal)
        return [each.part for each in remarks if each.part]

    @property
    def verb(self) -> str:
        """For a tag. A patch's new words are a new rule, and so are those of a rule that is only words."""
        is_mere = self.after is None or (walk.is_executable(self.after) and not self.patches)
        if self.change == "reworded" and not is_mere:
            return "Changed"
        return "New" if self.change == "added" else self.change.capitalize()

    @property
    def is_news(self) -> bool:
        """Workings and new inputs matter to a player only through the rules that use them."""
        latest = self.after or self.before
        if latest is None or self.figures:
            return True
        return not latest.is_workings and (bool(self.untold) or self.change == "added")


@frozen
class MovedPoint:
    """One figure of a `show`, or an example's answer. `inputs` holds a value for each of its loops."""

    inputs: tuple[Answer, ...]
    before: Answer | Spread
    after: Answer | Spread
    remark: Pieces  # 'Movement 4, Gap 12: 41.7% → **16.7%**'


@frozen(kw_only=True)
class Moved:
    """An example or `show` whose answer is different. `before` and `after` are of one sort."""

    caption: Words  # an author's own is led by the title of what it stands under
    question: str  # as written
    chapter: str
    owner: str | None  # the declaration of the newer book that holds it
    before: Worked | Shown
    after: Worked | Shown
    points: tuple[MovedPoint, ...]  # all that moved
    highlights: tuple[MovedPoint, ...]  # the few that say most, the largest first
    patch: PatchRef | None = None  # the patch that holds it, where no declaration does
    is_alone: bool = False  # of one patch by itself, where the finished book has another figure
    is_telling: bool = False  # one of the few moves that lead `Notes.moved`

    @property
    def headline(self) -> Pieces:
        """The largest move, with its situation."""
        point = self.highlights[0]
        caption = (*self.caption, ", with this patch alone") if self.is_alone else self.caption
        return Piece(caption), Piece((". " if point.inputs else ": ",)), *point.remark

    @property
    def is_about_odds(self) -> bool:
        """A `show`, a chance or an average, not one worked case. These come before the others."""
        return isinstance(self.after, Shown) or any(
            isinstance(node, e.BuiltIn) and node.name in ("chance", "mean")
            for node in walk.descendants(self.after.example.question)
        )


@frozen(kw_only=True)
class Lost:
    """An example or `show` that the older book could work and the newer cannot."""

    caption: Words
    question: str
    reason: str


@frozen
class ChapterNotes:
    title: str
    changes: tuple[Change, ...]


@frozen(kw_only=True)
class Notes:
    chapters: tuple[ChapterNotes, ...] = ()
    # Declarations that nobody touched, but whose cells or figures follow from something that changed.
    knock_ons: tuple[Change, ...] = ()
    moved: tuple[Moved, ...] = ()
    lost: tuple[Lost, ...] = ()
    patches: tuple[PatchRef, ...] = ()  # those that the newer book applies and the older does not, in order
    withdrawn: tuple[PatchRef, ...] = ()  # the other way round
    guessed_renames: tuple[tuple[str, str], ...] = ()  # dotted names that no `rename` has joined

    @property
    def changes(self) -> list[Change]:
        return [change for chapter in self.chapters for change in chapter.changes]

    @property
    def is_empty(self) -> bool:
        return not (self.chapters or self.knock_ons or self.moved or self.lost)
