"""The templates, with the filters and names that they use."""

import re
from functools import cache
from textwrap import wrap
from urllib.parse import urlsplit

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

from tunesift.model.labels.dimension import specific_labels
from tunesift.model.labels.subset import CLASS
from tunesift.model.questions.tunes import ANTIPATTERN
from tunesift.model.results.alignment import SHARED_NOTES, STABLE
from tunesift.model.results.finding import AVOIDS, FAVOURS, LESS_OFTEN
from tunesift.model.results.trait_finding import HIGHER, TraitRun
from tunesift.model.transcription import MACHINE
from tunesift.pages import figures
from tunesift.pages.distributions import axis_ticks
from tunesift.pages.staves import staves_of
from tunesift.prose import families, findings, methods, portraits, trait_words
from tunesift.prose.accuracy import accuracy_sentence, evaluation_sentence
from tunesift.prose.analyses import named_together, new_rival_state
from tunesift.prose.outliers import CATEGORIES, category_words
from tunesift.prose.questions import (
    plain_question,
    question_details,
    question_state,
    viewpoint_title,
)
from tunesift.prose.words import at_the, class_name, counted, listed, percent


def _p_text(p: float) -> Markup:
    digits, _, power = f"{p:.2g}".partition("e")
    if not p:
        return Markup("&lt; 10<sup>−300</sup>")
    return Markup("{} × 10<sup>−{}</sup>").format(digits, -int(power)) if power else Markup(digits)


def _no_difference(run: TraitRun) -> str:
    for own in run.question.subset.chosen(CLASS):
        return f"{own.label} does not differ from the tunes compared with it more than chance would"
    return "No class differs from the rest more than chance would"


def _fitted(svg: str, width: int, height: int, number: int) -> Markup:
    """One of our own pictures within another, in a box and with glyph names of its own."""
    size = f'x="2" width="{width}" height="{height}" preserveAspectRatio="xMinYMid"'
    boxed = re.sub(r'width="\d+" height="\d+"', size, svg, count=1).replace(
        '<rect width="100%" height="100%" fill="#fff"/>', ""
    )
    return Markup(re.sub(r'(id="|href="#)', rf"\1row{number}-", boxed))


@cache
def templates(extension: str = "") -> Environment:
    """The templates. Those of the package `extension` come first, and find ours under `site/`."""
    own = PackageLoader("tunesift.pages")
    layered = [PackageLoader(extension), PrefixLoader({"site": own})] if extension else []
    environment = Environment(
        loader=ChoiceLoader([*layered, own]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "p": _p_text,
        "count": "{:,}".format,
        "percent": percent,
        "odds": lambda f: findings.odds_text(f.odds_ratio, f.odds_low, f.odds_high),
        "explained": findings.viewpoint_sentence,
        "verb": findings.verb,
        "note": findings.note_sentence,
        "accurate": accuracy_sentence,
        "evaluated": evaluation_sentence,
        "agreeing": families.phrase_agreement,
        "unaligned": families.unaligned_sentences,
        "asked": plain_question,
        "details": question_details,
        "kind_of_motif": viewpoint_title,
        "staves": staves_of,
        "state": question_state,
        "together": named_together,
        "methods": methods.method_paragraphs,
        "caveat": findings.caveat_sentence,
        "method": methods.method_sentence,
        "sentence": findings.finding_sentence,
        "definition": findings.definition,
        "colour": figures.colour_of,
        "shade": figures.shade_colour,
        "fitted": _fitted,
        "labels_of": specific_labels,
        "counted": counted,
        "listed": listed,
        "at_the": at_the,
        "remarks": findings.remarks,
        "holding": findings.holding_sentence,
        "class_of": lambda f: class_name(f.dimension, f.class_label),
        "whose": lambda f: findings.subject_of(
            class_name(f.dimension, f.class_label), f.confounded_with
        ),
        "in_words": findings.result_in_words,
        "unweighed": new_rival_state,
        "category": category_words,
        "direction_colour": figures.direction_colour,
        "ticks": axis_ticks,
        "subject": trait_words.subject,
        "difference": trait_words.difference,
        "middles": trait_words.middles,
        "effect": trait_words.effect_text,
        "meaning": trait_words.meaning,
        "spread": trait_words.spread_text,
        "trait_definition": trait_words.trait_definition,
        "no_difference": _no_difference,
        "subset_lines": lambda subset: wrap(str(subset), 70),
        "trait_method": trait_words.trait_method,
        "untold": lambda run: findings.confounded_sentences(run.dimension, run.confounded),
        "host": lambda url: urlsplit(url).hostname,
    }
    environment.globals |= {
        "portrayed": portraits,
        "ANTIPATTERN": ANTIPATTERN,
        "AVOIDS": AVOIDS,
        "LESS_OFTEN": LESS_OFTEN,
        "FAVOURS": FAVOURS,
        "HIGHER": HIGHER,
        "SHARED_NOTES": SHARED_NOTES,
        "STABLE": STABLE,
        "EFFECT": trait_words.EFFECT,
        "NEUTRAL": figures.NEUTRAL,
        "CATEGORIES": CATEGORIES,
        "MACHINE": MACHINE,
        "EARLIER_TEST": findings.EARLIER_TEST,
        "EXCERPT": findings.EXCERPT,
    }
    return environment
