"""What a query may have meant by a term that does not exist."""

from tunesift.errors import Message
from tunesift.kb.notes.resources import NOTE, PHRASE
from tunesift.kb.rdf.terms import PREFIXES, TS
from tunesift.kb.results.motif_names import EVENT, KINDS, motif_named, viewpoint_in
from tunesift.kb.sparql.vocabulary import Vocabulary
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.pattern import SPELT_OUT, iri_word
from tunesift.model.melody.traits import TRAITS
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.melody.viewpoints import VIEWPOINTS, viewpoint_named
from tunesift.model.names import slug

_LIKELY = 80
_LISTED = 8
SIGNS = ", ".join(f"{word} for {sign}" for sign, word in SPELT_OUT.items() if word.isalpha())


def _name(iri: str) -> str:
    """The end of an IRI, which unlike a local name may hold a colon."""
    return iri[max(iri.rfind("#"), iri.rfind("/")) + 1 :]


def advice_on(iri: str, vocabulary: Vocabulary, collection: TuneCollection) -> str:
    """What to try in place of an unknown term, worded to follow "there is no …"."""
    name, base = _name(iri), vocabulary.base
    kind, _, stem = name.partition("_")
    if not iri.startswith(base) and (motif_named(name) or base + name in vocabulary.iris):
        return f"; did you mean :{name}? The prefix : stands for <{base}>"
    recased = (f"{k}_{s}" for k in KINDS if k.lower() == kind.lower() for s in (stem, stem.lower()))
    if iri.startswith(base) and (meant := next(filter(motif_named, recased), name)) != name:
        return f"; did you mean :{meant}?"
    if kind in KINDS and iri.startswith(base):
        if view := viewpoint_in(stem.partition("_")[0]):
            return _how_to_name(kind, view, collection)
        return f": after {kind}_ comes a viewpoint, one of {', '.join(VIEWPOINTS)}"
    if kind in (NOTE, PHRASE) and (tune := stem.rpartition("_")[0]) in collection.listing:
        melody = collection.melodies[tune]
        return (
            f": its {kind}s go from 1 to {len(melody if kind == NOTE else melody.phrase_notes())}"
        )
    likeness, near = _nearest(iri, vocabulary)
    if likeness < 100 and kind in ("Tunes", "Kind", "label"):
        dimension = f"{base}{kind}_{stem.partition('_')[0]}_"
        others = sorted(known for known in vocabulary.iris if known.startswith(dimension))
        if 0 < len(others) <= _LISTED:
            return f"; choose from {', '.join(_short(known, base) for known in others)}"
    if likeness >= _LIKELY:
        return f"; did you mean {' or '.join(near)}?"
    if name.startswith("has"):
        return Message(
            "; the nearest is {}; {tunesift add:--label NAME} makes a dimension", near[0]
        )
    return f"; the nearest is {near[0]}"


def _some_features(view: Viewpoint, collection: TuneCollection) -> list[str]:
    features = next(iter(collection.features(view).values()), ())
    return [iri_word(feature) for feature in dict.fromkeys(features) if feature]


def features_like(view: Viewpoint, collection: TuneCollection) -> str:
    return ", ".join(_some_features(view, collection)[:_LISTED])


def _how_to_name(kind: str, view: Viewpoint, collection: TuneCollection) -> str:
    if view.is_mixed:
        example = f"{kind}_{view.stem}_interval-up2_any_contour-down"
        return f": a mixed motif is written like :{example}"
    if not (words := _some_features(view, collection)):
        return f": no tune has a {view.name}"
    stem = viewpoint_named(view.name_anywhere).stem if kind == EVENT else view.stem
    example = "_".join([kind, stem, *words[: 1 if kind == EVENT else 3]])
    return f": a motif is written like :{example}, with {SIGNS}"


def _nearest(iri: str, vocabulary: Vocabulary) -> tuple[float, list[str]]:
    """The likeness, up to 100, of the known terms that are most like an IRI, and those terms. The
    labels that Protégé shows count as names too."""
    from rapidfuzz import fuzz, process

    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.casefold()))

    traits = (f"{vocabulary.base}trait_{slug(trait)}" for trait in TRAITS)
    spellings = [(known, _name(known)) for known in sorted({*vocabulary.iris, *traits})]
    spellings += [(known, name.removeprefix("trait_")) for known, name in spellings if "_" in name]
    spellings += vocabulary.names.items()
    names = [plain(name) for _, name in spellings]
    best = process.extract(plain(_name(iri)), names, scorer=fuzz.ratio, limit=10)
    near = dict.fromkeys(spellings[place][0] for _, score, place in best if score == best[0][1])
    namespace = iri.removesuffix(_name(iri))
    ours = (TS.iri, vocabulary.base)
    alike = [k for k in near if k.startswith(ours if namespace in ours else namespace)] or [*near]
    return best[0][1], [_short(known, vocabulary.base) for known in alike[:3]]


def _short(iri: str, base: str) -> str:
    prefixes = ({"": base} | PREFIXES).items()
    names = (f"{prefix}:{iri.removeprefix(own)}" for prefix, own in prefixes if iri.startswith(own))
    return next(names, f"<{iri}>")
