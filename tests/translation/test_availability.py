"""Which models serve: the hub's, the user's, or the starter."""

import shutil

import pytest

from tests.support.models import BRIDGED, DIRECT, ENGLISH, QUESTION, copy_model
from translator.errors import DownloadError, InputError, ModelError, NoRouteError
from translator.models.local import STARTER_FOLDER


def used(translation):
    return translation and [step.card.name for step in translation.steps]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    return tmp_path / "mine"


@pytest.mark.parametrize("trouble", ["refuses", "is silent", "is empty"])
def test_the_starter_serves_both_routes_and_says_so_when_the_hub(trouble, hub, make_translator):
    if trouble == "refuses":
        hub.status["*"] = 403
    elif trouble == "is silent":
        hub.hold("*")
    result = make_translator(hub_timeout=0.5).compare("Ich habe einen Hund.", "fr")
    assert (used(result.direct), used(result.bridged)) == (["starter"], ["starter", "starter"])
    for route in (result.direct, result.bridged):
        (label,) = route.warnings
        assert "starter model" in label
        assert "translator models download --from de --to fr" in label


def test_the_starter_asked_for_needs_no_hub(german_french_hub, starter):
    assert used(starter.compare(QUESTION, "fr").direct) == ["starter"]
    assert not german_french_hub.requests
    with pytest.raises(NoRouteError, match=r"into Italian.*TRANSLATOR_MODEL_SOURCE"):
        starter.compare(QUESTION, "it")


@pytest.mark.parametrize(("refused", "standing"), [("opus-mt-de-fr", "bridged"), ("opus-mt-en-fr", "direct")])
def test_one_refused_route_leaves_the_other_and_gets_no_starter(german_french_hub, make_translator, refused, standing):
    german_french_hub.status[refused] = 403
    translator = make_translator()
    result = translator.compare(QUESTION, "fr")
    assert [kind for kind in ("direct", "bridged") if getattr(result, kind)] == [standing]
    assert result.text == translator.translate(QUESTION, "fr").text == (DIRECT if standing == "direct" else BRIDGED)[0]
    assert f"refused {refused}" in result.notes[0]


def test_one_route_on_disk_keeps_the_starter_out_and_asks_the_hub_nothing(german_french_hub, make_translator):
    make_translator().compare(QUESTION, "fr", route="direct")
    german_french_hub.reset()
    german_french_hub.status["*"] = 403
    assert make_translator().compare(QUESTION, "fr", route="direct").text == DIRECT[0]
    assert not german_french_hub.requests
    result = make_translator().translate(QUESTION, "fr")
    assert (result.text, result.bridged) == (DIRECT[0], None)


def test_the_starter_faces_opus_mt_only_when_chosen(german_french_hub, make_translator):
    result = make_translator().compare(QUESTION, "fr", models={"bridged": [None, "starter"]})
    assert (used(result.direct), used(result.bridged)) == (["opus-mt-de-fr"], ["opus-mt-de-en", "starter"])
    assert "starter model" in result.bridged.warnings[0]


def test_a_chosen_opus_mt_model_is_not_set_against_the_starter(hub, tiny, make_translator):
    hub.publish(tiny("opus-mt-en-ROMANCE"))
    hub.status |= {"opus-mt-de-fr": 403, "opus-mt-de-en": 403}
    with pytest.raises(DownloadError):
        make_translator().compare(QUESTION, "fr", models={"bridged": [None, "opus-mt-en-ROMANCE"]})


@pytest.mark.parametrize(
    ("target", "token", "text"),
    [("pt-BR", ">>pt_BR<<", "Onde fica o ponto de ônibus?"), ("es_AR", ">>es_AR<<", "¿Dónde para el colectivo?")],
)
def test_a_group_model_gets_its_token(hub, tiny, make_translator, target, token, text):
    hub.publish(tiny("opus-mt-en-ROMANCE"))
    route = make_translator().compare(ENGLISH[0], target, "en").direct
    assert (route.steps[0].token, route.text, route.warnings) == (token, text, ())


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_model_without_the_token_gives_way_to_the_next(hub, tiny, make_translator, is_stored):
    hub.publish(tiny("opus-mt-en-roa"), tiny("opus-mt-en-ROMANCE"))
    translator = make_translator()
    if is_stored:
        translator._library.prepare(translator._library.card("opus-mt-en-roa"))
    route = translator.compare(ENGLISH[0], "pt", "en").direct
    assert (used(route), route.text) == (["opus-mt-en-ROMANCE"], "Onde fica a paragem?")
    assert "opus-mt-en-roa has no >>por<<" in route.warnings[0]
    assert ("model.safetensors" in hub.downloads("opus-mt-en-roa")) == is_stored


def test_separate_vocabularies_are_refused(hub, tiny, make_translator, tmp_path):
    hub.publish(copy_model(tiny("opus-mt-en-fr"), tmp_path, separate_vocabs=True))
    with pytest.raises(ModelError, match="separate source and target vocabularies"):
        make_translator().compare(ENGLISH[0], "fr", "en", models={"direct": ["opus-mt-en-fr"]})


def test_offline_a_lower_ranked_model_on_disk_comes_before_the_starter(hub, tiny, make_translator, folder):
    hub.status["*"] = 403
    copy_model(tiny("opus-mt-en-ROMANCE"), folder)
    route = make_translator(models=folder).compare(ENGLISH[0], "fr", "en").direct
    assert (route.steps[0].model, route.text) == ("Helsinki-NLP/opus-mt-en-ROMANCE", "Où est la station de bus ?")
    assert "stands in" in route.warnings[0]


def test_weak_routes_and_missing_varieties_are_marked(tiny, make_translator, folder):
    copy_model(tiny("opus-mt-de-fr"), folder)
    copy_model(tiny("opus-mt-de-fr"), folder, "opus-mt-de-gaa")
    translator = make_translator(models=folder)
    assert "religious text" in translator.compare(QUESTION, "gaa", "de", route="direct").direct.warnings[0]
    assert "no token for French (Canada)" in translator.compare(QUESTION, "fr-CA", route="direct").direct.warnings[0]


def test_a_changed_folder_is_converted_again(tiny, make_translator, folder):
    copy_model(tiny("opus-mt-de-fr"), folder)
    translator = make_translator(models=folder)
    assert translator.translate(QUESTION, "fr").text == DIRECT[0]
    shutil.rmtree(folder / "opus-mt-de-fr")
    copy_model(tiny("opus-mt-de-en"), folder, "opus-mt-de-fr")
    assert translator.translate(QUESTION, "fr").text == ENGLISH[0]


def test_an_own_model_serves_when_chosen_or_made_the_default(german_french_hub, make_translator, folder):
    copy_model(STARTER_FOLDER, folder, "six")
    translator = make_translator(models=folder)
    assert used(translator.translate(QUESTION, "fr").direct) == ["opus-mt-de-fr"]
    chosen = translator.compare(QUESTION, "fr", models={"direct": ["six"]}).direct
    assert chosen.to_dict()["steps"] == [{"model": "six", "token": ">>fr<<"}]
    assert used(make_translator(models=folder, default_models=["six"]).translate(QUESTION, "fr").direct) == ["six"]


def test_an_own_model_serves_unasked_only_a_pair_that_nothing_else_does(
    german_french_hub, tiny, make_translator, folder
):
    copy_model(tiny("opus-mt-en-fr"), folder, "to-korean", source_lang="English", target_lang="kor")
    copy_model(tiny("opus-mt-en-fr"), folder, "korean-thai", source_lang="ko", target_lang="th")
    translator = make_translator(models=folder)
    assert used(translator.compare(QUESTION, "ko").bridged) == ["opus-mt-de-en", "to-korean"]
    routes = translator.route("ko", "th")
    assert (used(routes.direct), len(routes.bridged.steps)) == (["facebook/m2m100_418M"], 2)


def test_own_models_serve_a_chosen_bridge_that_nothing_else_can(german_french_hub, tiny, make_translator, folder):
    copy_model(tiny("opus-mt-de-es"), folder, "into", source_lang="de", target_lang="gsw")
    copy_model(tiny("opus-mt-es-fr"), folder, "onward", source_lang="gsw", target_lang="fr")
    result = make_translator(models=folder).compare(QUESTION, "fr", via="gsw")
    assert (used(result.direct), used(result.bridged)) == (["opus-mt-de-fr"], ["into", "onward"])


def test_an_unusable_folder_is_explained_and_harms_nothing_else(tiny, make_translator, folder):
    copy_model(tiny("opus-mt-de-fr"), folder, "silent")
    copy_model(tiny("opus-mt-de-fr"), folder, "boastful", source_lang="de", target_lang="fr+it")
    (folder / "empty").mkdir()
    library = make_translator(models=folder)._library
    for name, cause in {"silent": "states no source_lang", "boastful": "no token for fr, it", "empty": "lacks"}.items():
        with pytest.raises(InputError, match=cause):
            library.card(name)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("opus-mt-de-xx", "Unknown model"),
        ("a/b/c", "Unknown model"),
        ("../starter", "Unknown model"),
        ("opus-mt-tc-big-en-ko", "broken"),
    ],
)
def test_a_name_that_is_no_model_asks_the_hub_nothing(hub, make_translator, name, cause):
    with pytest.raises(InputError, match=cause):
        make_translator().compare(QUESTION, "fr", models={"direct": [name]})
    assert not hub.requests


def test_a_chosen_model_must_serve_its_step(make_translator):
    with pytest.raises(InputError, match="opus-mt-en-fr does not translate German into French"):
        make_translator().compare(QUESTION, "fr", route="direct", models={"direct": ["opus-mt-en-fr"]})


def test_a_default_model_is_never_mixed_with_the_starter(hub, tiny, make_translator, folder):
    hub.status["*"] = 403
    copy_model(tiny("opus-mt-de-en"), folder)
    for model_source in ("auto", "starter"):
        translator = make_translator(models=folder, default_models=["opus-mt-de-en"], model_source=model_source)
        assert used(translator.compare(QUESTION, "ru").bridged) == ["starter", "starter"]


def test_the_hub_setting_rules_out_the_starter(make_translator):
    with pytest.raises(InputError, match="rules out the starter"):
        make_translator(model_source="hub").compare(QUESTION, "fr", route="direct", models={"direct": ["starter"]})
