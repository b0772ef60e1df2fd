import csv
import math
import random
import re
from pathlib import Path

import pytest
import rdflib
from SPARQLWrapper import JSON, POST, SPARQLWrapper

import tunesift
from support import owl_api, servers
from support.corpora import abc_tune, append_turtle, walk
from support.running import column, run
from tunesift import InputError
from tunesift.ingest.labels.link_review import record_of
from tunesift.kb.file import storage
from tunesift.kb.rdf.terms import PREFIXES
from tunesift.kb.reasoning import entailments as reasoning
from tunesift.kb.sparql import kept_answers
from tunesift.kb.sparql.lookup import shipped_profile
from tunesift.kb.sparql.queries import shipped_queries
from tunesift.linking.spellings import respellings

OUTSIDE = Path(__file__).with_name("outside.ttl")
SURE = {
    "genre/reel": "Q10", "place/germany": "Q20", "place/hesse": "Q21", "place/brandenburg": "Q22",
    "place/frankfurt": "Q24", "place/frankfurt-hesse": "Q23", "place/scotland": "Q25",
    "artist/niel-gow": "Q30", "t-1": "Q40",
}  # fmt: skip


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with servers.oxigraph(OUTSIDE, tmp_path_factory.mktemp("oxigraph")) as address:
        yield address


@pytest.fixture
def kb(tmp_path, monkeypatch):
    monkeypatch.setenv("TUNESIFT_CACHE", str(tmp_path / "cache"))
    rng = random.Random(0)
    tunes = [
        abc_tune(1, "CD", T="Farewell to Whisky", C="Niel Gow", R="Romance"),
        abc_tune(2, "CD", T="Rose, The", O="Scotland; Perth"),
        abc_tune(3, "CD", T='x" } DROP ALL # \\u0022 {'),
    ]
    for number in range(4, 64):
        notes = " ".join(walk(rng, 30)) + (" C c" if number % 2 else " C D")
        genre, state = ("Reel", "Hesse") if number % 2 else ("Jig", "Brandenburg")
        tunes.append(abc_tune(number, notes, R=genre, O=f"Germany; {state}; Frankfurt"))
    (tmp_path / "t.abc").write_text("".join(tunes))
    tunesift.add(tmp_path / "kb.ttl", tmp_path / "t.abc")
    return tmp_path / "kb.ttl"


def links(kb):
    return {row["id"]: row["match"].rpartition("/")[2] for row in tunesift.query(kb, "links").rows}


def review_rows(sheet):
    return list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))


def decide(sheet, decisions):
    rows = review_rows(sheet)
    with sheet.open("w", encoding="cp1252", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(
            {**row, "decision": decisions.get(row["candidate"].rpartition("/")[2], "")}
            for row in rows
        )


@pytest.mark.parametrize("source", ["endpoint", "paged", "file"])
def test_no_sure_match_is_wrong_and_the_doubtful_ones_are_in_the_sheet(
    kb, endpoint, source, monkeypatch
):
    monkeypatch.setattr(kept_answers, "PAGE_ROWS", 7 if source == "paged" else 5000)
    result = tunesift.link(
        kb, **({"graph": OUTSIDE} if source == "file" else {"endpoint": endpoint})
    )
    assert links(kb) == SURE
    assert {
        (row["id"], row["candidate"].rpartition("/")[2], row["doubt"])
        for row in review_rows(result.review)
    } == {
        ("genre/jig", "Q12", "several records fit"),
        ("genre/jig", "Q13", "several records fit"),
        ("place/perth", "Q26", "it is not within Scotland"),
        ("t-2", "Q41", "only the title agrees"),
    }
    assert tunesift.query(kb, "places", where={"latitude": "50.11"}).rows[0]["tunes"] == 30
    assert column(kb, "SELECT ?id { ?place ts:geoNamesId ?id }") == ["2925533"]
    assert "sameAs" not in kb.read_text("utf-8")


def test_decisions_survive_later_runs(kb, endpoint):
    sheet = tunesift.link(kb, endpoint=endpoint).review
    decide(sheet, {"Q12": "Yes", "Q26": "no"})
    tunesift.link(kb, endpoint=endpoint)
    with sheet.open("a", encoding="utf-8") as stream:
        stream.write("no,place/frankfurt-hesse,,,Q23\n")
    assert run("link", kb, "--accept", sheet).returncode == 0
    sheet.unlink()
    owl_api.resave(kb)
    assert [link.id for link in tunesift.link(kb, endpoint=endpoint).links] == [
        "place/frankfurt-hesse",
        "t-2",
    ]
    assert links(kb) == {name: match for name, match in SURE.items() if match != "Q23"} | {
        "genre/jig": "Q12"
    }
    assert column(kb, "SELECT ?id { ?place ts:geoNamesId ?id }") == []


def test_a_skos_file_by_topic_and_language(kb, tmp_path):
    (tmp_path / "g.ttl").write_text(
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/v/> ."
        ':dance skos:prefLabel "Dances" . :tools skos:prefLabel "Workshop tools" .'
        ':reel skos:prefLabel "REEL"@en ; skos:broader :dance . :rolle skos:prefLabel "Reel"@de ; skos:broader :dance .'
        ':jig skos:prefLabel "jig"@en ; skos:broader :tools .'
    )
    result = tunesift.link(kb, graph=tmp_path / "g.ttl", language="en")
    assert {link.id: link.status for link in result.links} == {
        "genre/reel": "sure",
        "genre/jig": "doubtful",
    }
    assert links(kb) == {"genre/reel": "reel"}


def test_identifiers_in_a_sheet_are_kept_and_follow_it(kb, tmp_path, endpoint):
    for genre in ("Q99", "https://www.wikidata.org/wiki/Q13"):
        (tmp_path / "s.csv").write_text(
            f"id,Genre Wikidata,geonames_id,wikidata\n4,{genre},2925535,Q77\n"
        )
        tunesift.add(kb, labels=tmp_path / "s.csv")
    assert links(kb) == {"genre/jig": "Q13", "place/frankfurt": "", "t-4": "Q77"}
    assert "genre/jig" not in {link.id for link in tunesift.link(kb, endpoint=endpoint).links}


def test_a_busy_endpoint_is_waited_for_and_answers_are_cached(kb):
    with servers.scripted((429, {"Retry-After": 1}, b"")) as (address, requests):
        tunesift.link(kb, endpoint=address, only="genre", contact="archive@example.org")
        tunesift.link(kb, endpoint=address, only="genre")
    (first, headers, _), (second, *_) = requests
    assert second - first >= 1
    assert re.fullmatch(r"tunesift/\S+ \(.*archive@example.org\) .*", headers["User-Agent"])


def test_an_interrupted_run_resumes(kb):
    with servers.scripted(servers.EMPTY, (502, {}, b"")) as (address, requests):
        with pytest.raises(InputError):
            tunesift.link(kb, endpoint=address)
        tunesift.link(kb, endpoint=address)
    queries = [query for *_, query in requests]
    assert (queries.count(queries[0]), queries.count(queries[1])) == (1, 2)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {}, None), "did not answer in 1 s"),
        ((200, {}, b"<html>Log in</html>"), "web page"),
        ((200, {"Content-Length": 999}, servers.EMPTY[2][:30]), "unfinished|broke off"),
        ((200, {}, b'{"results": {"bindings": [{"item": {"value": 1}}]}}'), "broken"),
        ((429, {"Retry-After": 86400}, b""), "pause of 1440 minutes"),
        ((502, {}, b""), "502"),
        ((500, {}, b"The disk is full"), '500 Internal Server Error: "The disk is full"'),
        ((400, {}, b'{"query": "SELECT", "exception": "No such prefix"}'), ': "No such prefix"'),
        (
            (403, {}, b"Please set a user-agent\x1b[2J\n"),
            r'"Please set a user-agent\[2J".*--contact',
        ),
        ((403, {}, b"<html><head><style>p {}</style></head><p>R&amp;D only</p>"), ': "R&D only"'),
        ((308, {"Location": "/next"}, b""), r"redirects to http://127.0.0.1:\d+/next"),
        ((301, {"Location": "/next"}, b""), r"redirects to http://127.0.0.1:\d+/next"),
    ],
)
def test_a_failing_endpoint_changes_nothing(kb, reply, message):
    before = kb.read_bytes()
    with (
        servers.answering(lambda query: reply) as (address, requests),
        pytest.raises(InputError, match=message),
    ):
        tunesift.link(kb, endpoint=address, time_limit=1)
    assert len(requests) <= 4
    with pytest.raises(InputError, match="cannot be reached"):
        tunesift.link(kb, endpoint=address)
    assert kb.read_bytes() == before


@pytest.mark.parametrize("time_out", servers.TIME_OUTS)
def test_a_batch_that_times_out_is_halved_and_not_sent_again(kb, endpoint, time_out):
    def reply_to(query):
        is_slow = {'"Hesse"', '"Germany"'} <= {*query.split()} or (
            "/Q23>" in query and "/Q24>" in query
        )
        return servers.TIME_OUTS[time_out] if is_slow else servers.passed_on(endpoint, query)

    with servers.answering(reply_to) as (address, requests):
        tunesift.link(kb, endpoint=address)
        assert sum("/Q23>" in query and "/Q24>" in query for *_, query in requests) > 3
        requests.clear()
        tunesift.link(kb, endpoint=address)
    assert (links(kb), requests) == (SURE, [])


@pytest.mark.parametrize("slow", ['"Hesse"', "/Q21>"])
def test_one_slow_name_or_record_holds_back_only_what_rests_on_it(kb, endpoint, slow, caplog):
    replies = [servers.TIME_OUTS["qlever"]]

    def reply_to(query):
        return replies[0] if replies and slow in query else servers.passed_on(endpoint, query)

    with servers.answering(reply_to) as (address, _):
        doubts = {link.id: link.doubt for link in tunesift.link(kb, endpoint=address).links}
        assert doubts["place/frankfurt-hesse"] == "the endpoint did not answer in full"
        assert links(kb).items() < SURE.items()
        assert {"genre/reel", "place/germany", "t-1"} < links(kb).keys()
        assert "too slow for" in caplog.text
        replies.clear()
        tunesift.link(kb, endpoint=address)
    assert links(kb) == SURE


def test_an_endpoint_that_is_too_slow_for_every_name_is_left_alone(kb):
    def reply_to(query):
        return servers.TIME_OUTS["gateway"] if "@en" in query else servers.EMPTY

    with (
        servers.answering(reply_to) as (address, _),
        pytest.raises(InputError, match="24 times in a row"),
    ):
        tunesift.link(kb, endpoint=address)


def test_a_pause_that_comes_with_a_time_out_is_kept(kb):
    with servers.scripted((504, {"Retry-After": 1}, b"")) as (address, requests):
        tunesift.link(kb, endpoint=address, only="genre")
    assert requests[1][0] - requests[0][0] >= 1


def test_a_profile_holds_the_address(kb, endpoint, tmp_path):
    shipped = (Path(__file__).parents[2] / "ontology/profiles/wikidata.toml").read_text("utf-8")
    own = re.sub(r"(?m)^endpoint = .*", f'endpoint = "{endpoint}"', shipped)
    assert endpoint in own
    (tmp_path / "p.toml").write_text(own)
    tunesift.link(kb, profile=tmp_path / "p.toml")
    assert links(kb) == SURE
    for mistake, message in [
        (own.replace(endpoint, "query.example"), "web address"),
        (own.replace("containers =", "container ="), "no profile key 'container'"),
    ]:
        (tmp_path / "p.toml").write_text(mistake)
        with pytest.raises(InputError, match=message):
            tunesift.link(kb, profile=tmp_path / "p.toml", endpoint=endpoint)


def test_the_wikidata_profile_has_no_shape_that_qlever_is_slow_on():
    for query in shipped_profile("wikidata")[:4]:
        branches = query.partition("WHERE")[2].split("UNION")
        assert all(branch.count("VALUES") == 1 for branch in branches)
        assert not re.search(r"[|/*+]|FILTER\(LANG|\?item \?\w+ \?", "".join(branches))


@pytest.mark.parametrize("source", ["endpoint", "graph"])
def test_a_name_in_ascii_finds_its_umlaut_spelling(kb, endpoint, tmp_path, source):
    places = ["Oesterreich", "Germany; THUERINGEN", "Muenster"]
    (tmp_path / "u.abc").write_text("".join(abc_tune(n, "CE", O=p) for n, p in enumerate(places)))
    tunesift.add(kb, tmp_path / "u.abc")
    result = tunesift.link(kb, **{source: {"endpoint": endpoint, "graph": OUTSIDE}[source]})
    assert links(kb)["place/thueringen"] == "Q51"
    assert {
        (row["name"], row["candidate"].rpartition("/")[2], row["doubt"])
        for row in review_rows(result.review)
    } >= {
        ("Oesterreich", "Q50", "the name is spelt differently"),
        ("Muenster", "Q52", "several records fit"),
        ("Muenster", "Q53", "several records fit"),
    }


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("Duesseldorf", {"Düsseldorf", "Dueßeldorf", "Düßeldorf"}),
        ("Österreich", {"Oesterreich"}),
        ("Bauernquelle", set()),
        ("Suess, schoen, spaet", {"Süß, schön, spät", "Süss, schön, spät"}),
    ],
)
def test_respellings(name, others):
    assert respellings(name) == others


def test_federated_queries_join_findings_with_the_servers_data(kb, endpoint, tmp_path):
    tunesift.mine(kb)
    assert tunesift.query(kb, "genre-origins", endpoint=endpoint).rows == []
    tunesift.link(kb, endpoint=endpoint)
    append_turtle(kb, ":label_place_brandenburg skos:exactMatch wd:Q24 .")
    origins = tunesift.query(kb, "genre-origins", endpoint=endpoint).rows
    assert {(row["genre"], row["country"], row["pattern"]) for row in origins} >= {
        ("Reel", "Scotland", "[+12]")
    }
    avoided = tunesift.query(kb, "antipatterns-by-place", endpoint=endpoint).rows
    assert {(row["coordinates"], row["pattern"]) for row in avoided} >= {
        ("Point(14.55 52.34)", "[+12]")
    }
    with servers.answering(lambda query: servers.passed_on(endpoint, query)) as (address, asked):
        rows = tunesift.query(kb, "genre-origins", endpoint=address, contact="a@example.org").rows
    assert (rows, len(asked), "a@example.org" in asked[0][1]["User-Agent"]) == (origins, 1, True)
    page = tunesift.report(kb, out=tmp_path / "site").with_name("classes") / "genre-reel.html"
    assert re.findall(r'href="(http[^"]+)', page.read_text("utf-8")) == [
        "http://www.wikidata.org/entity/Q10",
        "https://musicbrainz.org/genre/00000000-0000-0000-0000-000000000010",
    ]


def test_an_export_in_a_real_server_answers_as_query_does(kb, endpoint, tmp_path):
    (tmp_path / "s.csv").write_text("id,scan\n4,C:\\Users\\me\\scan.png\n")
    tunesift.add(
        kb, labels=tmp_path / "s.csv", license="https://creativecommons.org/licenses/by/4.0/"
    )
    tunesift.mine(kb)
    tunesift.suspects(kb)
    tunesift.link(kb, endpoint=endpoint)
    out = tunesift.export(kb, tmp_path / "out.ttl", inferred=True, base="https://tunes.example/id/")
    assert not re.search(r"Users|t\.abc|example\.org/tunes", out.read_text("utf-8"))
    assert owl_api.dl_violations(kb) == owl_api.dl_violations(out) == []
    local = {name: text for name, text in shipped_queries().items() if "SERVICE" not in text}
    local["mo"] = "SELECT (COUNT(*) AS ?n) { ?work a mo:MusicalWork ; mo:genre [ a mo:Genre ] }"
    with servers.oxigraph(out, tmp_path / "store") as address:
        client = SPARQLWrapper(address, returnFormat=JSON)
        client.setMethod(POST)
        client.setOnlyConneg(True)

        def ask(text):
            client.setQuery(
                "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in PREFIXES.items()) + text
            )
            return client.queryAndConvert()

        for name, text in local.items():
            assert ask(text) == tunesift.query(kb, text).as_json(), name
        assert ask(local["mo"])["results"]["bindings"][0]["n"]["value"] == "61"
        assert ask(
            "ASK { [] a void:Dataset ; dcterms:license [] ; void:entities 63 ; prov:wasInfluencedBy [ a ts:MiningRun ] }"
        )["boolean"]


def test_a_cut_out_is_small_and_hermit_realises_its_findings(ryans, tmp_path, monkeypatch):
    finding = next(
        f for f in ryans.mined.findings if f.kind == "antipattern" and 0 < f.in_class < 20
    )
    out = tunesift.export(
        ryans.kb, tmp_path / "part.ttl", classes="slip jig", findings=finding.concept
    )
    graph = rdflib.Graph().parse(out)
    assert (
        17 <= len(set(graph.subjects(None, rdflib.URIRef("https://w3id.org/tunesift#Tune")))) < 45
    )
    monkeypatch.setattr(reasoning, "is_entangled", lambda logic: True)
    derived = reasoning.entail(storage.load(out), whole=True)
    assert (
        sum(finding.concept in derived.types(tune) for tune in derived.individuals)
        == finding.in_class
    )


def test_a_link_is_decided_and_taken_back_with_its_sheet_in_step(kb):
    def status(name, record):
        return next(
            own.status
            for own in tunesift.links(kb)
            if own.id == name and own.match.endswith(record)
        )

    sheet = tunesift.link(kb, graph=OUTSIDE).review
    assert (status("genre/jig", "Q12"), status("place/frankfurt", "Q24")) == ("doubtful", "sure")
    assert run("links", kb, "genre/jig", "Q12", "yes").returncode == 0
    assert (status("genre/jig", "Q12"), links(kb)["genre/jig"]) == ("accepted", "Q12")
    tunesift.decide_link(kb, "genre/jig", "Q12", "undo")
    tunesift.accept_links(kb, sheet)
    assert (status("genre/jig", "Q12"), "genre/jig" in links(kb)) == ("doubtful", False)
    for decision, latitudes in (("no", []), ("undo", []), ("yes", [52.34])):
        tunesift.decide_link(kb, "place/frankfurt", "Q24", decision)
        assert (
            list(map(float, column(kb, "SELECT ?lat { :label_place_frankfurt geo:lat ?lat }")))
            == latitudes
        )
    tunesift.decide_link(kb, "place/frankfurt", "Q23", "yes")
    header, *rows = review_rows(sheet)[0].keys(), *review_rows(sheet)
    rows[-1] |= {"latitude": "50.11", "longitude": "8.68"}
    lines = [header, *(row.values() for row in rows)]
    with sheet.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([[*own, "margin" * (n == 1)] for n, own in enumerate(lines)])
    tunesift.decide_link(kb, "place/frankfurt", "Q24", "undo")
    assert float(*column(kb, "SELECT ?lat { :label_place_frankfurt geo:lat ?lat }")) == 50.11
    assert ["margin" in file.read_text("utf-8") for file in kb.parent.glob("*-edited*")] == [True]


def test_linked_places_lie_on_the_map_as_they_do_on_earth(kb, tmp_path):
    tunesift.link(kb, graph=OUTSIDE)
    tunesift.mine(kb, by="place", viewpoint="interval", correction="none")
    site = tunesift.report(kb, out=tmp_path / "site").parent
    figure = (site / "figures" / "places-place.svg").read_text("utf-8")
    (west, south), (east, north) = sorted(
        (int(x), int(y)) for x, y in re.findall(r'cx="(\d+)" cy="(\d+)"', figure)
    )
    assert (east - west) / (south - north) == pytest.approx(
        5.87 * math.cos(math.radians(51.2)) / 2.23, rel=0.02
    )
    assert "100%" in min(site.glob("findings/*up12.places.svg")).read_text("utf-8")


def test_coordinates_as_they_are_typed_or_a_warning(caplog):
    row = {"id": "place/perth", "candidate": "Q26", "longitude": "115,86"}
    assert record_of(row | {"latitude": "−31.95"}).position == (-31.95, 115.86)
    assert caplog.text == ""
    assert record_of(row | {"latitude": "(31.95)"}).position is None
    assert "place/perth gets no coordinates: '(31.95)'" in caplog.text
