"""Automatic scores as tables in words, for the terminal, the page and a paper alike."""

from collections.abc import Iterator, Sequence

from translator.comparison import system_name
from translator.evaluation.contrastive.results import ContrastiveEvaluation, Estimate, RouteAccuracy, Tally
from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.scoring import METRIC_NAMES, Evaluation, RouteScore
from translator.evaluation.wording import NONE, Section, p_value

_TOO_FEW = "too few"
_TALLY = ["Accuracy, %", "Sentences", "Right", "Wrong", "Both", "Neither", "Right of all, %"]


def sections(result: Evaluation | ContrastiveEvaluation) -> list[Section]:
    """Those that have something to show."""
    found = _contrastive(result.rows) if isinstance(result, ContrastiveEvaluation) else [_scores(result)]
    return [section for section in found if section.rows]


def _scores(result: Evaluation) -> Section:
    firsts = {_pair(row): row for row in reversed(result.rows)}

    def figures(row: RouteScore, metric: str) -> list[str]:
        score, margin, p = (getattr(row.scores, metric + part) for part in ("", "_margin", "_p"))
        if row.scores.sentences < FEWEST_SENTENCES:  # Resampling so few would make the score look exact.
            return [f"{score:.1f}", NONE if row is firsts[_pair(row)] else _TOO_FEW]
        return [f"{score:.1f} ± {margin:.1f}", p_value(p)]

    has_few = any(row.scores.sentences < FEWEST_SENTENCES for row in result.rows)
    return Section(
        "scores",
        "Scores by system",
        ["Pair", "System", "Sentences", "chrF", "p (chrF)", "BLEU", "p (BLEU)"],
        [
            [_pair(row), _system(row), f"{row.scores.sentences:,}", *figures(row, "chrf"), *figures(row, "bleu")]
            for row in result.rows
        ],
        "± is half of the 95% interval. Each p is from a paired bootstrap against the pair's first system, "
        "with no correction for the number of tests. "
        + f"Under {FEWEST_SENTENCES} sentences are too few for either. " * has_few
        + " ".join(f"{name}: {own}" for metric, name in METRIC_NAMES.items() for own in result.signatures(metric)),
        text_columns=2,
    )


def _contrastive(rows: Sequence[RouteAccuracy]) -> Iterator[Section]:
    plain = ", ".join(dict.fromkeys(row.source for row in rows if not row.is_source_marked))
    yield Section(
        "accuracy",
        "Is the source's variant kept?",
        ["Pair", "System", *_TALLY],
        [[_pair(row), _system(row), *_tally(row.overall)] for row in rows],
        "An output is right if it matches the reference of its source's variant alone, and wrong if it matches "
        "another alone. Accuracy is among those two kinds; outputs that match both or neither are counted beside it. "
        "In brackets are 95% intervals, with the row as the unit."
        + f" From {plain} all variants have one source, so only chance is possible: see which is chosen, by variant."
        * bool(plain),
        text_columns=2,
    )
    yield Section(
        "paired",
        "Paired tests",
        ["Pair", "System", "Against", "Ahead", "Sentences", "Better", "Worse", "p"],
        [
            [
                _pair(row),
                _system(row),
                test.against,
                _ahead(row),
                *(f"{count:,}" for count in (test.sentences, test.wins, test.losses)),
                _TOO_FEW if test.p_value is None else p_value(test.p_value),
            ]
            for row in rows
            if (test := row.test)
        ],
        "On the sentences where both outputs match exactly one variant: how often the system is right and the other "
        "wrong (better), and the reverse (worse). The p is from an exact sign-flip test by row, with no correction "
        f"for the number of tests. A system is ahead at p < 0.05; under {FEWEST_SENTENCES} rows are too few.",
        text_columns=4,
    )
    yield Section(
        "variants",
        "By variant",
        ["Pair", "System", "Variant", *_TALLY],
        [[_pair(row), _system(row), name, *_tally(own)] for row in rows for name, own in row.variants.items()],
        "A system that always writes one variant has 100% there, and 0% in the other.",
        text_columns=3,
    )


def _ahead(row: RouteAccuracy) -> str:
    if not (test := row.test) or test.p_value is None:
        return NONE
    return "unclear" if test.p_value >= 0.05 else _system(row) if test.wins > test.losses else test.against


def _tally(tally: Tally) -> list[str]:
    counts = (tally.sentences, tally.right, tally.wrong, tally.both, tally.neither)
    return [_percent(tally.accuracy), *(f"{count:,}" for count in counts), _percent(tally.right_of_all)]


def _percent(share: Estimate | None) -> str:
    return f"{100 * share.value:.1f} ({100 * share.low:.1f}–{100 * share.high:.1f})" if share else NONE


def _pair(row: RouteScore | RouteAccuracy) -> str:
    return f"{row.source}-{row.target}"


def _system(row: RouteScore | RouteAccuracy) -> str:
    return system_name(row.made_by.get("via")) if row.route == "bridged" else row.route
