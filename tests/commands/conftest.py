import pytest

from tests.support import write_rules

GAME = {
    "rules/base/base.rule": """
        book base "Base Game"
        kind Troop: infantry, cavalry
        value march_block = 8"
          > Enemies within {march_block} stop a march.
        rule charge (movement: 0..10) -> inches
          > Add {distance}.
          distance = 2D6
          result movement + distance
          example "A fair roll" charge(4) rolling 3, 5 is 12
        rule reform
          > Face any way.
        """,
    "rules/house/house.rule": """
        book house
          extends base
        patch short "Short charges"
          problem
            > Too far.
          amend charge.distance: D6 + D3
          example mean(charge(0)) is 5.5
        patch plain
          reword reform
            > Turn about.
        patch wide
          optional
          amend march_block: 12
        """,
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder holds two books: `base`, and `house` which extends it."""
    monkeypatch.chdir(tmp_path)
    return write_rules(tmp_path, GAME)
