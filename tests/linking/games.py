"""A small base game, and a short way to write house rules on it."""

from textwrap import dedent, indent

from tests.support import diagnostics

BASE = """\
value march = 8"
value twice_march = 2 * march
kind Troop: infantry, cavalry, swarm

record Model
  movement: inches = 4
  leadership: 0..10 = 7
  rules: specials = []

record Item
  name: text
  cost: points
  bonus: number = 0
  rules: specials = []

catalogue items of Item
  | name         | cost | rules |
  | War Banner   | 35   | fear  |
  | Dragon Blade | 20   |       |

table to_wound [strength: 1..4, toughness: 1..4] -> target
  = clamp(4 + toughness - strength, 2, 6)

table ranks [troop: Troop] -> number
  | troop    | result |
  | infantry | 5      |
  | cavalry  | 4      |
  | swarm    | 3      |

record Mishap
  name: text
  hits: number = 0

table misfire [roll: 1..6] -> Mishap
  | roll | name      | hits |
  | 1-2  | Destroyed | 3    |
  | 3-6  | Jammed    | 0    |

rule charge (unit: Model) -> inches
  > A unit charges its Movement plus {distance} inches.
  distance = 2D6
  result unit.movement + distance

rule nerve (unit: Model, enemy: Model) -> number
  leadership = unit.leadership
  result leadership

rule volley (shots: 0..5) -> number
  total = 0
  repeat shots times
    hit = 1
    total = total + hit
  result total

rule reform
  > A unit may give up its move to face any way.

special fear
  > Enemies lose heart.
  amend nerve.leadership for enemy: usual - 1

special quick_to_fire
  > It may be fired on the move.
"""


def book(name, extends="base", body="", use=None):
    header = f"book {name}\n  extends {extends}\n" + (f"  use {use}\n" if use else "")
    return {f"{name}/{name}.rule": header + "\n" + dedent(body).lstrip("\n")}


def house(body, base=BASE):
    return {"base/base.rule": base, **book("house", body=body)}


def patch(name, *lines):
    return f"patch {name}\n" + "".join(indent(dedent(line).strip("\n"), "  ") + "\n" for line in lines)


def patched(*lines, base=BASE):
    """House rules of one patch, `tweak`."""
    return house(patch("tweak", *lines), base)


def errors(rules, book=None, patches=()):
    return [each for each in diagnostics(rules, book, patches) if each.severity == "error"]


def only_error(rules, book=None, patches=()):
    found = errors(rules, book, patches)
    assert len(found) == 1, [each.message for each in found]
    return found[0]
