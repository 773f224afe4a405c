"""What expressions and declarations reach, and whether two books have it alike."""

from collections.abc import Iterable

from attrs import evolve

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import walk
from rulewright.checking.identity import once_each
from rulewright.checking.types import KindType, RecordType


def names_in(*roots: e.Expression) -> set[str]:
    """The declarations that the expressions name, or have the types of."""
    names = set()
    for node in walk.descendants(*roots):
        if (name := walk.named_by(node)) is not None:
            names.add(name)
        if isinstance(node.type, KindType | RecordType):
            names.add(node.type.name)
    return names


@once_each
def names_used_by(declaration: b.Declaration) -> frozenset[str]:
    """The declarations that its logic names, or has the types of."""
    return frozenset(names_in(*walk.logic_of(declaration)))


def reached_from(book: b.Book, *roots: e.Expression) -> set[str]:
    """The declarations that working the expressions out can touch."""
    return walk.reached(names_in(*roots), lambda name: names_used_by(book.declarations[name]))


class Reach:
    """For patch notes. It passes over what only changes wording or names in code, as no fingerprint may."""

    def __init__(self, book: b.Book, base: b.Book) -> None:
        self._now = book.declarations
        self._before = base.declarations
        self._unchanged: set[str] = set()
        self._changed: set[str] = set()

    def is_unchanged(self, names: Iterable[str]) -> bool:
        """Whether these declarations, and all that they lead to, work in both books alike."""
        led_from: dict[str, str | None] = {name: None for name in names if name not in self._unchanged}
        pending = list(led_from)
        while pending:
            name = pending.pop()
            declaration = self._now.get(name)
            if (
                name in self._changed
                or declaration is None
                or not self._alike(declaration, self._before.get(name))
            ):
                link: str | None = name
                while link is not None:
                    self._changed.add(link)
                    link = led_from[link]
                return False
            for other in names_used_by(declaration):
                if other not in led_from and other not in self._unchanged:
                    led_from[other] = name
                    pending.append(other)
        self._unchanged.update(led_from)
        return True

    def _alike(self, now: b.Declaration, before: b.Declaration | None) -> bool:
        if before is None or now is before:
            return now is before
        return evolve(now, about=before.about, chapter=before.chapter, patches=before.patches) == before
