"""Translates one sentence so that nothing is lost or invented: try, verify, and fall back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import regex

from translator.text import checks, imposing
from translator.text.characters import LETTER, space_between, weight
from translator.text.fragments import FINAL_PUNCTUATION, beginning_like, cut_around, ending_like, line_ending_like
from translator.text.layout import has_words, mask
from translator.text.placeholders import ATTEMPTS, NAMES, ModelInput, with_placeholders
from translator.text.placement import Markup, peel
from translator.text.quantities import with_source_values
from translator.text.rounds import Beam, Hypothesis, Request, Work, together
from translator.text.splitting import best_boundary, clause_boundary
from translator.text.template import BRACKETED, SLOT, Slot, Template, Vocabulary
from translator.text.terms import Term

UNREADABLE = "The model cannot spell this sentence, so it is left as it is."
CUT = "The model kept losing a number, an address or the like, so the parts around it were translated apart."
NOT_BEGUN = "The translation could not be made to begin as asked."
_MOST_SLOTS_AT_ONCE = 6
_MOST_REQUIRED_PIECES = 6  # Each widens the beam. And a model that left out more has not understood the sentence.
_BUDGET_FACTOR, _LEAST_BUDGET = 10, 200  # Once the model has read this many times a sentence's pieces, retries end.


@dataclass(frozen=True)
class Outcome:
    text: str
    warnings: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()  # The other sound candidates of its beam.
    # Its words for each of the terms, if any was to be followed. Empty for one that is lost.
    terms: tuple[str, ...] = ()
    nats: float = 0  # The model's negative log-probability of what it wrote, before anything was imposed.
    length: int = 0  # Of that.

    @property
    def surprise(self) -> float | None:
        """In nats a character: unlike pieces, those are the same for all vocabularies. None if no model wrote it."""
        return self.nats / self.length if self.length else None


@dataclass(frozen=True)
class _Candidate:
    text: str
    lost: tuple[str, ...]  # The marks of the slots that it lacks.
    fault: str | None
    found: Hypothesis

    def outcome(self, text: str, warnings: tuple[str, ...] = (), alternatives: tuple[str, ...] = ()) -> Outcome:
        return Outcome(text, warnings, alternatives, nats=self.found.nats, length=weight(self.found.text) + 1)


class SentenceTranslator:
    def __init__(
        self,
        sentence: str,
        vocabulary: Vocabulary,
        source: str,
        target: str,
        longest: int,
        *,
        alternatives: bool = False,
        terms: Sequence[Term] = (),
        prefix: str = "",
    ) -> None:
        """`longest` is the most pieces that the model is given at once. `alternatives` searches for a full beam."""
        self._sentence, self._vocabulary, self._target, self._longest = sentence, vocabulary, target, longest
        self._source, self._wants_alternatives = source, alternatives
        self._terms, self._signs, self._prefix = terms, dict[int, str](), prefix
        self._template = Template(sentence, vocabulary, (source, target))
        if terms:
            self._sentence, self._signs = imposing.hide(sentence, terms, self._template, vocabulary)
        if self._signs:
            self._template = Template(self._sentence, vocabulary, (source, target))
        self._budget = max(_LEAST_BUDGET, _BUDGET_FACTOR * vocabulary.count(sentence))

    @property
    def _slots(self) -> Mapping[str, Slot]:
        return self._template.slots

    def translate(self) -> Work[Outcome]:
        prefix = self._prefix
        outcome = yield from self._with_brackets()
        if not (self._terms or prefix):
            return outcome
        text = outcome.text.translate(self._signs)
        warnings = (*outcome.warnings, *imposing.warnings_on_missing(self._terms, text, self._target))
        warnings += (NOT_BEGUN,) * (not _letters(text).startswith(_letters(prefix)))
        return replace(outcome, text=text, warnings=tuple(dict.fromkeys(warnings)), alternatives=())

    def _with_brackets(self) -> Work[Outcome]:
        """Brackets go to the model as they are. If it loses or unpairs one, they are placed as markup is."""
        outcome = yield from self._translate()
        if BRACKETED.search(self._template.text) and not _has_brackets_of(self._sentence, outcome.text):
            languages = self._source, self._target
            self._template = Template(self._sentence, self._vocabulary, languages, hides_brackets=True)
            return (yield from self._translate())
        return outcome

    def _translate(self) -> Work[Outcome]:
        if not LETTER.search(self._template.text):
            return Outcome(self._sentence, (UNREADABLE,) if has_words(mask(self._sentence)) else ())
        before, core, after = peel(self._template.text, self._slots)
        markup = Markup(core, self._slots)
        whole = yield from self._whole(markup.plain)
        if whole.warnings == (checks.EMPTY,) and whole.text == markup.plain:
            return replace(whole, text=self._sentence)

        whole = yield from self._with_terms(markup.plain, whole, None)  # Those that a cut or a repair went past.
        if any(term.wanted is None for term in self._terms):
            located = yield from imposing.locate(markup.plain, whole.text, self._terms, self._slots)
            words = {own.term: SLOT.sub("", whole.text[slice(*own.extent)]).strip() for own in located}
            whole = replace(whole, terms=tuple(words.get(term, "") for term in self._terms))

        def finished(text: str) -> Work[str]:
            placed = yield from markup.place(line_ending_like(markup.plain, text, self._source))
            return self._template.fill(before + imposing.with_whole_terms(placed, self._terms, self._slots) + after)

        others = whole.alternatives if self._wants_alternatives or not markup.has_marks else ()
        best, *alternatives = yield from together(map(finished, (whole.text, *others)))
        return replace(whole, text=best, alternatives=tuple(alternatives))

    def _whole(self, text: str) -> Work[Outcome]:
        """`text` has slots for words only."""
        if not LETTER.search(text):
            return Outcome(text)
        marks = SLOT.findall(text)
        hidden = {mark for mark in marks if not self._slots[mark].shown}
        seen = SLOT.sub(lambda mark: " Tom " if mark[0] in hidden else self._slots[mark[0]].shown, text)
        if len(text) > 1 and (self._vocabulary.count(seen) > self._longest or len(hidden) > _MOST_SLOTS_AT_ONCE):
            return (yield from self._in_two(text, best_boundary(text)))

        tried: list[_Candidate] = []
        # Attempt -1 needs no placeholders: it shows every slot as it is.
        for attempt in range(0 if hidden else -1, ATTEMPTS):
            if tried and self._budget <= 0:
                break
            if not (shown := with_placeholders(text, self._slots, hidden, attempt, self._vocabulary)):
                continue
            candidates = yield from self._candidates(shown)
            if not tried and all(candidate.lost for candidate in candidates):
                candidates += yield from self._insisting(shown, candidates[0])
            tried += candidates
            if whole := [candidate for candidate in candidates if not candidate.lost]:
                outcome = yield from self._repaired(text, shown, whole)
                return (yield from self._with_terms(text, outcome, shown))
            if candidates[0].fault == checks.LOOP and self._is_long(shown):  # Other placeholders would not cure that.
                return (yield from self._in_two(text, best_boundary(text)))
            hidden |= set(candidates[0].lost)
        lost = min((candidate.lost for candidate in tried), key=len, default=marks)
        return (yield from self._around(text, sorted(map(text.index, lost))[len(lost) // 2]))

    def _with_terms(self, text: str, outcome: Outcome, shown: ModelInput | None) -> Work[Outcome]:
        """Without `shown`, there is no new search."""
        if not self._terms:
            return outcome

        def search(source: str, required: tuple[str, ...], banned: tuple[str, ...]) -> Work[list[str]]:
            assert shown
            candidates = yield from self._candidates(replace(shown, template=source), required=required, banned=banned)
            return [candidate.text for candidate in candidates if not (candidate.lost or candidate.fault)]

        given = text, outcome.text, self._terms, self._slots, self._target, search if shown else None
        imposed, warnings = yield from imposing.impose(*given)
        return replace(outcome, text=imposed, warnings=(*outcome.warnings, *warnings), alternatives=())

    def _insisting(self, shown: ModelInput, best: _Candidate) -> Work[list[_Candidate]]:
        """Makes the search write what the model left out, while the model still reads the sentence as it is."""
        required = [shown.shown[mark] if mark in shown.hidden else self._slots[mark].text for mark in best.lost]
        if best.fault or sum(map(self._vocabulary.count, required)) > _MOST_REQUIRED_PIECES:
            return []
        candidates = yield from self._candidates(shown, required=tuple(required))
        return [candidate for candidate in candidates if not candidate.fault]

    def _candidates(
        self,
        shown: ModelInput,
        *,
        ending: str = "",
        avoids_repeats: bool = False,
        required: tuple[str, ...] = (),
        banned: tuple[str, ...] = (),
    ) -> Work[list[_Candidate]]:
        """The close rivals of the model's best. The rest of the beam is searched for where none of those will do."""
        names = [shown.shown[mark] for mark in shown.shown if mark in shown.hidden and shown.shown[mark] in NAMES]
        request = Request(
            shown.text + ending, avoids_repeats, required, banned=banned, prefix=self._shown_prefix(shown)
        )
        self._budget -= (cost := self._vocabulary.count(request.text))
        beam, *alone = yield [request, *map(Request, names)]
        spellings = {name: _spelling(name, name_beam) for name, name_beam in zip(names, alone, strict=True)}

        def judged(hypotheses: Beam) -> list[_Candidate]:
            return [self._judge(shown, found, spellings) for found in hypotheses]

        candidates = judged(beam)
        # A model that loops, or copies a long sentence, does so in a wider search too, where that costs the most.
        is_stuck = not beam[0].is_complete or (candidates[0].fault == checks.UNTRANSLATED and self._is_long(shown))
        is_worth_it = all(c.lost or c.fault for c in candidates) and not is_stuck
        if (is_worth_it and not required and self._budget > 0) or self._wants_alternatives:
            self._budget -= cost
            (wide,) = yield [replace(request, is_wide=True)]
            candidates += judged([found for found in wide if found not in beam])
        return candidates

    def _shown_prefix(self, shown: ModelInput) -> str:
        """As the model would have written it: with placeholders, and without markup."""
        prefix = self._prefix
        for mark, slot in self._slots.items() if prefix else ():
            if slot.text and (mark in shown.hidden or slot.role != "word"):
                prefix = prefix.replace(slot.text.translate(self._signs), shown.shown.get(mark, slot.lookalike), 1)
        return prefix if self._vocabulary.count(prefix) < self._longest else ""

    def _judge(self, shown: ModelInput, found: Hypothesis, spellings: Mapping[str, str]) -> _Candidate:
        source, output = shown.text, found.text
        if not regex.match(r"\p{Pd}", source):
            output = regex.sub(r"^\p{Pd}\s*+(?!\d)", "", output)  # Learnt from subtitles; it would begin a list.
        output = with_source_values(source, output, languages := (self._source, self._target))
        reading = shown.read(output, spellings)
        lost, warnings = list(reading.lost), [] if found.is_complete else [checks.TOO_LONG]
        restored = SLOT.sub(lambda mark: shown.shown[mark[0]], reading.text)
        for fault in checks.check(source, restored, languages):
            marks = [mark for mark, text in shown.shown.items() if any(_is_in(part, text) for part in fault.culprits)]
            lost += marks
            warnings += [] if marks else [fault.warning]
        gravest = checks.LOOP if checks.LOOP in warnings else next(iter(warnings), None)
        return _Candidate(reading.text, tuple(dict.fromkeys(lost)), gravest, found)

    def _repaired(self, text: str, shown: ModelInput, candidates: list[_Candidate]) -> Work[Outcome]:
        """The first sound candidate: of this beam, of one that avoids repeats, or of the sentence in two parts."""
        is_long = self._is_long(shown)
        is_runaway = all(candidate.fault in (checks.LOOP, checks.TOO_LONG) for candidate in candidates)
        if is_runaway and not is_long and self._budget > 0:
            retries = [self._candidates(shown, avoids_repeats=True)]
            if not FINAL_PUNCTUATION.search(text):  # Without a full stop, a model may not know to stop.
                retries.insert(0, self._candidates(shown, ending="."))
            again = yield from together(retries)
            candidates = candidates + [candidate for beam in again for candidate in beam if not candidate.lost]
        if sound := [candidate for candidate in candidates if not candidate.fault]:
            return sound[0].outcome(sound[0].text, alternatives=tuple(other.text for other in sound[1:]))
        best = candidates[0]
        if self._prefix and best.fault != checks.EMPTY:  # In parts, it would not begin as asked.
            return best.outcome(best.text, tuple(filter(None, [best.fault])))
        is_misshapen = best.fault in (checks.EMPTY, checks.LOOP, checks.TOO_LONG, checks.TOO_SHORT)
        if self._budget > 0 and (cut := clause_boundary(text) or (is_long and is_misshapen and best_boundary(text))):
            parts = yield from self._in_two(text, cut)
            if not parts.warnings or best.fault in (checks.EMPTY, checks.LOOP, checks.TOO_LONG):
                return parts
        assert best.fault
        if best.fault == checks.EMPTY:
            return Outcome(text, (best.fault,))
        shortened = checks.without_loops(best.text) if best.fault == checks.LOOP else best.text
        before, after = (regex.findall(r"\p{Co}|\d+", version) for version in (best.text, shortened))
        return best.outcome(shortened if before == after else best.text, (best.fault,))

    def _is_long(self, shown: ModelInput) -> bool:
        return self._vocabulary.count(shown.text) > self._longest // 6

    def _in_two(self, text: str, cut: int) -> Work[Outcome]:
        left, right, self._prefix = text[:cut].strip(), text[cut:].strip(), ""
        first, second = yield from together([self._whole(left), self._whole(right)])
        opening, ending = ending_like(left, first.text), beginning_like(right, second.text, self._vocabulary)
        return _combined(opening + space_between(opening, ending) + ending, first, second)

    def _around(self, text: str, index: int) -> Work[Outcome]:
        (left, middle, right), self._prefix = cut_around(text, index), ""
        first, second = yield from together([self._whole(left), self._whole(right)])
        opening, ending = ending_like(left, first.text), beginning_like(right, second.text, self._vocabulary)
        joined = opening + space_between(opening, middle) + middle + space_between(middle, ending) + ending
        return _combined(joined, Outcome("", (CUT,)), first, second)


def _has_brackets_of(source: str, output: str) -> bool:
    """Whole pairs may be added, and may change their shape."""
    opened, closed = (
        len(regex.findall(side, output)) - len(regex.findall(side, source)) for side in (r"[(\[（【［]", r"[)\]）】］]")
    )
    return opened == closed >= 0


def _letters(text: str) -> str:
    return regex.sub(r"\W++", "", text).casefold()


def _is_in(part: str, text: str) -> bool:
    """The 1 of a source is no part of its 12."""
    return bool(regex.search(rf"(?<!\d(?=\d)){regex.escape(part)}(?!(?<=\d)\d)", text))


def _spelling(name: str, beam: Beam) -> str:
    word = beam[0].text.strip(" .!?。")
    return word if regex.fullmatch(r"[\p{Lu}\p{Lo}][\p{L}\p{M}]{1,8}", word) else name


def _combined(text: str, *parts: Outcome) -> Outcome:
    warnings = tuple(dict.fromkeys(warning for part in parts for warning in part.warnings))
    return Outcome(text, warnings, nats=sum(part.nats for part in parts), length=sum(part.length for part in parts))
