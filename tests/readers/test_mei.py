"""MEI's ways of saying one thing: by id or by beat, written or gestural, in full or abbreviated."""

import re

import pytest

from support import other_readers
from support.running import read_one
from tunesift import InputError
from tunesift.model.melody.examples import spelt_names


def notes(text):
    """`c5:8#a` is an eighth C5 with the id a. Octave and length are 4 unless given; XML stays."""

    def note(word):
        if word[1]:
            return word[1]
        name = f' xml:id="{word[5]}"' if word[5] else ""
        return f'<note pname="{word[2]}" oct="{word[3] or 4}" dur="{word[4] or 4}"{name}/>'

    return re.sub(r"(<[^>]*>)|([a-g])(\d)?(?::(\d+))?(?:#(\w+))?", note, text)


def staff(text, name=1):
    """`&` parts the layers."""
    layers = (f'<layer n="{n}">{notes(own)}</layer>' for n, own in enumerate(text.split("&"), 1))
    return f'<staff n="{name}">{"".join(layers)}</staff>'


def bar(text, after="", attributes=""):
    return f"<measure {attributes}>{staff(text)}{after}</measure>\n"


def bars(*texts):
    return "".join(map(bar, texts))


def section(name, content):
    return f'<section xml:id="{name}">{content}</section>'


def expansion(names, attributes=""):
    return f'<expansion plist="{" ".join("#" + name for name in names)}" {attributes}/>'


def mei(content, attributes="", signs="", titles="<title>Nana</title>"):
    return (
        f'<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><meiHead><fileDesc><titleStmt>{titles}</titleStmt></fileDesc></meiHead>'
        '<music><body><mdiv><score><scoreDef meter.count="2" meter.unit="4"><staffGrp>'
        f'<staffDef n="1" lines="5" clef.shape="G" clef.line="2" {attributes}>{signs}</staffDef></staffGrp></scoreDef>\n'
        f"<section>{content}</section></score></mdiv></body></music></mei>"
    )


def read(folder, text, **options):
    return read_one(folder, "a.mei", text if text.startswith("<mei") else mei(text), **options)


def spelt(result):
    melody = result.tunes[0].melody
    pairs = zip(spelt_names(melody, 99), melody.durations, strict=True)
    return " ".join(f"{name}:{length}".removesuffix(":1") for name, length in pairs)


def octave(where, size='dis="8" dis.place="above"'):
    return f"<octave {where} {size}/>"


def triplet(where):
    return f'<tupletSpan num="3" numbase="2" {where}/>'


def words(text, beat=3):
    return f'<dir staff="1" tstamp="{beat}">{text}</dir>'


def mark(function, beat=3, text=""):
    return f'<repeatMark func="{function}" tstamp="{beat}">{text}</repeatMark>'


def one(name, attributes):
    return f'<note pname="{name}" oct="4" dur="4" {attributes}/>'


SHARP = one("f", 'accid="s"')
THIRDS = "C4:1/3 D4:1/3 E4:1/3"
REPEAT = 'right="rptend"'
A, B, C = (section(name.upper(), bar(f"{name}:2")) for name in "abc")
# fmt: off
OCTAVE_LINES = {
    "by id": (bar("c d#x", octave('startid="#x" endid="#y"')) + bars("e f", "g#y a"), "C4 D5 E5 F5 G5 A4"),
    "by beat": (bar("c d", octave('staff="1" tstamp="2" tstamp2="1m+1"', 'dis="15" dis.place="below"')) + bar("e f"), "C4 D2 E2 F4"),
    "not twice": (bar(one("c", 'oct.ges="5"') + "d", octave('staff="1" tstamp="1" tstamp2="0m+2"')), "C5 D5"),
}
CASES = {
    **OCTAVE_LINES,
    "octave by length": (bar("c d", octave('tstamp="2" dur="2"')) + bar("e f"), "C4 D5 E5 F4"),
    "octave in a layer": (bar("e f & c d", octave('layer="2" tstamp="1" tstamp2="2"')), "C5 D5"),
    "octave on another staff": (bar("c6 d6", staff("c3 d3", 2) + octave('staff="2" tstamp="1" tstamp2="2"')), "C6 D6"),
    "octave doubled below": (bar("c d", octave('tstamp="1" tstamp2="2" coll="coll"', 'dis="8" dis.place="below"')), "C4 D4"),
    "octave in a copy": (bar("c#x d", octave('startid="#x" endid="#x"'), 'xml:id="m"') + '<measure copyof="#m"/>', "C5 D4 C5 D4"),
    "key by line": (mei(bar("b5 f"), signs='<keySig><keyAccid loc="4" accid="f"/></keySig>'), "B♭5 F4"),
    "key as a list": (mei(bar("e f"), 'key.sig="mixed" key.sig.mixed="e5f f5s"'), "E♭4 F♯4"),
    "key changed": (mei(bar('f <keySig><keyAccid pname="b" accid="f"/></keySig> b') + bar("f b"), 'keysig="1s"'), "F♯4 B♭4 F4 B♭4"),
    "key changed in another layer": (bar('c <keySig sig="1s"/> c & f f'), "F4 F♯4"),
    "tie in a bar": (bar("c:8 c:8 c", '<tie tstamp="1.5" tstamp2="0m+2"/>'), "C4:1/2 C4:3/2"),
    "tie in another layer": (bar("g g & c c", '<tie layer="2" tstamp="1" tstamp2="2"/>'), "G4 G4"),
    "tie with an accidental": (bar(f"c {SHARP}", '<tie tstamp="2" endid="#x"/>') + bar("f#x f"), "C4 F♯4:2 F4"),
    "tie arriving": (bar("c#x c", '<tie tstamp="0" endid="#x"/>'), "C4 C4"),
    "tie struck out": (bar("c#x c#y", '<del><tie startid="#x" endid="#y"/></del>'), "C4 C4"),
    "tie after a tuplet": (bar("c:8 d:8 e:8 e", triplet('tstamp="1" tstamp2="1.67"') + '<tie tstamp="1.7" tstamp2="2"/>'), "C4:1/3 D4:1/3 E4:4/3"),
    "two tuplets": (bar("c:8 d:8 e:8 " * 2, triplet('tstamp="2" tstamp2="0m+2.667"') + triplet('tstamp="1" tstamp2="0m+1.667"')), f"{THIRDS} {THIRDS}"),
    "tuplet stamped at its end": (bar("c:8 d:8 e:8 f", triplet('tstamp="1" tstamp2="0m+2"')), f"{THIRDS} F4"),
    "tuplet by length": (bar("f c:8 d:8 e:8", triplet('tstamp="2" dur="4"')), f"F4 {THIRDS}"),
    "tuplet by list": (bar("c:8#x d:8#y e:8#z f", triplet('plist="#x #y #z"')), f"{THIRDS} F4"),
    "tuplet by attributes": (bar('<note pname="c" oct="4" dur="8" tuplet="i1"/> d:8 <note pname="e" dur="8" tuplet="t1"/> f'), f"{THIRDS} F4"),
    "tuplet of no layer": (bar("g a & c:8 d:8 e:8 f", triplet('tstamp="1" tstamp2="1.667"')), "G4 A4"),
    "tuplet said twice": (bar('<tuplet num="3" numbase="2">c:8#x d:8 e:8#y</tuplet> f', triplet('startid="#x" endid="#y"')), f"{THIRDS} F4"),
    "tuplet in a tuplet": (bar("c#x d:8#y e:8 f:8#z g#w", triplet('startid="#x" endid="#w"') + triplet('startid="#y" endid="#z"')), "C4:2/3 D4:2/9 E4:2/9 F4:2/9 G4:2/3"),
    "tuplet over a bar line": (bar("g c:8", triplet('tstamp="2" tstamp2="1m+1.333"')) + bar("d:8 e:8 f"), f"G4 {THIRDS} F4"),
    "dal segno in words": (bar("c:2") + bar("d:2", words("𝄋", 1) + words("To Coda")) + bar("e:2", words("<rend>D.S.</rend><lb/>al Coda")) + bar("f:2", words("Coda", 1)), "C4:2 D4:2 E4:2 D4:2 F4:2"),
    "dal segno in signs": (bar("c:2") + bar("d:2", words('<symbol glyph.name="segno"/>', 0) + mark("fine")) + bar("e:2", mark("dalSegno", text="𝄋")), "C4:2 D4:2 E4:2 D4:2"),
    "coda by id": (bar("c d#x", '<repeatMark func="coda" startid="#x"/>') + bar("e:2", mark("daCapo")) + bar("f:2", mark("coda", 1)), "C4 D4 E4:2 C4 D4 F4:2"),
    "fermata for a fine": (bar("c d", '<fermata tstamp="1"/>', 'right="dbl"') + bar("e f#x", '<fermata startid="#x"/>', 'right="dbl"') + bar("g:2", words("D.C.")), "C4 D4 E4 F4 G4:2 C4 D4 E4 F4"),
    "nested expansions": (expansion("SCS") + section("S", expansion("AAB") + A + B) + C, "A4:2 A4:2 B4:2 C4:2 A4:2 A4:2 B4:2"),
    "alternative expansions": (f'<choice><orig>{expansion("ABA")}</orig><reg type="norep">{expansion("AB")}</reg></choice>{A}{B}', "A4:2 B4:2 A4:2"),
    "repeat beside an expansion": (section("S", expansion("AA") + A) + bar("d:2", attributes=REPEAT), "A4:2 A4:2 D4:2 D4:2"),
    "jump beside an expansion": (section("S", expansion("BA") + A + B) + bar("d:2", words("D.C.")), "B4:2 A4:2 D4:2 B4:2 A4:2 D4:2"),
    "expansion over repeat signs": (expansion("SSB") + section("S", bar("a:2", attributes=REPEAT)) + B, "A4:2 A4:2 B4:2"),
    "expansion of a reading": (expansion("LLB") + f'<app><lem xml:id="L">{A}</lem><rdg>{C}</rdg></app>{B}', "A4:2 A4:2 B4:2"),
    "unnumbered endings": (bar("c:2") + f"<ending>{bar('d:2', attributes=REPEAT)}</ending><ending>{bar('e:2')}</ending>", "C4:2 D4:2 C4:2 E4:2"),
    "lemma in a group": (bar("<app><rdg>c</rdg><rdgGrp><rdg>d</rdg><lem>e</lem></rdgGrp></app><restore><del>f</del></restore>"), "E4 F4"),
    "ossia": (f"<measure><ossia><oStaff>{notes('<layer>g a</layer>')}</oStaff>{staff('c d')}</ossia></measure>", "C4 D4"),
    "cue": (bar(one("g", 'cue="true"') + "c"), "C4"),
    "changed copy": (bar('c#x <note copyof="#x" oct="5"/>'), "C4 C5"),
    "gestural name": (bar(one("b", 'accid="s" pname.ges="c" oct.ges="5" accid.ges="n"') + '<note pname.ges="e" oct.ges="4" dur.ges="4"/>'), "C5 E4"),
    "gestural and transposed": (mei(bar(one("c", 'pname.ges="b" oct.ges="3" accid.ges="f"') + one("f", 'accid="s" pname.ges="e"')), 'trans.semi="-2"'), "B♭3 E4"),
    "gestural octave and transposed": (mei(bar(one("c", 'oct.ges="3"') + "d"), 'trans.semi="-12"'), "C3 D3"),
    "MIDI number and line": (bar('<note pnum="61" dur="4"/><note loc="2" dur="4"/>'), "C♯4 G4"),
    "accidental of a grace note": (bar(one("f", 'accid="s" grace="acc"') + "g f"), "G4 F♯4"),
    "accidental of another layer": (bar(f"a5 f & {SHARP} c"), "A5 F♯4"),
    "unmeasured": (staff(f'{SHARP} f <barLine form="rptend"/> f g') + staff("a b"), "F♯4 F♯4 F♯4 F♯4 F4 G4 A4 B4"),
    "defaults": (mei(bars('<note pname="c" oct="3" dur="8"/><note pname="d"/>e', '<note pname="f"/><note pname="g"/>'), 'oct.default="5" dur.default="4"'), "C3:1/2 D3:1/2 E4 F5 G5"),
    "default that fills the bar": (mei(bar('c:8 d:8 <note pname="e"/>'), 'dur.default="4"'), "C4:1/2 D4:1/2 E4"),
    "defaults of a layer": (mei(bar('<note pname="c"/>'), 'octave.default="3"', '<layerDef n="1" dur.default="2"/>'), "C3:2"),
    "values of an earlier bar": (bars("c5:2", '<note pname="d"/>'), "C5:2 D5:2"),
    "space that fills the bar": (bars("c:2", "d:8 <space/>", "e:2"), "C4:2 D4:1/2 E4:2"),
    "two bars in one": (bars("c:2", "d:2", "<mRpt2/>", "e:2"), "C4:2 D4:2 C4:2 D4:2 E4:2"),
    "two bars in two": (bars("c:2", "d:2", "<mRpt2/>", "<mSpace/>", "", "<mRpt2/>"), "C4:2 D4:2 C4:2 D4:2 C4:2 D4:2"),
    "three bars": (bars("c:2", "d:2", "e:2", '<multiRpt num="3"/>', "<mRpt/>"), "C4:2 D4:2 E4:2 C4:2 D4:2 E4:2 E4:2"),
    "half bars over a bar line": (bars("c <halfmRpt/>", "<halfmRpt/><beatRpt/>"), "C4 C4 C4 C4"),
    "bars of rest": (bars("c:2", '<multiRest num="3"/>', "d:2"), "C4:2 D4:2"),
}
# fmt: on


@pytest.mark.parametrize("name", CASES)
def test_notes(tmp_path, name):
    text, expected = CASES[name]
    result = read(tmp_path, text)
    assert spelt(result) == expected
    if name != "tuplet over a bar line":
        assert not result.warnings


@pytest.mark.parametrize("name", OCTAVE_LINES)
def test_octave_lines_agree_with_verovio(tmp_path, name):
    text = mei(OCTAVE_LINES[name][0])
    assert list(read(tmp_path, text).tunes[0].melody.pitches) == other_readers.pitches_by_verovio(
        text
    )


def test_each_part_has_its_own_staves(tmp_path):
    parts = "".join(f"<part><section>{bar(text)}</section></part>" for text in ("g a", "c d"))
    text = f"<mei><music><body><mdiv><parts>{parts}</parts></mdiv></body></music></mei>"
    assert spelt(read(tmp_path, text)) == "G4 A4"
    assert spelt(read(tmp_path, text, voice="2")) == "C4 D4"


def test_titles_clefs_tempos_and_bar_lines_are_kept(tmp_path):
    content = (
        bar("c d", '<tempo tstamp="1" mm="60" mm.unit="4" mm.dots="1"/>', 'right="dashed"')
        + bar('<clef shape="G" line="2" dis="8" dis.place="below"/> e f', words("♪ = 100", 1))
        + '<scoreDef midi.bpm="72"/>'
        + bar("g a", attributes='left="dbl" right="end"')
    )
    titles = "<title>Nana <rend>no. 2</rend><titlePart>de Vic</titlePart></title><title>Son</title>"
    (tune,) = read(tmp_path, mei(content, titles=titles)).tunes
    assert (tune.title, tune.header["title"]) == ("Nana no. 2", ("Nana no. 2", "de Vic", "Son"))
    assert tune.melody.clefs == ((0, "G2"), (1, "G2-8"))
    assert tune.melody.tempos == ((0, 90), (1, 50), (2, 72))
    assert tune.melody.bar_signs == ((0, ("dashed",)), (1, ("double",)), (2, ("final",)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (bar("c d", '<cpMark tstamp="1"/>'), "not read: <cpMark>"),
        (bar("c <gap/> d"), "not read: <gap>"),
        (bar("c d", octave('tstamp="1"')), "an octave line is not read"),
        (bar("c d", '<tie startid="#none"/>'), "a tie is not read"),
        (bar("c d", triplet('startid="#none"')), "a tuplet is not read"),
        (bar('c d <beam copyof="#none"/>'), "nothing has that id"),
        (expansion("AZ") + A, "no section is 'Z'"),
        (expansion("AB") + A + bar("c d") + B, "leaves out measures"),
        (bar("<mRpt/>") + bar("c d"), "too little comes before it"),
        (bar('<note pname="c" dur="2"/>'), "no octave"),
        (bar('<note pname="c" oct="4"/> d'), "no length"),
        (bar('<note dur="4"/> d'), "no pitch"),
        (bar(one("b", 'head.shape="slash"') + "d"), "slashes"),
    ],
)
def test_doubts_are_reported_with_their_line(tmp_path, text, message):
    (warning,) = read(tmp_path, text).warnings
    assert message in warning.message
    assert warning.line == 2


def test_expansions_that_multiply_are_refused(tmp_path):
    text = section("0", bar("c d"))
    for level in range(9):
        text = section(str(level + 1), expansion(str(level) * 9) + text)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (bars("c d", '<multiRpt num="999999999"/>'), "limit"),
        (bars("c d", "<multiRpt/>"), "line 3: <multiRpt> has a number missing"),
        (bar(one("c", 'pname.ges="h"')), "line 2: pname.ges is 'H'"),
        (section("s", '<section copyof="#s"/>'), "line 2: <section> holds a copy of itself"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_first_ending_runs_on_to_its_repeat_sign(tmp_path):
    first, second = (
        f'<ending n="{n}">{bar(name)}</ending>' for n, name in ((1, "d:2"), (2, "f:2"))
    )
    content = bar("c:2") + first + bar("e:2", attributes='right="rptend"') + second
    (tune,) = read_one(tmp_path, "a.mei", mei(section("s", content))).tunes
    assert tune.melody.pitches == (60, 62, 64, 60, 65)


def test_of_several_expansions_the_first_with_repeats_is_played(tmp_path):
    parts = section("A", bar("c:2")) + section("B", bar("d:2"))
    (tune,) = read(tmp_path, expansion("AB") + expansion("AAB") + parts).tunes
    assert tune.melody.pitches == (60, 60, 62)
