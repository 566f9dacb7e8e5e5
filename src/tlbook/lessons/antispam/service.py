"""A small HTTP server for `GET /predict?text=...`."""

import contextlib
import json
import string
import threading
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, quote_from_bytes

from tlbook.messages import TlbookError, say, text

LONGEST = 5000  # characters of a message

Answer = Callable[[str], dict[str, Any] | None]


class Server(ThreadingHTTPServer):
    request_queue_size = 128
    answer: Answer


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 10  # seconds that a silent caller may hold a thread
    raw_requestline: bytes

    def parse_request(self) -> bool:
        """curl sends Chinese unescaped, and http.server would take some of its bytes for spaces."""
        self.raw_requestline = quote_from_bytes(self.raw_requestline, safe=string.printable).encode()
        return super().parse_request()

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        try:
            [message, *_] = parse_qs(query, errors="strict").get("text", [""])
        except UnicodeError:
            return self.send_error(HTTPStatus.BAD_REQUEST, text("spam.not_utf8"))
        if path != "/predict":
            return self.send_error(HTTPStatus.NOT_FOUND, text("spam.usage"))
        if len(message) > LONGEST:
            return self.send_error(HTTPStatus.REQUEST_URI_TOO_LONG)
        if data := self.server.answer(message):
            return self.reply(HTTPStatus.OK, {"data": data})
        return self.send_error(HTTPStatus.BAD_REQUEST, text("spam.nothing_to_read" if message else "spam.usage"))

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """As JSON, also for what http.server refuses by itself."""
        is_too_long = code == HTTPStatus.REQUEST_URI_TOO_LONG
        self.reply(code, {"error": text("spam.too_long", limit=LONGEST) if is_too_long else message})

    def reply(self, status: int, content: dict[str, Any]) -> None:
        body = json.dumps(content, ensure_ascii=False).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: Any) -> None:
        """A request's line holds somebody's message, so it is not logged."""


@contextlib.contextmanager
def serving(answer: Answer, host: str, port: int) -> Iterator[str]:
    """Serves from another thread while the block runs, and gives the address. Port 0 is any free one."""
    try:
        server = Server((host, port), Handler)
    except (OSError, OverflowError) as error:
        raise TlbookError("spam.cannot_listen", host=host, port=port, cause=error) from None
    server.answer = answer
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    url = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{server.server_port}/predict"
    say("spam.listening", url=url)
    try:
        yield url
    finally:
        server.shutdown()
        server.server_close()
