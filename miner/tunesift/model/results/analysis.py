"""A stored analysis of any kind, with what is needed to run it again."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tunesift.model.results.finding import DEFAULT_ALPHA, Settings, viewpoint_record

FINDINGS, FAMILIES, TRAITS = "findings", "families", "traits"
BY = " by "
# What a run may read of a tune besides its notes.
PHRASES, TONIC, DECIDED_FAMILIES = "phrases", "tonic", "decided families"


@dataclass(frozen=True)
class Analysis:
    """`options` are its function's keywords that differ from their defaults, or None if format 1
    did not record them. `results` names what it found, or had found when it was withdrawn.
    One that `is_behind` is outdated, but kept to be updated. One that `is_excerpted` was run on
    a collection from which this one was cut. `scope` names the searches that shared its threshold,
    as a dimension or as "genre by interval"."""

    iri: str
    kind: str
    function: str
    command: str
    dimension: str
    options: Mapping[str, object] | None
    date: str
    is_withdrawn: bool
    is_behind: bool
    needs_new_run: bool
    results: Mapping[str, str]
    is_excerpted: bool = False
    scope: tuple[str, ...] = ()

    @property
    def is_outdated(self) -> bool:
        return self.is_withdrawn or self.is_behind

    @property
    def name(self) -> str:
        return f"{self.kind} by {self.dimension}" if self.dimension else self.kind

    @property
    def state(self) -> str:
        return (
            "outdated"
            if self.is_outdated
            else "needs a new run"
            if self.needs_new_run
            else "current"
        )

    @property
    def settings(self) -> str:
        """As they are typed."""
        return "(not recorded)" if self.options is None else typed(self.options)

    def uses(self, dimension: str) -> bool:
        options = self.options or {}
        words = option_words(
            {n: options.get(n, ()) for n in ("control", "family", "where", "without")}
        )
        return dimension in (self.dimension, *(word.partition("=")[0] for word in words[1::2]))

    def command_line(self, kb: object) -> str:
        """With the searches that shared its threshold, since its p-values depend on them."""
        options: dict[str, object] = {"by": self.dimension or (), **(self.options or {})}
        if self.scope[1:] and self.kind == FINDINGS:
            by, _, views = zip(*(search.rpartition(BY) for search in self.scope), strict=True)
            options |= {"by": sorted({*by}), "viewpoint": sorted({*views}), "at": (), "tonic": ()}
        elif self.scope[1:]:
            options["by"] = self.scope
        return f"tunesift {self.command} {shlex.quote(str(kb))} {typed(options)}".rstrip()


def typed(options: Mapping[str, object]) -> str:
    return shlex.join(option_words(options))


def option_words(options: Mapping[str, object]) -> list[str]:
    words = []
    for keyword, value in options.items():
        option = {"classes": "class", "class_": "class"}.get(keyword, keyword).replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{'' if value else 'no-'}{option}")
            continue
        for one in value if isinstance(value, list | tuple) else [value]:
            words += [f"--{option}", str(one)]
    return words


def changed_options(
    given: Mapping[str, object], defaults: Mapping[str, object]
) -> dict[str, object]:
    return {name: value for name, value in given.items() if value not in (defaults[name], [], ())}


def settings_options(settings: Settings) -> dict[str, object]:
    usual = Settings(alpha=DEFAULT_ALPHA[settings.correction])
    given, defaults = (
        {
            "control": own.controls,
            "family": own.family,
            "ignore": own.ignored,
            "kind": "both" if own.kinds[1:] else own.kinds[0],
            "correction": own.correction,
            "alpha": own.alpha,
            "max_length": own.max_length,
            **(
                {"permutations": own.permutations, "seed": own.seed}
                if settings.is_corrected
                else {}
            ),
        }
        for own in (settings, usual)
    )
    return changed_options(given, defaults) | settings.subset.options


def mining_options(viewpoint: str, settings: Settings) -> dict[str, object]:
    named = {option: value for option, value in viewpoint_record(viewpoint).items() if value}
    return named | settings_options(settings)


def given_options(function: Callable[..., object], **options: object) -> dict[str, object]:
    """Those of a function's keywords that differ from their defaults, to store with its results."""
    return changed_options(options, function.__kwdefaults__ or {})
