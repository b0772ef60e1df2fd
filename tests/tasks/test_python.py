"""The functions as they are used from a notebook: types, DataFrames and music21."""

import inspect
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import music21
import numpy as np
import pandas
import pytest
from music21 import chord, converter, instrument, key, metadata, meter, note, stream

import tunesift
from support.corpora import abc_tune, append_turtle, write_book
from support.midi import write_free_and_strict
from support.running import read_one, run, run_json
from support.sounds import write_archive
from tunesift import InputError, UsageError
from tunesift.support.type_checks import checked

ROOT = Path(__file__).parents[2]
CORPUS = Path(music21.__file__).parent / "corpus"
FUNCTIONS = [name for name in tunesift.__all__ if name.islower()]


def fit(hint, value):
    """What a function with this annotation is handed."""

    def take(given: hint):
        return given

    return checked(take)(value)


def kinds_in(hint):
    choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    return {get_origin(choice) or choice for choice in choices}


def wrong_values(hint):
    kinds = kinds_in(hint)
    by_kind = {str: "5", bool: True, float: 1.5, type(None): None, os.PathLike: Path("x")}
    values = [object(), b"x", [object()], {"a": object()}, {1: "a"}, 1j, np.array([[1j]])]
    values += [value for kind, value in by_kind.items() if kind not in kinds]
    return values + [7] * (not kinds & {int, float})


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_refuses_wrong_types(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function = getattr(tunesift, name)
    parameters, hints = inspect.signature(function).parameters, get_type_hints(function)
    required = {p.name: "x" for p in parameters.values() if p.default is p.empty}
    for parameter in parameters.values():
        if parameter.default is not parameter.empty:
            assert fit(hints[parameter.name], parameter.default) in (parameter.default, [])
        for value in wrong_values(hints[parameter.name]):
            message = rf"{name}\(\): `{parameter.name}` takes .+; it was given .+"
            with pytest.raises(UsageError, match=message):
                function(**required | {parameter.name: value})
    for missing in required:
        with pytest.raises(UsageError, match=f"missing a required .*argument: '{missing}'"):
            function(**{other: "x" for other in required if other != missing})
    with pytest.raises(UsageError, match="there is no parameter `colour`"):
        function(**required, colour="red")
    with pytest.raises(UsageError, match="too many positional"):
        function(*["x"] * 9)
    assert list(tmp_path.iterdir()) == []


WHERE = Mapping[str, str | Iterable[str]] | str | Iterable[str] | None


@pytest.mark.parametrize(
    ("hint", "value", "expected"),
    [
        (int, np.int64(3), 3),
        (int, np.array(3), 3),
        (float, 3, 3),
        (float, np.float32(0.5), 0.5),
        (float, Fraction(1, 2), 0.5),
        (bool, np.True_, True),
        (str, np.str_("a"), "a"),
        (Any, {1: 2}, {1: 2}),
        (str | Iterable[str | float], "abc", "abc"),
        (str | Iterable[str | float], np.array([2, -1]), [2, -1]),
        (Iterable[str], pandas.Series(["a", "b"], index=[5, 3]), ["a", "b"]),
        (Sequence[int], range(2), [0, 1]),
        (Iterable[int] | Iterable[str], iter("ab"), ["a", "b"]),
        (WHERE, {"a": iter("xy"), "b": "z"}, {"a": ["x", "y"], "b": "z"}),
        (Callable[[str], None], print, print),
    ],
)
def test_values_arrive_as_pythons_own(hint, value, expected):
    assert repr(fit(hint, value)) == repr(expected)


@pytest.mark.parametrize(
    ("hint", "value", "message"),
    [
        (int, True, "takes a whole number; it was given the bool True"),
        (int | None, 2.0, "takes a whole number or None; it was given the float 2.0"),
        (Iterable[str], "abc", "takes a list of strings; it was given the str 'abc'"),
        (Iterable[str], pandas.Series(["a", None]), "it was given a Series that holds"),
        (Iterable[str], pandas.DataFrame({"a": [1]}), "it was given a DataFrame"),
        (Sequence[str], {"a"}, "it was given the set {'a'}"),
        (WHERE, {"a": [1]}, "it was given a dict that holds a list that holds the int 1"),
        (Callable[[str], None], lambda: None, "takes a function of (a string)"),
    ],
)
def test_the_error_says_what_is_allowed_and_what_was_given(hint, value, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        fit(hint, value)


def test_a_checked_function_is_still_itself():
    function = tunesift.suspects
    assert inspect.signature(function).parameters["top"].default is None
    assert function.__doc__ == inspect.unwrap(function).__doc__
    assert pickle.loads(pickle.dumps(function)) is function
    with pytest.raises(UsageError, match="did you mean `top`"):
        function("kb.ttl", tops=3)


def test_files_need_neither_pandas_nor_music21(small):
    program = (
        "import sys, tunesift; assert 'tunesift.support.type_checks' not in sys.modules;"
        "tunesift.add('kb.ttl', ['tunes.abc']); tunesift.notes('kb.ttl');"
        "print({'pandas', 'music21'} & {*sys.modules})"
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=small.parent, text=True)
    assert output.strip() == "set()"


def test_help_does_not_import_the_type_checks():
    command = [sys.executable, "-X", "importtime", "-m", "tunesift", "mine", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "tunesift.errors" in imports
    assert "type_checks" not in imports


def test_a_signature_that_is_set_counts_in_place_of_the_written_one():
    def declared(kb: str, *, top: int = 3): ...

    def take(kb, **options):
        return options

    take.__signature__, take.__annotations__ = inspect.signature(declared), declared.__annotations__
    assert repr(checked(take)("kb", top=np.int8(2))) == "{'top': 2}"
    for wrong, message in (({"top": "2"}, "takes a whole number"), ({"tops": 2}, "no parameter")):
        with pytest.raises(UsageError, match=message):
            checked(take)("kb", **wrong)


def assert_like_json(result, *command):
    frame, records = result.to_dataframe(), run_json(*command)
    assert (list(frame.columns), len(frame)) == (list(records[0]), len(records))


def test_dataframes_have_the_columns_of_the_json(small):
    book, graph = small.with_name("tunes.abc"), ROOT / "tests" / "linking" / "outside.ttl"
    assert_like_json(tunesift.add(small, book), "add", small, book)
    assert_like_json(tunesift.notes(book), "notes", book)
    assert_like_json(tunesift.similar(small, "tunes-1"), "similar", small, "tunes-1")
    assert_like_json(tunesift.suspects(small, top=3), "suspects", small, "--top", 3)
    assert_like_json(tunesift.classify(small, book), "classify", small, book)
    assert_like_json(tunesift.evaluate_classifier(small), "classify", small, "--evaluate")
    copy = small.with_name("copy.ttl")
    copy.write_bytes(small.read_bytes())
    changes = tunesift.label(small, "tunes-1", {"genre": "Reel"})
    assert_like_json(changes, "label", copy, "tunes-1", "genre=Reel")
    assert_like_json(tunesift.rerun(small), "rerun", copy)
    assert_like_json(tunesift.link(small, graph=graph), "link", copy, "--graph", graph)
    removed = tunesift.remove(small, "tunes-2").to_dataframe()
    assert removed.to_dict("records") == [{"id": "tunes-2", "outcome": "removed"}]
    assert isinstance(changes, list)
    assert pickle.loads(pickle.dumps(changes)).to_dataframe().equals(changes.to_dataframe())


@pytest.mark.slow
def test_dataframes_of_recordings_have_the_columns_of_the_json(tmp_path):
    kb, folder = tmp_path / "kb.ttl", write_archive(tmp_path / "archive")
    tunesift.add(kb, folder, labels=pandas.read_csv(folder / "labels.csv"))
    clip, linear = folder / "Air0.wav", ("--kernel", "linear")
    assert_like_json(tunesift.style_train(kb, kernel="linear"), "style", "train", kb, *linear)
    assert_like_json(tunesift.style_update(kb), "style", "update", kb)
    assert_like_json(tunesift.style_predict(kb, clip), "style", "predict", kb, clip)
    assert_like_json(tunesift.style_evaluate(kb, kernel="linear"), "style", "evaluate", kb, *linear)
    assert_like_json(tunesift.outliers(kb, by="genre"), "outliers", kb, "--by", "genre")


def test_a_dataframe_with_no_rows_keeps_its_columns(small):
    for result, column in [
        (tunesift.rerun(small), "came"),
        (tunesift.rerun(small, drop=True), "came"),
        (tunesift.validate(small), "message"),
        (tunesift.reason(small), "only_in"),
        (tunesift.remove(small, gone=True), "outcome"),
        (tunesift.notes(small, tune=[]), "onsets"),
        (tunesift.query(small, "SELECT ?tune { ?tune a ts:Recording }"), "tune"),
    ]:
        frame = result.to_dataframe()
        assert (len(frame), column in frame.columns) == (0, True)


def line(names, *others, title=None, length=1):
    made = stream.Stream()
    made.append([*others, *(note.Note(name, quarterLength=length) for name in names.split())])
    if title:
        made.insert(0, metadata.Metadata(title=title))
    return made


def timed(melody):
    onsets = (Fraction(onset, melody.ticks_per_quarter) for onset in melody.onsets)
    return list(zip(melody.pitches, onsets, melody.durations, strict=True))


def timed_by_music21(music):
    notes = (each for each in music.stripTies().flatten().notes if each.quarterLength)
    return [
        (max(p.midi for p in n.pitches), Fraction(n.offset), Fraction(n.quarterLength))
        for n in notes
    ]


def labels_in(kb):
    return {row["title"]: row["labels"] for row in tunesift.notes(kb).as_records()}


def test_streams_are_added_once_and_left_as_they_are(tmp_path):
    kb, book = tmp_path / "kb.ttl", write_book(tmp_path / "book.abc", (1, "Filed", "CDEF"))

    def music():
        opus = stream.Opus()
        for title, names in (("Two", "C4 E4 G4"), ("Three", "G4 E4 C4")):
            opus.append(stream.Score([stream.Part(line(names).elements)]))
            opus.scores[-1].metadata = metadata.Metadata(title=title)
        return [line("C4 D4 E4 F4 G4", instrument.Violin(), title="One"), book, opus]

    given, frame = music(), pandas.DataFrame({"genre": ["Air", "Reel", "Slide"]})
    assert tunesift.add(kb, iter(given), labels=frame).added == ["one", "book", "two", "three"]
    genres = {title: own["genre"] for title, own in labels_in(kb).items()}
    assert genres == {"One": ["Air"], "Filed": ["jig"], "Two": ["Reel"], "Three": ["Slide"]}
    assert not given[0].hasMeasures()
    files, stored = sorted(tmp_path.rglob("*")), kb.read_bytes()
    again = tunesift.add(kb, music(), labels=frame)
    assert (again.added, again.updated, len(again.unchanged)) == ([], [], 4)
    assert (sorted(tmp_path.rglob("*")), kb.read_bytes()) == (files, stored)
    assert tunesift.remove(kb, gone=True).removed == []


def test_nothing_is_invented_and_a_mode_is_kept():
    (bare,) = tunesift.notes(line("C4 D4 E4", length=3)).tunes
    assert (bare.melody.metre, bare.melody.key, bare.header) == (None, None, {})
    assert (bare.title.startswith("stream-"), bare.file) == (True, "stream 1")
    full = line(
        "D4 E4 F4", key.Key("d", "dorian"), meter.TimeSignature("6/8"), title="Air", length=2
    )
    full.metadata.composer = "Gow"
    (record,) = tunesift.notes(full).as_records()
    assert (record["title"], record["metre"], record["key"]) == ("Air", "6/8", "D dorian")
    assert (record["labels"], record["durations"]) == ({"artist": ["Gow"]}, ["2"] * 3)


def gapped(*signs):
    made = line("C4", *signs)
    made.insert(2.5, chord.Chord("E4 G4", quarterLength=Fraction(1, 3)))
    made.insert(9, note.Note("A4", quarterLength=5))
    return made


def bars(container, *signs):
    for sign in signs:
        container.insert(0, sign)
    for offset, names in ((0, "G4"), (1, "C5 D5"), (7, "E5 F5 G5 A5 B5")):
        container.insert(offset, stream.Measure(line(names).elements))
    return container


@pytest.mark.parametrize(
    "make",
    [
        gapped,
        lambda: gapped(meter.TimeSignature("3/4")),
        lambda: bars(stream.Part()),
        lambda: bars(stream.Stream(), meter.TimeSignature("3/4")),
        lambda: bars(stream.Score()),
        lambda: stream.Measure(line("C4 D4").elements),
        lambda: stream.Voice(line("C4 D4").elements),
        lambda: stream.Score(line("C4 D4", length=0.2).elements),
        lambda: stream.Stream([line("C4 D4")]),
        lambda: converter.parse("tinyNotation: 3/4 c4 trip{d8 e f} g4~ g2 r4 a2."),
    ],
)
def test_a_stream_of_any_shape_keeps_its_notes(make):
    assert timed(tunesift.notes(make()).tunes[0].melody) == timed_by_music21(make())


@pytest.mark.parametrize("metre", [[], ["2/4"]])
def test_of_overlapping_notes_the_upper_line_is_the_melody(metre):
    both = line("E5 F5 G5 A5", *map(meter.TimeSignature, metre))
    both.insert(0, note.Note("C3", quarterLength=4))
    assert tunesift.notes(both).tunes[0].melody.pitches == (76, 77, 79, 81)


@pytest.mark.parametrize(("is_sounding", "pitch"), [(True, 62), ("unknown", 62), (False, 60)])
def test_only_written_pitches_are_transposed(is_sounding, pitch):
    clarinet = line("D4", instrument.Clarinet())
    clarinet.atSoundingPitch = is_sounding
    assert tunesift.notes(clarinet).tunes[0].melody.pitches == (pitch,)


def test_real_streams_keep_their_notes():
    songs = converter.parse(CORPUS / "essenFolksong" / "teste.abc")
    soprano = converter.parse(CORPUS / "bach" / "bwv66.6.mxl").parts[0]
    read = tunesift.notes([songs, soprano]).tunes
    assert [timed(t.melody) for t in read] == list(map(timed_by_music21, [*songs.scores, soprano]))
    assert (read[1].id, read[-1].title) == ("teste-2", "bwv66.6")


def test_a_parsed_stream_answers_to_its_files_name(tmp_path):
    book = write_book(tmp_path / "book.abc", (1, "A", "CDEF|G4|"), (2, "B", "GFED|C4|"))
    single = write_book(tmp_path / "more" / "Single.abc", (1, "C", "CEGc|c4|"))
    frame = pandas.DataFrame(
        {"file": ["more/Single.abc", "book.abc", "book.abc"], "id": [None, 2, 1], "genre": [*"ZYX"]}
    )
    frame.to_csv(sheet := tmp_path / "sheet.csv", index=False)
    streams = [converter.parse(path, forceSource=True) for path in (book, single)]
    for name, labels in (("a", frame), ("b", frame.set_index(["file", "id"])), ("c", sheet)):
        kb = tmp_path / f"{name}.ttl"
        assert tunesift.add(kb, streams, labels=labels).added == ["book-1", "book-2", "single"]
        assert labels_in(kb) == {
            "A": {"genre": ["X"]},
            "B": {"genre": ["Y"]},
            "C": {"genre": ["Z"]},
        }
    second = tunesift.notes(converter.parse(book, number=2), labels=frame)
    assert second.as_records()[0]["labels"] == {"genre": ["Y"]}
    assert {notice.file for notice in second.warnings} == {"the DataFrame"}


def test_cells_are_read_as_they_are_meant():
    frame = pandas.DataFrame(
        {
            "genre": [["Jig", None, "Air"], np.nan],
            "year": [1999.0, None],
            "page": pandas.array([pandas.NA, 7], "Int64"),
            "sung": [pandas.NaT, pandas.Timestamp("1950-05-01")],
            "remark": ['=a, "b"', np.array([1.5, 2.0])],
        },
        index=[8, 3],
    )
    read = tunesift.notes([line("C4"), line("D4")], labels=frame)
    assert [tune.sheet for tune in read.tunes] == [
        {"genre": ("Jig; Air",), "year": ("1999",), "remark": ('=a, "b"',)},
        {"page": ("7",), "sung": ("1950-05-01",), "remark": ("1.5; 2",)},
    ]


def test_a_second_dataframe_takes_nothing_away_and_the_latest_wins(tmp_path):
    kb = tmp_path / "kb.ttl"
    first = pandas.DataFrame({"title": ["A", "B"], "genre": ["Jig", "Reel"]})
    tunesift.add(kb, [line("C4 D4", title="A"), line("E4 G4", title="B")], labels=first)
    second = pandas.DataFrame({"genre": ["Air", None], "place": ["Clare", None]}, index=["a", "b"])
    assert tunesift.add(kb, labels=second).emptied == []
    assert labels_in(kb) == {"A": {"genre": ["Air"], "place": ["Clare"]}, "B": {"genre": ["Reel"]}}
    tunesift.add(kb, labels=first)
    assert labels_in(kb)["A"] == {"genre": ["Jig"], "place": ["Clare"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": pandas.DataFrame({"genre": [*"abc"]})}, r"rows: 3; streams: 2"),
        ({"labels": pandas.DataFrame({"title": ["A"]})}, "no column of labels"),
        ({"labels": pandas.DataFrame({"id": ["z"], "genre": ["a"]})}, "^the DataFrame: no row"),
        ({"label": "collector"}, "collector"),
        ({"labels": "missing.csv"}, "missing.csv"),
    ],
)
def test_a_failed_add_leaves_no_files_and_takes_none(tmp_path, options, message):
    kb, streams = tmp_path / "kb.ttl", [line("C4 D4", title="A"), line("E4 G4", title="B")]
    for _ in range(2):
        before = sorted(tmp_path.glob("kb-*/**/*")), sorted(tmp_path.glob("kb-*"))
        with pytest.raises(tunesift.TunesiftError, match=message):
            tunesift.add(kb, streams, **options)
        assert (sorted(tmp_path.glob("kb-*/**/*")), sorted(tmp_path.glob("kb-*"))) == before
        tunesift.add(kb, streams[0])


def test_a_stream_with_no_notes_is_skipped_like_a_file(tmp_path):
    kb, streams = tmp_path / "kb.ttl", [stream.Stream(), line("C4 D4", title="A")]
    for given, is_strict in ((streams, True), (streams[0], False), (streams[:1] * 2, False)):
        with pytest.raises(InputError, match="stream 1: there are no notes"):
            tunesift.add(kb, given, strict=is_strict)
    result = tunesift.add(kb, streams, labels=pandas.DataFrame({"genre": ["Jig", "Reel"]}))
    assert list(map(str, result.skipped)) == ["stream 1: there are no notes"]
    assert labels_in(kb) == {"A": {"genre": ["Reel"]}}


def test_similar_and_classify_take_streams(small):
    score = tunesift.notes(small, tune="tunes-50").tunes[0].to_music21()
    (match,) = tunesift.similar(small, score, top=np.int64(1))
    assert (match.query, match.id, match.similarity) == ("Tune 50", "tunes-50", 1)
    assert [p.label for p in tunesift.classify(small, [score]).predictions] == ["Reel"]


def assert_survives(tune, folder):
    score = tune.to_music21()
    assert timed_by_music21(score) == timed(tune.melody), tune.id
    for given in (score, score.write("musicxml", folder / "written.musicxml")):
        (back,) = tunesift.notes(given).tunes
        assert (back.title, timed(back.melody)) == (tune.title, timed(tune.melody)), tune.id
        assert back.melody.metres == tune.melody.metres, tune.id


def test_a_tune_becomes_a_score(tmp_path):
    music = "A|(3B^cd z2 _e2-|e2 f4|[M:2/4][K:Bb](5:4:5BcdeF|G5/2 A3/2|"
    (tune,) = read_one(tmp_path, "a.abc", abc_tune(1, music, M="3/4", K="Ddor")).tunes
    score = tune.to_music21()
    measures = list(score.parts[0].getElementsByClass(stream.Measure))
    assert [(m.number, m.offset) for m in measures] == [
        (0, 0),
        (1, 0.5),
        (2, 3.5),
        (3, 6.5),
        (4, 8.5),
    ]
    assert (measures[0].paddingLeft, measures[0].notes[0].beat) == (2.5, 3.5)
    assert [k.name for k in score[key.Key]] == ["D dorian", "B- major"]
    assert [t.ratioString for t in score[meter.TimeSignature]] == ["3/4", "2/4"]
    assert [n.name for n in measures[1].notesAndRests] == ["B", "C#", "D", "rest", "E-"]
    assert (measures[1].notes[-1].tie.type, measures[2].notes[0].tie.type) == ("start", "stop")
    assert measures[1].notes[0].duration.fullName.startswith("Eighth Triplet")
    assert_survives(tune, tmp_path)


@pytest.mark.parametrize(
    ("music", "metre"),
    [
        ("C6 D6|E|F20|", "none"),
        ("C6 (3:2:2DE|F4|", "none"),
        ("C3 D4|E2|F G3|z4|", "2/4"),
        ("z4|z2 C2|[M:none]D9|[M:5/8]E5|", "2/4"),
        ("(7:4:7CDEFGAB (11:8:2C/D/|__E/16 ^^F15/16 G40|", "4/4"),
        ("(3CDE|F2 G2|", "3/6"),
    ],
)
def test_irregular_bars_survive(tmp_path, music, metre):
    assert_survives(read_one(tmp_path, "a.abc", abc_tune(1, music, M=metre)).tunes[0], tmp_path)


def test_midi_survives_even_if_it_is_off_the_beat(tmp_path):
    tunes = tunesift.notes(write_free_and_strict(tmp_path)).tunes
    assert [tune.melody.is_off_beat for tune in tunes] == [True, False]
    for tune in tunes:
        assert_survives(tune, tmp_path)


@pytest.mark.parametrize("name", ["ceol-rince", "essen-esac", "meertens", "ifolk", "openewld"])
@pytest.mark.slow
def test_real_tunes_survive(data, tmp_path, name):
    tunes = tunesift.notes(data / "tunes" / name).tunes
    for tune in tunes[:: len(tunes) // 5]:
        assert_survives(tune, tmp_path)


def test_notes_gives_a_knowledge_bases_tunes_with_their_stored_labels(small):
    tunesift.label(small, "tunes-1", {"genre": "Slide"})
    stored = small.read_bytes()
    first, second = run_json("notes", small, "--tune", "tunes-1", "--tune", "tune 50")
    assert first["labels"] == {"genre": ["Slide"], "place": ["Clare"]}
    (read,) = run_json("notes", small.with_name("tunes.abc"), "--tune", "Tune 50")
    assert second | {"file": "", "labels": {}} == read | {"file": "", "labels": {}}
    assert second["onsets"][:3] == ["0", "1/2", "1"]
    assert {"phrases", "phrases_from", "sections"} <= second.keys()
    table = run("notes", small).stdout.splitlines()
    assert ("phrases" in table[0].split(), len(table)) == (True, 72)
    assert small.read_bytes() == stored


def test_a_knowledge_base_in_place_of_tunes_gets_an_answer_or_a_clear_error(small):
    other, book = small.with_name("other.ttl"), small.with_name("tunes.abc")
    tunesift.add(other, write_book(small.with_name("new.abc"), (1, "New", "CDEF GABc")))
    assert [match.query for match in tunesift.similar(small, other, top=1)] == ["New"]
    assert [p.title for p in tunesift.classify(small, other).predictions] == ["New"]
    append_turtle(other, "not Turtle")
    for arguments, message in [
        (("add", small, other), "is RDF, not a tune file"),
        (("notes", other), "is not valid Turtle"),
        (("similar", small, "missing.ttl"), "no such knowledge base"),
        (("notes", small, book), "either tune files or one knowledge base"),
        (("notes", small, "--label", "source"), "are for tune files"),
        (("notes", small, "--tune", "tunes-777"), "did you mean"),
        (("notes", book, "--tune", "tunes-777"), "did you mean"),
    ]:
        done = run(*arguments)
        assert done.returncode, arguments
        assert message in done.stderr


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs" / "python.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert [own["genre"] for own in names["table"]["labels"]] == [["Clog"], ["Reel"]]
