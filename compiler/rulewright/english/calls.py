"""Whatever is given inputs: calls, lookups, and new records, effects and specials."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.walk import children
from rulewright.english import naming
from rulewright.english import vocabulary as v
from rulewright.english.dice import a_roll, is_fresh, table_word
from rulewright.english.figures import bare, figure, flag_value, is_none, present, whole_number
from rulewright.english.folding import filled_in, patched
from rulewright.english.phrases import (
    Level,
    Outline,
    Part,
    Phrase,
    at_most,
    inline,
    prefixed,
    say,
    separated,
    series,
)
from rulewright.english.scene import Scene, Subject, field_words, flag_clause, subject_of
from rulewright.english.text import Figure, Reference, Term, plain

_STAND_INS = "nmkjqpwv"


def _given(scene: Scene, name: str, arguments: Sequence[e.Argument]) -> list[tuple[b.Input, e.Expression]]:
    inputs = {input.name: input for input in scene.inputs(name)}
    return [(inputs[each.name], patched(each.value)) for each in arguments if each.name in inputs]


def _speaks_for_itself(input: b.Input, value: e.Expression, inputs: Sequence[b.Input]) -> bool:
    """Whether a reader can tell which input this is without being told."""
    value = bare(value)
    name = (
        value.variable.name
        if isinstance(value, e.Local)
        else value.name
        if isinstance(value, e.Field)
        else ""
    )
    if name == input.name or len(inputs) == 1:
        return True
    type = present(input.type)
    distinctive = isinstance(type, t.RecordType | t.KindType | t.ListType) and not is_none(value)
    return distinctive and sum(present(other.type) == type for other in inputs) == 1


def _quantity(label: str, value: e.Expression, type: t.Type) -> Phrase | None:
    """'Strength 4', '20 models', 'Movement M'."""
    text = figure(value, type)
    if text is None:
        inner = bare(value)
        if isinstance(inner, e.Local) and len(inner.variable.name) == 1 and isinstance(inner.type, t.Whole):
            letter = Term(inner.variable.name.upper(), inner.variable.name)
            return say(letter, f" {label}") if naming.is_plural(label) else say(f"{label} ", letter)
        return None
    if naming.is_plural(label) and text[-1].isdigit():
        return say(Figure(text), f" {naming.singular(label) if text == '1' else label}")
    return say(f"{label} ", Figure(text))


def _argument(scene: Scene, input: b.Input, value: e.Expression, inputs: Sequence[b.Input]) -> Phrase:
    noun = naming.noun_for(input.name, input.type)
    inner = bare(value)
    if input.type is t.FLAG:
        if _speaks_for_itself(input, value, inputs) and isinstance(inner, e.Local | e.Field):
            return scene.noun(value)
        return say(f"“{' '.join(naming.words_of(input.name))}” if ", scene.clause(value), level=Level.JOINED)
    label = noun.text if noun.plural else field_words(input.name, input.type)
    lone_letter = isinstance(inner, e.Local) and inner.variable.name == input.name
    if not lone_letter and (quantity := _quantity(label, value, input.type)):
        return quantity
    if is_none(value):
        return say(f"no {noun.text}")
    if isinstance(inner, e.Make) and isinstance(inner.type, t.RecordType) and _is_role(input.name):
        return record(scene, inner, called=noun.text)
    phrase = scene.noun(value, input.type)
    if _speaks_for_itself(input, value, inputs) and not (isinstance(inner, e.List) and not inner.items):
        return phrase
    role = f"the {noun.text}" if noun.takes_article else noun.text
    return say(at_most(Level.SUM, phrase), f" as {role}", level=Level.TERM)


def _is_role(name: str) -> bool:
    """Whether one can say "an attacker"."""
    noun = naming.noun_for(name, t.NUMBER)
    return noun.takes_article and noun.text == " ".join(naming.words_of(name)) and name not in v.ORDINALS


def _listed(name: str, value: Phrase) -> Phrase:
    return say(f"{naming.label(name)}: ", value)


def _row(scene: Scene, input: b.Input, value: e.Expression) -> Phrase:
    """An input in a sub-list."""
    if input.type is t.FLAG and flag_value(value) is None:
        return _listed(input.name, say("yes if ", scene.clause(value)))
    return _listed(input.name, scene.noun(value, input.type))


def applied(
    scene: Scene, head: Phrase, name: str, arguments: Sequence[e.Argument], word: str = "for"
) -> Phrase:
    """`head`, and what it is given: "Charge Range for the unit"."""
    given, inputs = _given(scene, name, arguments), scene.inputs(name)
    if not given:
        return say(head, level=head.level)
    things, facts = [], []
    for input, value in given:
        if (holds := flag_value(value)) is not None:
            facts.append(flag_clause(input.name, holds))
        else:
            things.append(_argument(scene, input, value, inputs))
    parts: list[Part] = [head]
    if things:
        parts += [f" {word} ", _things(things, isinstance(bare(given[-1][1]), e.Make) and scene.in_caption)]
    if facts:
        parts += [" when ", series(facts)]
    # What is merely handed on would only clutter a sub-list, so it shares one item.
    handed_on = [
        scene.noun(value)
        for input, value in given
        if isinstance(local := bare(value), e.Local) and local.variable.name == input.name
    ]
    rows = [
        _row(scene, input, value)
        for input, value in given
        if not (isinstance(local := bare(value), e.Local) and local.variable.name == input.name)
    ]
    if handed_on:
        rows.insert(0, series(handed_on))
    return say(*parts, level=Level.OPEN, outline=Outline(say(head, f" {word} these"), tuple(rows)))


def _things(phrases: Sequence[Phrase], roomy: bool) -> Phrase:
    """A caption has no sub-list to fall back on, so there semicolons do the work of brackets."""
    if roomy and len(phrases) == 1:
        return at_most(Level.OPEN, phrases[0])
    if roomy and all(phrase.level <= Level.OPEN for phrase in phrases):
        return series(phrases, comma=any(phrase.level > Level.TERM for phrase in phrases[:-1]))
    return series([at_most(Level.TERM, phrase) for phrase in phrases])


def call(scene: Scene, node: e.Call) -> Phrase:
    rule, called = scene.book.declarations.get(node.rule), scene.mention(node.rule)
    words, title = naming.words_of(node.rule), scene.title(node.rule)
    is_order = words[0] in v.ORDERS | {"roll"} and len(words) > 1
    rolls = isinstance(rule, b.Rule) and rule.rolls
    if is_order and title.split(" ")[0].endswith("ing"):
        called = Reference(title[0].lower() + title[1:], node.rule)
    if is_order or (rolls and node.type != t.INCHES and words[-1] != "roll") or not _is_thing(words):
        return applied(scene, say("the result of ", called), node.rule, node.arguments)
    if len(words) > 1 and words[-1] in v.PREPOSITIONS and node.arguments:
        thing = Reference(called.text.rsplit(" ", 1)[0], node.rule)
        word = words[-1]
    else:
        thing, word = called, "for"
    if len(node.arguments) == 1 and isinstance(present(scene.inputs(node.rule)[0].type), t.RecordType):
        owner = node.arguments[0]
        if owner.name == scene.inputs(node.rule)[0].name and not isinstance(bare(owner.value), e.Make):
            if word != "for":
                return prefixed("the ", thing, f" {word} ", to=scene.noun(owner.value))
            short = thing.text.removeprefix(f"{naming.headline(owner.name)} ")
            return belonging(scene, Reference(short, node.rule), owner.value)
    return applied(scene, say("the ", thing), node.rule, node.arguments, word)


def _is_thing(words: Sequence[str]) -> bool:
    """Whether "the" can go before a rule's name."""
    is_verb = len(words) == 1 and (words[0] in v.ORDERS or words[0].endswith(("ing", "ed")))
    return not (is_verb or words[0] in v.PREPOSITIONS or "the" in words)


def belonging(scene: Scene, thing: Reference, owner: e.Expression) -> Phrase:
    """ "the unit's Movement", "the Movement of the unit's mount"."""
    subject, whose = bare(owner), scene.noun(owner)
    if isinstance(subject, e.Local) and subject.variable.name not in v.PRONOUNS:
        return say(whose, "' " if plain(inline(whose)).endswith("s") else "'s ", thing)
    if whose.level is Level.ATOM:
        return say("the ", thing, " of ", whose)
    return prefixed("the ", thing, " of ", to=whose)


def keyed(scene: Scene, node: e.Lookup) -> list[e.Argument]:
    return [
        e.Argument(key.name, value) for key, value in zip(scene.inputs(node.table), node.keys, strict=False)
    ]


def lookup(scene: Scene, node: e.Lookup) -> Phrase:
    title = scene.mention(node.table)
    if len(node.keys) == 1 and is_fresh(node.keys[0]):
        roll = at_most(Level.TERM, a_roll(scene, node.keys[0]))
        return say("the result of ", roll, " on the ", title, table_word(scene, node.table), level=Level.TERM)
    if scene.in_caption:
        head = say(title)
    elif node.type == t.TARGET:
        head = say("the ", title, " score")
    else:
        head = say("the ", title, " entry")
    return applied(scene, head, node.table, keyed(scene, node))


def verdict(scene: Scene, name: str, holds: bool, owner: Phrase | None = None) -> Phrase:
    """What it is for a rule or table that gives a flag to give yes, or no."""
    rule, title = scene.book.declarations.get(name), scene.mention(name)
    if is_test(scene, name):
        article = f"{naming.article_for(title.text)} "
        return say(article, title, " is passed" if holds else " is failed", level=Level.TERM)
    if predicate := naming.predicate_for(name):
        saying = predicate.saying(holds)
        verb = f" {saying.verb} " if saying.verb else " "
        subject = subject_of(predicate, None if predicate.subject else owner)
        return say(subject, verb, Reference(saying.rest, name), level=Level.TERM)
    if isinstance(rule, b.Rule | b.Table) and rule.rolls:
        return say(title, " succeeds" if holds else " fails", level=Level.TERM)
    return say(title, " applies" if holds else " does not apply", level=Level.TERM)


def is_test(scene: Scene, name: str) -> bool:
    return scene.mention(name).text.lower().split(" ")[-1] in v.TESTS and not naming.has_auxiliary(name)


def _doer(scene: Scene, name: str) -> b.Input | None:
    """The input that a name such as `can_march` speaks of."""
    predicate, inputs = naming.predicate_for(name), scene.inputs(name)
    if predicate is None or predicate.subject or not inputs:
        return None
    if len(inputs) > 1 and predicate.yes.verb == "is" and predicate.yes.rest.startswith(("a ", "an ")):
        return None  # `is_legal_move(unit, legs)` does not call the unit a move
    return inputs[0] if isinstance(present(inputs[0].type), t.RecordType | t.KindType) else None


def asked(scene: Scene, name: str, arguments: Sequence[e.Argument], holds: bool) -> Phrase:
    """A call or lookup that gives a flag."""
    doer = _doer(scene, name)
    first = next((each for each in arguments if doer and each.name == doer.name), None)
    owner = scene.term(first.value) if first else None
    rest = [argument for argument in arguments if argument is not first]
    word = "given" if naming.predicate_for(name) and not is_test(scene, name) else "for"
    return applied(scene, verdict(scene, name, holds, owner), name, rest, word)


def result_of(scene: Scene, rule: b.Rule | b.Table) -> Subject:
    doer = _doer(scene, rule.name)
    owner = scene.local(doer.variable, doer.type) if doer else None
    if is_test(scene, rule.name):
        word = scene.mention(rule.name).text.lower().split(" ")[-1]
        yes, no = say(f"the {word} is passed"), say(f"the {word} is failed")
    else:
        yes, no = verdict(scene, rule.name, True, owner), verdict(scene, rule.name, False, owner)
    return Subject(say("the result"), False, yes, no)


def made(scene: Scene, node: e.Make) -> Phrase:
    declaration = scene.book.declarations.get(node.name)
    if isinstance(declaration, b.Effect):
        words, rest = effect(scene, declaration, node)
        quoted = say("“", words, "”")
        return say(quoted, ", where ", series(rest), level=Level.JOINED) if rest else quoted
    return special(scene, node) if node.type is t.SPECIAL else record(scene, node)


def special(scene: Scene, node: e.Make) -> Phrase:
    given, inputs = _given(scene, node.name, node.arguments), scene.inputs(node.name)
    if not given:
        return say(scene.reference(node.name))
    values = [
        say("" if input is expected else f"{naming.label(input.name)}: ", scene.noun(value, input.type))
        for (input, value), expected in zip(given, inputs, strict=False)
    ]
    inside = separated([at_most(Level.OPEN, value) for value in values], ", ")
    return say(scene.reference(node.name), " (", inside, ")")


def record(scene: Scene, node: e.Make, called: str | None = None) -> Phrase:
    called = called or naming.lowered(scene.title(node.name))
    if not node.arguments:
        return say("a standard ", Reference(called, node.name))
    article = "" if naming.is_plural(called) else f"{naming.article_for(called)} "
    return with_fields(scene, say(article, Reference(called, node.name)), node.name, node.arguments)


def with_fields(scene: Scene, head: Phrase, name: str, arguments: Sequence[e.Argument]) -> Phrase:
    given = _given(scene, name, arguments)
    things, facts = [], []
    for input, value in given:
        if (holds := flag_value(value)) is not None:
            facts.append(flag_clause(input.name, holds, record=name))
        else:
            things.append(_field(scene, input, value))
    parts: list[Part] = [head]
    if things:
        parts += [" with ", series([at_most(Level.TERM, thing) for thing in things])]
    if facts:
        parts += [" where ", series(facts)]
    rows = tuple(_row(scene, input, value) for input, value in given)
    worked_out = sum(figure(value) is None and flag_value(value) is None for _, value in given)
    preferred = worked_out > 2 or (len(given) > 1 and any(thing.level > Level.TERM for thing in things))
    return say(*parts, level=Level.OPEN, outline=Outline(say(head, " with these"), rows, preferred))


def _field(scene: Scene, field: b.Input, value: e.Expression) -> Phrase:
    label, inner = field_words(field.name, field.type), bare(value)
    if field.type is t.FLAG:
        return say(f"“{' '.join(naming.words_of(field.name))}” if ", scene.clause(value), level=Level.JOINED)
    if quantity := _quantity(label, value, field.type):
        return quantity
    if is_none(value) or (isinstance(inner, e.List) and not inner.items):
        return say(f"no {label}")
    if isinstance(inner, e.Make) and isinstance(inner.type, t.RecordType) and _is_role(field.name):
        return record(scene, inner, called=label)
    phrase = scene.noun(value, field.type)
    if isinstance(inner, e.Member | e.Text | e.Never):
        return say(f"{label} ", phrase, level=Level.TERM)
    if field.type == t.SPECIALS and isinstance(inner, e.List):
        named = naming.singular(label) if len(inner.items) == 1 else label
        return say(f"the {named} ", phrase, level=Level.TERM)
    return say(at_most(Level.SUM, phrase), f" as its {label}", level=Level.TERM)


def effect(scene: Scene, declaration: b.Effect, node: e.Make) -> tuple[Phrase, list[Phrase]]:
    """Its sentence with the inputs filled in, and a clause for each input that the sentence cannot hold."""
    given = {argument.name: patched(argument.value) for argument in node.arguments}
    printed = set(_printed(declaration.sentence))
    known: dict[str, e.Expression] = {}
    rest: list[Phrase] = []
    letters = iter(_STAND_INS)
    for input in declaration.inputs:
        value = given.get(input.name) or (input.default and patched(input.default))
        if value is None:
            continue
        known[input.name] = _as_type(value, input.type)
        phrase = at_most(Level.LOOSE, scene.noun(value, input.type))
        if input.name not in printed:
            if input.name in given:
                rest.append(say(scene.local(input.variable, input.type), " is ", phrase))
        elif not _fits_in_sentence(value) and (letter := next(letters, None)):
            variable = e.Variable(letter, letter, "step", value.span)
            known[input.name] = e.Local(variable, type=input.type, span=value.span)
            rest.append(say(Term(letter.upper(), input.name), " is ", phrase))
    parts = [
        part if isinstance(part, str) else filling(scene, filled_in(part, known))
        for part in declaration.sentence.parts
    ]
    return say(*parts), rest


def _as_type(value: e.Expression, type: t.Type) -> e.Expression:
    """A literal prints in a sentence with the unit of the input that it was given for."""
    number = whole_number(value)
    if number is None or not isinstance(present(type), t.Whole):
        return value
    return e.Constant(number, type=present(type), span=value.span)


def _fits_in_sentence(value: e.Expression) -> bool:
    inner = bare(value)
    if isinstance(inner, e.Arithmetic) and inner.operator in "+-":
        return figure(inner.left) is not None and figure(inner.right) is not None
    literal = isinstance(inner, e.Constant | e.Member | e.RowRef | e.Text | e.SpecialInput)
    return literal or figure(value) is not None


def _printed(node: e.Expression) -> Iterator[str]:
    """The inputs that a sentence shows; one that only picks between "die" and "dice" is not shown."""
    if isinstance(node, e.Local):
        yield node.variable.name
    is_plural = isinstance(node, e.BuiltIn) and node.name == "plural"
    for inner in children(node)[1 if is_plural else 0 :]:
        yield from _printed(inner)


def filling(scene: Scene, node: e.Expression) -> Phrase:
    """What stands for one `{...}` of a sentence."""
    match bare(node):
        case e.BuiltIn("plural", (count, one, many)):
            return filling(scene, one if whole_number(count) == 1 else many)
        case e.Text(parts):
            return say(*[part if isinstance(part, str) else filling(scene, part) for part in parts])
        case e.ValueRef(name) if (text := value_figure(scene, name)) is not None:
            return say(Reference(text, name))
        case _:
            phrase = scene.noun(node)
            return phrase if _fits_in_sentence(node) or phrase.length == 1 else say("[", phrase, "]")


def value_figure(scene: Scene, name: str) -> str | None:
    declaration = scene.book.declarations.get(name)
    return (
        figure(patched(declaration.value), declaration.value.type)
        if isinstance(declaration, b.Value)
        else None
    )
