"""`open`: the workbench's server.

The secret begins the path of every request. A cookie would not do: a browser sends it to every port
of 127.0.0.1, and so to other users' servers.
"""

import secrets
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import parse_qs

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)

import tunesift
from tunesift.errors import TunesiftError, UsageError
from tunesift.pages.site import asset_files, shared_assets
from tunesift.serving import marking
from tunesift.serving.file_versions import Follower
from tunesift.serving.loopback import address_of, body_of, file_response, listener_on, run_server
from tunesift.serving.protocol import answered
from tunesift.support import limits
from tunesift.support.arguments import KB_ENDINGS, PathLike
from tunesift.support.atomic import file_stamp
from tunesift.support.progress import log
from tunesift.workbench.browser import launched
from tunesift.workbench.fields import Form
from tunesift.workbench.files import download_response, sound_response, sung_response, wave_response
from tunesift.workbench.forms import FORMS, ClashError
from tunesift.workbench.hints import in_workbench
from tunesift.workbench.picks import pick, picked
from tunesift.workbench.previews import PREVIEWS
from tunesift.workbench.shortcut import leave_shortcut
from tunesift.workbench.steps import FAILED, NoSuchPageError, Step, Steps
from tunesift.workbench.uploads import Inbox, endings_script
from tunesift.workbench.versions import LIST_PAGES, PACKAGE, Missing, Stored, version_of
from tunesift.workbench.views import VIEWS, Visit

_QUERY_SECONDS = 600  # A query can be stopped on its page.
_REFUSAL = (
    "This address lacks the workbench's secret, which is new at every start. Use the address that "
    "`tunesift open` has printed."
)


class Workbench:
    def __init__(self, kb: Path) -> None:
        self._kb, self._follower = kb, Follower(kb, version_of)
        self._steps, self._inbox = Steps(kb), Inbox(kb)
        self._assets = shared_assets() | asset_files(PACKAGE)
        self._assets["assets/endings.js"] = endings_script

    def close(self) -> None:
        self._steps.close()
        self._follower.version.close()
        self._inbox.close()

    def _version(self) -> Stored | Missing:
        """The version to show. While a step runs, it is the one that the step found."""
        is_held = any(step.found == self._follower.stamp for step in self._steps.unfinished)
        return self._follower.version if is_held else self._follower.current()

    async def respond(self, request: Request, name: str) -> Response:
        if name == "sparql":
            return await answered(request, lambda: self._version().endpoint, _QUERY_SECONDS)
        if request.method == "POST":
            return await self._posted(request, name)
        if name == "state":
            return JSONResponse(self._state())
        return await run_in_threadpool(self._got, name or "index.html", request.url.query)

    def _state(self) -> dict[str, object]:
        steps = list(self._steps.all)
        return {
            "stamp": file_stamp(self._kb),
            "count": len(steps),
            "unfinished": [
                {"n": s.number, "title": s.call.title, "progress": s.progress}
                for s in steps
                if not s.is_over
            ],
            "saved": [s.number for s in steps if s.has_saved],
            "failed": {s.number: s.error for s in steps if s.state == FAILED},
            "picked": picked(self._kb),
        }

    async def _posted(self, request: Request, name: str) -> Response:
        try:
            if name == "upload":
                place = (request.query_params.get(key, "") for key in ("batch", "field", "name"))
                batch, field, file = place
                await self._inbox.receive(batch, field, file, request.stream())
                return JSONResponse({})
            if (body := await body_of(request, limits.FORM_BYTES)) is None:
                raise UsageError(f"The form passes the limit of {limits.FORM_BYTES >> 20} MB.")
            form = Form(self._kb, parse_qs(body.decode(errors="replace")), self._inbox)
            if name == "pick":
                pick(self._kb, form["concept"], is_wanted=bool(form["wanted"]))
                return JSONResponse({})
            if name == "practice":
                await run_in_threadpool(
                    tunesift.practice, self._inbox.place(form["batch"], "files") / "practice"
                )
                return JSONResponse({})
            if name == "shortcut":
                return JSONResponse({"file": str(leave_shortcut(self._kb))})
            step = await run_in_threadpool(self._act, name, form)
            return JSONResponse({"step": step.number})
        except ClashError as clash:
            return JSONResponse({"clashes": clash.args[0]}, 409)
        except TunesiftError as error:
            return JSONResponse({"error": in_workbench(error)}, 422)
        except OSError as error:
            return JSONResponse({"error": f"The file cannot be kept: {error.strerror}."}, 422)

    def _act(self, name: str, form: Form) -> Step:
        if name == "cancel":
            self._steps.cancel(step := self._steps.numbered(form["n"]))
            return step
        if (read := FORMS.get(name.removeprefix("do/"))) is None:
            raise NoSuchPageError("There is no such form.")
        asked = read(form)
        return self._steps.add(*asked) if isinstance(asked, tuple) else self._steps.add(asked)

    def _got(self, name: str, query: str) -> Response:
        if name in self._assets:
            return file_response(name, self._assets[name]())
        try:
            return self._made(name, parse_qs(query, keep_blank_values=True))
        except OSError as error:
            return PlainTextResponse(f"{error.filename or 'A file'}: {error.strerror}", 422)
        except TunesiftError as error:
            is_lost = isinstance(error, NoSuchPageError)
            status = 404 if is_lost else 422 if name in PREVIEWS else 503
            root = "../" * name.count("/")
            if name in PREVIEWS or not name.endswith(".html"):
                return PlainTextResponse(in_workbench(error), status)
            site = self._follower.version.site if is_lost else Missing.site
            page = site.render("problem.html", root, error=in_workbench(error), is_lost=is_lost)
            return HTMLResponse(page, status)

    def _made(self, name: str, query: dict[str, list[str]]) -> Response:
        folder, _, rest = name.partition("/")
        if folder == "download" and rest != "kb":
            return download_response(
                self._steps.numbered(rest), self._inbox, with_figures="figures" in query
            )
        version = self._version()
        if name == "download/kb" and isinstance(version, Stored):
            return FileResponse(self._kb, filename=self._kb.name, media_type="text/turtle")
        if folder == "sung":
            return sung_response(self._steps.numbered(rest), self._inbox)
        if folder == "sound" and (recording := version.site.collection.recordings.get(rest)):
            if "wave" in query:
                return wave_response(self._kb, recording, self._inbox)
            return sound_response(self._kb, recording, self._inbox, decoded="decoded" in query)
        if name == "index.html" or name in LIST_PAGES:
            return HTMLResponse(
                version.list_page(name) if name in LIST_PAGES else version.first_page
            )
        visit = Visit(self._kb, query, self._inbox, version, self._steps)
        if name == marking.NAME:
            return RedirectResponse(
                marking.marked_address(version.site, {n: visit[n] for n in query})
            )
        if view := VIEWS.get(name) or PREVIEWS.get(name):
            # A result may be shown on a page in a folder.
            root = "../" if visit["below"] else ""
            return HTMLResponse(version.site.render(name, root, visit=visit, **view(visit)))
        if make := version.site.file(name):
            return file_response(name, make())
        raise NoSuchPageError(
            "There is no such page. A finding's page goes when it is withdrawn, and a tune's or a "
            "class's when it is removed or renamed."
        )


def open_workbench(
    kb: PathLike = "kb.ttl",
    *,
    port: int = 0,
    browser: bool = True,
    shortcut: bool = False,
    on_ready: Callable[[str], None] = print,
) -> None:
    """Run the workbench until interrupted. `kb` need not exist yet; a folder stands for the kb.ttl
    in it. `on_ready` is given the address, and with `browser` that is opened too. `shortcut` leaves
    a file on the desktop that does all this with a double click."""
    path = Path(kb, "kb.ttl") if Path(kb).is_dir() else Path(kb)
    if not path.exists() and path.suffix.lower() not in KB_ENDINGS:
        raise UsageError(
            "name a knowledge base, such as kb.ttl; files are added in the browser", path
        )
    if shortcut:
        log.warning("From now on, a double click on %s starts it.", leave_shortcut(path))
    secret = secrets.token_urlsafe(24)
    with ExitStack() as stack:
        listener = stack.enter_context(listener_on(port))
        workbench = stack.enter_context(closing(Workbench(path)))
        on_ready(address := f"{address_of(listener)}{secret}/")
        on_arrival = stack.enter_context(launched(address)) if browser else None

        async def respond(request: Request, name: str) -> Response:
            given, slash, rest = name.partition("/")
            if not secrets.compare_digest(given.encode(errors="replace"), secret.encode()):
                return PlainTextResponse(_REFUSAL, 403)
            if on_arrival:
                on_arrival()
            return (
                await workbench.respond(request, rest) if slash else RedirectResponse(f"/{secret}/")
            )

        run_server(listener, respond)
