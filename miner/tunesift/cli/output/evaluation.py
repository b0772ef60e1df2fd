"""How often a classifier is right, as a table."""

from dataclasses import asdict

from tunesift.cli.options import Format
from tunesift.cli.output.terminal import print_heading, print_records, print_table, tell
from tunesift.model.results.evaluation import Evaluation
from tunesift.prose.accuracy import evaluation_sentence


def print_evaluation(evaluation: Evaluation, output: Format) -> None:
    if output != Format.table:
        record = asdict(evaluation)
        if output == Format.csv:
            del record["folds"]
        print_records(output, [record], ())
        return
    print_heading(evaluation_sentence(evaluation))
    tell(f"{evaluation.method} The weighted F score is {evaluation.weighted_f:.3f}.")
    columns, rows = ("class", "tested", "right", "taken for"), []
    for label, guesses in evaluation.confusion.items():
        wrong = sorted((n for n in guesses if n != label and guesses[n]), key=lambda n: -guesses[n])
        taken_for = [f"{name} ({guesses[name]})" for name in wrong[:4]]
        cells = label, sum(guesses.values()), guesses[label], taken_for
        rows.append(dict(zip(columns, cells, strict=True)))
    print_table(columns, rows)
