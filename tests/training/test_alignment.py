import gzip
import json
import tempfile
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translator.errors import InputError
from translator.training.alignment import align, open_readers, sentences_of
from translator.training.corpus_files import pair_in_name

KNOWN = {"en", "de", "fr", "cs", "es", "ru", "pt", "id", "nb", "ne", "zh", "to", "br", "tw", "all", "my", "kab"}
GERMAN = 'Yes.\tJa.\n"No," he said.\t"Nein", sagte er.\nNULL\t\\N\n'
FRENCH = 'Yes.\tOui.\nYes.\tSi.\nyes.\toui.\n"No," he said.\tNon, dit-il.\n'
EXPECTED = {"de-en": 3, "de-fr": 3, "en-fr": 4}


def run(folder, files, languages=(), columns=(), **options):
    for name, content in files.items():
        content = content if isinstance(content, bytes) else content.encode()
        (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return align(open_readers([folder / name for name in files], KNOWN, languages, columns), folder / "out", **options)


def written(folder, pair):
    path = folder / "out" / f"{pair}.tsv"
    return sorted(tuple(line.split("\t")) for line in path.read_text().split("\n")[:-1]) if path.exists() else []


def column(text, index):
    return "".join(line.split("\t")[index] + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "german",
    [
        {"en-de.tsv": GERMAN},
        {"news.eng_deu.TSV.gz": "\ufeff" + GERMAN.replace("\n", "\t\r\n\r\n") + GERMAN},
        {"tatoeba-en-de.txt": "source\ttarget\n" + GERMAN.replace("\n", "\r\r\n")},
        {"en-de.tsv": GERMAN.replace("\n", "\r")},
        {"mine.tsv": "My corpus\n\nEnglish\tGerman\n" + GERMAN},
        {
            "mine.tsv": "id\tDE\tnote\tEN\n"
            + "".join(f"1\t{b}\t\t{a}\n" for a, b in (r.split("\t") for r in GERMAN.splitlines()))
        },
        {"en-de.tsv": 'Yes.\tJa.\n"""No,"" he said."\t"""Nein"", sagte er."\nNULL\t\\N\n'},
        {"corpus.de-en.de": column(GERMAN, 1), "corpus.de-en.en.gz": column(GERMAN, 0) + "\n"},
        {"mine.csv": 'en;de\nYes.;Ja.\n"""No,"" he said.";"""Nein"", sagte er."\nNULL;\\N\n'},
        {"test-src.en": column(GERMAN, 0), "test-ref.de": column(GERMAN, 1)},
        {"mine.tsv": "No\tEnglish\tGerman\n" + "".join(f"7\t{row}\n" for row in GERMAN.splitlines())},
        {"en-de.tsv": "Yes.\tJa.\n" * 3_000 + '"""No,"" he said."\t"""Nein"", sagte er."\nNULL\t\\N\n'},
        {"train_en.txt": column(GERMAN, 0), "train_de.txt": column(GERMAN, 1)},
    ],
)
def test_a_corpus_reads_the_same_however_it_was_saved(tmp_path, german):
    result = run(tmp_path, {**german, "en-fr.tsv": FRENCH})
    assert (result.pairs, result.ways) == (EXPECTED, {2: 2, 3: 2})
    assert written(tmp_path, "de-fr") == [('"Nein", sagte er.', "Non, dit-il."), ("Ja.", "Oui."), ("Ja.", "Si.")]
    assert ("\\N", "NULL") in written(tmp_path, "de-en")
    assert [file.malformed for file in result.files] == [0, 0]


def test_languages_can_be_named_and_the_shared_one_need_not_be_english(tmp_path):
    assert run(tmp_path, {"a.txt": "Yes.\tJa.\tCC-BY\n"}, ["en", "de"], [1, 2]).pairs == {"de-en": 1}
    assert run(tmp_path, {"a.txt": "Yes.\n", "b.txt": "Sim.\n"}, ["en", "pt-BR"]).pairs == {"en-pt-BR": 1}
    result = run(tmp_path, {"de-fr.tsv": "Ja.\tOui.\n", "cs-de.tsv": "Ano.\tJa.\n"})
    assert (result.shared, written(tmp_path, "cs-fr")) == ("de", [("Ano.", "Oui.")])
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "alignment.json",
        "cs-de.tsv",
        "cs-fr.tsv",
        "de-fr.tsv",
    ]


@pytest.mark.parametrize(
    ("name", "pair"),
    [
        ("en-de-all.tsv", "en de"), ("en_de_train.tsv", "en de"), ("en-to-de.tsv", "en de"),
        ("ted-EN-DE.tsv", "en de"),
        ("en-pt_br.tsv", "en pt-BR"), ("pt-BR-en.tsv", "pt-BR en"), ("en-zh_tw.tsv", "en zh-TW"),
        ("en-to.tsv", "en to"),
        ("europarl-v10.de-en.tsv", "de en"), ("en-kab.tsv", "en kab"), ("my-set.tsv", ""), ("my-en-de.tsv", ""),
    ],
)  # fmt: skip
def test_the_languages_in_a_name(name, pair):
    assert pair_in_name(name, KNOWN) == tuple(pair.split())


def test_given_languages_never_overrule_a_name_or_a_header(tmp_path):
    for files in ({"en-fr.tsv": FRENCH}, {"corpus.de": "Ja.", "corpus.en": "Yes."}):
        with pytest.raises(InputError, match="but the languages given are en, de"):
            run(tmp_path, files, ["en", "de"])
    run(tmp_path, {"mine.tsv": "de\ten\nJa.\tYes.\n"}, ["en", "de"])
    assert written(tmp_path, "de-en") == [("Ja.", "Yes.")]


def test_an_opus_folder_in_an_oddly_named_place(tmp_path):
    (folder := tmp_path / "lr=0.1 [a] it's").mkdir()
    for ending, text in {"de": "Ja.", "en": "Yes.", "xml": "<x/>", "ids": "1\t2", "scores": "1.1"}.items():
        (folder / f"Tatoeba.de-en.{ending}").write_text(text)
    assert align(open_readers([folder], KNOWN), folder / "out").pairs == {"de-en": 1}


def test_an_open_quotation_swallows_no_rows(tmp_path):
    text = '"Yes, sir."\t"Ja, Herr."\n"Go.\tGeh.\nNo.\tNein.\nNow."\tJetzt.\n'
    assert run(tmp_path, {"en-de.tsv": text}).pairs == {"de-en": 4}


def test_sentences_to_exclude_come_from_any_table_or_are_refused(tmp_path):
    (tmp_path / "tests/deep").mkdir(parents=True)
    (tmp_path / "tests/deep/a.csv").write_text("source;reference\nMu\u0308de, ja.;x")
    excluded = list(sentences_of([tmp_path / "tests"], KNOWN))
    assert run(tmp_path, {"en-de.tsv": GERMAN + "Tired.\tMüde, ja."}, excluded=excluded).excluded == 1
    (tmp_path / "tests/a.sgm").write_text("<seg>Ja.</seg>")
    with pytest.raises(InputError, match=r"a\.sgm is of a kind that cannot be read"):
        list(sentences_of([tmp_path / "tests"], KNOWN))


def test_a_first_pair_that_looks_like_a_header_is_kept(tmp_path):
    assert run(tmp_path, {"en-cs.tsv": "No\tNe\nYes\tAno\n"}).pairs == {"cs-en": 2}


corpus = st.lists(st.tuples(st.sampled_from(["a", "A", "b", "c'"]), st.sampled_from(["x", "y", "z z"])), min_size=1)


@settings(max_examples=10)
@given(st.fixed_dictionaries(dict.fromkeys(["cs", "de", "fr"], corpus)))
def test_the_join_is_every_distinct_pair_with_the_same_english(corpora):
    with tempfile.TemporaryDirectory() as name:
        run(Path(name), {f"en-{code}.tsv": "\n".join(map("\t".join, rows)) for code, rows in corpora.items()})
        for one, other in combinations(sorted(corpora), 2):
            expected = {(a, b) for english, a in corpora[one] for twin, b in corpora[other] if english == twin}
            assert written(Path(name), f"{one}-{other}") == sorted(expected)


def test_a_sentence_with_thousands_of_translations_is_capped_and_named(tmp_path):
    many = "".join(f"Yes.\t{'Ja' * (1 + n % 7)} {n}\n" for n in range(3_000))
    result = run(tmp_path, {"en-de.tsv": many + "No.\tNein.\n", "en-fr.tsv": many + "No.\tNon.\n"})
    assert result.pairs == {"de-en": 3_001, "de-fr": 50 * 50 + 1, "en-fr": 3_001}
    assert [(c.sentence, c.language, c.translations) for c in result.most_capped] == [
        ("Yes.", "de", 3_000),
        ("Yes.", "fr", 3_000),
    ]


def test_excluded_sentences_go_from_either_side_whatever_their_case_and_punctuation(tmp_path):
    (tmp_path / "test.tsv").write_text("de\tfr\nNEIN sagte er\tsi !\n")
    result = run(
        tmp_path,
        {"en-de.tsv": GERMAN, "en-fr.tsv": FRENCH},
        excluded=list(sentences_of([tmp_path / "test.tsv"], KNOWN)),
    )
    assert (result.excluded, written(tmp_path, "de-fr")) == (2, [("Ja.", "Oui.")])


def test_malformed_rows_are_counted_and_shown(tmp_path):
    sound = GERMAN.replace("Ja.", "Ja — größere Türen.").encode()
    (file,) = run(tmp_path, {"en-de.tsv": sound * 2 + b"alone\na\tb\tc\n\tleer\nHi\tGr\xfc\xdfe\n"}).files
    assert (file.rows, file.malformed) == (6, 4)
    assert [example.split(": ")[:2] for example in file.examples] == [
        ["line 7", "1 column(s) instead of 2"], ["line 8", "3 column(s) instead of 2"],
        ["line 9", "an empty side"], ["line 10", "not UTF-8 text"],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.en": "1\n2\n3\n", "a.de": "1\n2\n"}, r"a\.de ends before line 3, and .*a\.en has 3 lines"),
        ({"a.en": "1\n"}, "aligned with too"),
        ({"deu.txt": GERMAN, "fra.txt": GERMAN}, "Name it like en-de.tsv"),
        ({"corpus.tsv": GERMAN}, "Name it like en-de.tsv"),
        ({"en-de.tsv": "en\tfr\n" + FRENCH}, "disagree"),
        ({"en-de.tsv": "Yes.,Ja.\n"}, "0 usable rows and 1 malformed"),
        ({"en-de.tsv": ""}, r"en-de\.tsv is empty"),
        ({"a.tsv": "en\tde\n"}, "has no sentences"),
        ({"en-de.tsv": b"\x89PNG\r\n\x1a\n\0\0"}, "must be text"),
    ],
)
def test_a_refused_corpus_leaves_the_earlier_output(tmp_path, files, cause):
    run(tmp_path, {"en-fr.tsv": FRENCH})
    with pytest.raises(InputError, match=cause):
        run(tmp_path, files)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["alignment.json", "en-fr.tsv"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_corpus_is_read_in_its_own_encoding(tmp_path, encoding):
    rows = "The door is too big for us.\tDie Tür ist zu groß für uns.\nI am tired.\tIch bin müde.\n"
    run(tmp_path, {"en-de.tsv": rows.encode(encoding)})
    assert written(tmp_path, "de-en")[0][0] == "Die Tür ist zu groß für uns."


def test_no_file_of_the_user_is_overwritten(tmp_path):
    run(tmp_path, {"en-fr.tsv": FRENCH, "en-de.tsv": "Other.\tAnderes.\n"})
    for name in ("de-fr.tsv", "en-fr.tsv"):
        (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(InputError, match="not from an earlier alignment"):
        run(tmp_path, {"en-fr.tsv": FRENCH})
    run(tmp_path, {"en-de.tsv": GERMAN})
    assert [(tmp_path / "out" / name).read_text() for name in ("de-fr.tsv", "en-fr.tsv")] == ["mine", "mine"]


def test_tatoeba_gives_the_known_counts(command, test_data, tmp_path):
    done = command("align", test_data / "corpora/train/tatoeba", "--output", tmp_path / "out", "--json")
    result = json.loads(done.stdout)
    assert {pair: count for pair, count in result["pairs"].items() if "en" not in pair} == {
        "cs-de": 7_541, "cs-es": 6_235, "cs-fr": 7_412, "cs-ru": 1_588, "de-es": 77_085,
        "de-fr": 94_393, "de-ru": 16_326, "es-fr": 73_909, "es-ru": 11_417, "fr-ru": 17_127,
    }  # fmt: skip
    assert result["capped"] == 0
