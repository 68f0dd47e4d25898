import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.formats import legible, shouted
from translator.formats import text
from translator.formats.markdown import parse
from translator.translation.document import split_document

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# one #\n\ntwo\n===\n", "# ONE #\n\nTWO\n===\n"),
        ("> 1. one\r\n>    two\r\nlazy\r\n", "> 1. ONE\r\n>    TWO\r\nLAZY\r\n"),
        (
            "one\n\n    code\n\n```sh\ncode\n```\n- two\n\n      code",
            "ONE\n\n    code\n\n```sh\ncode\n```\n- TWO\n\n      code",
        ),
        ("one\n\n~~~\ntwo\n\n- three", "ONE\n\n~~~\nTWO\n\n- THREE"),
        ("---\ntitle: a\n---\none", "---\ntitle: a\n---\nONE"),
        ("| a | b `c\\|d` |\n|---|:-:|\n| a | a |", "| A | B `c\\|d` |\n|---|:-:|\n| A | A |"),
        ("a ***b*** __c__ ~~d~~ `` e`f `` <http://g.h>", "A ***B*** __C__ ~~D~~ `` e`f `` <http://g.h>"),
        ("[a *b*](c_(d) 'e') ![f](g \"h\") [![i](j)](k)", "[A *B*](c_(d) 'E') ![F](g \"H\") [![I](j)](k)"),
        ("[a], [a][], [b][a] ![a]\n\n[a]: /b", "[A][a], [A][a], [B][a] ![a]\n\n[a]: /b"),
        ("a[^1]\n\n[^1]: b\n\n    c", "A[^1]\n\n[^1]: B\n\n    C"),
        (
            "<p align=left>\n  a <img alt=b>\n</p>\n\nc <img alt='d'>",
            "<p align=left>\n  A <img alt=\"B\">\n</p>\n\nC <img alt='D'>",
        ),
        ("> <div>\n> a\n> </div>", "> <div>\n> A\n> </div>"),
        (
            "> <div><img src=a\n>  class='b c'>d</div>\n> <script>\n> e\n> </script>",
            "> <div><img src=a\n>  class='b c'>D</div>\n> <script>\n> e\n> </script>",
        ),
        (
            "a <span translate=no>b *c*</span> <kbd>d</kbd> <a title='e'>f</a>",
            "A <span translate=no>b *c*</span> <kbd>d</kbd> <a title='E'>F</a>",
        ),
        ("\ufeff---\ntitle: a\n---\n![b\nc](d)", "\ufeff---\ntitle: a\n---\n![B\nC](d)"),
        ("<div>\n<![ a\n\nb", "<div>\n<![ a\n\nB"),
        ("- a `b\n  c` d", "- A `b\n  c` D"),
    ],
)
def test_only_the_prose_changes(source, expected):
    assert shouted(parse(source)) == expected


@pytest.mark.parametrize(
    ("source", "segments"),
    [
        ("a **b *c*** [d](e) `f`", ["a <0>b <1>c</1></0> <4>d</4> <word 6>"]),
        ("2 * 3 * 4, snake_case_name and [no link]", ["2 * 3 * 4, snake_case_name and [no link]"]),
        ("[a](b) | [c](d)<br>put <name> in <i>e</i>", ["<0>a</0><border><3>c</3><border>put <word 6> in <7>e</7>"]),
        ("> a ![b](c)\n> d", ["a <0/>\nd", "b"]),
    ],
)
def test_markup_becomes_marks(source, segments):
    assert legible(parse(source)) == segments


@pytest.mark.parametrize("parser", [parse, text.parse])
def test_a_row_of_links_is_no_sentence(parser):
    document = split_document(parser("[Get started](a) | [Report a bug](b) [Licence](c)"), "en")
    assert len(document.sentences) == 3


def test_a_soft_break_is_a_space_however_the_lines_look_and_a_hard_one_is_not():
    document = split_document(parse("> We\n> Saw Tom.\n> He ran  \n> Home"), "en")
    assert document.sentences == ["We Saw Tom.", "He ran", "Home"]
    assert document.join(["Wir sahen Tom.", "Er lief", "Heim"], "de") == "> Wir\n> sahen Tom.\n> Er lief  \n> Heim"


@pytest.mark.parametrize(
    ("source", "translate", "rendered"),
    [
        ("May 1", lambda _: "1. Mai", "<p>1. Mai</p>"),
        ("a b_c", lambda _: "_a_ b_c", "<p>_a_ b_c</p>"),
        ("a [b](c)", lambda text: text.replace("a ", "a!"), '<p>a!<a href="c">b</a></p>'),
        ("a <b>c</b>", lambda text: text.replace("a", "<img src=x>"), "<p>&lt;img src=x&gt; <b>c</b></p>"),
        ("![a](b)", lambda text: text.replace("a", "a\\"), '<p><img src="b" alt="a\\" /></p>'),
        ("|a|\n|-|", lambda _: "b|c", "<table>\n<thead>\n<tr>\n<th>b|c</th>\n</tr>\n</thead>\n</table>"),
        ("a", lambda _: "*b* <i>c</i>", "<p>*b* &lt;i&gt;c&lt;/i&gt;</p>"),
        ("a _b_ c", lambda text: f"我{text[2]}很{text[4]}好", "<p>我<em>很</em>好</p>"),
        (
            "![a](b 'c')",
            lambda text: {"a": "x]", "c": "l'eau"}.get(text, text),
            '<p><img src="b" alt="x]" title="l\'eau" /></p>',
        ),
    ],
)
def test_a_translation_reads_as_the_same_markup_as_its_source(source, translate, rendered):
    parsed = parse(source)
    assert RENDERER.render(parsed.join([translate(segment.text) for segment in parsed.segments])).strip() == rendered


PIECES = (
    "word",
    "word",
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    "\t",
    "    ",
    "> ",
    "- ",
    "1. ",
    "# ",
    "*",
    "**",
    "_",
    "~~",
    "`",
    "```",
)
PIECES += (
    "[",
    "]",
    "](/1)",
    "![",
    "[1]",
    "\n[1]: /2\n",
    "|",
    "\n|-|-|\n",
    "\\",
    "<b>",
    "<div>",
    "&#38;",
    "===",
    "\0",
    "\xa0",
)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_nothing_is_lost_and_the_structure_stays(pieces):
    parsed = parse(source := "".join(pieces))
    assert parsed.join([segment.text for segment in parsed.segments]) == source
    translated = parsed.join([segment.text.replace("word", "WORD") for segment in parsed.segments])
    ours, theirs = (
        RENDERER.render(text).lower().replace("&nbsp;", "\xa0").replace("&#38;", "&amp;")
        for text in (translated, source)
    )
    assert "<div>" in source or ours == theirs
