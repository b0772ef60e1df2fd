"""Whether the libraries for recordings are installed."""

from importlib.util import find_spec

from tunesift.errors import InputError

NEEDS_EXTRA = 'recordings need the audio extra: in tunesift\'s folder, run `pip install ".[audio]"`'


def require_audio(*, to_transcribe: bool = False) -> None:
    if not all(map(find_spec, ["av", "soxr", "sklearn", *["swift_f0"] * to_transcribe])):
        raise InputError(NEEDS_EXTRA)
