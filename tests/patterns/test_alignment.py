"""The measure of similarity, against plain dynamic programming."""

import random
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

import tunesift
from support.variants import NOTES, abc, book, varied, walk
from tunesift.model.melody.fragment import Fragment
from tunesift.model.melody.melody import Melody
from tunesift.patterns.alignment import best_alignment, neighbours
from tunesift.patterns.alignment.columns import alignment_of
from tunesift.patterns.alignment.family_groups import grouped
from tunesift.patterns.alignment.fragments import PitchIndex, best_fits
from tunesift.patterns.alignment.lines import FINE, lines_of
from tunesift.patterns.alignment.repertoire import Repertoire
from tunesift.tasks.demo import corpus_folder


def read(folder, texts):
    (folder / "book.abc").write_text("".join(texts))
    return tunesift.notes(folder / "book.abc").tunes


def note_score(one, other, shift):
    semitones = abs((one[0] - other[0]) // FINE - shift)
    context = sum(abs(a - b) for a, b in zip(one[1:4], other[1:4], strict=True))
    in_run = one[4] == other[4] or one[5] == other[5]
    return (
        32 - min(4 * semitones + 11 * bool(semitones), 64) - (context // 8 if in_run else context)
    )


def gap(length, is_outer):
    return 20 + (6 if is_outer else 11) * length


def plain_score(ours, theirs, shift):
    """Every length of every gap is tried."""

    @cache
    def best(a, b):
        options = [best(a - n, b) - gap(n, b in (0, len(theirs))) for n in range(1, a + 1)]
        options += [best(a, b - n) - gap(n, a in (0, len(ours))) for n in range(1, b + 1)]
        if a and b:
            options.append(best(a - 1, b - 1) + note_score(ours[a - 1], theirs[b - 1], shift))
        return max(options, default=0)

    return best(len(ours), len(theirs))


def as_similarity(score, ours, theirs):
    return (score / (32 * (len(ours) * len(theirs)) ** 0.5) + 0.4) / 1.4


@pytest.fixture
def short_tunes(tmp_path):
    rng, originals = random.Random(1), []
    for _ in range(20):
        own = walk(rng, rng.randint(4, 20))
        originals += [own, varied(rng, own, 2)[rng.randrange(3) :] + walk(rng, 3)]
    return read(tmp_path, (abc(n, own, bar=rng.choice([6, 8])) for n, own in enumerate(originals)))


def test_scores_are_those_of_plain_dynamic_programming(short_tunes):
    lines = lines_of(tune.melody for tune in short_tunes)
    first, second = np.divmod(np.arange(6 * len(lines)), len(lines))
    found, shifts = best_alignment.aligned(lines, first, second)
    for a, b, similarity, shift in zip(first, second, found, shifts.tolist(), strict=True):
        ours, theirs = (lines.notes_of(n).T.tolist() for n in (a, b))
        assert similarity == pytest.approx(
            as_similarity(plain_score(ours, theirs, shift), ours, theirs)
        )
    assert best_alignment.similarities(lines, second, first) == pytest.approx(found)


def test_the_shown_alignment_is_the_one_that_was_scored(short_tunes):
    for pair in pairwise(short_tunes):
        lines = lines_of(tune.melody for tune in pair)
        (similarity,), (shift,) = best_alignment.aligned(lines, np.array([0]), np.array([1]))
        ours, theirs = (lines.notes_of(n).T.tolist() for n in (0, 1))
        rows = [tune.notes for tune in alignment_of(pair, keeps_order=True).tunes]
        total, a, b, last = 0, 0, 0, None
        for one, other in zip(*rows, strict=True):
            if one and other:
                total += note_score(ours[a], theirs[b], shift)
            else:
                is_outer = b in (0, len(theirs)) if one else a in (0, len(ours))
                total -= gap(1, is_outer) - 20 * (last == (bool(one), bool(other)))
            a, b, last = a + bool(one), b + bool(other), (bool(one), bool(other))
        assert as_similarity(total, ours, theirs) == pytest.approx(similarity)


@pytest.mark.parametrize(
    "setting",
    [
        {"key": "C transpose=5"},
        {"metre": "2/4", "unit": "1/16"},
        {"metre": "6/8", "bar": 6},
        {"repeat": True},
    ],
)
def test_a_tune_stays_itself_in_another_key_metre_or_unit_and_with_repeats(tmp_path, setting):
    for places in book(families=0, singles=5).values():
        tunes = read(tmp_path, [abc("a", places), abc("b", places, **setting)])
        assert alignment_of(tunes, keeps_order=True).tunes[1].similarity > 0.9


def grouping(tunes):
    known = Repertoire.of({tune.title: tune.melody for tune in tunes})
    families = grouped(known.lines, known.chance, neighbours.neighbours_in(known.lines)).family
    return {title: families[row] for title, row in known.rows.items()}


def test_the_index_finds_the_families_that_every_pair_gives(tmp_path, monkeypatch):
    tunes, rng = book(families=30, singles=200), random.Random(0)
    tunes |= {f"f0-copy{n}": varied(rng, tunes["f0-0"], 3) for n in range(150)}
    tunes |= {f"f0-other{n}": varied(rng, tunes["f0-2"], 2) for n in range(30)}
    tunes = read(tmp_path, (abc(*pair) for pair in tunes.items()))
    whole = grouping(tunes)
    monkeypatch.setattr(neighbours, "_ALL_PAIRS_TUNES", 50)
    assert grouping(tunes) == whole
    sources = {(title.partition("-")[0], first) for title, first in whole.items()}
    assert 225 <= len(set(whole.values())) <= len(sources) <= 235  # Of 230.
    assert len({first for source, first in sources if source == "f0"}) == 1


def test_a_chain_of_variants_does_not_join_its_unrelated_ends(tmp_path):
    rng = random.Random(0)
    start, end = walk(rng), walk(rng)
    chain = {f"link{n}": end[:n] + start[n:] for n in range(0, 49, 6)}
    found = grouping(
        read(tmp_path, (abc(*p) for p in (book(families=0, singles=100) | chain).items()))
    )
    assert found["link0"] == found["link6"] != found["link48"]


@pytest.mark.parametrize("scale", [[0, 1, 3], [0, 2], range(len(NOTES))])
def test_unrelated_tunes_of_few_intervals_are_seldom_close(tmp_path, scale):
    rng = random.Random(0)
    tunes = read(tmp_path, (abc(n, rng.choices(scale, k=rng.randint(24, 60))) for n in range(300)))
    assert len(set(grouping(tunes).values())) >= 294
    known = Repertoire.of({tune.title: tune.melody for tune in tunes})
    chances = [
        known.nearest(row, [*known.rows.keys() - {t}], 1)[0].chance for t, row in known.rows.items()
    ]
    assert np.mean(np.array(chances) <= 0.05) <= 0.1


def chance_of_first_two(melodies):
    known = Repertoire.of({str(n): melody for n, melody in enumerate(melodies)})
    return known.nearest(known.rows["0"], ["1"], 1)[0].chance


@pytest.mark.parametrize("size", [2, 3, 6, 30])
def test_tunes_of_a_few_notes_do_not_change_the_others_chances(tmp_path, size):
    rng = random.Random(size)
    tunes = [*(walk(rng) for _ in range(size)), [0], [0, 1, 2]]
    *whole, one, three = (t.melody for t in read(tmp_path, map(abc, range(99), tunes)))
    assert chance_of_first_two([*whole, one, three]) == pytest.approx(chance_of_first_two(whole))
    assert chance_of_first_two([one, three]) > 0.05


def test_a_chance_among_three_tunes_hardly_depends_on_the_third():
    files = sorted(corpus_folder("ryansMammoth").glob("*.abc"))[::80]
    one, other, *thirds = (tune.melody for tune in tunesift.notes(files).tunes)
    chances = []
    for third in thirds:
        known = Repertoire.of({"a": one, "b": other, "c": third})
        chances += known.chances(known.rows_of("a"), known.rows_of("b"), np.array([0.35])).tolist()
    assert max(chances) < 3 * min(chances)


def test_a_few_unrelated_tunes_of_few_intervals_are_not_close(tmp_path):
    rng = random.Random(0)
    tunes = read(tmp_path, (abc(n, rng.choices([0, 1, 3], k=48)) for n in range(6)))
    assert chance_of_first_two(tune.melody for tune in tunes) > 0.05
    assert len(set(grouping(tunes).values())) == 6


def plain_fit(query, pitches):
    costs = {
        (1, 1): 0,
        (2, 2): 3,
        (2, 1): 4,
        (1, 2): 6,
        (3, 3): 7,
        (3, 2): 9,
        (2, 3): 9,
        (1, 3): 11,
    }

    @cache
    def best(a, b):
        options = [8, best(a - 1, b - 1) - 5] if a and b else [8]
        for (back, on), cost in costs.items():
            if back <= a and on <= b and query[a] - query[a - back] == pitches[b] - pitches[b - on]:
                options.append(best(a - back, b - on) + 8 - cost)
        return max(options)

    return max(best(a, b) for a in range(len(query)) for b in range(len(pitches))) / 8 / len(query)


def test_a_search_scores_each_tune_as_plain_code_does(monkeypatch):
    monkeypatch.setattr("tunesift.patterns.alignment.fragments._BLOCK", 100)
    rng = random.Random(0)
    pitches = [tuple(rng.choices(range(60, 67), k=rng.randint(1, 30))) for _ in range(40)]
    melodies = {
        str(n): Melody(p, tuple(range(len(p))), (1,) * len(p), 1) for n, p in enumerate(pitches)
    }
    for size in (3, 7, 12, 20):
        query = tuple(rng.choices(range(70, 77), k=size))
        fits = best_fits(PitchIndex.of(melodies), melodies, [Fragment(query)], 40)
        expected = {t: plain_fit(query, melody.pitches) for t, melody in melodies.items()}
        assert {fit.id: fit.score for fit in fits} == {
            t: s for t, s in expected.items() if s > 1 / size
        }
        for fit in fits:
            assert all(a < c and b < d for (a, b), (c, d) in pairwise(fit.pairs))
            assert fit.score <= len(fit.pairs) / size
