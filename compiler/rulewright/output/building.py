"""Writes what a set of books becomes: `generated/`, `site/` and plain pages."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rulewright.diagnostics import Diagnostic, has_errors
from rulewright.diagnostics.errors import Refusal, RulesError
from rulewright.figures.running import SPENT
from rulewright.naming.addresses import book_folder
from rulewright.output.sharing import Crew
from rulewright.pipeline import Compiled, Compiler
from rulewright.pipeline.loading import generated_files
from rulewright.python.package import package_name
from rulewright.storage.folders import OutputFolder, replacing
from rulewright.storage.writing import fill


def _site_paths(name: str) -> list[str]:
    """A book's pages, and the data that "Try it" loads for them."""
    from rulewright.site.assets import FOLDER

    folder = book_folder(name)
    data = f"books/{name}.js", f"forms/{folder}.js", f"forms/{folder}/"
    return [f"{folder}/", *(f"{FOLDER}/{path}" for path in data)]


class Build:
    """For books without errors. Unless they are the `complete` library, other books' output stays."""

    def __init__(
        self, compiler: Compiler, books: Sequence[Compiled], out: Path, *, complete: bool, crew: Crew
    ) -> None:
        self._compiler = compiler
        self._books = books
        self._out = out
        self._complete = complete
        self._crew = crew
        self.warnings: Sequence[Diagnostic] = ()  # of what is broken on the site
        self.generated = OutputFolder(out / "generated")

    def differences(self, progress: Callable[[str], None]) -> list[str]:
        """How `generated/` differs from what would be written."""
        return self.generated.differences(self._resolvers(progress), complete=self._complete)

    def write(
        self, config: Path | None, progress: Callable[[str], None], *, site: bool, markdown: Path | None
    ) -> dict[str, str]:
        """Gives the folder that each kind of output went to."""
        folders = {"generated": self.generated}
        if site:
            folders["site"] = OutputFolder(self._out / "site")
        if markdown is not None:
            folders["markdown"] = OutputFolder(markdown)
        if self._out.exists() and not self._out.is_dir():
            raise Refusal(
                f"`{self._out}` is a file, so nothing can be written in it.", "Give --out a folder."
            )
        with replacing(*folders.values(), on_wait=progress), self._compiler.library.memory.busy():
            if site:
                from rulewright.site.publish import build_site

                books = self._published(folders["site"])
                self.warnings = build_site(self._compiler, books, folders["site"].draft, config, progress)
                self._keep_others(folders["site"], books, _site_paths)
            if markdown is not None:
                from rulewright.site.publish import markdown_files

                progress("Writing the pages")
                books = self._published(folders["markdown"])
                fill(folders["markdown"].draft, markdown_files(self._compiler, books, config))
                self._keep_others(
                    folders["markdown"], books, lambda name: [f"docs/{path}" for path in _site_paths(name)]
                )
            progress("Writing the resolvers")
            fill(self.generated.draft, self._resolvers(progress))
            self._keep_others(self.generated, self._books, lambda name: [f"{package_name(name)}/"])
            self._refuse_if_cut_short()
        return {kind: folder.shown for kind, folder in folders.items()}

    def rehearse(self, config: Path | None, progress: Callable[[str], None]) -> None:
        """Meets every refusal and warning that `write` would for these rules, and keeps nothing."""
        if config is None:  # then nothing of the author's is handed to MkDocs, which is slow to start
            from rulewright.site.pages import plan_site
            from rulewright.site.proofing import Proofs, anchors_in

            site = plan_site(self._compiler, self._books, "", is_rehearsal=True)
            site.make_all(progress)
            anchors = {path: partial(anchors_in, page.decode()) for path, page in site.pages.items()}
            proofs = Proofs(self._compiler, self._books, [*site.pages, *site.files], anchors, None)
            self.warnings = [*proofs.of_prose()]
        else:
            from rulewright.site.publish import build_site

            with TemporaryDirectory(prefix="rulewright-") as folder:
                self.warnings = build_site(
                    self._compiler, self._books, Path(folder), config, progress, is_rehearsal=True
                )
        progress("Trying the resolvers")
        self._resolvers(progress)
        self._refuse_if_cut_short()

    def _resolvers(self, progress: Callable[[str], None]) -> dict[str, str]:
        """They come last, so that the crew has the most time for them."""
        self._crew.finish(progress)
        return generated_files(self._books)

    def _refuse_if_cut_short(self) -> None:
        """Past its budget a book's inherited figures fail, and would only be missing from the pages."""
        for book in self._books:
            compiled: Compiled | None = book
            while compiled is not None:
                if compiled.figures.budget.is_spent:
                    raise Refusal(
                        f"In `{compiled.name}`: {SPENT}", "Give its `show` lines fewer values.", "limit"
                    )
                compiled = compiled.parent

    def _published(self, folder: OutputFolder) -> list[Compiled]:
        """The front page and the search cover every book, so a site's other books are built again too."""
        books = {compiled.book.name: compiled for compiled in self._books}
        for name in [] if self._complete else folder.held("books"):
            try:
                if name not in books and not has_errors(self._compiler.diagnose(self._compiler.book(name))):
                    books[name] = self._compiler.book(name)
            except RulesError:
                continue
        order = [name for name in self._compiler.library.names if name in books]
        return [books[name] for name in dict.fromkeys([*order, *books])]

    def _keep_others(
        self, folder: OutputFolder, books: Sequence[Compiled], paths_of: Callable[[str], Sequence[str]]
    ) -> None:
        """`paths_of` gives how the paths of a book's files start."""
        built = [compiled.book.name for compiled in books]
        others = [] if self._complete else [name for name in folder.held("books") if name not in built]
        folder.keep(lambda path: path.startswith(tuple(start for name in others for start in paths_of(name))))
        folder.books = [*built, *others]
