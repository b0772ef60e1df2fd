import csv
import http.client
import json
import re
import socket
import subprocess
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import GET, JSON, POST, POSTDIRECTLY, URLENCODED, SPARQLWrapper

import tunesift
from support.browser import visiting
from support.corpora import abc_tune, write_small
from support.running import COMMAND
from tunesift.kb import shipped_queries


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    kb = folder / "kb.ttl"
    tunesift.add(kb, write_small(folder), taxonomy={"genre": folder / "genres.txt"})
    tunesift.mine(kb)
    command = [*COMMAND, "serve", kb, "--port", "0", "--time-limit", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield kb, int(re.search(r":(\d+)/", server.stderr.readline())[1])
        server.terminate()


def request(served, query=None, *, path="/sparql", body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", served[1], timeout=60)
    target = f"{path}?{urlencode({'query': query})}" if query else path
    connection.request(
        "POST" if body else "GET",
        target,
        body,
        {k.replace("_", "-"): v for k, v in headers.items()},
    )
    response = connection.getresponse()
    return response.status, response.headers.get_content_type(), response.read().decode()


@pytest.mark.parametrize(
    ("method", "form"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]
)
def test_sparqlwrapper_gets_what_query_gives(served, method, form):
    client = SPARQLWrapper(f"http://127.0.0.1:{served[1]}/sparql", returnFormat=JSON)
    client.setMethod(method)
    client.setRequestMethod(form)
    for name in ("exceptions", "class-counts"):
        client.setQuery(shipped_queries()[name])
        assert client.queryAndConvert() == tunesift.query(served[0], name).as_json()


def test_the_endpoint_knows_any_motif_and_the_notes_and_names_what_it_lacks(served):
    text = "SELECT ?t ?p { ?t a :TuneWith_interval_up2_up1 ; ts:lastNote/ts:pitch ?p } ORDER BY ?t"
    answer = json.loads(request(served, text)[2])
    assert answer == tunesift.query(served[0], text).as_json()
    assert answer["results"]["bindings"]
    for wrong, right in (("ts:hasgenre []", "ts:hasGenre"), ("a :Reel", ":Tunes_genre_reel")):
        status, _, message = request(served, f"SELECT * {{ ?t {wrong} }}")
        assert (status, right in message) == (400, True)
    count = urlencode({"query": "SELECT (COUNT(*) AS ?n) { ?t a :Réel }"})
    with urlopen(f"http://127.0.0.1:{served[1]}/sparql?{count}") as response:
        assert "there is no :Réel" in json.loads(response.headers["Tunesift-Warnings"])[0]


@pytest.mark.parametrize("form", ["xml", "json"])
def test_rdflibs_store_gets_what_query_gives(served, form):
    graph = rdflib.Graph(SPARQLStore(f"http://127.0.0.1:{served[1]}/sparql", returnFormat=form))
    theirs = [
        {name: value.toPython() for name, value in row.asdict().items()}
        for row in graph.query(shipped_queries()["antipatterns"])
    ]
    assert theirs == tunesift.query(served[0], "antipatterns").rows
    assert (
        len(
            set(
                graph.subjects(
                    rdflib.RDF.type, rdflib.URIRef("https://example.org/tunes#Tunes_genre_dance")
                )
            )
        )
        == 70
    )


@pytest.mark.parametrize(
    ("query", "accept", "expected"),
    [
        ("ASK {}", "*/*", (200, "application/sparql-results+json")),
        (
            "ASK {}",
            "text/csv;q=0.5, application/sparql-results+xml",
            (200, "application/sparql-results+xml"),
        ),
        ("SELECT * {}", "text/*", (200, "text/csv")),
        ("DESCRIBE :tune_tunes-1", "*/*", (200, "text/turtle")),
        ("DESCRIBE :tune_tunes-1", "application/rdf+xml", (200, "application/rdf+xml")),
        ("SELECT * {}", "image/png", (406, "text/plain")),
        ("SELECT {", "*/*", (400, "text/plain")),
        (
            'ASK { ?service rdfs:label "church service" } # service',
            "*/*",
            (200, "application/sparql-results+json"),
        ),
    ],
)
def test_content_negotiation(served, query, accept, expected):
    assert request(served, query, Accept=accept)[:2] == expected


def test_what_is_refused(served):
    assert request(served, "ASK {}", Host="tunes.example")[0] == 403
    assert request(served, path="/", Host="localhost.example")[0] == 403
    assert request(served, "ASK {}", Origin="https://tunes.example")[0] == 403
    assert request(served, body="CLEAR ALL", Content_Type="application/sparql-update")[0] == 403
    assert (
        request(served, body="update=CLEAR+ALL", Content_Type="application/x-www-form-urlencoded")[
            0
        ]
        == 403
    )
    assert request(served, "CLEAR ALL")[0] == 400
    assert request(served, body="ASK {}", Content_Type="text/plain")[0] == 415
    assert (
        request(served, path="/../kb.ttl")[0]
        == request(served, path="/assets/../../pages.py")[0]
        == 404
    )


@pytest.mark.parametrize(
    "clause", ["SERVICE", "service silent", "?a ?b 1SERVICE", "FILTER(1<2)SERVICE", r"\u0053ERVICE"]
)
def test_no_query_makes_a_request(served, clause):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        status = request(
            served,
            f"ASK {{ {clause} <http://127.0.0.1:{listener.getsockname()[1]}/> {{ ?s ?p ?o }} }}",
        )[0]
        assert status == (400 if "\\" in clause else 403)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_slow_query_is_stopped_and_the_server_stays_up(served):
    status, _, text = request(
        served, "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    )
    assert (status, "more than 2 s" in text) == (503, True)
    assert json.loads(request(served, "ASK { ?t a ts:Tune }")[2])["boolean"]


def test_the_query_page(served):
    root = f"http://127.0.0.1:{served[1]}/"
    with visiting(root) as page:
        page.goto(root)
        page.get_by_role("link", name="Query").click()
        page.wait_for_load_state()  # Its script sets the menu.
        page.select_option("[name=named]", "class-counts")
        page.get_by_role("button", name="Run").click()
        assert page.locator("#results tr", has_text="Dance").locator("td").last.inner_text() == "70"
        page.goto(root + "tunes/tunes-1.html")
        assert page.locator(".heads use").count() == 40


def test_an_answer_links_pages_downloads_and_never_mixes_with_another(served):
    root = f"http://127.0.0.1:{served[1]}/"
    many = "SELECT ?s ?p (1e0 / 3 AS ?third) ('=1' AS ?text) { ?s ?p ?o } LIMIT 1100"
    with visiting(root, expected=["status of 503"]) as page:
        page.goto(root + "query.html?named=patterns")
        page.get_by_role("button", name="Run").dblclick()
        page.locator("#results").get_by_role("link", name="[+12]").first.click()
        page.get_by_role("heading", name="Reel ▲ favours").wait_for()
        page.go_back()
        page.get_by_text(re.compile(r"^\d+ rows?\.")).wait_for()
        assert (
            page.locator("#results tr").count()
            == len(tunesift.query(served[0], "patterns").rows) + 1
        )
        page.fill(
            "[name=query]", "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
        )
        page.get_by_role("button", name="Run").click()
        page.get_by_role("button", name="Stop").click()
        assert page.inner_text("#count") == "Stopped."
        page.get_by_role("button", name="Run").click()
        page.fill("[name=query]", many)
        page.get_by_role("button", name="Run").click()
        for _ in range(5):
            page.get_by_role("button", name="Next").click()
        assert page.inner_text("#count") == "Rows 1001 to 1100 of 1100."
        with page.expect_download() as saved:
            page.get_by_role("link", name="Download all").click()
        rows = list(csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines()))
        assert (len(rows), float(rows[-1]["third"]), rows[-1]["text"]) == (1100, 1 / 3, "'=1")
        page.select_option("[name=named]", "tunes")
        page.get_by_role("button", name="Run").click()
        page.locator("#results").get_by_role("link", name="Tune 7", exact=True).first.wait_for()
        page.select_option("[name=named]", "patterns")
        assert page.input_value("[name=query]") == many


def test_a_row_leads_to_its_tune_with_the_motif_marked(served):
    with visiting(root := f"http://127.0.0.1:{served[1]}/") as page:
        page.goto(root + "query.html")
        example = page.text_content("#example")
        for query in (example.replace("up7_down7", "up12"), shipped_queries()["tune-findings"]):
            page.fill("[name=query]", query)
            page.get_by_role("button", name="Run").click()
            page.locator("#results a").first.click()
            page.wait_for_selector(".marked")
            page.go_back()
        for statement in page.locator("#help td code").all_text_contents():
            page.fill(
                "[name=query]",
                example.replace(
                    "?tune a :TuneWith_interval_up7_down7 .", statement.replace("lass", "tune")
                ),
            )
            page.get_by_role("button", name="Run").click()
            page.wait_for_function(
                "() => !document.getElementById('count').textContent.endsWith('…')"
            )
            assert re.fullmatch(r"[1-9]\d* rows?\.", page.inner_text("#count")), statement


def test_the_server_follows_the_file(served):
    new = served[0].with_name("new.abc")
    new.write_text(abc_tune(1, "CDE"))
    assert request(served, path="/tunes/new.html")[0] == 404
    tunesift.add(served[0], new)
    assert request(served, path="/tunes/new.html")[0] == 200
    assert json.loads(request(served, "ASK { :tune_new a ts:Tune }")[2])["boolean"]
