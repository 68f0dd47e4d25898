"""A Hugging Face hub on loopback, which can refuse, stall and cut transfers."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "0123456789abcdef0123456789abcdef01234567"
WEIGHTS = ("model.safetensors", "pytorch_model.bin")


class LoopbackHub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.gates = {}
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        for gate in self.gates.values():
            gate.set()
        self.folders = {}  # By short model name.
        self.status = {}  # A status to answer with instead, by name; "*" is every model.
        self.gates = {}  # By name, weights stop half-way until the event is set; "*" stalls every answer.
        self.cuts = {}  # By name, how many more transfers of the weights end half-way.
        self.weights_status = {}  # The same, for the weights alone. A 429 comes once.
        self.claimed_size = None
        self.can_resume = True
        self.half_sent = threading.Event()
        self.requests = []
        self.ranges = []  # Where each resumed transfer began.

    def publish(self, *folders):
        self.folders |= {folder.name: folder for folder in folders}

    def hold(self, name):
        self.gates[name] = threading.Event()
        return self.gates[name]

    def downloads(self, name):
        return [file for method, model, file in self.requests if (method, model) == ("GET", name)]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        match = re.fullmatch(rf"/[^/]+/([^/]+)/resolve/(?:main|{COMMIT})/([^/]+)", self.path)
        if not match:
            return self._answer(404)
        name, file = match.groups()
        hub.requests.append((self.command, name, file))
        if gate := hub.gates.get("*"):
            gate.wait(120)
        if status := hub.status.get(name) or hub.status.get("*"):
            return self._answer(status)
        if name not in hub.folders:
            return self._answer(401, {"X-Error-Code": "RepoNotFound"})
        if not (hub.folders[name] / file).is_file():
            return self._answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT})
        if file in WEIGHTS and name in hub.weights_status and self.command == "GET":
            status = hub.weights_status[name]
            return self._answer(hub.weights_status.pop(name) if status == 429 else status)
        return self._send_file(name, file, (hub.folders[name] / file).read_bytes())

    do_HEAD = do_GET  # noqa: N815

    def _send_file(self, name, file, content):
        hub = self.server
        headers = {"X-Repo-Commit": COMMIT, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
        if self.command == "HEAD":
            return self._answer(200, headers, (file in WEIGHTS and hub.claimed_size) or len(content))
        resume = hub.can_resume and re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        body = content[int(resume[1]) :] if resume else content
        if resume:
            hub.ranges.append(int(resume[1]))
            headers["Content-Range"] = f"bytes {resume[1]}-{len(content) - 1}/{len(content)}"
        self._answer(206 if resume else 200, headers, len(body))
        half = len(body) // 2
        self.wfile.write(body[:half])
        if file in WEIGHTS:
            hub.half_sent.set()
            if hub.cuts.get(name):
                hub.cuts[name] -= 1
                return None
            if gate := hub.gates.get(name):
                gate.wait(120)
        return self.wfile.write(body[half:])

    def _answer(self, status, headers=(), length=0):
        self.send_response(status)
        for key, value in {**dict(headers), "Content-Length": length}.items():
            self.send_header(key, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
