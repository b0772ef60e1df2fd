"""Servers on loopback: Oxigraph's own, and one that misbehaves on request."""

import socket
import subprocess
import sysconfig
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs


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


@contextmanager
def scripted(*replies):
    """Gives these (status, headers, body) in turn, then empty results; a body of None never comes.
    Yields its address, and a list of each request's time, headers and query."""
    requests, waiting, done = [], list(replies), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            requests.append((time.monotonic(), self.headers, form["query"][0]))
            status, headers, body = waiting.pop(0) if waiting else EMPTY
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
