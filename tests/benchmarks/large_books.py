"""Books of any size, with rules like real ones: prose with figures, steps, calls, specials, examples."""

IN_A_CHAPTER = 50

MODEL = """\
record Model
  skill: 1..10 = 3
  rules: specials = []
"""


def rule(number):
    earlier = f"test_{number - 1}(model)" if number % 5 else "model.skill"
    special = f"""
special knack_{number}
  > A knack for [[test_{number}]].
  amend test_{number}.bonus for model: usual + 1
"""
    return f"""
rule test_{number} (model: Model, modifier: number = 0) -> number
  > Roll {{roll}} and add the bonus. The score needed is {{needed}}.
  needed = {2 + number % 5}+
  bonus = if modifier > 0 then {earlier} else 0
  roll = D6
  result if roll + bonus >= needed then 1 else 0
  example test_{number}(Model()) rolling 6 is 1
{special if number % 10 == 0 else ""}"""


def patch(number):
    return f"""
patch change_{number}
  problem
    > This test is too easy.
  amend test_{2 * number}.needed: usual + 1
"""


def write_book(folder, title, count, declaration):
    folder.mkdir(parents=True)
    for first in range(0, count, IN_A_CHAPTER):
        declarations = map(declaration, range(first, min(first + IN_A_CHAPTER, count)))
        (folder / f"{first:05}.rule").write_text(f'chapter "{title} {first}"\n' + "".join(declarations))


def write_rules(folder, rules, patches=0):
    """The book `base`; and with patches, `house`, which changes every other rule of it."""
    write_book(folder / "base", "Tests", rules, rule)
    (folder / "base" / "model.rule").write_text(MODEL)
    if patches:
        write_book(folder / "house", "Changes", patches, patch)
        (folder / "house" / "book.rule").write_text('book house "House Rules"\n  extends base\n')
    return folder
