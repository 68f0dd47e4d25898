import html
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translator.errors import InputError
from translator.text.html import Page


def shouted(source):
    """With a translator that writes capitals, and leaves our placeholders alone."""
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
        ("<img translate=no alt=a>b<br/>C c<!-- d -->", "<img translate=no alt=a>B<br/>C C<!-- d -->"),
        ("caf&eacute; &lt;b&gt; &amp;&nbsp;1 < 2 a&b", "CAFÉ &lt;B&gt; &amp;&nbsp;1 &lt; 2 A&amp;B"),
        ("<!DOCTYPE html><p>&#49;&#x32;</p>", "<!DOCTYPE html><p>&#49;&#x32;</p>"),
        ("a &lt;b k0&gt; <i>c</i>", "A &lt;b k0&gt; <i>C</i>"),
        ("a <a href='never ends", "A <a href='never ends"),
        ("H<sub>2</sub>O in m<sup>2</sup> dog<sup>1</sup>", "H<sub>2</sub>O IN m<sup>2</sup> DOG<sup>1</sup>"),
        (
            "<td translate=no><p>a<td>b<p><span translate=no>c<p>d",
            "<td translate=no><p>a<td>B<p><span translate=no>c<p>D",
        ),
        ("<li translate=no>a<ul><li>b</ul><li>c", "<li translate=no>a<ul><li>b</ul><li>C"),
        ("a<script>never ends", "A<script>never ends"),
    ],
)
def test_only_the_text_changes(source, expected):
    assert shouted(source) == expected


@pytest.mark.parametrize(
    ("source", "passages"),
    [
        ("<h1>One</h1><p>a <em>b</em> c<br>Two</p>", ["One", "a <em k0>b</em k1> c", "Two"]),
        ("one<br>sentence", ["one <img k0/>sentence"]),
        ("a <a href=x><i class=icon> </i></a> b", ["a <img k0/> b"]),
        ("a <span translate=no>b<br>C</span> d", ["a <code>k0</code> d"]),
        ("C<sub>6</sub>H<sub>12</sub>O<sub>6</sub> is sweet<sup>3</sup>", ["<code>k0</code> is sweet<img k1/>"]),
        ("<div translate=no>a <b>b <span translate=yes>c</span></b> d</div>", ["<span k0>c</span k1>"]),
        ("a<a href=#n><sup>12</sup></a> b", ["a<img k0/> b"]),
        ("a <ruby>b<rp>[</rp><rt>c</rt><rp>]</rp></ruby>", ["a <ruby k0>b<img k1/></ruby k2>"]),
        ("a <?= $b->c > 1 ?> d", ["a <code>k0</code> d"]),
        (
            "ask <a href=x>@<b>anna</b></a> or <a href=y>the others</a>",
            ["ask <code>k0</code> or <a k1>the others</a k2>"],
        ),
        ("<a href=x>Home</a><a href=y>About us</a>", ["<a k0>Home</a k1>", "<a k2>About us</a k3>"]),
        ("to <span>Git</span><span>Hub</span>", ["to <span k0>Git</span k1><span k2>Hub</span k3>"]),
        ("<script>a='<?='</script><p>b</p><p>c ?></p>", ["b", "c ?>"]),
        ("<span>W</span><span>Elcome</span>", ["<span k0>W</span k1><span k2>Elcome</span k3>"]),
    ],
)
def test_a_passage_is_what_reads_as_running_text(source, passages):
    assert Page(source).passages == passages


PIECES = ("<p>", "</p>", "<b>", "</b>", "<a href='x'>", "<code>", "</code>", "<script>", "</script>", "<!--", "-->")


@given(
    st.lists(
        st.sampled_from(
            (
                *PIECES,
                "<",
                ">",
                "&",
                "&amp;",
                "\n",
                "\r\n",
                " ",
                "word",
                "<br>",
                "<sub>",
                "</sub>",
                "2",
                "</>",
                "<![",
                "<?",
            )
        )
    )
)
def test_nothing_is_lost_or_moved_on_the_way_there_and_back(pieces):
    def plain(text):
        return "".join(html.unescape(text).split()).lower()

    with suppress(InputError):
        page = Page(source := "".join(pieces))
        assert page.join(page.passages) == source
        assert plain(page.join([passage.replace("word", "WORD") for passage in page.passages])) == plain(source)


def test_what_a_model_writes_never_becomes_markup():
    assert Page("<p>a</p>").join(["<img src=x onerror=y>"]) == "<p>&lt;img src=x onerror=y&gt;</p>"
