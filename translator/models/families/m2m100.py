"""M2M-100, and NLLB, which has the same network. The text begins with its language's token, and so does the output."""

import re
from pathlib import Path
from typing import Any

from translator.engine.onnx.weights import Architecture, Tensors
from translator.errors import UnsuitableModelError
from translator.models.checkpoint import TOKENIZER_CONFIG, read_json, read_json_if_any
from translator.models.families.family import Family, language_of
from translator.models.families.layers import array, export_like_bart
from translator.models.families.tokenizer import END, SentencePieceTokenizer, Tokenizer, load_sentencepiece
from translator.routing.cards import ModelCard, Origin

# In the order of their tokens' ids, which follow those of vocab.json.
_LANGUAGES = (  # noqa: SIM905
    "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu ha he hi hr ht hu hy "
    "id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl no ns oc or pa pl ps pt ro ru "
    "sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo zh zu"
).split()
_TOKEN_FORM = "__{target}__"
_NLLB_TOKEN = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")
_PIECES = "sentencepiece.bpe.model"


class LanguageFirstTokenizer(SentencePieceTokenizer):
    start = END

    def __init__(self, folder: Path, ids: dict[str, int], tokens: list[str]) -> None:
        model, self.tokens, self.sample_token = load_sentencepiece(folder / _PIECES), tokens, next(iter(tokens), None)
        super().__init__(model, model, ids, {"<s>", "<mask>", *tokens})

    def encode(self, text: str, token: str | None = None, source_token: str | None = None) -> list[str]:
        return [*([source_token] if source_token else []), *self.encode_source(text), END]

    def opening(self, token: str | None) -> list[str]:
        return [token] if token else []


class M2M100Family(Family):
    name, model_type, model_class = "m2m100", "m2m_100", "M2M100ForConditionalGeneration"
    tokenizer_files = ("vocab.json", _PIECES)

    def tokenizer(self, folder: Path) -> LanguageFirstTokenizer:
        ids, tokens = read_json(folder / "vocab.json"), [_TOKEN_FORM.format(target=code) for code in _LANGUAGES]
        return LanguageFirstTokenizer(folder, ids | {token: at for at, token in enumerate(tokens, len(ids))}, tokens)

    def describe(self, folder: Path, model_id: str, origin: Origin) -> ModelCard:
        return m2m100_card(model_id, origin)

    def check(self, folder: Path) -> None:
        config = read_json_if_any(folder / TOKENIZER_CONFIG)
        # Such as SMaLL-100, whose text begins with the target's token, and the WMT21 models.
        is_other = not str(config.get("tokenizer_class", "M2M100")).startswith("M2M100")
        if is_other or config.get("language_codes", "m2m100") != "m2m100":
            raise UnsuitableModelError("it names the languages otherwise than M2M-100 does")

    def export(self, model: Any, tokenizer: Tokenizer) -> tuple[Architecture, Tensors]:
        architecture, tensors = export_like_bart(model, tokenizer, norm_first=True)
        for side in ("encoder", "decoder"):
            table = getattr(model.model, side).embed_positions
            tensors[f"{side}.positions"] = array(table.weights)[table.padding_idx + 1 :]
        return architecture, tensors


class NllbFamily(M2M100Family):
    name, tokenizer_class = "nllb", "Nllb"
    tokenizer_files = ("tokenizer.json", _PIECES)

    def tokenizer(self, folder: Path) -> LanguageFirstTokenizer:
        stored = read_json(folder / "tokenizer.json")
        added = {token["content"]: token["id"] for token in stored["added_tokens"]}
        tokens = list(filter(_NLLB_TOKEN.fullmatch, added))
        return LanguageFirstTokenizer(folder, stored["model"]["vocab"] | added, tokens)

    def describe(self, folder: Path, model_id: str, origin: Origin) -> ModelCard:
        codes = tuple(filter(language_of, self.tokenizer(folder).tokens))
        return ModelCard(model_id, codes, codes, "{target}", origin, family=self.name)

    def check(self, folder: Path) -> None:
        pass


def m2m100_card(model_id: str, origin: Origin = "catalogue") -> ModelCard:
    codes = tuple(_LANGUAGES)
    return ModelCard(model_id, codes, codes, _TOKEN_FORM, origin, size="big", family=M2M100Family.name)


M2M100, NLLB = M2M100Family(), NllbFamily()
