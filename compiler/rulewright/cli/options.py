"""The options that several commands share."""

from pathlib import Path

import click

rules_option = click.option(
    "--rules",
    type=click.Path(path_type=Path),
    default="rules",
    show_default=True,
    metavar="PATH",
    help="A folder of books, one book's folder, or one file.",
)
book_option = click.option(
    "--book",
    metavar="NAME",
    help="The book, or a release of it (runic@1.0). Not needed if there is only one.",
)
with_option = click.option(
    "--with",
    "patches",
    multiple=True,
    metavar="BOOK.PATCH",
    help="Apply this patch as well. May be given several times.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document and nothing else."
)


def examples(*lines: str) -> str:
    """The end of a command's `--help`."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)
