import json
import re
from functools import partial

import pytest

from translator.cli.translate import print_table

DOG = "Ich habe einen Hund."


@pytest.fixture
def run(command, starter):
    return partial(command, TRANSLATOR_HOME=starter.settings.home, TRANSLATOR_MODEL_SOURCE="starter")


def test_a_pipe_gets_the_translation_alone_with_the_file_s_own_line_ends(run, tmp_path):
    (tmp_path / "in.txt").write_bytes(f"\ufeff{DOG}\r\n\r\nIch bin müde.\r\n".encode())
    result = run("translate", "--to", "en", "--input", tmp_path / "in.txt")
    assert result.stdout == "I have a dog.\r\n\r\nI'm tired.\r\n"
    assert "starter model" in result.stderr


def test_both_routes_are_labelled(run):
    lines = run("translate", "--to", "fr", "--route", "both", stdin=DOG.encode()).stdout.splitlines()
    assert lines == [
        "Direct (starter >>fr<<):",
        "J'ai un chien.",
        "",
        "Via English (starter >>en<< → starter >>fr<<):",
        "J'ai un chien.",
    ]


def test_a_terminal_gets_columns(starter, capsys):
    print_table([starter.compare("Ich bin Lehrerin.", "fr"), starter.compare("[12]", "fr")])
    lines = capsys.readouterr().out.splitlines()
    assert any("suis enseignante." in line and "suis enseignant." in line for line in lines)
    assert lines[-1] == "[12]"


def test_lines_give_one_object_each(run):
    text = f"{DOG}\n\nJ'ai un chien et un chat.\n"
    results = map(
        json.loads, run("translate", "--to", "en", "--lines", "--json", stdin=text.encode()).stdout.splitlines()
    )
    assert [(result["source"]["language"], result["text"]) for result in results] == [
        ("de", "I have a dog."),
        (None, ""),
        ("fr", "I have a dog and a cat."),
    ]


def test_a_line_that_cannot_be_served_costs_no_other_line(run):
    italian = "Ieri sera abbiamo mangiato una pizza."
    result = run("translate", "--to", "en", "--lines", f"{DOG}\n{italian}\n{DOG}")
    assert (result.returncode, result.stdout.splitlines()) == (2, ["I have a dog.", italian, "I have a dog."])
    assert "Line 2: No available model translates from Italian" in result.stderr


def test_a_long_file_shows_progress_and_keeps_every_line(run):
    text = "".join(f"- Ich habe {number} Hunde.\n" for number in range(100, 200))
    result = run("translate", "--to", "en", stdin=text.encode())
    assert re.findall(r"(?m)^- .*?(\d+)", result.stdout) == re.findall(r"\d+", text)
    assert "of 100 sentences" in result.stderr


def test_detect(command):
    first, second = map(json.loads, command("detect", "--lines", "--json", f"{DOG}\n4711").stdout.splitlines())
    assert (first["language"], list(first)) == ("de", ["language", "confidence", "alternatives"])
    assert second["language"] is None


def test_route_needs_no_network(command, hub):
    assert json.loads(command("route", "--from", "English", "--to", "zh", "--json").stdout) == {
        "direct": {"steps": [{"model": "Helsinki-NLP/opus-mt-en-zh", "token": ">>cmn_Hans<<"}]},
        "bridged": None,
    }
    assert not hub.requests


def test_languages(command):
    languages = json.loads(command("languages", "--json").stdout)
    assert {"code": "de", "name": "German"} in languages
    assert not {"deu", "cmn", "jap"} & {language["code"] for language in languages}


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["translate", "--to", "xx", DOG], {}, "Unknown language 'xx'"),
        (["translate", "--to", "qu", DOG], {}, "into Quechua"),
        (["translate", DOG], {}, "--to"),
        (["translate", "--to", "fr", "--route", "fast", DOG], {}, "fast"),
        (["translate", "--to", "fr", "--input", "absent.txt"], {}, "absent.txt cannot be read"),
        (["translate", "--to", "fr", "--input", "a.txt", DOG], {}, "not both"),
        (["translate", "--to", "fr"], {"stdin": "müde".encode("cp1252")}, "not UTF-8"),
        (["detect"], {"stdin": b"a" * 50_000_001}, "over 50 MB"),
        (["models", "download"], {}, "Name a model"),
        (["languages"], {"TRANSLATOR_MODEL_SOURCE": "cloud"}, "TRANSLATOR_MODEL_SOURCE is set to 'cloud'"),
        (["languages"], {"TRANSLATOR_MODELS": "absent"}, "TRANSLATOR_MODELS names"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(command, arguments, options, cause):
    result = command(*arguments, **options)
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert cause in line
