"""What the house-rule checklist needs to know. The script that ticks the boxes knows no rule of its own."""

import json

from attrs import frozen

from rulewright.site.changes import Patch
from rulewright.site.volumes import Volume


@frozen
class Checklist:
    base_title: str
    chapters: dict[str, list[Patch]]
    data: str  # JSON


def checklist_of(volume: Volume) -> Checklist | None:
    # A book that extends nothing cannot be had without the patches that it applies.
    base = volume.parent or volume
    patches = [patch for patch in volume.patches if volume.parent or not patch.applied]
    if not patches:
        return None
    conflicts: dict[object, list[tuple[str, str]]] = {patch.ref: [] for patch in patches}
    for it in volume.compiled.linker.conflicts(volume.compiled.linked):
        if it.first in conflicts and it.second in conflicts:
            conflicts[it.first].append((str(it.second), it.reason))
            conflicts[it.second].append((str(it.first), it.reason))
    chapters: dict[str, list[Patch]] = {}
    for patch in patches:
        chapters.setdefault(patch.chapter, []).append(patch)
    data = {
        "base": base.name,
        "taken": sorted({*volume.compiler.library.known_names(), volume.name}),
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
    return Checklist(base.title, chapters, json.dumps(data, ensure_ascii=False, separators=(",", ":")))
