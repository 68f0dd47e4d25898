import json
import os
import re
import shutil
import subprocess
from html import escape

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.support.files import PHRASES, read, shout, translated
from translator.errors import InputError

HEADER = '#, fuzzy\nmsgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=CHARSET\\n"\n'
TEMPLATE = (
    HEADER
    + r"""
#: a.c:1
#, c-format
msgctxt "menu"
msgid "copy %s to %s\n"
msgstr ""

#, python-format
msgid "%(count)d file"
msgid_plural "%(count)d files"
msgstr[0] ""
msgstr[1] ""

#~ msgid "gone"
#~ msgstr "weg"
"""
)
RUSSIAN = {"21 files": "21 файл", "23 files": "23 файла", "25 files": "25 файлов"}


def entries(catalogue):
    return [entry for entry in polib.pofile(catalogue) if not entry.obsolete]


def test_a_template_becomes_a_catalogue_with_the_targets_plural_forms_marked_for_review():
    output = translated("a.pot", TEMPLATE, RUSSIAN, "ru")
    copy, files = entries(output)
    assert list(files.msgstr_plural.values()) == ["%(count)d файл", "%(count)d файла", "%(count)d файлов"]
    assert (copy.msgctxt, copy.flags, files.fuzzy) == ("menu", ["fuzzy", "c-format"], True)
    assert polib.pofile(output).metadata["Language"] == "ru"
    assert output.endswith('#~ msgid "gone"\n#~ msgstr "weg"\n')


@pytest.mark.parametrize(("target", "forms"), [("ja", 1), ("fr", 2), ("pt-BR", 2), ("cs", 3), ("ar", 6)])
def test_msgfmt_accepts_it(target, forms, tmp_path):
    if not shutil.which("msgfmt"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no msgfmt on the PATH")
    output = translated("a.pot", TEMPLATE, lambda text: f"é {shout(text)}", target)
    assert len(entries(output)[1].msgstr_plural) == forms
    command = ["msgfmt", "--check", "--use-fuzzy", "--statistics", "-o", tmp_path / "a.mo", "-"]
    assert b"2 fuzzy" in subprocess.run(command, input=output.encode(), capture_output=True, check=True).stderr


def test_a_plural_whose_sample_number_is_spelt_out_keeps_its_placeholder():
    words = {"1 file": "eine Datei", "%(count)d file": "%(count)d Datei", "25 files": "25 Dateien"}
    assert list(entries(translated("a.pot", TEMPLATE, words, "de"))[1].msgstr_plural.values()) == [
        "%(count)d Datei",
        "%(count)d Dateien",
    ]


@pytest.mark.parametrize(
    ("flag", "translation", "written"),
    [
        ("c", "nach %2$s von %1$s", "nach %2$s von %1$s"),
        ("c", "von %1$s nach %2$s", "von %s nach %s"),
        ("python", "nach %2$s von %1$s", ""),
        ("c", "von %1$s", ""),
        ("c", "5 % von %1$s nach %2$s", ""),
    ],
)
def test_placeholders_keep_their_meaning_or_the_entry_stays_empty(flag, translation, written):
    source = f'{HEADER}\n#, {flag}-format\nmsgid "from %s to %s"\nmsgstr ""\n'
    (entry,) = entries(translated("a.po", source, lambda _: translation, "de"))
    assert (entry.msgstr, entry.fuzzy) == (written, bool(written))


def test_translations_are_kept_byte_for_byte_unless_they_are_in_another_language():
    head = 'msgid ""\r\nmsgstr "Language: cs_CZ\\nContent-Type: text/plain; charset=UTF-8\\n'
    head += 'Plural-Forms: nplurals=1; plural=0;"'
    kept = '\r\n\r\nmsgid  ""\r\n"yes"\r\nmsgstr "a" "no"\r\n\r\n'
    source = head + kept + 'msgid "no"\r\nmsgstr ""'
    assert translated("a.po", source, target="cs") == head + kept + '#, fuzzy\r\nmsgid "no"\r\nmsgstr "NO"'
    assert [entry.msgstr for entry in entries(translated("a.po", source, target="de"))] == ["YES", "NO"]
    assert "are Czech" in read("a.po", source, "de").notes[0]


@given(st.lists(st.tuples(PHRASES, PHRASES | st.just("")), min_size=1, max_size=4, unique_by=lambda pair: pair[0]))
def test_the_identity_fills_each_gap_with_its_source(pairs):
    catalogue = polib.POFile()
    catalogue.extend(polib.POEntry(msgid=f'{source} "a\\b"\n', msgstr=text) for source, text in pairs)
    filled = entries(translated("a.po", str(catalogue), str))
    assert [(e.msgid, e.msgstr, e.fuzzy) for e in filled] == [
        (e.msgid, e.msgstr or e.msgid, not e.msgstr) for e in catalogue
    ]


def xliff(units, version="1.2", target="de"):
    if version == "1.2":
        file = f'<file source-language="en-US" target-language="{target}"><body>{units}</body></file>'
        return f'<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">{file}</xliff>'
    languages = f'srcLang="en" trgLang="{target}"'
    return f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" {languages}>{units}</xliff>'


def test_xliff_1_fills_what_is_missing_and_keeps_the_rest():
    done = "<trans-unit id='1'><source>yes</source><target state='final'>ja</target></trans-unit><!-- a note -->"
    done += '<group translate="no"><trans-unit id="2"><source>Acme Corp</source></trans-unit></group>'
    unit = '<trans-unit id="3"><source>a <g id="b">bold</g> <ph id="c">&lt;br&gt;</ph></source>{}</trans-unit>'
    target = '<target state="needs-review-translation" state-qualifier="mt-suggestion">'
    target += 'A <g id="b">BOLD</g> <ph id="c">&lt;br&gt;</ph></target>'
    for old in ("", '<target state="new"/>'):
        assert translated("a.xlf", xliff(done + unit.format(old)), target="de") == xliff(done + unit.format(target))
    file = read("a.xlf", xliff(done), "de")
    assert (file.language, file.notes) == ("en", ["Left untranslated, as the file asks: “Acme Corp”."])


def test_xliff_2_marks_the_segment():
    source = xliff('<unit><segment><source><pc id="1">yes</pc></source></segment></unit>', "2.0", "")
    root = etree.fromstring(translated("a.xlf", source, target="fr"))
    segment = root.find(".//{*}segment")
    assert (root.get("trgLang"), segment.get("state"), segment.find("{*}target/{*}pc").text) == ("fr", "initial", "YES")


def test_angulars_plurals_are_translated_with_their_inline_elements():
    source = xliff('<trans-unit><source>{N, plural, =0 {none} other {<x id="I"/> cats}}</source></trans-unit>')
    wanted = '>{N, plural, =0 {NONE} one {<x id="I"/> CATS} other {<x id="I"/> CATS}}</target>'
    assert wanted in translated("a.xlf", source, target="de")


def test_a_catalogue_without_a_language_gets_the_targets_plural_rule_and_a_true_charset():
    head = 'msgid ""\nmsgstr "Language: \\nPlural-Forms: nplurals=2; plural=(n != 1);\\n"\n\n'
    output = translated("a.po", f'{head}msgid "the café is naïve"\nmsgstr ""\n'.encode("cp1252"), target="ru").decode()
    assert all(part in output for part in ("nplurals=3", "charset=UTF-8", "CAFÉ"))


def test_symfony_plurals_get_the_targets_number_of_forms():
    source = xliff("<trans-unit><source>{{ n }} file|{{ n }} files</source></trans-unit>", target="ru")
    assert ">{{ n }} файл|{{ n }} файла|{{ n }} файлов<" in translated("a.xlf", source, RUSSIAN, "ru")


@given(st.lists(PHRASES.map(escape), min_size=1, max_size=3))
def test_the_identity_copies_each_source_and_changes_nothing_else(texts):
    source = xliff("".join(f'<trans-unit>\n <source>{t} <x id="1"/></source></trans-unit>' for t in texts))
    output = translated("a.xlf", source, str)
    assert re.sub("\n <target.*?</target>", "", output) == source
    assert re.findall("<target.*?>(.*?)</target>", output) == re.findall("<source>(.*?)</source>", source)


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        (
            {"a": {"hello": "hi {name}"}, "n": [1.50, "word", None]},
            {"a": {"hello": "HI {name}"}, "n": [1.5, "WORD", None]},
        ),
        (
            {"@@locale": "en", "a": "yes", "@a": {"description": "a note"}},
            {"@@locale": "ru", "a": "YES", "@a": {"description": "a note"}},
        ),
        ({"a": {"message": "yes", "description": "a note"}}, {"a": {"message": "YES", "description": "a note"}}),
        ({"a": "none | one | see @:b.c"}, {"a": "NONE | ONE | SEE @:b.c"}),
        (
            {"f_one": "{{count}} file", "f_other": "{{count}} files"},
            {
                "f_one": "{{count}} файл",
                "f_few": "{{count}} файла",
                "f_many": "{{count}} файлов",
                "f_other": "{{count}} FILES",
            },
        ),
        (
            {"a": "{n, plural, =0 {none} one {# file} other {# files}}"},
            {"a": "{n, plural, =0 {NONE} one {# файл} few {# файла} many {# файлов} other {# FILES}}"},
        ),
        ({"a": "{g, select, m {} other {her book}}"}, {"a": "{g, select, m {} other {HER BOOK}}"}),
        ({"a": "no. #1 has {n, plural, other {# cats}}"}, {"a": "NO. #1 HAS {n, plural, other {# CATS}}"}),
        ({"a": "{n, plural, offset:1 other {you and #}}"}, {"a": "{n, plural, offset:1 other {YOU AND #}}"}),
        ({"one": "step one", "other": "whatever"}, {"one": "STEP ONE", "other": "WHATEVER"}),
        (
            {"a": "dd/MM/yyyy", "b": "MMMM Do, h:mm a", "c": "add"},
            {"a": "dd/MM/yyyy", "b": "MMMM Do, h:mm a", "c": "ADD"},
        ),
        ({"a": "ask {g, select, f {her} other {them}}"}, {"a": "{g, select, f {ASK HER} other {ASK THEM}}"}),
    ],
)
def test_json_messages(source, wanted):
    output = translated("a.json", json.dumps(source, indent=2), lambda text: RUSSIAN.get(text, shout(text)), "ru")
    assert output == json.dumps(wanted, indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    ("source", "translation", "written"),
    [("the {item}", "l'{item}", "l’{item}"), ("the {item}", "das {Ding}", "the {item}"), ("a or b", "a | b", "a or b")],
)
def test_a_translation_cannot_break_a_messages_syntax(source, translation, written):
    assert json.loads(translated("a.json", json.dumps([source]), lambda _: translation, "fr")) == [written]


VALUES = st.recursive(
    PHRASES | st.integers() | st.text(max_size=5) | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(VALUES, st.booleans(), st.sampled_from([None, 1, "\t"]))
def test_json_survives_the_identity_byte_for_byte(value, is_ascii, indent):
    source = json.dumps({"key": value}, ensure_ascii=is_ascii, indent=indent)
    assert translated("a.json", source, str) == source


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.po", 'msgid "a"\nmsgstr ""\n\nmsgid "b\n', "entry at line 4"),
        ("a.json", '{\n"a": 1,}', "not valid JSON.*line 2"),
        ("a.xlf", "<xliff>\n<a></xliff>", "not well-formed at line 2"),
        ("a.xlf", "<tmx/>", "no XLIFF"),
    ],
)
def test_a_damaged_file_is_refused_with_the_line(name, content, cause):
    with pytest.raises(InputError, match=f"{name} .*{cause}"):
        read(name, content)
