"""Checks a converted model against transformers, on the machine where it is to run."""

from dataclasses import replace
from statistics import fmean

from translator.engine.backend import Backend
from translator.engine.batches import search_all
from translator.engine.constraints import Constraints
from translator.engine.search import Decoded, Search
from translator.models.families.tokenizer import Tokenizer

TOLERANCES = {"int8": 0.3, "float32": 0.01}  # In nats a piece.
# A model is given those that it reads in the fewest pieces. Any text would show a wrong graph.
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


def sample_translations(reference: Backend, tokenizer: Tokenizer) -> dict[Search, Decoded]:
    token = tokenizer.sample_token
    readable = sorted(
        _SENTENCES, key=lambda text: (not tokenizer.can_spell(text), tokenizer.count(text) / len(text.encode()))
    )
    opening = tuple(tokenizer.target_vocabulary[piece] for piece in tokenizer.opening(token))
    sources = (
        [tokenizer.vocabulary[piece] for piece in tokenizer.encode(text, token, token)] for text in readable[:_TRIED]
    )
    limit = min(_MOST_PIECES, reference.positions - 2)
    searches = [Search(tuple(source[-reference.positions :]), limit, 1, opening=opening) for source in sources]
    return {search: beam[0] for search, beam in zip(searches, search_all(reference, searches), strict=True)}


def distance(converted: Backend, expected: dict[Search, Decoded]) -> float:
    """How far the log-probabilities of the reference's translations lie from the reference's own, on average."""
    # As a prefix, they go through the same steps as any translation.
    forced = [
        replace(search, limit=len(search.opening + theirs.pieces) + 1, constraints=Constraints(prefix=theirs.pieces))
        for search, theirs in expected.items()
    ]
    found = [beam[0] for beam in search_all(converted, forced)]
    return fmean(
        abs(one - other)
        for theirs, ours in zip(expected.values(), found, strict=True)
        for one, other in zip(theirs.log_probs, ours.log_probs, strict=False)
    )
