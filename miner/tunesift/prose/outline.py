"""A dimension written as the outline that `add` takes as a taxonomy."""

import re
from collections import Counter
from collections.abc import Mapping

from tunesift.model.labels.dimension import Dimension, class_sizes, restricted, tree_order
from tunesift.model.labels.fields import PLACE, fold
from tunesift.model.labels.taxonomy import Taxonomy

_LINE = r"( *{})(?: = (.*))?  # \d+"


def _quoted(name: str) -> str:
    is_plain = not re.search(r'[=,;"]|(^|\s)#|^[-*•–]\s', name)
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def with_synonym(outline: str, name: str, heir: str) -> str | None:
    """The outline with a label that has none under it made another spelling of `heir`. None unless
    each has one line."""
    lines = outline.splitlines()
    old, new = (
        [
            found
            for line in lines
            if (found := re.fullmatch(_LINE.format(re.escape(_quoted(own))), line))
        ]
        for own in (name, heir)
    )
    if not len(old) == len(new) == 1:
        return None
    others = ", ".join(filter(None, [new[0][2], _quoted(name), old[0][2]]))
    lines[lines.index(new[0][0])] = f"{new[0][1]} = {others}  # 0"
    lines.remove(old[0][0])
    return "\n".join(lines) + "\n"


def outline_text(dimension: Dimension, taxonomy: Taxonomy, keys: Mapping[str, str]) -> str:
    """A dimension's outline. `keys` gives each class's label; a user's own classes are left out."""
    labels_only = restricted(dimension, keys)
    sizes = class_sizes(labels_only)
    sharing = Counter(fold(label.name) for label in taxonomy.labels.values())
    merged = taxonomy.heirs()
    lines = [f"# {dimension.name}: indent a label under its parent; synonyms follow an = sign"]
    for number, depth in tree_order(labels_only):
        tune_class = labels_only.classes[number]
        # One that stays for its user's notes is a synonym here, and must not also be a class.
        if keys[tune_class.iri] in merged and not sizes[number]:
            continue
        label = taxonomy.labels[keys[tune_class.iri]]
        name, synonyms = label.name, sorted(label.synonyms)
        # Outside places, a name that recurs in an outline would be one label with two parents.
        if sharing[fold(name)] > 1 and dimension.name != PLACE and tune_class.label != name:
            name, synonyms = tune_class.label, [name, *synonyms]
        others = f" = {', '.join(map(_quoted, synonyms))}" if synonyms else ""
        lines.append(f"{'  ' * depth}{_quoted(name)}{others}  # {sizes[number]}")
    if taxonomy.ignored:
        lines.append(f"??? = {', '.join(map(_quoted, sorted(taxonomy.ignored)))}")
    return "\n".join(lines) + "\n"
