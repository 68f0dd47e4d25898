"""Two systems head to head, for one language pair."""

from dataclasses import dataclass

import pandas as pd

from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.statistics.shares import LEVEL, Share, holm, share, sign_flip_test


@dataclass(frozen=True)
class Match:
    pair: str
    system: str  # The one with more wins, or as many.
    opponent: str
    wins: int
    ties: int  # Voted ones, with those that found both bad.
    losses: int
    both_bad: int
    identical: int  # Sentences that nobody was asked about.
    identical_ties: float  # The ties that they count as in the three shares.
    sentences: int  # With at least one vote.
    win_share: Share | None
    tie_share: Share | None
    loss_share: Share | None
    preference: Share | None  # Wins among wins and losses.
    p_value: float
    p_adjusted: float  # For all the matches of this language pair.
    winner: str | None
    verdict: str


def matches(tallied: pd.DataFrame) -> list[Match]:
    found: list[Match] = []
    for pair, of_pair in tallied.groupby("pair"):
        groups = [rows for _, rows in of_pair.groupby(["first", "second"])]
        p_values = [sign_flip_test((rows["wins"] - rows["losses"]).groupby(rows["unit"]).sum()) for rows in groups]
        found += map(_match, [str(pair)] * len(groups), groups, p_values, holm(p_values))
    return found


def _match(pair: str, rows: pd.DataFrame, p_value: float, p_adjusted: float) -> Match:
    system, opponent = rows["first"].iloc[0], rows["second"].iloc[0]
    wins, losses, ties = rows["wins"], rows["losses"], rows["ties"] + rows["identical_ties"]
    if losses.sum() > wins.sum():
        system, opponent, wins, losses = opponent, system, losses, wins
    sentences, decided = int((wins + losses + rows["ties"] > 0).sum()), int((wins + losses > 0).sum())
    wins, losses, ties = (counts.groupby(rows["unit"]).sum() for counts in (wins, losses, ties))
    total = wins + ties + losses
    preference, tie_share = share(wins, wins + losses), share(ties, total)
    winner, both = None, " and ".join(sorted([system, opponent]))
    if sentences < FEWEST_SENTENCES:
        verdict = f"Too few votes to compare {both} for {pair}: {sentences} of the {FEWEST_SENTENCES} sentences needed."
    elif decided < FEWEST_SENTENCES or not preference:
        verdict = f"Too few wins to choose between {both} for {pair}: they tie in {tie_share}."
    elif p_adjusted < 1 - LEVEL and preference.low > 0.5:
        winner, verdict = system, f"{system} beats {opponent} for {pair}, {preference}."
    else:
        verdict = f"No clear winner between {system} and {opponent} for {pair}: {system} is preferred in {preference}."
    return Match(
        pair=pair,
        system=system,
        opponent=opponent,
        wins=int(wins.sum()),
        ties=int(rows["ties"].sum()),
        losses=int(losses.sum()),
        both_bad=int(rows["both_bad"].sum()),
        identical=int(rows["identical"].sum()),
        identical_ties=round(float(rows["identical_ties"].sum()), 1),
        sentences=sentences,
        win_share=share(wins, total),
        tie_share=tie_share,
        loss_share=share(losses, total),
        preference=preference,
        p_value=p_value,
        p_adjusted=p_adjusted,
        winner=winner,
        verdict=verdict,
    )
