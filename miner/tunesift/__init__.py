"""tunesift finds the motifs that each genre or region favours and avoids.

Each command is a function here: `tunesift.add`, `tunesift.mine`, `tunesift.query` and so on.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tunesift.errors import InputError, ReasonerError, TunesiftError, UsageError

if TYPE_CHECKING:
    from tunesift.tasks.add import add
    from tunesift.tasks.classify import classify, evaluate_classifier
    from tunesift.tasks.demo import demo
    from tunesift.tasks.export import export
    from tunesift.tasks.find import find
    from tunesift.tasks.info import info, outline
    from tunesift.tasks.label import label
    from tunesift.tasks.link import accept_links, link
    from tunesift.tasks.mine import mine
    from tunesift.tasks.notes import notes
    from tunesift.tasks.outliers import outliers
    from tunesift.tasks.query import named_queries, query
    from tunesift.tasks.reason import reason
    from tunesift.tasks.remove import remove
    from tunesift.tasks.report import report
    from tunesift.tasks.rerun import rerun
    from tunesift.tasks.serve import serve
    from tunesift.tasks.similar import similar
    from tunesift.tasks.style import style_evaluate, style_predict, style_train, style_update
    from tunesift.tasks.suspects import suspects
    from tunesift.tasks.validate import validate

__all__ = [
    "InputError",
    "ReasonerError",
    "TunesiftError",
    "UsageError",
    "accept_links",
    "add",
    "classify",
    "demo",
    "evaluate_classifier",
    "export",
    "find",
    "info",
    "label",
    "link",
    "mine",
    "named_queries",
    "notes",
    "outliers",
    "outline",
    "query",
    "reason",
    "remove",
    "report",
    "rerun",
    "serve",
    "similar",
    "style_evaluate",
    "style_predict",
    "style_train",
    "style_update",
    "suspects",
    "validate",
]

_MODULES = {
    "accept_links": "link",
    "evaluate_classifier": "classify",
    "named_queries": "query",
    "outline": "info",
    **dict.fromkeys(("style_evaluate", "style_predict", "style_train", "style_update"), "style"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Import a command's libraries only when it is used, so that start-up stays quick."""
        if name not in __all__:
            raise AttributeError(f"module 'tunesift' has no attribute {name!r}")
        module = _MODULES.get(name, name)
        if module in ("style", "outliers"):
            import_module("tunesift.ingest.listening").require_audio()
        return getattr(import_module(f"tunesift.tasks.{module}"), name)


def __dir__() -> list[str]:
    return __all__
