"""`rulewright serve`"""

from pathlib import Path

import click

from rulewright.cli.options import config_option, examples, rules_option
from rulewright.cli.terminal import say


@click.command(
    short_help="Show the rulebook in a browser, and follow every save.",
    epilog=examples("rulewright serve --open", "rulewright serve --rules my-game.rule --port 8080"),
)
@rules_option
@config_option
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="The port to listen on.",
)
@click.option("--open", "open_browser", is_flag=True, help="Open the rulebook in your browser.")
def command(rules: Path, config: Path | None, port: int, open_browser: bool) -> None:
    """Serve the rulebook to this computer alone, and reload the page whenever the rules are saved.

    While the rules have errors, the page shows them. Nothing is written into the project. Stop with Ctrl-C.
    """
    from rulewright.output.building import config_for
    from rulewright.site.publish import serve

    serve(rules, config or config_for(rules), port, open_browser, say)
