"""Gives each sentence of a translation the address that is asked for, or else that of its source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, get_args

import regex

from translator.engine.workers import Task
from translator.errors import InputError
from translator.languages import ENGLISH, base_language, language_name
from translator.models.loaded import LoadedModel
from translator.results import Sentence
from translator.routing.routes import Step
from translator.text import politeness
from translator.text.grammar import grammar_of
from translator.text.layout import prose_of
from translator.text.links import Extent
from translator.text.politeness import Address, Addressee
from translator.text.readdressing import Wording, readdress
from translator.translation.document import Document
from translator.translation.sentence import scored
from translator.translation.workspace import Workspace

Formality = Literal["auto", "formal", "informal", "off"]
UNCHANGED = "This could not be made {}: it says “{}”."
_NAME, _TWO_WORDS = regex.compile(r"\m\p{Lu}\p{Ll}{3,}+"), regex.compile(r"\m(?=(\p{L}++ \p{L}++))")
_CLEAR_MAJORITY = 2 / 3


@dataclass(frozen=True)
class Wish:
    address: Address
    language: str
    is_asked: bool  # As against taken from the text.
    kept: tuple[Extent, ...]  # Words that were asked for too, such as a glossary's.


def checked_formality(given: str | None) -> Formality:
    choices: tuple[Formality, ...] = get_args(Formality)
    if found := next((choice for choice in choices if choice == str(given or "auto").strip().lower()), None):
        return found
    raise InputError(f"Unknown formality {given!r}. Use one of {', '.join(choices)}.")


def note_on(formality: Formality, target: str, prefix: str) -> str | None:
    """Where it cannot be honoured at all."""
    if formality != "formal" and formality != "informal":
        return None
    if not grammar_of(target).marks_politeness:
        return f"Formality cannot be set for {language_name(target)}, so the translation is as the model wrote it."
    is_overruled = politeness.is_contrary(prefix, target, formality)
    return f"The prefix is not {formality}, and its sentence follows it." if is_overruled else None


def wanted_in(document: Document, formality: Formality, target: str) -> list[Address | None]:
    """For each sentence."""
    if formality in ("formal", "informal") and grammar_of(target).marks_politeness:
        return [formality] * len(document.sentences)
    if formality == "auto" and grammar_of(target).marks_politeness:
        return document.addresses
    return [None] * len(document.sentences)


def strays(documents: Sequence[Document], done: Sequence[Sentence], languages: tuple[str, str]) -> dict[int, Address]:
    """Where a source cannot tell, and its translation uses both addresses: by place, those to give the usual one."""
    (source, target), numbered, found = languages, iter(enumerate(done)), dict[int, Address]()
    if grammar_of(source).marks_politeness or not grammar_of(target).marks_politeness:
        return found

    def shown(text: str, original: str) -> set[Address]:
        """A German sentence that begins with "Sie" is told by its source."""
        own = {address for address in politeness.OTHER if politeness.shows(text, target, address)}
        is_hinted = not own and grammar_of(target).addresses.search(text) and politeness.may_address(original, source)
        return {"formal"} if is_hinted else own

    for document in documents:
        sentences = dict(islice(numbered, len(document.sentences)))
        spoken = zip(sentences, politeness.to_the_reader(document.sentences), strict=True)
        addresses = {
            place: shown(next(politeness.to_the_reader([sentences[place].text])), original)
            for place, original in spoken
            if original and not politeness.is_to_several(original, source)
        }
        used = [address for own in addresses.values() for address in own]
        # A person's own sentences say best which address they want.
        remembered = [address for p, own in addresses.items() if sentences[p].is_remembered for address in own]
        wanted = politeness.prevailing(remembered or used)
        # Another language than English may mark what the model has followed. Then only a few strays are slips.
        if wanted and (base_language(source) == ENGLISH or used.count(wanted) >= _CLEAR_MAJORITY * len(used)):
            found |= {place: wanted for place, own in addresses.items() if own - {wanted}}
    return found


def addressed(
    sentence: Sentence, wish: Wish, steps: Sequence[Step], model: LoadedModel, space: Workspace
) -> Task[Sentence]:
    """With a warning, if words of the other address are left."""
    step, read = steps[-1], sentence.intermediate or sentence.source
    sources = [(sentence.source, steps[0].source), (read, step.source)]
    addressee = politeness.addressee_in((prose_of(text), language) for text, language in dict.fromkeys(sources))
    is_plural = any(politeness.is_to_several(*own) for own in (*sources, (sentence.text, wish.language)))
    is_plural &= not politeness.shows(sentence.source, steps[0].source, "informal")
    is_left = is_plural and (wish.address == "informal" or not wish.is_asked)  # There is no rule for the plural.
    is_missed = wish.is_asked and grammar_of(wish.language).has_familiar_plural
    if (is_left and not is_missed) or not _is_due(sentence, steps[0].source, wish, addressee):
        return sentence

    def kept_in(text: str) -> list[Extent]:
        """What is copied from the source too, such as Perez or soupe du jour; and unasked, what others say."""
        copied = (own for own in _TWO_WORDS.findall(sentence.source) if own in text)
        words = [sentence.text[slice(*extent)] for extent in wish.kept] + _NAME.findall(sentence.source)
        words += (own for own in copied if not politeness.may_address(own, steps[0].source))
        found = (
            regex.finditer(rf"(?<!\w){regex.escape(word)}(?!\w)", text) for word in set(words) if word and word in text
        )
        is_told = wish.is_asked or politeness.shows(sentence.source, steps[0].source, wish.address)
        return [own.span() for matches in found for own in matches] + (
            [] if is_told else politeness.quotations_in(text)
        )

    def rewrite() -> Task[str | None]:
        wording = Wording.of(sentence.text, wish.language)
        work = readdress(
            wording, wish.address, addressee=addressee, is_asked=wish.is_asked, kept=kept_in(sentence.text)
        )
        try:
            versions = next(work)
            while found := (yield from scored(model, step, read, versions)):
                versions = work.send([sum(own.log_probs) for own in found])
        except StopIteration as end:
            text: str | None = end.value
            return text
        return None

    scope = model.version, step.source, step.target, wish, addressee
    text = (
        None if is_left else (yield from space.cached(scope, repr((sentence.source, read, sentence.text)), rewrite()))
    )
    if text:
        sentence = replace(sentence, text=text, readdressed=wish.address, alternatives=())
    wording = Wording.of(sentence.text, wish.language)
    if (text or addressee != Addressee.NOBODY) and (
        left := wording.sites(wish.address, ["certain"], kept_in(wording.text))
    ):
        warning = UNCHANGED.format(wish.address, wording.words[slice(*left[0].extent)])
        return replace(sentence, warnings=(*sentence.warnings, warning))
    sound = (other for other in sentence.alternatives if not politeness.is_contrary(other, wish.language, wish.address))
    return replace(sentence, alternatives=tuple(sound))


def _is_due(sentence: Sentence, source: str, wish: Wish, addressee: Addressee) -> bool:
    is_inferred = (
        not wish.is_asked and wish.address == "informal" and not politeness.shows(sentence.source, source, "informal")
    )
    if is_inferred and grammar_of(source).marks_politeness and grammar_of(source).addresses.search(sentence.source):
        return False  # Among du, "Sie" is "they". A vous for it is a misreading, which a tu would only hide.
    if wish.is_asked or politeness.is_contrary(sentence.text, wish.language, wish.address):
        return True
    # Unasked, no third person is taken for a polite address.
    is_guess = wish.address == "informal" and grammar_of(wish.language).is_polite_in_third_person
    is_shown = politeness.shows(sentence.text, wish.language, wish.address)
    return addressee >= Addressee.SOMEONE and not is_guess and not is_shown
