"""`rulewright build`"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulewright.cli.options import (
    book_option,
    config_option,
    examples,
    json_option,
    rules_option,
    with_option,
)
from rulewright.cli.terminal import diagnostics_json, paint, print_json, progress, report, say
from rulewright.diagnostics import counted, has_errors, listed
from rulewright.diagnostics.errors import Refusal, RulesError

if TYPE_CHECKING:
    from rulewright.pipeline import Compiled

_MOST_DIFFERENCES = 5


@click.command(
    short_help="Write the resolvers and the rulebook site.",
    epilog=examples(
        "rulewright build",
        "rulewright build --rules my-game.rule --out public",
        "rulewright build --check",
        "rulewright build --no-site --markdown pages",
    ),
)
@rules_option
@book_option
@with_option
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=".",
    metavar="DIR",
    help="Write generated/ and site/ in DIR.",
)
@click.option("--check", "only_check", is_flag=True, help="Write nothing; fail if generated/ is out of date.")
@click.option("--no-site", is_flag=True, help="Leave the site as it is.")
@click.option(
    "--markdown",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Also write the site's plain pages, assets and configuration to DIR.",
)
@config_option
@json_option
def command(
    rules: Path,
    book: str | None,
    patches: tuple[str, ...],
    out: Path,
    only_check: bool,
    no_site: bool,
    markdown: Path | None,
    config: Path | None,
    as_json: bool,
) -> None:
    """Check the rules, then write Python resolvers to generated/ and the rulebook to site/.

    Each folder is replaced whole, or not at all. One that holds files which Rulewright did not write is
    refused. With --book, the output of the other books stays.
    """
    if only_check and markdown:
        raise click.UsageError("--check writes nothing, so it cannot go with --markdown.")
    from rulewright.cli.books import crew_for, open_for_building, surveyed
    from rulewright.output.building import Build
    from rulewright.output.jobs import Wanted
    from rulewright.site.project import config_for, usual_templates

    compiler = open_for_building(rules)
    config = config or config_for(rules)
    has_pages = bool(markdown) or not (no_site or only_check)
    wanted = Wanted(site=has_pages, templates=usual_templates(config))
    crew = crew_for(compiler, wanted)
    books, diagnostics = surveyed(compiler, book, patches, crew)
    if has_errors(diagnostics):
        raise RulesError(diagnostics)
    if not as_json:
        report(diagnostics)
    build = Build(compiler, books, out, complete=book is None and not patches, crew=crew)
    written: dict[str, str] = {}
    if only_check:
        with progress() as line:
            differences = build.differences(line)
        _refuse_if_stale(build.generated.shown, differences)
    else:
        with progress() as line:
            written = build.write(config, line, site=not no_site, markdown=markdown)
        diagnostics += build.warnings
        if not as_json:
            report(build.warnings)
    if as_json:
        names = [each.name for each in books]
        print_json({"diagnostics": diagnostics_json(diagnostics), "books": names, "written": written})
    elif only_check:
        say(paint(f"{build.generated.shown} is up to date.", "good"))
    else:
        _summarise(books, written, len(diagnostics))


def _refuse_if_stale(folder: str, differences: Sequence[str]) -> None:
    if differences:
        more = len(differences) - _MOST_DIFFERENCES
        named = listed([*differences[:_MOST_DIFFERENCES], *([f"{more:,} more differ"] if more > 0 else [])])
        raise Refusal(
            f"`{folder}` is stale: {named}.", "Run `rulewright build`, and commit what it writes.", "stale"
        )


def _summarise(books: "Sequence[Compiled]", written: dict[str, str], warnings: int) -> None:
    from rulewright.python.package import package_name

    aside = f" ({counted(warnings, 'warning')})" if warnings else ""
    say(paint("Built ", "good"), listed(each.name for each in books) + aside)
    usage = f"from generated import {package_name(books[0].book.name)}"
    say("  Resolvers  ", paint(written["generated"] + os.sep, "bold"), paint(f"  ({usage})", "dim"))
    if "markdown" in written:
        say("  Pages      ", paint(written["markdown"] + os.sep, "bold"))
    if "site" in written:
        say("  Rulebook   open ", paint(str(Path(written["site"], "index.html")), "bold"))
