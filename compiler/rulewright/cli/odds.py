"""`rulewright odds`"""

from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulewright.cli.options import QUESTION, examples, json_option, rules_option, with_option
from rulewright.cli.terminal import print_json, progress, say

if TYPE_CHECKING:
    from rulewright.cli.questions import Asked
    from rulewright.figures import Answer, Spread
    from rulewright.runtime.simulation import Estimate


@click.command(
    short_help="Work out the exact odds of a rule or some dice.",
    context_settings=QUESTION,
    epilog=examples(
        'rulewright odds "2D6 >= 7"',
        'rulewright odds "charge_range(Model())" --book base --book house',
        'rulewright odds "fight(40, 40)" --trials 100000 --seed 1',
    ),
)
@click.argument("question", metavar="EXPR")
@rules_option
@click.option(
    "--book", "books", multiple=True, metavar="NAME", help="The book. Give several to set them side by side."
)
@with_option
@click.option(
    "--trials", type=click.IntRange(min=1), metavar="N", help="Estimate the odds by rolling N times."
)
@click.option("--seed", type=int, metavar="N", help="With --trials: roll the same dice every time.")
@click.option("--budget", type=click.IntRange(min=1), metavar="N", help="Let exact odds take up to N states.")
@click.option("--all", "every", is_flag=True, help="Chart even the least likely outcomes.")
@json_option
def command(
    question: str,
    rules: Path,
    books: tuple[str, ...],
    patches: tuple[str, ...],
    trials: int | None,
    seed: int | None,
    budget: int | None,
    every: bool,
    as_json: bool,
) -> None:
    """Chart the exact odds of each outcome of EXPR."""
    if seed is not None and trials is None:
        raise click.UsageError("Exact odds roll no dice: --seed goes with --trials.")
    from rulewright.cli.charts import draw_means, draw_odds
    from rulewright.cli.questions import asked_books, reporting_failure
    from rulewright.figures.answers import spread_of
    from rulewright.reading import Library
    from rulewright.runtime.allowance import STATE_BUDGET, state_budget

    asked = asked_books(question, Library(rules), list(dict.fromkeys(books)), patches)
    spreads: dict[str, Spread] = {}
    estimates: dict[str, Estimate[Any]] = {}
    for each in asked:
        with reporting_failure(question), state_budget(budget or STATE_BUDGET):
            if trials is None:
                odds = each.program.odds(each.question)
            else:
                odds = estimates[each.name] = _estimate(each, trials, seed)
                seed = int(estimates[each.name].seed)
            spreads[each.name] = spread_of(odds, each.question.type, each.program.book)
    if as_json:
        documents = {name: _document(spread, estimates.get(name)) for name, spread in spreads.items()}
        several = {"books": [{"book": name, **document} for name, document in documents.items()]}
        print_json(several if len(documents) > 1 else next(iter(documents.values())))
        return
    draw_odds(spreads, _in_order(asked, spreads), exact=trials is None, every=every)
    draw_means(spreads, exact=trials is None)
    for name, estimate in estimates.items():
        _tell_confidence("" if len(estimates) == 1 else f"{name}: ", spreads[name], estimate)


def _estimate(asked: "Asked", trials: int, seed: int | None) -> "Estimate[Any]":
    with progress() as line:
        return asked.program.simulate(
            asked.question,
            trials,
            seed=seed,
            progress=lambda done, total: line(f"Rolling in {asked.name}", done, total),
        )


def _document(spread: "Spread", estimate: "Estimate[Any] | None") -> dict[str, object]:
    from rulewright.runtime import to_json

    outcomes: list[dict[str, object]] = [
        {"value": answer.data, "chance": to_json(chance), "text": answer.text}
        for answer, chance in spread.outcomes
    ]
    document: dict[str, object] = {
        "outcomes": outcomes,
        "mean": to_json(spread.mean),
        "exact": estimate is None,
    }
    if estimate is None:
        return document
    for outcome, (answer, _) in zip(outcomes, spread.outcomes, strict=True):
        outcome["interval"] = estimate.interval(answer.value)
    interval = None if spread.mean is None else estimate.mean_interval()
    return document | {"trials": estimate.trials, "seed": estimate.seed, "mean_interval": interval}


def _in_order(asked: "list[Asked]", spreads: "dict[str, Spread]") -> "list[Answer]":
    """The outcomes of all the books."""
    from rulewright.figures.answers import rank

    ranks = {
        answer: rank(answer.data, each.question.type, each.program.book)
        for each in asked
        for answer, _ in spreads[each.name].outcomes
    }
    try:
        return sorted(ranks, key=ranks.__getitem__)
    except TypeError:  # the books give the question different types
        return list(ranks)


def _tell_confidence(heading: str, spread: "Spread", estimate: "Estimate[Any]") -> None:
    from rulewright.figures import decimal

    likeliest, _ = max(spread.outcomes, key=lambda outcome: outcome[1])
    low, high = estimate.interval(likeliest.value)
    words = f"Estimated from {estimate.trials:,} trials (--seed {estimate.seed}). With 95% confidence, "
    words += f"a chance is within {50 * (high - low):.2g} percentage points"
    if spread.mean is not None:
        least, most = (decimal(Fraction(bound)) for bound in estimate.mean_interval())
        words += f", and the mean is from {least} to {most}"
    say(f"{heading}{words}.", style="dim")
