"""Whether the libraries for recordings are installed."""

from importlib.util import find_spec

from tunesift.errors import InputError

NEEDS_EXTRA = 'recordings need the audio extra: in tunesift\'s folder, run `pip install ".[audio]"`'


def require_audio() -> None:
    if not all(map(find_spec, ("av", "soxr", "sklearn", "swift_f0"))):
        raise InputError(NEEDS_EXTRA)
