import csv
import gzip
import io
import json
import tarfile
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

import pytest

from translator.errors import InputError
from translator.evaluation.assessments import assessed, check_outcomes, quality
from translator.evaluation.files.exporting import write_votes
from translator.evaluation.files.imports import read_judgements
from translator.evaluation.files.reports import write_report
from translator.evaluation.records import Assessment, Contents, Crowd, Design, Item, Span, Study, Vote

HEADER = "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\n"
ROWS = (
    'x\td\t2\t10\tkim\t"Go home.\t😀 <v>Geh</v> heim.\tStyle/Awkward\tMinor\n'
    'x\td\t2\t10\tkim\t"Go <v>home</v>.\t😀 Geh heim.\tAccuracy/Omission\tCritical\n'
    'x\td\t2\t10\tkim\t"Go home.\t😀 Geh <v>hiem</v>.\tFound\tHOTW-test\n'
    'x\td\t2\t10\tlee\t"Go home.\t 😀  Geh <v>heim.\tOther\tneutral\n'
    'x\td\t2\t10\tlee\t"Go home.\t😀 Geh heim.\tNon-translation!\tMajor\n'
    "x\td\t1\t9\tkim\tYes.\tJa.\tNo-error\tNo-error\n"
)
MARKS = (
    '"[{""start_i"":2,""end_i"":2,""severity"":""undecided""},'
    '{""start_i"":""missing"",""end_i"":""missing"",""severity"":""major"",""error_type"":null}]"'
)
ESA = (
    "u,ende-tutorial1,1000001,TGT,eng,ces,0,ende-tutorial1,False,[],1,1\n"
    f"u,x,7,TGT,eng,ces,80,test-en-news_a_b,False,{MARKS},1,100.5\n"
    "u,x,7,TGT,eng,ces,50,test-en-news_a_b,False,[],1,99\n"
    "u,x,7,BAD,eng,ces,10,test-en-news_a_b#bad,False,[],1,200\n"
    "u,x,7,TGT,eng,ces,1,test-en-news_a_b#dup#dup,False,[],1,300\n"
    "u,x,8,BAD,eng,ces,1,test-en-news_c#incomplete#bad,False,[],1,300\n"
    "u,x,0,TGT,eng,ces,1,canary,False,[],1,300\n"
    "v,x,7,TGT,eng,jpn,60,test-en-news_a_b,False,[],1,300\n"
)


def imported(text, file_name="mqm_ende.tsv", pair=None):
    return read_judgements("study", file_name, io.BytesIO(text.encode() if isinstance(text, str) else text), pair)


def exported(contents, form, pair=None):
    return "".join(write_votes(contents, form, pair))


def campaign(protocol):
    """Side by side, so that Kim meets x twice. Another rater has the same name."""
    texts = {"x": "Un\tdeux\r\n😀 <v> trois", "y": '"Oui', "=z": ""}
    item = Item("de-fr-1", "de", "fr", "Eins\nzwei", "", texts, "=talk", {"domain": "news"})
    spans = Span(9, 10, "major", "Other"), Span(None, None, "minor")
    spans += (Span(5, 9, "minor", "Accuracy/Omission", True),) * (protocol == "mqm")

    def vote(rater, a, b, score, **more):
        given = Assessment(spans * (a == "x"), score if protocol == "esa" else None)
        more["assessment_b"] = replace(given, spans=()) if b else None
        return Vote(f"{rater}{score}", item.key, rater, "=Kim", a, b, "", assessment_a=given, **more)

    votes = [
        vote("1", "x", "y", 70.5, comment="@SUM(1)\nline", seconds=3, time="2025-01-02T03:04:05+00:00"),
        vote("1", "x", "=z", 60),
        vote("2", "y", "", 0),
        vote("2", "y", "", 99, kind="repeat"),
        vote("2", "y", "", 5, kind="check", damaged_side="a", damaged_text="Non"),
    ]
    design = Design(protocol=protocol, side_by_side=True, crowd=Crowd(completion_code="C1"))
    return Contents(Study("study", "own", design), [item], votes)


def test_mqm_rows_become_one_rating_for_each_rater_and_output():
    contents = imported(HEADER + ROWS)
    assert [(item.pair, item.document, item.source, item.outputs) for item in contents.items] == [
        ("en-de", "d", "Yes.", {"x": "Ja."}),
        ("en-de", "d", '"Go home.', {"x": "😀 Geh heim."}),
    ]
    assert [vote.assessment_a.spans for vote in contents.votes] == [
        (Span(2, 5, "minor", "Style/Awkward"), Span(4, 8, "critical", "Accuracy/Omission", in_source=True)),
        (Span(6, 11, "neutral", "Other"), Span(None, None, "major", "Non-translation!")),
        (),
    ]


def test_mqm_is_read_in_each_form_that_google_publishes():
    content, packed = (HEADER + ROWS).encode(), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        (member := tarfile.TarInfo("ratings.tsv")).size = len(content)
        archive.addfile(member, io.BytesIO(content))
    later = HEADER.replace("doc_id\tseg_id", "docSegId\tglobalSegId").replace("\n", "\tmetadata\t# Documentation\n")
    with_metadata = ROWS.replace("\n", '\t{"a": "b"}\n')
    turned = "".join("\t".join(line.split("\t")[::-1]) + "\r\n" for line in (HEADER + ROWS).splitlines())
    for found in (
        imported(later + with_metadata),
        imported(with_metadata),
        imported(turned, "ted.tsv", "English-German"),
        imported(gzip.compress(content), "mqm-test.en-de.tsv.gz"),
        imported(packed.getvalue(), "mqm_ende.tsv.tar.gz"),
    ):
        assert found.votes == imported(content).votes


def test_appraise_keeps_the_last_rating_and_the_checks_and_no_fillers():
    contents = imported(ESA, "wave.csv")
    assert [(item.pair, item.document, item.columns) for item in contents.items] == [
        (pair, "test-en-news_a_b", {"domain": "news"}) for pair in ("en-cs", "en-ja")
    ]
    assert [(vote.kind, vote.assessment_a) for vote in contents.votes] == [
        ("first", Assessment((Span(2, 3, "neutral"), Span(None, None, "major")), 80)),
        ("check", Assessment((), 10)),
        ("first", Assessment((), 60)),
    ]
    assert check_outcomes(contents.votes[:2]) == [True]
    assert imported(ESA, "wave.csv", "en-ja").votes == contents.votes[2:]


@pytest.mark.parametrize(
    ("text", "later"), [(HEADER + ROWS, "y\td\t1\t9\tkim\tYes.\tJo.\t\t\n"), (ESA, "w" + ESA[-52:])]
)
def test_a_second_wave_adds_only_what_is_new(store, text, later):
    assert [store.add(imported(file)).added for file in (text, text, text + later)] == [3, 0, 1]


@pytest.mark.parametrize(("protocol", "form"), [("mqm", "mqm"), ("esa", "appraise")])
def test_a_foreign_export_keeps_each_first_rating_apart_with_its_score_and_spans(protocol, form):
    def firsts(contents):
        return [(own.system, own.assessment) for own in assessed(contents.votes) if own.vote.kind == "first"]

    text = exported(contents := campaign(protocol), form)
    back = imported(text, "de-fr.txt")
    assert firsts(back) == firsts(contents)
    rows = [line.split("\t") for line in text.splitlines()] if form == "mqm" else list(csv.reader(text.splitlines()))
    assert len({len(row) for row in rows}) == 1
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)
    if form == "appraise":
        assert (back.items[0].columns, back.votes[-1].kind) == ({"domain": "news"}, "check")
        assert (rows[0][4:6], json.loads(rows[0][9])[0]["end_i"]) == (["deu", "fra"], 9)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_our_export_loses_nothing_of_a_campaign_or_an_import(form):
    for contents in (campaign("esa"), campaign("mqm"), imported(HEADER + ROWS), imported(ESA)):
        back = imported(exported(contents, form))
        assert replace(back, items=sorted(back.items, key=lambda item: item.key)) == contents


def test_only_a_study_that_needs_it_is_written_as_format_2():
    item = Item("k", "de", "fr", "Ja", outputs={"x": "Oui", "y": "Si"})
    plain = Contents(Study("study", "own"), [item], [Vote("1", "k", "r", "r", "x", "y", "a")])
    study, vote = map(json.loads, write_votes(plain, "jsonl"))
    assert list(study["details"]["design"]) == ["per_rater", "overlap", "repeats", "checks", "instructions"]
    assert (vote["format"], list(vote)[-1]) == (1, "screen")
    in_documents = replace(plain, items=[replace(item, document="d")])
    assert imported(exported(in_documents, "csv")) == in_documents
    assert '"format": 2' in exported(in_documents, "jsonl")


def test_an_export_that_the_format_cannot_hold_is_refused_at_once():
    contents = campaign("mqm")
    several = replace(contents, items=[*contents.items, Item("de-es-1", "de", "es")])
    assert exported(several, "mqm", "de-fr") == exported(contents, "mqm")
    for arguments, cause in (
        ((contents, "appraise"), "protocol of study is mqm"),
        ((campaign("esa"), "mqm"), "Export it as appraise"),
        ((several, "mqm"), "--pair: de-es, de-fr"),
        ((several, "mqm", "de-it"), "only in de-es, de-fr"),
    ):
        with pytest.raises(InputError, match=cause):
            write_votes(*arguments)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + ROWS.replace("Critical", "Awful"), "Line 3 .* severity 'Awful'"),
        (HEADER + ROWS.replace("\t9\t", "\tn/a\t"), "Line 7 .* segment 'n/a'"),
        (HEADER + ROWS[:-20], "Line 7 .* cut short"),
        (HEADER.replace("rater", "who") + ROWS, "lacks the column rater"),
        (ESA.replace(",80,", ",101,"), "Line 2 .* score '101'"),
        (ESA.replace("undecided", "awful"), "Line 2 .* spans .*severity"),
        (ESA.replace("jpn", "???"), "Line 8 .* Unknown language"),
        (ESA[:-12], "Line 8 .* 9 cells"),
        (exported(campaign("esa"), "jsonl").replace('"end": 10', '"end": 99'), "Line 2 .* not within its text"),
        (exported(campaign("esa"), "jsonl").replace("70.5", "170"), "Line 2 .* 0 to 100"),
        (exported(campaign("esa"), "jsonl").split("\n", 1)[1], "row for the study is missing"),
        *(
            ("".join(write_report({"study": "s", "ranking": []}, form)), "a study's report")
            for form in ("csv", "jsonl")
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        imported(text)


@pytest.mark.parametrize("file_name", ["mqm_test.tsv", "my_data.tsv.gz", "ende_and_zhen.tsv"])
def test_an_mqm_files_languages_are_not_guessed(file_name):
    content = (HEADER + ROWS).encode()
    with pytest.raises(InputError, match="--pair"):
        imported(gzip.compress(content) if file_name.endswith(".gz") else content, file_name)


@pytest.mark.parametrize(
    ("file_name", "published", "tolerance"),
    [
        ("mqm-ted.en-de.tsv.gz", "mqm-ted.en-de.published.tsv", 0.01),
        ("esa-wmt24.en-zh.csv.gz", "esa-wmt24.en-zh.expected.tsv", 0.05),
    ],
)
def test_real_files_give_the_published_scores(test_data, file_name, published, tolerance):
    folder = test_data / "corpora" / "judgements"
    contents = imported((folder / file_name).read_bytes(), file_name)
    domains = {item.key: item.columns.get("domain") for item in contents.items}
    scores = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for own in assessed(vote for vote in contents.votes if vote.kind == "first"):
        scores[own.system][domains[own.vote.item]][own.vote.item].append(abs(quality(own.assessment)))
    found = {name: fmean(fmean(map(fmean, part.values())) for part in parts.values()) for name, parts in scores.items()}
    rows = [line.split("\t") for line in (folder / published).read_text().splitlines()[1:]]
    assert found == pytest.approx({row[0].removesuffix(".A"): float(row[1]) for row in rows}, abs=tolerance)
