import random

import pytest
import sacrebleu
from sacrebleu.significance import PairedTest

from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION, VIA_SPANISH
from tests.support.studies import TEXT
from translator.errors import TranslatorError
from translator.evaluation import scoring
from translator.evaluation.files.test_sets import MultiwaySet
from translator.evaluation.metrics import score_systems
from translator.evaluation.metrics_child import score_apart
from translator.evaluation.statistics.report import build_report
from translator.evaluation.studies.creation import StudyRequest, create_study, draft_study
from translator.evaluation.studies.parts import Reading
from translator.tables.uploads import Upload

FILE = f"source,reference,Other,direct\n{QUESTION},{DIRECT[0]},Où ?,x\n{ANSWER},{DIRECT[1]},Las.,\n"


def create(translator, store, systems=("model:direct", "bridged"), name="study", target="fr", progress=None, via=None):
    draft = draft_study(
        translator,
        store,
        StudyRequest(name, Reading("German", target), systems, via=via),
        [Upload("a.csv", FILE.encode())],
    )
    return create_study(translator, store, draft, (progress if progress is not None else []).append)


def test_a_study_freezes_routes_models_and_columns_with_what_made_them(german_french_hub, make_translator, store):
    progress = []
    systems = ("model:direct", "bridged", "other", "opus-mt-de-en,opus-mt-en-fr", "starter")
    create(make_translator(beam_size=2), store, systems, progress=progress)
    contents = store.load("study")
    assert list(contents.items[0].outputs.items())[:4] == [
        ("direct", DIRECT[0]), ("bridged", BRIDGED[0]), ("Other", "Où ?"),
        ("opus-mt-de-en + opus-mt-en-fr", BRIDGED[0]),
    ]  # fmt: skip
    made_by = contents.study.systems
    assert [step["model"] for step in made_by["bridged"]["steps"]] == [
        f"Helsinki-NLP/opus-mt-{p}" for p in ("de-en", "en-fr")
    ]
    assert len({step["sha256"] for system in made_by.values() for step in system.get("steps", ())} - {None}) == 4
    assert made_by["direct"]["settings"] == {"engine": "onnxruntime", "precision": "int8", "beam_size": 2}
    assert made_by["Other"] == {"file": "a.csv", "column": "Other"}
    assert (progress[-1].done, progress[-1].total) == (8, 8)
    scores = {row.system: row.scores.chrf for row in build_report(contents).automatic}
    assert scores["bridged"] == sacrebleu.corpus_chrf(list(BRIDGED), [DIRECT]).score
    assert scores["direct"] == 100


def test_a_study_compares_bridges_through_different_languages(learnt, store):
    create(learnt, store, ("bridged", "via:English", "opus-mt-de-es,opus-mt-es-fr", "recommended"), via="Spanish")
    contents = store.load("study")
    outputs = contents.items[0].outputs
    assert outputs.pop("recommended") in (DIRECT[0], VIA_SPANISH[0])
    assert outputs == {
        "bridged via es": VIA_SPANISH[0],
        "bridged": BRIDGED[0],
        "opus-mt-de-es + opus-mt-es-fr": VIA_SPANISH[0],
    }
    assert [made_by.get("via") for made_by in contents.study.systems.values()] == ["es", "en", "es", None]


def test_the_recommended_translation_is_a_system_that_names_both_routes(starter, store):
    create(starter, store, ("Recommended", "other"))
    contents = store.load("study")
    assert [item.outputs["recommended"] for item in contents.items] == [
        starter.translate(text, "fr", "de").text for text in (QUESTION, ANSWER)
    ]
    made_by = contents.study.systems["recommended"]
    assert (made_by["chosen_from"], len(made_by["steps"])) == (["direct", "bridged"], 3)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"systems": ("direct", "bridged")}, "also a column"),
        ({"systems": ("bridged", "column:direct")}, "Line 3 of a.csv has nothing in column 'direct'"),
        ({"systems": ("bridged", "Bridged")}, "2 to 20 different systems"),
        ({"systems": ("bridged", "../model")}, "not a route, a column, a file or a model"),
        ({"systems": ("model:direct", "starter")}, "nothing to rate"),
        ({"target": "en"}, "English is the target.*name a bridge"),
        ({"target": "de"}, "both German"),
        ({"name": "Quick-Votes"}, "kept for the votes"),
        ({"name": " "}, "Give the study a name"),
    ],
)
def test_a_study_that_cannot_be_made_leaves_nothing(starter, store, request_, cause):
    with pytest.raises(TranslatorError, match=cause):
        create(starter, store, **request_)
    assert store.summaries() == []


def test_a_name_is_used_once(starter, store):
    create(starter, store, ("other", "reference"), "Étude")
    with pytest.raises(TranslatorError, match="exists already"):
        create(starter, store, name="étude")


def test_the_bootstrap_is_sacrebleus_own():
    chance, words = random.Random(0), TEXT.split()
    references = [" ".join(chance.sample(words, 8)) for _ in range(601)]
    systems = {name: [text.replace(chance.choice(words), "x") for text in references] for name in "abc"}
    metrics = {"bleu": sacrebleu.BLEU(references=[references]), "chrf": sacrebleu.CHRF(references=[references])}
    signatures, theirs = PairedTest(list(systems.items()), metrics, None, "bs", 1_000)()
    ours = score_apart(systems, references, "fr").values()
    for name, key in (("bleu", "BLEU"), ("chrf", "chrF2")):
        for own, result in zip(map(vars, ours), theirs[key], strict=True):
            figures = [own[name], own[f"{name}_margin"], own[f"{name}_p"]]
            assert figures == pytest.approx([result.score, result.ci, result.p_value], abs=1e-4)
            assert own[f"{name}_signature"] == str(signatures[key])


def test_scores_are_sacrebleus_and_equal_outputs_do_not_differ():
    references = [f"le chat numéro {n} dort sous la table ." for n in range(30)]
    worse = [" ".join(text.split()[: 3 + n % 4]) for n, text in enumerate(references)]
    scores = score_systems({"one": worse, "same": worse, "best": references}, references, "fr")
    assert scores["one"].bleu == sacrebleu.corpus_bleu(worse, [references]).score
    assert [score.chrf_p for score in scores.values()] == [None, 1, pytest.approx(1 / 1001)]
    assert "|bs:1000|seed:12345|" in scores["one"].bleu_signature
    assert "tok:zh" in score_systems({"one": ["猫在睡觉"]}, ["猫在睡觉"], "zh-Hant")["one"].bleu_signature


def test_a_failing_pair_leaves_the_others_scored(german_french_hub, make_translator):
    texts = {"de": [QUESTION, ANSWER, QUESTION], "fr": [*DIRECT, ""], "pt-BR": ["Onde?", "Sim.", "Onde?"]}
    translator, test_set = make_translator(model_source="hub"), MultiwaySet("set", texts, [])
    pairs = scoring.choose_pairs(translator, test_set, "deu-fr, de-pt-BR", scoring.Setup())
    result = scoring.evaluate(translator, test_set, pairs, scoring.Setup())
    assert [(row.target, row.route, row.scores.sentences) for row in result.rows] == [
        ("fr", "direct", 2),
        ("fr", "bridged", 2),
        ("fr", "recommended", 2),
    ]
    assert result.grid("chrf")["de", "fr"].direct == 100 > result.grid("chrf")["de", "fr"].bridged
    assert [failure[:9] for failure in result.failures] == ["de-pt-BR:"]
    with pytest.raises(TranslatorError, match="route through Quechua"):
        scoring.choose_pairs(translator, test_set, "de-fr", scoring.Setup(via="qu"))
    with pytest.raises(TranslatorError, match="'de-es' is no pair of set"):
        scoring.choose_pairs(translator, test_set, "de-es", scoring.Setup())
