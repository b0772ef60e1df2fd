"""Servers on loopback: Oxigraph's own, and one that misbehaves on request."""

import socket
import subprocess
import sysconfig
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlencode
from urllib.request import Request, urlopen


@contextmanager
def oxigraph(file, folder):
    """The address of a SPARQL endpoint that holds this file."""
    program = Path(sysconfig.get_path("scripts"), "oxigraph")
    subprocess.run(
        [program, "load", "--location", folder, "--file", file], check=True, capture_output=True
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    command = [
        program,
        "serve-read-only",
        "--location",
        folder,
        "--bind",
        f"127.0.0.1:{address[1]}",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        try:
            server.stderr.readline()
            yield f"http://127.0.0.1:{address[1]}/query"
        finally:
            server.kill()


EMPTY = (200, {}, b'{"head": {"vars": []}, "results": {"bindings": []}}')


# How each kind of server says that a query took too long.
_JAVA_TRACE = (
    b"SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n\tat java.util"
)
_HALF = b'{"head": {"vars": ["item"]}, "results": {"bindings": [{"item": {"type": "uri", "value": "'
TIME_OUTS = {
    "blazegraph": (500, {}, _JAVA_TRACE),
    "blazegraph, while sending": (200, {}, _HALF + _JAVA_TRACE),
    "gateway": (504, {}, b"upstream request timeout"),
    "qlever": (429, {}, b'{"exception": "Operation timed out. Last operation: Join", "status": "ERROR"}'),
    "qlever, while sending": (200, {}, _HALF + b"\n !!!!>># An error has occurred while exporting"),
    "cut short": (200, {"Content-Length": 999}, _HALF),
    "cut within a chunk": (200, {"Transfer-Encoding": "chunked"}, b"fff\r\n" + _HALF),
}  # fmt: skip


def passed_on(address, query):
    """The reply of the endpoint at this address."""
    headers = {"Accept": "application/sparql-results+json"}
    with urlopen(Request(address, urlencode({"query": query}).encode(), headers)) as response:
        return 200, {}, response.read()


def scripted(*replies, then=lambda query: EMPTY):
    """Gives these replies in turn, and after them what `then` makes of each query."""
    waiting = list(replies)
    return answering(lambda query: waiting.pop(0) if waiting else then(query))


@contextmanager
def answering(reply_to):
    """`reply_to` gives a query's (status, headers, body); a body of None never comes.
    Yields its address, and a list of each request's time, headers and query."""
    requests, done = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            requests.append((time.monotonic(), self.headers, form["query"][0]))
            status, headers, body = reply_to(form["query"][0])
            if body is None:
                done.wait(30)
                return
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/sparql", requests
        finally:
            done.set()
            server.shutdown()
