#!/usr/bin/env python3
"""A scripted stand-in for the model APIs, on loopback. Usage: model_server.py PORT

Each module in dialects/ has `handle(request) -> bool`, true where the path was its own.
"""

from __future__ import annotations

import gzip
import importlib
import json
import sys
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
script = importlib.import_module("script")
DIALECTS = [
    importlib.import_module(f"dialects.{path.stem}")
    for path in sorted((Path(__file__).parent / "dialects").glob("[a-z]*.py"))
]


class Request(BaseHTTPRequestHandler):
    body: Any

    def send_json(self, value: Any, status: int = 200) -> None:
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def send_events(self, events: Iterable[tuple[str | None, Any]]) -> None:
        """Stream (event name or None, data) pairs as server-sent events; a str goes as it is."""
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in events:
            head = f"event: {name}\n" if name else ""
            self.wfile.write(
                f"{head}data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode()
            )
            self.wfile.flush()

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            raw = gzip.decompress(raw)
        script.request.body = raw
        self.body = json.loads(raw) if raw else None
        try:
            if not any(dialect.handle(self) for dialect in DIALECTS):
                self.send_json({"error": {"message": f"no route: {self.path}"}}, 404)
        except (BrokenPipeError, ConnectionResetError):
            pass  # the agent was interrupted

    do_GET = do_HEAD = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Request)
    print("listening", flush=True)
    server.serve_forever()
