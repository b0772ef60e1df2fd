"""A model of style, its training and its test."""

from tunesift.audio.extra import require_audio

require_audio()
