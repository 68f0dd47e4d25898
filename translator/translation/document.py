"""A parsed text as the sentences of all its segments, and the way from their translations back to a whole."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise

from translator.formats.segments import Parsed, Segment, segments_in
from translator.results import Sentence
from translator.text.characters import on_one_line
from translator.text.leftovers import covered_in, note_on_prose
from translator.text.passage import Passage, split_text
from translator.text.politeness import Address, addresses_of


@dataclass(frozen=True)
class Document:
    parsed: Parsed
    passages: tuple[Passage, ...]  # One for each segment.
    language: str

    @cached_property
    def sentences(self) -> list[str]:
        """With their format's marks, and on one line."""
        return [sentence for passage in self.passages for sentence in passage.unwrapped]

    @cached_property
    def _places(self) -> list[range]:
        ends = accumulate((len(passage.sentences) for passage in self.passages), initial=0)
        return [range(start, stop) for start, stop in pairwise(ends)]

    @cached_property
    def _segments(self) -> list[Segment]:
        return [segment for segment, own in zip(self.parsed.segments, self._places, strict=True) for _ in own]

    @cached_property
    def _elided(self) -> dict[Segment, str]:
        """A segment inside a sentence's markup, such as a picture's description, is shown as a sentence of its own."""
        return dict.fromkeys(self._segments, "…")

    @property
    def paragraphs(self) -> list[range]:
        """The places of each one's sentences."""
        by_passage = zip(self.passages, self._places, strict=True)
        return [own[found.start : found.stop] for passage, own in by_passage for found in passage.paragraphs]

    @cached_property
    def addresses(self) -> list[Address | None]:
        """How each sentence addresses its reader."""
        return addresses_of(self.sentences, self.language)

    def leaving(self, places: Collection[int]) -> "Document":
        """Without the sentences at these places, which stay as they are."""
        by_passage = zip(self.passages, self._places, strict=True)
        kept = (passage.leaving({p - own.start for p in own if p in places}) for passage, own in by_passage)
        return replace(self, passages=tuple(kept))

    def by_segment(self, translations: Sequence[str], language: str) -> list[str]:
        """Each segment's text, from a translation of each sentence with its marks."""
        by_passage = zip(self.passages, self._places, strict=True)
        return [passage.join(translations[own.start : own.stop], language) for passage, own in by_passage]

    def join(self, translations: Sequence[str], language: str) -> str:
        return self.parsed.join(self.by_segment(translations, language))

    def shown_source(self, place: int) -> str:
        return self._segments[place].show(self.sentences[place], self._elided)

    def plain(self, place: int, text: str | None = None) -> str:
        """The sentence, or a translation of it, as a reader sees it: without its format's markup."""
        return on_one_line(self._segments[place].plain(self.sentences[place] if text is None else text))

    def shown(self, place: int, marked: Sentence) -> Sentence:
        """The sentence with its format's own markup, as people and programs get it."""

        def show(text: str) -> str:
            return self._segments[place].show(text, self._elided)

        shown = replace(
            marked,
            source=show(marked.source),
            text=show(marked.text),
            intermediate=marked.intermediate and show(marked.intermediate),
            alternatives=tuple(map(show, marked.alternatives)),
        )
        return marked if shown == marked else replace(shown, with_marks=marked)

    @cached_property
    def gaps(self) -> list[str]:
        """What stands before, between and after the sentences, to be shown around them."""
        passages, gaps = dict(zip(self.parsed.segments, self.passages, strict=True)), [list[str]()]
        for part in self.parsed.parts:
            gaps[-1] += [part] if isinstance(part, str) else []
            for segment in segments_in([part]):
                if segment is part or passages[segment].sentences:
                    first, *others = (segment.show(gap, self._elided) for gap in passages[segment].gaps)
                    gaps[-1].append(first if segment is part else "\n" + first)
                    gaps += ([gap] for gap in others)
        return list(map("".join, gaps))


def notes_on_left(parsed: Parsed) -> list[str]:
    """On prose that no model will see."""
    covered = chain.from_iterable(covered_in(segment.text) for segment in parsed.segments)
    return list(filter(None, [note_on_prose(chain(parsed.left, covered))]))


def split_document(parsed: Parsed, language: str) -> Document:
    passages = (split_text(segment.text, language, is_wrapped=segment.is_wrapped) for segment in parsed.segments)
    return Document(parsed, tuple(passages), language)
