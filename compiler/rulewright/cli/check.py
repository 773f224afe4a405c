"""`rulewright check`"""

from pathlib import Path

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
from rulewright.diagnostics import counted, has_errors
from rulewright.diagnostics.drawing import Style
from rulewright.diagnostics.errors import RulesError


@click.command(
    short_help="Find every mistake in the rules, and run their examples.",
    epilog=examples(
        "rulewright check",
        "rulewright check --strict --book runic",
        "rulewright check --rules my-game.rule --json",
    ),
)
@rules_option
@book_option
@with_option
@click.option("--strict", is_flag=True, help="Fail on warnings as well.")
@click.option("--rules-only", is_flag=True, help="Do not try the build. It takes about half the time.")
@config_option
@json_option
def command(
    rules: Path,
    book: str | None,
    patches: tuple[str, ...],
    strict: bool,
    rules_only: bool,
    config: Path | None,
    as_json: bool,
) -> int:
    """Find every mistake in the rules, run their examples, and try each patch alone.

    Then try the build, without keeping it. Without --book, all the books are checked.
    """
    from rulewright.cli.books import crew_for, open_for_building, surveyed
    from rulewright.output.jobs import Wanted
    from rulewright.site.project import config_for, usual_templates

    compiler = open_for_building(rules)
    config = config or config_for(rules)
    wanted = Wanted(
        code=not rules_only, site=not rules_only, is_rehearsal=True, templates=usual_templates(config)
    )
    crew = crew_for(compiler, wanted)
    books, diagnostics = surveyed(compiler, book, patches, crew)
    if not rules_only and not has_errors(diagnostics):
        from rulewright.output.building import Build

        build = Build(compiler, books, Path(), complete=book is None and not patches, crew=crew)
        try:
            with progress() as line:
                build.rehearse(config, line)
            diagnostics += build.warnings
        except RulesError as refusal:
            diagnostics += refusal.diagnostics
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    warnings = len(diagnostics) - errors
    failed = bool(errors or (strict and warnings))
    if as_json:
        print_json({"diagnostics": diagnostics_json(diagnostics)})
        return int(failed)
    report(diagnostics, err=False)
    found = " and ".join(counted(n, noun) for n, noun in ((errors, "error"), (warnings, "warning")) if n)
    checked = books[0].name if len(books) == 1 else counted(len(books), "book")
    style: Style = "bad" if failed else "warn" if warnings else "good"
    say(f"Checked {checked}: " if books else "", paint(f"{found or 'no problems'}.", style))
    if diagnostics:
        worst = min(diagnostics, key=lambda diagnostic: diagnostic.severity)
        say(f"For more on one, run: rulewright explain {worst.code}", style="dim")
    return int(failed)
