"""The `rulewright` command. Each subcommand is the `command` of a module here, imported when it is used."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

import click

from rulewright import __version__
from rulewright.cli.options import examples
from rulewright.cli.terminal import diagnostics_json, print_json, report, say
from rulewright.diagnostics import Diagnostic, DiagnosticError, counted, error
from rulewright.diagnostics.drawing import short_path
from rulewright.diagnostics.errors import RulesError
from rulewright.diagnostics.source import NOWHERE
from rulewright.storage.garbage import collect_seldom

COMMANDS = (
    "init",
    "import",
    "check",
    "build",
    "serve",
    "roll",
    "odds",
    "diff",
    "release",
    "fmt",
    "export",
    "explain",
    "lsp",
)
_MODULES = {"import": "importing"}  # where a command's name is one of Python's own words
# Those that write, if only to a temporary folder.
_WRITERS = ("init", "import", "check", "build", "serve", "release", "fmt", "export")
WRONG_RULES = 1
INTERRUPTED = 130
# What words left over on the command line most likely were, by what the command takes.
_SPARE_WORDS = {
    "question": 'Put the whole question in double quotes: "2D6 + 1".',
    "rules": "To name a file or folder of rules, write --rules PATH.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"rulewright.cli.{_MODULES.get(cmd_name, cmd_name)}").command
        command.name = cmd_name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        from rulewright.diagnostics import did_you_mean

        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"There is no command `{args[0]}`. {did_you_mean(args[0], COMMANDS) or ''}".strip())
        return super().resolve_command(ctx, args)


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "rulewright init my-game        start a project",
        "rulewright serve               see the rulebook change as you write",
        'rulewright odds "2D6 >= 7"     ask for exact odds',
        "rulewright build               write the resolvers and the site",
    ),
)
@click.version_option(__version__, prog_name="rulewright", message="%(prog)s %(version)s")
def rulewright() -> None:
    """Write tabletop rules once; get Python resolvers, exact odds and a rulebook with patch notes.

    Exit status: 0 if all is well, 1 if the rules or the question are wrong, 2 for wrong usage.
    """


def run(arguments: Sequence[str]) -> int:
    """Runs one command, and gives its exit status."""
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    as_json = "--json" in options
    try:
        # Windows would expand the `*` of a question into file names.
        with _stopping_cleanly(arguments):
            status = rulewright.main(
                list(arguments), "rulewright", standalone_mode=False, windows_expand_args=False
            )
    except click.ClickException as misuse:
        advised = _with_advice(misuse)
        if as_json:
            _fail([error("usage", NOWHERE, advised.format_message())], as_json)
        advised.show(words := io.StringIO())
        say(words.getvalue().rstrip(), err=True)
        return misuse.exit_code
    except click.Abort:
        _fail([error("interrupted", NOWHERE, "Stopped before the end. No file is half written.")], as_json)
        return INTERRUPTED
    except RulesError as failure:
        return _fail(failure.diagnostics, as_json)
    except DiagnosticError as failure:
        return _fail([failure.diagnostic], as_json)
    except OSError as failure:
        return _fail([_file_trouble(failure)], as_json)
    except (RecursionError, MemoryError):
        message = "These rules are too large or too deeply nested to work out."
        return _fail([error("limit", NOWHERE, message, "Split the longest rule into smaller ones.")], as_json)
    except Exception as failure:
        from rulewright.runtime import LimitError

        if isinstance(failure, LimitError):  # an answer too large to print
            return _fail([error("limit", NOWHERE, str(failure))], as_json)
        if os.environ.get("RULEWRIGHT_TRACEBACK"):
            raise
        message = f"Rulewright has a fault of its own ({type(failure).__name__}: {failure})."
        hint = "Please report it. Set RULEWRIGHT_TRACEBACK=1 and run the command again for the details."
        return _fail([error("internal", NOWHERE, message, hint)], as_json)
    return status if isinstance(status, int) else 0


@contextmanager
def _stopping_cleanly(arguments: Sequence[str]) -> Iterator[None]:
    """Takes a request to stop as Ctrl-C, so that the drafts are cleared away."""
    writes = bool(arguments) and arguments[0] in _WRITERS
    if not writes or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _with_advice(failure: click.ClickException) -> click.ClickException:
    if isinstance(failure, click.UsageError) and failure.ctx and "unexpected extra" in failure.message:
        takes = {parameter.name for parameter in failure.ctx.command.params}
        for parameter, advice in _SPARE_WORDS.items():
            if parameter in takes:
                return click.UsageError(f"{failure.message}. {advice}", failure.ctx)
    return failure


def _fail(diagnostics: Sequence[Diagnostic], as_json: bool) -> int:
    if as_json:
        print_json({"diagnostics": diagnostics_json(diagnostics)})
        return WRONG_RULES
    report(diagnostics)
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    if errors and errors[0].span.source.path:
        advice = f"For more on one, run: rulewright explain {errors[0].code}"
        say(f"{counted(len(errors), 'error')}. {advice}", style="dim", err=True)
    return WRONG_RULES


def _file_trouble(failure: OSError) -> Diagnostic:
    where = f" `{short_path(os.fsdecode(failure.filename))}`" if failure.filename else " a file"
    hints = {
        errno.ENOSPC: "Free some space and try again. What was there before is unchanged.",
        errno.EBUSY: "Close it there, and try again. What was there before is unchanged.",
        errno.EACCES: "Check that it is not read-only, or open in another program.",
    }
    # A copy that runs out of room names the file that it was reading.
    doing = "write the output" if failure.errno in (errno.ENOSPC, errno.EFBIG) else f"read or write{where}"
    message = f"Could not {doing}: {(failure.strerror or str(failure)).rstrip('.')}."
    return error("output", NOWHERE, message, hints.get(failure.errno or 0))


def main() -> None:
    # Exact odds can run to more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    collect_seldom()
    atexit.register(gc.freeze)  # or Python would go through them all, several times, as it shuts down
    if sys.platform == "win32":
        import colorama  # comes with MkDocs there

        colorama.just_fix_windows_console()
    sys.exit(run(sys.argv[1:]))
