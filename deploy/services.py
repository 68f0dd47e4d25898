"""PostgreSQL, Redis, nginx and replicas on loopback, each in a folder of its own, for the rehearsal and the tests."""

import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx2
import psycopg

_PATIENCE_SECONDS = 120


class MissingProgramError(Exception):
    pass


def find_program(name: str) -> str:
    """Debian keeps servers off an ordinary user's PATH."""
    folders = [
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)),
        os.environ["PATH"],
        "/usr/sbin",
    ]
    if not (found := shutil.which(name, path=os.pathsep.join(folders))):
        raise MissingProgramError(f"{name} is not installed")
    return found


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited in vain for {what}.")
        time.sleep(0.05)


class Service:
    """It runs within a `with` block, and can be stopped and started again there."""

    stop_signal = signal.SIGTERM

    def __init__(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.folder = Path(tempfile.mkdtemp(prefix=f"{type(self).__name__.lower()}-"))
        self.command: list[str] = []
        self.options: dict = {}

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def launch(self) -> None:
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, cwd=self.folder, **self.options)

    def start(self) -> None:
        self.launch()
        self.wait()

    def wait(self) -> None:
        wait_until(lambda: self.process.poll() is not None or self.is_up(), type(self).__name__)
        if self.process.poll() is not None:
            raise RuntimeError(f"{type(self).__name__} did not start:\n{self.log}")

    def stop(self, with_signal: signal.Signals | None = None) -> int:
        self.process.send_signal(with_signal or self.stop_signal)
        return self.process.wait(_PATIENCE_SECONDS)

    def is_up(self) -> bool:
        return self.is_listening()

    def is_listening(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


class Postgres(Service):
    stop_signal = signal.SIGQUIT  # As in a crash: the next start has to recover from the log.

    def __init__(self, *arguments: str) -> None:
        programs = Path(find_program("initdb")).parent
        super().__init__()
        if os.geteuid() == 0:  # It refuses to run as root.
            self.options["user"] = pwd.getpwnam("nobody").pw_uid
            os.chown(self.folder, self.options["user"], -1)
        making = [
            programs / "initdb",
            "--no-sync",
            "-A",
            "trust",
            "-U",
            "translator",
            "-E",
            "UTF8",
            "--locale=C",
            "data",
        ]
        subprocess.run(making, check=True, capture_output=True, cwd=self.folder, **self.options)
        self.command = [str(programs / "postgres"), "-D", "data", "-h", "127.0.0.1", "-k", "", "-p", str(self.port)]
        self.command += arguments

    def url(self, database: str) -> str:
        return f"postgresql://translator@127.0.0.1:{self.port}/{database}"

    def create(self, database: str, options: str = "") -> str:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {database} {options}")
        return self.url(database)

    def is_up(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False


class Redis(Service):
    def __init__(self) -> None:
        program = find_program("redis-server")
        super().__init__()
        self.command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.url = f"redis://127.0.0.1:{self.port}"


class Replica(Service):
    def __init__(self, variables: Mapping[str, object], core: int | None = None) -> None:
        super().__init__()
        self.address = f"http://127.0.0.1:{self.port}/"
        self.command = ["taskset", "--cpu-list", str(core)] * (core is not None)
        self.command += [sys.executable, "-m", "translator", "serve", "--port", str(self.port)]
        self.options["env"] = {**os.environ, **{name: str(value) for name, value in variables.items()}}

    def is_up(self) -> bool:
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{self.address}ready", timeout=30).is_success
        return False


class Nginx(Service):
    """With `nginx.conf` as it is, but for its addresses."""

    def __init__(self, ports: Sequence[int]) -> None:
        program = find_program("nginx")
        super().__init__()
        self.address = f"http://127.0.0.1:{self.port}/"
        site = Path(__file__).with_name("nginx.conf").read_text().replace(":8080", f":{self.port}")
        site = site.replace("listen 0.0.0.0", "listen 127.0.0.1")
        site = re.sub(r" *resolver .*\n", "", site)
        site = re.sub(
            r"server replica:7860 resolve(.*);",
            lambda line: " ".join(f"server 127.0.0.1:{port}{line[1]};" for port in ports),
            site,
        )
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {self.folder};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(site.replace("http {", f"http {{ {paths}", 1))
        self.command = [program, "-p", str(self.folder), "-c", "nginx.conf", "-e", "stderr"]
        self.command += ["-g", "daemon off; pid nginx.pid;"]
