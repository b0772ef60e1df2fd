"""Bringing a knowledge base of an earlier format up to date, in memory.

The file itself changes only when a command next has something to store.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from tunesift.kb.base import FORMAT_VERSION, KnowledgeBase
from tunesift.kb.figures import read_finding, write_figures
from tunesift.kb.graph import Graph
from tunesift.kb.terms import RDF, TS
from tunesift.music.methods import headline

# Format 1 recorded only a file's name. `.xml` and `.txt` do not say which format they hold.
_SOURCES = {
    "ABC": (".abc",),
    "MIDI": (".mid", ".midi", ".kar"),
    "kern": (".krn", ".kern"),
    "EsAC": (".sm", ".esac"),
    "MusicXML": (".musicxml", ".mxl"),
    "MEI": (".mei",),
    "XML": (".xml",),
}


def _from_1(graph: Graph) -> None:
    """Format 2 has each tune's source and timing, and results of the test with strata."""
    sources = {ending: source for source, endings in _SOURCES.items() for ending in endings}
    for tune in graph.having(TS.pitches):
        ending = PurePosixPath(graph.text(tune, TS.sourceFile)).suffix.lower()
        source = sources.get(ending, "text") if graph.objects(tune, TS.staffSteps) else "MIDI"
        graph.set_values(
            tune, {TS.sourceFormat: source, TS.timingUnchecked: source == "MIDI" or None}
        )
    for run in graph.having(TS.inputDigest):
        if {TS.MiningRun, TS.SuspectSearch} & {*graph.objects(run, RDF.type)}:
            graph.set_values(run, {TS.needsNewRun: True})
    for iri in graph.having(TS.pValue):
        # Damaged figures are reported by whatever reads them, and must not keep the file shut.
        with suppress(KeyError, ValueError):
            finding = replace(read_finding(graph, iri), needs_new_run=True)
            write_figures(graph, iri, finding)
            graph.set_name(iri, headline(finding))


_STEPS = {1: _from_1}


def migrate(kb: KnowledgeBase) -> None:
    for version in range(int(kb.graph.text(kb.ontology, TS.formatVersion)), FORMAT_VERSION):
        _STEPS[version](kb.graph)
        kb.graph.set_values(kb.ontology, {TS.formatVersion: version + 1})
