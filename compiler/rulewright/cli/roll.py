"""`rulewright roll`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulewright.cli.options import QUESTION, book_option, examples, json_option, rules_option, with_option
from rulewright.cli.terminal import paint, print_json, say
from rulewright.drawing import Style

if TYPE_CHECKING:
    from rulewright.runtime.traces import Trace

_STYLES: dict[str, Style] = {"special": "warn", "patch": "warn", "dice": "accent", "reroll": "accent"}


def _faces(_context: click.Context, _option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    words = text.replace(",", " ").split()
    if not all(re.fullmatch("0*[1-9][0-9]{0,8}", word) for word in words):
        raise click.BadParameter("Give the faces with commas between them, such as 3,5.")
    return [int(word) for word in words]


@click.command(
    short_help="Resolve a rule or some dice, step by step.",
    context_settings=QUESTION,
    epilog=examples(
        'rulewright roll "3D6 keep highest 2"',
        'rulewright roll "charge_range(Model(movement: 4))" --book house --seed 7',
        'rulewright roll "leadership_test(7)" --dice 3,5',
    ),
)
@click.argument("question", metavar="EXPR")
@rules_option
@book_option
@with_option
@click.option("--seed", type=int, metavar="N", help="Roll the same dice every time.")
@click.option("--dice", callback=_faces, metavar="3,5", help="Use the dice that you really rolled, in order.")
@json_option
def command(
    question: str,
    rules: Path,
    book: str | None,
    patches: tuple[str, ...],
    seed: int | None,
    dice: list[int] | None,
    as_json: bool,
) -> None:
    """Resolve EXPR once, and tell each step in the rulebook's words."""
    if seed is not None and dice is not None:
        raise click.UsageError("Give --seed or --dice, not both.")
    from rulewright.cli.questions import asked_books, reporting_failure
    from rulewright.python.display import to_text
    from rulewright.runtime import Dice, DiceError, Rolls

    [(compiled, typed)] = asked_books(question, rules, [] if book is None else [book], patches)
    with reporting_failure(typed):
        trace = compiled.program.explain(typed, Dice(seed) if dice is None else Rolls(dice))
        if dice is not None and len(trace.dice) < len(dice):
            spare = ", ".join(map(str, dice[len(trace.dice) :]))
            raise DiceError(
                f"The rules rolled {len(trace.dice)} of the {len(dice)} dice given. Left over: {spare}."
            )
    if as_json:
        print_json(trace.to_json())
    else:
        _tell(trace)
        say("Result: ", paint(to_text(trace.result, typed.type), "bold"))


def _tell(trace: "Trace[object]") -> None:
    for depth, step in trace.walk():
        said, dash, words = step.text.partition(" — ")
        style = "bold" if step.kind == "rule" else _STYLES.get(step.kind)
        say("  " * depth, paint(said, style), paint(dash + words, "dim"))
    if trace.steps:
        say()
