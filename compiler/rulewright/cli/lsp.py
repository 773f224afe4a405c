"""`rulewright lsp`"""

from pathlib import Path

import click

from rulewright.cli.options import examples
from rulewright.storage.garbage import collect_sooner


@click.command(
    short_help="Serve an editor: mistakes as you type, hover, go to definition, completion.",
    epilog=examples("rulewright lsp"),
)
@click.option(
    "--rules",
    type=click.Path(path_type=Path),
    metavar="PATH",
    help="The folder of books. By default each open file's own folder is taken for its book.",
)
# Some editors always pass this.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command(rules: Path | None) -> None:
    """Speak the Language Server Protocol on standard input and output.

    An editor starts this by itself; the manual's page on editors says how to set that up.
    """
    from rulewright.lsp.server import make_server

    collect_sooner()
    make_server(rules).start_io()
