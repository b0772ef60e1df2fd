"""From a graph to Turtle that a person can read, with class expressions nested in place."""

import io
import json
import re
from collections.abc import Iterable, Mapping

from tunesift.kb.rdf.graph import Facts, Graph
from tunesift.kb.rdf.terms import RDF, XSD, Anonymous, Blank, Literal, Subject, Term

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]*")
_as_json = json.JSONEncoder(ensure_ascii=False).encode
_ESCAPE = re.compile(r"\\.")
# The OWL API's own Turtle parser reads \n as the letter n, but it reads these rightly.
_NUMBERED = {_as_json(sign)[1:-1]: f"\\u{ord(sign):04X}" for sign in "\n\r\t\b\f"}


def _quoted(text: str) -> str:
    """A text as a Turtle string, on one line. JSON's escapes are all valid in Turtle."""
    quoted = _as_json(text)
    return _ESCAPE.sub(lambda m: _NUMBERED.get(m[0], m[0]), quoted) if "\\" in quoted else quoted


class Spellings(dict[Term, str]):
    """Each term's Turtle. Blank nodes are numbered as they come, unless they `keep_names`."""

    def __init__(self, prefixes: Mapping[str, str], *, keep_names: bool = False) -> None:
        self._prefix_of = {iri: prefix for prefix, iri in reversed(list(prefixes.items()))}
        self._blanks, self._keep_names = 0, keep_names

    def __missing__(self, term: Term) -> str:
        if isinstance(term, Literal):
            text = self._literal(term)
            if len(text) > 40:
                return text
        elif isinstance(term, str):
            cut = max(term.rfind("#"), term.rfind("/")) + 1
            prefix = self._prefix_of.get(term[:cut])
            is_short = prefix is not None and _PLAIN_NAME.fullmatch(term, cut)
            text = f"{prefix}:{term[cut:]}" if is_short else f"<{term}>"
        elif isinstance(term, Blank):
            self._blanks += 1
            text = f"_:{term.name}" if self._keep_names else f"_:b{self._blanks}"
        elif isinstance(term, Anonymous):
            text = f"[ {' ; '.join([f'{self.verb(p)} {self[o]}' for p, o in term.facts])} ]"
        else:
            text = f"( {' '.join([self[item] for item in term.items])} )"
        self[term] = text
        return text

    def _literal(self, term: Literal) -> str:
        if term.language:
            return f"{_quoted(term.text)}@{term.language}"
        if term.datatype == XSD.string:
            return _quoted(term.text)
        if term.datatype == XSD.integer and _WHOLE_NUMBER.fullmatch(term.text):
            return term.text
        return f"{_quoted(term.text)}^^{self[term.datatype]}"

    def verb(self, predicate: str) -> str:
        return "a" if predicate == RDF.type else self[predicate]

    def blocks(self, facts: Mapping[Subject, Facts]) -> bytes:
        """The statements, in a block for each subject."""
        spell, text = self.__getitem__, io.BytesIO()
        for subject, own in facts.items():
            lines = [f"{self.verb(p)} {', '.join(map(spell, values))}" for p, values in own.items()]
            text.write((f"\n{spell(subject)} " + " ;\n    ".join(lines) + " .\n").encode())
        return text.getvalue()


def prefix_lines(prefixes: Mapping[str, str]) -> bytes:
    return "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items()).encode()


def to_turtle(graph: Graph) -> bytes:
    return prefix_lines(graph.prefixes) + Spellings(graph.prefixes).blocks(graph.facts)


def statements_as_turtle(statements: Iterable[tuple[str, str, Term]]) -> bytes:
    """Turtle with a line for each statement, for when there are too many to hold in a graph."""
    spell = Spellings({}).__getitem__
    lines = [
        f"<{subject}> <{predicate}> {f'<{value}>' if type(value) is str else spell(value)} .\n"
        for subject, predicate, value in statements
    ]
    return "".join(lines).encode()
