"""Asking a SPARQL endpoint politely: one request at a time, paged, cached, waiting when told."""

import json
import math
import time
import warnings
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from importlib.metadata import version
from typing import Any
from urllib.error import HTTPError

from SPARQLWrapper import JSON, POST, SELECT, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from tunesift import cache, limits
from tunesift.errors import InputError, UsageError
from tunesift.progress import log

PAGE_ROWS = 5000
_MOST_PAGES = 100
_TRIES = 5
_LONGEST_WAIT = 300
_CACHE_SECONDS = 30 * 24 * 3600

# Each variable's text and language.
Row = dict[str, tuple[str, str]]


class RemoteGraph:
    def __init__(self, url: str, *, contact: str | None, seconds: float, refresh: bool) -> None:
        if not url.startswith(("http://", "https://")):
            raise UsageError(f"--endpoint is an address that begins with https://, not {url!r}")
        if contact and not (contact.isascii() and contact.isprintable()):
            raise UsageError("--contact is an e-mail or web address, in plain ASCII")
        self._url = url
        self._seconds = seconds
        self._refresh = refresh
        purpose = "; ".join(filter(None, ["links folk-music labels", contact]))
        self._agent = (
            f"tunesift/{version('tunesift')} ({purpose}) SPARQLWrapper/{version('SPARQLWrapper')}"
        )

    def select(self, query: str, variables: tuple[str, ...]) -> list[Row]:
        """All rows of a query that has no ORDER BY or LIMIT of its own."""
        rows: list[Row] = []
        order = " ".join(f"?{name}" for name in variables)
        for page in range(_MOST_PAGES):
            found = self._page(
                f"{query}\nORDER BY {order} LIMIT {PAGE_ROWS} OFFSET {page * PAGE_ROWS}"
            )
            rows += [row for row in found if row.keys() >= {*variables}]
            if len(found) < PAGE_ROWS:
                return rows
        raise self._failure(f"gives more than {_MOST_PAGES * PAGE_ROWS:,} rows for one batch")

    def _page(self, query: str) -> list[Row]:
        kept = cache.entry("link", f"{self._url}\n{query}")
        if kept and not self._refresh and (earlier := cache.read(kept)):
            with suppress(OSError):
                if time.time() - kept.stat().st_mtime < _CACHE_SECONDS:
                    return self._rows(earlier)
        body = self._fetch(query)
        rows = self._rows(body)
        cache.write(kept, body)
        return rows

    def _rows(self, body: bytes) -> list[Row]:
        try:
            return [
                {
                    name: (term["value"] + "", term.get("xml:lang", "") + "")
                    for name, term in row.items()
                }
                for row in json.loads(body)["results"]["bindings"]
            ]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            is_page = body.lstrip()[:1] == b"<"
            raise self._failure(
                "answers with a web page, not SPARQL results; check the address"
                if is_page
                else "gave a broken or unfinished answer"
            ) from None

    def _fetch(self, query: str) -> bytes:
        client = SPARQLWrapper(self._url, agent=self._agent, returnFormat=JSON)
        client.setMethod(POST)
        client.setOnlyConneg(True)
        client.setTimeout(math.ceil(self._seconds))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            client.setQuery(query)
        client.queryType = SELECT  # It guesses from the first keyword, which may be in a label.
        for attempt in range(1, _TRIES + 1):
            try:
                deadline = time.monotonic() + self._seconds
                with client.query().response as response:
                    return self._body(response, deadline)
            except HTTPError as error:
                wait = _seconds_to_wait(error.headers.get("Retry-After"), attempt)
                if error.code not in (429, 503) or attempt == _TRIES:
                    raise self._failure(f"answers {error.code} {error.reason}") from None
                if wait > _LONGEST_WAIT:
                    raise self._failure(f"asks for a pause of {wait / 60:.0f} minutes") from None
                log.warning("The endpoint is busy; waiting %.0f s.", wait)
                time.sleep(wait)
            except SPARQLWrapperException as error:
                raise self._failure(f"refuses the query ({type(error).__name__})") from None
            except (OSError, HTTPException, ValueError) as error:
                cause = getattr(error, "reason", error)
                is_slow = isinstance(cause, TimeoutError)
                raise self._failure(
                    f"did not answer in {self._seconds:g} s"
                    if is_slow
                    else f"cannot be reached or broke off ({cause})"
                ) from None
        raise AssertionError

    def _body(self, response: Any, deadline: float) -> bytes:
        """The socket's time-out alone would let an answer trickle in for ever."""
        body = bytearray()
        while chunk := response.read1(2**16):
            body += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(body) > limits.FILE_BYTES:
                raise self._failure(f"gave an answer of more than {limits.FILE_BYTES // 2**20} MB")
        return bytes(body)

    def _failure(self, what: str) -> InputError:
        return InputError(
            f"the endpoint {self._url} {what}. Nothing was changed; "
            "running `link` again goes on from the answers so far"
        )


def _seconds_to_wait(header: str | None, attempt: int) -> float:
    """`Retry-After` is a number of seconds or a date."""
    if header and header.strip().isdecimal():
        return float(header)
    try:
        return max(parsedate_to_datetime(header or "").timestamp() - time.time(), 1)
    except (ValueError, OverflowError):
        return 2.0**attempt
