"""The templates, with the filters and names that they use."""

from functools import cache
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tunesift.model.results.alignment import STABLE
from tunesift.model.results.finding import ANTIPATTERN, AVOIDS, FAVOURS, LESS_OFTEN
from tunesift.model.results.traits import HIGHER
from tunesift.model.transcription import MACHINE
from tunesift.pages import figures
from tunesift.pages.distributions import axis_ticks
from tunesift.prose import findings, traits
from tunesift.prose.accuracy import accuracy_sentence, evaluation_sentence
from tunesift.prose.analyses import named_together
from tunesift.prose.words import percent


def _p_text(p: float) -> Markup:
    digits, _, power = f"{p:.2g}".partition("e")
    if not p:
        return Markup("&lt; 10<sup>−300</sup>")
    return Markup("{} × 10<sup>−{}</sup>").format(digits, -int(power)) if power else Markup(digits)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("tunesift.pages"),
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
        "together": named_together,
        "methods": findings.method_paragraphs,
        "caveat": findings.caveat_sentence,
        "method": findings.method_sentence,
        "sentence": findings.finding_sentence,
        "definition": findings.definition,
        "colour": figures.colour_of,
        "direction_colour": figures.direction_colour,
        "ticks": axis_ticks,
        "subject": traits.subject,
        "difference": traits.difference,
        "middles": traits.middles,
        "effect": traits.effect_text,
        "meaning": traits.meaning,
        "spread": traits.spread_text,
        "trait_definition": traits.trait_definition,
        "trait_method": traits.trait_method,
        "untold": lambda run: findings.confounded_sentences(run.dimension, run.confounded),
        "host": lambda url: urlsplit(url).hostname,
    }
    environment.globals |= {
        "ANTIPATTERN": ANTIPATTERN,
        "AVOIDS": AVOIDS,
        "LESS_OFTEN": LESS_OFTEN,
        "FAVOURS": FAVOURS,
        "HIGHER": HIGHER,
        "STABLE": STABLE,
        "EFFECT": traits.EFFECT,
        "NEUTRAL": figures.NEUTRAL,
        "MACHINE": MACHINE,
        "EARLIER_TEST": findings.EARLIER_TEST,
        "EXCERPT": findings.EXCERPT,
    }
    return environment
