"""A git host on loopback."""

import base64
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASSWORD = "Tr0ub4dor-77x"


class GitServer(BaseHTTPRequestHandler):
    """`git http-backend`, behind a password."""

    def log_message(self, *args):
        pass

    def do_GET(self):
        self.server.may_answer.wait()
        password = base64.b64encode(f"me:{PASSWORD}".encode()).decode()
        if self.server.to_strangers and self.headers.get("Authorization") != f"Basic {password}":
            return self.wfile.write(self.server.to_strangers)
        path, _, query = self.path.partition("?")
        cgi = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "me",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.check_output(["git", "http-backend"], input=body, env=os.environ | cgi)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

    do_POST = do_GET

    def do_CONNECT(self):
        """As a proxy, it only notes who was asked for."""
        self.server.asked_for.append(self.path)
        self.send_error(502)


@contextmanager
def serving(remote):
    """Setting `to_strangers` to nothing makes the repository public."""
    with ThreadingHTTPServer(("127.0.0.1", 0), GitServer) as server:
        server.root, server.may_answer, server.asked_for = remote.parent, threading.Event(), []
        server.to_strangers = b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic\r\n\r\n"
        server.top = f"http://127.0.0.1:{server.server_port}/"
        server.url = f"http://me:{PASSWORD}@127.0.0.1:{server.server_port}/{remote.name}"
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()
