"""Decisions that a user has filled into a sheet of suspects."""

from tunesift.errors import InputError, Message, Notice, blaming
from tunesift.ingest.labels.decisions import Decider, LabelChange
from tunesift.kb import Workspace, names_to_publish
from tunesift.readers.sheets.row_matches import Lookup
from tunesift.readers.sheets.sheet import Sheet

_ACCEPTING = {"yes", "y", "x", "ok", "accept", "accepted", "true", "1", "✓"}
_KEEPING = {"no", "n", "keep", "confirm", "confirmed", "reject", "false", "0"}


def is_decision_sheet(sheet: Sheet) -> bool:
    return {"proposed", "score"} <= {*sheet.columns}


def decide_from_sheet(
    workspace: Workspace, sheet: Sheet, lookup: Lookup, ids: list[str]
) -> tuple[list[LabelChange], list[Notice]]:
    """The decisions made, and the rows that fit no tune. `ids` are the lookup's tunes."""
    if sheet.problems:
        raise InputError(sheet.problems[0].message, sheet.path, sheet.problems[0].line)
    decider, changes, unmatched = Decider(workspace), [], []
    is_filled = False
    # A report's sheet has the ids under which the tunes are published.
    published = {n.id: item for item, n in names_to_publish(workspace).items() if n.id != item}
    for row in sheet.rows:
        with blaming(sheet.path, row.line):
            cells = {name: "; ".join(texts) for name, texts in row.fields.items()}
            dimension = workspace.store(cells.get("dimension")).name
            if not (word := cells.get("decision") or cells.get(dimension)):
                continue
            is_filled = True
            own_id = published.get(row.keys.get("id", ""))
            places = {ids.index(own_id)} if own_id else lookup.tunes_for(row)[0]
            if len(places) != 1:
                unmatched.append(Notice(f"no one tune has {row.name}", str(sheet.path), row.line))
                continue
            item, proposed = ids[min(places)], cells.get("proposed", "")
            labels, iri = workspace.labels(workspace.store(dimension)), workspace.items.iris[item]
            # A row speaks once, so that an old sheet does not undo what was decided since.
            said = labels.note_row(iri, f"{cells.get('label')} {proposed}", word.lower())
            if said == word.lower():
                continue
            if said:
                labels.undo(iri)
            if word.lower() in _KEEPING:
                changes.append(decider.confirm(item, dimension))
                continue
            text = proposed if word.lower() in _ACCEPTING else word
            if not (text == proposed != "" or decider.knows(dimension, text)):
                raise InputError(
                    Message(
                        "the decision {!r} should be yes, no, a known class or empty; "
                        "{tunesift label} makes a new class",
                        word,
                    )
                )
            changes.append(decider.correct(item, dimension, text))
    if not is_filled:
        raise InputError(
            "lists suspects, but no decision. In the column `decision`, write yes for the proposed "
            "label, no to keep the tune's own, or the right class",
            sheet.path,
        )
    return changes, unmatched
