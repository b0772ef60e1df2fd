"""Coverage-guided fuzzing of one parser: `fuzz_reader.py FORMAT CORPUS_FOLDER [libFuzzer options]`.

A workbook (`xlsx`, `ods`, `xls`) is fuzzed as `workbook_parts.py` describes. Its corpus folder may
start empty.

A parser may raise InputError. Any other exception, or a time-out, is a fault.
"""

import contextlib
import sys
from datetime import datetime, time, timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile

import atheris
from workbook_parts import SEEDS, packed
from xml_mutations import mutated

with atheris.instrument_imports(include=["tunesift", "xlrd"]):
    from tunesift.errors import InputError
    from tunesift.kb.collection.columns import melody_values, parsed_melody
    from tunesift.kb.rdf.parser import parse_rdf
    from tunesift.model.melody.traits import TRAITS
    from tunesift.model.melody.viewpoints import VIEWPOINTS
    from tunesift.readers.abc.tunebook import read_abc
    from tunesift.readers.chant.gabc import read_gabc
    from tunesift.readers.chant.sheet import read_chant_sheet
    from tunesift.readers.esac import read_esac
    from tunesift.readers.kern import read_kern
    from tunesift.readers.midi.melody import read_midi
    from tunesift.readers.outline import parse_outline
    from tunesift.readers.reading import ReadOptions
    from tunesift.readers.sheets import ods, xls, xlsx  # noqa: F401
    from tunesift.readers.sheets.cell_formats import shown
    from tunesift.readers.sheets.sheet import parse_sheet
    from tunesift.readers.sheets.tabs import joined_rows
    from tunesift.readers.sound import opened_sound
    from tunesift.readers.symbtr import read_symbtr
    from tunesift.readers.text import Decoder, split_lines
    from tunesift.readers.xml_scores import read_xml

READERS = {
    "abc": read_abc,
    "midi": read_midi,
    "kern": read_kern,
    "esac": read_esac,
    "gabc": read_gabc,
    "volpiano": read_chant_sheet,
    "symbtr": read_symbtr,
    "musicxml": read_xml,
    "mei": read_xml,
    "musescore": read_xml,
}
CELL_VALUES = 0, 7, -1234.5, 1e-9, 1e99, datetime(1, 1, 1), time(3, 25), timedelta(hours=26)
FORMAT = sys.argv.pop(1)
for number, seed in enumerate(SEEDS[FORMAT]() if FORMAT in SEEDS else ()):
    Path(sys.argv[1], f"seed-{number}").write_bytes(seed)


def one_input(data):
    with contextlib.suppress(InputError):
        if FORMAT == "sheet":
            parse_sheet(data, Path("sheet.csv"), Decoder())
        elif FORMAT in SEEDS:
            workbook, as_shown = packed(FORMAT, data), len(data) % 4 > 0
            joined_rows(parse_sheet(workbook, Path("sheet"), Decoder(), as_shown=as_shown))
        elif FORMAT == "cell-format":
            for value in CELL_VALUES:
                shown(value, data.decode(errors="replace"))
        elif FORMAT == "owl-xml":
            parse_rdf(data, Path("kb.owx"))
        elif FORMAT == "sound":
            with NamedTemporaryFile() as file:
                Path(file.name).write_bytes(data)
                with opened_sound(Path(file.name), 8000) as (_, blocks):
                    assert all(block.ndim == 1 for block in blocks)
        elif FORMAT == "outline":
            parse_outline(split_lines(Decoder()(data)), len(data) % 2).top_down()
        else:
            for tune in READERS[FORMAT](data, ReadOptions()).tunes:
                assert min(tune.melody.lengths) > 0
                assert list(tune.melody.onsets) == sorted(set(tune.melody.onsets))
                for viewpoint in VIEWPOINTS.values():
                    viewpoint.features(tune.melody)
                for trait in TRAITS.values():
                    trait.value(tune.melody)
                texts = {
                    name: str(own).lower() if own is True else str(own)
                    for name, own in melody_values(tune.melody).items()
                }
                assert parsed_melody(texts.get).verses == tune.melody.verses


is_xml = READERS.get(FORMAT) is read_xml or FORMAT in ("xlsx", "ods", "owl-xml")
atheris.Setup(sys.argv, one_input, **({"custom_mutator": mutated} if is_xml else {}))
atheris.Fuzz()
