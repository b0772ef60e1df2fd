"""What length, variants, source or a control explains is no finding."""

import csv
import io
import random
from dataclasses import replace
from math import sin

import pytest

import tunesift
from support import experiments, meaningless, owl_api
from support.corpora import abc_tune, append_turtle, walk
from support.midi import write_midi
from support.running import column, run, run_json
from tunesift import InputError, UsageError
from tunesift.tasks.demo import corpus_folder


@pytest.fixture(scope="module")
def tunes():
    return tunesift.notes(corpus_folder("ryansMammoth")).tunes


def mined(folder, tunes, name="kb.ttl", **options):
    return tunesift.mine(experiments.stored(folder / name, tunes), by="genre", **options).findings


@pytest.fixture(scope="module")
def mixed(tunes, tmp_path_factory):
    """240 tunes with near-copies, whose real genres serve as a control and as formats."""
    rng = random.Random(0)
    some = [
        replace(t, source=str(experiments.genre_of(t) == "jig")) for t in rng.sample(tunes, 240)
    ]
    everything, original = meaningless.with_near_copies(some, rng)
    kb = experiments.stored(tmp_path_factory.mktemp("mixed") / "kb.ttl", everything)
    return meaningless.Relabelled(kb), original


@pytest.mark.slow
def test_labels_that_mean_nothing_seldom_give_a_finding(mixed):
    """The 200 runs together fail 91% of the time if the true rate is 10%, and 8% if it is the
    promised 5%. One case's 40 runs alone fail 84% of the time if its rate is 20%."""
    cases = "shuffled", "families", "rival", "length", "source"
    counts = {case: runs_with_findings(mixed, case) for case in cases}
    assert sum(default for default, _ in counts.values()) <= 14, counts
    assert all(default <= 5 and naive >= 3 for default, naive in counts.values()), counts


def runs_with_findings(mixed, case):
    """How many of 40 runs have a finding, and how many of 8 that do not allow for the case."""
    (stored, original), rng = mixed, random.Random(1)
    genre, tunes = (
        stored.workspace.dimension("genre"),
        [*map(stored.workspace.tunes.__getitem__, original)],
    )
    genre = replace(genre, members={t: genre.members[t] for t in original if t in genre.members})
    dealt, settings, naive = {
        "shuffled": (lambda: meaningless.shuffled(genre, rng), {}, {"correction": "none"}),
        "families": (lambda: meaningless.by_family(genre, rng, original), {}, {"family": "none"}),
        "rival": (
            lambda: meaningless.by_group(
                "", {t: min(own) for t, own in genre.members.items()}, rng
            ),
            {"ignore": ()},
            {},
        ),
        "length": (
            lambda: meaningless.by_length("", {t.id: len(t.melody) for t in tunes}, rng),
            {},
            {"ignore": ("genre", "length")},
        ),
        "source": (
            lambda: meaningless.by_group("", {t.id: t.source for t in tunes}, rng),
            {},
            {"ignore": ("genre", "length", "source")},
        ),
    }[case]

    def runs_with_a_finding(count, settings):
        pairs = ([replace(dealt(), name=name) for name in "ab"] for _ in range(count))
        quick = {"max_length": 4, "permutations": 199}
        # The real labels are no rival unless they are the case, or they would make it stricter.
        quick["ignore"] = ("artist", "place", *settings.get("ignore", ("genre",)))
        runs = (stored.shown(pair, seed=n, **settings | quick) for n, pair in enumerate(pairs))
        # A finding that is worded as the class's or its rival's is no false one.
        return sum(any(settings is naive or not f.confounded_with for f in own) for own in runs)

    return runs_with_a_finding(40, settings), runs_with_a_finding(8, naive)


@pytest.mark.slow
def test_a_class_of_short_tunes_cannot_be_told_from_its_length(tmp_path, tunes, caplog):
    def of_cut(findings):
        return [f for f in findings if f.class_label == "cut"]

    assert of_cut(mined(tmp_path, experiments.cut_fifth(tunes, 0))) == []
    assert "of the genre cut: it coincides" in caplog.text
    assert "--ignore length" in caplog.text
    assert (
        len(of_cut(tunesift.mine(tmp_path / "kb.ttl", by="genre", ignore="length").findings)) > 10
    )


def test_a_book_that_leaves_out_repeats_favours_nothing(tmp_path, tunes):
    def once_through(tune):
        pitches = tuple(tune.melody.written_pitches())
        count = len(pitches)
        return replace(
            tune, melody=type(tune.melody)(pitches, tuple(range(count)), (1,) * count, 2)
        )

    books = [
        experiments.with_genre(once_through(tune) if number % 2 else tune, "ab"[number % 2])
        for number, tune in enumerate(tunes)
    ]
    assert mined(tmp_path, books, viewpoint="interval") == []


def test_twelve_copies_are_one_witness(tmp_path, tunes):
    assert mined(tmp_path, experiments.with_copies(tunes, 0)) == []
    kb = tmp_path / "kb.ttl"
    assert len(column(kb, "SELECT ?t { ?f a ts:TuneFamily ; ts:hasMember :tune_copy-0, ?t }")) >= 13
    once = tunesift.info(kb).runs[0]
    each = tunesift.mine(kb, by="genre", family="None").runs[0]
    assert once.units + 12 <= each.units == each.population


def test_a_collection_that_is_stored_twice_gives_the_same_evidence(tmp_path, tunes):
    def evidence(findings):
        return {(f.class_label, f.pattern, f.p_adjusted, f.odds_low, f.caveats) for f in findings}

    some = tunes[::3]
    twice = [*some, *(replace(tune, id=f"again-{tune.id}") for tune in some)]
    once = evidence(mined(tmp_path, some, ignore="artist"))
    assert len(once) > 5
    assert evidence(mined(tmp_path, twice, "twice.ttl", ignore="artist")) == once


def test_true_motifs_are_found(tmp_path, tunes):
    findings = mined(tmp_path, experiments.with_planted_motifs(tunes, 0))
    shown = {(f.verdict, f.class_label, f.pattern) for f in findings if not f.caveats}
    assert shown >= {("favours", "jig", ("+13",)), ("avoids", "reel", ("+18",))}


def test_the_users_own_families_count_once(tmp_path):
    """The reels' leap is in one family, whose members are otherwise unlike."""
    rng, book = random.Random(0), []
    for number in range(120):
        is_related = number < 40 and number % 2
        notes = " ".join(walk(rng, 40)) + (" c C" if is_related else " c B")
        book.append(abc_tune(number, notes, R=["jig", "reel"][number % 2], G="one" * is_related))
    (tmp_path / "t.abc").write_text("".join(book))
    kb = tmp_path / "kb.ttl"
    tunesift.add(kb, tmp_path / "t.abc", label="group")
    assert ("-12",) in {f.pattern for f in tunesift.mine(kb).findings}
    result = tunesift.mine(kb, family="Group")
    assert (result.findings, result.runs[0].units) == ([], 101)
    assert {row.verdict for row in tunesift.find(kb, "-12", family="group").classes} == {"unclear"}
    assert tunesift.info(kb).runs == result.runs
    append_turtle(kb, ":tune_t-0 :has_group :label_group_one .")
    assert tunesift.info(kb).runs == []
    with pytest.raises(UsageError, match="leave out --family"):
        tunesift.mine(kb, family="group", correction="none")


@pytest.mark.slow
def test_abc_against_its_own_midi_cannot_be_told_from_the_format(tmp_path, tunes):
    for tune in (some := tunes[:80]):
        write_midi(tmp_path / "midi" / f"{tune.id}.mid", tune.melody)
    kb = tmp_path / "kb.ttl"
    tunesift.add(kb, [tmp_path / "midi", *(tune.file for tune in some)], label="folder")
    done = run("mine", kb, "--by", "folder")
    assert (done.returncode, done.stdout) == (0, "")
    assert "with a file format" in done.stderr
    assert "--ignore source" in done.stderr
    assert tunesift.info(kb).runs[0].units <= 80
    assert {row.verdict for row in tunesift.find(kb, "+2", by="folder").classes} == {
        "cannot be told"
    }
    assert "file format" in tunesift.report(kb, out=tmp_path / "site").read_text("utf-8")
    knowing = run("mine", kb, "--by", "folder", "--ignore", "source").stderr
    assert "coincide" not in knowing
    assert "cannot rule out that a difference is due to file format" in knowing


def test_playing_off_the_beat_leaves_the_rhythm_viewpoints(tmp_path, tunes, caplog):
    for number, tune in enumerate(tunes[:60]):
        if number % 2:
            write_midi(
                tmp_path / "free" / f"{number}.mid",
                tune.melody,
                lambda t: 1.13 * t + 0.3 * sin(t / 2),
            )
        else:
            write_midi(tmp_path / "strict" / f"{number}.mid", tune.melody)
    kb = tmp_path / "kb.ttl"
    tunesift.add(kb, [tmp_path / "free", tmp_path / "strict"], label="folder")
    runs = tunesift.mine(
        kb, by="folder", viewpoint=["interval", "duration-ratio", "interval+duration"]
    ).runs
    assert [(own.left_out, own.findings) for own in runs] == [(0, ()), (30, ()), (30, ())]
    tunesift.remove(kb, [str(number) for number in range(0, 60, 2)])
    (tmp_path / "s.csv").write_text(
        "id,genre\n" + "".join(f"{n},g{n % 4}\n" for n in range(1, 60, 2))
    )
    tunesift.add(kb, labels=tmp_path / "s.csv")
    assert [own.viewpoint for own in tunesift.mine(kb).runs] == ["interval"]
    assert "Not mined: duration-ratio needs timing that follows" in caplog.text
    with pytest.raises(InputError, match="needs timing"):
        tunesift.mine(kb, viewpoint="duration")


@pytest.fixture
def regions(tmp_path):
    """Most reels are from the North. [+12] marks the North, [-12] reels everywhere, and [+17] the
    reels of the East alone. [-17] is commoner in reels everywhere, yet commoner in jigs overall."""
    rng, book = random.Random(0), []
    for number in range(900):
        place = ["North", "South", "East"][number % 3]
        is_reel = rng.random() < {"North": 0.85, "South": 0.15, "East": 0.5}[place]
        chances = {
            "c c'": 0.9 * (place == "North"),
            "c C": 0.7 if is_reel else 0.1,
            "C f": 0.9 if is_reel and place == "East" else 0.05,
            "f C": {"North": 0.0, "South": 0.78, "East": 0.3}[place] + 0.22 * is_reel,
        }
        # Steps of at most a fifth lead into and out of each leap.
        leaps = [
            f"G {leap if rng.random() < chance else 'G G'} A" for leap, chance in chances.items()
        ]
        notes = " ".join([*walk(rng, 60), "A", *leaps])
        book.append(abc_tune(number, notes, R="reel" if is_reel else "jig", O=place))
    (tmp_path / "t.abc").write_text("".join(book))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "t.abc")
    return tmp_path / "kb.ttl"


CONTROLLED = ("--by", "genre", "--viewpoint", "interval", "--control", "place", "--max-length", "2")


@pytest.mark.slow
def test_a_control_removes_its_own_motif_and_tables_the_others_by_group(regions, tmp_path):
    options = {"by": "genre", "viewpoint": "interval", "max_length": 2}
    assert ("+12",) in {f.pattern for f in tunesift.mine(regions, **options).findings}
    result = tunesift.mine(regions, control="place", **options)
    found = {
        f.notation: f for f in result.findings if (f.class_label, f.kind) == ("reel", "pattern")
    }
    assert "[+12]" not in found
    assert (found["[-12]"].controls[0].tally, found["[-12]"].notes) == ("3 of 3", [])
    assert found["[+17]"].notes == ["rests on one place: East"]
    assert found["[-17]"].notes == ["only among comparable tunes"]
    assert found["[-17]"].odds_low > 1
    sparql = "SELECT (COUNT(*) AS ?n) {{ ?t a :Tunes_genre_reel, :Tunes_place_{}, :TuneWith_interval_down12 }}"
    for group in found["[-12]"].controls[0].groups:
        assert column(regions, sparql.format(group.name.lower())) == [group.in_class]
    rows = tunesift.query(regions, "by-group", where={"class": "reel", "pattern": "[-12]"}).rows
    assert {r["group"]: r["in_class"] for r in rows} == {
        g.name: g.in_class for g in found["[-12]"].controls[0].groups
    }
    assert tunesift.info(regions).runs == result.runs
    assert owl_api.dl_violations(regions) == tunesift.validate(regions) == []
    site = tunesift.report(regions, out=tmp_path / "site").parent
    page = (site / "findings" / "example_genre_reel_interval_up17.html").read_text("utf-8")
    assert "rests on one place: East" in page
    assert '<th scope="row">South</th>' in page
    append_turtle(regions, ":tune_t-1 ts:hasPlace :label_place_north .")
    assert tunesift.info(regions).runs == []


def test_every_format_gives_the_groups(regions):
    for output in ("table", "latex"):
        text = run("mine", regions, *CONTROLLED, "--format", output).stdout
        assert all(
            words in text for words in ("3 of 3", "rests on one place: East", "South", "ratio (95")
        )
    record = run_json("mine", regions, *CONTROLLED)[0]
    assert sum(group["in_class"] for group in record["controls"][0]["groups"]) <= record["in_class"]
    row = next(
        csv.DictReader(io.StringIO(run("mine", regions, *CONTROLLED, "--format", "csv").stdout))
    )
    assert row["controls"].startswith("place: ")


def test_find_takes_a_control_and_prints_its_classes_first(regions):
    def of_reels(pattern, **options):
        return next(
            c
            for c in tunesift.find(regions, pattern, by="genre", **options).classes
            if c.label == "reel"
        )

    assert (of_reels("+12").verdict, of_reels("+12", control="place").verdict) == (
        "favours",
        "unclear",
    )
    leap = of_reels("-12", control="place")
    mined = tunesift.mine(regions, by="genre", viewpoint="interval", control="place", max_length=1)
    (same,) = [f for f in mined.findings if (f.class_label, f.notation) == ("reel", "[-12]")]
    assert (leap.odds_low, leap.p, leap.controls) == (
        pytest.approx(same.odds_low),
        same.p,
        same.controls,
    )
    text = run("find", regions, "-12", "--by", "genre", "--control", "place").stdout
    assert text.index("favours") < text.index("East") < text.index("Where it occurs")
    with pytest.raises(UsageError, match="another dimension"):
        tunesift.find(regions, "-12", by="place", control="place")


def test_a_class_that_is_a_controls_group_is_named(small, caplog):
    tunesift.add(small, label="metre")
    assert not [
        f
        for f in tunesift.mine(small, by="genre", control="metre").findings
        if f.class_label == "Reel"
    ]
    assert "genre Reel: it coincides, wholly or nearly, with classes of metre" in caplog.text
    assert "Leave out --control metre" in caplog.text


@pytest.mark.slow
def test_a_class_that_a_user_defines_makes_nothing_uneven(ryans, ryans_copy):
    def of_jigs(result):
        return {
            (f.pattern, f.caveats)
            for f in result.findings
            if f.class_label == "Jig family" and f.p < 1e-15
        }

    families = " ".join(
        f":Tunes_genre_{name}-family" for name in ("reel", "hornpipe", "strathspey")
    )
    append_turtle(
        ryans_copy,
        f":Duple a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:unionOf ({families}) ] .",
    )
    assert of_jigs(tunesift.mine(ryans_copy, by="genre")) == of_jigs(ryans.mined)
