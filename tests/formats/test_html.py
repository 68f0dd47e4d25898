import html
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.formats import legible, shouted
from translator.errors import InputError
from translator.formats.html import parse
from translator.text.marks import MOST_MARKS, mark_for


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<P CLASS=a title='b > c'>one <B>two</B></P>", "<P CLASS=a title='B &gt; C'>ONE <B>TWO</B></P>"),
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
        ("a <a href='never ends", "A <a href='never ends"),
        ("H<sub>2</sub>O in m<sup>2</sup> dog<sup>1</sup>", "H<sub>2</sub>O IN m<sup>2</sup> DOG<sup>1</sup>"),
        (
            "<td translate=no><p>a<td>b<p><span translate=no>c<p>d",
            "<td translate=no><p>a<td>B<p><span translate=no>c<p>D",
        ),
        ("<li translate=no>a<ul><li>b</ul><li>c", "<li translate=no>a<ul><li>b</ul><li>C"),
        ("a <%= b %> {% if c > d %}e{{ f && g }} &amp;eacute;", "A <%= b %> {% if c > d %}E{{ f && g }} &amp;eacute;"),
        ("a<script>never ends", "A<script>never ends"),
        ('a <img src=a.png ALT = "a dog" data-alt="b"> c', 'A <img src=a.png ALT = "A DOG" data-alt="b"> C'),
        ("<a href='x title=y' title=home>b</a>", "<a href='x title=y' title=\"HOME\">B</a>"),
        ("<input type=submit value='go'><input value='a'/>", "<input type=submit value='GO'><input value='a'/>"),
        (
            "<code title=a><img alt=b></code><img alt='<?= $c ?>'>",
            "<code title=a><img alt=b></code><img alt='<?= $c ?>'>",
        ),
        (f"a {mark_for(0, 'close')} <b>c</b>", f"A {mark_for(0, 'close')} <b>C</b>"),
    ],
)
def test_only_the_text_changes(source, expected):
    assert shouted(parse(source)) == expected


@pytest.mark.parametrize(
    ("source", "segments"),
    [
        ("<h1>One</h1><p>a <em>b</em> c<br>Two</p>", ["One", "a <0>b</0> c", "Two"]),
        ("one<br>sentence", ["one <0/>sentence"]),
        ("a <a href=x><i class=icon> </i></a> b", ["a <0/> b"]),
        ("a <span translate=no>b<br>C</span> d", ["a <word 0> d"]),
        ("C<sub>6</sub>H<sub>12</sub>O<sub>6</sub> is sweet<sup>3</sup>", ["<word 0> is sweet<1/>"]),
        ("<div translate=no>a <b>b <span translate=yes>c</span></b> d</div>", ["<0>c</0>"]),
        ("a<a href=#n><sup>12</sup></a> b", ["a<0/> b"]),
        ("a <ruby>b<rp>[</rp><rt>c</rt><rp>]</rp></ruby>", ["a <0>b<1/></0>"]),
        ("a <?= $b->c > 1 ?> d", ["a <word 0> d"]),
        ("ask <a href=x>@<b>anna</b></a> or <a href=y>the others</a>", ["ask <word 0> or <1>the others</1>"]),
        (
            "<a href=x>Home</a><a href=y>About us</a> | <a href=z>help</a>",
            ["<0>Home</0>", "<0>About us</0>", "<0>help</0>"],
        ),
        ("to <span>Git</span><span>Hub</span>", ["to <0>Git</0><2>Hub</2>"]),
        ("<script>a='<?='</script><p>b</p><p>c ?></p>", ["b", "c ?>"]),
        ("<span>W</span><span>Elcome</span>", ["<0>W</0><2>Elcome</2>"]),
        ("<p title=a>b <img alt=c> d</p>", ["a", "b <0/> d", "c"]),
    ],
)
def test_a_segment_is_what_reads_as_running_text(source, segments):
    assert legible(parse(source)) == segments


PIECES = ("<p>", "</p>", "<b>", "</b>", "<a title='word'>", "<code>", "</code>", "<script>", "</script>", "<!--", "-->")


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
        page = parse(source := "".join(pieces))
        assert page.join([segment.text for segment in page.segments]) == source
        assert plain(page.join([segment.text.replace("word", "WORD") for segment in page.segments])) == plain(source)


def test_what_a_model_writes_never_becomes_markup():
    assert parse("<p>a</p>").join(["<img src=x onerror=y>"]) == "<p>&lt;img src=x onerror=y&gt;</p>"
    assert parse("<img alt='a'>").join(['l\'eau "x"']) == "<img alt='l&#x27;eau \"x\"'>"
    assert parse("<img alt=a>").join(['b" onerror=c']) == '<img alt="b&quot; onerror=c">'


def test_an_absurd_character_number_is_refused_by_name():
    with pytest.raises(InputError, match="hundred digits"):
        parse(f"a &#{'9' * 5000};")


def test_a_paragraph_of_too_many_tags_is_refused():
    with pytest.raises(InputError, match="over 13,000 tags"):
        parse("<b>a</b> " * (MOST_MARKS // 2 + 1))
