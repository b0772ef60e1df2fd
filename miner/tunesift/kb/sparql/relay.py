"""Handing pyoxigraph the answers of services, which it takes only over HTTP."""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tunesift.errors import InputError

_SECONDS_TO_STOP = 0.01


@contextmanager
def relay() -> Iterator[Callable[[bytes], str]]:
    """Yields a function that gives SPARQL results in JSON an address on loopback.

    The address cannot be guessed, and gives those results whatever it is asked.
    """
    answers: dict[str, bytes] = {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            with suppress(ConnectionError):  # A query with LIMIT hangs up once it has enough.
                if self.path not in answers:
                    self.send_error(404)
                    return
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                self.send_response(200)
                self.send_header("Content-Type", "application/sparql-results+json")
                self.send_header("Content-Length", str(len(answers[self.path])))
                self.end_headers()
                self.wfile.write(answers[self.path])

        def log_message(self, format: str, *args: object) -> None:
            """Nothing is logged."""

    def offer(results: bytes) -> str:
        path = f"/{secrets.token_hex(16)}"
        answers[path] = results
        return f"http://127.0.0.1:{server.server_port}{path}"

    try:
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    except OSError as error:
        raise InputError(f"a query with SERVICE needs a port on 127.0.0.1 ({error})") from None
    with server:
        threading.Thread(target=server.serve_forever, args=(_SECONDS_TO_STOP,), daemon=True).start()
        try:
            yield offer
        finally:
            server.shutdown()
