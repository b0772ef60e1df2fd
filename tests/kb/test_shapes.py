import pytest

from tunesift.kb.file import shapes, storage
from tunesift.kb.file.shapes import violations
from tunesift.kb.rdf.terms import TS, Literal


def test_checking_one_tune_of_each_sort_misses_no_violation(small):
    faults = [
        (TS.id, [Literal("A b")]),
        (TS.lengths, [Literal("0 1")]),
        (TS.pitches, [Literal("60 -1")]),
        (TS.title, []),
        (TS.hasGenre, [TS.Tune]),
    ]
    for place, (predicate, values) in enumerate(faults):
        kb = storage.load(small)
        tunes = kb.graph.having(TS.pitches)
        kb.graph.set(tunes[place], predicate, values)
        assert [violation.iri for violation in violations(kb, tunes)] == [tunes[place]]


@pytest.mark.parametrize(
    ("constraint", "title"),
    [
        ("sh:property [ sh:path ts:title ; sh:maxLength 7 ]", "Too long"),
        ("sh:property [ sh:path ts:title ; sh:pattern '^tune' ; sh:flags 'i' ]", "Air"),
        ("sh:property [ sh:path ts:title ; sh:disjoint ts:metre ]", "6/8"),
        ("sh:not [ sh:property [ sh:path ts:title ; sh:hasValue 'No' ] ]", "No"),
    ],
)
def test_a_new_constraint_cannot_be_skipped(small, monkeypatch, constraint, title):
    text = shapes._shapes_text() + f"ts:TuneShape {constraint} .".encode()
    monkeypatch.setattr(shapes, "_shapes_text", lambda: text)
    kb = storage.load(small)
    tunes = kb.graph.having(TS.pitches)
    assert violations(kb, tunes) == []
    kb.graph.set(tunes[3], TS.title, [Literal(title)])
    assert [violation.iri for violation in violations(kb, tunes)] == [tunes[3]]
