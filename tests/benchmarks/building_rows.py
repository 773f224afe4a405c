"""`build` and `serve`, cold and warm."""

import json
import shutil

from tests.benchmarks.processes import ROOT, Failed
from tests.benchmarks.rows import Row, at_least, at_most, duration, peak, times

RELEASES = 30
# One line each of what `init --extends eighth` writes. Most of the game's odds depend on the last.
EDITS = {
    "prose": ("the same fine day", "the same dull day"),
    "a table": ("| Rain ", "| Sleet"),
    "a much-used value": ("usual + 1", "usual + 2"),
}
# A second round, while serving: the old text, the new, the page that shows it, and what that then says.
SAVES = [
    ("dull day", "grey day", "house/changes.html", "grey day"),
    ("| Sleet", "| Hail ", "house/house-rules.html", ">Hail<"),
    ("usual + 2", "usual + 3", "house/leadership.html", "units within <b>15&#34;"),
]
# What `serve` puts off. The star is every file that `build` wrote.
DEARER_SAVES = [
    ("usual + 3", "usual + 4", "house/changes.html", "now <b>16&#34;"),
    ("usual + 4", "usual + 5", "*", "units within <b>17&#34;"),
]


class HouseRules:
    """A new project that extends `eighth`, with a cache of its own."""

    def __init__(self, bench, checkout=ROOT):
        self.bench, self.folder = bench, bench.scratch() / "house"
        self.where = {"checkout": checkout, "cache": bench.scratch()}
        self.rules = self.folder / "rules"
        self.file = self.rules / "house" / "10-house-rules.rule"
        bench.rulewright("init", "--extends", "eighth", self.folder, **self.where)

    def edit(self, old, new, file=None):
        text = (file or self.file).read_text("utf-8")
        if old not in text:
            raise Failed(f"The new project has no `{old}` to edit.")
        (file or self.file).write_text(text.replace(old, new), "utf-8")

    def build(self):
        return self.bench.rulewright("build", "--rules", self.rules, "--out", self.folder, **self.where)

    def builds(self):
        """The seconds after each edit."""
        self.build()
        for old, new in EDITS.values():
            self.edit(old, new)
            yield self.build().seconds

    def saves(self):
        """The seconds from each save until its page has been fetched."""
        saves = json.dumps([*SAVES, *DEARER_SAVES])
        usage = self.bench.python(
            "-m", "tests.benchmarks.serving", self.rules, self.file, self.folder / "site", saves, **self.where
        )
        return json.loads(usage.output)

    def freeze(self, count):
        """Each release differs from the one before in its prose, and in a table."""
        self.bench.rulewright("release", "0.1", "--rules", self.rules, **self.where)
        first = self.file.parent / "releases" / "0.1"
        for number in range(2, count + 1):
            folder = shutil.copytree(
                first, first.with_name(f"0.{number}"), ignore=lambda *_: ["release.json"]
            )
            for old, new in ("fine day", f"day number {number}"), ("Storm", f"Storm force {number}"):
                self.edit(old, new, folder / "house" / self.file.name)


def cold(bench):
    then = bench.rulewright("build", "--out", bench.scratch(), checkout=bench.release)
    now = bench.rulewright("build", "--out", bench.scratch())
    details = (
        f"{duration(now.elapsed)} against {duration(then.elapsed)}; processor time {duration(now.seconds)}"
    )
    yield at_most("All books from cold, by the clock / the release", now.elapsed / then.elapsed, 1, details)
    yield peak("Peak memory of that, in its largest process", now.megabytes, f"was {then.megabytes:.0f} MB")


def rebuilding(bench):
    projects = HouseRules(bench, bench.release), HouseRules(bench)
    builds, saves = (
        list(zip(*map(measure, projects), strict=True)) for measure in (HouseRules.builds, HouseRules.saves)
    )
    for command, times_taken in ("build", builds), ("serve", saves[: len(SAVES)]):
        for edit, (then, now) in zip(EDITS, times_taken, strict=True):
            details = f"{duration(now)} against {duration(then)}"
            yield at_least(f"{command} after editing {edit}: speed-up", then / now, 3, details)
    for what, (then, now) in zip(("the patch notes", "every file"), saves[len(SAVES) :], strict=True):
        details = f"{duration(now)} against {duration(then)}"
        yield Row(
            f"serve after editing that value, then {what}: speed-up", times(then / now), details=details
        )


def releases(bench):
    projects = HouseRules(bench), HouseRules(bench)
    projects[1].freeze(RELEASES)
    without, many = (each.build() for each in projects)
    name = f"{RELEASES} releases / none"
    yield Row(
        f"{name}, from cold: time", times(many.seconds / without.seconds), details=duration(many.seconds)
    )
    yield at_most(
        f"{name}, from cold: memory", many.megabytes / without.megabytes, 2, f"{many.megabytes:.0f} MB"
    )
    for each in projects:
        each.edit(*EDITS["prose"])
    without, many = (each.build() for each in projects)
    yield at_most(f"{name}, after an edit: time", many.seconds / without.seconds, 2, duration(many.seconds))
    yield at_most(
        f"{name}, after an edit: memory", many.megabytes / without.megabytes, 2, f"{many.megabytes:.0f} MB"
    )


GROUPS = [cold, rebuilding, releases]
