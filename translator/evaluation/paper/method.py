"""A paragraph that says what was done, with models, counts and signatures."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from translator import __version__
from translator.evaluation.contrastive.results import ContrastiveEvaluation
from translator.evaluation.records import Contents, Design, Item, MadeBy, Vote, fingerprint
from translator.evaluation.scoring import METRIC_NAMES, Evaluation
from translator.evaluation.statistics.selection import select
from translator.evaluation.statistics.span_report import SpanReport
from translator.evaluation.wording import Report, shortened
from translator.languages import language_name

_PROTOCOLS = {
    "pairwise": "pairwise comparison, with ties allowed",
    "esa": "Error Span Annotation (ESA; Kocmi et al., 2024), in which raters mark minor and major errors and then "
    "give a score from 0 to 100",
    "mqm": "Multidimensional Quality Metrics (MQM), with the weights of Freitag et al. (2021): 5 for a major error, 1 "
    "for a minor one, 0.1 for minor punctuation and 25 for a non-translation",
}
_TOOL = f"Side-by-Side Translator {__version__}"


def of_study(report: Report, contents: Contents) -> str:
    study, pair = contents.study, report.method["pair"]
    left_out = {rater.rater for rater in report.raters if rater.flag and report.method["without_flagged"]}
    if not (chosen := select(contents, pair, left_out)).firsts:
        return "Nothing has been rated yet, so there is no method to describe."
    by_pair = defaultdict(list)
    for vote in chosen.firsts:
        by_pair[chosen.items[vote.item].pair].append(vote)
    names = (name for vote in chosen.firsts for name in (vote.system_a, vote.system_b) if name)
    systems = sorted({own for name in names for own in (name.split("+") if study.origin == "wmt" else [name])})
    has_documents = any(item.document for item in chosen.items.values())
    sentences = [
        f"We evaluated {_count(len(systems), 'system')} by {_PROTOCOLS[report.protocol]}.",
        *(_coverage(votes, chosen.items) for _, votes in sorted(by_pair.items())),
        *(made_by(name, study.systems[name], by_pair) for name in systems if name in study.systems),
        _procedure(study.design, has_documents) if study.origin == "own" else _ORIGINS[study.origin],
        *_raters(report),
        _statistics(report),
        *_signatures(
            (n, getattr(row.scores, f"{m}_signature")) for row in report.automatic for m, n in METRIC_NAMES.items()
        ),
        f"The analysis was made with {_TOOL} ({_signature(report, contents)}).",
    ]
    return shortened(" ".join(sentences))


def of_scores(result: Evaluation | ContrastiveEvaluation) -> str:
    made = [f"For {row.source}-{row.target}: {made_by(row.route, row.made_by)}" for row in result.rows]
    if isinstance(result, ContrastiveEvaluation):
        how = [
            "An output counts as right if it matches the reference of its source's variant alone, and as wrong if it "
            "matches another alone. Intervals are 95%, and p is from a sign-flip test, both with the row as the unit."
        ]
        sizes = {row.overall.sentences for row in result.rows}
    else:
        how = [*_signatures((name, own) for metric, name in METRIC_NAMES.items() for own in result.signatures(metric))]
        sizes = {row.scores.sentences for row in result.rows}
    size = f"{min(sizes):,} to " * (len(sizes) > 1) + _count(max(sizes), "sentence")
    return " ".join([f"We scored {size} of {result.test_set} for each language pair, with {_TOOL}.", *made, *how])


def made_by(name: str, made: MadeBy, pairs: Collection[str] = ()) -> str:
    if "steps" not in made:
        return f"The output of “{name}” was given in a file."
    if rivals := made.get("chosen_from"):
        return f"“{name}” takes the better of {_listed(rivals)} for each sentence, by the models' own scores."
    by_pair = defaultdict(list)
    for step in made["steps"]:
        checksum = f" (SHA-256 {digest[:8]})" if (digest := step.get("sha256")) else ""
        by_pair[step.get("pair", "")].append(f"{step['model']}{checksum}")
    routes = (
        " then ".join(steps) + f" for {own}" * bool(own) for own, steps in by_pair.items() if not own or own in pairs
    )
    bridge = f", through {language_name(via)}" if (via := made.get("via")) else ""
    settings = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in made.get("settings", {}).items())
    return f"“{name}” is {_listed(list(routes))}{bridge}" + f" ({settings})" * bool(settings) + "."


_ORIGINS = {
    "quick": "Visitors of a public page voted on translations of their own text, without knowing the systems.",
    "wmt": "The judgements were imported from WMT's relative rankings.",
    "imported": "The judgements were collected elsewhere, and imported.",
}


def _coverage(votes: Sequence[Vote], items: Mapping[str, Item]) -> str:
    """Of one language pair."""
    first = items[votes[0].item]
    every, rated = [item for item in items.values() if item.pair == first.pair], [items[vote.item] for vote in votes]
    raters = {vote.rater for vote in votes}
    keys, documents = ({getattr(item, name) for item in rated} - {""} for name in ("key", "document"))
    return (
        f"From {language_name(first.source_language)} to {language_name(first.target_language)}, "
        f"{_count(len(raters), 'rater')} judged {len(keys):,} of {_count(len(every), 'segment')}"
        + f", in {_count(len(documents), 'document')}" * bool(documents)
        + "."
    )


def _procedure(design: Design, has_documents: bool) -> str:
    shown = "two outputs side by side, in random order," if design.shows_two else "one output at a time,"
    order = "document by document" if has_documents else "sentence by sentence"
    tutorial = " They began with a tutorial." * (design.protocol != "pairwise")
    who = "Crowd workers" if design.crowd else "Raters"
    return f"{who} saw {shown} {order}, and were not told the systems.{tutorial}"


def _raters(report: Report) -> Iterator[str]:
    aside, flagged = report.set_aside, sum(bool(rater.flag) for rater in report.raters)
    given = _count(report.ratings, "rating") if isinstance(report, SpanReport) else _count(report.votes, "vote")
    yield f"The results rest on {given}."
    counts = {"repeated task": aside.repeats, "attention check": aside.checks}
    if extras := [_count(count, kind) for kind, count in counts.items() if count]:
        yield f"A further {_listed(extras)} served for quality control only."
    if flagged:
        fate = "left out" if report.method["without_flagged"] else "kept"
        yield f"The work of {_count(flagged, 'rater')} was flagged for missed checks or haste, and {fate}."


def _statistics(report: Report) -> str:
    method = report.method
    if not isinstance(report, SpanReport):
        return (
            f"Shares have Wilson intervals with the {method['unit']} as the unit. Two systems are compared by an exact "
            f"sign-flip test over {method['unit']}s, with Holm’s correction within a language pair."
            + " Identical outputs were not rated, and count as ties." * any(own.identical for own in report.matches)
            + f" Ranks are from one Bradley-Terry model over all these votes, with {method['resamples']:,} resamples."
            * (len(report.ranking) > 2)
        )
    units = " or ".join(sorted(set(method["resampled"].values()))) or "segments"
    return (
        f"Scores are averaged {method['averaging']}, with {method['level']:.0%} intervals from {method['resamples']:,} "
        f"resamples of the {units}. Systems are compared by {method['test']}; a win needs {method['winner']}."
    )


def _signatures(named: Iterable[tuple[str, str]]) -> Iterator[str]:
    if listed := [f"{name} {signature}" for name, signature in dict.fromkeys(named)]:
        yield f"Automatic scores and their paired bootstrap follow sacreBLEU (Post, 2018): {'; '.join(listed)}."


def _signature(report: Report, contents: Contents) -> str:
    """All that can change a figure, as sacreBLEU writes it."""
    data = fingerprint(sorted(map(repr, contents.votes)), [item.key for item in contents.items])[:8]
    settings = {name: report.method[name] for name in ("level", "resamples", "seed")}
    parts = {"protocol": report.protocol, "data": data, "flagged": "out" if report.method["without_flagged"] else "in"}
    return "|".join(f"{name}:{value}" for name, value in {**parts, **settings, "version": __version__}.items())


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
