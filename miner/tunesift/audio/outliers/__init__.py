"""Recordings that depart from their group."""

from tunesift.audio.extra import require_audio

require_audio()
