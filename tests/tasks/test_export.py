import json

import pytest
import rdflib

import tunesift
from support import owl_api
from support.corpora import abc_tune, append_turtle
from support.running import counts, run
from tunesift import InputError, UsageError

SECRETS = (
    "087 555",
    "in confidence",
    "example.com",
    "Users",
    "private-folder",
    "sheet.csv",
    "Withheld",
    "Clare",
)


@pytest.fixture
def private(tmp_path):
    (folder := tmp_path / "private-folder").mkdir()
    kept = abc_tune(
        1,
        "CDEF",
        R="jig",
        Z="z@example.com",
        N="told in confidence",
        F="D:/Users/me/a.abc",
        S="MS 12",
    )
    (folder / "a.abc").write_text(
        kept.replace("M:", "T:Second title\nM:") + abc_tune(2, "GABc", T="Withheld")
    )
    (tmp_path / "sheet.csv").write_text(
        "id,phone,place,scan\n1,087 555 0100,Clare,see D:/Users/me/1.png\n"
    )
    kb = tmp_path / "kb.ttl"
    tunesift.add(kb, folder, labels=tmp_path / "sheet.csv")
    append_turtle(
        kb,
        """:tune_a-1 rdfs:comment "My remark." ; rdfs:seeAlso <file:///Users/me/x> .
        :tune_a-2 rdfs:comment "Withheld on request." .
        [] a owl:Axiom ; owl:annotatedSource :tune_a-1 ; owl:annotatedProperty :sheet_phone ;
           owl:annotatedTarget "087 555 0100" ; rdfs:comment "Evenings." .""",
    )
    (folder / "a.abc").write_text((folder / "a.abc").read_text().partition("X:2")[0])
    tunesift.add(kb, folder)
    return kb


@pytest.mark.parametrize("ending", ["ttl", "owl", "nt", "jsonld"])
def test_only_what_was_meant_is_published(private, tmp_path, ending):
    done = run("export", private, out := tmp_path / f"out.{ending}", "--inferred")
    text = out.read_text("utf-8")
    assert [secret for secret in SECRETS if secret in text] == []
    assert all(words in text for words in ("My remark.", "Second title", "jig", "60 62 64 65"))
    assert "Header fields left out: notes, source, transcription, url." in done.stderr
    assert "Sheet columns left out: phone, place, scan." in done.stderr
    assert "left their files: a-2" in done.stderr


def test_keep_adds_columns_but_never_a_path(private, tmp_path, caplog):
    text = tunesift.export(private, tmp_path / "a.ttl", keep=["S", "Phone"]).read_text("utf-8")
    assert [secret for secret in (*SECRETS, "MS 12", "Evenings") if secret in text] == [
        "087 555",
        "MS 12",
        "Evenings",
    ]
    out = tunesift.export(private, tmp_path / "a.ttl", keep="all")
    assert [secret for secret in SECRETS if secret in out.read_text("utf-8")] == [
        *SECRETS[:3],
        "Clare",
    ]
    assert "Local paths are left out of: scan, url" in caplog.text
    assert owl_api.dl_violations(out) == []
    with pytest.raises(InputError, match="column or header field 'fone'"):
        tunesift.export(private, out, keep="fone")


@pytest.mark.parametrize(
    "path",
    [r"C:\Users\mary\a.mus", "/srv/archive/mary b/scan 1.tif", r"..\Users\mary\x", "~/mary/x.png"],
)
def test_no_text_carries_a_path_out(tmp_path, path):
    kb, innocent = tmp_path / "kb.ttl", "In 6/8 and/or 9/8; https://example.org/a/b.html"
    (tmp_path / "a.abc").write_text(abc_tune(1, "CDEF", T=path, N=f"see {path}"))
    tunesift.add(kb, tmp_path / "a.abc")
    append_turtle(kb, f':tune_a rdfs:comment {json.dumps(f"Scan in {path}")}, "{innocent}" .')
    text = tunesift.export(kb, tmp_path / "out.ttl", keep="all").read_text("utf-8")
    assert ("mary" in text, "Scan in [path" in text, innocent in text) == (False, True, True)


def test_an_export_can_be_worked_in(small, tmp_path):
    out = tunesift.export(small, tmp_path / "out.ttl", base="https://example.org/tunes#")
    tunesift.add(out, title="Mine now")
    assert (counts(out), tunesift.info(out).runs) == (counts(small), tunesift.info(small).runs)


def test_swapped_arguments_destroy_nothing(small, tmp_path):
    public, before = tunesift.export(small, tmp_path / "public.ttl"), small.read_bytes()
    done = run("export", public, small)
    assert (done.returncode, "--force" in done.stderr, small.read_bytes()) == (1, True, before)
    (tmp_path / "link.ttl").hardlink_to(small)
    with pytest.raises(UsageError, match="itself"):
        tunesift.export(small, tmp_path / "link.ttl", force=True)


@pytest.mark.parametrize(
    ("ending", "form"), [("ttl", "turtle"), ("owl", "xml"), ("nt", "nt"), ("jsonld", "json-ld")]
)
def test_only_an_untouched_export_is_replaced(small, tmp_path, ending, form):
    out = tmp_path / f"out.{ending}"
    for _ in range(2):
        written = tunesift.export(small, out).read_bytes()
    assert len(rdflib.Graph().parse(out, format=form)) > 1000
    for edited in (written.replace(b"Tune 7", b"Tune X"), written + b"\n"):
        out.write_bytes(edited)
        with pytest.raises(InputError, match="has been worked in"):
            tunesift.export(small, out)
        assert out.read_bytes() == edited
    assert b"Tune X" not in tunesift.export(small, out, force=True).read_bytes()


def test_an_export_that_has_been_mined_is_not_replaced(small, tmp_path):
    tunesift.mine(out := tunesift.export(small, tmp_path / "out.ttl"), by="place")
    with pytest.raises(InputError, match="--force"):
        tunesift.export(small, out)


def test_names_that_are_no_label_are_not_exported_even_if_all_are(small, tmp_path):
    (outline := tmp_path / "places.txt").write_text("??? = Ireland, Clare, Kerry\n")
    assert tunesift.add(small, taxonomy={"place": outline}).dimensions["place"].labelled == 0
    assert "Kerry" not in tunesift.export(small, tmp_path / "public.ttl").read_text("utf-8")
