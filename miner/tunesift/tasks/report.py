"""`report`: a static site of the findings, in notation."""

from pathlib import Path

from tunesift.arguments import PathLike
from tunesift.kb import Snapshot
from tunesift.pages.folder import write_site
from tunesift.pages.site import Site
from tunesift.progress import Progress, log, silent
from tunesift.serving.gathering import StoredMusic, collection_of, private_traits


def report(kb: PathLike, *, out: PathLike, progress: Progress = silent) -> Path:
    """Write the site into the folder `out`, and return the path of its first page.

    The pages of an earlier report there are replaced or removed, or renamed if they have been
    edited. No other file is touched.
    """
    progress("Gathering the findings", 0, 0)
    collection = collection_of(snapshot := Snapshot(kb, lacks_outdated=True))
    if private := private_traits(collection.trait_runs):
        log.warning(
            "Sheet columns left out: %s. `tunesift traits --trait NAME` makes one public.",
            ", ".join(sorted(private)),
        )
    write_site(Site(collection, StoredMusic(snapshot, collection.trait_runs)), Path(out), progress)
    return Path(out) / "index.html"
