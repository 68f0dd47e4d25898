"""What the loop needs of a model, whichever kind it is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from translator.training.loss import output_loss
from translator.training.sampling import Example, Pieces

POSITIONS = 512


class Vocabulary(ABC):
    """The tokenizers in a model's folder."""

    is_joint: bool
    source_pad: int
    target_end: int

    @abstractmethod
    def encode_sources(self, texts: Sequence[str]) -> list[list[int]]: ...

    @abstractmethod
    def encode_targets(self, texts: Sequence[str]) -> list[list[int]]: ...

    @abstractmethod
    def decode_target(self, ids: Sequence[int]) -> str: ...

    @abstractmethod
    def source_marks(self, target_language: str) -> tuple[list[int], list[int]]:
        """What stands before a source, and after it."""

    def frame(self, sources: Sequence[Pieces], targets: Sequence[Pieces], target_language: str) -> Example:
        before, after = self.source_marks(target_language)
        source = np.concatenate([before, *sources, after], dtype=np.int64, casting="unsafe")
        return source, np.concatenate([*targets, [self.target_end]], dtype=np.int64, casting="unsafe")


class Network(torch.nn.Module, ABC):
    """A transformers model, opened up before its output layer so that the loss can take that in parts."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    @abstractmethod
    def hidden(self, source: torch.Tensor, mask: torch.Tensor, decoder_input: torch.Tensor) -> torch.Tensor: ...

    @abstractmethod
    def output_layer(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Its weight and its bias."""

    def adjust_gradients(self) -> None:
        """Before each update."""

    def forward(self, batch: "Tensors", smoothing: float) -> torch.Tensor:
        """The loss, summed over the target's pieces."""
        start = torch.full_like(batch.target[:, :1], self.model.config.decoder_start_token_id)
        hidden = self.hidden(batch.source, batch.source_mask, torch.cat([start, batch.target[:, :-1]], dim=1))
        return output_loss(hidden[batch.target_mask], *self.output_layer(), batch.target[batch.target_mask], smoothing)


@dataclass(frozen=True)
class Tensors:
    source: torch.Tensor
    source_mask: torch.Tensor
    target: torch.Tensor
    target_mask: torch.Tensor


def as_tensors(batch: Sequence[Example], source_pad: int, device: torch.device) -> Tensors:
    def padded(rows: Sequence[Pieces], pad: int) -> tuple[torch.Tensor, torch.Tensor]:
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, pad)
        ids[mask] = np.concatenate(rows)
        return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)

    sources, targets = zip(*batch, strict=True)
    return Tensors(*padded(sources, source_pad), *padded(targets, 0))
