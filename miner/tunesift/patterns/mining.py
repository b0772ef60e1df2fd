"""Mining one dimension in one viewpoint, from features to checked findings."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from tunesift.music.finding import ANTIPATTERN, Dimension, Finding, Run, Settings
from tunesift.patterns.checks import UNEVEN_LIMIT, evenness
from tunesift.patterns.classes import Classes
from tunesift.patterns.index import Corpus, build_index
from tunesift.patterns.permutation import permutation_threshold
from tunesift.patterns.search import general_associations
from tunesift.patterns.tails import least_testable_support, log_factorials


def mine_dimension(
    dimension: Dimension, viewpoint: str, features: Mapping[str, Sequence[str]], settings: Settings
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
    sizes = [len(classes.members[number]) for number in classes.testable]
    log_factorial = log_factorials(classes.total)

    # The permutation threshold is not known yet. Start from a guess, and go back for the rarer
    # patterns only if the threshold turns out high enough for them to matter.
    is_corrected = settings.correction == "permutation"
    threshold = settings.alpha / (20 * classes.total if is_corrected else 1)
    min_support = least_testable_support(sizes, threshold, log_factorial)
    while True:
        index = build_index(corpus, min_support=min_support, max_length=settings.max_length)
        if is_corrected:
            threshold = permutation_threshold(
                index,
                classes,
                alpha=settings.alpha,
                permutations=settings.permutations,
                seed=settings.seed,
            )
        needed = least_testable_support(sizes, threshold * 1.001, log_factorial)
        if needed >= min_support:
            break
        min_support = needed

    findings = []
    associations = general_associations(index, classes, threshold=threshold, kinds=settings.kinds)
    for (number, kind), group in groupby(associations, key=lambda a: (a.tune_class, a.kind)):
        found = list(group)
        having = index.tunes[[association.pattern for association in found]]
        size = len(classes.members[number])
        for association, even in zip(found, evenness(having, classes, number), strict=True):
            findings.append(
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
                    caveats=("uneven",) if kind == ANTIPATTERN and even <= UNEVEN_LIMIT else (),
                )
            )
    findings.sort(key=lambda finding: (finding.p, finding.class_label, finding.pattern))
    return Run(
        dimension.name, viewpoint, settings, classes.total, threshold, tuple(findings), left_out
    )
