import random
import re

import pytest

from tunesift.model.melody.lineages import lineages
from tunesift.model.melody.lyrics import SYLLABLE, UNSUNG, WITHIN, WORD
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoint import POSITIONS
from tunesift.model.melody.viewpoints import viewpoint_named

OF_NOTES = ("interval", "contour", "duration", "scale-degree", "interval+duration", "pitch")
OF_PHRASES = ("phrase-length", "phrase-degree", "phrase-contour")


def random_boundaries(rng, size):
    last = UNSUNG
    for _ in range(size):
        yield (
            last := rng.choice([UNSUNG, WORD, *([] if last == UNSUNG else [WITHIN, SYLLABLE] * 2)])
        )


def random_melody(rng):
    """Some have no tonic or no beat, and some phrases have one note."""
    size = rng.randint(1, 12)
    return Melody(
        tuple(rng.choices([60, 62, 64], k=size)),
        tuple(range(0, 2 * size, 2)),
        tuple(rng.choices([1, 2], k=size)),
        2,
        is_off_beat=rng.random() < 0.2,
        phrases=(0, *(note for note in range(1, size) if rng.random() < 0.3)),
        given_tonic=rng.choice([0, 0, 0, None]),
        boundaries=tuple(random_boundaries(rng, size)) if rng.random() < 0.8 else (),
    )


def events_of(melody, names):
    """For each note or phrase, its notes and the set of its viewpoints and features."""
    spans = [range(n, n + 1) for n in range(len(melody))]
    events = [(own, set()) for own in (melody.phrase_notes() if names == OF_PHRASES else spans)]
    for name in names:
        features = viewpoint_named(name).features(melody) or ()
        for (_, has), feature in zip(reversed(events), reversed(features), strict=False):
            has.add((name, feature))
    return events


def random_pattern(rng, melodies, names):
    """Cut from a tune, so that it often occurs. A third are plain."""
    events = [sorted(has) for _, has in events_of(rng.choice(melodies), names)]
    start = rng.randrange(len(events))
    events = events[start : start + rng.randint(1, 4)]
    steps = [tuple(rng.sample(has, min(len(has), rng.randint(0, 2)))) for has in events]
    if rng.random() < 1 / 3 or not any(steps):
        name = rng.choice(events[0])[0]
        steps = [((name, dict(has)[name]),) for has in events]
    at = rng.choice(["", "", *(POSITIONS[:2] if names == OF_PHRASES else POSITIONS)])
    is_plain = {len(step) for step in steps} == {1} and len({step[0][0] for step in steps}) == 1
    return Pattern(tuple(steps), at, "" if is_plain else "mixed")


def brute_force(pattern, melody, names):
    events = events_of(melody, names)
    stretches = melody.phrase_notes() if "phrase" in pattern.at else [range(len(melody))]
    if "word" in pattern.at:
        signs = "".join({WORD: "w", UNSUNG: " "}.get(own, "-") for own in melody.boundaries)
        stretches = [range(*word.span()) for word in re.finditer("w-*", signs)]
    for start in range(len(events) - len(pattern) + 1):
        laid = list(zip(events[start:], pattern.steps, strict=False))
        if all(has >= set(step) for (_, has), step in laid):
            fixed = next(step for step in pattern.steps if step)
            first = laid[0][0][0].start - max(viewpoint_named(n).notes_before for n, _ in fixed)
            stop = laid[-1][0][0].stop
            for stretch in stretches:
                touches = {"": True, "start": first == stretch.start, "end": stop == stretch.stop}
                is_inside = stretch.start <= first and stop <= stretch.stop
                if is_inside and touches[pattern.at.split("-")[-1]]:
                    yield range(first, stop)


@pytest.mark.parametrize("names", [OF_NOTES, OF_PHRASES])
@pytest.mark.parametrize("seed", range(3))
def test_open_mixed_and_anchored_patterns_match_as_brute_force_does(seed, names):
    rng = random.Random(seed)
    melodies = {str(number): random_melody(rng) for number in range(20)}
    patterns = [random_pattern(rng, list(melodies.values()), names) for _ in range(120)]
    matcher, kinds, implied = Matcher.of_melodies(melodies), set(), lineages(patterns)
    assert sum(map(len, implied.values())) > 1.5 * len(implied)
    for pattern, row in zip(patterns, matcher.having(patterns).toarray(), strict=True):
        expected = [list(brute_force(pattern, melody, names)) for melody in melodies.values()]
        starts = matcher.occurrences(pattern)
        found = [[pattern.notes(m, s) for s in starts.get(t, ())] for t, m in melodies.items()]
        assert found == expected, pattern
        assert row.tolist() == list(map(bool, expected)), pattern
        for wider in implied[pattern]:
            assert matcher.occurrences(wider).keys() >= starts.keys(), (pattern, wider)
        if starts:
            kinds |= {(len(step), bool(pattern.at)) for step in pattern.steps}
    assert len(kinds) == 6


def test_a_pattern_implies_its_runs_and_keeps_its_anchor_only_at_that_end():
    texts = ("[+2,+1,0]", "[+2,+1]", "[+1,0]", "[+1]", "[+2,0]")
    anywhere = [Pattern.stored("interval", text) for text in texts]
    at_end = [Pattern.stored("interval at end", text) for text in texts]
    implied = lineages([*anywhere, *at_end, Pattern.stored("contour", "[-]")])
    assert implied[anywhere[0]] == anywhere[:4]
    assert implied[at_end[0]] == [*anywhere[:4], at_end[0], at_end[2]]


def test_what_a_pattern_is_called():
    pattern = Pattern.stored("scale-degree from final at phrase-end", "[b3,1]")
    assert pattern.name == "scale-degree from final at phrase-end [b3,1]"
    assert pattern.stem == "scale-degree-from-final-at-phrase-end_b3_1"
    assert pattern.words == "degrees ♭3–1, counted from the last note, at the end of a phrase"


def test_what_a_mixed_pattern_is_called():
    text = "[duration-contour=longer,*,(scale-degree=1 phrase-place=last)]"
    pattern = Pattern.stored("mixed", text)
    assert (pattern.text, pattern.needs) == (
        text,
        ("a key or a tonic", "timing that follows a beat"),
    )
    assert pattern.stem == "mixed_duration-contour-longer_any_scale-degree-1-and-phrase-place-last"
    assert (
        pattern.words
        == "a note longer than the one before, any note, then the tonic at a phrase's end"
    )


def test_a_contour_asks_less_than_its_interval_and_a_gap_nothing():
    plain = Pattern.stored("interval", "[+2,+7,-2]")
    texts = (
        "[interval=+2,*,step-leap=-step]",
        "[contour=+,*,contour=-]",
        "[contour=+,*,contour=+]",
    )
    mixed = [Pattern.stored("mixed", text) for text in texts]
    assert lineages([plain, *mixed])[plain] == [plain, *mixed[:2]]
