"""The application. Each panel of its `--help` has a module."""

from collections import defaultdict
from typing import Annotated, Any

import typer
from typer.core import TyperGroup


class Panels(TyperGroup):
    """Lists commands under headings, with their whole summaries. Typer's own panels would show
    Python's types to every user, and its plain list cuts summaries short."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        panels = defaultdict(list)
        for name, command in self.commands.items():
            panel = getattr(command, "rich_help_panel", None) or "Commands"
            panels[panel].append((name, command.help or ""))
        for panel, rows in panels.items():
            with formatter.section(panel):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=Panels,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tunesift {version('tunesift')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the motifs that each genre or region favours and avoids. Start with `tunesift open`."""
