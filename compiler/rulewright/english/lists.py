"""Lists: written out, joined, repeated, and gone through item by item."""

from __future__ import annotations

from collections.abc import Sequence

from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.english import naming
from rulewright.english.figures import bare, present, whole_number
from rulewright.english.phrases import Level, Outline, Part, Phrase, at_most, prefixed, qualified, say, series
from rulewright.english.scene import Scene
from rulewright.english.sums import provided
from rulewright.english.text import Term


def item_type(type: t.Type | None) -> t.Type | None:
    return listed.item if type and isinstance(listed := present(type), t.ListType) else None


def written_out(scene: Scene, node: e.List, wanted: t.Type | None) -> Phrase:
    if not node.items:
        return say("nothing")
    phrases = [scene.noun(item, item_type(wanted)) for item in node.items]
    if item_type(node.items[0].type) is not None:
        phrases = [prefixed("a list of ", to=phrase) for phrase in phrases]
    if len(phrases) == 1:
        return phrases[0]
    listed = series([at_most(Level.TERM, phrase) for phrase in phrases])
    return say(listed, level=Level.OPEN, outline=Outline(say("all of these"), tuple(phrases)))


def joined(scene: Scene, node: e.ListOperation) -> Phrase:
    if node.operator == "-":
        return qualified(scene.noun(node.left), "leaving out ", at_most(Level.OPEN, scene.noun(node.right)))
    pieces: list[e.Expression] = []
    rest: e.Expression = node
    while isinstance(inner := bare(rest), e.ListOperation) and inner.operator == "+":
        pieces.insert(0, inner.right)
        rest = inner.left
    phrases = [optional(scene, piece) or scene.noun(piece) for piece in (rest, *pieces)]
    parts: list[Part] = [at_most(Level.LOOSE, phrases[0])]
    for phrase in phrases[1:]:
        parts += [", together with ", at_most(Level.OPEN, phrase)]
    preferred = len(phrases) > 2 or any(phrase.level is Level.JOINED for phrase in phrases)
    return say(*parts, level=Level.LOOSE, outline=Outline(say("all of these"), tuple(phrases), preferred))


def optional(scene: Scene, node: e.Expression) -> Phrase | None:
    """`if c then [x] else []` as "X if C", for one piece of a longer list."""
    match bare(node):
        case e.Choice((e.Branch(condition, value),), e.List(())):
            return provided(scene.noun(value), scene.clause(condition))
        case e.Choice((e.Branch(condition, e.List(())),), otherwise) if otherwise:
            return provided(scene.noun(otherwise), scene.clause(condition), "unless")
        case _:
            return None


def how_often(scene: Scene, count: e.Expression) -> Phrase:
    if (number := whole_number(count)) is not None:
        return say({1: "once", 2: "twice"}.get(number) or f"{naming.count_word(number)} times")
    if scene.is_plural(count):
        return say("once for each of ", scene.term(count))
    times = scene.term(count)
    return say(times, " times") if times.length == 1 else say("as many times as ", times)


def repeated(scene: Scene, node: e.Times, *ending: Part) -> Phrase:
    return qualified(scene.noun(node.body), "worked out afresh ", how_often(scene, node.count), *ending)


def visit(scene: Scene, loop: e.Loop, plural: bool = False) -> tuple[Scene, Phrase]:
    """'weapon in the armoury', and the scene inside the loop. The loop's condition is left to the caller."""
    inside = scene.visiting(loop)
    called = inside.items[loop.variable.key]
    items = bare(loop.items)
    if len(called) == 1:
        noun = "number" if isinstance(item_type(loop.items.type), t.Whole) else "item"
        item = say(f"{noun}s " if plural else f"{noun} ", Term(called, loop.variable.name))
    else:
        item = say(Term(naming.pluralised(called) if plural else called, loop.variable.name))
    if isinstance(items, e.Range):
        return inside, say(item, " from ", scene.term(items.low), " to ", scene.term(items.high))
    if isinstance(items, e.AllMembers) and called == naming.lowered(scene.title(items.kind)):
        return inside, item
    word = " among " if scene.is_plural(items) or isinstance(items, e.List | e.AllMembers) else " in "
    return inside, say(
        item, word, at_most(Level.OPEN if isinstance(items, e.List) else Level.TERM, scene.noun(items))
    )


def visits(scene: Scene, loops: Sequence[e.Loop], each: str, plural: bool = False) -> tuple[Scene, Phrase]:
    parts: list[Part] = []
    for loop in loops:
        scene, words = visit(scene, loop, plural)
        parts += [f" and {each}" if parts else each, words]
        if loop.condition:
            parts += [" for which ", at_most(Level.OPEN, scene.clause(loop.condition))]
    return scene, say(*parts)


def _is_filter(node: e.Comprehension) -> bool:
    item = bare(node.item)
    return len(node.loops) == 1 and isinstance(item, e.Local) and item.variable == node.loops[0].variable


def gathered(scene: Scene, node: e.Comprehension) -> Phrase:
    if _is_filter(node):
        return say(visits(scene, node.loops, "every ")[1], level=Level.LOOSE)
    inside, loops = visits(scene, node.loops, "each ")
    return qualified(inside.noun(node.item), "for ", loops)


def total(scene: Scene, items: e.Expression) -> Phrase:
    match bare(items):
        case e.Times() as times:
            return repeated(scene, times, " and added up")
        case e.Comprehension() as node if not _is_filter(node):
            inside, loops = visits(scene, node.loops, "every ")
            return qualified(inside.noun(node.item), "added up over ", loops)
        case _:
            return prefixed("the total of ", to=scene.noun(items))


def number_of(scene: Scene, items: e.Expression) -> Phrase:
    of_flags = item_type(items.type) is t.FLAG
    match bare(items):
        case e.List((flag,)) if of_flags:
            return say("1 if ", scene.clause(flag), ", otherwise 0", level=Level.JOINED)
        case e.List(flags) if of_flags and flags:
            clauses = [scene.clause(flag) for flag in flags]
            lead = say("one for each of these that holds")
            listed = series([at_most(Level.OPEN, clause) for clause in clauses])
            return say(lead, ": ", listed, level=Level.JOINED, outline=Outline(lead, tuple(clauses), True))
        case e.Times(count, body) if of_flags:
            tries = "the number of successes when you test ", how_often(scene, count), " whether "
            return say(*tries, scene.clause(body), level=Level.JOINED)
        case e.Comprehension() as node if of_flags:
            return say(*_matching(scene, node, "the number of ", True, plural=True), level=Level.JOINED)
        case e.Comprehension() as node if _is_filter(node):
            return say("the number of ", visits(scene, node.loops, "", plural=True)[1], level=Level.JOINED)
        case _ if of_flags:
            return prefixed("the number that hold among ", to=scene.noun(items))
        case _:
            word = "the number of " if scene.is_plural(items) else "the number of entries in "
            return prefixed(word, to=scene.noun(items))


def _matching(
    scene: Scene, node: e.Comprehension, lead: str, holds: bool, plural: bool = False
) -> list[Part]:
    inside, loops = visits(scene, node.loops, "", plural)
    link = " and for which " if node.loops[-1].condition else " for which "
    return [lead, loops, link, inside.clause(node.item, holds)]


def quantified(scene: Scene, name: str, items: e.Expression, holds: bool) -> Phrase:
    """`any` or `all`, or its denial."""
    every = name == "all"
    match bare(items):
        case e.Comprehension() as node if every and holds:
            inside, loops = visits(scene, node.loops, "every ")
            return say("for ", loops, ", ", inside.clause(node.item), level=Level.JOINED)
        case e.Comprehension() as node:
            lead = "there is at least one " if every or holds else "there is no "
            return say(*_matching(scene, node, lead, not every), level=Level.JOINED)
    how_many = ("all" if holds else "not all") if every else ("at least one" if holds else "none")
    verb = " hold" if every else " holds"
    match bare(items):
        case e.Times(count, body):
            tries = f"{how_many} of the tries {'succeed' if every else 'succeeds'} when you test "
            return say(tries, how_often(scene, count), " whether ", scene.clause(body), level=Level.JOINED)
        case e.List(flags) if flags:
            clauses = [scene.clause(flag) for flag in flags]
            lead_in = say(f"{how_many} of these{verb}")
            listed = series([at_most(Level.OPEN, clause) for clause in clauses])
            outline = Outline(lead_in, tuple(clauses), True)
            return say(lead_in, ": ", listed, level=Level.JOINED, outline=outline)
        case _:
            return say(f"{how_many} of ", scene.term(items), verb, level=Level.TERM)


def best(scene: Scene, name: str, items: e.Expression) -> Phrase:
    """`min` or `max` of one list or pool."""
    word = "highest" if name == "max" else "lowest"
    match bare(items):
        case e.Comprehension() as node if not _is_filter(node):
            inside, loops = visits(scene, node.loops, "every ")
            return qualified(inside.noun(node.item), f"taking the {word} over ", loops)
        case pool if pool.type is t.POOL and not scene.is_plural(pool):
            return prefixed(f"the {word} die of ", to=scene.noun(pool))
        case other:
            return prefixed(f"the {word} of ", to=scene.noun(other))
