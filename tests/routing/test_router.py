import itertools

import pytest

from translator.languages import base_language, parse_language, tag_of_code
from translator.results import Routes
from translator.routing.cards import ModelCard
from translator.routing.catalogue import Catalogue, Score, read_table
from translator.routing.router import Router

NTREX = (  # noqa: SIM905
    "ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv nb nl pl pt ro ru sk sl sv sw th tr uk "
    "ur vi zh"
).split()


@pytest.fixture(scope="module")
def router(catalogue):
    return Router(catalogue.models.values(), catalogue)


def both(router, source, target):
    return Routes(router.route(source, target), router.route(source, target, ["en"]))


def named(route):
    return route and [(step.card.name, step.token) for step in route.steps]


@pytest.mark.parametrize(
    ("source", "target", "model", "token"),
    [
        ("de", "fr", "opus-mt-de-fr", None),
        ("en", "zh", "opus-mt-en-zh", ">>cmn_Hans<<"),
        ("en", "zh-Hant", "opus-mt-en-zh", ">>cmn_Hant<<"),
        ("en", "zh-TW", "opus-mt-en-zh", ">>cmn_Hant<<"),
        ("en", "ar", "opus-mt-en-ar", ">>ara<<"),
        ("en", "ro", "opus-tatoeba-en-ro", ">>ron<<"),
        ("en", "pt-BR", "opus-mt-en-ROMANCE", ">>pt_BR<<"),
        ("en", "es_AR", "opus-mt-en-ROMANCE", ">>es_AR<<"),
        ("en", "fr-FR", "opus-mt-en-fr", None),
        ("de", "es_AR", "opus-mt-de-es", None),
        ("pt-BR", "en", "opus-mt-ROMANCE-en", None),
        ("nl", "fy", "opus-mt-NORTH_EU-NORTH_EU", ">>fy<<"),
        ("da", "is", "opus-mt-SCANDINAVIA-SCANDINAVIA", ">>is<<"),
        ("en", "se", "opus-mt-fi_nb_no_nn_ru_sv_en-SAMI", ">>se<<"),
        ("fi", "zh", "opus-mt-fi-ZH", ">>zh_CN<<"),
        ("de", "no", "opus-mt-de-no", ">>nob<<"),
        ("en", "sr", "opus-mt-tc-base-en-sh", ">>srp_Cyrl<<"),
        ("en", "sr-Latn", "opus-mt-tc-base-en-sh", ">>srp_Latn<<"),
        ("en", "ja", "opus-tatoeba-en-ja", None),
    ],
)
def test_direct_model_and_token(router, source, target, model, token):
    assert named(router.route(parse_language(source), parse_language(target))) == [(model, token)]


@pytest.mark.parametrize(
    ("model", "target", "token"),
    [
        ("opus-mt-en-ROMANCE", "fr", ">>fr<<"),
        ("opus-mt-en-ROMANCE", "pt", ">>pt<<"),
        ("opus-mt-en-ROMANCE", "es-BO", ">>es<<"),
        ("opus-mt-en-roa", "fr", ">>fra<<"),
        ("opus-mt-en-roa", "pt-BR", ">>por<<"),
        ("opus-mt-tc-big-en-pt", "pt-BR", ">>pob<<"),
        ("opus-mt-tc-big-en-pt", "pt", ">>por<<"),
        ("opus-mt-es-NORWAY", "nb", ">>nb<<"),
        ("opus-mt-en-CELTIC", "cy", ">>cy<<"),
        ("opus-mt-en-mul", "be", ">>bel<<"),
    ],
)
def test_each_model_gets_its_own_spelling(catalogue, model, target, token):
    assert catalogue.models[f"Helsinki-NLP/{model}"].token(target) == token


def test_the_bridge_has_two_steps_unless_english_is_an_end(router):
    assert named(router.route("de", "zh", ["en"])) == [("opus-mt-de-en", None), ("opus-mt-en-zh", ">>cmn_Hans<<")]
    for pair in [("en", "de"), ("de", "en-GB"), ("de", "de-AT")]:
        assert router.route(*pair, ["en"]) is None


def test_a_route_takes_any_number_of_steps_and_meets_no_language_twice(router):
    assert [step.card.name for step in router.route("de", "pl", ["es", "fr"]).steps] == [
        "opus-mt-de-es",
        "opus-mt-es-fr",
        "opus-mt-fr-pl",
    ]
    assert router.route("de", "pl", ["es", "es-AR"]) is None


def test_every_route_of_the_catalogue_covers_its_pair(router):
    """Checked against the raw table: each pair of a narrow model, and each language to and from English and German."""
    rows = {row["hub_id"]: row for row in read_table("models.tsv")}
    barred = {r["hub_id"] for r in read_table("known-bad.tsv") if r["status"] in {"broken", "suspect", "bible-only"}}
    sides = {
        model: [
            {base_language(tag_of_code(c)) for c in row[f"{side}_languages"].split()} for side in ("source", "target")
        ]
        for model, row in rows.items()
        if model not in barred
    }
    listed = {
        pair for ins, outs in sides.values() if len(ins) * len(outs) < 500 for pair in itertools.product(ins, outs)
    }
    listed -= {(source, "nog") for source in ("es", "fi", "sv")}
    languages = router.sources() | router.targets()
    spokes = {pair for language in languages for hub in ("en", "de") for pair in ((language, hub), (hub, language))}
    checked = 0
    for source, target in listed | spokes:
        routes = both(router, source, target)
        assert routes.direct or (source, target) not in listed or source == target
        for route in filter(None, (routes.direct, routes.bridged)):
            assert [route.steps[0].source, *(step.target for step in route.steps)] in (
                [source, target],
                [source, "en", target],
            )
            for step in route.steps:
                ins, outs = sides[step.model]
                tokens = rows[step.model]["target_tokens"].split()
                assert step.source in ins
                assert step.target in outs
                assert step.token in (tokens or [None])
                assert not step.token or base_language(tag_of_code(step.token[2:-2])) == step.target
                checked += 1
    assert checked > 15_000


def test_targets_are_exactly_what_a_route_reaches(router):
    for source in ("de", "en", "ko", "se", "ase"):
        routes = {target: both(router, source, target) for target in router.targets()}
        assert router.targets(source, "en") == {target for target, r in routes.items() if r.direct or r.bridged}


def test_of_the_ntrex_languages_only_korean_cannot_be_reached(router):
    assert all(set(NTREX) - router.targets(source, "en") == {source, "ko"} for source in NTREX)


def test_weak_models_come_last_and_make_their_route_weak(router):
    assert [bool(step.card.weakness) for step in router.candidates("en", "fr")][-3:] == [True] * 3
    for target, are_weak in [("fr", (False, False)), ("zh", (True, False)), ("th", (True, True))]:
        routes = both(router, "de", target)
        assert (routes.direct.is_weak, routes.bridged.is_weak) == are_weak


def test_a_route_that_writes_the_wrong_script_is_weak(router):
    routes = both(router, "de", "sr-Latn")
    assert routes.direct.steps[0].token == ">>srp_Cyrl<<"
    assert (routes.direct.is_weak, routes.bridged.is_weak) == (True, False)


@pytest.mark.parametrize(
    ("model", "reason"),
    [("en-mul", "catch-all"), ("ine-ine", "catch-all"), ("de-ZH", "religious"), ("en-bem", "religious")],
)
def test_weakness_is_named(catalogue, model, reason):
    assert reason in catalogue.models[f"Helsinki-NLP/opus-mt-{model}"].weakness


def test_best_quality_puts_big_first(router, catalogue):
    best = Router(catalogue.models.values(), catalogue, big_first=True)
    assert named(best.route("en", "fr")) == [("opus-mt-tc-big-en-fr", None)]
    sizes = [step.card.size for step in router.candidates("en", "fr") if not step.card.weakness]
    assert [size for size, _ in itertools.groupby(sizes)] == ["base", "big", "tiny"]


@pytest.mark.parametrize(
    ("wide_test_set", "order"), [("news", ["bilingual", "wide", "narrow"]), ("other", ["bilingual", "narrow", "wide"])]
)
def test_scores_decide_only_between_groups_on_a_shared_test_set(wide_test_set, order):
    targets = {"wide": ("fr", "es", "it"), "narrow": ("fr", "es"), "bilingual": ("fr",)}
    results = {"wide": (wide_test_set, 60), "narrow": ("news", 50), "bilingual": ("news", 40)}
    cards = [ModelCard(name, ("en",), codes, len(codes) > 1) for name, codes in targets.items()]
    scores = {(name, "en", "fr"): {test: Score(test, chrf, None)} for name, (test, chrf) in results.items()}
    assert [step.model for step in Router(cards, Catalogue({}, {}, scores)).candidates("en", "fr")] == order


def test_the_published_score_is_the_pair_s_own(catalogue):
    assert catalogue.headline_score("Helsinki-NLP/opus-mt-ROMANCE-en", "fr", "en") == Score("tatoeba-old", 75.0, 62.2)
    assert catalogue.headline_score("Helsinki-NLP/opus-mt-ROMANCE-en", "pt", "en") is None
