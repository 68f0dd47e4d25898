import io
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.files import paragraphs_of, run, word_file
from translator.errors import InputError
from translator.tables.uploads import Upload
from translator.text.terms import Term, places_of
from translator.translation.glossary import Glossary
from translator.translation.glossary_files import read_glossary

DOG = "Ich habe einen großen Hund."


@pytest.mark.parametrize(
    ("language", "terms", "sentence", "found"),
    [
        ("en", ["shelter"], "SHELTERS, and a Shelter.", ["SHELTERS", "Shelter"]),
        ("en", ["organ", "car", "art"], "The organization cares about the cart and the article.", []),
        ("en", ["US", "PC", "import", "use"], "Tell us why the US finds PCs important and useful.", ["US", "PCs"]),
        ("en", ["children's home", "stop"], "Stopping at the children’s home.", ["Stopping", "children’s home"]),
        ("es", ["caso", "puerto"], "La casa tiene puertas en los puertos.", ["puertos"]),
        ("en", ["bank", "bank account"], "Open a <b>bank</b> account at the bank.", ["bank account", "bank"]),
        ("en", ["shelter"], "See https://a.org/shelter or `shelter`.", []),
        ("en", ["follow up", "C++"], "A follow-up in C++.", ["follow-up", "C++"]),
        ("de", ["Haus", "rotes Kreuz"], "Die Häuser des Roten Kreuzes.", ["Häuser", "Roten Kreuzes"]),
        ("ru", ["книга"], "Я читаю книгу.", ["книгу"]),
        ("zh", ["避难所"], "这个避难所很大。", ["避难所"]),
        ("ko", ["학교"], "학교에 갑니다.", ["학교"]),
    ],
)
def test_terms_are_found_in_any_case_and_form_and_across_tags(language, terms, sentence, found):
    glossary = Glossary.of(dict.fromkeys(terms, "mot"))
    assert [own.written for own in glossary.find(sentence, language, "fr")] == found


@given(st.text(max_size=12), st.text(max_size=30))
def test_any_term_and_sentence_can_be_looked_up(term, rest):
    found = Glossary.of({term: "mot"}).find(f"{rest} {term}", "en", "fr")
    assert all(own.written and own.entry.terms["target"] == ("mot",) for own in found)


@pytest.mark.parametrize(
    ("language", "wanted", "text", "is_there", "is_alone"),
    [
        ("de", "Obdach", "des Obdachs", True, True),
        ("de", "Obdach", "Obdachdach", True, False),
        ("de", "Maßnahmen", "die Maßnahme", False, False),
        ("ru", "здание", "у здания", True, True),
        ("ru", "тачка", "моя тачк", False, False),
    ],
)
def test_a_term_may_take_an_ending_but_not_any(language, wanted, text, is_there, is_alone):
    places = (places_of(Term("a", wanted), text, language, in_compounds=allowed) for allowed in (True, False))
    assert list(map(bool, places)) == [is_there, is_alone]


@pytest.mark.parametrize("wanted", ["cheval", "toutou", "Ωμέγα"])
def test_both_routes_have_the_term_in_place_of_their_own_word(starter, wanted):
    plain, result = starter.compare(DOG, "fr", "de"), starter.compare(DOG, "fr", "de", glossary={"hund": wanted})
    for before, after in ((plain.direct, result.direct), (plain.bridged, result.bridged)):
        assert (wanted in before.text, after.text.count(wanted)) == (False, 1)
        assert not any("could not" in warning for warning in after.warnings)
        assert len(after.text.split()) <= len(before.text.split()) + 1
    assert starter.compare(DOG, "fr", "de").direct.text == plain.direct.text


def test_a_term_without_a_translation_stays_as_it_is_written(starter):
    result = starter.compare("Mein Hund heißt <b>Kleine</b> Blume.", "es", "de", glossary={"kleine blume": None})
    for text in (result.direct.text, result.bridged.english, result.bridged.text):
        assert ("Kleine Blume" in re.sub("</?b>", "", text), text.count("b>")) == (True, 2)


def test_a_name_keeps_its_link_and_leaves_the_ordinary_word_and_the_longer_term(starter):
    glossary = {"Red Cross": None, "Apple": None, "Apple store": "boutique"}
    text = starter.translate("Call the Red <a href='x'>Cross</a> about an apple.", "fr", "en", glossary=glossary).text
    assert ("<a href='x'>Red Cross</a>" in text, "apple" in text.lower()) == (True, False)
    text = starter.translate("The Apple store is not at Apple.", "fr", "en", glossary=glossary).text
    assert (text.count("Apple"), "boutique" in text) == (1, True)


def test_a_glossary_that_does_not_occur_changes_no_search(starter, searched):
    starter.compare(DOG, "fr", "de", cache_scope=1)
    plain = sorted(search.source for search in searched)
    searched.clear()
    starter.compare(DOG, "fr", "de", cache_scope=2, glossary={f"Wort{number}": "mot" for number in range(10_000)})
    assert sorted(search.source for search in searched) == plain


def test_a_file_with_a_column_for_each_language_serves_the_bridge_too(starter, command, tmp_path):
    (path := tmp_path / "terms.csv").write_text("Deutsch;English;fr;Notes\nHund;hound;toutou;a remark\n")
    result = starter.compare(DOG, "fr", "de", glossary=path)
    assert ("hound" in result.bridged.english, "toutou" in result.bridged.text) == (True, True)
    assert "no terms from German into Spanish" in starter.compare(DOG, "es", "de", glossary=path).warnings[-1]
    (letter := tmp_path / "a.docx").write_bytes(word_file(run("Ich habe einen großen Hu") + run("nd.", "<w:b/>")))
    command("translate", "--to", "fr", "--glossary", path, "-i", letter, TRANSLATOR_MODEL_SOURCE="starter")
    assert "toutou" in paragraphs_of((tmp_path / "a.fr.docx").read_bytes())[0].text


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def tbx(entry, section):
    def concept(*terms):
        return "".join(f'<{section} xml:lang="{tag}"><tig>{term}</tig></{section}>' for tag, term in terms)

    old = "<term>Bude</term><termNote>deprecatedTerm-admn-sts</termNote>"
    concepts = (
        concept(("en-US", "<term>door</term>"), ("de", old), ("de", "<term>Tür</term>")),
        concept(("en", "<term>Acme</term>"), ("de", "<term>Acme</term>")),
    )
    return "<tbx>" + "".join(f"<{entry}>{own}</{entry}>" for own in concepts) + "</tbx>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "en,de\ndoor,Tür\nAcme,\ndoor,Tor\n"),
        ("a.csv", "door,Tür,en,de\nAcme,Acme,en,de\n"),
        ("a.csv", "en,de,fr\ndoor,Tür,\nAcme,Acme,\nhotel,,hotel\n"),
        ("a.csv", "Our terms\n\nEnglish;German;Do not translate\r\n door ;Tür;\r\nAcme;;x\r\n"),
        ("a.tsv", "door\tTür\nAcme\tAcme\n"),
        ("a.csv", "Term,Translation\ndoor,Tür\nAcme,Acme\n"),
        ("a.xlsx", workbook(["EN", "DE", "fr"], ["door", "Tür", "porte"], ["Acme", "Acme", None])),
        ("a.tbx", tbx("termEntry", "langSet")),
        ("a.tbx", tbx("conceptEntry", "langSec")),
    ],
    ids=range(9),
)
def test_glossary_files(name, content):
    upload = Upload(name, content if isinstance(content, bytes) else content.encode())
    assert read_glossary(upload).pairs("en", "de") == {"door": "Tür", "Acme": ""}


@pytest.mark.parametrize(
    ("glossary", "cause"),
    [("absent.csv", "cannot be read"), ({"a": 1}, "Give a glossary as"), ({"a" * 201: "b"}, "over 200 characters")],
)
def test_a_wrong_glossary_is_refused_by_name(starter, glossary, cause):
    with pytest.raises(InputError, match=cause):
        starter.translate(DOG, "fr", glossary=glossary)


def test_a_table_that_does_not_name_its_languages_is_refused():
    with pytest.raises(InputError, match="Name each column's language"):
        read_glossary(Upload("a.csv", "door,Tür,porte".encode()))
