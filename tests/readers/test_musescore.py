import pytest

import tunesift
from support.scores import packed, read_score, spelt
from tunesift.model.melody.pitch import Key

PITCHES = {"C": (60, 14), "D": (62, 16), "E": (64, 18), "F": (65, 13), "G": (67, 15)}


def tag(name, *content, **children):
    inner = "".join([*content, *(tag(child, str(text)) for child, text in children.items())])
    return f"<{name}>{inner}</{name.split()[0]}>"


def note(name, extra="", octaves=0):
    pitch, tpc = PITCHES[name]
    return tag("Note", extra, pitch=pitch + 12 * octaves, tpc=tpc)


def chord(*content, value="quarter"):
    parts = (note(part) if part in PITCHES else part for part in content)
    return tag("Chord", *parts, durationType=value)


def bar(*voices, signs="", length=""):
    name = f'Measure len="{length}"' if length else "Measure"
    return tag(name, signs, *(tag("voice", voice) for voice in voices)) + "\n"


def line(kind, measures, fractions="0/1", **settings):
    end = tag("next", tag("location", measures=measures, fractions=fractions))
    return tag(f'Spanner type="{kind}"', tag(kind, **settings), end)


def move(fractions):
    return tag("location", fractions=fractions)


def tuplet(actual, normal, content):
    return tag("Tuplet", normalNotes=normal, actualNotes=actual) + content + "<endTuplet/>"


def marker(label):
    return tag("Marker", label=label)


def jump(start, stop, coda=""):
    return tag("Jump", jumpTo=start, playUntil=stop, continueAt=coda)


def box(**texts):
    return tag("VBox", *(tag("Text", style=style, text=text) for style, text in texts.items()))


def score(*staves, parts=None, version="4.20", head=""):
    parts = parts or tag("Part", "<Staff/>") * len(staves)
    music = (tag(f'Staff id="{n}"', staff) for n, staff in enumerate(staves, 1))
    return tag(f'museScore version="{version}"', tag("Score", head, parts, *music))


def accidental(name):
    return tag("Accidental", subtype=f"accidental{name}")


C, D, E, F, G = map(chord, "CDEFG")
ONE_FOUR, TWO_FOUR = (tag("TimeSig", sigN=beats, sigD=4) for beats in (1, 2))
BAR_REST = tag("Rest", durationType="measure")
START, END = "<startRepeat/>", tag("endRepeat", "2")
SECTION = tag("LayoutBreak", subtype="section")
DOUBLE = tag("BarLine", subtype="double")
TIE = line("Tie", 1)

READ_RIGHTLY = {
    "dots and graces": (bar(TWO_FOUR + chord("<acciaccatura/>", "G") + chord("<dots>1</dots>", "C") + chord("D", value="eighth")), "C4:3/2 D4:1/2"),
    "a chord": (bar(ONE_FOUR + chord("C", "G", "E")), "G4"),
    "ties": (bar(ONE_FOUR + chord(note("C", TIE))) + bar(C) + bar(C), "C4:2 C4"),
    "a tie over a repeat sign": (bar(TWO_FOUR + C + chord(note("C", "<PartialTie/>")), signs=END), "C4 C4:2 C4"),
    "nested tuplets": (bar(TWO_FOUR + tuplet(3, 2, C + tuplet(3, 2, D + E + F))) + bar(G + G), "C4:2/3 D4:4/9 E4:4/9 F4:4/9 G4 G4"),
    "a tremolo of two notes": (bar(TWO_FOUR + "".join(chord("<duration>1/4</duration>", n, value="half") for n in "CE")), "C4 E4"),
    "spelling": (bar(ONE_FOUR + chord(tag("Note", pitch=60, tpc=26))) + bar(chord(tag("Note", pitch=59, tpc=7))), "B♯3 C♭4"),
    "the higher voice": (bar(TWO_FOUR + C + D, move("1/4") + G), "G4"),
    "a hidden voice": (bar(ONE_FOUR + C, chord(note("G", "<visible>0</visible>"))), "C4"),
    "slashes": (bar(TWO_FOUR + C + chord(note("G", "<head>slash</head><play>0</play>"))), "C4"),
    "a cue": (bar(TWO_FOUR + chord("<small>1</small>", note("G", "<play>0</play>")) + chord(note("C", "<play>0</play>"))), "C4"),
    "a dynamic within a note": (bar(TWO_FOUR + C + move("-1/8") + "<Dynamic/>" + move("1/8") + D), "C4 D4"),
    "a Turkish flat": (bar(TWO_FOUR + chord(note("E", accidental("BakiyeFlat"))) + E) + bar(E + E), "E4♭4 E4♭4 E4 E4"),
    "quarter tones": (bar(TWO_FOUR + chord(note("D", accidental("Koron"))) + chord(note("E", "<tuning>-50.5</tuning>"))), "D½♭4 E½♭4"),
    "a quarter tone in the key": (bar(TWO_FOUR + tag("KeySig", tag("CustDef", '<def degree="2"/>', sym="accidentalKoron")) + D + E), "D4 E½♭4"),
    "an ottava": (bar(TWO_FOUR + C + D, move("1/4") + line("Ottava", 1, subtype="8va")) + bar(E + F), "C4 D5 E5 F4"),
    "a bar repeat of version 3": (bar(ONE_FOUR + C) + bar("<RepeatMeasure/>") * 2 + bar(D), "C4 C4 C4 D4"),
    "a repeat of four bars": (
        bar(ONE_FOUR + C) + bar(D) + bar(E) + bar(F)
        + "".join(bar(tag("MeasureRepeat", subtype=4) if n == 2 else BAR_REST, signs=tag("measureRepeatCount", str(n))) for n in range(1, 5)),
        "C4 D4 E4 F4 C4 D4 E4 F4",
    ),
    "three passes": (bar(ONE_FOUR + C) + bar(D, signs=START + tag("endRepeat", "3")), "C4 D4 D4 D4"),
    "voltas": (
        bar(ONE_FOUR + C) + bar(line("Volta", 2, endings="1, 2") + D) + bar(E, signs=tag("endRepeat", "3")) + bar(line("Volta", 0, "1/4", endings=3) + F),
        "C4 D4 E4 C4 D4 E4 C4 F4",
    ),
    "a volta that stops short of its repeat sign": (
        bar(ONE_FOUR + C) + bar(line("Volta", 1, endings=1) + D) + bar(E, signs=END) + bar(line("Volta", 1, endings=2) + F),
        "C4 D4 E4 C4 F4",
    ),
    "a repeat inside a measure": (bar(TWO_FOUR + C + D) + bar(E + tag("BarLine", subtype="end-repeat") + F), "C4 D4 E4 C4 D4 E4 F4"),
    "da capo al fine": (bar(ONE_FOUR + C, signs=marker("fine")) + bar(D, signs=jump("start", "fine")), "C4 D4 C4"),
    "dal segno al coda": (
        bar(ONE_FOUR + C, signs=marker("segno")) + bar(D, signs=marker("varsegno") + marker("coda")) + bar(E, signs=jump("varsegno", "coda", "x")) + bar(F, signs=marker("x")),
        "C4 D4 E4 D4 F4",
    ),
    "a fermata for a fine": (
        bar(TWO_FOUR + "<Fermata/>" + C + D + DOUBLE) + bar(E + "<Fermata/>" + F + DOUBLE) + bar(G + G, signs=jump("start", "end")),
        "C4 D4 E4 F4 G4 G4 C4 D4 E4 F4",
    ),
    "a jump in words": (bar(ONE_FOUR + tag("StaffText", text="<i>Fine</i>") + C) + bar(tag("SystemText", text="D.C. al Fine") + D), "C4 D4 C4"),
    "a repeat within its section": (bar(ONE_FOUR + C, signs=SECTION) + bar(D, signs=END), "C4 D4 D4"),
}  # fmt: skip


@pytest.fixture
def read(tmp_path):
    return lambda text, voice=None: read_score(tmp_path / "a.mscx", text, voice)


@pytest.mark.parametrize("name", READ_RIGHTLY)
def test_notes(read, name):
    staff, expected = READ_RIGHTLY[name]
    reading = read(score(staff))
    assert (spelt(reading.tunes[0]), reading.warnings) == (expected, [])


def test_an_upbeat_and_a_rest_of_several_bars(read):
    def staff(last, summary):
        upbeat = bar(TWO_FOUR + last, length="1/4", signs="<irregular>1</irregular>")
        merged = bar(BAR_REST, length="4/4", signs=summary)
        return upbeat + bar(BAR_REST) + merged + bar(BAR_REST) + bar(last + last)

    text = score(staff(C, tag("multiMeasureRest", "2")), staff(G, ""))
    melody = read(text).tunes[0].melody
    assert (melody.pitches, melody.onsets) == ((67, 67, 67), (0, 5, 6))
    assert melody.bar_numbers == (0, 1, 2, 3)


def test_a_staff_with_a_metre_of_its_own(read):
    metre = tag("TimeSig", sigN=3, sigD=4, stretchN=3, stretchD=2)
    reading = read(score(bar(TWO_FOUR + C + C), bar(metre + move("1/6") + G + G)))
    assert (reading.tunes[0].melody.onsets, reading.warnings) == ((1, 2), [])


def test_drums_linked_tablature_and_excerpts_are_no_melody(read):
    tablature = tag("Staff", '<StaffType group="tablature"/>', linkedTo=1)
    parts = tag("Part", "<Staff/>", tablature, trackName="Guitar") + tag(
        "Part", tag("Staff", '<StaffType group="percussion"/>')
    )
    excerpt = tag("Score", tag("Part", "<Staff/>"), tag("Staff", bar(G)))
    text = score(bar(C, signs=END), bar(D), bar(E), parts=parts, head=excerpt)
    assert spelt(read(text).tunes[0]) == "C4 C4"
    assert spelt(read(text, "guitar staff 2").tunes[0]) == "D4 D4"


@pytest.mark.parametrize(
    ("version", "signature", "style"),
    [
        ("3.02", "<accidental>1</accidental>", ""),
        ("4.00", "<accidental>1</accidental>", "<concertPitch>0</concertPitch>"),
        ("4.00", "<accidental>-1</accidental>", "<concertPitch>1</concertPitch>"),
        ("4.60", "<concertKey>-1</concertKey><actualKey>1</actualKey>", ""),
    ],
)
def test_a_transposing_instrument_gives_its_sounding_key(read, version, signature, style):
    clarinet = tag("Instrument", transposeDiatonic=-1, transposeChromatic=-2)
    staff = bar(tag("KeySig", signature, mode="minor") + chord(note("D", "<tpc2>18</tpc2>")))
    text = score(staff, parts=tag("Part", "<Staff/>", clarinet), version=version)
    members = {"a.mscx": text, "score_style.mss": tag("museScore", tag("Style", style))}
    (tune,) = read(packed(members)).tunes
    assert (spelt(tune), tune.melody.key) == ("D4", Key(-1, 2, "minor"))


def test_a_packed_score_with_its_labels(tmp_path):
    head = '<metaTag name="workTitle">Untitled score</metaTag><metaTag name="Genre">reel</metaTag>'
    titles = box(subtitle="An Fhuiseog", title="The <b>Lark</b>", composer="Anon")
    members = {
        "Excerpts/Flute/Flute.mscx": score(bar(G)),
        "a.mscx": score(titles + bar(C), head=head),
    }
    (tmp_path / "a.mscz").write_bytes(packed(members))
    result = tunesift.notes(tmp_path)
    (record,) = result.as_records()
    assert (record["pitches"], record["titles"]) == ([60], ["The Lark", "An Fhuiseog"])
    assert record["labels"] == {"genre": ["reel"], "artist": ["Anon"]}
    assert result.tunes[0].source == "MuseScore"


def test_each_section_with_a_title_is_a_tune(read):
    staff = box(title="One") + bar(C, signs=SECTION) + box(Title="Two") + bar(D, signs=END)
    tunes = read(score(staff, head='<metaTag name="workTitle">Airs</metaTag>')).tunes
    assert [(t.number, t.title, spelt(t)) for t in tunes] == [
        ("1", "One", "C4"),
        ("2", "Two", "D4 D4"),
    ]
    assert tunes[1].header["book"] == ("Airs",)


def test_clefs_tempos_bar_lines_breaths_and_sections_are_kept(read):
    parts = tag("Part", tag("Staff", defaultClef="G8vb"))
    staff = (
        bar(TWO_FOUR + tag("Tempo", tempo=1.5) + C + "<Breath/>" + D + tag("Clef", concertClefType="F") + tag("BarLine", subtype="dashed"))
        + bar(tag("RehearsalMark", text="B") + E + F)
    )  # fmt: skip
    melody = read(score(staff, parts=parts)).tunes[0].melody
    assert (melody.clefs, melody.tempos) == (((0, "G2-8"), (1, "F4")), ((0, 90),))
    assert melody.bar_signs == ((0, ("dashed",)), (1, ("final",)))
    assert (melody.phrases, melody.sections) == ((0, 1), (0, 2))


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        (bar("<Cadenza/>" + D), "is not read: <Cadenza>"),
        (bar(D, signs=chord("E")), "is not read: <Chord>"),
        (bar(chord(note("D", accidental("Sagittal5CommaUp")))), "unknown accidental"),
        (bar(chord(note("D", "<head>slash</head>"))), "read as rests"),
    ],
)
def test_a_doubt_is_reported_with_its_line(read, measure, message):
    (warning,) = read(score(bar(ONE_FOUR + C) + measure)).warnings
    assert message in warning.message
    assert warning.line == 2


BAD_FILES = {
    "MuseScore 1, which is not read; open it in MuseScore 2 or later": lambda: score(bar(C), version="1.14"),
    "MuseScore 6, which is not read; open it in MuseScore and export": lambda: score(bar(C), version="6.00"),
    "line 2: <durationType> is 'crotchet'": lambda: score(bar(C) + bar(chord("C", value="crotchet"))),
    "line 2: <Note> has no <pitch>": lambda: score(bar(C) + bar(chord("<Note/>"))),
    "line 2: <Measure> has 'x' where a fraction belongs": lambda: score(bar(C) + bar(C, length="x")),
    "line 1: a length of 2/0 is not possible": lambda: score(bar(tuplet(0, 2, C))),
    "nests tuplets deeper": lambda: score(bar(tag("Tuplet", normalNotes=1, actualNotes=1) * 101)),
    "nests elements deeper": lambda: '<museScore version="4.20">' + "<Score>" * 200,
    "declares an XML entity": lambda: '<!DOCTYPE a [<!ENTITY e "x">]><museScore>&e;</museScore>',
    "limit of 100,000 notes": lambda: score(bar(C, signs=tag("endRepeat", "999999"))),
    "unpacks to more than the limit": lambda: packed({"a.mscx": bytes(65 * 2**20)}),
    "no MusicXML or MuseScore score": lambda: packed({"Thumbnails/thumbnail.png": ""}),
    "there are no notes": lambda: score(bar(BAR_REST)),
}  # fmt: skip


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(read, message):
    (notice,) = read(BAD_FILES[message]()).skipped
    assert message in str(notice)


def test_a_jump_may_ask_for_its_repeats(read):
    again = tag("Jump", jumpTo="start", playUntil="end", playRepeats=1)
    result = read(score(bar(D, signs=tag("endRepeat", "2")) + bar(chord("E"), signs=again)))
    assert (result.tunes[0].melody.pitches, result.warnings) == ((62, 62, 64) * 2, [])
