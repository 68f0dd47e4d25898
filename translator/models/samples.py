"""Sentences to try a model with, whichever languages it reads."""

from collections.abc import Sequence

from translator.engine.backend import Backend
from translator.engine.search import Search
from translator.models.families.tokenizer import Tokenizer

_SENTENCES = (
    "The council will meet again on 12 March, if the weather allows it.",
    "Where did you put the keys?",
    "My sister has worked at the hospital for three years.",
    "Der Zug kam gestern fast eine Stunde zu spät.",
    "Kannst du mir bitte sagen, was das kostet?",
    "Nous avons acheté une petite maison près de la mer.",
    "¿A qué hora empieza la reunión de mañana?",
    "Вчера мы долго говорили о новой работе.",
    "Huomenna menemme koko perheen kanssa kirjastoon.",
    "Yarın sabah erkenden yola çıkacağız.",
    "ذهبت إلى السوق مع أخي صباح اليوم.",
    "मैं कल अपने दोस्त से मिलने जाऊँगा।",
    "我们明天早上一起去图书馆。",
    "昨日は雨が降ったので、家にいました。",
    "오늘 저녁에 친구를 만나기로 했어요.",
)
_TRIED, _MOST_PIECES = 5, 24


def readable_sentences(tokenizer: Tokenizer) -> list[str]:
    """Those that it reads in the fewest pieces."""
    return sorted(
        _SENTENCES, key=lambda text: (not tokenizer.can_spell(text), tokenizer.count(text) / len(text.encode()))
    )[:_TRIED]


def greedy_searches(
    backend: Backend, tokenizer: Tokenizer, texts: Sequence[str], *, with_attention: bool = False
) -> list[Search]:
    token, limit = tokenizer.sample_token, min(_MOST_PIECES, backend.positions - 2)
    opening = tuple(tokenizer.target_vocabulary[piece] for piece in tokenizer.opening(token))
    sources = (tuple(tokenizer.vocabulary[piece] for piece in tokenizer.encode(text, token, token)) for text in texts)
    return [
        Search(source[-backend.positions :], limit, 1, opening=opening, with_attention=with_attention)
        for source in sources
    ]
