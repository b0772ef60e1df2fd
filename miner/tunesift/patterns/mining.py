"""Mining one dimension in one viewpoint, from features to checked findings."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from tunesift.music.finding import ANTIPATTERN, Dimension, Finding, Run, Settings
from tunesift.patterns import checks
from tunesift.patterns.classes import Classes
from tunesift.patterns.index import Corpus, PatternIndex, build_index
from tunesift.patterns.permutation import permutation_threshold
from tunesift.patterns.search import general_associations
from tunesift.patterns.tails import least_testable_support, log_factorials


@dataclass(frozen=True)
class Confounders:
    """By tune id: its family, and its labels in each dimension that is controlled for.
    A tune with no family given is alone in its own."""

    family: Mapping[str, Hashable] = field(default_factory=dict)
    controls: Mapping[str, Mapping[str, Hashable]] = field(default_factory=dict)


def mine_dimension(
    dimension: Dimension,
    viewpoint: str,
    features: Mapping[str, Sequence[str]],
    settings: Settings,
    confounders: Confounders | None = None,
) -> Run:
    """`features` holds each tune's sequence by its id; a tune that has none is left out."""
    population = sorted(tune for tune in dimension.members if tune in features)
    left_out = len(dimension.members) - len(population)
    classes = Classes.of(
        [dimension.members[tune] for tune in population],
        [tune_class.ancestors for tune_class in dimension.classes],
    )
    if not classes.testable:
        return Run(dimension.name, viewpoint, settings, classes.total, 0.0, left_out=left_out)
    corpus = Corpus.of([features[tune] for tune in population])
    index, threshold = _index_and_threshold(corpus, classes, settings)

    confounders = confounders or Confounders()
    deciles = checks.length_deciles(np.diff(corpus.starts))
    family = checks.strata_of(confounders.family.get(tune, (tune,)) for tune in population)
    controls = {
        name: checks.strata_of(map(labels.get, population))
        for name, labels in confounders.controls.items()
    }
    limit = max(threshold, checks.CHECK_LIMIT)
    findings = []
    associations = general_associations(index, classes, threshold=threshold, kinds=settings.kinds)
    for (number, kind), group in groupby(associations, key=lambda a: (a.tune_class, a.kind)):
        found = list(group)
        having = index.tunes[[association.pattern for association in found]]
        inside, is_anti = classes.mask(number), kind == ANTIPATTERN
        failures = [
            ("length", checks.within_strata(having, inside, deciles, is_anti=is_anti) > limit),
            (
                "variants",
                checks.counting_families_once(having, inside, family, is_anti=is_anti)
                > limit * (1 + 1e-9),
            ),
            *(
                (name, checks.within_strata(having, inside, strata, is_anti=is_anti) > limit)
                for name, strata in controls.items()
            ),
        ]
        if is_anti:
            failures.append(
                ("uneven", checks.evenness(having, inside, classes) <= checks.CHECK_LIMIT)
            )
        size = len(classes.members[number])
        findings += [
            Finding(
                kind=kind,
                dimension=dimension.name,
                class_label=dimension.classes[number].label,
                class_iri=dimension.classes[number].iri,
                viewpoint=viewpoint,
                pattern=index.pattern(association.pattern),
                in_class=association.in_class,
                class_size=size,
                in_background=int(index.support[association.pattern]) - association.in_class,
                background_size=classes.total - size,
                p=association.p,
                caveats=tuple(sorted({name for name, fails in failures if fails[row]})),
            )
            for row, association in enumerate(found)
        ]
    findings.sort(key=lambda finding: (finding.p, finding.class_label, finding.pattern))
    return Run(
        dimension.name, viewpoint, settings, classes.total, threshold, tuple(findings), left_out
    )


def _index_and_threshold(
    corpus: Corpus, classes: Classes, settings: Settings
) -> tuple[PatternIndex, float]:
    """The permutation threshold is not known beforehand. So start from a guess, and go back for
    the rarer patterns only if the threshold turns out high enough for them to matter."""
    sizes = [len(classes.members[number]) for number in classes.testable]
    log_factorial = log_factorials(classes.total)
    is_corrected = settings.correction == "permutation"
    threshold = settings.alpha / (20 * classes.total if is_corrected else 1)
    min_support = least_testable_support(sizes, threshold, log_factorial)
    while True:
        index = build_index(corpus, min_support=min_support, max_length=settings.max_length)
        if not is_corrected:
            return index, threshold
        threshold = permutation_threshold(
            index,
            classes,
            alpha=settings.alpha,
            permutations=settings.permutations,
            seed=settings.seed,
        )
        needed = least_testable_support(sizes, threshold * 1.001, log_factorial)
        if needed >= min_support:
            return index, threshold
        min_support = needed
