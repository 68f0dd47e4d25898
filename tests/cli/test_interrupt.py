"""Ctrl-C, while the workers are inside the engine."""

import re
import signal
import threading
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

TEXT = "\n\n".join(f"Meine Schwester hat gestern {number} neue Bücher gekauft." for number in range(2, 900))


@pytest.fixture
def start(process, starter):
    home = starter.settings.home
    return lambda *arguments: process(*arguments, wait=False, TRANSLATOR_HOME=home, TRANSLATOR_MODEL_SOURCE="starter")


def interrupted(process):
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    return process.returncode, re.findall(r"Traceback|terminate called|Aborted", errors.decode())


def test_a_command_exits_with_130(start, tmp_path):
    (tmp_path / "long.txt").write_text(TEXT * 3 + TEXT.replace("Schwester", "Mutter"))
    process = start("translate", "--to", "fr", "--input", tmp_path / "long.txt")
    assert any(b"Translating" in line for line in process.stderr)
    assert interrupted(process) == (130, [])


def test_a_server_exits_with_130(start):
    process = start("serve")
    address = re.search(r"http://\S+", process.stdout.readline().decode())[0]

    def translate(text):
        with (
            suppress(OSError),
            urlopen(f"{address}translate", urlencode({"q": text, "source": "de", "target": "fr"}).encode()),
        ):
            pass

    threading.Thread(target=translate, args=(TEXT,), daemon=True).start()
    translate("Ich habe einen Hund.")
    assert interrupted(process) == (130, [])
