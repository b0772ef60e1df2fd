"""Outside records, and the identifiers by which catalogues know them."""

import re
from dataclasses import dataclass, field

WIKIDATA = "http://www.wikidata.org/entity/"
TUNE = "tune"

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_MUSICBRAINZ_KINDS = {"genre": "genre", "place": "area", "artist": "artist", TUNE: "work"}


@dataclass(frozen=True, slots=True)
class Item:
    """A label or tune of ours. `kind` is its dimension, or `tune`. `context` has the ids of its
    ancestors, nearest first, or of a tune's labels."""

    id: str
    kind: str
    names: tuple[str, ...]
    context: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Record:
    """What is kept of an outside record. `position` is latitude and longitude."""

    iri: str
    musicbrainz: str = ""
    geonames: str = ""
    position: tuple[float, float] | None = None


@dataclass(slots=True)
class Candidate:
    """`facts` has the texts that a profile's `details` query gave, by key."""

    iri: str
    facts: dict[str, list[str]] = field(default_factory=dict)

    def record(self) -> Record:
        def found(key: str, form: str) -> str:
            """One identifier; a record that has several says nothing certain."""
            texts = [
                *self.facts.get(key, ()),
                *(t for t in (self.iri, *self.facts.get("same", ())) if key in t),
            ]
            ids = {match[1] for text in texts if (match := re.search(form, text))}
            return ids.pop() if len(ids) == 1 else ""

        point = re.fullmatch(
            r"Point\((\S+) (\S+)\)", min(self.facts.get("point", [""])), re.IGNORECASE
        )
        latitude, longitude = (
            (point[2], point[1])
            if point
            else (min(self.facts.get(key, [""])) for key in ("latitude", "longitude"))
        )
        geonames = found("geonames", r"(?:^|org/)(\d+)")
        return Record(
            self.iri, found("musicbrainz", f"({_UUID})"), geonames, position_of(latitude, longitude)
        )


def position_of(latitude: str, longitude: str) -> tuple[float, float] | None:
    try:
        north, east = (
            float(text.replace(",", ".").replace("−", "-")) for text in (latitude, longitude)
        )
    except ValueError:
        return None
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 else None


def address_of(service: str, text: str, kind: str) -> str | None:
    """The IRI for an identifier, or for the address of its page as a browser shows it."""
    text = text.strip()
    if match := re.fullmatch(r"(?:https?://\w*\.?wikidata\.org/\w+/)?[Qq](\d+)", text):
        return f"{WIKIDATA}Q{match[1]}" if service == "wikidata" or "/" in text else None
    if match := re.fullmatch(r"https?://\w*\.?geonames\.org/(\d+)\S*", text):
        return f"https://sws.geonames.org/{match[1]}/"
    if service == "geonames" and re.fullmatch(r"\d+", text, re.ASCII):
        return f"https://sws.geonames.org/{text}/"
    if (
        service == "musicbrainz"
        and re.fullmatch(_UUID, text.lower())
        and kind in _MUSICBRAINZ_KINDS
    ):
        return f"https://musicbrainz.org/{_MUSICBRAINZ_KINDS[kind]}/{text.lower()}"
    is_record = service != "url" or re.match(rf"https?://musicbrainz\.org/\w+/{_UUID}", text)
    return text if is_record and re.fullmatch(r"https?://\S+", text) else None
