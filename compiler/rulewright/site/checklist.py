"""What the house-rule checklist needs to know. The script that ticks the boxes knows no rule of its own."""

import json
from collections.abc import Iterable

from attrs import frozen

from rulewright.checking import book as b
from rulewright.linking.model import PatchRef
from rulewright.site.changes import Patch
from rulewright.site.handout import Rule, handout_of
from rulewright.site.rendering import Templates
from rulewright.site.volumes import Volume


@frozen
class Checklist:
    base_title: str
    chapters: dict[str, list[Patch]]
    data: str  # JSON
    handout: dict[str, list[Rule]]
    numbers: dict[PatchRef, int]  # by which the script knows the patches

    def key(self, choice: Iterable[PatchRef]) -> str:
        return ".".join(map(str, sorted(self.numbers[ref] for ref in choice)))


def has_checklist(volume: Volume) -> bool:
    return any(_is_optional(patch, volume) for patch in volume.book.patches)


def _is_optional(patch: Patch | b.Patch, volume: Volume) -> bool:
    """A book that extends nothing cannot be had without the patches that it applies."""
    return volume.parent is not None or not patch.applied


def checklist_of(volume: Volume, templates: Templates, *, with_handout: bool = True) -> Checklist | None:
    base = volume.parent or volume
    patches = [patch for patch in volume.patches if _is_optional(patch, volume)]
    if not patches:
        return None
    # No two of a group of rivals go together. Each patch has the numbers of the groups that it is in.
    compiled, refs = volume.compiled, [patch.ref for patch in patches]
    rivals = compiled.memory.by_sources("rivals", lambda: compiled.linker.rivals(compiled.linked))
    conflicts: dict[PatchRef, list[int]] = {patch.ref: [] for patch in patches}
    for number, group in enumerate(rivals):
        for ref in group.patches:
            if ref in conflicts:
                conflicts[ref].append(number)
    chapters: dict[str, list[Patch]] = {}
    for patch in patches:
        chapters.setdefault(patch.chapter, []).append(patch)
    data = {
        "base": base.name,
        "taken": sorted({*volume.compiler.library.known_names(), volume.name}),
        "rivals": [[list(map(str, group.patches)), group.reason] for group in rivals],
        "patches": [
            {
                "name": str(patch.ref),
                "title": patch.title,
                "applied": patch.applied,
                "needs": [str(need) for need in patch.needs if need in conflicts],
                "conflicts": conflicts[patch.ref],
            }
            for patch in patches
        ],
    }
    handout: dict[str, list[Rule]] = {}
    if with_handout:
        key = "hand-out", templates.fingerprint
        handout = compiled.memory.by_sources(key, lambda: handout_of(compiled, refs, rivals, templates))
    return Checklist(
        base.title,
        chapters,
        json.dumps(data, ensure_ascii=False, separators=(",", ":")),
        handout,
        {patch.ref: number for number, patch in enumerate(patches)},
    )
