"""How often a model is right, in words."""

from tunesift.model.results.evaluation import Evaluation
from tunesift.model.results.suspects import Accuracy


def accuracy_sentence(accuracy: Accuracy) -> str:
    return (
        f"The model gives {accuracy.right:.0%} of tunes their own label without having seen "
        f"them; always naming the largest class gives {accuracy.largest:.0%}."
    )


def evaluation_sentence(evaluation: Evaluation) -> str:
    low, high = evaluation.interval
    return (
        f"{evaluation.accuracy:.1%} of {evaluation.tested:,} get their own {evaluation.dimension} "
        f"(95% interval {low:.1%} to {high:.1%}); always naming the largest class gives "
        f"{evaluation.baseline:.1%}."
    )
