"""`serve`: the report's pages and a read-only SPARQL endpoint, on this computer only."""

from collections.abc import Callable
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from tunesift.errors import UsageError
from tunesift.serving import marking
from tunesift.serving.file_versions import Follower, Version
from tunesift.serving.loopback import address_of, file_response, listener_on, run_server
from tunesift.serving.protocol import answered
from tunesift.support.arguments import PathLike


def serve(
    kb: PathLike,
    *,
    port: int = 8000,
    time_limit: float = 30,
    on_ready: Callable[[str], None] = print,
) -> None:
    """Serve until interrupted. `on_ready` is given the address; port 0 takes any free one."""
    if not 0 < time_limit < 1e6:
        raise UsageError("--time-limit is above 0")
    follower = Follower(Path(kb), Version)

    def page(name: str) -> Response:
        if make := follower.current().site.file(name):
            return file_response(name, make())
        return PlainTextResponse("There is no such page.", 404)

    async def respond(request: Request, name: str) -> Response:
        if name.rstrip("/") == "sparql":
            return await answered(request, lambda: follower.current().endpoint, time_limit)
        if name == marking.NAME:
            site = await run_in_threadpool(lambda: follower.current().site)
            return RedirectResponse(marking.marked_address(site, request.query_params))
        if request.method == "POST":
            return PlainTextResponse("Queries go to /sparql.", 404)
        return await run_in_threadpool(page, name or "index.html")

    with listener_on(port) as listener:
        on_ready(address_of(listener))
        try:
            run_server(listener, respond)
        finally:
            follower.version.close()
