import json
from pathlib import Path

import pytest

import tunesift

CASES = Path(__file__).parents[1] / "cases"
EXPECTED = {
    str(listing.parent.relative_to(CASES) / name): notes
    for listing in sorted(CASES.rglob("expected.json"))
    for name, notes in json.loads(listing.read_text()).items()
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_gives_its_expected_notes(name):
    result = tunesift.notes(CASES / name)
    (record,) = result.as_records()
    assert record["pitches"] == EXPECTED[name]["pitches"]
    assert record["durations"] == EXPECTED[name]["durations"]
    assert not result.warnings
