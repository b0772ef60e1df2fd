"""A sheet's columns of numbers, as traits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tunesift.errors import InputError, Message, Notice, unknown
from tunesift.kb import Workspace
from tunesift.model.labels.fields import field_spellings, fold
from tunesift.model.labels.numbers import NO_VALUE, Measure, measure_of
from tunesift.model.melody.tonics import TONIC_COLUMN, tonic_named
from tunesift.model.melody.traits import TRAITS, TraitValues, Value, column_of, trait_of_column
from tunesift.model.recording import Item
from tunesift.model.tune import Tune
from tunesift.support.progress import log, warn


def sheet_measures(tunes: Iterable[Tune]) -> dict[str, Measure]:
    """Every sheet column read as numbers, by its name as a trait."""
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for tune in tunes:
        for name, texts in tune.sheet.items():
            if name != TONIC_COLUMN and fold(text := "; ".join(texts)) not in NO_VALUE:
                columns[trait_of_column(name)][tune.id] = text
    return {name: measure_of(cells) for name, cells in sorted(columns.items())}


def label_columns(workspace: Workspace) -> set[str]:
    """The names of the columns that are dimensions."""
    return {name for store in workspace.stores.values() for name in field_spellings(store.field())}


def chosen_traits(workspace: Workspace, names: Sequence[str]) -> TraitValues:
    """The values of the named traits, or else of all traits and spare columns of numbers."""
    measures, labelling = sheet_measures(workspace.tunes.described()), label_columns(workspace)
    numeric = [name for name, own in measures.items() if own.is_of_numbers]
    known = {fold(name): name for name in (*measures, *TRAITS)}
    for name in (name for name in names if fold(name) not in known):
        raise unknown("trait or column", name, [*TRAITS, *numeric], workspace.path)
    usual = [*TRAITS, *(name for name in numeric if column_of(name) not in labelling)]
    values: dict[str, Mapping[str, Value]] = {}
    for name in [known[fold(name)] for name in names] or usual:
        if name in TRAITS:
            values[name] = workspace.traits()[name]
        elif _is_usable(name, measures[name], is_named=bool(names)):
            values[name] = measures[name].values
    return values


def _is_usable(name: str, measure: Measure, *, is_named: bool) -> bool:
    problem = measure.doubt if measure.values else "it holds no numbers"
    if problem and is_named:
        raise InputError(f"the column {name} is no trait: {problem}")
    if problem:
        log.warning("The column %s is left out: %s.", name, problem)
    else:
        warn(measure.unread_notices(name))
    return not problem


def restate_measures(workspace: Workspace) -> None:
    """Bring the stored traits that come from columns in line with their sheets."""
    if names := [name for name in workspace.stored_traits if name not in TRAITS]:
        measures = sheet_measures(workspace.tunes.described())
        usable = {name: own.values for name, own in measures.items() if not own.doubt}
        workspace.state_traits({name: usable.get(name, {}) for name in names})


def unread_tonics(items: Iterable[Item]) -> Iterator[Notice]:
    for item in items:
        texts = item.sheet.get(TONIC_COLUMN, ()) if isinstance(item, Tune) else ()
        text = "; ".join(texts)
        if fold(text) not in NO_VALUE and tonic_named(text) is None:
            doubt = "the tonic {!r} of {} is no note such as G or Bb, and is ignored"
            sheets = (row.sheet for row in reversed(item.rows) if TONIC_COLUMN in row.fields)
            yield Notice(Message(doubt, text, item.id), next(sheets, None))
