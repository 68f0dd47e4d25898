import json
import re
from functools import partial

import pytest

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION, SPANISH, VIA_SPANISH
from translator.cli.comparisons import print_table

DOG = "Ich habe einen Hund."


@pytest.fixture
def run(command, starter):
    return partial(command, TRANSLATOR_HOME=starter.settings.home, TRANSLATOR_MODEL_SOURCE="starter")


@pytest.fixture
def with_learnt(command, learnt):
    return partial(command, TRANSLATOR_HOME=learnt.settings.home, TRANSLATOR_MODELS=learnt.settings.models)


def test_a_pipe_gets_the_translation_alone_with_the_file_s_own_line_ends(with_learnt, tmp_path):
    (tmp_path / "in.txt").write_bytes(f"\ufeff{QUESTION}\r\n\r\n{ANSWER}\r\n".encode())
    result = with_learnt("translate", "--to", "en", "--input", tmp_path / "in.txt")
    assert result.stdout == "{}\r\n\r\n{}\r\n".format(*ENGLISH)


def test_a_file_s_format_follows_its_name_unless_it_is_given(with_learnt, tmp_path):
    (path := tmp_path / "in.MD").write_text(f"{QUESTION}\n\n    {ANSWER}\n", encoding="utf-8")
    by_name, given = (with_learnt("translate", "--to", "en", "-i", path, *more) for more in ((), ("--format", "text")))
    assert by_name.stdout == f"{ENGLISH[0]}\n\n    {ANSWER}\n"
    assert given.stdout == f"{ENGLISH[0]}\n\n    {ENGLISH[1]}\n"


@pytest.mark.parametrize(
    ("via", "heading", "text"),
    [
        ((), "Via English (opus-mt-de-en → opus-mt-en-fr):", BRIDGED[0]),
        (("--via", "es"), "Via Spanish (opus-mt-de-es → opus-mt-es-fr):", VIA_SPANISH[0]),
    ],
)
def test_both_routes_are_labelled(with_learnt, via, heading, text):
    lines = with_learnt("translate", "--to", "fr", "--route", "both", *via, stdin=QUESTION.encode()).stdout.splitlines()
    assert lines == ["Direct (opus-mt-de-fr):", DIRECT[0], "", heading, text]


def test_route_download_evaluate_and_studies_take_a_bridge(command, hub, tiny, tmp_path):
    hub.publish(*map(tiny, ("opus-mt-de-fr", "opus-mt-de-es", "opus-mt-es-fr")))
    pair = "--from", "de", "--to", "fr", "--via", "es"
    assert "opus-mt-de-es → Helsinki-NLP/opus-mt-es-fr" in command("route", *pair).stdout
    assert re.findall("opus-mt-(.*)", command("models", "download", *pair).stdout) == ["de-fr", "de-es", "es-fr"]
    assert "German is the source" in command("models", "download", *pair[:-1], "de").stderr
    (tmp_path / "set.tsv").write_text(f"de\tfr\n{QUESTION}\t{VIA_SPANISH[0]}\n{ANSWER}\t{VIA_SPANISH[1]}\n")
    scored = command("evaluate", "--test", tmp_path / "set.tsv", "--pairs", "de-fr", "--via", "es", "--json")
    assert [(row["route"], row["via"]) for row in json.loads(scored.stdout) if row["chrf"] == 100 and "via" in row] == [
        ("bridged", "es")
    ]
    made = command("study", "create", "bridges", tmp_path / "set.tsv", *pair, "--json")
    assert json.loads(made.stdout)["systems"] == ["direct", "bridged via es"]


def test_a_terminal_gets_columns(learnt, capsys):
    print_table([learnt.compare(ANSWER, "fr", via="es"), learnt.compare("[12]", "fr")])
    lines = capsys.readouterr().out.splitlines()
    (place,) = (place for place, line in enumerate(lines) if DIRECT[1] in line and VIA_SPANISH[1] in line)
    assert (SPANISH[1] in lines[place + 1], lines[-1]) == (True, "[12]")
    assert learnt.compare(ANSWER, "fr", via="es").verdicts[0].reason in "\n".join(lines)


def test_lines_give_one_object_each(run, starter):
    texts = [DOG, "", "J'ai un chien et un chat."]
    printed = run("translate", "--to", "en", "--lines", "--json", stdin="\n".join(texts).encode()).stdout
    assert [(result["source"]["language"], result["text"]) for result in map(json.loads, printed.splitlines())] == [
        (language, starter.translate(text, "en").text) for language, text in zip(("de", None, "fr"), texts, strict=True)
    ]


def test_a_line_that_cannot_be_served_costs_no_other_line(run, starter):
    italian, dog = "Ieri sera abbiamo mangiato una pizza.", starter.translate(DOG, "en").text
    result = run("translate", "--to", "en", "--lines", f"{DOG}\n{italian}\n{DOG}")
    assert (result.returncode, result.stdout.splitlines()) == (2, [dog, italian, dog])
    assert "Line 2: No available model translates from Italian" in result.stderr
    assert "starter model" in result.stderr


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
        (["translate", "--to", "fr", "--via", "es", "--route", "direct", DOG], {}, "has no bridge"),
        (["translate", "--to", "fr", "--route", "fast", DOG], {}, "fast"),
        (["translate", "--to", "fr", "--input", "absent.txt"], {}, "absent.txt cannot be read"),
        (["translate", "--to", "fr", "--input", "a.txt", DOG], {}, "not both"),
        (["translate", "--to", "fr"], {"stdin": b"\x89PNG\r\n\x1a\n\0\0"}, "is no text file"),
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
