"""Two systems head to head, for one language pair."""

from dataclasses import dataclass

import pandas as pd

from translator.evaluation.statistics.shares import LEVEL, Share, holm, share, sign_flip_test
from translator.evaluation.statistics.tally import FEWEST_SENTENCES


@dataclass(frozen=True)
class Match:
    pair: str
    system: str  # The one with more wins, or as many.
    opponent: str
    wins: int
    ties: int  # Voted ones, with those that found both bad.
    losses: int
    both_bad: int
    identical: int  # Sentences that nobody was asked about. They are among the ties of the three shares.
    sentences: int  # With at least one win or loss.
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
        p_values = [sign_flip_test(rows["wins"] - rows["losses"]) for rows in groups]
        found += map(_match, [str(pair)] * len(groups), groups, p_values, holm(p_values))
    return found


def _match(pair: str, rows: pd.DataFrame, p_value: float, p_adjusted: float) -> Match:
    system, opponent = rows["first"].iloc[0], rows["second"].iloc[0]
    wins, losses, ties = rows["wins"], rows["losses"], rows["ties"] + rows["identical_ties"]
    if losses.sum() > wins.sum():
        system, opponent, wins, losses = opponent, system, losses, wins
    preference, sentences = share(wins, wins + losses), int((wins + losses > 0).sum())
    winner = None
    if sentences < FEWEST_SENTENCES or not preference:
        verdict = (
            f"Too few votes to compare {' and '.join(sorted([system, opponent]))} for {pair}: "
            f"{FEWEST_SENTENCES} sentences need a vote for one or the other, and {sentences} so far have one."
        )
    elif p_adjusted < 1 - LEVEL and preference.low > 0.5:
        winner, verdict = system, f"{system} beats {opponent} for {pair}, {preference}."
    else:
        verdict = f"No clear winner between {system} and {opponent} for {pair}: {system} is preferred in {preference}."
    total = wins + ties + losses
    return Match(
        pair=pair,
        system=system,
        opponent=opponent,
        wins=int(wins.sum()),
        ties=int(rows["ties"].sum()),
        losses=int(losses.sum()),
        both_bad=int(rows["both_bad"].sum()),
        identical=int(rows["identical"].sum()),
        sentences=sentences,
        win_share=share(wins, total),
        tie_share=share(ties, total),
        loss_share=share(losses, total),
        preference=preference,
        p_value=p_value,
        p_adjusted=p_adjusted,
        winner=winner,
        verdict=verdict,
    )
