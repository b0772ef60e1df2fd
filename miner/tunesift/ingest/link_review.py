"""The sheet on which a user decides doubtful matches."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tunesift.atomic import replace_file
from tunesift.errors import InputError
from tunesift.kb import is_iri
from tunesift.linking.matching import Verdict
from tunesift.model.labels.links import Item, Record, address_of, position_of
from tunesift.readers.sheet import read_sheet
from tunesift.readers.text import Decoder, warn_unless_unicode
from tunesift.tables import csv_text

_COLUMNS = ("decision", "id", "name", "within", "candidate", "description", "doubt")
_DECISIONS = dict.fromkeys(
    ("yes", "y", "x", "ok", "accept", "true", "1", "✓"), True
) | dict.fromkeys(("no", "n", "reject", "false", "0"), False)
_MOST_CANDIDATES = 12


class Decision(NamedTuple):
    line: int
    item: str
    is_accepted: bool
    record: Record
    source: str


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    sheet = read_sheet(path, decoder := Decoder())
    warn_unless_unicode(decoder, path)
    if sheet.problems:
        raise InputError(sheet.problems[0].message, path, sheet.problems[0].line)
    if not {"decision", "candidate"} <= {*sheet.columns}:
        raise InputError(
            "is no review sheet: it needs the columns decision, id and candidate", path
        )
    for row in sheet.rows:
        yield (
            row.line,
            {
                "id": row.keys.get("id", ""),
                **{name: texts[0] for name, texts in row.fields.items()},
            },
        )


def write_review(
    path: Path, verdicts: Sequence[Verdict], items: Mapping[str, Item], source: str
) -> None:
    """Rows that a user has filled in stay, whether or not they have been read back yet."""
    decided = [row for _, row in _rows(path) if row.get("decision")] if path.exists() else []
    taken = {(row["id"], row.get("candidate")) for row in decided}
    rows: list[Mapping[str, object]] = []
    for verdict in verdicts:
        for candidate in verdict.candidates[:_MOST_CANDIDATES]:
            record, facts = candidate.record(), candidate.facts
            if (verdict.item.id, candidate.iri) not in taken:
                rows.append(
                    {
                        "decision": "",
                        "id": verdict.item.id,
                        "name": verdict.item.names[0],
                        "within": "; ".join(
                            items[other].names[0] for other in verdict.item.context
                        ),
                        "candidate": candidate.iri,
                        "description": "; ".join(
                            facts.get("description")
                            or facts.get("typeName")
                            or facts.get("subject", [])
                        ),
                        "doubt": verdict.doubt,
                        "source": source,
                        "musicbrainz": record.musicbrainz,
                        "geonames": record.geonames,
                        **dict(
                            zip(("latitude", "longitude"), record.position or ("", ""), strict=True)
                        ),
                    }
                )
    if rows or path.exists():
        heads = dict.fromkeys(_COLUMNS, "")
        replace_file(
            path,
            csv_text([{**heads, **row} for row in (*rows, *decided)], _COLUMNS).encode("utf-8-sig"),
        )


def read_decisions(path: Path) -> Iterator[Decision]:
    for line, row in _rows(path):
        if word := row.get("decision", "").lower():
            if word not in _DECISIONS:
                raise InputError(f"the decision {word!r} should be yes, no or empty", path, line)
            given = row.get("candidate", "")
            iri = (address_of("wikidata", given, "") if "/entity/" not in given else None) or given
            if not is_iri(iri):
                raise InputError(
                    f"the candidate {given!r} is no web address or Wikidata id", path, line
                )
            position = position_of(row.get("latitude", ""), row.get("longitude", ""))
            record = Record(iri, row.get("musicbrainz", ""), row.get("geonames", ""), position)
            yield Decision(line, row["id"], _DECISIONS[word], record, row.get("source", path.name))
