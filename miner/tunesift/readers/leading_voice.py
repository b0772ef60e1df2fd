"""Which of a score's lines is its melody: the one that has the words or is named so, or else the
one that lies highest."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tunesift.errors import InputError
from tunesift.readers.score import SUNG, Bar, Event, Layers, Voice

# People also type dynamics, chords and analysis as lyrics, since those line up under the notes.
_NO_SYLLABLE = re.compile(
    r"[\W\d_]*|[pf]+|m[pf]|[sr]?fz?|(?:de)?cresc\.?|(?:dim|rit|rall|Ped)\.|[LR]|N\.C\."
    r"|[b#♭♯]?(?:[IV]+|i{2,3}|iv|vi{2})[°oø+]?[\d/IV]*"
    r"|[A-H][b#♭♯]?(?:m|maj|min|dim|aug|sus)?\d*(?:/[A-H][b#♭♯]?)?"
)
_FEWEST_SYLLABLES = 4  # Unless half of the notes have one.
_MOST_NOTES_A_SYLLABLE = 8
_WEIGHT_OF_WORDS = 7  # On the scale of `name_weight`: above Vocals, and below Melody.
_LEAST_SHARE = 0.1  # Of the time for which the fullest part sounds.
_SHARE_IN_STEP = 0.7
_PARTS_OF_A_HYMN = 4
_MOST_LAYERS = 8


def choose_voice(voices: Sequence[Voice], wanted: str | None) -> Voice:
    """The voice that the user names, or else the leading one that is no drum."""
    if len(voices) > 1 and wanted is not None:
        name = wanted.strip().casefold()
        for voice in voices:
            if name in (known.casefold() for known in voice.names):
                return voice
        voices = sorted(voices, key=lambda voice: voice.is_layer)
        for position, voice in enumerate(voices, 1):
            if name == str(position):
                return voice
        choices = ", ".join(
            f"{position} ({voice.names[-1]})" if voice.names else str(position)
            for position, voice in enumerate(voices, 1)
        )
        raise InputError(f"there is no voice {wanted!r}; the voices are {choices}")
    pitched = [voice for voice in voices if not voice.is_drum]
    if all(voice.is_layer for voice in pitched):
        raise InputError("there are only drums" if voices else "there are no notes")
    return _leading_voice(pitched)


def staff_voices(
    names: tuple[str, ...],
    bars: Sequence[Bar],
    layers: Sequence[Layers],
    *,
    is_drum: bool,
) -> list[Voice]:
    """A staff's melody and, if it has several layers, each of them as NAME/LAYER."""
    pairs = list(zip(bars, layers, strict=True))
    top = [replace(bar, events=line) for bar, line in zip(bars, _staff_line(layers), strict=True)]
    voices = [Voice(names, top, is_drum)]
    layer_names = sorted({name for by_name in layers for name in by_name})
    for layer in layer_names[:_MOST_LAYERS] if len(layer_names) > 1 else ():
        own = [replace(bar, events=by_name.get(layer, [])) for bar, by_name in pairs]
        voices.append(Voice(tuple(f"{name}/{layer}" for name in names), own, is_drum, True))
    return voices


def is_syllable(text: str) -> bool:
    return not _NO_SYLLABLE.fullmatch(text.strip()[:40])


def top_layer(layers: Sequence[list[Event]]) -> list[Event]:
    """The melody among voices that share a staff for a bar or less."""
    return layers[_highest(layers) if len(layers) > 1 else 0] if layers else []


def _staff_line(bars: Sequence[Layers]) -> list[list[Event]]:
    """Each bar's melody, from a staff's layers by name. Where the staff has words, it keeps to
    the sung layer, and leaves that only for a bar in which the words do."""
    lines: dict[str, list[Event]] = {}
    for layers in bars:
        for name, events in layers.items():
            lines.setdefault(name, []).extend(events)
    sung = _with_words(list(lines.values())) if len(lines) > 1 else []
    if not sung:
        return [top_layer(list(layers.values())) for layers in bars]
    names = [list(lines)[place] for place in sung]
    main = names[_highest([lines[name] for name in names])]
    line = []
    for layers in bars:
        own = layers.get(main, [])
        worded = [events for events in layers.values() if _syllables(events)]
        has_others_words = any(_syllables(layers.get(name, [])) for name in layers.keys() - names)
        if _syllables(own) or (_sounding(own) and not has_others_words):
            line.append(own)
        else:
            line.append(top_layer(worded or list(layers.values())))
    return line


def _leading_voice(voices: Sequence[Voice]) -> Voice:
    """The voice with the melody. All are pitched, and each staff comes before its layers."""
    staves = [voice for voice in voices if not voice.is_layer]
    if len(staves) == 1:
        return staves[0]
    # Its patterns are slow to compile, and most tunes have one voice.
    from tunesift.readers.part_names import INSTRUMENT, name_weight

    sounding = [_sounding(_events(staff)) for staff in staves]
    least = _LEAST_SHARE * max(sounding)
    staves = [staff for staff, ticks in zip(staves, sounding, strict=True) if ticks >= least]
    lines = [_events(staff) for staff in staves]
    named = [[name_weight(name[:100]) for name in staff.names] or [0] for staff in staves]
    weights = [0 if min(own) < 0 else max(own) for own in named]
    if sung := _with_words(lines):
        # Words are printed once for all who sing them together, and often under the alto.
        words = max((_onsets(lines[place], SUNG) for place in sung), key=len)
        choir = [
            voice
            for voice, following in zip(voices, [*voices[1:], None], strict=True)
            if voice.is_layer or not (following and following.is_layer)
            if not INSTRUMENT.search(" ".join(voice.names)) and _is_in_step(_events(voice), words)
        ]
        if len(sung) == 1 and len(choir) >= _PARTS_OF_A_HYMN and max(weights) < _WEIGHT_OF_WORDS:
            return choir[_highest([_events(voice) for voice in choir])]
        for place, line in enumerate(lines):
            if place in sung or (weights[place] and _is_in_step(line, words)):
                weights[place] += _WEIGHT_OF_WORDS
    best = [place for place, weight in enumerate(weights) if weight == max(weights)]
    return staves[best[_highest([lines[place] for place in best])]]


def _events(voice: Voice) -> list[Event]:
    return [event for bar in voice.bars for event in bar.events]


def _sounding(events: Iterable[Event]) -> int:
    return sum([event[2] for event in events if event[0] is not None])


def _syllables(events: Iterable[Event]) -> int:
    return sum([1 for event in events if event[3] & SUNG and event[0] is not None])


def _with_words(lines: Sequence[Sequence[Event]]) -> list[int]:
    """Which lines are sung. Stray words do not count, nor do far fewer than another line has."""
    counts = []
    for line in lines:
        syllables, notes = _syllables(line), sum([event[0] is not None for event in line])
        is_enough = syllables >= _FEWEST_SYLLABLES or 2 * syllables >= notes
        counts.append(syllables if is_enough and _MOST_NOTES_A_SYLLABLE * syllables >= notes else 0)
    most = max(counts, default=0)
    return [place for place, count in enumerate(counts) if 3 * count > most]


def _onsets(events: Iterable[Event], flag: int = 0) -> set[int]:
    onsets, now = set(), 0
    for pitch, _, ticks, flags, _ in events:
        if pitch is not None and flags & flag == flag:
            onsets.add(now)
        now += ticks
    return onsets


def _is_in_step(line: Iterable[Event], words: set[int]) -> bool:
    """Whether a line's notes mostly begin at the ticks of the words' syllables."""
    onsets = _onsets(line)
    return len(onsets & words) >= _SHARE_IN_STEP * max(len(onsets), len(words))


def _height(events: Sequence[Event]) -> float:
    """Mean pitch, weighted by length; below every pitch if there are only rests."""
    total = sum([pitch * ticks for pitch, _, ticks, *_ in events if pitch is not None])
    return total / weight if (weight := _sounding(events)) else -1.0


def _highest(lines: Sequence[Sequence[Event]]) -> int:
    """Which line lies highest. One that only joins in for a moment is no melody."""
    sounding = [_sounding(line) for line in lines]
    most = max(sounding)
    enough = [place for place, ticks in enumerate(sounding) if 4 * ticks > most]
    return max(enough or [0], key=lambda place: _height(lines[place]))
