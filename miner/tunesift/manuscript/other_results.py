"""A paper's answers that compare no classes: suspects, families, outliers and styles."""

from tunesift.errors import InputError
from tunesift.manuscript.parts import Manuscript, Row, Table
from tunesift.model.names import slug
from tunesift.model.questions.recordings import EvaluationQuestion, OutlierQuestion
from tunesift.model.questions.tunes import FamilyQuestion, SuspectQuestion
from tunesift.model.results.analysis import Analysis
from tunesift.pages.site import Site
from tunesift.prose.accuracy import accuracy_sentence, evaluation_sentence
from tunesift.prose.evidence import evidence_sentence
from tunesift.prose.outliers import category_words
from tunesift.prose.words import counted, percent

_FAMILIES, _MEMBERS = 20, 12


def results(paper: Manuscript, site: Site, analysis: Analysis) -> None:
    if not (write := _WRITERS.get(type(analysis.question))):
        raise InputError(f"the {analysis.name} has no table; choose its evaluation")
    if analysis.is_superseded:
        raise InputError(f"a later question has replaced the {analysis.name}; ask for them again")
    paper.heading(analysis.name.capitalize(), 2)
    write(paper, site, analysis.dimension)


def _table(paper: Manuscript, caption: str, columns: dict[str, float], rows: list[Row]) -> None:
    if rows:
        paper.say(f"Table {paper.next_number(Table)} has the result.")
        paper.table(caption, columns, rows)
    else:
        paper.say("None was found.")


def _suspects(paper: Manuscript, site: Site, dimension: str) -> None:
    collection = site.collection
    accuracy = collection.accuracies.get(dimension)
    paper.say(
        "Each tune was judged by the labels of its closest melodies, and by a model of its motifs "
        "that had seen neither it nor its variants.",
        accuracy_sentence(accuracy) if accuracy else "",
        "A suspect is a reason to look at the source, and no proof.",
    )
    rows = [
        Row(
            [collection.tunes[own.tune].title, own.label, own.proposed, percent(own.chance or 0)],
            remark=" ".join(map(evidence_sentence, own.evidence)),
        )
        for own in collection.suspects
        if own.dimension == dimension
    ]
    columns = {"Tune": 5.0, "Label": 1.5, "Proposed": 1.5, "Chance": 1}
    _table(paper, f"Tunes whose melodies suggest another {dimension}.", columns, rows)


def _families(paper: Manuscript, site: Site, _: str) -> None:
    families = sorted(site.music.families.members.values(), key=len, reverse=True)
    paper.say(
        "Melodies were aligned with each other, and grouped where they are closer than unrelated "
        f"tunes of this corpus come by chance. That gave {len(families):,} families, with "
        f"{counted(sum(map(len, families)), 'tune')}."
    )
    rows = [
        Row(["; ".join(titles[:_MEMBERS]) + "; …" * bool(titles[_MEMBERS:]), f"{len(titles):,}"])
        for own in families[:_FAMILIES]
        for titles in [[site.collection.tunes[tune].title for tune in own]]
    ]
    _table(paper, "The largest tune families.", {"Members": 8, "Tunes": 1}, rows)


def _outliers(paper: Manuscript, site: Site, dimension: str) -> None:
    verdicts = site.collection.verdicts
    compared = len({own.id for own in verdicts if own.score})
    paper.say(
        f"Each recording was compared with the others of its {dimension}, by its sound and its "
        f"form. That was possible for {compared:,} of {len(site.collection.recordings):,}.",
        "Unusual music is a whole piece that is unlike its group; that says nothing of its "
        "authenticity, or of whether its label is right.",
    )
    rows = [
        Row(
            [
                own.title if slug(own.title) == own.id else f"{own.title} ({own.id})",
                own.group,
                category_words(own.category or "").split(" (")[0],
                why,
            ],
        )
        for own in verdicts
        if own.outlier
        for why in [
            "; ".join([*own.reasons, *([f"most like {own.resembles}"] if own.resembles else [])])
        ]
    ]
    columns = {"Recording": 3.0, dimension.capitalize(): 1.5, "Kind": 1.5, "Why": 4}
    _table(paper, f"Recordings that stand out within their {dimension}.", columns, rows)


def _evaluation(paper: Manuscript, site: Site, dimension: str) -> None:
    own = next(own for own, _ in site.collection.evaluations if own.dimension == dimension)
    paper.say(evaluation_sentence(own), own.method)
    rows = [
        Row([label, f"{sum(row.values()):,}", f"{row.get(label, 0):,}", wrong])
        for label, row in own.confusion.items()
        for wrong in [", ".join(f"{name} ({n})" for name, n in row.items() if n and name != label)]
    ]
    columns = {"Label": 2.0, "Recordings": 1.3, "Right": 1, "Taken for": 5}
    _table(paper, f"How often each {dimension} was recognised.", columns, rows)


_WRITERS = {
    SuspectQuestion: _suspects,
    FamilyQuestion: _families,
    OutlierQuestion: _outliers,
    EvaluationQuestion: _evaluation,
}
