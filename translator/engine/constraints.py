"""What one sentence's translation must and must not contain."""

from dataclasses import dataclass

from translator.engine.backend import Pieces

_REPETITION_PENALTY = 1.3
_LONGEST_REPEAT = 2


@dataclass(frozen=True)
class Constraints:
    prefix: Pieces = ()  # The translation begins so, whatever is banned.
    banned: tuple[Pieces, ...] = ()
    required: tuple[Pieces, ...] = ()
    avoids_repeats: bool = False  # Penalises each piece that is written again, and bans any three in a row.

    def __post_init__(self) -> None:
        if not all((*self.banned, *self.required)):
            raise ValueError("A banned or required phrase is empty.")

    def blocked(self, written: Pieces) -> set[int]:
        """The pieces that cannot come next."""
        phrases = self.banned
        if self.avoids_repeats:
            phrases += tuple(written[at : at + _LONGEST_REPEAT + 1] for at in range(len(written) - _LONGEST_REPEAT))
        return {phrase[-1] for phrase in phrases if _ends_with(written, phrase[:-1])}

    def penalty(self, written: Pieces, piece: int) -> float:
        """A factor on the piece's log-probability."""
        return _REPETITION_PENALTY if self.avoids_repeats and piece in written else 1.0

    def advance(self, progress: tuple[int, ...], written: Pieces) -> tuple[int, ...]:
        """How many pieces of each required phrase stand written, given how many did before the last piece."""
        return tuple(
            done if done == len(phrase) else next(n for n in range(done + 1, -1, -1) if _ends_with(written, phrase[:n]))
            for phrase, done in zip(self.required, progress, strict=True)
        )

    def wanted(self, progress: tuple[int, ...]) -> set[int]:
        """The pieces that would begin or continue a required phrase. None, once all are written."""
        return {phrase[done] for phrase, done in zip(self.required, progress, strict=True) if done < len(phrase)}


def _ends_with(written: Pieces, ending: Pieces) -> bool:
    return not ending or written[-len(ending) :] == ending
