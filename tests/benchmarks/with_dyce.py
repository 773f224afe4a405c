"""The workloads in dyce, spelt like those in `with_icepool`, with outcomes packed into integers."""

from functools import cache

from dyce import H, P
from dyce.h import aggregate_weighted

D3, D6, D10 = H(3), H(6), H(10)
NEITHER, A_BREAKS, B_BREAKS = 0, -1, -2


def then(histogram, function):
    return aggregate_weighted((function(outcome), count) for outcome, count in histogram.items())


def highest(count, die, kept):
    return (count @ P(die)).at(slice(-kept, None))


def total(count, die):
    return count @ die if count > 0 else H({0: 1})


def w1a():
    return highest(3, D6, 2) + 4


def w1b():
    return highest(2, D6, 1) + D3 + 4


def w2(count):
    def cast(packed):
        return sum(packed % 1000 > top for top in (2, 6, 11, 17, 23, 41)), packed >= 2000

    return (count @ H([1, 2, 3, 4, 5, 1006])).apply(cast)


def chance_of_all(*tests):
    passed = H({1: 1})
    for test in tests:
        passed *= test.apply(int)
    return passed.lowest_terms()


def w3(attacks):
    hit = then(D6, lambda face: D6 if face == 1 else face)
    wounded = then(hit, lambda face: True if face == 6 else D6.ge(4) if face >= 3 else False)
    wounds = (D3 + 1).apply(lambda wounds: min(wounds, 3))
    return attacks @ (chance_of_all(wounded, D6.lt(5), D6.lt(5)) * wounds).lowest_terms()


def w4(width):
    return w5(width, rounds=1)


def w5(width, models=30, rounds=6):
    a_kill = chance_of_all(D6.ge(3), D6.ge(4), D6.lt(5))
    b_kill = chance_of_all(D6.ge(4), D6.ge(3), D6.lt(4))
    b_kills = cache(lambda attacks: total(attacks, b_kill))
    holds = cache(lambda needed: (2 @ D6).le(max(2, needed))[True])

    @cache
    def casualties(a_attacks, b_attacks):
        return then(total(a_attacks, a_kill), lambda by_a: b_kills(b_attacks - by_a) + 100 * by_a)

    @cache
    def break_test(a, b, lead):
        if a <= 0 or b <= 0:
            return B_BREAKS if b <= 0 else A_BREAKS
        a_ranks, b_ranks = a // width, b // width
        lead += min(3, max(0, a_ranks - 1)) - min(3, max(0, b_ranks - 1))
        if lead == 0:
            return 100 * a + b
        if lead > 0:
            loser, held = B_BREAKS, holds(7 if b_ranks > a_ranks else 7 - lead)
        else:
            loser, held = A_BREAKS, holds(8 if a_ranks > b_ranks else 8 + lead)
        return H({100 * a + b: held, loser: 36 - held})

    @cache
    def fight(state):
        if state < 0:
            return state
        a, b = divmod(state, 100)

        def after(kills):
            by_a, by_b = divmod(kills, 100)
            return break_test(a - by_b, b - by_a, by_a - by_b)

        return then(casualties(min(a, 2 * width), min(b, 2 * width)), after)

    state = H({101 * models: 1})
    for _ in range(rounds):
        state = then(state, fight)
    return state.apply(lambda end: {A_BREAKS: "A breaks", B_BREAKS: "B breaks"}.get(end, "neither"))


def w6():
    return highest(20, D10, 3)


def w7(count):
    return count @ D6


def w8():
    die = H({0: 1})
    for _ in range(10):
        die = then(D6, lambda face, more=die: more + 1 if face == 6 else int(face == 5))
    return 10 @ die
