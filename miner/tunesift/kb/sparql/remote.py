"""Asking a SPARQL endpoint politely: one request at a time, by name, and waiting when told."""

import ast
import json
import math
import re
import time
import warnings
from http.client import HTTPException, IncompleteRead
from importlib.metadata import version
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urljoin, urlsplit

from SPARQLWrapper import JSON, POST, SELECT, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from tunesift.errors import InputError, Message, UsageError
from tunesift.kb.document import is_iri
from tunesift.kb.sparql.refusals import Refusal, one_line
from tunesift.support import limits
from tunesift.support.progress import log

SECONDS = 65  # Wikidata stops a query after 60.
_TRIES = 5
_LONGEST_WAIT = 300
_REFUSAL_BYTES = 2**18
_WIKIMEDIA = ("wikidata.org", "wikimedia.org", "wikipedia.org", "mediawiki.org")
_WIKIMEDIA_PAUSE = 60  # Its query service counts each client's work by the minute.
# What Wikimedia's User-Agent policy takes for a contact: an e-mail address, a site or a wiki user.
_CONTACT = re.compile(r"[^\s@]@[^\s@]+\.\w|https?://\S+\.\w|\bUser:\S")
_NEEDS_CONTACT = Message(
    "Wikidata's rules ask for a way to reach you, so nothing was sent to it; give "
    "{--contact} with your e-mail address, or a web address that begins with https://"
)

# A solution, as in the SPARQL 1.1 Query Results JSON Format.
Binding = dict[str, dict[str, Any]]


class EndpointError(InputError):
    """An outside endpoint gave no results."""


class TooSlowError(EndpointError):
    """The endpoint gave up on a query, or we did; a smaller one may pass."""


def is_web_address(text: str) -> bool:
    return text.startswith(("http://", "https://")) and is_iri(text)


def is_wikimedia(url: str) -> bool:
    host = (urlsplit(url).hostname or "").removesuffix(".")
    return any(f".{host}".endswith(f".{domain}") for domain in _WIKIMEDIA)


def check_options(endpoint: str | None, contact: str | None) -> None:
    if endpoint and not is_web_address(endpoint):
        raise UsageError(
            Message("{--endpoint} is a web address that begins with https://, not {!r}", endpoint)
        )
    if contact and not (contact.isascii() and contact.isprintable()):
        raise UsageError(Message("{--contact} is an e-mail or web address, in plain ASCII"))


class RemoteGraph:
    def __init__(self, url: str, *, contact: str | None, seconds: float = SECONDS) -> None:
        check_options(url, contact)
        self.url = url
        self._contact = contact
        self._seconds = seconds
        self._not_before = 0.0
        self._is_wikimedia = is_wikimedia(url)
        if self._is_wikimedia and not _CONTACT.search(contact or ""):
            raise UsageError(_NEEDS_CONTACT)
        about = contact or "links folk-music labels"
        self._agent = (
            f"tunesift/{version('tunesift')} ({about}) SPARQLWrapper/{version('SPARQLWrapper')}"
        )

    def select(self, query: str) -> list[Binding]:
        for attempt in range(1, _TRIES + 1):
            self._wait()
            reply = self._request(query)
            if not isinstance(reply, Refusal):
                return self._bindings(reply)
            pause = reply.pause
            if pause is None and reply.is_busy:
                pause = _WIKIMEDIA_PAUSE if self._is_wikimedia else 2.0**attempt
            self._not_before = time.monotonic() + (pause or 0)
            refusal = self._refused(reply)
            if not reply.is_busy:
                break
        raise refusal

    def failure(self, what: str, kind: type[EndpointError] = EndpointError) -> EndpointError:
        return kind(Message("the endpoint {} {}", self.url, what))

    def _wait(self) -> None:
        seconds = self._not_before - time.monotonic()
        if seconds > _LONGEST_WAIT:
            raise self.failure(f"asks for a pause of {seconds / 60:.0f} minutes")
        if seconds > 0:
            log.warning("The endpoint is busy; waiting %.0f s.", seconds)
            time.sleep(seconds)

    def _request(self, query: str) -> bytes | Refusal:
        client = SPARQLWrapper(self.url, agent=self._agent, returnFormat=JSON)
        client.setMethod(POST)
        client.setOnlyConneg(True)
        client.setTimeout(math.ceil(self._seconds))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            client.setQuery(query)
        client.queryType = SELECT  # It guesses from the first keyword, which may be in a label.
        try:
            return self._reply(client)
        except TimeoutError:
            raise self.failure(f"did not answer in {self._seconds:g} s", TooSlowError) from None
        except (IncompleteRead, ConnectionError):
            raise self.failure("broke off its answer", TooSlowError) from None
        except (OSError, HTTPException, ValueError) as error:
            cause = error.reason if isinstance(error, URLError) else error
            raise self.failure(f"cannot be reached ({one_line(str(cause))})") from None

    def _reply(self, client: SPARQLWrapper) -> bytes | Refusal:
        deadline = time.monotonic() + self._seconds
        try:
            with client.query().response as response:
                body = self._body(response, deadline)
                if not body.lstrip().startswith(b"{"):
                    self._check_address(response.url)
                return body
        except HTTPError as error:
            refused, body = error, error.read(_REFUSAL_BYTES)
        except SPARQLWrapperException as error:
            # For some statuses it reads the body itself, and keeps only its `repr`.
            assert isinstance(error.__context__, HTTPError)
            refused = error.__context__
            body = ast.literal_eval(str(error).partition("Response:\n")[2] or "b''")
        with refused:
            self._check_address(urljoin(refused.url, refused.headers.get("Location", "")))
            return Refusal(refused.code, refused.reason, refused.headers, body[:_REFUSAL_BYTES])

    def _check_address(self, reached: str) -> None:
        """Refuse a redirect, since a redirected POST loses its query."""
        if reached != self.url:
            raise self.failure(
                f"redirects to {one_line(reached)}; if it has moved, give that address"
            )

    def _body(self, response: Any, deadline: float) -> bytes:
        """Read a reply by a deadline. The socket's time-out would let it trickle in for ever."""
        body = bytearray()
        while chunk := response.read1(2**16):
            body += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(body) > limits.FILE_BYTES:
                raise self.failure(f"gave an answer of more than {limits.FILE_BYTES // 2**20} MB")
        return bytes(body)

    def _refused(self, refusal: Refusal) -> EndpointError:
        if refusal.is_time_out:
            return self.failure(f"gave up on the query, with {refusal}", TooSlowError)
        if refusal.status == 403 and not self._contact:
            hint = Message("it may want a way to reach you: give {--contact:EMAIL}")
            return self.failure(Message("answers {}; {}", str(refusal), hint))
        return self.failure(f"answers {refusal}")

    def _bindings(self, body: bytes) -> list[Binding]:
        start = body.lstrip()[:1]
        if start == b"<":
            raise self.failure("answers with a web page, not SPARQL results; check the address")
        try:
            results = json.loads(body)
        except (ValueError, RecursionError):
            # Out of time after the status is sent, an engine stops or appends its error.
            if start in (b"{", b""):
                raise self.failure("gave an unfinished answer", TooSlowError) from None
            results = None
        match results:
            case {"results": {"bindings": list(bindings)}} if all(map(_is_binding, bindings)):
                return bindings
        raise self.failure("gave a broken answer, not SPARQL results in JSON")


def _is_binding(row: object) -> bool:
    return isinstance(row, dict) and all(
        isinstance(term, dict)
        and isinstance(term.get("value"), dict if term.get("type") == "triple" else str)
        and isinstance(term.get("xml:lang", ""), str)
        for term in row.values()
    )
