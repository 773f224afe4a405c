import pickle
import random
from collections import Counter

import pytest

from rulewright.runtime import Dice, DiceError, LimitError, OutOfDice, Rolls, RuleError, roller


def test_a_seed_gives_the_same_rolls_for_ever():
    dice = Dice(seed=7)
    assert [dice.d6() for _ in range(10)] == [3, 1, 3, 5, 1, 6, 6, 3, 2, 2]
    assert dice.pool(5, 20) == [2, 17, 1, 15, 9]


@pytest.mark.parametrize("sides", [1, 3, 6, 10, 100, 255])
def test_rolls_are_the_generators_bytes_with_the_unfair_ones_thrown_away(sides):
    source = random.Random(11)
    words = b"".join(source.getrandbits(32).to_bytes(4, "little") for _ in range(1000))
    fair = [byte % sides + 1 for byte in words if byte < 256 // sides * sides]
    assert Dice(11).pool(2000, sides) == fair[:2000]


@pytest.mark.parametrize("source", [Dice, random.Random])
@pytest.mark.parametrize("sides", [3, 6, 100, 256, 300])
def test_every_face_comes_up_about_as_often(source, sides):
    dice = roller(source(1))
    counts = Counter(dice.die(sides) for _ in range(sides * 200))
    assert sorted(counts) == list(range(1, sides + 1))
    assert sum((count - 200) ** 2 / 200 for count in counts.values()) < sides + 4 * (2 * sides) ** 0.5


def test_one_by_one_or_in_a_pool_makes_no_difference():
    dice = Dice("club night")
    assert [dice.d6(), dice.die(6), *dice.pool(600, 6)] == Dice("club night").pool(602, 6)


def test_a_borrowed_generator_can_be_rewound():
    source = random.Random(3)
    state, first = source.getstate(), roller(source).pool(9, 6)
    source.setstate(state)
    assert roller(source).pool(9, 6) == first


def test_real_dice_are_used_in_order_and_must_fit():
    rolls = Rolls([3, 5])
    assert (rolls.d3(), rolls.left) == (3, (5,))
    with pytest.raises(DiceError, match="Die number 2 is a D3, which cannot show 5"):
        rolls.d3()
    assert rolls.d6() == 5
    with pytest.raises(OutOfDice, match="only 2 dice") as caught:
        rolls.die(8)
    assert pickle.loads(pickle.dumps(caught.value)).sides == 8


@pytest.mark.parametrize("faces", [[0], [True], [2.0], "35", 3])
def test_real_dice_are_whole_numbers(faces):
    with pytest.raises(DiceError):
        Rolls(faces)


def test_absurd_dice_are_refused():
    with pytest.raises(LimitError):
        Dice().die(10**7)
    with pytest.raises(RuleError, match="seed"):
        Dice([1])
