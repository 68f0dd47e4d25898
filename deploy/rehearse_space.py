"""Builds and runs the last commit as a Gradio Space would, on this machine.

    python deploy/rehearse_space.py [--python PYTHON] [--folder FOLDER] [--zero-gpu]

It needs the development environment and Chromium. Started as root, it runs the app as another user, who must be
able to run PYTHON. Naming a FOLDER keeps the installed environment for the next time.
"""

import argparse
import io
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
from huggingface_hub import metadata_load
from playwright.sync_api import FrameLocator, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
USER = 1000 if os.getuid() == 0 else os.getuid()
ZERO_GPU_TORCH = "torch==2.11.0"  # A CUDA build of several GB. The `spaces` package needs one there.
# Long enough that the two routes differ, or there is nothing to vote on.
TEXT = (
    "Je suis étudiante. Est-ce que tu travailles ici depuis longtemps ? Notre nouvelle voisine m'a dit hier que les "
    "travaux du pont dureraient encore plusieurs semaines, ce qui inquiète beaucoup les commerçants du quartier."
)


class Host(BaseHTTPRequestHandler):
    """Stands for the hub's page around a Space, and for the service that ZeroGPU apps report to."""

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f'<iframe src="{self.server.space}" style="width:100%;height:95vh"></iframe>'.encode())

    def do_POST(self) -> None:
        self.server.reports.append(self.path)
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


class Space:
    def __init__(self, folder: Path, *, is_zero_gpu: bool) -> None:
        self.is_zero_gpu = is_zero_gpu
        self.folder, self.home, self.bucket = folder, folder / "home", folder / "bucket"
        self.python, self.key = folder / "env/bin/python", secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}/"
        self.host = ThreadingHTTPServer(("127.0.0.1", 0), Host)
        self.host.space, self.host.reports = self.address, []
        threading.Thread(target=self.host.serve_forever, daemon=True).start()

    def build(self, python: str) -> None:
        """As on a Space, the requirements are installed before the repository is there."""
        subprocess.run([python, "-m", "venv", "--without-pip", self.folder / "env"], check=True)
        shutil.copy(ROOT / "requirements.txt", self.folder)
        added = [f"gradio[oauth,mcp]=={metadata_load(ROOT / 'README.md')['sdk_version']}", "spaces"]
        pip = [sys.executable, "-m", "pip", "--quiet", "--python", self.python, "install"]
        added += [ZERO_GPU_TORCH] if self.is_zero_gpu else ["-c", ROOT / "constraints.txt"]
        subprocess.run([*pip, "-r", "requirements.txt", *added], cwd=self.folder, check=True)
        fresh_folder(self.bucket)

    @contextmanager
    def running(self, **variables: str) -> Iterator[None]:
        """On a wiped disk. It ends by a kill."""
        fresh_folder(self.home)
        archive = subprocess.check_output(["git", "archive", "HEAD"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(self.home / "app", filter="data")
        environment = {
            "PATH": os.defpath,
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "SYSTEM": "spaces",
            "SPACE_ID": "someone/translator",
            "SPACE_HOST": "someone-translator.hf.space",
            "CPU_CORES": "2",
            "GRADIO_SERVER_NAME": "0.0.0.0",
            "GRADIO_SERVER_PORT": str(self.port),
            "GRADIO_SSR_MODE": "false",
            "HF_HUB_OFFLINE": "1",  # The starter serves.
            "TRANSLATOR_OWNER_KEY": self.key,
            **variables,
        }
        if self.is_zero_gpu:
            service = f"http://127.0.0.1:{self.host.server_port}"
            environment |= {"SPACES_ZERO_GPU": "true", "SPACES_ZERO_DEVICE_API_URL": service}
        log = self.folder / "log.txt"
        with log.open("w") as output:
            options = {"cwd": self.home / "app", "env": environment, "stdout": output, "stderr": output}
            app = subprocess.Popen([self.python, "app.py"], user=USER, **options)
        try:
            self._wait_for(app, log)
            yield
        finally:
            app.kill()
            app.wait()
        check(self.key not in log.read_text() and "étudiante" not in log.read_text(), "The log has no key and no text")

    def _wait_for(self, app: subprocess.Popen, log: Path) -> None:
        deadline = time.monotonic() + 300
        while app.poll() is None and time.monotonic() < deadline:
            with suppress(httpx2.TransportError):
                if "is at http" in log.read_text() and httpx2.get(f"{self.address}health").is_success:
                    return
            time.sleep(0.5)
        sys.exit(f"The app did not start:\n{log.read_text()}")

    @contextmanager
    def in_a_frame(self) -> Iterator[FrameLocator]:
        """To a browser, localhost and 127.0.0.1 are different sites."""
        with sync_playwright() as playwright:
            quiet = ["--disable-background-networking", "--disable-component-update"]
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
            tab.goto(f"http://localhost:{self.host.server_port}/")
            frame = tab.frame_locator("iframe")
            expect(frame.locator("body[data-ready]")).to_be_attached()
            frame.get_by_role("combobox", name="To", exact=True).fill("German")
            tab.keyboard.press("Enter")
            frame.get_by_label("Text to translate").fill(TEXT)
            expect(frame.get_by_role("button", name="Copy recommended")).to_be_enabled()
            yield frame

    def votes(self) -> int:
        asked = {"study": "quick-votes", "part": "votes", "form": "jsonl"}
        reply = httpx2.get(
            f"{self.address}studies/export", params=asked, headers={"Authorization": f"Bearer {self.key}"}
        )
        return reply.raise_for_status().text.count('"tie"')


def fresh_folder(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    os.chown(path, USER, -1)


def check(holds: bool, claim: str) -> None:
    print("ok  " if holds else "FAIL", claim, flush=True)
    if not holds:
        sys.exit(1)


def rehearse(space: Space) -> None:
    lasting = {"TRANSLATOR_LASTING_FOLDER": str(space.bucket)}
    with space.running(), space.in_a_frame() as page:
        check(page.locator("#rating-off").is_visible(), "Without a lasting folder it translates, and rating is off")
    with space.running(**lasting), space.in_a_frame() as page:
        page.get_by_label("Judge blind").check()
        page.get_by_role("button", name="Tie").click()
        expect(page.locator("#results")).to_contain_text("Your vote is stored")
        check(space.votes() == 1, "A vote is cast in a frame of another origin")
    with space.running(**lasting), space.in_a_frame():
        check(space.votes() == 1, "The vote is there after a kill and a wiped disk")
        if space.is_zero_gpu:
            check(any("startup" in path for path in space.host.reports), "It reported its start to ZeroGPU")
        asked = {"q": "Ich habe einen Hund.", "source": "auto", "target": "en"}
        check("dog" in httpx2.post(f"{space.address}translate", json=asked, timeout=120).text, "The API answers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--zero-gpu", action="store_true", help="with its torch, and without our constraints")
    options = parser.parse_args()
    expect.set_options(timeout=120_000)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
        space = Space(folder, is_zero_gpu=options.zero_gpu)
        space.build(options.python)
        rehearse(space)


if __name__ == "__main__":
    main()
