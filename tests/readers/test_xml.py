import io
import zipfile

import pytest

from support.running import read_one
from tunesift import InputError
from tunesift.model.melody.examples import spelt_names


def note(step, duration=2, extra="", alter=0, octave=4):
    pitch = f"<pitch><step>{step}</step><alter>{alter}</alter><octave>{octave}</octave></pitch>"
    return f"<note>{pitch if step else '<rest/>'}<duration>{duration}</duration>{extra}</note>"


def part(name, *measures, attributes=""):
    first = f"<attributes><divisions>2</divisions>{attributes}</attributes>"
    body = "".join(
        f"<measure>{first * (not n)}{text}</measure>\n" for n, text in enumerate(measures)
    )
    return f'<part id="{name}">{body}</part>'


def musicxml(*parts):
    return (
        '<?xml version="1.0"?><!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" "absent.dtd">'
        '<score-partwise><work><work-title>Ré</work-title></work><identification><creator type="composer">Anon</creator>'
        '<miscellaneous><miscellaneous-field name="Genre">waltz</miscellaneous-field></miscellaneous></identification>'
        f"{''.join(parts)}</score-partwise>"
    )


def played(folder, text, name="a.xml", **options):
    melody = read_one(folder, name, text, **options).tunes[0].melody
    return " ".join(
        f"{n}:{d}".removesuffix(":1")
        for n, d in zip(spelt_names(melody, 99), melody.durations, strict=True)
    )


BACK = '<barline><repeat direction="backward"/></barline>'


REPEAT_END = 'right="rptend"'


def ending(number, text):
    sign = '<barline><ending number="{}" type="{}"/></barline>'
    return sign.format(number, "start") + text + sign.format(number, "stop")


@pytest.mark.parametrize(
    ("measures", "expected"),
    [
        (
            [note("C", 1, '<tie type="start"/>'), note("C") + note("") + note("B", alter=-1)],
            "C4:3/2 B♭4",
        ),
        (
            [
                note("D", 0, "<grace/>")
                + note("C")
                + note("G", extra="<chord/>")
                + note("E", extra="<chord/>")
            ],
            "G4",
        ),
        (
            [
                note("C", 4)
                + "<backup><duration>4</duration></backup>"
                + note("E", extra="<voice>2</voice>") * 2
            ],
            "E4 E4",
        ),
        (
            [note("C"), ending(1, note("D") + BACK), ending(2, note("E")), note("F")],
            "C4 D4 C4 E4 F4",
        ),
        (
            [
                note("C") + BACK,
                note("D") + '<sound fine="yes"/>',
                note("E") + '<sound dacapo="yes"/>',
            ],
            "C4 C4 D4 E4 C4 D4",
        ),
        (
            [
                note("C"),
                '<sound segno="s"/>' + note("D") + '<sound tocoda="c"/>',
                note("E") + '<sound dalsegno="s"/>',
                '<sound coda="c"/>' + note("F"),
            ],
            "C4 D4 E4 D4 F4",
        ),
        (
            [
                "<attributes><divisions>256</divisions></attributes>"
                + note(
                    "C",
                    85,
                    "<type>eighth</type><time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes></time-modification>",
                )
            ],
            "C4:1/3",
        ),
        (
            [
                "<attributes><transpose><chromatic>-2</chromatic></transpose></attributes>"
                + note("C")
            ],
            "B♭3",
        ),
    ],
    ids=["tie", "chord", "voices", "endings", "da-capo", "dal-segno", "rounded", "transposing"],
)
def test_musicxml_notes(tmp_path, measures, expected):
    assert played(tmp_path, musicxml(part("P1", *measures))) == expected


def test_the_highest_pitched_part_follows_the_top_parts_repeats(tmp_path):
    drum = part("P3", note("A", octave=5), attributes="<clef><sign>percussion</sign></clef>")
    text = musicxml(part("P1", note("C") + BACK), part("P2", note("G")), drum)
    assert played(tmp_path, text) == "G4 G4"
    assert played(tmp_path, text, voice="P1") == "C4 C4"


def test_a_score_by_time(tmp_path):
    measures = "".join(f'<measure><part id="P">{note(step, 1)}</part></measure>' for step in "CD")
    assert played(tmp_path, f"<score-timewise>{measures}</score-timewise>") == "C4 D4"


def archive(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return stream.getvalue()


def test_a_compressed_score_with_its_labels(tmp_path):
    container = '<container><rootfiles><rootfile full-path="b.xml"/></rootfiles></container>'
    members = {
        "META-INF/container.xml": container,
        "a.xml": "<other/>",
        "b.xml": musicxml(part("P", note("C", alter=0.5))),
    }
    result = read_one(tmp_path, "a.mxl", archive(**members))
    (record,) = result.as_records()
    assert (record["title"], record["labels"]) == ("Ré", {"genre": ["waltz"], "artist": ["Anon"]})
    assert record["cents"] == [50]


def mei(*measures, section=None):
    body = section or "".join(measure(text) for text in measures)
    return f"""<mei xmlns="http://www.music-encoding.org/ns/mei"><meiHead><fileDesc><titleStmt><title>Nana</title></titleStmt></fileDesc>
<workList><work><key mode="minor">E</key><incip><score><section>{measure(n("a"))}</section></score></incip><classification><termList>
<term type="genre">Lullaby</term><term type="city">Vic</term><term type="region">Cataluña</term></termList></classification></work></workList></meiHead>
<music><body><mdiv><score><scoreDef><staffGrp><staffDef n="1" key.sig="1s"><meterSig count="2" unit="4"/></staffDef></staffGrp></scoreDef>
<section>{body}</section></score></mdiv></body></music></mei>"""


def measure(layer, attributes="", after=""):
    return f'<measure {attributes}><staff n="1"><layer>{layer}</layer></staff>{after}</measure>'


def n(name, attributes=""):
    return f'<note pname="{name}" oct="4" dur="4" {attributes}/>'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            mei(n("f") + n("c", 'accid="s"') + n("c"), n("c") + n("f", 'accid.ges="n"')),
            "F♯4 C♯4 C♯4 C4 F4",
        ),
        (mei(n("c", 'accid="s" tie="i"'), n("c", 'tie="t"') + n("d", 'grace="acc"')), "C♯4:2"),
        (
            mei(
                section=measure(
                    n("c", 'xml:id="a"') + n("c", 'xml:id="b" dots="1"'),
                    after='<tie startid="#a" endid="#b"/>',
                )
            ),
            "C4:5/2",
        ),
        (
            mei(
                f'<tuplet num="3" numbase="2"><beam>{n("c")}<chord dur="2">{n("d")}{n("g")}</chord></beam></tuplet>'
            ),
            "C4:2/3 G4:4/3",
        ),
        (
            mei(
                f"<choice><sic>{n('c')}</sic><corr>{n('d')}</corr></choice><del>{n('e')}</del>",
                "<mRpt/>",
            ),
            "D4 D4",
        ),
        (mei(section=measure(n("c"), 'xml:id="m"') + '<measure copyof="#m"/>'), "C4 C4"),
        (
            mei(
                section=measure(n("c"))
                + f'<ending n="1, 2">{measure(n("d"), REPEAT_END)}</ending><ending n="3">{measure(n("e"))}</ending>'
            ),
            "C4 D4 C4 D4 C4 E4",
        ),
        (
            mei(
                section=f'<expansion plist="#b #a #b"/><section xml:id="a">{measure(n("c"))}</section><section xml:id="b">{measure(n("d"))}</section>'
            ),
            "D4 C4 D4",
        ),
    ],
    ids=[
        "accidentals",
        "tie",
        "tie-element",
        "tuplet",
        "editorial",
        "copy",
        "endings",
        "expansion",
    ],
)
def test_mei_notes(tmp_path, text, expected):
    assert played(tmp_path, text, "a.mei") == expected


def test_mei_labels_and_microtones(tmp_path):
    result = read_one(tmp_path, "a.xml", mei(n("c", 'accid="1qs"')))
    (record,) = result.as_records()
    assert (record["title"], record["key"], record["metre"]) == ("Nana", "E minor", "2/4")
    assert record["labels"] == {"genre": ["Lullaby"], "place": ["Cataluña > Vic"]}
    assert record["cents"] == [50]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            '<!DOCTYPE a [<!ENTITY e "x">]>\n<score-partwise>&e;</score-partwise>',
            "line 1: declares an XML entity",
        ),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><mei>&e;</mei>', "declares an XML entity"),
        ("<mei>" + "<a>" * 5000, "deeper than the limit"),
        ("<score-partwise>\n<a></b>", "line 2: is not well-formed"),
        ("<html/>", "neither MusicXML nor MEI"),
        (musicxml(part("P", note("C"), note("H"))), "line 2: <step> is 'H'"),
        (musicxml(part("P", note("C") + BACK.replace("/>", ' times="99999999"/>'))), "limit"),
        (mei('<beam xml:id="b"><beam copyof="#b"/></beam>'), "copy of itself"),
        (archive(**{"a.xml": b" " * 70 * 2**20}), "unpacks to more than the limit"),
        (archive(**{"a.xml": "<a/>"})[:40], "damaged archive"),
    ],
    ids=[
        "entity",
        "external",
        "nesting",
        "syntax",
        "root",
        "step",
        "repeats",
        "copies",
        "bomb",
        "cut",
    ],
)
def test_bad_files_are_refused_with_their_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_one(tmp_path, "a.xml", content)
