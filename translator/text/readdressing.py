"""Rewrites a translation from tu to vous, or back. Rules name each word's other forms, and the model chooses.

A search with the pronouns banned would not do: models then drop the address, or keep the old verb.
"""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace

from translator.text.grammar import grammar_of
from translator.text.layout import BESIDE, OPENER, mask
from translator.text.links import Extent
from translator.text.politeness import Address, Addressee, Certainty, Change, Site, shows, sites_in, starts_sentence

Rating = Generator[list[str], list[float], str | None]  # It yields versions, and is sent their log-probabilities.

# Nats by which a doubtful word's change may be less likely, since a model has a favourite address. Chosen on Tatoeba.
_MARGINS = {"formal": 9.0, "informal": 6.0}
_MARGIN_IN_DOUBT = 2.5  # Where the source may address nobody, or the word may be any third person's.
_MOST_LOSS = 9.0  # For each word, where nobody asked for a change, or the source seems to address nobody.
_ROUNDS = 2
_MOST_SITES = 40
_CHANGED = "\0"


@dataclass(frozen=True)
class Wording:
    """A sentence, and its words as they read without markup."""

    text: str
    language: str
    words: str
    places: Sequence[int]  # In the text, of each character of the words.

    @classmethod
    def of(cls, text: str, language: str) -> "Wording":
        masked = mask(text)
        places = [place for place, char in enumerate(masked) if char not in (OPENER, BESIDE)]
        return cls(text, language, "".join(masked[place] for place in places), places)

    def sites(self, wanted: Address, certainties: Iterable[Certainty], kept: Sequence[Extent] = ()) -> list[Site]:
        """Each word belongs to one site: the most certain, and a verb to that of its pronoun."""
        sites, taken = list[Site](), list[Extent]()
        for certainty in certainties:
            found = sites_in(self.words, self.language, wanted, certainty)
            for site in sorted(found, key=lambda site: -min(map(len, site.changes))):
                if twin := next(
                    (own for own in sites if own.extent == site.extent and own.certainty == "orders"), None
                ):
                    sites[sites.index(twin)] = replace(twin, changes=[*twin.changes, *site.changes])
                elif not _overlaps(site.extent, taken) and not _overlaps(self._in_text(site.extent), kept):
                    sites.append(site)
                    taken += [site.extent, *set.intersection(*({at for at, _ in own} for own in site.changes))]
        return sites

    def changed(self, changes: Iterable[Change], *, to_be_judged: bool = False) -> str:
        """Of two changes to one word, the first counts."""
        replacements: dict[Extent, str] = {}
        for extent, word in (own for change in changes for own in change):
            replacements.setdefault(extent, word.split("~")[-1 if to_be_judged else 0])
        text = self.text
        for extent, word in sorted(replacements.items(), reverse=True):
            (start, end), old = self._in_text(extent), self.words[slice(*extent)]
            markup = "".join(text[at] for at in range(start, end) if at not in self.places[slice(*extent)])
            if old.isupper() and len(old.rstrip("'’")) > 1:
                word = word.upper()
            elif old[0].isupper() and starts_sentence(self.words, extent[0]):
                word = word[:1].upper() + word[1:]
            before = text[:start] if word else text[:start].removesuffix(" ")
            text = before + _CHANGED + word + markup + text[end:]
        return grammar_of(self.language).tidied(text).replace(_CHANGED, "")

    def _in_text(self, extent: Extent) -> Extent:
        return self.places[extent[0]], self.places[extent[1] - 1] + 1


def readdress(
    wording: Wording, wanted: Address, *, addressee: Addressee, is_asked: bool = True, kept: Sequence[Extent] = ()
) -> Rating:
    """None where nothing is to change. The words at `kept` stay as they are."""
    certainties: list[Certainty] = ["certain", "orders", "likely", "agreeing"]
    if addressee == Addressee.NOBODY:
        certainties.remove("likely")
    sites = wording.sites(wanted, certainties, kept)[:_MOST_SITES]
    if addressee == Addressee.ALONE and wanted == "informal":
        hints = [hint.span() for hint in grammar_of(wording.language).addresses.finditer(wording.words)]
        sites = [replace(site, certainty="certain") if site.extent in hints else site for site in sites]
    chosen: dict[int, Change] = {n: site.changes[0] for n, site in enumerate(sites) if site.certainty == "certain"}
    is_due = chosen or (addressee >= Addressee.SOMEONE and not shows(wording.words, wording.language, wanted))
    is_guess = wanted == "informal" and grammar_of(wording.language).is_polite_in_third_person
    margin = _MARGINS[wanted] if is_due and not is_guess else _MARGIN_IN_DOUBT
    rated: dict[str, float] = {}

    def rate(texts: Iterable[str]) -> Generator[list[str], list[float], None]:
        if unrated := [text for text in dict.fromkeys(texts) if text not in rated]:
            rated.update(zip(unrated, (yield unrated), strict=True))

    for _ in range(_ROUNDS):
        # Each site is tried with the others as they stand.
        versions = {
            n: {
                change: wording.changed((chosen | {n: change}).values(), to_be_judged=True) for change in _choices(site)
            }
            for n, site in enumerate(sites)
            if (chosen or site.certainty != "agreeing") and len(_choices(site)) > 1
        }
        yield from rate(text for own in versions.values() for text in own.values())
        last = dict(chosen)
        for n, own in versions.items():
            bonus = {"certain": 0, "agreeing": _MARGIN_IN_DOUBT * (not sites[n].is_verb)}.get(
                sites[n].certainty, margin
            )
            chosen[n] = max(own, key=lambda change: rated[own[change]] + bonus * bool(change))
        if (chosen := {n: change for n, change in chosen.items() if change}) == last:
            break
    text = wording.changed(chosen.values())
    if chosen and (addressee == Addressee.NOBODY or not is_asked):  # A rule may have taken a noun for a verb.
        yield from rate([wording.text, text])
        return text if rated[wording.text] - rated[text] < _MOST_LOSS * sum(map(len, chosen.values())) else None
    return text if chosen else None


def _choices(site: Site) -> Sequence[Change]:
    return site.changes if site.certainty == "certain" else [(), *site.changes]


def _overlaps(extent: Extent, others: Iterable[Extent]) -> bool:
    return any(start < extent[1] and extent[0] < end for start, end in others)
