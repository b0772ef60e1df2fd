"""`report`: a static site of the findings, in notation."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from tunesift.ingest.source_checks import checked
from tunesift.kb import Choice, PublicView, Snapshot
from tunesift.model.disclosure import Disclosure
from tunesift.pages.folder import holds_report, write_site
from tunesift.prose.analyses import refuse_while_withdrawn
from tunesift.prose.disclosure import disclosure_notices
from tunesift.serving.site_data import public_site
from tunesift.support.arguments import PathLike, as_names
from tunesift.support.progress import Progress, silent, warn

FIRST_PAGE = "index.html"


def report(
    kb: PathLike,
    *,
    out: PathLike,
    keep: str | Iterable[str] | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Path:
    """Write the site into the folder `out`, and return the path of its first page.

    It holds titles, melodies, public dimensions, results and links. `keep` adds dimensions, header
    fields, sheet columns, `"ids"`, `"lyrics"` or `"all"`. What went out is logged.

    The pages of an earlier report there are replaced or removed, or renamed if they have been
    edited. No other file is touched. While results are withdrawn, that needs `force`.
    """
    disclosure = write_report(kb, Path(out), as_names(keep), force, progress)
    warn(disclosure_notices(disclosure, has_own_statements=False))
    return Path(out) / FIRST_PAGE


def write_report(
    kb: PathLike, folder: Path, keep: Sequence[str], force: bool, progress: Progress
) -> Disclosure:
    progress("Gathering the findings", 0, 0)
    private = Snapshot(kb, lacks_outdated=True)
    if holds_report(folder) and not force:
        refuse_while_withdrawn(private.summary.analyses, private.path, folder)
    checked(private)
    view = PublicView(private, Choice(keep))
    with public_site(view) as site:
        # The pages need no more of the graph, which takes much memory.
        _ = view.melodies, view.listing, site.music.traits
        view.let_go()
        write_site(site, folder, progress)
    return view.disclosure
