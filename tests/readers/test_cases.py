import json
from pathlib import Path

import pytest

import tunesift

CASES = Path(__file__).parents[1] / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_gives_its_expected_notes(name):
    result = tunesift.notes(CASES / name)
    (record,) = result.as_records()
    assert record["pitches"] == EXPECTED[name]["pitches"]
    assert record["durations"] == EXPECTED[name]["durations"]
    assert not result.warnings
