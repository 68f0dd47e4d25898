"""A model's loss and chrF on the validation set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np
import torch
from sacrebleu.metrics.chrf import CHRF
from transformers import GenerationConfig

from translator.training.architecture import Network, Vocabulary, as_tensors
from translator.training.config import Direction
from translator.training.sampling import into_batches


@dataclass(frozen=True)
class Validation:
    step: int
    loss: float  # For each target piece, without label smoothing.
    chrf: float  # The mean over the directions, with greedy search.
    by_direction: dict[str, float]


@torch.no_grad()
def validate(
    network: Network,
    vocabulary: Vocabulary,
    pairs: Mapping[Direction, Sequence[tuple[str, str]]],
    step: int,
    batch_tokens: int,
    longest: int,
) -> Validation:
    framed = {}
    for direction, rows in pairs.items():
        sources, targets = zip(*rows, strict=True)
        encoded = zip(vocabulary.encode_sources(sources), vocabulary.encode_targets(targets), strict=True)
        framed[direction] = [
            vocabulary.frame([np.array(s[:longest])], [np.array(t[:longest])], direction[1]) for s, t in encoded
        ]

    model = network.model
    outputs: dict[int, str] = {}
    loss = pieces = 0.0
    network.eval()
    for batch in into_batches([example for examples in framed.values() for example in examples], batch_tokens):
        tensors = as_tensors(batch, vocabulary.source_pad, model.device)
        loss += network(tensors, 0.0).item()
        pieces += tensors.target_mask.sum().item()
        limit = min(longest + 1, 2 * tensors.source.shape[1] + 8)
        greedy = GenerationConfig(
            num_beams=1, max_new_tokens=limit, max_length=None, eos_token_id=vocabulary.target_end
        )
        generated = model.generate(tensors.source, attention_mask=tensors.source_mask, generation_config=greedy)
        outputs |= {
            id(example): vocabulary.decode_target(ids) for example, ids in zip(batch, generated.tolist(), strict=True)
        }
    network.train()

    scores = {
        "-".join(direction): CHRF()
        .corpus_score([outputs[id(e)] for e in framed[direction]], [[t for _, t in rows]])
        .score
        for direction, rows in pairs.items()
    }
    rounded = {name: round(score, 2) for name, score in scores.items()}
    return Validation(step, round(loss / pieces, 4), round(mean(scores.values()), 2), rounded)
