import pytest

import tunesift
from readers.test_musescore import bar, chord, score, tag
from readers.test_xml import mei
from support.running import read_one

SUNG = ["Hal", "le", None, "lu", "jah"]


def record(folder, name, content):
    return read_one(folder, name, content).as_records()[0]


def abc(folder, body):
    return read_one(folder, "a.abc", f"X:1\nM:2/4\nL:1/4\nK:C\n{body}\n").tunes[0].melody


def musicxml():
    places = iter(["begin", "middle", "middle", "end"])
    notes = "".join(
        "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration>"
        + (f"<lyric><syllabic>{next(places)}</syllabic><text>{text}</text></lyric>" if text else "")
        + "</note>"
        for text in SUNG
    )
    return f'<score-partwise><part id="P"><measure>{notes}</measure></part></score-partwise>'


def in_musescore(text):
    lyrics = tag("Lyrics", syllabic="end" if text == "jah" else "middle", text=text)
    return chord("C", lyrics if text else "")


def in_mei(text):
    verse = f'<verse><syl wordpos="{"t" if text == "jah" else "m"}">{text}</syl></verse>'
    return f'<note pname="c" oct="4" dur="4">{verse if text else ""}</note>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.abc", "X:1\nK:C\nCCCCC|\nw:Hal-le_-lu-jah"),
        ("b.abc", "X:1\nK:C\nCCCCC|\nw:1.~Hal-le--\n+:lu-jah"),
        ("a.krn", "**kern\t**text\n4c\tHal-\n4c\t-le-\n4c\t.\n4c\t-lu-\n4c\t-jah\n*-\t*-"),
        ("a.musicxml", musicxml()),
        ("a.mscx", score(bar("".join(map(in_musescore, SUNG)), length="5/4"))),
        ("a.mei", mei("".join(map(in_mei, SUNG)))),
        ("a.gabc", "name:a;\n%%\n(c4) Hal(g)le(gg)lu(g)jah(g) (::)"),
    ],
    ids=lambda value: value[:10],
)
def test_every_format_gives_the_same_syllables(tmp_path, name, content):
    read = record(tmp_path, name, content)
    assert (read["syllables"], read["text"]) == (SUNG, "Hallelujah")


def test_verses_follow_the_passes_of_a_repeat_and_the_rest_are_kept(tmp_path):
    melody = abc(
        tmp_path,
        "|:CD|1E2:|2F2|\nw:one two three\nw:four five * six\nw:sev-en eight\nGA|]\nw:re-frain",
    )
    assert melody.verses[0] == ("one", "two", "three", "four", "five", "six", "re-", "frain")
    assert melody.verses[1][:3] == ("sev-", "en", "eight")
    assert melody.text == "one two three refrain\nfour five six\nseven eight"


def test_one_verse_is_sung_at_every_pass(tmp_path):
    assert abc(tmp_path, "|:CD:|\nw:oh no").verses == (("oh", "no") * 2,)


def test_words_with_no_underlay_are_text_and_chords_are_no_words(tmp_path):
    melody = abc(tmp_path, 'CD|EF|\nw:Am G7 C F\nW:Sch\\"one Welt\nW:wo bist du')
    assert (melody.verses, melody.boundaries, melody.text) == ((), (), "Schöne Welt\nwo bist du")


def test_a_tune_without_words_has_none(tmp_path):
    read = record(tmp_path, "a.abc", "X:1\nK:C\nCDE|")
    assert [read[key] for key in ("syllables", "text", "cents")] == [None] * 3


def test_notes_after_a_rest_are_not_sung(tmp_path):
    melody = abc(tmp_path, "CD|EF|zG|AB|\nw:* a-men")
    assert [[*word] for word in melody.word_notes()] == [[1, 2, 3]]


def test_music21_gets_the_words_and_microtones(tmp_path):
    (tmp_path / "a.abc").write_text("X:1\nK:C\nC_/ED|\nw:a-men now")
    notes = tunesift.notes(tmp_path / "a.abc").tunes[0].to_music21().recurse().notes
    read = [(own.pitch.ps, own.lyrics[0].text, own.lyrics[0].syllabic) for own in notes]
    assert read == [(60, "a", "begin"), (63.5, "men", "end"), (62, "now", "single")]
