"""What a paper says: its summary, its corpus, and its results."""

import re
from collections.abc import Sequence

from tunesift.manuscript import method_section, other_results
from tunesift.manuscript.marks import ADJUSTED, Mark
from tunesift.manuscript.parts import TEXT_WIDTH, Figure, Manuscript, Picture, Row, Table
from tunesift.manuscript.pictures import excerpt_picture, motif_picture, rates_picture
from tunesift.manuscript.selection import Answers, ClassAnswer, Comparison
from tunesift.model.disclosure import Disclosure
from tunesift.model.labels.subset import AGAINST, CLASS, in_subset
from tunesift.model.results.portrait import PortraitRun
from tunesift.model.results.trait_finding import TraitRun
from tunesift.pages.motifs import Example
from tunesift.pages.site import Site
from tunesift.prose import portraits
from tunesift.prose.cells import EFFECT_COLUMN
from tunesift.prose.findings import compared_classes, rival_words
from tunesift.prose.questions import sought
from tunesift.prose.words import capitalised, class_name, counted, listed

_WIDTHS, _USUAL_WIDTH, _PADDING = {"p": 19, ADJUSTED: 19, EFFECT_COLUMN: 28}, 24, 3
_NAMED = 8  # Classes, in a sentence.


def manuscript_of(site: Site, answers: Answers, told: Disclosure) -> Manuscript:
    collection, comparisons = site.collection, answers.comparisons
    longest = sorted(comparisons, key=lambda own: -sum(len(c.marks) for c in own.classes))
    topic = longest[0].title if longest else answers.others[0].name.capitalize()
    paper = Manuscript(
        f"{collection.title}: {topic[0].lower()}{topic[1:]}", listed(collection.authors)
    )
    if comparisons:
        paper.heading("Summary")
    for comparison in comparisons:
        paper.say(
            _question(comparison), *map(_finding_in_brief, comparison.classes), _outcome(comparison)
        )
    paper.heading("The corpus")
    method_section.corpus(paper, site, told)
    paper.heading("Results")
    method_section.key(paper, comparisons)
    for comparison in comparisons:
        _results(paper, site, comparison)
    for analysis in answers.others:
        other_results.results(paper, site, analysis)
    method_section.methods(paper, site, answers)
    return paper


def _among(text: str, comparison: Comparison) -> str:
    """The text with the subset, unless that only names the two sides."""
    subset = comparison.run.question.subset
    is_narrow = subset.bounds or any(own.role not in (CLASS, AGAINST) for own in subset.choices)
    return in_subset(text, subset) if is_narrow else text


def _elsewhere(comparison: Comparison) -> str:
    named = (
        class_name(c.dimension, c.label) for c in comparison.run.question.subset.chosen(AGAINST)
    )
    return next(named, "all the others")


def _question(comparison: Comparison) -> str:
    run = comparison.run
    what = "traits" if isinstance(run, TraitRun) else sought(run.question)
    what += " and traits" if isinstance(run, PortraitRun) and run.traits else ""
    tunes = _among(f"{max(own.population for own in comparison.runs):,} tunes", comparison)
    return (
        f"Among {tunes}, {compared_classes(run)} was compared with {_elsewhere(comparison)}, to "
        f"find the {what} that it has more often or less often than chance would explain."
    )


def _finding_in_brief(answer: ClassAnswer) -> str:
    """A class's first feature and, if that is a trait such as its final, its first motif too."""
    marks = dict.fromkeys([*answer.marks[:1], *[own for own in answer.marks if own.motif][:1]])
    said = []
    for mark in marks:
        shares = (mark.figures[own].split(" (")[0] for own in ("in class", "elsewhere"))
        figures = "" if " against " in mark.words else f" ({' against '.join(shares)})"
        said.append(mark.words.replace(": ", " ", 1) + figures)
    return f"{capitalised(answer.tune_class.full_name)}: {'; '.join(said) or 'no single feature'}."


def _outcome(comparison: Comparison) -> str:
    shown = sum(len(own.marks) for own in comparison.classes)
    if 0 < shown < comparison.picked_from:
        return (
            f"Of the {comparison.picked_from:,} findings that passed the test, the authors "
            f"chose {shown:,} to show."
        )
    if shown:
        return ""
    return "No difference passed the test without a caveat."


def _results(paper: Manuscript, site: Site, comparison: Comparison) -> None:
    run, grid = comparison.run, rates_picture(site, comparison)
    rivals = listed([f"each {rival_words(own)}" for own in (*run.controls, *run.rivals)])
    names = [*dict.fromkeys(own.class_label for one in comparison.runs for own in one.confounded)]
    untested = counted(len(names), "class") if names[_NAMED:] else listed(names)
    paper.heading(comparison.title, 2)
    paper.say(
        _outcome(comparison),
        f"Figure {paper.next_number(Figure)} sets the classes side by side." if grid else "",
        rivals and f"Unless a row says otherwise, its difference also holds within {rivals}.",
        f"Left out here: {counted(comparison.others, 'other class')} with findings, some of which "
        "may lie within those shown." * bool(comparison.others),
        untested and f"Too few comparable tunes were left to test {untested} well.",
    )
    if grid:
        paper.figure(
            grid,
            f"The percentage of the tunes of each {run.dimension} that have each feature. A darker "
            "cell means more tunes. An underlined number is of a class that the feature sets "
            "apart.",
        )
    if run.dimension in site.mapped:
        words = f"A map of the tunes by {run.dimension}"
        picture = Picture(words, site.places_svg(run.dimension), TEXT_WIDTH, words)
        paper.figure(picture, f"Where the tunes come from, by {run.dimension}.")
    for answer in comparison.classes:
        _of_class(paper, site, comparison, answer)


def _of_class(paper: Manuscript, site: Site, comparison: Comparison, answer: ClassAnswer) -> None:
    tune_class, marks, portrait, more = answer
    name, subset = tune_class.full_name, comparison.run.question.subset
    size = len(site.collection.among(tune_class.tunes, subset))
    within = listed([own.full_name for own in tune_class.parents])
    paper.heading(capitalised(name), 3)
    opening = f"This class has {counted(size, 'tune')}{within and f', and lies within {within}'}."
    if portrait and not marks:
        paper.say(opening, portraits.blank_sentence(portrait))
        return
    number, examples = paper.next_number(Table), [mark.example() for mark in marks]
    paper.say(
        opening,
        f"Table {number} shows what sets it apart.",
        "Given one tune of the class and one other, these features together pick out the "
        f"right one {round(100 * portrait.auc)} times in 100, where guessing would give 50."
        if portrait and portrait.auc
        else "",
        portraits.confounded_sentence(portrait) if portrait else "",
        f"It has {counted(more, 'further finding')}, weaker or variants of these." * bool(more),
    )
    columns = {own: _WIDTHS.get(own, _USUAL_WIDTH) for own in marks[0].figures}
    first = max(TEXT_WIDTH - sum(columns.values()), TEXT_WIDTH // 2.5)
    heads = {"Feature": first} | {_head(own): width for own, width in columns.items()}
    room = TEXT_WIDTH * first / sum(heads.values()) - _PADDING
    rows = [
        _row(mark, example, f"table {number} row {row} {name} {mark.habit}", room)
        for row, (mark, example) in enumerate(zip(marks, examples, strict=True), 1)
    ]
    kind = sought(comparison.run.question).capitalize()
    opening = "What sets" if kind == "Motifs" else f"{kind} that set"
    caption = f"{opening} {name} apart from {_elsewhere(comparison)}"
    paper.table(f"{_among(caption, comparison)}.", heads, rows)
    _excerpt(paper, site, marks, examples)


def _head(column: str) -> str:
    return column if column == "p" else capitalised(column)


def _sentence(words: str) -> str:
    return words and f"{capitalised(words).removesuffix('.')}."


def _typeset(figure: str) -> str:
    """A figure with true minus signs, and any interval on a line of its own."""
    text = figure if "/" in figure else figure.replace(" (", "\n(")
    return re.sub(r"(?<!e)-(?=\d)", "−", text)


def _row(mark: Mark, example: Example | None, name: str, room: float) -> Row:
    picture, motif = motif_picture(example, name, room), mark.motif
    whose = "" if not example or example.is_inside else ", from another class"
    remarks = [
        f"shown{whose}: {example.words}" if example else "",
        *mark.notes,
        f"code: {motif.name}" if motif else "",
    ]
    cells = [_sentence(mark.words).removesuffix("."), *map(_typeset, mark.figures.values())]
    return Row(cells, picture, " ".join(map(_sentence, filter(None, remarks))))


def _excerpt(
    paper: Manuscript, site: Site, marks: Sequence[Mark], examples: Sequence[Example | None]
) -> None:
    """A passage of one of the class's tunes, with the first motif that the class favours."""
    for mark, example in zip(marks, examples, strict=True):
        if not (mark.is_commoner and example and example.is_inside):
            continue
        tune, melody = site.collection.tunes[example.tune], example.melody
        name = f"{mark.tune_class.full_name} excerpt from {tune.title}"
        if not (found := excerpt_picture(example, name)):
            continue
        picture, notes = found
        place = f"notes {notes[0] + 1}–{notes[-1] + 1}"
        if melody.bars_from == "file" and not melody.lacks_rhythm:
            place = f"around bar {max(melody.bar_numbers[melody.bar_index(example.notes[0])], 1)}"
        fields = site.collection.fields.get(tune.id, {})
        given = "".join(f"; {key}: {', '.join(texts)}" for key, texts in fields.items())
        paper.figure(
            picture,
            f"{capitalised(mark.tune_class.full_name)}: “{tune.title}”, {place} "
            f"({site.collection.title}, "
            f"{tune.id}{given}). The shaded notes are where it {mark.habit}.",
        )
        return
