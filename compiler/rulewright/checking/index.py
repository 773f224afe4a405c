"""What must be known of all declarations before any is checked. A patch updates it for what it touches."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import Factory, frozen

from rulewright.linking.model import Entry, LinkedBook
from rulewright.syntax import nodes


@frozen
class Index:
    kinds_with: dict[str, tuple[str, ...]] = Factory(dict)  # a member's name, present or old -> kinds
    specials_amending: dict[str, tuple[str, ...]] = Factory(dict)  # a rule's name as written -> specials

    def updated(self, old: LinkedBook | None, new: LinkedBook, names: Iterable[str]) -> Index:
        index = Index(dict(self.kinds_with), dict(self.specials_amending))
        for name in names:
            if old and name in old.entries:
                for table, key in index._places(old.entries[name]):
                    table[key] = tuple(other for other in table[key] if other != name)
            if name in new.entries:
                for table, key in index._places(new.entries[name]):
                    table[key] = (*table.get(key, ()), name)
        return index

    def _places(self, entry: Entry) -> list[tuple[dict[str, tuple[str, ...]], str]]:
        if isinstance(entry.declaration, nodes.Kind):
            members = {member.text for member in entry.declaration.members} | set(entry.renamed_members)
            return [(self.kinds_with, member) for member in members]
        return [(self.specials_amending, rule) for rule in amended_rules(entry)]


def amended_rules(entry: Entry | None) -> set[str]:
    """The rules that a special amends, by the names that it uses for them."""
    if entry is None or not isinstance(entry.declaration, nodes.Special):
        return set()
    return {amend.target.name.text for amend in entry.declaration.traits.amends}
