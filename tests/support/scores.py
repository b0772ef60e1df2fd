"""Reading a small inline score, and its melody in a form that is easy to compare."""

import io
import zipfile

from tunesift.model.melody.examples import spelt_names
from tunesift.readers.files import read_file
from tunesift.readers.reading import ReadOptions


def read_score(path, content, voice=None):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_file(path, ReadOptions(voice))


def spelt(tune):
    """As in `C4 D4:1/2`, where a note with no length is a quarter."""
    notes = zip(spelt_names(tune.melody, 99), tune.melody.durations, strict=True)
    return " ".join(f"{name}:{length}".removesuffix(":1") for name, length in notes)


def packed(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()
