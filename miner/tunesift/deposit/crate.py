"""A deposit's ZIP file, described by RO-Crate 1.1."""

import hashlib
import io
import json
import platform
import re
import zipfile
from collections.abc import Iterable, Mapping
from datetime import date
from importlib.metadata import PackageNotFoundError, requires, version
from typing import Any

from tunesift.deposit.checking import CHECKSUMS, KB
from tunesift.pages import downloads
from tunesift.pages.collection import Collection
from tunesift.pages.folder import encoded, made_files
from tunesift.pages.site import Site
from tunesift.prose.questions import question_title
from tunesift.prose.words import counted, listed
from tunesift.support.progress import Progress
from tunesift.support.seals import BLANK_SEAL, sealed

_SPECIFICATION, _METADATA = "https://w3id.org/ro/crate/1.1", "ro-crate-metadata.json"
_NO_LICENCE = "No licence is stated, so all rights are reserved."
_PARTS = {
    KB: ("text/turtle", "The tunes, labels and results, as an OWL 2 knowledge base"),
    "report/index.html": ("text/html", "The results in notation, to open in a browser"),
    "questions.txt": ("text/plain", "Each question that was asked, as a command"),
    "versions.txt": ("text/plain", "The software that wrote this deposit"),
    "README.md": ("text/markdown", "What this is, how to check it, and how to cite it"),
    CHECKSUMS: ("text/plain", "The SHA-256 checksum of every other file"),
}
_README = """# {title}

{description}

## How to cite it

{citation}

## Terms of use

{terms}

## How to check it

Install {software}, and run this on the ZIP file or on the folder that it unpacks to:

    tunesift rerun DEPOSIT --check

It needs none of the original files, and changes nothing. It repeats every analysis, and says
whether the results are the same. Private names have numbers in their place, as in "singer 2".

## What is in it

{parts}
"""


def site_files(site: Site, progress: Progress) -> dict[str, bytes]:
    """A deposit's report and tables."""
    files = {f"report/{name}": data for name, data in made_files(site, progress)}
    return {
        name[7:]: files[name] for name in files if re.fullmatch(r"report/tables/.*csv", name)
    } | files


def deposit_of(site: Site, files: Mapping[str, bytes], base: str) -> bytes:
    """The ZIP file with these files, and with those that describe them."""
    collection = site.collection
    tables = downloads.csv_tables(site.content).items()
    parts = _PARTS | {
        f"tables/{n}.csv": ("text/csv", f"A table with {own[0]}") for n, own in tables
    }
    texts = {
        "README.md": _readme(collection, parts),
        "questions.txt": _commands(collection),
        "versions.txt": "".join(f"{line}\n" for line in _versions()),
    }
    files = {**{name: encoded(name, text) for name, text in texts.items()}, **files}
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    graph = [*_root(collection, parts, base), *_described(parts, files)]
    text = json.dumps({"@context": f"{_SPECIFICATION}/context", "@graph": graph}, indent=1)
    digests[_METADATA] = hashlib.sha256(text.encode()).hexdigest()
    checksums = "".join(f"{digest}  {name}\n" for name, digest in digests.items())
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {
            _METADATA: text.encode(),
            CHECKSUMS: checksums.encode(),
            **files,
        }.items():
            entry = zipfile.ZipInfo(name, date.today().timetuple()[:6])
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
        archive.comment = BLANK_SEAL
    return sealed(packed.getvalue())


def _description(collection: Collection) -> str:
    counts = {"tune": len(collection.tunes), "recording": len(collection.recordings)}
    items = listed([counted(count, noun) for noun, count in counts.items() if count])
    names = listed([*dict.fromkeys(f"the {own.name}" for own in collection.analyses)])
    return f"A collection of {items}, with its labels{names and f' and {names}'}, from tunesift."


def _citation(collection: Collection) -> str:
    title, year = f"{collection.title} [Data set]", date.today().year
    authors = listed(collection.authors)
    start = f"{authors} ({year}). {title}" if authors else f"{title} ({year})"
    return f"{start}. Made with tunesift {version('tunesift')}."


def _readme(collection: Collection, parts: Mapping[str, tuple[str, str]]) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_<>\[\]#|&]", r"\\\g<0>", text)

    made_by = sorted({own.software for own in collection.analyses}) or ["tunesift"]
    return _README.format(
        title=plain(collection.title),
        description=plain(_description(collection)),
        citation=plain(_citation(collection)) + " Add the address that its repository gives it.",
        terms=plain(collection.terms or _NO_LICENCE),
        software=plain(made_by[-1]),
        parts="\n".join(f"- `{name}`: {words}." for name, (_, words) in parts.items()),
    )


def _commands(collection: Collection) -> str:
    questions = [runs[0].question for runs in collection.questions.values()]
    kinds = list(dict.fromkeys(map(type, questions)))
    questions.sort(key=lambda own: (kinds.index(type(own)), own.rank))
    return "\n".join(
        f"# {own.id}: {' '.join(question_title(own).split())}\n{own.command_line(KB)}\n"
        for own in questions
    )


def _versions() -> Iterable[str]:
    yield f"# Python {platform.python_version()}"
    names = {
        re.split(r"[^\w.-]", own)[0] for own in requires("tunesift") or () if "test" not in own
    }
    for name in ("tunesift", *sorted(names - {"tunesift"}, key=str.lower)):
        try:
            yield f"{name}=={version(name)}"
        except PackageNotFoundError:
            continue


def _links(ids: Iterable[str]) -> list[dict[str, str]] | dict[str, str]:
    links = [{"@id": own} for own in ids]
    return links if links[1:] else links[0]


def _root(collection: Collection, parts: Iterable[str], base: str) -> list[dict[str, Any]]:
    address = collection.terms.removeprefix("Licence: ")
    is_address = address != collection.terms and re.fullmatch(r"https?://\S+", address)
    licence, terms = address if is_address else "#terms", collection.terms or _NO_LICENCE
    people = {f"#author-{n}": name for n, name in enumerate(collection.authors, 1)}
    root = {
        "@id": "./",
        "@type": "Dataset",
        "name": collection.title,
        "description": f"{_description(collection)} Cite it as: {_citation(collection)}",
        "identifier": base.rstrip("#"),
        "datePublished": date.today().isoformat(),
        "license": {"@id": licence},
        "hasPart": _links([*parts, "report/"]),
        "mentions": {"@id": "#export"},
    }
    return [
        {
            "@id": _METADATA,
            "@type": "CreativeWork",
            "conformsTo": {"@id": _SPECIFICATION},
            "about": {"@id": "./"},
        },
        root | ({"author": _links(people)} if people else {}),
        {"@id": licence, "@type": "CreativeWork", "name": terms, "description": terms},
        *({"@id": key, "@type": "Person", "name": name} for key, name in people.items()),
        {"@id": "#tunesift", "@type": "SoftwareApplication", "name": "tunesift"}
        | {"version": version("tunesift")},
        {"@id": "#export", "@type": "CreateAction", "name": "The writing of this deposit"}
        | {"instrument": {"@id": "#tunesift"}, "result": {"@id": KB}},
    ]


def _described(
    parts: Mapping[str, tuple[str, str]], files: Mapping[str, bytes]
) -> Iterable[dict[str, Any]]:
    yield {"@id": "report/", "@type": "Dataset", "name": "The report, as a static site"}
    for name, (kind, words) in parts.items():
        size = {"contentSize": str(len(files[name]))} if name in files else {}
        yield {"@id": name, "@type": "File", "name": words, "encodingFormat": kind} | size
