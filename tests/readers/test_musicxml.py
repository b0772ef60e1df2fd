import pytest

from support.scores import read_score, spelt


def note(step="", duration=2, extra="", alter=None, octave=4):
    altered = "" if alter is None else f"<alter>{alter}</alter>"
    pitch = f"<pitch><step>{step}</step>{altered}<octave>{octave}</octave></pitch>"
    return f"<note>{pitch if step else '<rest/>'}<duration>{duration}</duration>{extra}</note>"


def signed(step, sign, extra=""):
    return note(step, extra=f"<accidental>{sign}</accidental>{extra}")


def attributes(text):
    return f"<attributes>{text}</attributes>"


def style(text):
    return attributes(f"<measure-style>{text}</measure-style>")


def direction(*shown, sound=""):
    kinds = (text if text.startswith("<") else f"<words>{text}</words>" for text in shown)
    inner = "".join(f"<direction-type>{kind}</direction-type>" for kind in kinds)
    return f"<direction>{inner}<sound {sound}/></direction>"


def barline(text, location="right"):
    return f'<barline location="{location}">{text}</barline>'


def ending(number, text):
    start, stop = (f'<ending number="{number}" type="{kind}"/>' for kind in ("start", "stop"))
    return barline(start, "left") + text + barline(stop)


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


def score(*measures, head=""):
    first = attributes("<divisions>2</divisions>")
    body = "\n".join(f"<measure>{first * (not n)}{m}</measure>" for n, m in enumerate(measures))
    return f'<score-partwise>{head}<part id="P1">{body}</part></score-partwise>'


C, D, E, F, G = map(note, "CDEFG")
TWO_FOUR = attributes("<time><beats>2</beats><beat-type>4</beat-type></time>")
ONE_SHARP = attributes("<key><fifths>1</fifths></key>")
BACK, FORTH = '<repeat direction="backward"/>', '<repeat direction="forward"/>'
TIE, TIED = '<tie type="start"/>', '<tie type="stop"/>'
FERMATA, DOUBLE = "<notations><fermata/></notations>", barline("<bar-style>light-light</bar-style>")
LOWER = "<voice>2</voice><staff>2</staff>"
STOP_BARS = style('<measure-repeat type="stop"/>')
START_BEATS, STOP_BEATS = (style(f'<beat-repeat type="{kind}"/>') for kind in ("start", "stop"))


def repeat_bars(count):
    return style(f'<measure-repeat type="start">{count}</measure-repeat>')


READ_RIGHTLY = {
    "signs hold to the bar's end": ([signed("C", "sharp") + C + note("C", octave=5), C], "C♯4 C♯4 C5 C4"),
    "and so does the key": ([ONE_SHARP + signed("B", "flat") + F + signed("F", "natural") + F, F], "B♭4 F♯4 F4 F4 F♯4"),
    "but not beside an alter": ([ONE_SHARP + signed("B", "slash-flat") + note("B") + F + note("C", alter=1)], "B4♭4 B4 F4 C4♯4"),
    "alter wins over the sign": ([note("C", extra="<accidental>flat</accidental>", alter=0)], "C4"),
    "an empty sign is a natural": ([signed("E", "slash-flat") + signed("E", "")], "E4♭4 E4"),
    "a grace note's sign holds": ([note("C", 0, "<grace/><accidental>sharp</accidental>") + C], "C♯4"),
    "a tie keeps a sign": ([note("C", alter=1) + signed("B", "slash-flat", TIE), note("B", extra=TIED)], "C4♯4 B4♭4:2"),
    "a key in commas": (
        [attributes("<key><key-step>E</key-step><key-alter>-4</key-alter><key-accidental>slash-flat</key-accidental><key-step>F</key-step><key-alter>1</key-alter></key>") + E + F],
        "E4♭4 F4♯4",
    ),
    "a sign named in SMuFL": ([note("E", extra='<accidental smufl="accidentalBakiyeFlat">other</accidental>')], "E4♭4"),
    "durations that are cut short": (
        [TWO_FOUR + C + note("D", 1, "<type>eighth</type><dot/>") + note("E", 0, "<type>16th</type>")],
        "C4 D4:3/4 E4:1/4",
    ),
    "no duration at all": ([note("C", "", "<type>half</type>") + D], "C4:2 D4"),
    "notes over a rest": ([note("", 6) + G + backup(6) + C + D], "C4 D4 G4"),
    "slashes": ([C + note("B", extra="<notehead>slash</notehead>") + D], "C4 D4"),
    "a hidden voice": ([C + backup(2) + G.replace("<note>", '<note print-object="no">')], "C4"),
    "one bar, twice": ([C + D, repeat_bars(1) + note("", 4), "", STOP_BARS + note("", 4), E], "C4 D4 C4 D4 C4 D4 E4"),
    "two bars": ([C, D, repeat_bars(2), "", STOP_BARS + E], "C4 D4 C4 D4 E4"),
    "a bar that is written out": ([C, repeat_bars(1) + C, STOP_BARS + D], "C4 C4 D4"),
    "a forgotten stop": ([C, repeat_bars(1), D, note(), E], "C4 C4 D4 E4"),
    "beats under rests": ([note("C", 1) + note("D", 1) + START_BEATS + note("", 4) + STOP_BEATS + E], "C4:1/2 D4:1/2 " * 3 + "E4"),
    "beats over nothing": ([TWO_FOUR + C + START_BEATS, "", STOP_BEATS + D + START_BEATS + STOP_BEATS], "C4 C4 C4 C4 D4 D4"),
    "a beat that is written out": ([C + START_BEATS + C + STOP_BEATS + D], "C4 C4 D4"),
    "the upper staff transposed": (
        [attributes('<transpose number="1"><diatonic>-1</diatonic><chromatic>-3</chromatic></transpose>') + note("C", octave=6) + backup(2) + note("C", extra=LOWER)],
        "B♭♭5",
    ),
    "two staves with no voices": ([G + backup(2) + note("C", extra="<staff>2</staff>") * 2], "G4"),
    "a repeat implied after the notes": ([C + '<sound forward-repeat="yes"/>', D + barline(BACK)], "C4 D4 D4"),
    "a repeat closed on the next bar": ([C, barline(BACK, "left") + D], "C4 C4 D4"),
    "repeats inside measures": ([C + barline(FORTH, "middle") + D, E + barline(BACK, "middle") + F], "C4 D4 E4 D4 E4 F4"),
    "a fine inside a measure": (
        [C + direction("Fine") + barline("<bar-style>light-light</bar-style>", "middle") + D, E + direction("D.C. al Fine")],
        "C4 D4 E4 C4",
    ),
    "an ending numbered in its text": (
        [C, barline('<ending number="" type="start">1.</ending>', "left") + D + barline(BACK), barline('<ending number="2" type="start"/>', "left") + E],
        "C4 D4 C4 E4",
    ),
    "a bracket that stops short of its repeat sign": (
        [C, ending(1, D), E + barline(BACK), ending(2, F), G + barline(BACK)],
        "C4 D4 E4 C4 F4 G4 G4",
    ),
    "a fermata for a fine": (
        [note("C", extra=FERMATA) + D + DOUBLE, note("E", extra=FERMATA) + note() + DOUBLE, F + direction("D.C.")],
        "C4 D4 E4 F4 C4 D4 E4",
    ),
    "words with signs": (
        [C, direction("<segno/>") + D + direction("To", "<coda/>"), E + direction("D.S. al", "<coda/>"), direction("<coda/>", "Coda") + F],
        "C4 D4 E4 D4 F4",
    ),
    "signs that only show a sound": (
        [C, direction("<segno/>") + direction("<coda/>", sound='tocoda="c"') + D, E + direction("<segno/>", sound='dalsegno="s"'), direction("<coda/>", sound='coda="c"') + F],
        "C4 D4 E4 D4 F4",
    ),
    "signs on bar lines": ([C + barline("<segno/>"), D + barline("<coda/>"), E + direction("<symbol>dalSegno</symbol>"), barline("<coda/>", "left") + F], "C4 D4 E4 D4 F4"),
    "a metre of two parts": (
        [attributes("<time><beats>1</beats><beat-type>4</beat-type><beats>2+1</beats><beat-type>8</beat-type></time>") + C + note("D", 3)],
        "C4 D4:3/2",
    ),
}  # fmt: skip


@pytest.fixture
def read(tmp_path):
    return lambda text, voice=None: read_score(tmp_path / "a.musicxml", text, voice)


@pytest.mark.parametrize("name", READ_RIGHTLY)
def test_notes(read, name):
    measures, expected = READ_RIGHTLY[name]
    reading = read(score(*measures))
    assert (spelt(reading.tunes[0]), reading.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("sign", "semitones"),
    [
        ("quarter-flat", 0),
        ("koron", 0),
        ("three-quarters-sharp", 1),
        ("slash-sharp", 2),
        ("double-slash-flat", -2),
        ("sharp-2", 0),
        ("flat-3", -1),
        ("flat-flat-down", -2),
    ],
)
def test_a_microtone_is_the_nearest_semitone_and_its_cents(read, sign, semitones):
    reading = read(score(signed("D", sign)))
    assert reading.tunes[0].melody.pitches == (62 + semitones,)
    assert 0 < abs(reading.tunes[0].melody.cents[0]) <= 50
    assert not reading.warnings


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        (f"<tuplet>{D}</tuplet>", "is not read: <tuplet>"),
        (note("D", extra="<octave-up/>"), "is not read: <octave-up>"),
        (signed("D", "other"), "unknown accidental"),
        (ONE_SHARP + F, "no note has an <alter>"),
        (note("D", 0), "no length"),
        (style('<slash type="start"/>') + D, "read as rests"),
        (repeat_bars(2), "no bar to repeat"),
        (D.replace("<note>", '<note time-only="2">'), "some passes only"),
    ],
)
def test_a_doubt_is_reported_with_its_line(read, measure, message):
    (warning,) = read(score(C, measure)).warnings
    assert message in warning.message
    assert warning.line == 2


def test_only_a_repeat_that_asks_for_it_is_played_after_a_jump(read):
    again = barline(BACK.replace("/>", ' after-jump="yes"/>'))
    reading = read(score(C + again, D + barline(BACK), E + direction("D.C.")))
    assert (spelt(reading.tunes[0]), reading.warnings) == ("C4 C4 D4 D4 E4 C4 C4 D4 E4", [])


def test_a_doubt_about_another_part_is_not_reported(read):
    bass = f'<part id="P2"><measure>{note("C", 1, "<cadenza/>", octave=2)}</measure></part>'
    text = score(G).replace("</part>", f"</part>{bass}")
    assert not read(text).warnings
    assert read(text, "P2").warnings


def test_an_empty_measure_is_a_rest(read):
    melody = read(score(TWO_FOUR + C + D, "", E + F)).tunes[0].melody
    assert melody.onsets == (0, 1, 4, 5)


def test_titles_clefs_tempos_and_bar_lines_are_kept(read):
    head = (
        "<work><work-title>Airs</work-title></work><movement-title>The Lark</movement-title>"
        "<credit><credit-type>subtitle</credit-type><credit-words>An Fhuiseog</credit-words></credit>"
    )
    tenor = attributes("<clef><sign>G</sign><clef-octave-change>-1</clef-octave-change></clef>")
    bass = attributes("<clef><sign>F</sign><line>4</line></clef>")
    metronome = "<metronome><beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 60</per-minute></metronome>"
    (tune,) = read(
        score(
            tenor + direction(metronome) + C + bass + barline("<bar-style>dashed</bar-style>"),
            '<sound tempo="72.5"/>' + D + barline("<bar-style>light-heavy</bar-style>"),
            head=head,
        )
    ).tunes
    assert tune.header["title"] == ("Airs", "The Lark", "An Fhuiseog")
    assert tune.melody.clefs == ((0, "G2-8"), (1, "F4"))
    assert tune.melody.tempos == ((0, 90), (1, 72.5))
    assert tune.melody.bar_signs == ((0, ("dashed",)), (1, ("final",)))


@pytest.mark.parametrize(
    "measures",
    [[C * 400, repeat_bars(1), *[""] * 400], [C + START_BEATS + note("", 900_000)]],
    ids=["bars", "beats"],
)
def test_repeat_signs_cannot_pass_the_limit_on_notes(read, measures):
    assert "limit of 100,000 notes" in read(score(*measures)).skipped[0].message
