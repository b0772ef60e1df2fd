import random
import shutil

import pytest

from support import abc2midi
from support.running import read_one
from tunesift import InputError
from tunesift.model.melody.examples import spelt_names
from tunesift.readers.abc.tunebook import read_abc
from tunesift.readers.reading import ReadOptions


def reading(body, header="M:4/4\nL:1/4\nK:C", **options):
    return read_abc(f"X:1\nT:t\n{header}\n{body}\n".encode(), ReadOptions(**options))


def melody(*arguments, **options):
    read = reading(*arguments, **options)
    assert not read.skipped
    return read.tunes[0].melody


def names(*arguments, **options):
    return "".join(
        name.removesuffix("4") for name in spelt_names(melody(*arguments, **options), 99)
    )


@pytest.mark.parametrize(
    ("body", "played"),
    [
        ("C|D:|E", "CDCDE"),
        ("C|:D:|E", "CDDE"),
        ("C::D:|", "CCDD"),
        ("C:|D:|", "CCDD"),
        ("C:||:D:|", "CCDD"),
        ("C4||D4:|", "CDD"),
        ("C||D4|E3:|", "CDECDE"),
        ("|:C|D|]", "CD"),
        ("|:C||D:|", "CDCD"),
        ("|::C::|", "CCC"),
        ("C|1D:|2E|]", "CDCE"),
        ("C|[1D:|\n[2E||F|1G:|2A|]", "CDCEFGFA"),
        ("|:C[1,3D:|[2E:|[4F|]", "CDCECDCF"),
        ("|:C|1-2D:|3E|]", "CDCDCE"),
        ("|:C|1D:|E|]", "CDCE"),
        ("C|1D:|2E|F|G:|", "CDCEFGFG"),
        ("C|\n:D:|", "CDD"),
        ("C|1D:|\n2E|]", "CDCE"),
        ("C|\nA:|", "CACA"),
    ],
)
def test_repeats_and_endings(body, played):
    assert names(body) == played


@pytest.mark.parametrize(
    ("order", "played"),
    [("AAB", "CCDD"), ("B.A", "DDC"), ("(AB)2", "CDDCDD"), ("A2(B)", "CCDD"), ("Fast", "CDD")],
)
def test_part_orders(order, played):
    assert names("P:A\nC4||\nP:B\nD:|", f"P:{order}\nK:C") == played


@pytest.mark.parametrize(
    ("body", "played"),
    [
        ("C!fine!D||E!D.C.!F|]", "CDEFCD"),
        ('C"^Fine":|D"_D.C. al Fine"|]', "CCDC"),
        ('C|"fine"D||E|"DC"|]', "CDECD"),
        ('C||"Fine"\nD|E|]"D.C."', "CDEC"),
        ("C|SD+fine+|E+D.S.+|]", "CDED"),
        ("C!segno!|:D:|E!D.S.!|]", "CDDEDE"),
        ("C|!segno!|:D!fine!:|E!D.S.alfine!|]", "CDDED"),
        ("C!dacoda!|D!D.C.alcoda!||!coda!E|]", "CDCE"),
        ("C!to coda!|D!D.C. al coda!||OE|]", "CDCE"),
        ("CO|D!dacapo!||OE|]", "CDCE"),
        ("[!fine!CE]|D!D.C.!|", "EDE"),
        ("C|\nP:segno\nD|E\nP:D.S.\nF|]", "CDEFDEF"),
        ("U:T=!segno!\nU:S=!trill!\nSC|TD|E!D.S.!|", "CDEDE"),
        ('HC|DH|]E"D.C."|]', "CDECD"),
        ('C"Segno"|DH|]E"Segno"|]', "CDED"),
        ("V:1\nc|d|\nV:2\nC!fine!|D!D.C.!|", "C5D5C5"),
        ('"D"C|"Dsus"D|"C"HE|]', "CDE"),
    ],
)
def test_jumps(body, played):
    assert names(body) == played
    assert not reading(body).warnings


@pytest.mark.parametrize(
    ("order", "played", "warnings"), [("ABA", "CDC", 0), ("AB", "CDC", 0), ("AAB", "CCD", 1)]
)
def test_a_da_capo_is_not_played_on_top_of_an_order(order, played, warnings):
    tune = 'P:A\nC"Fine"||\nP:B\n[P:D.C.]D||', f"P:{order}\nK:C"
    assert (names(*tune), len(reading(*tune).warnings)) == (played, warnings)


@pytest.mark.parametrize(
    ("body", "played"),
    [
        ("(&CD|EF&cd|ef&)|G", "C5D5E5F5G"),
        ("C(&D|E&d|e&)F|G", "CD5E5FG"),
        ("(&C|D|&c|d|&E|F|&)G|", "C5D5G"),
        ("(&C|D&c|d:|&)G|", "C5D5C5D5G"),
        ("(&C|D|&c|d|G|A", "C5D5GA"),
        ("G|C|D|\n&&c|d|E|", "GC5D5E"),
        ("c|D&&C|d:|E", "C5D5C5D5E"),
        ("C&e&G|D", "E5D"),
    ],
)
def test_overlays(body, played):
    assert names(body) == played


@pytest.mark.parametrize("body", ["C4|(3C4D4|E4|F4", "C4|(3C4|D4E4|F4"])
def test_a_bar_line_within_a_tuplet_falls_on_the_beat(body):
    tune = melody(body)
    assert " ".join(map(str, tune.durations)) == "4 8/3 8/3 8/3 4"
    assert [start / tune.ticks_per_quarter for start in tune.bar_starts] == [0, 4, 8, 12]


@pytest.mark.parametrize(
    ("setting", "played"),
    [
        ("sound=c_B", "B♭3"),
        ("sound=_B", "D"),
        ("shift=CG", "G"),
        ("shift=C^F sound=cC", "F♯3"),
        ("score=CG", "C"),
        ("instrument=_B", "B♭3"),
        ("instrument=_E/c", "C"),
        ("instrument=F/_B", "B♭3"),
        ("instrument=_B;abc@concert", "C"),
        ("treble-8", "C3"),
        ("clef=treble_8", "C"),
        ("\nI:shift CD", "D"),
    ],
)
def test_transpositions(setting, played):
    assert names("C", f"K:C {setting}") == names("C", f"V:1 {setting}\nK:C") == played
    assert not reading("C", f"K:C {setting}").warnings


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("H", "B major"),
        ("Hm", "B minor"),
        ("Es", "Eb major"),
        ("As clef=bass", "Ab major"),
        ("Des", "Db major"),
        ("fis", "F# minor"),
        ("Cis-moll", "C# minor"),
        ("Fis dor", "F# dorian"),
        ("B-Dur", "Bb major"),
        ("B", "B major"),
        ("Aeolian", None),
    ],
)
def test_german_keys(key, name):
    assert [tune.melody.key.name for tune in reading("C", f"K:{key}").tunes] == [name] * bool(name)


def test_a_song_line_that_fills_its_bar_ends_it():
    song = melody("C | D4 | E4\nF4 | G3\nA | B4\nc4\nd4")
    assert song.bar_starts == (0, 1, 5, 9, 13, 17, 21, 25)
    assert (song.bar_numbers, song.phrases) == (tuple(range(8)), (0, 3, 5, 7, 8))


def test_titles_clefs_tempos_and_bar_lines_are_kept():
    body = "C4||[K:bass]D4.|[Q:3/8=40]E4[|]\nT:Trio\n[K:clef=C4]F4[|G4|]"
    (tune,) = reading(body, 'T:u\nQ:"Slow" 60\nL:1/8\nK:C').tunes
    assert tune.header["title"] == ("t", "u", "Trio")
    assert tune.melody.clefs == ((0, "G2"), (1, "F4"), (3, "C4"))
    assert tune.melody.tempos == ((0, 30), (2, 60))
    lines = [line for _, (line,) in tune.melody.bar_signs]
    assert lines == ["double", "dotted", "invisible", "thick", "final"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[K:sound=up]", "'sound=up'"),
        ("V:1 capo=2", "'capo=2'"),
        ("%%transpose 2", "'transpose 2'"),
        ("I:abc-include more.abh", "abc-include"),
        ("m:W=CDE", "'m:W=CDE'"),
        ("s:!D.C.!", "'s:!D.C.!'"),
        ("J:CD|EF|", "'J:CD|EF|'"),
        ("M:waltz", "'waltz'"),
        ("!8va(!", "octave line"),
    ],
)
def test_what_may_change_the_melody_and_is_not_followed_is_reported(text, cause):
    (warning,) = reading(f"{text}\nC|").warnings
    assert (warning.line, cause in warning.message) == (6, True)


def test_endings_without_a_repeat_sign_follow_the_visits_to_their_part():
    assert names("P:A\nC|[1D||[2E||", "P:AA\nK:C") == "CDCE"


def test_an_order_of_parts_that_are_not_marked_is_reported():
    assert "part B" in reading("P:A\nC|", "P:AB\nK:C").warnings[0].message


@pytest.mark.parametrize(
    ("key", "scale"),
    [
        ("D", "C♯DEF♯GAB"),
        ("d minor", "CDEFGAB♭"),
        ("A Mixolydian", "C♯DEF♯GAB"),
        ("Bbm", "CD♭E♭FG♭A♭B♭"),
        ("D Phr ^f", "CDE♭F♯GAB♭"),
        ("D exp _b", "CDEFGAB♭"),
        ("HP", "C♯DEF♯GAB"),
        ("none", "CDEFGAB"),
        ("G clef=bass", "CDEF♯GAB"),
        ("C transpose=2", "DEF♯GABC♯5"),
    ],
)
def test_keys(key, scale):
    assert names("CDEFGAB", f"K:{key}") == scale


def test_a_clef_change_keeps_the_key():
    assert names("F[K:clef=bass]F[K:none]F", "K:G") == "F♯F♯F"


@pytest.mark.parametrize(
    ("scope", "played"), [("pitch", "C♯C♯C♯5C"), ("octave", "C♯C♯C5C"), ("not", "C♯CC5C")]
)
def test_the_files_directive_says_how_far_an_accidental_holds(scope, played):
    assert names("^CCc|C", f"%%propagate-accidentals {scope}\nK:C") == played


@pytest.mark.parametrize(
    ("body", "durations"),
    [
        ("C/ D// E3/2 F/4", "1/2 1/4 3/2 1/4"),
        ("C>D E<<F", "3/2 1/2 1/4 7/4"),
        ("(2CD (4EFGA", "3/2 3/2 3/4 3/4 3/4 3/4"),
        ("(3:2:2C2D E", "4/3 2/3 1"),
        ("(3CzD", "2/3 2/3"),
        ("[C2E2]3/2 [CE]-[CE]", "3 2"),
        ("C-D-|D", "1 2"),
        ("C z2 Z2|D", "1 1"),
        ("C [L:1/8] D", "1 1/2"),
        ("(3C2D|E", "4/3 2/3 1"),
    ],
)
def test_durations(body, durations):
    assert " ".join(map(str, melody(body).durations)) == durations


@pytest.mark.parametrize(
    ("body", "played"),
    [
        ('"Gm"C !fermata!D +trill+E ~F TG .A', "CDEFGA"),
        ("C`D!\nE $ F\\\nG % a b c", "CDEFG"),
        ("+CE+ +ff+ D", "ED"),
        ("C D & E F|G", "EFG"),
        ("[+slide+C+f+E] [!1!D{a}F]", "EF"),
        ("%%scale 0.8\nm:~n2=o/n/m/n/\ns:!f!\nV:1 stem=up\n~C2 y2", "C"),
        ("C|\nw: a bad egg\nD", "CD"),
        ("C|\n%%begintext\nfaded\n%%endtext\nD", "CD"),
        ("^F|=3DF =\nG=20", "F♯FG"),
    ],
)
def test_what_is_no_note_adds_none(body, played):
    assert names(body) == played
    assert not reading(body).warnings


def test_words_among_the_notes_are_reported_and_not_played():
    read = reading("CD|\nplay this bit a good deal faster")
    assert len(read.tunes[0].melody) == 2
    assert read.warnings[0].line == 7


VOICES = "V:1\nC,D,|\nV:tune name=Fiddle\nEF|\nV:3 clef=perc\nc'c'|\n[V:1]E,|[V:tune]G|"


def test_the_highest_pitched_voice_is_the_melody_unless_another_is_named():
    assert names(VOICES) == names(VOICES, voice="fiddle") == "EFG"
    assert names(VOICES, voice="1") == "C3D3E3"
    assert "2 (Fiddle)" in reading(VOICES, voice="harp").skipped[0].message


def test_bars_are_numbered_as_written():
    assert melody("C|D4|E3:|F|G4|]").bar_numbers == (0, 1, 2, 0, 1, 2, 2, 3)


BOOK = """%abc-2.1
L:1/2
R:air

Some words about the book, and about a bad cabbage.

X:1
T:Caf\\'e &amp; \\u00e9
R:reel % a comment
N:a note that
runs on
K:C
C|

More words.

X:1
K:Q
C|
X:1
L:1/4
K:C
D|]X:2
T:Joined
K:C
E|
"""


def test_a_tunebook(tmp_path):
    result = read_one(tmp_path, "book.abc", BOOK)
    records = result.as_records()
    assert [r["title"] for r in records] == ["Café & é", "book", "Joined"]
    assert [r["labels"]["genre"] for r in records] == [["reel"], ["air"], ["air"]]
    assert [r["durations"] for r in records] == [["2"], ["1"], ["2"]]
    assert len({r["id"] for r in records}) == 3
    assert result.tunes[0].header["notes"] == ("a note that runs on",)
    assert str(result.skipped[0]).startswith(f"{tmp_path / 'book.abc'}, line 18: K:Q is no key")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_encodings_and_line_ends(tmp_path, encoding, line_end):
    text = "X:1\nT:Sí Bheag, Sí Mhór\nK:C\nC|\nD|\n".replace("\n", line_end)
    (tune,) = read_one(tmp_path, "a.ABC", text.encode(encoding)).tunes
    assert (tune.title, tune.melody.pitches) == ("Sí Bheag, Sí Mhór", (60, 62))


def test_other_encodings_are_named_by_the_file_or_the_user(tmp_path):
    text = "X:1\nT:Píseň\nK:C\nC|\n"
    declared = read_one(tmp_path, "a.abc", f"%%abc-charset iso-8859-2\n{text}".encode("iso-8859-2"))
    named = read_one(tmp_path, "b.abc", text.encode("cp1250"), encoding="cp1250")
    assert declared.tunes[0].title == named.tunes[0].title == "Píseň"


def test_music_after_an_empty_line_is_reported():
    assert "empty line" in reading("CDEF|\n\nGABc|").warnings[0].message


@pytest.mark.parametrize(
    ("header", "body", "cause"),
    [
        ("M:4/4", "CDEF|GABc|", "K: line"),
        ("K:C", "z4|", "no notes"),
        ("L:x\nK:C", "C", "no note length"),
        ("K:C", "C/0", "zero"),
        ("K:C", "c''''''''", "range"),
        ("P:((((A99)99)99)99)\nK:C", "P:A\nC", "limit"),
        (f"P:{'(' * 500}A{')' * 500}\nK:C", "P:A\nC", "limit"),
    ],
)
def test_a_bad_tune_is_skipped_with_its_cause(header, body, cause):
    read = reading(body, header)
    assert not read.tunes
    assert cause in read.skipped[0].message


def test_a_file_with_no_tune_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no ABC tune"):
        read_one(tmp_path, "a.abc", "Dear Ann,\nthe tunes follow.")


def random_tune(rng):
    def note():
        return rng.choice(["", "", "", "^", "_", "="]) + rng.choice("CDEFGABcdefg")

    def beat():
        return rng.choice(
            [
                f"{note()}2",
                note() + note(),
                f"{note()}>{note()}",
                f"(3{note()}{note()}{note()}",
                f"z{note()}",
            ]
        )

    def bars():
        return "|".join(beat() + beat() for _ in range(rng.randint(1, 3)))

    sections = [
        rng.choice([f"|:{bars()}:|", f"|:{bars()}|1{bars()}:|2{bars()}||"]) for _ in range(3)
    ]
    key = rng.choice(["G", "Ador", "F", "Bm", "Dmix", "Eb", "F#m"])
    return f"X:1\nT:t\nM:2/4\nL:1/8\nK:{key}\n" + "\n".join(sections) + "\n"


@pytest.mark.skipif(not shutil.which("abc2midi"), reason="needs abc2midi")
def test_random_tunes_agree_with_abc2midi(tmp_path):
    rng = random.Random(0)
    for _ in range(100):
        text = random_tune(rng)
        (tune,) = read_abc(text.encode(), ReadOptions()).tunes
        assert list(tune.melody.pitches) == abc2midi.played_pitches(text, tmp_path), text
