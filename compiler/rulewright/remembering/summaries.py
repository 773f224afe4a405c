"""What a fingerprint needs of one declaration, whichever book it is in."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from attrs import evolve

from rulewright.analysis.dependencies import classes_in, classes_of
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import walk
from rulewright.naming.names import name_from
from rulewright.storage.memory import digest

_NO_WORDS = b.About()


class Summary(NamedTuple):
    logic: bytes  # a digest of all but its prose, examples and history, and where a special rule applies
    leads_to: tuple[str, ...]
    inputs_lead_to: tuple[str, ...]  # by their types and defaults
    # Its English and its Python spell a step differently if the book has a declaration of that name.
    namesakes: tuple[str, ...]
    asks_about: tuple[str, ...]  # the special rules in its `has` and `sources`


class WordsSummary(NamedTuple):
    words: bytes  # a digest of what `Summary.logic` leaves out
    questions: bytes  # of its examples, `show` lines and calculator alone
    mentions: tuple[str, ...]  # the declarations whose logic bears directly on what is printed of it
    patch_links: tuple[str, ...]


def summary_of(declaration: b.Declaration) -> Summary:
    nodes = list(walk.descendants(*walk.logic_of(declaration), *walk.told_by(declaration)))
    body = walk.statements(declaration.body if isinstance(declaration, b.Rule) else ())
    parts: list[b.Input | b.Step] = [*walk.inputs_of(declaration)]
    parts += [line for line in body if isinstance(line, b.Step)]
    leads_to = {*_named_by(nodes), *(name for part in parts for name in classes_in(part.type))}
    if isinstance(declaration, b.Rule | b.Table):
        leads_to.update(classes_in(declaration.result_type))
    if isinstance(declaration, b.Table) and declaration.prints:
        leads_to.add(declaration.prints)
    if isinstance(declaration, b.Catalogue):
        leads_to.add(declaration.record)
    namesakes = {part.variable.name for part in parts} | {name_from(it.title) for it in parts if it.title}
    namesakes.update(node.variable.name for node in nodes if isinstance(node, e.Local))
    return Summary(
        _logic_digest(declaration),
        tuple(sorted(leads_to)),
        tuple(sorted(_named_by_inputs(declaration))),
        tuple(sorted(namesakes)),
        tuple(node.special for node in nodes if isinstance(node, e.Has | e.Sources)),
    )


def _named_by_inputs(declaration: b.Declaration) -> set[str]:
    defaults = [it.default for it in walk.inputs_of(declaration) if it.default]
    return {*classes_of(declaration), *_named_by(walk.descendants(*defaults))}


def _logic_digest(declaration: b.Declaration) -> bytes:
    logic = evolve(declaration, about=_NO_WORDS, chapter="", patches=())
    if isinstance(logic, b.Special):  # its amendments, in their order, are in the logic of the rules
        logic = evolve(logic, amends=(), after=())
    return digest(logic, declaration.is_workings, walk.is_executable(declaration))


def words_summary_of(declaration: b.Declaration) -> WordsSummary:
    about = declaration.about
    prose = [*about.prose, *(part for ruling in about.rulings for part in ruling.prose)]
    roots = [part.value for part in prose if isinstance(part, b.Figure | b.Phrase)]
    roots += [part for it in about.examples for part in (it.question, it.expected)]
    roots += [it.question for it in about.shows]
    loops = [loop for show in about.shows for loop in show.loops]
    roots += [part for loop in loops for part in (loop.items, loop.condition) if part]
    links = [part for part in prose if isinstance(part, b.Link)]
    mentions = {declaration.name, *_named_by(walk.descendants(*roots))}
    mentions.update(link.name for link in links if not link.to_patch)
    mentions.update(part.rule for part in prose if isinstance(part, b.StepDefinition))
    amends, after = (
        (declaration.amends, declaration.after) if isinstance(declaration, b.Special) else ((), ())
    )
    mentions.update([*(rule for rule, _ in amends), *after])
    return WordsSummary(
        digest(
            about, declaration.chapter, declaration.patches, amends, after, [root.span.text for root in roots]
        ),
        digest(about.examples, about.shows, about.calculator),
        tuple(sorted(mentions)),
        tuple(link.name for link in links if link.to_patch),
    )


def _named_by(nodes: Iterable[e.Expression]) -> Iterator[str]:
    """The declarations that these very nodes name, or that their types do."""
    for node in nodes:
        if name := walk.named_by(node):
            yield name
        yield from classes_in(node.type)
