"""What a paper says of its corpus, its numbers and its methods, all from what was stored."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from tunesift.manuscript.parts import Manuscript, Paragraph, Reference
from tunesift.manuscript.selection import Answers, Comparison
from tunesift.model.disclosure import Disclosure
from tunesift.model.melody.traits import TRAITS
from tunesift.model.questions.tunes import FamilyQuestion, SuspectQuestion
from tunesift.model.results.finding import Run
from tunesift.model.results.portrait import PortraitRun
from tunesift.model.results.trait_finding import TraitRun
from tunesift.pages.site import Site
from tunesift.prose.cells import EFFECT_COLUMN, ODDS
from tunesift.prose.findings import EXCERPT
from tunesift.prose.methods import method_paragraphs
from tunesift.prose.portraits import portrait_method
from tunesift.prose.trait_words import EFFECT, trait_method
from tunesift.prose.words import counted, listed

_NEW_PARAGRAPH = re.compile(r"(?<=\.) (?=Each tune family|Every tune counted|Of th)")
_NEW_SENTENCE, _LIMIT = r"(?<=\.) (?=[A-Z])", "The test cannot"
_JNMR = "Journal of New Music Research"
# Each is listed if the text has its key.
_REFERENCES = {
    "Cliff's": Reference(
        "Cliff, N. (1993). Dominance statistics: Ordinal analyses to answer ordinal questions. ",
        "Psychological Bulletin",
        ", 114(3), 494–509. doi:10.1037/0033-2909.114.3.494",
    ),
    "Conklin 2013": Reference(
        "Conklin, D. (2013). Antipattern discovery in folk tunes. ", _JNMR, ", 42(2), 161–169."
    ),
    "Conklin and Bergeron 2008": Reference(
        "Conklin, D., and Bergeron, M. (2008). Feature set patterns in music. ",
        "Computer Music Journal",
        ", 32(1), 60–70.",
    ),
    "Huron (1996)": Reference(
        "Huron, D. (1996). The melodic arch in Western folksongs. ",
        "Computing in Musicology",
        ", 10, 3–23.",
    ),
    "Mantel–Haenszel": Reference(
        "Mantel, N., and Haenszel, W. (1959). Statistical aspects of the analysis of data from "
        "retrospective studies of disease. ",
        "Journal of the National Cancer Institute",
        ", 22(4), 719–748. doi:10.1093/jnci/22.4.719",
    ),
    "Westfall": Reference(
        "Westfall, P. H., and Young, S. S. (1993). ",
        "Resampling-based multiple testing: Examples and methods for p-value adjustment",
        ". New York: Wiley.",
    ),
}
_COLUMNS = {
    "adjusted p": "The adjusted p says how often shuffled labels gave anything as striking, "
    "anywhere in the whole search. It cannot fall below one in the number of shuffles.",
    "p": "The p value is that of a single test, and does not allow for the search.",
    ODDS: "The odds ratio compares only tunes that are otherwise alike. Above 1 the class has the "
    "motif more often, and below 1 less often; its 95% interval is in brackets.",
    EFFECT_COLUMN: f"Where a trait is a number, the two columns give its medians. {EFFECT}",
}


def corpus(paper: Manuscript, site: Site, told: Disclosure) -> None:
    collection = site.collection
    formats = Counter(tune.source for tune in collection.tunes.values()).most_common()
    sources = listed([f"{name} ({n:,})" if formats[1:] else name for name, n in formats])
    counts = {"tune": len(collection.tunes), "recording": len(collection.recordings)}
    items = listed([counted(count, noun) for noun, count in counts.items() if count])
    gone = {"could not be read": told.unread, "had left their files": len(told.absent)}
    left_out = listed([f"{count:,} that {why}" for why, count in gone.items() if count])
    paper.say(
        f"The corpus, “{collection.title}”, holds {items}{sources and f', read from {sources}'}.",
        f"Not counted are further entries or files: {left_out}." if left_out else "",
        "Some were removed or replaced by hand." * told.has_removed,
        "Nothing in its files had to be skipped." * (told.unread == 0),
        "How much of its files had to be skipped was not recorded." * (told.unread is None),
        collection.machine_notice,
        EXCERPT * collection.is_excerpt,
        *_labels(site),
        collection.terms and f"{collection.terms.removesuffix('.')}.",
    )


def _labels(site: Site) -> Iterator[str]:
    collection = site.collection
    compared = {own.dimension for own in collection.analyses}
    for dimension in (own for own in collection.dimensions if own.name in compared and own.members):
        name, lacking = dimension.name, len(collection.tunes) - len(dimension.members)
        roots = sorted(site.content.roots[name], key=lambda own: -own.size)
        sizes = [f"{own.full_name} ({own.size:,})" for own in roots[:12]]
        sizes += [counted(len(roots) - 12, "smaller one")] * (len(roots) > 12)
        yield f"By {name}, its broadest classes are {listed(sizes)}."
        if lacking:
            yield f"Left out of that comparison, for want of a {name}: {counted(lacking, 'tune')}."
        if changed := sum(
            d.dimension == name and d.before != d.after for d in collection.decisions
        ):
            yield f"The {name} of {counted(changed, 'tune')} was corrected by hand."


def key(paper: Manuscript, comparisons: Sequence[Comparison]) -> None:
    """How to read the tables."""
    if not (marks := [m for own in comparisons for answer in own.classes for m in answer.marks]):
        return
    columns, motifs = {c for own in marks for c in own.figures}, [m.motif for m in marks if m.motif]
    paper.heading("How to read the tables", 2)
    paper.say(
        "Each row is a feature: a motif, which is a short run of notes, or a trait of a "
        "whole tune.",
        "“In class” is the share of the class's tunes that have it at least once, and “Elsewhere” "
        "that of the tunes with which they were compared. The counts are in brackets.",
        *(words for column, words in _COLUMNS.items() if column in columns),
    )
    paper.say("A tune that lacks what a feature needs, such as a beat, is not counted in that row.")
    views = {p.bare_name for own in motifs for view in own.views for p in view.parts or [view]}
    if motifs:
        paper.say(
            "A motif is shown in its commonest form, cut from a real tune.",
            f"It counts in any key{', unless it names a pitch' * ('pitch' in views)}.",
            "A rhythm counts in any note values that have the same proportions."
            * ("duration-ratio" in views and "duration" not in views),
            "A motif of pitch alone has no stems, and one of rhythm alone is shaded within "
            "its bars.",
            "Where a motif has gaps, only what stands in brackets under a note is fixed, and "
            "a cross "
            "is any note." * any(own.mixed for own in motifs),
            "Degrees are counted up from the tonic, and C4 is middle C.",
            "A motif's code lets it be looked up with tunesift.",
        )


def methods(paper: Manuscript, site: Site, answers: Answers) -> None:
    paper.heading("Methods")
    of_tunes = [
        own for own in answers.others if isinstance(own.question, SuspectQuestion | FamilyQuestion)
    ]
    if answers.comparisons or of_tunes:
        paper.heading("How the melodies were read", 2)
        paper.say(*_reading(site))
    if answers.comparisons:
        paper.heading("The search and its test", 2)
        paper.say(*_idea(answers.comparisons))
    _tests(paper, answers.comparisons)
    marks = (m for own in answers.comparisons for answer in own.classes for m in answer.marks)
    if traits := sorted({c.trait for own in marks for c in own.conditions} & TRAITS.keys()):
        meanings = (
            f"{name.replace('-', ' ').capitalize()}: {TRAITS[name].meaning}" for name in traits
        )
        paper.heading("The traits in the tables", 2)
        paper.say(*meanings)
    paper.heading("Software", 2)
    paper.say(*_software(site, answers))
    text = " ".join(part.text for part in paper.parts if isinstance(part, Paragraph))
    if cited := [own for name, own in _REFERENCES.items() if name in text]:
        paper.heading("References")
        paper.parts += cited


def _tests(paper: Manuscript, comparisons: Sequence[Comparison]) -> None:
    """Each comparison's method, without the sentences that an earlier one has."""
    said: dict[str, None] = {}
    for comparison in comparisons:
        if comparisons[1:]:
            paper.heading(comparison.title, 3)
        text = " ".join(_method(comparison))
        parts = [re.split(_NEW_SENTENCE, own) for own in _NEW_PARAGRAPH.split(text)]
        is_like = any(own in said and not own.startswith(_LIMIT) for part in parts for own in part)
        for part in parts:
            paper.say(*(own for own in part if own not in said and not own.startswith(_LIMIT)))
        paper.say("The rest was done as above." * is_like)
        said |= dict.fromkeys(own for part in parts for own in part)
    if limits := [own for own in said if own.startswith(_LIMIT)]:
        paper.heading("What the test leaves open", 2)
        paper.say(*limits, "A feature that did not pass may still differ, by too little to show.")


def _reading(site: Site) -> Iterator[str]:
    melodies = list(site.music.melodies.values())
    yield (
        "Each tune was read as one line of notes, as it would be played, so any repeats and "
        "endings "
        "were played out. Tied notes count as one, a chord gives its top note, and grace notes and "
        "ornaments add nothing. Of several voices, the one with the words or else the highest was "
        "taken, unless one was named. An interval is measured across a rest."
    )
    if count := sum(own.lacks_rhythm for own in melodies):
        yield (
            f"No rhythm is written in {counted(count, 'tune')}, so only pitches were compared "
            "there. The psalm ending of a chant in GABC or Volpiano is no part of its melody."
        )
    if count := sum(bool(own.cents) for own in melodies):
        yield (
            f"The microtones of {counted(count, 'tune')} were kept, as quarter tones or as Turkish "
            "commas, of which the octave has 53. B4♭1 is the B above middle C, one comma flat."
        )
    if any(own.is_modal for own in melodies):
        yield (
            "Where a chant or a makam names no tonic, degrees are counted from its final, the "
            "last note."
        )
    if count := sum(own.bars_from != "file" and not own.lacks_rhythm for own in melodies):
        yield (
            f"The bar lines of {counted(count, 'tune')} were not written, and had to be guessed "
            "or done without."
        )


def _idea(comparisons: Sequence[Comparison]) -> Iterator[str]:
    runs = [run for own in comparisons for run in own.runs]
    yield (
        "The search for what a class favours and avoids extends that for antipatterns (Conklin "
        "2013)."
    )
    if any(m.motif and m.motif.mixed for c in comparisons for own in c.classes for m in own.marks):
        yield "Motifs may have gaps, and mix pitch with rhythm (Conklin and Bergeron 2008)."
    if any(run.question.is_corrected for run in runs):
        yield (
            "Among thousands of motifs, many will seem to mark a class by luck. So the labels were "
            "dealt out again at random many times, and the whole search was repeated each time, to "
            "learn how large a difference luck can give (Westfall and Young 1993). Variants of one "
            "melody make a tune family, and are no separate evidence."
        )


def _method(comparison: Comparison) -> list[str]:
    if isinstance(run := comparison.run, PortraitRun):
        return [portrait_method(run)]
    if isinstance(run, TraitRun):
        return [trait_method(run)]
    return method_paragraphs(own for own in comparison.runs if isinstance(own, Run))


def _software(site: Site, answers: Answers) -> Iterator[str]:
    ids = [own.run.question.id for own in answers.comparisons]
    ids += [own.question.id for own in answers.others]
    runs = [site.collection.questions[own][0] for own in dict.fromkeys(ids)]
    made_by = sorted({own.software for own in runs})
    yield f"The analyses were made with {listed(made_by)}."
    if made_by != [now := f"tunesift {version('tunesift')}"]:
        yield f"This text was drafted with {now}."
    commands = listed([f"“{own.question.command_line('kb.ttl')}”" for own in runs])
    yield f"They are repeated by {commands}."
