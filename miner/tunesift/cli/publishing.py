"""Commands that show the knowledge base to others."""

from pathlib import Path
from typing import Annotated

import typer

import tunesift
from tunesift.cli.app import Kb, app
from tunesift.cli.terminal import progress_display, tell


@app.command()
def report(
    kb: Kb, out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")]
) -> None:
    """Write a site with the findings in notation. It opens from disk, with no network."""
    with progress_display() as progress:
        page = tunesift.report(kb, out=out, progress=progress)
    tell(f"Open {page} in a browser: {page.resolve().as_uri()}")


@app.command()
def serve(
    kb: Kb,
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any free one.")] = 8000,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For one query.")] = 30,
) -> None:
    """Serve the report, a query page and a read-only SPARQL endpoint, on this computer only."""

    def announce(address: str) -> None:
        tell(f"Pages at {address} and SPARQL at {address}sparql. Ctrl+C stops the server.")

    tunesift.serve(kb, port=port, time_limit=time_limit, on_ready=announce)
