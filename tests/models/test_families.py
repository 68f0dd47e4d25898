"""Each family's tokenizer and tokens; and models beyond OPUS-MT, from the hub to a translation."""

import json

import pytest
import transformers

from tests.support import families
from tests.support.families import KOREAN
from tests.support.models import BRIDGED, DIRECT, ENGLISH, QUESTION, copy_model
from translator.errors import DownloadError, InputError
from translator.models.families import family_of
from translator.models.local import describe
from translator.routing.routes import Step

LESSONS = {
    "m2m100_418M": (
        families.m2m100,
        [("__ko__", "__de__", QUESTION, KOREAN), ("__en__", "__de__", QUESTION, ENGLISH[0]),
         ("__ko__", "__en__", ENGLISH[0], KOREAN), ("__en__", "__fr__", QUESTION, ENGLISH[1])],
    ),
    "t5-small": (
        families.t5,
        [("translate English to German:", None, ENGLISH[0], QUESTION),
         ("translate English to French:", None, ENGLISH[0], BRIDGED[0])],
    ),
    "madlad": (families.madlad, [("<2ko>", None, QUESTION, KOREAN), ("<2de>", None, KOREAN, QUESTION)]),
    "nllb": (
        families.nllb, [("kor_Hang", "deu_Latn", QUESTION, KOREAN), ("eng_Latn", "deu_Latn", QUESTION, ENGLISH[0])],
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    root = tmp_path_factory.mktemp("families")
    return lambda name: (
        root / name if (root / name).exists() else families.trained_checkpoint(root / name, *LESSONS[name])
    )


def steps(route):
    return [(step["model"], step["token"]) for step in route.to_dict()["steps"]]


@pytest.mark.parametrize(
    ("build", "class_name", "source", "target", "token"),
    [
        (families.m2m100, "M2M100Tokenizer", "de", "ko", "__ko__"),
        (families.m2m100, "M2M100Tokenizer", "nb", "zh-Hant", "__zh__"),
        (families.m2m100, "M2M100Tokenizer", "nso", "zu", "__zu__"),
        (families.nllb, "NllbTokenizer", "de", "zh-Hant", "zho_Hant"),
        (families.nllb, "NllbTokenizer", "zh", "ko", "kor_Hang"),
    ],
)
def test_both_languages_are_told_as_transformers_tells_them(tmp_path, build, class_name, source, target, token):
    folder = families.random_checkpoint(tmp_path, build, "relu", 0)
    step, ours = Step(describe(folder, "own"), source, target), family_of(folder).tokenizer(folder)
    theirs = getattr(transformers, class_name).from_pretrained(folder, src_lang=step.source_token.strip("_"))
    text = f"{QUESTION} {KOREAN}"
    assert [ours.vocabulary[piece] for piece in ours.encode(text, token, step.source_token)] == theirs(text).input_ids
    assert (step.token, ours.opening(token)) == (token, [token])
    assert ours.vocabulary[token] == theirs.convert_tokens_to_ids(token)
    assert ours.decode([token, *ours.encode_target(text), "</s>"]) == text


@pytest.mark.parametrize(
    ("build", "typed"), [(families.madlad, "<2ko>"), (families.m2m100, "__ko__"), (families.nllb, "kor_Hang")]
)
def test_a_typed_token_is_plain_text(tmp_path, build, typed):
    tokenizer = family_of(folder := families.random_checkpoint(tmp_path, build, "relu", 0)).tokenizer(folder)
    assert typed in tokenizer.vocabulary
    assert typed not in tokenizer.encode(f"{typed} Wo ist {typed}")
    assert tokenizer.vocabulary[typed] not in tokenizer.writable()


def test_m2m100_ranks_between_sound_and_weak_opus_mt(make_translator):
    translator = make_translator()
    ranked = [(step.card.family, bool(step.weakness)) for step in translator.coverage.candidates("en", "it")]
    place = ranked.index(("m2m100", False))
    assert (set(ranked[:place]), set(ranked[place + 1 :])) == ({("marian", False)}, {("marian", True)})
    assert translator.route("ja", "th").direct.steps[0].model == "facebook/m2m100_418M"


def test_m2m100_gives_korean_both_routes(hub, tiny, trained, make_translator):
    hub.publish(trained("m2m100_418M"), tiny("opus-mt-de-en"))
    translator = make_translator()
    result = translator.compare(QUESTION, "ko")
    assert steps(result.direct) == [("facebook/m2m100_418M", "__ko__")]
    assert steps(result.bridged) == [("Helsinki-NLP/opus-mt-de-en", None), ("facebook/m2m100_418M", "__ko__")]
    assert (result.direct.text, result.bridged.text, result.warnings) == (KOREAN, KOREAN, ())
    chosen = {"direct": ["facebook/m2m100_418M"]}
    assert [translator.compare(QUESTION, "en", source, models=chosen).text for source in ("de", "fr")] == list(ENGLISH)


def test_where_the_hub_refuses_the_next_model_that_it_gives_serves_and_is_named(hub, trained, make_translator):
    hub.publish(trained("t5-small"))
    hub.status = {name: 403 for card in make_translator()._library.cards.values() if (name := card.id.split("/")[-1])}
    del hub.status["t5-small"]
    translator = make_translator()
    route = translator.compare(ENGLISH[0], "fr").direct
    assert (route.text, steps(route)) == (BRIDGED[0], [("google-t5/t5-small", "translate English to French:")])
    assert route.warnings == ("google-t5/t5-small stands in for opus-mt-en-fr, which the hub does not give.",)
    hub.requests.clear()
    assert translator.compare(ENGLISH[0], "fr").text == BRIDGED[0]
    assert not hub.requests
    assert steps(translator.compare(ENGLISH[0], "cs").direct) == [("starter", ">>cs<<")]


def test_where_only_the_weights_are_refused_the_next_model_serves_too(hub, tiny, trained, make_translator):
    hub.publish(tiny("opus-mt-en-fr"), trained("t5-small"))
    hub.weights_status, translator = {"opus-mt-en-fr": 403}, make_translator()
    assert [steps(translator.compare(ENGLISH[0], "fr").direct)[0][0] for _ in range(2)] == ["google-t5/t5-small"] * 2
    assert hub.downloads("opus-mt-en-fr").count("model.safetensors") == 1


@pytest.mark.parametrize("trouble", ["a time-out", 429, 503])
def test_what_is_no_refusal_fetches_no_other_model(hub, trained, make_translator, trouble):
    hub.publish(trained("t5-small"))
    hub.hold("*") if trouble == "a time-out" else hub.status.update({"opus-mt-en-fr": trouble})
    with pytest.raises(DownloadError, match=r"in time|busy"):
        make_translator(model_source="hub", hub_timeout=0.3).compare(ENGLISH[0], "fr")
    assert [name for _, name, _ in hub.requests] == ["opus-mt-en-fr"]


def test_t5_models_are_listed_only_where_they_were_measured_above_the_starter(make_translator):
    coverage = make_translator().coverage

    def listed(source, target):
        return {
            step.model: bool(step.weakness) for step in coverage.candidates(source, target) if step.card.family == "t5"
        }

    assert listed("en", "de") == {"google-t5/t5-small": False, "google/flan-t5-base": True}
    assert listed("de", "fr") == {"google/flan-t5-base": True}
    assert listed("de", "ro") == listed("es", "de") == listed("en", "ru") == {}


@pytest.mark.parametrize(("name", "token"), [("madlad", "<2ko>"), ("nllb", "kor_Hang")])
def test_the_owner_can_use_any_model_by_its_id_and_keep_it_for_offline_use(hub, trained, make_translator, name, token):
    hub.publish(trained(name))
    model_id, library = f"someone/{name}", make_translator()._library
    library.prepare(library.any_card(model_id), keep=True)
    hub.reset()
    translator = make_translator()
    route = translator.compare(QUESTION, "ko", "de", route="direct", models={"direct": [model_id]}).direct
    assert (route.text, steps(route)) == (KOREAN, [(model_id, token)])
    assert name not in [model for _, model, _ in hub.requests]
    assert [card.id for card in translator._library.unlisted_cards()] == [model_id]
    with pytest.raises(InputError, match="Unknown model"):
        translator.models.card(model_id)
    offering = make_translator(default_models=[model_id])
    assert offering.route("de", "ko").direct.steps[0].model == model_id


def test_another_publisher_s_model_never_takes_the_place_of_one_with_its_name(hub, tiny, make_translator, tmp_path):
    translator = make_translator()
    hub.publish(tiny("opus-mt-de-fr"))
    assert translator.compare(QUESTION, "fr", "de", route="direct").text == DIRECT[0]
    hub.publish(copy_model(tiny("opus-mt-de-en"), tmp_path, "opus-mt-de-fr", source_lang="de", target_lang="fr"))
    theirs = translator.compare(QUESTION, "fr", "de", route="direct", models={"direct": ["someone/opus-mt-de-fr"]})
    assert (theirs.text, translator.compare(QUESTION, "fr", "de", route="direct").text) == (ENGLISH[0], DIRECT[0])


def test_a_model_in_shards_is_fetched_whole(hub, trained, make_translator, tmp_path):
    folder = copy_model(trained("t5-small"), tmp_path, "sharded")
    model = family_of(folder).load(folder)
    (folder / "model.safetensors").unlink()
    model.save_pretrained(folder, max_shard_size="40KB")
    hub.publish(folder)
    result = make_translator().compare(ENGLISH[0], "de", "en", models={"direct": ["someone/sharded"]})
    assert result.text == QUESTION
    assert len([name for name in hub.downloads("sharded") if name.startswith("model-")]) > 1


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "gpt2"}, "someone/other cannot be used: it is a gpt2 model"),
        ({"model_type": "m2m_100"}, "it has no vocab.json on the hub"),
        ({"task_specific_params": None}, "states no source_lang"),
    ],
)
def test_an_unusable_model_is_refused_by_its_cause_before_its_weights_come(
    hub, trained, make_translator, tmp_path, config, cause
):
    path = copy_model(trained("t5-small"), tmp_path, "other") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | config))
    hub.publish(path.parent)
    with pytest.raises(InputError, match=cause):
        make_translator().compare(ENGLISH[0], "de", "en", models={"direct": ["someone/other"]})
    assert "model.safetensors" not in hub.downloads("other")
