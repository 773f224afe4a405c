"""`build` and `serve`, cold and warm."""

import json
import shutil
from statistics import median

from tests.benchmarks.processes import ROOT, Failed
from tests.benchmarks.rows import Row, at_least, at_most, duration, peak, times

RELEASES = 30
# One line each of what `init --extends eighth` writes. Most of the game's odds depend on the last.
EDITS = {
    "prose": ("the same fine day", "the same dull day"),
    "a table": ("| Rain ", "| Sleet"),
    "a much-used value": ("usual + 1", "usual + 2"),
}
SERVED = [
    *(f"editing {edit}" for edit in EDITS),
    "editing that value, then the patch notes",
    "editing that value, then every file",
]
ROUNDS = 3


def saves_of_round(number):
    """For each of `SERVED`: the old text, the new, the page that shows it, and what that then says.

    They go on from `EDITS`, and no state of the book comes twice. The star is every file that `build` wrote.
    """
    again, later = "!" * number, "!" * (number + 1)
    yield f"dull day{again}", f"dull day{later}", "house/changes.html", f"dull day{later}"
    yield f"| Sleet{again}", f"| Sleet{later}", "house/house-rules.html", f">Sleet{later}<"
    pages = {"house/leadership.html": "units within", "house/changes.html": "now", "*": "units within"}
    for at, (page, words) in enumerate(pages.items(), number * len(pages)):
        old, new = 2 + 3 * at, 5 + 3 * at  # never 6, as the book has a range of 18" already
        yield f"usual + {old}", f"usual + {new}", page, f"{words} <b>{12 + new}&#34;"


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
        """For each of `SERVED`, the median seconds until its page is fetched: by processor, and by clock."""
        saves = json.dumps([save for number in range(ROUNDS) for save in saves_of_round(number)])
        usage = self.bench.python(
            "-m", "tests.benchmarks.serving", self.rules, self.file, self.folder / "site", saves, **self.where
        )
        taken = json.loads(usage.output)
        for at in range(len(SERVED)):
            yield [median(seconds) for seconds in zip(*taken[at :: len(SERVED)], strict=True)]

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
    rounds = []
    for _ in range(ROUNDS):  # each with new projects, as a second such edit could find more remembered
        projects = HouseRules(bench, bench.release), HouseRules(bench)
        rounds.append(list(zip(*map(HouseRules.builds, projects), strict=True)))
    for edit, *pairs in zip(EDITS, *rounds, strict=True):
        details = " against ".join(duration(median(each)) for each in [*zip(*pairs, strict=True)][::-1])
        speed_up = median(then / now for then, now in pairs)
        yield at_least(f"build after editing {edit}: speed-up", speed_up, 3, details)
    saves = zip(SERVED, *map(HouseRules.saves, projects), strict=True)
    for number, (what, (then, clock_then), (now, clock_now)) in enumerate(saves):
        name, details = f"serve after {what}: speed-up", f"{duration(now)} against {duration(then)}"
        details += f"; by the clock {duration(clock_now)} against {duration(clock_then)}"
        if number < len(EDITS):
            yield at_least(name, then / now, 3, details)
        else:  # what `serve` puts off
            yield Row(name, times(then / now), details=details)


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
