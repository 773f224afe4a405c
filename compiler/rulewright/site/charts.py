"""Inline SVG. Widths are percentages and heights are pixels, so a chart fits any screen at one type size."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil

from attrs import frozen
from markupsafe import Markup, escape

_TOP, _BASE = 18, 152
_LETTERS_ON_A_PHONE, _LETTERS_WITH_ROOM = 52, 84


@frozen
class Series:
    """`captions` stand above the columns, where there is room."""

    heights: Sequence[Fraction]
    captions: Sequence[str]


def columns(labels: Sequence[str], now: Series, before: Series | None, description: str) -> Markup:
    """A column for each label, or with `before` a pair."""
    pitch = 100 / len(labels)
    tallest = max([*now.heights, *(before.heights if before else ())]) or Fraction(1)
    width = min(pitch * 0.84, 12) / (2 if before else 1)
    centres = [pitch * (index + 0.5) for index in range(len(labels))]
    layers = [(now, "rw-now", -width / 2)]
    if before:
        layers = [(before, "rw-before", -width), (now, "rw-now", 0)]

    parts = [f'<svg class="rw-chart" role="img" aria-label="{escape(description)}">']
    room = (
        max(len(text) for series, *_ in layers for text in series.captions)
        * 100
        / (width if before else pitch)
    )
    if room > _LETTERS_ON_A_PHONE:
        # Where the columns cannot each have a figure, a line gives that of the tallest.
        figure = max(
            pair for series, *_ in layers for pair in zip(series.heights, series.captions, strict=True)
        )[1]
        parts.append(
            f'<g class="rw-scale{" rw-cramped" if room <= _LETTERS_WITH_ROOM else ""}">'
            f'<line x2="100%" y1="{_TOP}" y2="{_TOP}"/>'
            f'<text x="100%" y="{_TOP - 4}">{escape(figure)}</text></g>'
        )
    for series, css_class, offset in layers:
        heights = [max(round((_BASE - _TOP) * it / tallest), 1) if it else 0 for it in series.heights]
        parts.append(f'<g class="{css_class}">')
        parts += [
            f'<rect x="{_share(centre + offset)}" y="{_BASE - height}" '
            f'width="{_share(width)}" height="{height}"/>'
            for centre, height in zip(centres, heights, strict=True)
            if height
        ]
        parts.append("</g>")
        if room <= _LETTERS_WITH_ROOM:
            parts.append(f'<g class="rw-chances{" rw-roomy" if room > _LETTERS_ON_A_PHONE else ""}">')
            parts += [
                _text(text, centre + offset + width / 2, _BASE - height - 4)
                for centre, height, text in zip(centres, heights, series.captions, strict=True)
                if height
            ]
            parts.append("</g>")
    parts.append(f'<line x2="100%" y1="{_BASE}" y2="{_BASE}"/>')
    parts += _axis(labels, centres)
    return Markup("".join(parts) + "</svg>")


def _axis(labels: Sequence[str], centres: Sequence[float]) -> list[str]:
    """As many labels as fit, evenly spaced; a wide screen shows more."""
    letters = (max(map(len, labels)) + 0.6) * len(labels)
    wide = ceil(letters / _LETTERS_WITH_ROOM)
    narrow = wide * ceil(letters / _LETTERS_ON_A_PHONE / wide)
    roomy = ' class="rw-roomy"'
    return [
        _text(labels[at], centres[at], _BASE + 15, roomy if at % narrow else "")
        for at in range(0, len(labels), wide)
    ]


def bar(share: Fraction, css_class: str = "rw-now") -> Markup:
    """One bar lying down, for a row of a table."""
    rectangle = (
        f'<rect class="{css_class}" width="{_share(float(share) * 100)}" height="100%"/>' if share else ""
    )
    return Markup(f'<svg class="rw-bar" aria-hidden="true">{rectangle}</svg>')


def _text(text: str, x: float, y: int, attribute: str = "") -> str:
    return f'<text x="{_share(x)}" y="{y}"{attribute}>{escape(text)}</text>'


def _share(percent: float) -> str:
    return f"{round(percent, 1):g}%"
