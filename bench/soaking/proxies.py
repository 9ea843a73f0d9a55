"""What stands between the cluster and the outside: a load balancer, and an S3 that can fail."""

import http.client
import itertools
import random
import socket
import socketserver
import threading
from collections.abc import Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def balance(port: int, backends: Sequence[int]) -> None:
    """Gives each connection to the next backend that takes it."""
    turns = itertools.cycle(backends)

    def copy(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            for backend in itertools.islice(turns, len(backends)):
                with suppress(OSError), socket.create_connection(("127.0.0.1", backend)) as link:
                    threading.Thread(target=copy, args=(link, self.request), daemon=True).start()
                    copy(self.request, link)
                    return

    server = socketserver.ThreadingTCPServer(("127.0.0.1", port), Relay)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()


class FlakyS3(ThreadingHTTPServer):
    """Fails a share of the requests: half before the server has seen them, and half after."""

    request_queue_size = 128

    def __init__(self, port: int, backend: int, seed: int) -> None:
        super().__init__(("127.0.0.1", port), _Forward)
        self.backend = backend
        self.failing = 0.0
        self.failed = 0
        self.random = random.Random(seed)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """A worker that is killed hangs up."""


class _Forward(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: FlakyS3

    def _forward(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        luck = self.server.random.random()
        if luck >= self.server.failing / 2:
            link = http.client.HTTPConnection("127.0.0.1", self.server.backend)
            link.request(self.command, self.path, body, dict(self.headers))
            answer = link.getresponse()
            data = answer.read()
            link.close()
            if luck >= self.server.failing:
                self._answer(answer.status, dict(answer.getheaders()), data)
                return
        self.server.failed += 1
        self._answer(503, {}, b"<Error><Code>SlowDown</Code><Message>injected</Message></Error>")

    def _answer(self, status: int, headers: dict[str, str], data: bytes) -> None:
        self.send_response_only(status)
        headers.pop("Transfer-Encoding", None)
        headers.setdefault("Content-Length", str(len(data)))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _forward

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""
