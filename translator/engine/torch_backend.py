"""The back end on transformers: for CUDA, for BERT models, and as the reference for conversions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import BaseModelOutput

from translator.engine.backend import Backend, Capacity, Decoder, Floats, Pieces, Prediction
from translator.errors import ModelError

_CAPACITIES = {
    "cpu": Capacity(searching=224, scoring=96, encoding=224, takes_latecomers=False),
    "cuda": Capacity(searching=4_096, scoring=2_048, encoding=4_096, takes_latecomers=False),
}


class TorchBackend(Backend):
    def __init__(self, model: Any, writable: Sequence[int], start: int, end: int, positions: int) -> None:
        """`model` is an encoder-decoder with eager attention, on its device."""
        self.model, self.start, self.end, self.positions = model, start, end, positions
        self.writable = torch.tensor(writable, device=model.device)
        self.capacity = _CAPACITIES[model.device.type]

    def decoder(self) -> Decoder:
        return _Decoder(self)


@contextmanager
def _naming_gpu_failures() -> Iterator[None]:
    try:
        yield
    except (torch.OutOfMemoryError, torch.AcceleratorError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise ModelError(f"The GPU failed ({cause}). Free it and start again, or set TRANSLATOR_DEVICE=cpu.") from None


class _Decoder(Decoder):
    def __init__(self, backend: TorchBackend) -> None:
        self._backend, self._model, self._cache = backend, backend.model, None

    @torch.no_grad()
    @_naming_gpu_failures()
    def encode(self, sources: Sequence[Pieces]) -> range:
        pieces, self._mask = self._padded(sources)
        self._states = self._model.get_encoder()(input_ids=pieces, attention_mask=self._mask).last_hidden_state
        return range(len(sources))

    def step(self, parents: list[int], pieces: list[int], best: int, *, with_attention: bool = False) -> Prediction:
        return self._run(parents, [(piece,) for piece in pieces], best, with_attention)

    def read(self, parents: list[int], targets: list[Pieces], *, with_attention: bool = False) -> Prediction:
        return self._run(parents, targets, 1, with_attention)

    @torch.no_grad()
    @_naming_gpu_failures()
    def _run(self, parents: list[int], targets: list[Pieces], best: int, with_attention: bool) -> Prediction:
        rows, (pieces, is_piece) = torch.tensor(parents, device=self._model.device), self._padded(targets)
        self._states, self._mask = self._states[rows], self._mask[rows]
        if self._cache is not None:
            self._cache.reorder_cache(rows)
        output = self._model(
            encoder_outputs=BaseModelOutput(self._states),
            attention_mask=self._mask,
            decoder_input_ids=pieces,
            cache=self._cache,
            use_cache=True,
            output_attentions=with_attention,
        )
        self._cache, attention = output.cache, []
        if with_attention:
            by_row = torch.stack(output.cross_attentions).float().mean(dim=2).permute(1, 2, 0, 3)[is_piece].cpu()
            lengths = self._mask.sum(dim=1).repeat_interleave(is_piece.sum(dim=1)).tolist()
            attention = [layers[:, :length].numpy() for layers, length in zip(by_row, lengths, strict=True)]
        return _Prediction(output.logits[is_piece].float(), self._backend.writable, best, attention)

    def _padded(self, rows: Sequence[Pieces]) -> tuple[torch.Tensor, torch.Tensor]:
        pieces = pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=-1)
        pieces = pieces.to(self._model.device)
        return pieces.clamp(min=0), pieces >= 0


class _Prediction(Prediction):
    def __init__(self, logits: torch.Tensor, writable: torch.Tensor, best: int, attention: list[Floats]) -> None:
        self._logits, self._writable, self._attention = logits, writable, attention
        weighed = logits[:, writable]
        self._normalisers = weighed.logsumexp(dim=1)
        peaks, columns = weighed.topk(min(best, len(writable)))
        self.pieces, self.log_probs = writable[columns].tolist(), (peaks - self._normalisers[:, None]).tolist()

    def log_probs_of(self, rows: Sequence[int], pieces: Sequence[int]) -> list[float]:
        found = self._logits[list(rows), list(pieces)] - self._normalisers[list(rows)]
        is_weighed = torch.isin(torch.tensor(pieces, device=found.device), self._writable)
        return torch.where(is_weighed, found, torch.nn.functional.logsigmoid(found)).tolist()

    def attention(self, rows: Sequence[int]) -> Floats:
        return np.stack([self._attention[row] for row in rows])
