import io
import re

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION
from translator.errors import InputError
from translator.tables.uploads import Upload
from translator.text import checks
from translator.training.alignment import open_readers
from translator.translation.memory import Memory, cleaned
from translator.translation.memory_files import read_memory, write_memory

OURS = "Où est l’arrêt, s’il vous plaît\u202f?"
TMX = f"""<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="de-DE"/><body>
<tu><tuv xml:lang="DE-de"><seg>Wo ist <bpt i="1">&lt;b></bpt>die<ept i="1">&lt;/b></ept>
Bushaltestelle?</seg></tuv><tuv lang="fr_FR"><note>x</note><seg>{OURS}</seg></tuv></tu>
<tu><tuv xml:lang="de"><seg>Hallo <ph>{{0}}</ph>. Danke.</seg></tuv>
<tuv xml:lang="fr"><seg>Salut <ph>{{0}}</ph>. Merci.</seg></tuv></tu>
<tu><tuv xml:lang="de"><seg>Allein.</seg></tuv></tu></body></tmx>"""


def test_a_remembered_sentence_serves_both_routes_is_marked_and_stays_out_of_the_cache(learnt):
    result = learnt.compare(f"{QUESTION}\n{ANSWER}", "fr", "de", memory={f" {QUESTION} ": OURS})
    assert (result.direct.text, result.bridged.text) == (f"{OURS}\n{DIRECT[1]}", f"{OURS}\n{BRIDGED[1]}")
    assert result.bridged.english == "\n".join(ENGLISH)
    assert [own["remembered"] for own in result.to_dict()["direct"]["sentences"]] == [True, False]
    assert (result.verdicts[0].reason, result.direct.sentences[0].confidence) == ("From your memory", 1)
    assert learnt.compare(QUESTION, "fr", "de").direct.text == DIRECT[0]


def test_it_passes_through_the_check(starter):
    result = starter.compare("Ich habe 12 Bücher.", "fr", "de", memory={"Ich habe 12 Bücher.": "J'ai 13 livres."})
    assert (result.text, result.direct.sentences[0].warnings) == ("J'ai 13 livres.", (checks.NUMBERS,))


def test_it_gets_the_markup_of_its_place_and_stays_text(starter):
    memory = {"Ich habe einen Hund und ls.": "J'ai un chien <3 & ls.", "Guten Morgen!": "Bien le bonjour !"}
    page = "<p>Ich habe einen <b>Hund</b> und <code>ls</code>.</p><p><i>Guten Morgen!</i></p>"
    result = starter.compare(page, "fr", "de", format="html", memory=memory)
    for route in (result.direct, result.bridged):
        assert (
            re.sub("</?b>", "", route.text)
            == "<p>J'ai un chien &lt;3 &amp; <code>ls</code>.</p><p><i>Bien le bonjour !</i></p>"
        )
        assert re.search("<b>[^<]*chien[^<]*</b>", route.text)
    lost = starter.compare(
        page, "fr", "de", format="html", memory={"Ich habe einen Hund und ls.": "J'ai un chien et voilà."}
    )
    assert ("<code>ls</code>" in lost.text, lost.direct.sentences[0].warnings) == (True, (checks.MISSING,))


def test_a_word_file_gets_it_with_its_formatting(starter, tmp_path):
    paragraph = (document := docx.Document()).add_paragraph("Ich habe einen ")
    paragraph.add_run("Hund").bold = True
    paragraph.add_run(".")
    document.save(tmp_path / "a.docx")
    saved = starter.translate_file(
        tmp_path / "a.docx", "fr", "de", memory={"Ich habe einen Hund.": "Je possède un chien."}
    )
    (paragraph,) = docx.Document(io.BytesIO(saved.output.read_bytes())).paragraphs
    assert (paragraph.text, [run.text for run in paragraph.runs if run.bold]) == ("Je possède un chien.", ["chien"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.TMX", TMX.encode("utf-16")),
        ("a.tsv", f"{QUESTION}\tAlt.\n\n{QUESTION}\t{OURS}\n".encode()),
        ("b.csv", f'"Ja, bitte.","Oui, merci."\n{QUESTION},"{OURS}"\n'.encode()),
        ("a.csv", f"Meine Sätze\nGerman;French;Note\r\n{QUESTION};{OURS};x\r\n".encode("utf-8-sig")),
    ],
)
def test_files_as_people_have_them(learnt, tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    assert learnt.translate(QUESTION, "fr", "de", memory=path).text == OURS


def test_a_paragraph_serves_by_sentence_and_other_languages_are_named(learnt):
    memory = read_memory(Upload("a.tmx", TMX.encode("utf-16")))
    assert [memory.find(text, "de", "fr") for text in ("Danke.", "Hallo {0}.", "danke.")] == [
        "Merci.",
        "Salut {0}.",
        None,
    ]
    assert memory.find("Merci.", "fr", "de") == "Danke."
    assert "no sentences from German into Spanish" in learnt.compare(QUESTION, "es", "de", memory=memory).warnings[0]


def test_a_sentence_of_its_own_outranks_a_paragraphs_and_uneven_ones_are_not_paired():
    memory = Memory.of({"Go.": "Los.", "Go. Now.": "Geh. Jetzt.", "1. Open it.": "1. Öffnen."})
    assert [memory.find(text, "en", "de") for text in ("Go.", "Now.", "Open it.")] == ["Los.", "Jetzt.", "Öffnen."]
    uneven = Memory.of({"It is late. We go home and sleep.": "Weil es spät ist, gehen wir heim. Gute Nacht."})
    assert uneven.find("It is late.", "en", "de") is None
    scripts = Memory([{"en": "Go.", "zh": "走吧。"}])
    assert [scripts.find("Go.", "en", target) for target in ("zh", "zh-Hant")] == ["走吧。", None]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.tmx", "<tmx><body>", "a.tmx"), ("a.tmx", "<tmx/>", "no sentence"), ("a.tsv", "a\tb\tc\n", "language")],
)
def test_a_bad_file_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_memory(Upload(name, content.encode()))


TEXTS = st.text("aä =+-\"',;<&\t\n你", min_size=1, max_size=8).map(cleaned).filter(bool)


@given(
    st.lists(st.fixed_dictionaries({"de": TEXTS, "fr": TEXTS}), min_size=1, max_size=4),
    st.sampled_from([".tmx", ".tsv"]),
)
def test_what_is_exported_is_imported_unchanged(units, suffix):
    written = write_memory(Memory(units), suffix)
    assert read_memory(Upload(f"a{suffix}", written)).units == units
    assert suffix == ".tmx" or not re.search(r'(?m)(?:^|\t)"?[=+-]', written.decode())


def test_the_command_uses_it_and_converts_it_into_what_training_reads(command, tmp_path):
    (tmx := tmp_path / "a.tmx").write_text(TMX, encoding="utf-16")
    (table := tmp_path / "b.csv").write_text(
        'de,fr\n"- Er sagt ""ja"".",Faux.\n"- Er sagt ""ja"".","- Il dit ""oui""."\n'
    )
    assert (
        command("translate", "--to", "fr", "--memory", tmx, QUESTION, TRANSLATOR_MODEL_SOURCE="starter").stdout
        == f"{OURS}\n"
    )
    tsv = tmp_path / "memory.tsv"
    assert command("memory", tmx, table, "--output", tsv).returncode == 0
    (reader,) = open_readers([tsv], {"de", "fr"}, (), ())
    assert (reader.languages, list(reader)[::2]) == (
        ["de", "fr"],
        [[QUESTION, OURS], ['- Er sagt "ja".', '- Il dit "oui".']],
    )
