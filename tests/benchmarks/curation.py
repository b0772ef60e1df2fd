"""Many random histories of a collection: curation.py [SEQUENCES] [FIRST SEED]"""

import logging
import sys
import tempfile
from pathlib import Path

from support.curation import curate

logging.disable(logging.WARNING)
count = int(sys.argv[1]) if sys.argv[1:] else 2000
first = int(sys.argv[2]) if sys.argv[2:] else 0
failures = questions = 0
for seed in range(first, first + count):
    with tempfile.TemporaryDirectory() as folder:
        try:
            questions += curate(Path(folder), seed)
        except AssertionError as error:
            failures += 1
            print(
                f"seed {seed}, line {error.__traceback__.tb_next.tb_next.tb_lineno}: {error}",
                flush=True,
            )
print(f"{failures} of {count} sequences failed; {questions} tunes were followed only by asking")
