"""`serve`: the report's pages and a read-only SPARQL endpoint, on this computer only."""

import json
import mimetypes
import os
import socket
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from tunesift import limits
from tunesift.arguments import PathLike
from tunesift.errors import InputError, TunesiftError, UsageError
from tunesift.ingest.rereading import checked
from tunesift.kb import Answer, Endpoint, Question, Snapshot, shipped_queries
from tunesift.pages.site import Site
from tunesift.tasks.report import collection_of

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "Vary": "Accept",
    "X-Content-Type-Options": "nosniff",
}
_WARNINGS = "Tunesift-Warnings"
_FORM, _DIRECT = "application/x-www-form-urlencoded", "application/sparql-query"


class _Version:
    """One state of the file."""

    def __init__(self, path: Path) -> None:
        self.snapshot = Snapshot(path)

    @cached_property
    def site(self) -> Site:
        local = {name: text for name, text in shipped_queries().items() if "SERVICE" not in text}
        return Site(collection_of(self.snapshot), local)

    @cached_property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.snapshot, checked)

    def close(self) -> None:
        if "endpoint" in vars(self):
            self.endpoint.close()


class _Server:
    def __init__(self, path: Path, seconds: float) -> None:
        self._path = path
        self._seconds = seconds
        self._lock = threading.Lock()
        self._stamp = self._file_stamp()
        self.version = _Version(path)

    def _file_stamp(self) -> tuple[int, ...]:
        try:
            state = self._path.stat()
        except OSError:
            return ()
        return state.st_mtime_ns, state.st_size, state.st_ino

    def _current(self) -> _Version:
        if (stamp := self._file_stamp()) != self._stamp:
            former, self.version = self.version, _Version(self._path)
            self._stamp = stamp
            threading.Thread(target=former.close).start()
        return self.version

    def _page(self, name: str) -> Answer:
        with self._lock:
            make = self._current().site.files.get(name or "index.html")
        if make is None:
            return Answer(404, b"There is no such page.")
        media_type = mimetypes.types_map.get(Path(name).suffix, "text/html")
        return Answer(
            200, make().encode(), "text/javascript" if name.endswith(".js") else media_type
        )

    def _query(self, question: Question) -> Answer:
        with self._lock:
            endpoint = self._current().endpoint
        return endpoint.ask(question, self._seconds)

    async def respond(self, request: Request) -> Response:
        name = request.path_params["name"]
        try:
            if not _is_local(request):
                answer = Answer(
                    403, b"This server answers only as localhost, and to its own pages."
                )
            elif name.rstrip("/") == "sparql":
                asked = await _question(request)
                answer = (
                    asked
                    if isinstance(asked, Answer)
                    else await run_in_threadpool(self._query, asked)
                )
            elif request.method == "POST":
                answer = Answer(404, b"Queries go to /sparql.")
            else:
                answer = await run_in_threadpool(self._page, name)
        except TunesiftError as error:
            answer = Answer(503, str(error).encode())
        # JSON keeps a user's text from breaking out of the header.
        warnings = {_WARNINGS: json.dumps(answer.warnings)} if answer.warnings else {}
        return Response(answer.body, answer.status, _HEADERS | warnings, answer.media_type)


def _is_local(request: Request) -> bool:
    """A foreign site can point its own name at 127.0.0.1, or post a form here."""
    host = request.headers.get("host", "")
    try:
        is_ours = "@" not in host and urlsplit(f"//{host}").hostname in _LOOPBACK_NAMES
    except ValueError:
        return False
    return is_ours and request.headers.get("origin", f"http://{host}") == f"http://{host}"


async def _question(request: Request) -> Question | Answer:
    """By the SPARQL 1.1 Protocol, section 2.1."""
    content_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > 12 * limits.QUERY_CHARACTERS:
            return Answer(
                413,
                f"The query passes the limit of {limits.QUERY_CHARACTERS:,} characters.".encode(),
            )
    try:
        form = body.decode() if content_type == _FORM else ""
        values = parse_qs(f"{request.url.query}&{form}", errors="strict")
        queries = values.get("query", []) + ([body.decode()] if content_type == _DIRECT else [])
    except UnicodeDecodeError:
        return Answer(400, b"The query is not UTF-8.")
    if "update" in values or content_type == "application/sparql-update":
        return Answer(403, b"This endpoint is read-only.")
    if request.method == "POST" and content_type not in (_FORM, _DIRECT):
        return Answer(415, f"Post a query as {_DIRECT} or {_FORM}.".encode())
    if len(queries) != 1:
        return Answer(400, b"Give exactly one query, or use the page /query.html.")
    graphs = (values.get(f"{kind}-graph-uri", []) for kind in ("default", "named"))
    return Question(queries[0], ",".join(request.headers.getlist("accept")), *graphs)


def serve(
    kb: PathLike,
    *,
    port: int = 8000,
    time_limit: float = 30,
    on_ready: Callable[[str], None] = print,
) -> None:
    """Serve until interrupted. `on_ready` is given the address; port 0 takes any free one."""
    if not (0 <= port < 2**16 and 0 < time_limit < 1e6):
        raise UsageError("--port lies between 0 and 65535, and --time-limit is above 0")
    server = _Server(Path(kb), time_limit)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"port {port} cannot be used ({cause}); choose another --port") from None
    application = Starlette(routes=[Route("/{name:path}", server.respond, methods=["GET", "POST"])])
    longest_request = 12 * limits.QUERY_CHARACTERS
    config = uvicorn.Config(
        application,
        log_level="error",
        http="h11",
        h11_max_incomplete_event_size=longest_request,
        proxy_headers=False,
    )
    on_ready(f"http://127.0.0.1:{listener.getsockname()[1]}/")
    try:
        uvicorn.Server(config).run([listener])
    finally:
        listener.close()
        server.version.close()
