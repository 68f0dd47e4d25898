"""CommonMark with GitHub's additions, by markdown-it-py, which is made to tell where its inline tokens lie."""

from collections.abc import Callable

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

_InlineRule = Callable[[StateInline, bool], bool]


def blocks_of(source: str, definitions: EnvType) -> list[Token]:
    """`definitions` gains those of the links and footnotes. Inline content is left unparsed."""
    return _PARSER.parse(source, definitions)


def inlines_of(content: str, definitions: EnvType) -> list[Token]:
    """Each piece of markup has its `meta["extent"]` in `content`, and a link or picture its `meta["label_end"]`."""
    return _PARSER.inline.parse(content, _PARSER, definitions, [])


def _locating(rule: _InlineRule) -> _InlineRule:
    def located(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if not silent and (added := [token for token in state.tokens[count:] if token.type != "text"]):
            added[0].meta["extent"] = added[-1].meta["extent"] = start, state.pos
            if rule in (rules_inline.link, rules_inline.image):
                added[-1].meta["label_end"] = parseLinkLabel(state, state.src.index("[", start))
        return True

    return located


def _locating_delimiters(rule: _InlineRule) -> _InlineRule:
    """Each delimiter is a text token at first, and becomes markup if it finds a partner."""

    def located(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if not rule(state, silent):
            return False
        end, tokens = state.pos, reversed(state.tokens)
        while end > start:
            token = next(tokens)
            token.meta["extent"] = end - len(token.content), end
            end -= len(token.content)
        return True

    return located


def _closed_fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A fence that is never closed is ordinary text. In CommonMark it would hide all that follows."""
    if not (opens := rules_block.fence(state, start, end, True)) or silent:
        return opens
    line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    length, kind = len(line) - len(line.lstrip(line[0])), (line[0], state.level)
    # Remembered, or many such lines would each be followed to the end.
    shortest, until = state.env.setdefault("unclosed", {}).get(kind, (0, 0))
    if length >= shortest and start < until:
        return False
    rules_block.fence(state, start, end, False)
    content = state.tokens[-1].content
    if state.line - start == 2 + content.count("\n") + bool(content.rpartition("\n")[2]):
        return True
    state.tokens.pop()
    state.env["unclosed"][kind], state.line = (length, state.line), start
    return False


def _build() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 50}).enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    parser.core.ruler.enableOnly(["normalize", "block"])
    parser.block.ruler.at("fence", _closed_fence, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    rules = parser.inline.ruler
    rules.at("backticks", _locating(rules_inline.backtick))
    for name in ("link", "image", "autolink", "html_inline"):
        rules.at(name, _locating(getattr(rules_inline, name)))
    for name in ("emphasis", "strikethrough"):
        rules.at(name, _locating_delimiters(getattr(rules_inline, name).tokenize))
    return parser


_PARSER = _build()
