"""What `motifs` prints."""

from tunesift.cli.output.terminal import print_heading, print_records, print_table, tell
from tunesift.model.results.tune_motifs import MOTIF_COLUMNS, REPEATED
from tunesift.prose import tune_motifs as words
from tunesift.prose.paper import filled_columns
from tunesift.prose.words import percent
from tunesift.tasks.motifs import COLLECTION, MotifsResult


def print_tune_motifs(result: MotifsResult, output: str, *, has_score: bool) -> None:
    if output == "table":
        _print_tables(result)
    else:
        records = result.as_records()
        for record, motif in zip(records, result.motifs, strict=True) if output == "csv" else ():
            record["places"] = [f"{own.id}:{own.notes.start + 1}" for own in motif.places]
        print_records(output, records, MOTIF_COLUMNS)
    tell(f"\nIt was set against {result.against}, without its own family; see --against.")
    if not result.is_compared:
        tell(words.TOO_FEW)
    tell(
        words.MARKS if has_score else "--score FILE.svg writes the score with these motifs marked."
    )


def _print_tables(result: MotifsResult) -> None:
    (tune, title), *relatives = result.tunes.items()
    print_heading(
        f"The family of {title}: {', '.join(result.tunes)}" if relatives else f"{title} ({tune})"
    )
    for kind in words.HEADINGS if result.is_compared else [REPEATED]:
        print_heading("\n" + words.HEADINGS[kind].format(result.against))
        rows = [
            {
                "mark": motif.mark,
                "in words": motif.words,
                "motif": f"{motif.viewpoint} {motif.pattern}",
                "example": motif.example,
                "where": words.where_words(motif, len(result.tunes)),
                f"in {result.against}": words.elsewhere_words(motif),
                "in all": ""
                if result.against == COLLECTION
                else percent(motif.collection_rate or 0),
            }
            for motif in result.motifs
            if motif.kind == kind
        ]
        if rows:
            print_table(filled_columns(rows), rows)
        else:
            print(words.NONE_FOUND[kind])
