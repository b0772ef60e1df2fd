"""`export`: the knowledge base, or a part of it, to publish, deposit or open in Protégé."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from tunesift.deposit.checking import KB
from tunesift.errors import InputError, Message, UsageError
from tunesift.ingest.description import Description
from tunesift.ingest.source_checks import checked
from tunesift.kb import Choice, PublicView, Snapshot, export_of, format_of
from tunesift.prose.analyses import named_together, refuse_while_withdrawn
from tunesift.prose.disclosure import disclosure_notices
from tunesift.support.arguments import PathLike, as_names
from tunesift.support.atomic import replace_file
from tunesift.support.progress import Progress, log, silent, warn
from tunesift.support.seals import refuse_to_destroy

_OTHER_COMMANDS = {
    **dict.fromkeys(
        (".musicxml", ".mxl", ".mid", ".midi"), "`tunesift scores` writes MusicXML and MIDI"
    ),
    **dict.fromkeys((".docx", ".tex"), "`tunesift paper` writes Word and LaTeX"),
}


def export(
    kb: PathLike,
    out: PathLike,
    *,
    inferred: bool = False,
    notes: bool = False,
    base: str | None = None,
    title: str | None = None,
    author: str | Iterable[str] | None = None,
    license: str | None = None,
    classes: str | Iterable[str] | None = None,
    findings: str | Iterable[str] | None = None,
    keep: str | Iterable[str] | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Path:
    """Write Turtle (.ttl), RDF/XML (.rdf, .owl), N-Triples (.nt), JSON-LD (.jsonld), or a deposit
    (.zip) with the report and all that `rerun` needs to check it.

    It holds titles, melodies, public dimensions, results, links and your own statements. `keep`
    adds dimensions, header fields, sheet columns, `"ids"`, `"lyrics"` or `"all"`. What went out is
    logged. `inferred` adds what `query` sees, and `notes` every note, phrase and occurrence as a
    resource. `base` and `license` replace the stored ones in the export. `title`, `author` and a
    first `license` are remembered.
    `classes` (by name) and `findings` (by their concept's IRI) cut those out with their tunes.
    An existing `out` is replaced only if it is an untouched export, or with `force`:

        tunesift.export("kb.ttl", "public.ttl", keep=["source", "collector"])
    """
    target, described = Path(out), Description.of(title, license, author)
    if other := _OTHER_COMMANDS.get(target.suffix.lower()):
        raise UsageError(f"`export` writes RDF; {other}", target)
    is_deposit = target.suffix.lower() == ".zip"
    choice = Choice(
        as_names(keep), as_names(classes), as_names(findings), base, is_deposit, described
    )
    if not is_deposit:
        format_of(target)
    elif choice.is_excerpt:
        raise UsageError("a deposit needs all tunes, so it takes no --class or --finding", target)
    if target.exists() and Path(kb).exists() and target.samefile(kb):
        raise UsageError("is the knowledge base itself; export to another file", target)
    refuse_to_destroy(target, "export", force=force)
    private = Snapshot(kb, lacks_outdated=True)
    if target.exists() and not force:
        refuse_while_withdrawn(private.summary.analyses, private.path, target)
    if is_deposit:
        _refuse_unrepeatable(private)
    if notes or is_deposit:
        checked(private)
    view = PublicView(private, choice)
    if not view.workspace.terms:
        text = "The export states no licence; give one with {--license} before you publish it."
        log.warning(Message(text))
    in_format_of = partial(export_of, view, inferred=inferred, notes=notes)
    data = _deposit(view, in_format_of, progress) if is_deposit else in_format_of(target)
    refuse_to_destroy(target, "export", force=force)
    replace_file(target, data)
    described.remember(kb)
    warn(disclosure_notices(view.disclosure, has_own_statements=True))
    return target


def _refuse_unrepeatable(private: Snapshot) -> None:
    if outdated := [own for own in private.summary.analyses if own.state != "current"]:
        text = "{} would not be found again as stored. Run {tunesift rerun:{}} before a deposit"
        raise InputError(Message(text, named_together(outdated), private.path), private.path)


def _deposit(view: PublicView, in_format_of: Callable[[Path], bytes], progress: Progress) -> bytes:
    from tunesift.deposit.crate import deposit_of, site_files
    from tunesift.serving.site_data import public_site

    with public_site(view) as site:
        files = site_files(site, progress)
        return deposit_of(site, {KB: in_format_of(Path(KB)), **files}, view.workspace.base)
