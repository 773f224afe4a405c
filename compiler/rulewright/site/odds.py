"""What a `show` line becomes: a figure, a shaded table, or charts with selectors."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from itertools import accumulate
from math import ceil

from attrs import evolve
from markupsafe import Markup

from rulewright.checking.left_out import left_out
from rulewright.english import English
from rulewright.english.naming import count_of
from rulewright.english.text import plain
from rulewright.figures import Answer, Axis, Shown, Spread, decimal, percent, unit_heading, with_unit
from rulewright.naming.cautions import left_out_sentence
from rulewright.site import charts
from rulewright.site.markup import words
from rulewright.site.tables import Cell, Row, Table, compared, lying_down, text_cell, turned
from rulewright.trees import frozen

_MOST_COLUMNS = 36
_MOST_BARS = 20
_MOST_EXACT_ROWS = 60
_SHARED_AXIS = 24  # charts of one figure keep one axis up to this width, so that the eye can compare them
_SHADES = 7
_LETTERS_IN_A_TIGHT_GRID = 68
_NEGLIGIBLE = Fraction(1, 2000)
_LONGEST_FRACTION = 10**24

Key = tuple[Answer, ...]


@frozen
class Bar:
    label: Markup
    now: Markup
    now_text: str
    before: Markup | None
    before_text: str | None


@frozen
class Panel:
    """What one setting of the selectors shows. `key` is the position of each selector's choice."""

    key: str
    chart: Markup | None = None
    bars: tuple[Bar, ...] = ()
    grid: Table | None = None
    mean: str | None = None
    mean_before: str | None = None
    unit: str = ""  # follows the mean
    exact: Table | None = None
    left_out: int = 0  # outcomes too many to list


@frozen
class Selector:
    label: str
    options: tuple[str, ...]
    chosen: int


@frozen
class Odds:
    """With no `panels` it is the one `figure`. `overview` has every setting of the selectors at a glance."""

    caption: Markup
    figure: Cell | None = None
    selectors: tuple[Selector, ...] = ()
    panels: tuple[Panel, ...] = ()
    overview: Table | None = None
    has_before: bool = False
    question: Markup | None = None  # what was worked out, where the caption is the author's own
    caution: str = ""  # names the special rules that it leaves out


def exactly(number: Fraction) -> str:
    """The fraction itself, or twelve digits where it would run to several lines."""
    if max(abs(number.numerator), number.denominator) < _LONGEST_FRACTION:
        return str(number)
    return f"≈ {Context(prec=12).divide(Decimal(number.numerator), Decimal(number.denominator))}"


def odds_of(shown: Shown, english: English, before: Shown | None = None) -> Odds:
    """`shown` must have some points."""
    show = shown.show
    before = before if before and before.points else None
    question = english.caption(show.question, show.loops)
    runs = (show.caption,) if show.caption else question
    labels = english.loop_labels(show.question, show.loops)
    figure = Odds(
        words(runs),
        has_before=before is not None,
        question=words(question) if show.caption else None,
        caution=left_out_sentence(it.title for it in left_out(english.book, show.question, show.loops)),
    )
    shown, before = _worded(shown), before and _worded(before)
    unit = unit_heading(show.words, show.question.type)
    if shown.random or (before and before.random):
        return _random(figure, plain(runs), shown, before, labels, unit)
    old = _answers(before) if before else None
    return _certain(figure, plain(runs), shown.axes, _answers(shown), old, labels, unit)


def _worded(shown: Shown) -> Shown:
    """A flag takes the author's words, and a lone figure its unit. Among many, the unit is a heading."""

    def worded(answer: Answer, is_alone: bool = False) -> Answer:
        takes_words = is_alone or isinstance(answer.data, bool)
        return evolve(answer, words=with_unit(answer, shown.show.words)) if takes_words else answer

    if not shown.show.words:
        return shown
    points = {
        key: worded(point, not key)
        if isinstance(point, Answer)
        else Spread(tuple((worded(answer), chance) for answer, chance in point.outcomes))
        for key, point in shown.points.items()
    }
    return evolve(shown, points=points)


def _answers(shown: Shown) -> dict[Key, Answer]:
    return {key: point for key, point in shown.points.items() if isinstance(point, Answer)}


def _selectors(
    axes: Sequence[Axis], labels: Sequence[str], keys: Sequence[Key]
) -> tuple[tuple[Selector, ...], list[str]]:
    """The selectors, set to the first key, and what they read for each key."""
    positions = [{value: at for at, value in enumerate(axis.values)} for axis in axes]
    selectors = tuple(
        Selector(label, tuple(value.text for value in axis.values), position[first])
        for axis, label, position, first in zip(axes, labels, positions, keys[0], strict=False)
    )
    return selectors, [
        " ".join(str(at[value]) for at, value in zip(positions, key, strict=True)) for key in keys
    ]


# One answer at each point


def _certain(
    figure: Odds,
    title: str,
    axes: Sequence[Axis],
    now: Mapping[Key, Answer],
    before: Mapping[Key, Answer] | None,
    labels: Sequence[str],
    unit: str,
) -> Odds:
    if not axes:
        was = words(before[()].words) if before else None
        return evolve(figure, figure=evolve(_cell(now[()]), was=was))
    numbers = [answer.number for answer in (*now.values(), *(before or {}).values())]
    charted = before is not None and all(number is not None and number >= 0 for number in numbers)
    drawn = 1 if charted else min(len(axes), 2)
    chosen, inner = axes[:-drawn], axes[-drawn:]
    # Where something has moved, open on a setting that shows it.
    moved = [key for key in now if before and before.get(key) != now[key]]
    keys = list(dict.fromkeys(key[:-drawn] for key in (*moved[len(moved) // 2 :][:1], *now)))
    selectors, settings = _selectors(chosen, labels, keys)
    shades = _shades(now.values())

    def table(key: Key, axes: Sequence[Axis]) -> Table:
        def of(answers: Mapping[Key, Answer]) -> Table:
            cells = {at: _cell(answers[at], shades) for at in _within(key, axes) if at in answers}
            return _table(title, key, axes, labels[len(key) :], cells, unit)

        return compared(of(now), of(before), with_old=True) if before else _fitted(of(now), now)

    panels = []
    for key, setting in zip(keys, settings, strict=True):
        if before and charted:
            panels.append(_moved(Panel(setting), title, labels[-1], _within(key, inner), now, before))
        elif len(inner) == 1 and not before:
            panels.append(_along(Panel(setting), table(key, inner), [now[at] for at in _within(key, inner)]))
        else:
            panels.append(Panel(setting, grid=table(key, inner)))
    overview = table((), axes) if charted and len(axes) <= 2 else None
    return evolve(figure, selectors=selectors, panels=tuple(panels), overview=overview)


def _fitted(table: Table, answers: Mapping[Key, Answer]) -> Table:
    """A grid too wide for a phone gives chances in whole percents, and failing that is turned on its side."""
    if table.form != "grid" or not table.too_wide:
        return table
    if all(it.text.endswith("%") and it.number is not None for it in answers.values()):
        briefs = {it.text: _whole_percent(it.number or Fraction(0))[:-1] for it in answers.values()}
        rows = (
            evolve(row, cells=tuple(evolve(cell, brief=briefs.get(cell.text, "")) for cell in row.cells))
            for row in table.rows
        )
        table = evolve(table, rows=tuple(rows))
    if table.letters > _LETTERS_IN_A_TIGHT_GRID >= turned(table).letters:
        return turned(table)
    return table


def _within(key: Key, axes: Sequence[Axis]) -> list[Key]:
    keys = [key]
    for axis in axes:
        keys = [(*start, value) for start in keys for value in axis.values]
    return keys


def _shades(answers: Iterable[Answer]) -> dict[Answer, int]:
    numbers = {answer: answer.number for answer in answers if answer.number is not None}
    low, high = min(numbers.values(), default=0), max(numbers.values(), default=0)
    if low == high:
        return {}
    return {answer: round(_SHADES * (number - low) / (high - low)) for answer, number in numbers.items()}


def _cell(answer: Answer, shades: Mapping[Answer, int] | None = None) -> Cell:
    number = answer.number
    exact = exactly(number) if number is not None and number.denominator > 1 else None
    # In a tight grid the corner says "%" for all of the cells.
    html = Markup("{}<i>%</i>").format(answer.text[:-1]) if answer.text.endswith("%") else words(answer.words)
    return Cell(
        html, answer.text, exact=exact if exact != answer.text else None, shade=(shades or {}).get(answer)
    )


def _table(
    title: str, key: Key, axes: Sequence[Axis], labels: Sequence[str], cells: Mapping[Key, Cell], unit: str
) -> Table:
    blank = text_cell("")
    if len(axes) == 1:
        rows = [Row(text_cell(it.text), (cells.get((*key, it), blank),)) for it in axes[0].values]
        return Table("list", title, labels[0], "", (unit or "Result",), tuple(rows))
    downs, acrosses = axes[0].values, axes[1].values
    rows = [
        Row(text_cell(down.text), tuple(cells.get((*key, down, across), blank) for across in acrosses))
        for down in downs
    ]
    return Table("grid", title, labels[0], labels[1], tuple(it.text for it in acrosses), tuple(rows), unit)


def _along(panel: Panel, table: Table, answers: Sequence[Answer]) -> Panel:
    """Answers along one axis: columns if they are many and their labels short, else bars."""
    numbers = [answer.number for answer in answers if answer.number is not None and answer.number >= 0]
    if len(numbers) < len(answers) or not any(numbers):
        return evolve(panel, grid=lying_down(table))
    labels = [row.heading.text for row in table.rows]
    exact_rows = [
        Row(row.heading, (text_cell(answer.text), text_cell(exactly(number))))
        for row, answer, number in zip(table.rows, answers, numbers, strict=True)
    ]
    panel = evolve(panel, exact=evolve(table, columns=(table.columns[0], "Exactly"), rows=tuple(exact_rows)))
    if len(labels) > 8 and max(map(len, labels)) <= 4:
        series = charts.Series(numbers, [answer.text for answer in answers])
        return evolve(panel, chart=_with_axis(charts.columns(labels, series, None, table.title), table.down))
    longest = max(numbers)
    unit = "" if table.columns[0] == "Result" else f" {_mid_sentence(table.columns[0])}"
    bars = [
        Bar(_bar_label(table.down, label), charts.bar(number / longest), answer.text + unit, None, None)
        for label, answer, number in zip(labels, answers, numbers, strict=True)
    ]
    return evolve(panel, bars=tuple(bars))


def _moved(
    panel: Panel,
    title: str,
    axis: str,
    keys: Sequence[Key],
    now: Mapping[Key, Answer],
    before: Mapping[Key, Answer],
) -> Panel:
    keys = [key for key in keys if key in now]
    labels = [key[-1].text for key in keys]
    new, old = (
        charts.Series(
            [(answers[key].number if key in answers else None) or Fraction(0) for key in keys],
            [answers[key].text if key in answers else "–" for key in keys],
        )
        for answers in (now, before)
    )
    if len(labels) > 6 and max(map(len, labels)) <= 4:
        chart = charts.columns(labels, new, old, f"{title}, before and after")
        return evolve(panel, chart=_with_axis(chart, axis))
    return evolve(panel, bars=_bars([_bar_label(axis, label) for label in labels], new, old))


def _mid_sentence(heading: str) -> str:
    return heading if heading[1:2].isupper() else heading[:1].lower() + heading[1:]


def _bar_label(axis: str, label: str) -> Markup:
    is_bare = label[:1].isdigit() or label in ("Yes", "No")
    return Markup.escape(count_of(axis, label) or (f"{axis} {label}" if is_bare else label))


def _with_axis(chart: Markup, label: str) -> Markup:
    return chart + Markup('<p class="rw-small rw-axis">{}</p>').format(label)


def _bars(labels: Sequence[Markup], now: charts.Series, before: charts.Series | None) -> tuple[Bar, ...]:
    longest = max([*now.heights, *(before.heights if before else ())]) or Fraction(1)
    return tuple(
        Bar(
            label,
            charts.bar(now.heights[at] / longest),
            now.captions[at],
            charts.bar(before.heights[at] / longest, "rw-before") if before else None,
            before.captions[at] if before else None,
        )
        for at, label in enumerate(labels)
    )


# A spread of outcomes at each point


def _spreads(shown: Shown) -> dict[Key, Spread]:
    return {
        key: point if isinstance(point, Spread) else Spread(((point, Fraction(1)),))
        for key, point in shown.points.items()
    }


def _random(
    figure: Odds, title: str, shown: Shown, before: Shown | None, labels: Sequence[str], unit: str
) -> Odds:
    now, old = _spreads(shown), _spreads(before) if before else {}
    moved = [key for key in now if key in old and old[key] != now[key]]
    keys = list(dict.fromkeys((*moved[:1], *now)))
    selectors, settings = _selectors(shown.axes, labels, keys)
    shared = _reach([*now.values(), *old.values()])
    if shared and len(shared) > _SHARED_AXIS:
        shared = None
    panels = tuple(
        _spread_panel(Panel(setting), title, now[key], old.get(key), shared, unit)
        for key, setting in zip(keys, settings, strict=True)
    )
    overview = _means(title, shown.axes, labels, now, unit)
    if overview and old:
        overview = compared(overview, _means(title, shown.axes, labels, old, unit), with_old=True)
    return evolve(figure, selectors=selectors, panels=panels, overview=overview)


def _means(
    title: str, axes: Sequence[Axis], labels: Sequence[str], spreads: Mapping[Key, Spread], unit: str
) -> Table | None:
    means = {key: mean for key, spread in spreads.items() if (mean := spread.mean) is not None}
    if len(axes) not in (1, 2) or len(means) < len(spreads):
        return None
    cells = {key: evolve(text_cell(decimal(mean)), exact=exactly(mean)) for key, mean in means.items()}
    table = _table(title, (), axes, labels, cells, unit)
    return evolve(table, columns=(f"Average {_mid_sentence(unit)}".strip(),)) if len(axes) == 1 else table


def _reach(spreads: Iterable[Spread]) -> range | None:
    """The whole numbers worth a column, or None if some outcome is no whole number."""
    ends = []
    for spread in spreads:
        if any(it.number is None or it.number.denominator > 1 for it, _ in spread.outcomes):
            return None
        outcomes = sorted((int(it.number or 0), chance) for it, chance in spread.outcomes)
        if outcomes[-1][0] - outcomes[0][0] < _SHARED_AXIS:
            ends += [outcomes[0][0], outcomes[-1][0]]
            continue
        for inwards in (outcomes, outcomes[::-1]):
            totals = accumulate(chance for _, chance in inwards)
            ends.append(
                next(it for (it, _), total in zip(inwards, totals, strict=True) if total > _NEGLIGIBLE)
            )
    return range(min(ends), max(ends) + 1) if ends and max(map(abs, ends)) < 10**9 else None


def _spread_panel(
    panel: Panel, title: str, now: Spread, before: Spread | None, shared: range | None, unit: str
) -> Panel:
    spreads = [now, before] if before else [now]
    outcomes = list(dict.fromkeys(answer for spread in spreads for answer, _ in spread.outcomes))
    chances = [dict(spread.outcomes) for spread in spreads]
    means = [spread.mean for spread in spreads]
    if None not in means:
        outcomes.sort(key=lambda answer: answer.number or 0)
        texts = [decimal(mean) for mean in means if mean is not None]
        panel = evolve(panel, mean=texts[0], mean_before=texts[1] if before else None)
        panel = evolve(panel, unit=f" {_mid_sentence(unit)}" if unit else _sign(outcomes[-1]))
    listed = _likeliest(outcomes, chances, _MOST_EXACT_ROWS)
    exact = _exact(title, outcomes, listed, chances, numeric=None not in means)
    panel = evolve(panel, exact=evolve(exact, down=unit or exact.down), left_out=len(outcomes) - len(listed))

    reach = shared or _reach(spreads)
    if reach and len(reach) > 2:
        description = f"Chart of the odds: {title}. Average {panel.mean}."
        chart = _histogram(reach, outcomes, chances, description)
        return evolve(panel, chart=_with_axis(chart, unit) if unit else chart)
    drawn = _likeliest(outcomes, chances, _MOST_BARS)
    labels = [_bar_label(unit, it.text) if unit else words(it.words) for it in drawn]
    heights = [[each.get(answer, Fraction(0)) for answer in drawn] for each in chances]
    if len(drawn) < len(outcomes):
        labels.append(Markup("Anything else"))
        heights = [[*each, 1 - sum(each, Fraction(0))] for each in heights]
    series = [charts.Series(each, list(map(percent, each))) for each in heights]
    return evolve(panel, bars=_bars(labels, series[0], series[1] if before else None))


def _likeliest(
    outcomes: list[Answer], chances: Sequence[Mapping[Answer, Fraction]], most: int
) -> list[Answer]:
    if len(outcomes) <= most:
        return outcomes
    kept = set(sorted(outcomes, key=lambda it: -max(float(each.get(it, 0)) for each in chances))[:most])
    return [answer for answer in outcomes if answer in kept]


def _exact(
    title: str,
    outcomes: Sequence[Answer],
    listed: Sequence[Answer],
    chances: Sequence[Mapping[Answer, Fraction]],
    *,
    numeric: bool,
) -> Table:
    now, *before = chances
    zero = Fraction(0)
    falling = outcomes[::-1] if numeric and not before else []
    at_least = dict(zip(falling, accumulate(now[answer] for answer in falling), strict=True))
    rows = []
    for answer in listed:
        figures = [form(each.get(answer, zero)) for each in (*before, now) for form in (percent, exactly)]
        if at_least:
            figures.append(percent(at_least[answer]))
        rows.append(Row(Cell(words(answer.words), answer.text), tuple(map(text_cell, figures))))
    columns = ("Before", "Exactly", "After", "Exactly") if before else ("Chance", "Exactly")
    return Table(
        "list", title, "Result", "", (*columns, "This or more") if at_least else columns, tuple(rows)
    )


def _histogram(
    reach: range, outcomes: Sequence[Answer], chances: Sequence[Mapping[Answer, Fraction]], description: str
) -> Markup:
    step = ceil(len(reach) / _MOST_COLUMNS)
    starts = reach[::step]
    labels = [str(start) if step == 1 else f"{start}–{start + step - 1}" for start in starts]
    series = []
    for each in chances:
        heights = [Fraction(0)] * len(starts)
        for answer, chance in each.items():
            if (number := int(answer.number or 0)) in reach:
                heights[(number - reach.start) // step] += chance
        series.append(charts.Series(heights, list(map(_whole_percent, heights))))
    labels = [label + _sign(outcomes[-1]) for label in labels]
    return charts.columns(labels, series[0], series[1] if len(series) > 1 else None, description)


def _sign(answer: Answer) -> str:
    """Its unit, if that is one sign long as the inch's is, and so fits on an axis."""
    unit = answer.text.lstrip("-−0123456789,")
    return unit if len(unit) == 1 else ""


def _whole_percent(chance: Fraction) -> str:
    rounded = int(chance * 100 + Fraction(1, 2))
    if 0 < chance < 1 and rounded in (0, 100):
        return ">99%" if rounded else "<1%"
    return f"{rounded}%"
