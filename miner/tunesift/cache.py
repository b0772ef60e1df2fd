"""Where answers that are slow to get are kept. Deleting the folder loses nothing but time."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_file(subject: str, name: str) -> Path:
    return Path(os.environ.get("TUNESIFT_CACHE") or user_cache_path("tunesift"), subject, name)
