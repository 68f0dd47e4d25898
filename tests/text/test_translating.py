"""The text layer must hold for any model, so here it meets models that misbehave in every known way."""

import random
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translator.models.families.marian import MarianTokenizer
from translator.models.local import STARTER_FOLDER
from translator.text import checks
from translator.text.rounds import Alignment, Hypothesis, Pairing
from translator.text.translating import CUT, UNREADABLE, SentenceTranslator

VOCABULARY = MarianTokenizer(STARTER_FOLDER)
MODELS = {
    "copies": lambda text: text,
    "reverses": lambda text: " ".join(reversed(text.split())),
    "copies nothing": lambda text: " ".join("Wort" for _ in text.split()[:2]) + " und noch ein Satz."[: len(text) // 2],
    "doubles": lambda text: f"{text} {text}",
    "drops": lambda text: " ".join(word for word in text.split() if random.Random(text + word).random() < 0.6),
    "miscounts": lambda text: re.sub(r"\d", "7", text),
    "loops": lambda text: text + " und dann" * 20,
    "is mute": lambda text: "",
}
KEPT = [
    *("https://e.org/a?b=1", "me@e.org", "{name}", "%(n)d", "`ls -l`", "<code>go on</code>", "</s>", ">>fr<<", "a_b"),
    *(
        "😀",
        "👨\u200d👩\u200d👧",
        "€",
        "…",
        "x²",
        "|",
        "~",
        "小明",
        "Łódź",
        "A-1138",
        "4711",
        "12.5",
        "[3]",
        "<img src='a'>",
    ),
]
PAIRS = [("<b>", "</b>"), ("**", "**"), ("[", "](https://l.org)"), ("<a href='x'>", "</a>")]
WORDS = ["the dog", "sleeps", "in my house,", "and", "we eat bread", "today"]


def attend(pairing, dictionary):
    """Each word looks at those that `dictionary` gives for it. Without one, anywhere; and now and then it fails."""
    source, translation = (list(re.finditer(r"\w+|\S", text)) for text in (pairing.source, pairing.translation))
    chance = np.random.default_rng(len(pairing.source + pairing.translation))
    if not (source and translation) or (not dictionary and chance.random() < 0.2):
        return None
    weights = chance.dirichlet([0.2] * len(source), len(translation))
    if dictionary:
        weights = np.array([[s[0] in dictionary.get(t[0], t[0]).split() for s in source] for t in translation]) + 0.01
    spans = ([word.span() for word in words] for words in (source, translation))
    return Alignment(*spans, weights / weights.sum(axis=1, keepdims=True))


def run(sentence, model, source="en", target="de", longest=128, vocabulary=VOCABULARY, requested=None, words=None):
    def answer(request):
        if isinstance(request, Pairing):
            return attend(request, words)
        if requested is not None:
            requested.append(request.text)
        beam = model(request.text) if callable(model) else model[request.text]
        return [Hypothesis(text, True) for text in ([beam] if isinstance(beam, str) else beam)]

    work, beams = SentenceTranslator(sentence, vocabulary, source, target, longest).translate(), None
    try:
        while True:
            beams = list(map(answer, work.send(beams)))
    except StopIteration as end:
        return end.value


@st.composite
def sentences(draw):
    kept = draw(st.lists(st.sampled_from(KEPT), unique=True, max_size=8))
    pairs = draw(st.lists(st.sampled_from(PAIRS), unique=True, max_size=3))
    words = draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6))
    parts = draw(st.permutations([*kept, *words, *(f"{a}old friend{b}" for a, b in pairs)]))
    return " ".join(parts) + draw(st.sampled_from([".", "?", ""])), kept, pairs


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=120)
@given(sentences())
def test_spans_arrive_verbatim_and_once_whatever_the_model_does(model, case):
    sentence, kept, pairs = case
    requested = []
    text = run(sentence, MODELS[model], longest=30, requested=requested).text
    assert {span: text.count(span) for span in kept} == {span: sentence.count(span) for span in kept}
    for opener, closer in pairs:
        assert text.count(closer) == sentence.count(closer)
        assert re.search(re.escape(opener) + ".*" + re.escape(closer), text)
    assert not re.search(r"[\U000f0000-\U0010ffff]", text)
    assert all("<unk>" not in VOCABULARY.encode(request) and VOCABULARY.count(request) <= 40 for request in requested)


def test_ordinary_text_goes_to_the_model_once_and_as_it_is():
    requested, sentence = [], 'I have 3 dogs, and "Tom" has a well-known cat.'
    assert run(sentence, str.swapcase, requested=requested).text == sentence.swapcase()
    assert requested == [sentence]


def test_a_placeholder_lets_a_span_move_with_the_grammar():
    model = {"I gave X1 the book.": "Я дал книгу.", "I gave Tom the book.": "Я дал книгу Тому.", "Tom": "Том"}
    outcome = run("I gave {name} the book.", model, target="ru")
    assert (outcome.text, outcome.warnings) == ("Я дал книгу {name}.", ())


def test_a_number_that_the_model_leaves_out_is_required_before_the_sentence_is_changed():
    work = SentenceTranslator("Take 2.5 mg today.", VOCABULARY, "en", "de", 128).translate()
    requests = next(work)
    while not requests[0].required:
        requests = work.send([[Hypothesis("Nimm es heute.", True)]])
    assert (requests[0].text, requests[0].required) == ("Take 2.5 mg today.", ("2,5 mg",))
    with pytest.raises(StopIteration) as end:
        work.send([[Hypothesis("Nimm heute 2,5 mg.", True)]])
    assert (end.value.value.text, end.value.value.warnings) == ("Nimm heute 2,5 mg.", ())


@pytest.mark.parametrize("stray", ["X4", "x2", "Х3", "X12"])
def test_a_placeholder_that_the_model_invents_never_reaches_the_result(stray):
    assert run("Give {a} to me.", lambda _: f"Gib mir X1 {stray}.").text == "Gib mir {a}."
    assert run("Give {a} to X4.", lambda _: "Gib X1 an X4.").text == "Gib {a} an X4."


def test_an_ornament_is_kept_from_the_model_and_an_arrow_between_words_is_not():
    requested = []
    assert (
        run("← We eat♪ today ★", lambda _: "Wir essen heute", requested=requested, words={"essen": "eat"}).text
        == "← Wir essen♪ heute ★"
    )
    assert requested == ["We eat today"]
    assert checks.check("← We eat♪", "Wir essen", ("en", "de")) == []
    assert checks.check("Open File → Save", "Öffne Datei Speichern", ("en", "de"))[0].culprits == ("→",)


def test_a_hidden_number_is_written_for_the_target():
    assert "1.759" in run("Es kostet 1,759 Euro am Tag.", MODELS["copies nothing"], "de", "en").text


def test_a_sentence_that_comes_back_as_it_was_gives_way_or_is_flagged():
    sentence = "We eat bread today."
    assert run(sentence, lambda _: [sentence, "Wir essen heute Brot."]).text == "Wir essen heute Brot."
    assert run(sentence, MODELS["copies"]).warnings == (checks.UNTRANSLATED,)


@pytest.mark.parametrize("model", MODELS)
def test_one_sentence_causes_bounded_work(model):
    requested, sentence = [], " ".join(f"we saw {number} dogs at {{place{number}}}," for number in range(100, 112))
    run(sentence, MODELS[model], requested=requested)
    assert sum(map(VOCABULARY.count, requested)) < 16 * VOCABULARY.count(sentence)


def test_a_vocabulary_without_wide_punctuation_is_given_the_narrow_marks_that_it_learnt():
    requested = []
    assert run("Hallo、Tom。", lambda _: "Hello, Tom.", "de", "en", requested=requested).text == "Hello, Tom."
    assert requested == ["Hallo, Tom."]


def test_the_sentence_is_cut_only_after_every_kind_of_placeholder_has_failed():
    requested, fragments = [], {"Please write to": "Bitte schreib an.", "today.": "Heute."}
    outcome = run(
        "Please write to me@e.org today.", lambda text: fragments.get(text, "Bitte schreib heute."), requested=requested
    )
    assert (outcome.text, outcome.warnings) == ("Bitte schreib an me@e.org heute.", (CUT,))
    assert {"Please write to Tom today.", "Please write to 30 today."} <= set(requested)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("I have a **red** car.", "J'ai une voiture **rouge**."),
        ("I have a <i>red</i> <b>car</b>.", "J'ai une <b>voiture</b> <i>rouge</i>."),
        ("I have [a **red** car](u).", "J'ai [une voiture **rouge**](u)."),
        ("🚗 I have a red car 😀.", "🚗 J'ai une voiture rouge 😀."),
        ("\x1b[32mI have a red car.\x1b[0m", "\x1b[32mJ'ai une voiture rouge.\x1b[0m"),
        ("I have a RED car.", "J'ai une voiture ROUGE."),
    ],
)
def test_markup_follows_its_words_and_the_sentence_stays_whole(sentence, expected):
    words, requested = {"J": "I", "ai": "have", "une": "a", "voiture": "car", "rouge": "red"}, []
    assert run(sentence, lambda _: "J'ai une voiture rouge.", requested=requested, words=words).text == expected
    assert requested == ["I have a red car."]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We ate <b>potatoes</b> at home.", "Chez nous, on a mangé des <b>pommes de terre</b>."),
        ("We ate potatoes <b>at home</b>.", "<b>Chez nous</b>, on a mangé des pommes de terre."),
        ("We ate[1] potatoes at home.", "Chez nous, on a mangé[1] des pommes de terre."),
        (
            "We ate<sup><a>[1]</a></sup> potatoes at home.",
            "Chez nous, on a mangé<sup><a>[1]</a></sup> des pommes de terre.",
        ),
        ("<i>We ate <b>potatoes</b></i> at home.", "Chez nous, <i>on a mangé des <b>pommes de terre</b></i>."),
    ],
)
def test_a_pair_encloses_all_the_words_of_its_own_and_no_added_article(sentence, expected):
    words = {"Chez": "at", "nous": "home", ",": "", "on": "We", "a": "ate", "mangé": "ate", "des": "ate potatoes"}
    words |= dict.fromkeys(("pommes", "de", "terre"), "potatoes")
    assert run(sentence, lambda _: "Chez nous, on a mangé des pommes de terre.", words=words).text == expected


def test_markup_never_parts_an_apostrophe_from_its_shortened_word():
    words = {"un": "a", "verre": "glass", "d": "glass water", "'": "", "eau": "water", "Voici": "Here is"}
    assert (
        run("Here is a <b>water glass</b>.", lambda _: "Voici un verre d'eau.", words=words).text
        == "Voici un <b>verre d'eau</b>."
    )


@pytest.mark.parametrize("count", [1, 40])
def test_markup_never_lands_inside_a_number(count):
    text = run("We have " + "<b>old</b> " * count + "12.5.", lambda text: "12,5" if "12" in text else "alt").text
    assert "12,5" in text
    assert re.findall("</?b>", text) == ["<b>", "</b>"] * count


def test_a_quotation_that_goes_on_is_not_closed():
    assert run('He said "I am tired.', lambda _: "Er sagte: „Ich bin müde.“").text == 'Er sagte: "Ich bin müde.'


@pytest.mark.parametrize(
    "bad",
    [
        "",
        "Es kostet 1.000 Euro am Tag.",
        "Es kostet 1.000,5 Euro Euro Euro Euro am Tag.",
        "1.000,5 " + "Es ist so, wie es ist. " * 2 + "Das weiß doch jeder, der schon einmal dort war.",
    ],
)
def test_a_faulty_best_candidate_gives_way_to_a_sound_one(bad):
    good = "Es kostet 1.000,5 Euro am Tag."
    outcome = run("It costs 1,000.5 euros a day.", lambda _: [bad, good])
    assert (outcome.text, outcome.warnings) == (good, ())


@pytest.mark.parametrize(
    ("sentence", "target", "good"),
    [
        ("We meet at 3 pm.", "fr", "On se voit à 15 heures."),
        ("It starts at 7:30 p.m.", "de", "Es beginnt um 19:30 Uhr."),
        ("It has 3 million people.", "zh", "它有300万人。"),
        ("He comes on May 3.", "zh", "他5月3日来。"),
        ("He left in the 1990s.", "fr", "Il est parti dans les années 90."),
        ("He lived in the 19th century.", "fr", "Il a vécu au XIXe siècle."),
        ("kids", "id", "anak-anak"),
    ],
)
def test_a_good_translation_is_not_repaired(sentence, target, good):
    requested = []
    outcome = run(sentence, lambda _: good, target=target, requested=requested)
    assert (outcome.text, outcome.warnings, requested) == (good, (), [sentence])


def test_the_last_resort_keeps_a_compound_together():
    assert " 3-1 " in run("We won 3-1 today.", MODELS["copies nothing"]).text


def test_what_cannot_be_repaired_is_flagged_and_nothing_is_lost():
    looped, mute = run("We eat.", lambda _: "Wir essen" + " und dann" * 30), run("We **eat**.", MODELS["is mute"])
    assert (looped.text, looped.warnings) == ("Wir essen und dann", (checks.LOOP,))
    assert (mute.text, mute.warnings) == ("We **eat**.", (checks.EMPTY,))
    assert run("我是学生。", MODELS["is mute"]).warnings == (UNREADABLE,)


def test_a_source_that_repeats_itself_is_no_loop():
    assert run("No, no, no, no, no!", lambda _: "Nein, nein, nein, nein, nein!").warnings == ()


def test_capitals_are_translated_as_ordinary_text():
    model = {"Ich habe einen Hund in X1.": "I have a dog in X1."}
    assert run("ICH HABE EINEN HUND IN https://e.org/a.", model, "de", "en").text == "I HAVE A DOG IN https://e.org/a."
    assert run("DAS IST GROß.", {"Das ist groß.": "That is big."}, "de", "en").text == "THAT IS BIG."
    assert run("WE ARE GOOD.", lambda _: "Biz iyiyiz.", target="tr").text == "BİZ İYİYİZ."


def test_the_model_never_sees_decomposed_accents_or_invisible_characters():
    requested = []
    run(unicodedata.normalize("NFD", "L’é\u00adté\u00a0est là\u200b."), MODELS["copies"], "fr", requested=requested)
    assert set(requested) == {"L'été est là."}


def test_a_long_sentence_is_split_at_its_clauses_and_comes_back_whole():
    clauses = [f"{who} saw {what} today" for who in ("we", "you", "they") for what in ("a dog", "my house", "the sea")]
    requested = []
    assert (
        run(", ".join(clauses) + ".", MODELS["copies"], longest=20, requested=requested).text
        == ", ".join(clauses) + "."
    )
    assert len(requested) > 2
    assert all(part.endswith(("today,", "today.")) for part in requested)


def test_with_real_tokenizers(test_data):
    chinese, english = (
        MarianTokenizer(test_data / "opus-mt/checkpoints" / name) for name in ("opus-mt-zh-en", "opus-mt-en-mg")
    )
    text, requested = (
        "".join(map(chr, random.Random(0).sample([*map(ord, "我你他们天学校去明今很好大小山水人家书看说")] * 40, 800))),
        [],
    )
    assert run(text, MODELS["copies"], "zh", "zh", vocabulary=chinese, requested=requested).text == text
    assert max(map(chinese.count, requested)) <= 128

    requested.clear()
    assert (
        run("你好，他是谁？", MODELS["copies"], "zh", vocabulary=chinese, requested=requested).text
        == requested[0]
        == "你好，他是谁？"
    )
    assert run("我在IBM工作。", lambda _: "I work at IBM.", "zh", "en", vocabulary=chinese).text == "I work at IBM."
    requested.clear()
    sentence = "It’s 5 m² — or so… I think | “yes”."
    assert (
        run(sentence, MODELS["copies"], vocabulary=english, requested=requested).text
        == 'It\'s 5 m² — or so… I think | "yes".'
    )
    assert requested[0] == 'It\'s X1 - or so... I think X2 "yes".'
