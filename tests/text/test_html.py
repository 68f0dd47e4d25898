import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translator.errors import InputError
from translator.text.html import Page


def shouted(source):
    """With a translator that writes capitals, and leaves our stand-ins alone."""
    page = Page(source)
    capitals = [
        re.sub(r"<code>k+\d+</code>|<[^<>]* k+\d+/?>|(\w+)", lambda m: m[0].upper() if m[1] else m[0], p)
        for p in page.passages
    ]
    return page.join(capitals)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<P CLASS=a title='b > c'>one <B>two</B></P>", "<P CLASS=a title='b > c'>ONE <B>TWO</B></P>"),
        ("<script>if (a<b) x('</p>')</script>one", "<script>if (a<b) x('</p>')</script>ONE"),
        ("<style>p {top: 0}</style><title>one</title>", "<style>p {top: 0}</style><title>ONE</title>"),
        ("run <code>ls <i>dir</i></code> now", "RUN <code>ls <i>dir</i></code> NOW"),
        ("<pre>a\n  b</pre>\n<p>\n  c\n  d\n</p>", "<pre>a\n  b</pre>\n<p>\n  C D\n</p>"),
        ('a <span translate="NO">b <span>c</span> d</span> e', 'A <span translate="NO">b <span>c</span> d</span> E'),
        ("<div translate=no><p>a<p translate=yes>b</div>c", "<div translate=no><p>a<p translate=yes>B</div>C"),
        (
            "<p translate=no>a<p>b<li class='x notranslate'>c<li>d",
            "<p translate=no>a<p>B<li class='x notranslate'>c<li>D",
        ),
        ("<img translate=no alt=a>b<br/>c<!-- d -->", "<img translate=no alt=a>B<br/>C<!-- d -->"),
        ("caf&eacute; &lt;b&gt; &amp;&nbsp;1 < 2 a&b", "CAFÉ &lt;B&gt; &amp;&nbsp;1 &lt; 2 A&amp;B"),
        ("<!DOCTYPE html><p>&#49;&#x32;</p>", "<!DOCTYPE html><p>&#49;&#x32;</p>"),
        ("a &lt;b k0&gt; <i>c</i>", "A &lt;b k0&gt; <i>C</i>"),
        ("a <a href='never ends", "A <a href='never ends"),
        ("a<script>never ends", "A<script>never ends"),
    ],
)
def test_only_the_text_changes(source, expected):
    assert shouted(source) == expected


def test_inline_tags_stay_in_their_passage_and_blocks_end_one():
    assert Page("<h1>One</h1><p>a <em>b</em> c<br>d</p>").passages == ["One", "a <em k0>b</em k1> c", "d"]


PIECES = ("<p>", "</p>", "<b>", "</b>", "<a href='x'>", "<code>", "</code>", "<script>", "</script>", "<!--", "-->")


@given(st.lists(st.sampled_from((*PIECES, "<", ">", "&", "&amp;", "\n", "\r\n", " ", "word", "</>", "<![", "<?"))))
def test_an_unchanged_translation_gives_the_source_back(pieces):
    with suppress(InputError):
        page = Page("".join(pieces))
        assert page.join(page.passages) == "".join(pieces)


def test_what_a_model_writes_never_becomes_markup():
    assert Page("<p>a</p>").join(["<img src=x onerror=y>"]) == "<p>&lt;img src=x onerror=y&gt;</p>"
