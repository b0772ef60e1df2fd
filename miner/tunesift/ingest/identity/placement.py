"""Giving what `add` has read its ids, and saying what has moved, doubled or gone."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from tunesift.errors import InputError, Message, Notice
from tunesift.ingest.add_result import AddResult, Duplicate, Move, Question, SameMelody
from tunesift.ingest.disk import Disk
from tunesift.ingest.identity.matches import description, edited_copies, identify, near_copies
from tunesift.ingest.identity.new_ids import with_new_ids
from tunesift.ingest.identity.removals import Removals, remember_replaced
from tunesift.ingest.recordings.corrections import corrections_among, still_doubted
from tunesift.ingest.recordings.transcriptions import describe_transcriptions, is_machine_made
from tunesift.kb import Workspace
from tunesift.model.recording import Item, Recording
from tunesift.model.transcription import transcription_id
from tunesift.model.tune import Tune
from tunesift.readers.reading import Reading


def place(
    workspace: Workspace,
    readings: Mapping[str, Reading],
    disk: Disk,
    removals: Removals,
    result: AddResult,
) -> dict[str, Item]:
    """By id, the items that were read or have other copies now. `readings` are by their files'
    stored names. Tunes that have left theirs are set aside, and `result` is told of all that."""
    inventory = workspace.items
    if not readings:
        return {}
    entries = [
        replace(item, file=file, file_digest=disk.digest(file))
        for file, reading in readings.items()
        for item in reading.items
    ]
    corrections = corrections_among(workspace, entries, disk)
    # A machine's transcription is in no file. It goes where its recording does.
    stored, absent = (
        [item for item in own if not (is_machine_made(item) or item.id in corrections.claimed)]
        for own in (_concerned(workspace, entries, readings, disk), inventory.all_absent())
    )
    before = {item.id: item for item in (*stored, *absent)}
    found = identify(corrections.others, stored, absent, readings, disk, removals.has_notes_of)
    named = _with_ids(workspace, found.new, entries, {*corrections.claimed})
    new, corrected = removals.admitted(named), removals.admitted(corrections.tunes)
    known = (still_doubted(workspace, item) for item in found.known)
    items = {item.id: item for item in (*known, *corrected, *new)}
    result.warnings += corrections.warnings
    for item in items.values():
        old = before.get(item.id)
        if old and old.file != item.file:
            result.moved.append(Move(item.id, old.file, item.file))
        seen = {copy.file for copy in old.copies} if old else set()
        result.duplicates += [
            Duplicate(c.file, c.number, item.id) for c in item.copies if c.file not in seen
        ]
    for item in found.departed:
        if readings[item.file].skipped:
            text = "{} stays as it was stored, since it may be a tune that cannot be read now"
            result.warnings.append(Notice(Message(text, item.id), item.file))
        else:
            result.removed.append(item.id)
    now = {item.id: item for item in stored} | items
    removed = [now.pop(item_id) for item_id in result.removed]
    staying = list(now.values())
    new_ids = {item.id for item in new}
    result.same_melody = _same_melodies(staying, new_ids)
    fileless = [item for item in staying if disk.is_gone(item.file) and not item.copies]

    def present() -> list[Item]:
        others = [inventory[item] for item in inventory.iris if item not in before]
        return [item for item in (*staying, *others) if not disk.is_gone(item.file)]

    doubts = {old: named[n].id for old, n in found.doubts if named[n].id in new_ids}
    counting = {item.id: now.get(item.id, item) for item in inventory.described()}
    for item_id in result.removed:
        del counting[item_id]
    result.questions = _questions(workspace, doubts, [*removed, *fileless], counting, present)
    told = {q.new for q in result.questions} | {twin.id for twin in result.same_melody}
    untold = [item for item in new if item.id not in told]
    if untold:
        others = (item for item in counting.values() if not is_machine_made(item))
        copies = edited_copies(untold, others, inventory.completed)
        result.questions += [Question(old, tune, True) for tune, old in sorted(copies.items())]
    orphans = (inventory[t] for t in map(transcription_id, result.removed) if t in inventory.iris)
    result.removed += [tune.id for tune in orphans if is_machine_made(tune)]
    inventory.set_aside(result.removed)
    return items


def _concerned(
    workspace: Workspace, entries: Sequence[Item], read: Container[str], disk: Disk
) -> list[Item]:
    """The stored items that an entry may be. That is none of the tunes that have other pitches and
    still lie in a file that has not changed, so those are not even decoded."""
    alike = workspace.tunes.with_pitches_of(e.melody for e in entries if isinstance(e, Tune))
    return [
        workspace.items[item.id]
        for item in workspace.items.described()
        if item.id in alike
        or item.file in read
        or item.copies
        or isinstance(item, Recording)
        or not (item.file_digest and item.file_digest == disk.digest(item.file))
    ]


def _with_ids(
    workspace: Workspace, new: Sequence[Item], entries: Sequence[Item], given: set[str]
) -> list[Item]:
    sizes = Counter(entry.file for entry in entries)
    named: list[Item] = []
    for file, group in groupby(new, lambda item: item.file):
        own, is_taken = list(group), workspace.items.is_taken
        if isinstance(own[0], Recording):
            is_taken = partial(workspace.items.is_taken_from, own[0])
        named += with_new_ids(own, is_taken, given, in_file=sizes[file])
    return named


def _same_melodies(items: Iterable[Item], new: set[str]) -> list[SameMelody]:
    first: dict[object, Item] = {}
    pairs = ((item, first.setdefault(item.content, item)) for item in items if new)
    return [
        SameMelody(item.id, other.id, description(item) == description(other))
        for item, other in pairs
        if item is not other and item.id in new
    ]


def _questions(
    workspace: Workspace,
    doubts: dict[str, str],
    removed: Sequence[Item],
    counting: Container[str],
    staying: Callable[[], Sequence[Item]],
) -> list[Question]:
    """The possible edits to ask about: where there is work to lose, or one may count twice."""
    worked_on = workspace.items.worked_on([*doubts, *(item.id for item in removed)])
    unasked = [item for item in removed if item.id in worked_on and item.id not in doubts]
    doubts |= near_copies(unasked, staying()) if unasked else {}
    return [
        Question(old, new, old in counting)
        for old, new in doubts.items()
        if old in worked_on or old in counting
    ]


def join(workspace: Workspace, same: Mapping[str, str]) -> list[str]:
    """Give each new tune the id, notes and labels of an old one. Returns those ids."""
    inventory, joined = workspace.items, []
    for new_name, old_name in same.items():
        new, old = workspace.item_id(new_name), workspace.item_id(old_name, absent=True)
        if new == old:
            raise InputError(Message("{--same} takes two tunes, and both are {}", new))
        item = replace(inventory[new], id=old)
        if earlier := inventory.last_known(old):
            if type(earlier) is not type(item):
                raise InputError(f"of {new} and {old}, one is a tune and the other a recording")
            if old in inventory.iris and not is_machine_made(earlier):
                remember_replaced(workspace, earlier)
            rows = {row.sheet: row for row in (*earlier.rows, *item.rows)}
            item = replace(item, sheet={**earlier.sheet, **item.sheet}, rows=tuple(rows.values()))
        described = {old: still_doubted(workspace, item)}
        if isinstance(item, Tune):
            describe_transcriptions(workspace, described)
        inventory.join(new, described[old])
        joined.append(old)
    return joined
