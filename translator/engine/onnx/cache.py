"""The keys and values that a batch's sentences attend to."""

from collections.abc import Mapping

import numpy as np

from translator.engine.backend import Floats


class Cache:
    """Each sentence has a place, and all places have the same number of slots.

    Attention reads every slot, so the places are packed. They are laid out anew inside one buffer, since fresh memory
    costs more than the copying does. A slot that is not in use holds zeros or old values, and must be masked.
    """

    def __init__(self, tensors: int, features: int, dtype: type) -> None:
        self._buffer: Floats = np.zeros((tensors, 0, features), dtype)
        self.places = self.slots = 0

    @property
    def array(self) -> Floats:
        """By tensor, place and slot."""
        tensors, _, features = self._buffer.shape
        return self._buffer[:, : self.places * self.slots].reshape(tensors, self.places, self.slots, features)

    def move(self, origins: Mapping[int, int]) -> None:
        array = self.array
        for place, origin in origins.items():
            for tensor in array:
                tensor[place] = tensor[origin]

    def resize(self, places: int, slots: int, expected_slots: int = 0) -> None:
        """It keeps what fits. A new buffer has room for `expected_slots`."""
        old, (tensors, room, features) = self.array, self._buffer.shape
        kept_places, kept_slots, is_growing = min(places, self.places), min(slots, self.slots), slots > self.slots
        has_moved = slots != self.slots or places * slots > room
        if places * slots > room:
            wanted = max(slots * 3 // 2 if room else slots, expected_slots)
            self._buffer = np.zeros((tensors, places * wanted, features), old.dtype)
        self.places, self.slots = places, slots
        if has_moved:
            order = range(kept_places)[:: -1 if is_growing else 1]  # So that none is overwritten before it has moved.
            for target, source in zip(self.array, old, strict=True):
                for place in order:
                    target[place, :kept_slots] = source[place, :kept_slots]
