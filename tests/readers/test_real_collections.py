import shutil
from xml.etree import ElementTree

import pytest

import tunesift
from support import collections, lieder, other_readers


@pytest.mark.parametrize("name", [*collections.ABC, *collections.OTHERS])
@pytest.mark.slow
def test_nearly_every_tune_is_read(data, name):
    result = collections.read(data, name)
    assert len(result.tunes) >= 199 * len(result.skipped)


@pytest.mark.skipif(not shutil.which("abc2midi"), reason="needs abc2midi")
@pytest.mark.slow
def test_abc_agrees_with_abc2midi(data):
    sample = [tune for name in collections.ABC for tune in collections.read(data, name).tunes[::8]]
    verdicts = collections.abc2midi_verdicts(sample)
    assert verdicts["equal"] + verdicts["da capo"] >= 0.97 * len(sample)


@pytest.mark.parametrize(("pair", "share"), [("essen", 0.98), ("meertens", 0.95)])
def test_two_formats_give_the_same_intervals(data, pair, share):
    assert collections.agreement(collections.twins(data, pair), "interval") >= share


@pytest.mark.parametrize("name", ["openewld", "meertens/kern"])
def test_musicxml_and_kern_agree_with_music21(data, name):
    from music21.repeat import ExpanderException

    compared = 0
    for tune in collections.read(data, name).tunes[:25]:
        try:
            theirs = other_readers.by_music21(tune.file)
        except ExpanderException:
            continue
        assert list(zip(tune.melody.pitches, tune.melody.durations, strict=True)) == theirs
        compared += 1
    assert compared >= 15


def test_songs_with_piano_give_the_sung_line(data):
    packed = sorted((data / "tunes" / "lieder").glob("*.mscz"))
    found = lieder.likenesses([file.with_suffix(".mxl") for file in packed[:3]])
    assert len(found) >= 4
    assert min(found.values()) >= 0.95, found


def test_mei_agrees_with_verovio(data, tmp_path):
    ElementTree.register_namespace("", "http://www.music-encoding.org/ns/mei")
    for tune in collections.read(data, "ifolk").tunes:
        root = ElementTree.parse(tune.file).getroot()
        # verovio plays grace notes, and does not play these files' repeats.
        for parent in root.iter():
            parent[:] = [
                c
                for c in parent
                if not c.get("grace") and not c.tag.endswith(("}dir", "}supplied"))
            ]
            parent.tag = parent.tag.replace("}ending", "}section")
            parent.attrib = {k: v for k, v in parent.attrib.items() if not v.startswith("rpt")}
        text = ElementTree.tostring(root, "unicode")
        (tmp_path / "a.mei").write_text(text, "utf-8")
        ours = tunesift.notes(tmp_path / "a.mei").tunes[0].melody.pitches
        assert list(ours) == other_readers.pitches_by_verovio(text), tune.file
