import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translator.text.characters import LETTER, normalise
from translator.text.passage import split_text
from translator.text.spans import find_spans

FRAGMENTS = st.sampled_from(
    [
        *(
            "Hello there",
            "my sister wants to buy a new house and",
            "Dr.",
            "é",
            "e\u0301",
            "我是学生",
            "。",
            "مرحبا",
            "42",
        ),
        *(
            ". ",
            "? ",
            "...",
            ", ",
            " ",
            "  ",
            "\t",
            "\n",
            "\n",
            "\r\n",
            "\r",
            "\n\n",
            "\u2028",
            "\u200b",
            "\u00ad",
            "\ufeff",
        ),
        *("- ", "> ", "# ", "1. ", "```", "`", "**", "_", "|", "[", "](a)", "(", ")", '"', "«", "»", "\\", "---"),
        *(
            "<b>",
            "</b>",
            "<p>",
            "<script>",
            "</script>",
            "<!--",
            "-->",
            "{x}",
            "%s",
            "https://e.org/a",
            "😀",
            "\U0010fff3",
        ),
    ]
)
TEXTS = st.lists(FRAGMENTS | st.text(max_size=3), max_size=30).map("".join)


@settings(max_examples=600)
@given(TEXTS, st.sampled_from(["en", "de", "zh", "th", "xh"]))
def test_gaps_and_sentences_give_the_text_back(text, language):
    document = split_text(text, language)
    parts = zip(document.gaps, (*document.sentences, ""), strict=True)
    assert "".join(gap + sentence for gap, sentence in parts) == text
    assert all(LETTER.search(sentence) and "\n" not in sentence for sentence in document.unwrapped)


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ['He said "I am tired.', 'I want to sleep."', "Then he left."]),
        ("en", ['"Are you tired?" she asked.', "Open notes.txt or Foo.Bar now."]),
        (
            "en",
            ["**I am tired.**", "<i>You are not.</i>[1]", "Good! 😀", "Yes!!!!", "Go to https://e.org/a.b?c=d.", "Bye"],
        ),
        ("en", ["Wait… what?", "So am I.", "We met at 5 p.m. on Jan. 3.", "It costs 3.50."]),
        ("fr", ["Quoi ?", "« Viens ici. »", "Le Dr. Roux et J. Martin sont là."]),
        ("de", ["Er sagte: „Ich komme.", "Warte hier.“", "Das war am 3. Oktober."]),
        ("de", ["Er lebte im 19. Jahrhundert.", "Ich nehme Vitamin C.", "Das sind 19.", "Gut."]),
        ("de", ["ich bin da.", "wo bist du?", "ruf an"]),
        ("cs", ["Přijdu 10. října.", "Mám psy, kočky atd.", "Pak odešel."]),
        ("ru", ["это он.", "позвони мне"]),
        ("es", ["¿Estás en casa? —preguntó él.", "Sí."]),
        ("ar", ["قال د. أحمد ذلك.", "أين أنت؟"]),
        ("ru", ["Я живу в г. Москве, т. е. дома.", "Да."]),
    ],
)
def test_sentences(language, sentences):
    assert split_text(" ".join(sentences), language).unwrapped == sentences


def test_sentences_without_spaces():
    sentences = ["你好。", "“我是学生！”", "<b>好。</b>", "**是的。**", "再见"]
    assert split_text("".join(sentences), "zh").unwrapped == sentences


@pytest.mark.parametrize(
    ("text", "outline"),
    [
        ("> - [x] Milk\n>\n> 2) Bread\n### Tea ###", "> - [x] S\n>\n> 2) S\n### S ###"),
        ("One\n~~~\nno = 1\n```\nstill\n~~~\nTwo", "S\n~~~\nno = 1\n```\nstill\n~~~\nS"),
        ("- One\n  ```js\n  let a\n  ```\n- Two", "- S\n  ```js\n  let a\n  ```\n- S"),
        ("Name | Age\n--- | ---\nOld dog | 12", "S | S\n--- | ---\nS | 12"),
        ("Price\tA dog\t42", "S\tS\t42"),
        (
            "---\ntitle: Hello\n---\nText\n====\n[id]: /a/b 'Title'",
            "---\ntitle: Hello\n---\nS\n====\n[id]: /a/b 'Title'",
        ),
        ("<ul><li>Milk</li>\n<li>Tea<br>Bread</li></ul>", "<ul><li>S</li>\n<li>S<br>S</li></ul>"),
        (
            "<style>\np { color: red }\n</style><!-- Do\nthis. -->Text",
            "<style>\np { color: red }\n</style><!-- Do\nthis. -->S",
        ),
        ("Use a <div> here.", "S"),
        ("Install\n~~~~~~~\n\nRun it.", "S\n~~~~~~~\n\nS"),
        ("[Anna]: hello\n[10:32] yes", "S\n[10:32] S"),
        ("A. Go\nII. Sleep\nб) Eat\n1.Open\n-buy", "A. S\nII. S\nб) S\n1.S\n-S"),
        ("<button>Save</button><button>Go</button>", "<button>S</button><button>S</button>"),
        ("<a href='/'>Home</a> | <a href='/x'>Help</a>", "S</a> | S"),
        ("He came home.It was late", "S S"),
        ("One\n~~~\nTwo.\n\n````\n\nThree.\n```", "S\n~~~\nS\n\n````\n\nS\n```"),
        ("```sh\nOne.\n~~~\nls\n~~~\nTwo.", "```sh\nS\n~~~\nls\n~~~\nS"),
        ("10:00 --> 11:00 Lunch\n\nWEBVTT is a format.\n\n:::tip Danger", "S\n\nS\n\n:::tip S"),
        ("::: tip My house\nOne.\n:::\n.. image:: dog", "::: tip S\nS\n:::\n.. image:: dog"),
        ("Look.\n\\[\n a = b \\text{ if so}\n\\]\nGo.", "S\n\\[\n a = b \\text{ if so}\n\\]\nS"),
        (
            "{g, select, male {{n, plural, =0 {No dog} other {# dogs}}} other {{name} has one}}",
            "{g, select, male {{n, plural, =0 {S} other {S}}} other {S}}",
        ),
    ],
)
def test_structure_stays_in_the_gaps(text, outline):
    document = split_text(text, "en")
    assert document.join(["S"] * len(document.sentences), "de") == outline


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "?!",
        "12:30",
        "🎉",
        "https://e.org/hello",
        "{name} %s",
        "`ls -l`",
        "A-1138",
        "5 x 3 = 15",
        "20 °C",
        "<hr>",
        "```\nhi\n```",
    ],
)
def test_text_without_words_has_no_sentences(text):
    assert split_text(text, "en").sentences == ()


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dear Tom,\nwe would like to tell you that the new\nhouse is ready for you and your family.\nMary", 3),
        ("> We would like to tell you that the\r\n> house is ready. You can come and\r\n> see it.", 2),
        ("- We would like to tell you that the\n  house is ready.\n- Come.", 2),
        ("Ich habe gestern mit meiner Schwester über das neue\nHaus gesprochen.", 1),
        ("我们想告诉你们新的房子已经准备好了你们可\n以随时来看。", 1),
        (
            "Sie hat mir gestern gesagt, dass sie ein neues\n"
            "Haus kaufen will, weil ihre beiden kleinen\nKinder spielen.",
            1,
        ),
        ("We would like to tell you\nthat the house is ready\nfor you", 1),
        ("buy some bread and some milk\ncall my mother this evening\nwash the car before it rains.", 3),
        ("Tom Miller\nFlat 3, Old Station Buildings\n12 Green Street\nLondon", 4),
        ("buy some milk at the corner shop\ncall my mother about the weekend\nfix the door", 3),
        (
            "The river runs beneath the hill\nAnd carries all the leaves away\n"
            "And in the night the woods are still\nUntil the day.",
            4,
        ),
        (
            "Der Fluss zieht leise durch das Tal,\nder Wind schläft in den Bäumen,\n"
            "der Mond scheint hell und fahl,\nwir träumen.",
            4,
        ),
        ("This line ends in a hard break of  \ntwo spaces, as Markdown has it.", 2),
    ],
)
def test_wrapped_prose_is_joined_while_lists_addresses_and_poems_keep_their_lines(text, sentences):
    document = split_text(text, "de" if "Ich" in text else "en")
    assert len(document.sentences) == sentences
    joined = document.join(["one two three four five six"] * sentences, "en")
    assert [line[:2] if line[0] in ">- " else "" for line in joined.split("\n")] == [
        line[:2] if line[0] in ">- " else "" for line in text.split("\n")
    ]
    assert joined.count("\r\n") == text.count("\r\n")


def test_a_word_hyphenated_at_the_line_end_is_whole_again():
    assert split_text("This is a rather long line with a trans-\nlation in it.", "en").unwrapped == [
        "This is a rather long line with a translation in it."
    ]


def test_spacing_suits_the_target_script():
    assert split_text("One. Two.\nThree.", "en").join(["一。", "二。", "三。"], "zh") == "一。二。\n三。"
    assert split_text("一。二。\n三。", "zh").join(["One.", "Two.", "Three."], "en") == "One. Two.\nThree."


def test_accents_and_invisible_characters_do_not_move_boundaries():
    plain = "Přišel např. Novák. Už je tady."
    odd = "\ufeff" + unicodedata.normalize("NFD", plain).replace(". ", ".\u200b ").replace("tady", "ta\u00addy")
    assert list(map(normalise, split_text(odd, "cs").unwrapped)) == split_text(plain, "cs").unwrapped


def test_joiners_that_spell_words_stay():
    assert normalise("می\u200cخواهم Wor\u200dt") == "می\u200cخواهم Wort"


def test_a_huge_paragraph_splits_as_a_small_one_does():
    sentences = [f"Dr. Brown has {number} dogs." for number in range(1000)]
    assert split_text(" ".join(sentences), "en").unwrapped == sentences


def test_an_endless_sentence_is_split_between_words_and_outside_spans():
    text = "and we saw https://example.org/a-long-address " * 500
    sentences = split_text(text, "en").unwrapped
    assert max(map(len, sentences)) <= 5000
    assert " ".join(sentences) == text.strip()


def test_a_long_run_of_marks_is_composed_in_short_stretches_and_none_is_lost():
    above, below = "\u0305", "\u0332"
    assert normalise("x" + (above + below) * 60) == "x" + (below * 15 + above * 15) * 4


@pytest.mark.parametrize(
    ("text", "protected"),
    [
        ("Let $n$ be less than $2x$.", ["$n$", "$2x$"]),
        ("I paid $5, you paid 10$, and he lost $$$ or $$$.", []),
        (r"See \cite[p. 3]{knuth} and \alpha in src\main\java.", [r"\cite[p. 3]{knuth}", r"\alpha", r"src\main\java"]),
        (r"Read \href{https://a.org}{my \emph{new} book}.", [r"\href{https://a.org}{", r"\emph{", "}", "}"]),
        ("I need $$ for it, so give me $$ now. Then $$a = b$$ holds.", ["$$a = b$$"]),
        ("It is $5 a day, or US$ 30 a week.", []),
        (r"one\ntwo and \[three\]", [r"\n", r"\[", r"\]"]),
        ("Press Ctrl+Shift+P in the control+treatment group.", ["Ctrl+Shift+P"]),
        ("Ask <@123> for %hhu or %<who>s.", ["<@123>", "%hhu", "%<who>s"]),
    ],
)
def test_syntax_is_protected_and_prose_that_looks_like_it_is_not(text, protected):
    assert [text[span.start : span.end] for span in find_spans(text)] == protected


@given(st.lists(st.sampled_from(["It is late. ", "Go!", "\n", "\n\n", "> ", "42"])), st.sets(st.integers(0, 9)))
def test_leaving_sentences_loses_nothing(parts, places):
    whole = split_text(text := "".join(parts), "en")
    rest = whole.leaving(places)
    assert "".join(gap + sentence for gap, sentence in zip(rest.gaps, [*rest.sentences, ""], strict=True)) == text
    assert list(rest.sentences) == [sentence for place, sentence in enumerate(whole.sentences) if place not in places]
    assert [place for paragraph in whole.paragraphs for place in paragraph] == list(range(len(whole.sentences)))


def test_a_dash_after_a_written_line_break_begins_a_line_of_dialogue():
    passage = split_text("- Wo bist du?<br />- Ich bin hier.", "de")
    assert (passage.sentences, passage.gaps) == (("Wo bist du?", "Ich bin hier."), ("- ", "<br />- ", ""))
