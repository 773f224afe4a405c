"""Two fan revisions each have a miscast table of their own, and no club can play both."""

from tests.linking.games import book, errors
from tests.support import compiler_for


def miscast_patch(name):
    linked, _ = compiler_for(book("club", "eighth")).linker.book(name)
    return next(str(patch.ref) for patch in linked.applied if "miscast_table" in patch.touches)


def test_taking_both_books_miscast_patches_is_a_conflict():
    patches = [miscast_patch("runic"), miscast_patch("rulehammer")]
    found = errors(book("club", "eighth", use=", ".join(patches)), "club")
    conflicts = [fault.message for fault in found if fault.code == "patch-conflict"]
    assert any(all(f"`{patch}`" in message for patch in patches) for message in conflicts)
