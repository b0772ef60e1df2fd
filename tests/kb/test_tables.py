"""A new melody column or kind of result needs its row, and no other code in the knowledge base."""

from dataclasses import dataclass, fields

import tunesift
from support.corpora import append_turtle
from support.running import column
from tunesift.kb import Snapshot, editing
from tunesift.kb.collection.columns import COLUMNS
from tunesift.kb.document import schema
from tunesift.kb.rdf.terms import TS
from tunesift.kb.results import forms, kinds
from tunesift.kb.results.kinds import KINDS, Field, Naming, ResultKind
from tunesift.model.melody.melody import Melody
from tunesift.model.questions.keywords import with_keywords
from tunesift.model.questions.question import Question, option


def test_the_tables_cover_the_melody_and_use_only_the_schemas_terms():
    assert [c.field for c in COLUMNS] == [field.name for field in fields(Melody) if field.init]
    terms = {c.property for c in COLUMNS}
    for kind in KINDS:
        terms |= {kind.run.owl_class, kind.result.owl_class}
        terms |= {field.property for field in (*kind.settings.values(), *kind.fields.values())}
        assert kind.question.command.replace(" ", "_") in tunesift.__all__
    assert [term for term in terms if term not in schema()] == []


@dataclass(frozen=True, kw_only=True)
class LengthQuestion(Question):
    command, topic = "longest", "long tunes"

    by: str | None = option(None, "NAME", "The dimension.")
    top: int = option(1, "N", "How many tunes.")


LONGEST = ResultKind(
    "longest tunes",
    question=LengthQuestion,
    run=Naming(TS.LengthSearch, "run_longest_{dimension}", "Search for long tunes"),
    result=Naming(TS.LongTune, "longest_{dimension}_{tune}", "{tune} is long"),
    fields={"tune": Field(TS.tune, forms.ITEM), "class": Field(TS.className, forms.CLASS_NAME)},
)


@with_keywords
def longest(kb, question: LengthQuestion, progress=None):
    with editing(kb) as workspace:
        tunes = sorted(workspace.dimension(question.by).members)[: question.top]
        found = ({"tune": tune, "class": "Jig"} for tune in tunes)
        workspace.results.write(question, question.by, found)


def test_a_new_kind_is_written_read_renamed_withdrawn_and_run_again(small, tmp_path, monkeypatch):
    monkeypatch.setitem(vars(tunesift), "longest", longest)
    append_turtle(small, "ts:LongTune a owl:Class .")
    kinds.KINDS.append(LONGEST)
    try:
        longest(small, by="genre", top=2)
        (tmp_path / "g.txt").write_text("Dance\n  Port = jig\n  Slide\n  Reel\n")
        tunesift.add(small, taxonomy={"genre": tmp_path / "g.txt"})
        (run,) = Snapshot(small).workspace.results.read("longest tunes")
        assert run.results == [
            {"title": f"Tune {n} is long", "tune": f"tunes-{n}", "class": "Port"} for n in (1, 10)
        ]
        tunesift.remove(small, "tunes-1")
        assert column(small, "SELECT ?x { ?x a ts:LongTune }") == []
        repeated = tunesift.rerun(small)[-1]
    finally:
        kinds.KINDS.remove(LONGEST)
    assert (repeated.settings, repeated.came, repeated.went) == (
        "--top 2",
        ["Tune 11 is long"],
        [],  # Nothing recalls a tune that was removed.
    )
