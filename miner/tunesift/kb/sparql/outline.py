"""A query's outline: its groups and their parts, each with its place in the text.

pyoxigraph parses but shows no syntax tree. rdflib's has no places, is slow to load, and fails on
long queries that pyoxigraph runs. This reads only as much as tells the parts apart, and takes any
text: a quotation that is never closed is one token, up to the end of its line.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

# SPARQL's letters, unlike Python's, include combining marks. To list what is none compiles sooner.
_LETTER = r"[^\x00-/:-@\[-^`{-\xb6\xbb\xd7\xf7\u2000-\u200b\u2010-\u203e\u3000]"
_TOKEN = re.compile(
    r"""\#[^\r\n]*
    | \"\"\"(?:[^\\]|\\.)*?\"\"\" | '''(?:[^\\]|\\.)*?'''
    | "(?:[^"\\\n]|\\.)*"? | '(?:[^'\\\n]|\\.)*'?
    | <[^<>\s"{}|^`]*> | [?$]LETTER+ | @[\w-]+ | \d+
    | (?:LETTER(?:LETTER|[.-]){0,200})?:(?:LETTER|[:%-]|\\.|\.{1,9}(?=LETTER|[:%-]))*
    | LETTER+ | \S""".replace("LETTER", _LETTER),
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(rf"[?$]({_LETTER}+)")
_SURE_IRI = re.compile(r"<[A-Za-z][\w+.-]*:[^()\[\]']*>")
# The bracket that ends the part which each keyword begins.
_ENDS = dict.fromkeys(("OPTIONAL", "MINUS", "LATERAL", "GRAPH", "SERVICE", "VALUES"), ("{",)) | {
    "BIND": ("(",),
    "FILTER": ("(", "{"),
}
BRACKETS = {"{": "}", "(": ")", "[": "]"}
TRIPLES, GROUPS, SELECT = "triples", "groups", "SELECT"


class Node(NamedTuple):
    """A token, or a pair of brackets with what is `inside`; then `text` is the opening one."""

    text: str
    start: int
    end: int
    inside: Sequence["Node"] = ()

    @property
    def word(self) -> str:
        return self.text.upper()


class Part(NamedTuple):
    """One element of a group. `kind` is a keyword, TRIPLES, or GROUPS for a group or a UNION."""

    kind: str
    nodes: Sequence[Node]

    @property
    def groups(self) -> list[Node]:
        return [node for node in self.nodes if node.text == "{"]


def tokens(text: str) -> list[Node]:
    """A query's words, terms, signs and brackets, without its comments."""
    return [Node(t[0], *t.span()) for t in _TOKEN.finditer(text) if not t[0].startswith("#")]


def may_be_misread(text: str) -> bool:
    """Whether the outline may be wrong. In `?a<2&&(?b>1)`, a bracket seems to be part of an IRI."""
    words = (token.text for token in tokens(text))
    return any(w == "\\" or (w[0] == "<" and w[1:] and not _SURE_IRI.fullmatch(w)) for w in words)


def outline(text: str) -> list[Node]:
    levels: list[list[Node]] = [[]]
    for token in tokens(text):
        if token.text in BRACKETS.values() and levels[1:]:
            inside = levels.pop()
            levels[-1][-1] = levels[-1][-1]._replace(end=token.end, inside=inside)
        else:
            levels[-1].append(token)
            if token.text in BRACKETS:
                levels.append([])
    while levels[1:]:
        inside = levels.pop()
        levels[-1][-1] = levels[-1][-1]._replace(end=len(text), inside=inside)
    return levels[0]


def prologue(query: Sequence[Node]) -> list[str]:
    """The tokens of the declarations with which a query begins."""

    def declares(text: str) -> bool:
        return text.upper() in ("PREFIX", "BASE", "VERSION") or text.endswith((":", ">", '"', "'"))

    return list(takewhile(declares, (node.text for node in query)))


def flattened(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from flattened(node.inside)


def variables(nodes: Sequence[Node]) -> set[str]:
    """The names of the variables. IRIs are searched too, since `?a<?b&&?c>1` seems to hold one."""
    texts = (node.text for node in flattened(nodes) if node.text[0] in "?$<")
    return {name for text in texts for name in _VARIABLE.findall(text)}


def parts(group: Node) -> list[Part]:
    nodes = group.inside
    if nodes and nodes[0].word == SELECT:
        return [Part(SELECT, nodes)]
    found, start = [], 0
    while start < len(nodes):
        kind, end = _part_at(nodes, start)
        if nodes[start].text == ".":
            end = start + 1
        else:
            found.append(Part(kind, nodes[start:end]))
        start = end
    return found


def _part_at(nodes: Sequence[Node], start: int) -> tuple[str, int]:
    word, later = nodes[start].word, range(start + 1, len(nodes))
    if word in _ENDS:
        return word, next((i + 1 for i in later if nodes[i].text in _ENDS[word]), len(nodes))
    if word == "{":
        return GROUPS, next((i for i in later[::2] if nodes[i].word != "UNION"), len(nodes))
    ends = (i for i in later if nodes[i].word in _ENDS or nodes[i].text == "{")
    return TRIPLES, next(ends, len(nodes))
