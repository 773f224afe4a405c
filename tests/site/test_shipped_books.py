"""The books that ship, as a player meets them: on a chapter's page, and on paper."""

import io
import re
import unicodedata

import pytest
from attrs import evolve
from playwright.sync_api import expect
from pypdf import PdfReader

from rulewright.pipeline.compiled import NOBODY, Compiled
from rulewright.site import entries
from rulewright.site.book_pages import Bodies
from rulewright.site.pages import plan_site
from rulewright.site.prose import text_of
from rulewright.site.rendering import Templates
from rulewright.site.volumes import Volume
from rulewright.syntax import nodes
from tests.site.reading import in_view
from tests.support import ROOT, compiler_for, run


@pytest.fixture(scope="module")
def compiler():
    return compiler_for(ROOT / "rules")


@pytest.fixture(scope="module")
def eighth(compiler):
    return Volume(compiler, compiler.book("eighth"), None, True)


def words(text):
    return len([word for word in text.split() if re.search(r"\w", word)])


def test_eighth_shows_at_most_twice_its_authors_words_under_260_headings(compiler, eighth):
    site = plan_site(compiler, [eighth.compiled], "Eighth")
    pages = [site.pages[f"{chapter.address.page}.md"].decode() for chapter in eighth.contents]
    abouts = [it.about for chapter in eighth.contents for it in (chapter, *chapter.in_view)]
    authors = sum(words(text_of(about.prose)) for about in abouts)
    shown = sum(words(in_view(page)) for page in pages)
    headings = sum(len(re.findall("^#+ |<h[1-6]", page, re.MULTILINE)) for page in pages)
    print(f"{shown} words in view, {authors} of them the author's prose, under {headings} headings")
    assert shown <= 2 * authors
    assert headings <= 260


def test_a_pop_up_is_the_same_whether_or_not_its_whole_entry_has_been_made(eighth):
    templates = Templates()
    for name, declaration in eighth.book.declarations.items():
        brief, whole = (
            templates.render("term.html", target=name, entry=entry, row=None, patch=None)
            for entry in (entries.entry_of(declaration, eighth.compiled, is_brief=True), eighth.entry(name))
        )
        assert brief == whole, name


def test_every_patch_with_logic_changes_the_words_or_tables_in_view(monkeypatch):
    """Charts and examples do not count: a figure that has moved does not say what the rule is."""
    about_of = entries.about_of
    monkeypatch.setattr(
        entries, "about_of", lambda about, *rest: about_of(evolve(about, examples=(), shows=()), *rest)
    )
    compiler = compiler_for(ROOT / "rules")  # its own, since a book keeps its entries
    bodies, volumes = Bodies(Templates()), {}

    def volume_of(compiled):
        if compiled not in volumes:
            volumes[compiled] = Volume(
                compiler, compiled, compiled.parent and volume_of(compiled.parent), True
            )
        return volumes[compiled]

    def seen(volume, name):
        declaration = volume.book.declarations.get(name)
        if declaration is None or declaration.is_workings:
            return None
        entry = volume.entry(name)
        return entry.about.unconfirmed, in_view(str(bodies.of(entry, paper=True)))

    hidden, tried = [], 0
    for book in map(compiler.book, compiler.library.names):
        for patch in (*book.linked.applied, *book.linked.offered):
            changes = patch.patch.changes
            if patch.ref.book != book.name or all(
                isinstance(it, nodes.Reword | nodes.Rename) for it in changes
            ):
                continue
            tried += 1
            alone = compiler.patch(book, patch.ref).within
            before, after = volume_of(book.alone.base), volume_of(alone)
            if patch.needs:  # what they change is not this patch's doing
                count = [it.ref for it in alone.linked.applied].index(patch.ref)
                needed = alone.linker.first(alone.linked, count)
                before = volume_of(Compiled(alone.name, alone.linker, *needed, book.alone.base, NOBODY))
            names = (*patch.touches, *alone.book.declarations)
            if not any(seen(before, name) != seen(after, name) for name in names) and not any(
                line.patch == patch.ref for chapter in after.chapters for line in chapter.patch_lines
            ):
                hidden.append(str(patch.ref))
    assert tried > 50
    assert hidden == []


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The pages of `eighth`."""
    out = tmp_path_factory.mktemp("eighth")
    (out / "mkdocs.yml").write_text("site_name: Eighth\n")
    options = ["--rules", ROOT / "rules", "--book", "eighth", "--config", out / "mkdocs.yml", "--out", out]
    assert run("build", *options).status == 0
    return out / "site" / "eighth"


@pytest.fixture(scope="module")
def printed(browser, folder):
    """The text of each side of A4, from one of the pages of `eighth`."""

    def sides(name):
        page = browser.new_page()
        page.goto((folder / name).as_uri())
        pdf = PdfReader(io.BytesIO(page.pdf(format="A4")))
        page.close()
        return [unspaced(side.extract_text()) for side in pdf.pages]

    return sides


def test_a_charge_is_answered_in_four_taps_from_the_front(browser, folder):
    page = browser.new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    page.goto((folder / "index.html").as_uri())
    page.locator(".rw-calculators").get_by_role("link", name="Charge").tap()
    page.get_by_role("button", name='Movement 8"').tap()
    page.get_by_role("checkbox", name="Swiftstride").tap()
    page.get_by_role("button", name='Distance 14"').tap()
    # The best two of three dice make 6 or more in 193 of their 216 throws.
    expect(page.locator(".rw-headline .rw-figure")).to_contain_text("89.4%", timeout=30_000)
    expect(page.locator(".rw-headline")).to_be_in_viewport()
    page.close()


def unspaced(text):
    """A PDF keeps letters, and not always the spaces between them."""
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text)).casefold()


def test_the_quick_reference_is_two_sides_of_a4(printed, eighth):
    sides = printed("quick-reference.html")
    assert len(sides) <= 2
    chosen = [eighth.entry(it.name) for it in eighth.book.declarations.values() if it.about.quick]
    assert len(chosen) >= 9
    for entry in chosen:
        last_row = entry.table.rows[-1].heading.text if entry.table else ""
        assert any(unspaced(entry.title) in side and unspaced(last_row) in side for side in sides), entry.name


def test_the_whole_book_keeps_tables_and_charts_whole_and_leaves_out_workings(printed, eighth):
    sides = printed("print.html")
    whole = "".join(sides)
    told = "".join(unspaced(text_of(it.about.prose)) for chapter in eighth.chapters for it in chapter.in_view)
    assert "whatyouneedtoknow" not in whole
    for chapter in eighth.contents:
        assert any(side.lstrip("0123456789").startswith(unspaced(chapter.title)) for side in sides)
    for entry in (entry for chapter in eighth.chapters for entry in chapter.entries):
        prose = unspaced(text_of(entry.about.prose))
        if entry.is_workings:
            # An effect's sentence is printed in the table that gives it.
            assert entry.kind == "Effect" or len(prose) < 60 or prose in told or prose not in whole, (
                entry.name
            )
            continue
        if (table := entry.table) and not table.is_long:
            # Cards would put a label before each cell.
            first, last = (unspaced("".join(row.said)) for row in (table.rows[0], table.rows[-1]))
            parts = (unspaced(entry.heading), first, last)
            assert any(all(part in side for part in parts) for side in sides), entry.name
        for odds in entry.about.figures:
            if panel := next(iter(odds.panels), None):
                grid = odds.overview or panel.grid
                end = (
                    grid.rows[-1].heading.text
                    if grid
                    else panel.bars[-1].now_text
                    if panel.bars
                    else panel.mean
                )
                chart = re.compile(
                    f"{re.escape(unspaced(text_of(odds.caption)))}.*{re.escape(unspaced(end or ''))}"
                )
                assert any(map(chart.search, sides)), odds.caption
