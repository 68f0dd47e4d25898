"""What the search needs of a model: to encode sources, and to take a step."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pieces = tuple[int, ...]
Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


class Prediction(ABC):
    """What may come next, for each row of a step. Log-probabilities add up to 1 over the output layer's pieces."""

    pieces: list[list[int]]  # The likeliest first.
    log_probs: list[list[float]]

    @abstractmethod
    def log_probs_of(self, rows: Sequence[int], pieces: Sequence[int]) -> list[float]:
        """Of one piece for each row. A piece outside the output layer is weighed as if it alone were added to it."""

    @abstractmethod
    def attention(self, rows: Sequence[int]) -> Floats:
        """Of one sentence's rows: by row, layer and source piece, as the mean of the heads. Only `with_attention`."""


class Decoder(ABC):
    """Some sentences on their way through a model. Each row is one hypothesis of one sentence."""

    @abstractmethod
    def encode(self, sources: Sequence[Pieces]) -> range:
        """Adds an empty row for each source after the last step's rows, and returns their numbers."""

    @abstractmethod
    def step(self, parents: list[int], pieces: list[int], best: int, *, with_attention: bool = False) -> Prediction:
        """Each new row is one of the last rows and one more piece. The prediction has each row's `best` pieces.

        A sentence's rows stand together. A sentence that no row continues leaves.
        """

    @abstractmethod
    def read(self, parents: list[int], targets: list[Pieces], *, with_attention: bool = False) -> Prediction:
        """All steps at once, from empty rows. The prediction has a row for each piece, and ends the decoder."""


@dataclass(frozen=True)
class Capacity:
    """In source pieces, where each sentence counts as the longest of its batch."""

    searching: int
    scoring: int
    encoding: int  # At one go. It bounds how long a worker is taken up.
    takes_latecomers: bool  # Whether sources can be encoded after the first step.


class Backend(ABC):
    """A loaded model. Threads can share it, each with a decoder of its own."""

    start: int  # The piece that the decoder reads first.
    end: int
    positions: int
    capacity: Capacity

    @abstractmethod
    def decoder(self) -> Decoder: ...
