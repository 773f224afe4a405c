"""Merkle digests over a graph of names, which may have circles."""

import hashlib
from collections.abc import Callable, Container, Iterable, Iterator


class Merkle:
    def __init__(self, leads_to: Callable[[str], Iterable[str]], own_digest: Callable[[str], bytes]) -> None:
        self._leads_to, self._own_digest = leads_to, own_digest
        self._known: dict[str, bytes] = {}

    def of(self, name: str) -> bytes:
        """It changes with the own digest of anything that the name reaches."""
        known = self._known
        if name not in known:
            for circle in _components(name, self._leads_to, known):
                circle.sort()
                beyond = [known[it] for member in circle for it in self._leads_to(member) if it in known]
                whole = hashlib.sha256(b"".join([*map(self._own_digest, circle), *beyond])).digest()
                known.update({it: hashlib.sha256(whole + ascii(it).encode()).digest() for it in circle})
        return known[name]


def _components(
    start: str, leads_to: Callable[[str], Iterable[str]], done: Container[str]
) -> Iterator[list[str]]:
    """The strongly connected ones that `start` reaches, by Tarjan's algorithm, each after all it leads to.

    The caller adds each one to `done`. It does not recurse, since a chain of calls may be thousands long.
    """
    unfinished, places = [start], {start: 0}
    lowest = {start: 0}
    path = [(start, iter(leads_to(start)))]
    while path:
        name, others = path[-1]
        for other in others:
            if other in done:
                continue
            if other not in places:
                places[other] = lowest[other] = len(unfinished)
                unfinished.append(other)
                path.append((other, iter(leads_to(other))))
                break
            lowest[name] = min(lowest[name], places[other])
        else:
            path.pop()
            if lowest[name] == places[name]:
                yield unfinished[places[name] :]
                del unfinished[places[name] :]
            else:
                lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[name])
