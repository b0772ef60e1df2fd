import re
from dataclasses import replace

import pytest

from tunesift import UsageError
from tunesift.model.melody.viewpoints import VIEWPOINTS, viewpoint_named
from tunesift.readers.abc.tunebook import read_abc
from tunesift.readers.pattern import typed_pattern
from tunesift.readers.reading import ReadOptions


def melody(body, header="M:6/8\nL:1/8\nK:Edor"):
    return read_abc(f"X:1\n{header}\n{body}\n".encode(), ReadOptions()).tunes[0].melody


TUNE = replace(melody("B,|E2G z^A/B/B|[K:A]e6|]\nw:a ho-ly night_ di-vine"), phrases=(0, 3))
EXPECTED = {
    "interval": "+5 +3 +3 +1 0 +5",
    "duration-ratio": "2:1 1:2 1:2 1:1 2:1 6:1",
    "contour": "+ + + + 0 +",
    "diatonic-interval": "+4th +3rd +2nd +2nd 0 +4th",
    "scale-degree": "5 1 b3 #4 5 5 5",
    "duration": "1/2 1 1/2 1/4 1/4 1/2 3",
    "metric-position": "6 1 3 5 5.5 6 1",
    "metre": "6/8 6/8 6/8 6/8 6/8 6/8 6/8",
    "phrase-bar": "8 1 1 1 1 1 2",
    "key": "e-dorian e-dorian e-dorian e-dorian e-dorian e-dorian a-major",
    "pitch": "59 64 67 70 71 71 76",
    "step-leap": "+leap +leap +leap +step 0 +leap",
    "duration-contour": "longer shorter shorter equal longer longer",
    "beat-strength": "off strong off off off off strong",
    "phrase-place": "first inner last first inner inner last",
    "tune-place": "opening middle middle middle middle middle close",
    "notes-per-syllable": "1 1 1 2 2 1 1",
    "boundary": "word word syllable word within word syllable",
    "phrase-degree": "b3 5",
    "phrase-contour": "rising rising",
    "phrase-length": "3 4",
    "phrase-form": "A B",
    "interval+duration": "(+5 1) (+3 1/2) (+3 1/4) (+1 1/4) (0 1/2) (+5 3)",
}


@pytest.mark.parametrize("name", [*VIEWPOINTS, "interval+duration"])
def test_features_and_how_they_are_typed(name):
    viewpoint = viewpoint_named(name)
    features = viewpoint.features(TUNE)
    assert " ".join(features) == EXPECTED[name]
    assert all(re.fullmatch(viewpoint.form, feature) for feature in features)
    assert typed_pattern(EXPECTED[name], name) == (viewpoint, tuple(features))
    assert viewpoint.example(tuple(features))


def test_an_upbeat_after_a_repeat_sign_ends_its_bar():
    tune = melody("C|D3 E2:|F|G3 A3||B|c6|]")
    assert " ".join(viewpoint_named("metric-position").features(tune)) == "6 1 4 6 1 4 6 1 4 6 1"


def test_what_a_file_lacks_is_not_guessed():
    bare = melody("CDE", "K:none")
    lacking = {name for name, viewpoint in VIEWPOINTS.items() if viewpoint.features(bare) is None}
    assert lacking == {
        "scale-degree",
        "key",
        "metric-position",
        "metre",
        "phrase-bar",
        "beat-strength",
        "phrase-degree",
        "notes-per-syllable",
        "boundary",
    }
    assert viewpoint_named("interval+metre").features(bare) is None


def test_a_link_has_one_name_in_any_order():
    assert viewpoint_named("Duration Ratio + interval").name == "interval+duration-ratio"


@pytest.mark.parametrize(
    ("text", "name", "pattern"),
    [
        ("2, 1 ,−5,+0", "interval", ("+2", "+1", "-5", "0")),
        ("G4 A4 B♭4", "interval", ("+2", "+1")),
        ("[6:2;1:1]", "duration-ratio", ("3:1", "1:1")),
        ("[(2 1:1),(-1 3:1)]", "interval+duration-ratio", ("(+2 1:1)", "(-1 3:1)")),
    ],
)
def test_patterns_as_people_type_them(text, name, pattern):
    assert typed_pattern(text, None) == (viewpoint_named(name), pattern)


@pytest.mark.parametrize("text", ["", "[]", "up,down", "1.2", "3:0", "(1)"])
def test_what_is_no_pattern_is_refused(text):
    with pytest.raises(UsageError):
        typed_pattern(text, None)
