"""Why a query may answer with less than was meant: terms that do not exist, and their like."""

from collections.abc import Iterator
from typing import NamedTuple

from tunesift.errors import InputError, Notice
from tunesift.kb.document import schema
from tunesift.kb.notes.resources import NOTE, PHRASE
from tunesift.kb.rdf.terms import BUILT_IN, PREFIXES, RDF, RDFS, TS, XSD, local_name
from tunesift.kb.results.motif_names import (
    EVENT,
    KINDS,
    MOTIF,
    TUNE_WITH,
    motif_named,
    viewpoint_in,
)
from tunesift.kb.results.motifs import iri_word, motif_stem
from tunesift.kb.sparql.mentions import Mention, Mentions
from tunesift.kb.sparql.needs import Needs
from tunesift.kb.sparql.vocabulary import Vocabulary
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.traits import TRAITS
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.melody.viewpoints import VIEWPOINTS
from tunesift.model.names import slug
from tunesift.prose.words import counted

_LIKELY = 80
_MOST_NAMED = 10
_NUMBERS = (XSD.integer, XSD.decimal, XSD.double)
_OF_NOTES = {TS.degree: "scale-degree", TS.beat: "metric-position", TS.duration: "duration"}


class Doubts(NamedTuple):
    """`impossible` terms are in no knowledge base. `missing` ones are not in this one, which a
    query with OPTIONAL may allow for. `hints` may explain an empty answer; `gaps` hold of any."""

    impossible: list[Notice]
    missing: list[Notice]
    hints: list[str]
    gaps: list[str]

    def warnings(self, *, is_empty: bool = False, is_nil: bool = False) -> list[str]:
        """Raises InputError where the answer would mislead. A count of 0 `is_nil`, too."""
        if errors := [*self.impossible, *self.missing] if self.impossible or is_empty else []:
            raise InputError("; and ".join(e.message for e in errors), line=errors[0].line)
        missing = [f"In line {term.line} of the query, {term.message}." for term in self.missing]
        return [*(text.replace("?.", "?") for text in missing), *self.gaps, *self.hints * is_nil]


def doubts_about(
    mentioned: Mentions, needs: Needs, vocabulary: Vocabulary, collection: TuneCollection
) -> Doubts:
    doubts = Doubts([], [], [], list(_gaps(mentioned, needs, collection)))
    built = {iri for iri in needs.iris if _exists(iri, needs, collection)}
    terms = {term.iri: term for term in reversed(mentioned.terms)}
    unknown = [t for iri, t in terms.items() if iri not in vocabulary.iris and iri not in built]
    for term in sorted(unknown, key=lambda term: term.line)[:_MOST_NAMED]:
        message = f"there is no {term.text}{_advice(term.iri, vocabulary, collection)}"
        name = term.iri.removeprefix(vocabulary.base)
        if term.iri.startswith(TS.iri) or name.startswith(tuple(f"{kind}_" for kind in KINDS)):
            doubts.impossible.append(Notice(message, line=term.line))
        elif name != term.iri:
            doubts.missing.append(Notice(message, line=term.line))
        elif not term.iri.startswith(XSD.iri):
            doubts.hints.append(f"In this knowledge base {message}.".replace("?.", "?"))
    doubts.hints.extend(dict.fromkeys(h for t in mentioned.terms for h in _hints(t, vocabulary)))
    return doubts


def _exists(iri: str, needs: Needs, collection: TuneCollection) -> bool:
    if iri not in needs.parts:
        return True
    if (tune := needs.parts[iri]) not in collection.listing:
        return False
    kind, _, number, *_ = local_name(iri).split("_")
    melody = collection.melodies[tune]
    is_possible = 0 < int(number) <= len(melody.phrase_notes() if kind == PHRASE else melody)
    return is_possible and (kind in (NOTE, PHRASE) or iri in needs.motifs)


def _gaps(mentioned: Mentions, needs: Needs, collection: TuneCollection) -> Iterator[str]:
    """Tunes that a viewpoint cannot see are no members, whatever their notes."""
    views = {motif.view.name_anywhere: motif.view for motif in needs.motifs.values()}
    views |= {name: VIEWPOINTS[name] for iri, name in _OF_NOTES.items() if iri in mentioned.iris}
    for name, view in views.items():
        if view.needs and (lacking := len(collection.listing) - len(collection.features(view))):
            needed = " and ".join(view.needs)
            yield f"No {name} is known for {counted(lacking, 'tune')}, since that needs {needed}."


def _hints(term: Mention, vocabulary: Vocabulary) -> Iterator[str]:
    is_text = term.then[0] in "\"'"
    if term.iri.startswith(TS.iri) and (is_text or term.then.isdecimal()):
        kind = schema().iri(term.iri, RDFS.range)
        if kind == XSD.string and not is_text:
            yield f'{term.text} is a text: write "{term.then}", in quotes.'
        elif kind in _NUMBERS and is_text:
            yield f"{term.text} is a number: write it without quotes."
        elif kind and not kind.startswith(BUILT_IN):
            advice = f"try [ skos:prefLabel {term.then} ]"
            yield f"{term.text} leads to a thing, not to its name: {advice}."
    if term.iri == RDFS.label and is_text:
        yield "A label is qualified where names coincide: ask for skos:prefLabel, or ts:title."
    name = (term.then_iri or "").removeprefix(vocabulary.base)
    if term.iri == RDF.type and (motif := motif_named(name)) and motif.kind == MOTIF:
        tunes = TUNE_WITH + name.removeprefix(MOTIF)
        yield f"{term.then} is a class of patterns. The tunes that have it are in :{tunes}."


def _advice(iri: str, vocabulary: Vocabulary, collection: TuneCollection) -> str:
    kind, _, stem = local_name(iri).partition("_")
    if kind in KINDS and iri.startswith(vocabulary.base):
        if view := viewpoint_in(stem.partition("_")[0]):
            return _how_to_name(kind, view, collection)
        return f": after {kind}_ comes a viewpoint, one of {', '.join(VIEWPOINTS)}"
    likeness, near = _nearest(iri, vocabulary)
    if likeness >= _LIKELY:
        return f"; did you mean {' or '.join(near)}?"
    advice = "; `tunesift add --label NAME` makes a dimension" * local_name(iri).startswith("has")
    return f"; the nearest is {near[0]}{advice}"


def _how_to_name(kind: str, view: Viewpoint, collection: TuneCollection) -> str:
    features = next(iter(collection.features(view).values()), ())
    words = [iri_word(feature) for feature in dict.fromkeys(features) if feature]
    stem = motif_stem(view.name_anywhere if kind == EVENT else view.name, ())
    example = "_".join([kind, stem, *words[: 1 if kind == EVENT else 3]])
    return f": a motif is written like :{example}" if words else f": no tune has a {view.name}"


def _nearest(iri: str, vocabulary: Vocabulary) -> tuple[float, list[str]]:
    """How alike they are, to 100, by their own names or by the labels that Protégé shows."""
    from rapidfuzz import fuzz, process

    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.casefold()))

    traits = (f"{vocabulary.base}trait_{slug(trait)}" for trait in TRAITS)
    spellings = [(known, local_name(known)) for known in sorted({*vocabulary.iris, *traits})]
    spellings += [(known, name.removeprefix("trait_")) for known, name in spellings if "_" in name]
    spellings += vocabulary.names.items()
    names = [plain(name) for _, name in spellings]
    best = process.extract(plain(local_name(iri)), names, scorer=fuzz.ratio, limit=10)
    near = dict.fromkeys(spellings[place][0] for _, score, place in best if score == best[0][1])
    namespace = iri.removesuffix(local_name(iri))
    ours = (TS.iri, vocabulary.base)
    alike = [k for k in near if k.startswith(ours if namespace in ours else namespace)] or [*near]
    return best[0][1], [_short(known, vocabulary.base) for known in alike[:3]]


def _short(iri: str, base: str) -> str:
    prefixes = ({"": base} | PREFIXES).items()
    names = (f"{prefix}:{iri.removeprefix(own)}" for prefix, own in prefixes if iri.startswith(own))
    return next(names, f"<{iri}>")
