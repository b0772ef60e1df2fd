"""`paper`: stored answers as a manuscript in Word or LaTeX, with its figures."""

from collections.abc import Iterable
from pathlib import Path

from tunesift.errors import UsageError
from tunesift.ingest.description import Description
from tunesift.ingest.source_checks import checked
from tunesift.kb import Choice, PublicView, Snapshot
from tunesift.manuscript.images import Images
from tunesift.manuscript.parts import figures_folder
from tunesift.manuscript.sections import manuscript_of
from tunesift.manuscript.selection import Wishes, selected
from tunesift.manuscript.tex import tex_of
from tunesift.manuscript.word import word_of
from tunesift.pages.folder import require_engraver, write_folder
from tunesift.pages.site import Site
from tunesift.prose.disclosure import paper_notices
from tunesift.serving.site_data import StoredMusic, collection_of
from tunesift.support.arguments import Names, PathLike, as_names
from tunesift.support.atomic import replace_file
from tunesift.support.progress import Progress, silent, warn
from tunesift.support.seals import refuse_to_destroy

_WRITERS = {".docx": word_of, ".tex": tex_of}


def paper(
    kb: PathLike,
    out: PathLike,
    *,
    question: Names = None,
    finding: Names = None,
    classes: Names = None,
    top: int = 5,
    title: str | None = None,
    author: str | Iterable[str] | None = None,
    keep: Names = None,
    force: bool = False,
    progress: Progress = silent,
) -> Path:
    """Write a paper in Word (.docx) or LaTeX (.tex), with tables, figures and a methods section.

    By default it has the latest portraits. `question` chooses stored questions by id, `finding`
    single findings by their concepts, and `classes` some classes by name. A class has its `top`
    strongest findings of each kind. Each picture is also written as SVG, PDF and PNG, into a folder
    beside `out`. `title` and `author` describe the collection, and are remembered.

    It holds only what a report would, and `keep` adds to that. An existing `out` is replaced only
    if nobody has worked in it, or with `force`:

        tunesift.paper("kb.ttl", "hornpipes.docx", classes=["Hornpipe", "Reel"])
    """
    target, described = Path(out), Description.of(title, None, author)
    if not (write := _WRITERS.get(target.suffix.lower())):
        raise UsageError("a paper ends in .docx, for Word, or in .tex, for LaTeX", target)
    if top < 1:
        raise UsageError(f"--top is at least 1; {top} is not")
    refuse_to_destroy(target, "paper of tunesift's", force=force)
    progress("Gathering the findings", 0, 0)
    private = Snapshot(kb, lacks_outdated=True)
    checked(private)
    view = PublicView(private, Choice(as_names(keep), described=described))
    collection = collection_of(view, view.disclosure.fields)
    site = Site(collection, StoredMusic(view, [*collection.trait_runs, *collection.portrait_runs]))
    concepts = {view.public_name(own): own for own in as_names(finding)}
    answers = selected(
        site, Wishes(as_names(question), concepts, as_names(classes), top), private.path
    )
    if collection.tunes:
        require_engraver()
    manuscript = manuscript_of(site, answers, view.disclosure)
    progress("Drawing the figures", 0, 0)
    images = Images.of(manuscript, figures_folder(target).name)
    data = write(manuscript, images)
    refuse_to_destroy(target, "paper of tunesift's", force=force)
    if images.files or figures_folder(target).exists():
        write_folder(figures_folder(target), images.files.items())
    replace_file(target, data)
    described.remember(kb)
    warn(paper_notices(view.disclosure, {own.run.dimension for own in answers.comparisons}))
    return target
