"""A paragraph that says what was done, with models, counts and signatures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from translator import __version__
from translator.evaluation.contrastive.results import ContrastiveEvaluation
from translator.evaluation.records import Contents, Design, MadeBy, fingerprint
from translator.evaluation.scoring import METRIC_NAMES, Evaluation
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
    items = [item for item in contents.items if not pair or item.pair == pair]
    pairs = _listed(
        sorted({f"{language_name(i.source_language)} to {language_name(i.target_language)}" for i in items})
    )
    documents = len({(item.pair, item.document) for item in items if item.document})
    named = [*(name for item in items for name in item.outputs), *(own.system for own in report.ranking)]
    systems = list(dict.fromkeys(named))
    sentences = [
        f"We evaluated {_count(len(systems), 'system')} from {pairs} by {_PROTOCOLS[report.protocol]}.",
        f"The test set has {_count(len(items), 'segment')}"
        + f" in {_count(documents, 'document')}" * bool(documents)
        + ".",
        *(made_by(name, study.systems[name], pair) for name in systems if name in study.systems),
        _procedure(study.design, bool(documents)) if study.origin == "own" else _ORIGINS[study.origin],
        *_raters(report),
        _statistics(report),
        *_signatures(
            (n, getattr(row.scores, f"{m}_signature")) for row in report.automatic for m, n in METRIC_NAMES.items()
        ),
        f"The analysis was made with {_TOOL} ({_signature(report, contents)}).",
    ]
    return shortened(" ".join(sentences))


def of_scores(result: Evaluation | ContrastiveEvaluation) -> str:
    made = [f"For {row.source}-{row.target}: {made_by(row.route, row.made_by, None)}" for row in result.rows]
    if isinstance(result, ContrastiveEvaluation):
        how = [
            "An output counts as right if it matches the reference of its source's variant alone, and as wrong if it "
            "matches another alone. Intervals are 95%, and p is from a sign-flip test, both with the row as the unit."
        ]
        sizes = {row.overall.sentences for row in result.rows}
    else:
        how = [*_signatures((name, own) for metric, name in METRIC_NAMES.items() for own in result.signatures(metric))]
        sizes = {row.scores.sentences for row in result.rows}
    size = " to ".join(f"{count:,}" for count in sorted({min(sizes), max(sizes)}))
    return " ".join(
        [f"We scored {size} sentences of {result.test_set} for each language pair, with {_TOOL}.", *made, *how]
    )


def made_by(name: str, made: MadeBy, pair: str | None) -> str:
    if "steps" not in made:
        return f"The output of “{name}” was given in {made.get('file', 'a file')}."
    if rivals := made.get("chosen_from"):
        return f"“{name}” takes the better of {_listed(rivals)} for each sentence, by the models' own scores."
    by_pair = defaultdict(list)
    for step in made["steps"]:
        checksum = f" (SHA-256 {digest[:8]})" if (digest := step.get("sha256")) else ""
        by_pair[step.get("pair", "")].append(f"{step['model']}{checksum}")
    routes = (
        " then ".join(steps) + f" for {own}" * bool(own)
        for own, steps in by_pair.items()
        if not (pair and own) or own == pair
    )
    bridge = f", through {language_name(via)}" if (via := made.get("via")) else ""
    settings = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in made.get("settings", {}).items())
    return f"“{name}” is {_listed(list(routes))}{bridge}" + f" ({settings})" * bool(settings) + "."


_ORIGINS = {
    "quick": "Visitors of a public page voted on translations of their own text, without knowing the systems.",
    "wmt": "The judgements were imported from WMT's relative rankings.",
    "imported": "The judgements were collected elsewhere, and imported.",
}


def _procedure(design: Design, has_documents: bool) -> str:
    shown = "two outputs side by side, in random order," if design.shows_two else "one output at a time,"
    order = "document by document" if has_documents else "sentence by sentence"
    tutorial = " They began with a tutorial." * (design.protocol != "pairwise")
    who = "Crowd workers" if design.crowd else "Raters"
    return f"{who} saw {shown} {order}, and were not told the systems.{tutorial}"


def _raters(report: Report) -> Iterator[str]:
    aside, flagged = report.set_aside, sum(bool(rater.flag) for rater in report.raters)
    given = _count(report.ratings, "rating") if isinstance(report, SpanReport) else _count(report.votes, "vote")
    yield f"The results rest on {given}; {_count(len(report.raters), 'rater')} took part."
    if aside.repeats or aside.checks:
        yield (
            f"{_count(aside.repeats, 'repeated task')} and {_count(aside.checks, 'attention check')} with a damaged "
            "output served for quality control only."
        )
    if flagged:
        fate = "left out" if report.method["without_flagged"] else "kept"
        yield f"The work of {_count(flagged, 'rater')} was flagged for missed checks or haste, and {fate}."


def _statistics(report: Report) -> str:
    method = report.method
    if not isinstance(report, SpanReport):
        return (
            "Shares have Wilson intervals with the sentence as the unit. Two systems are compared by an exact "
            "sign-flip test over sentences, with Holm’s correction within a language pair."
            + f" Ranks are from a Bradley-Terry model, with {method['resamples']:,} resamples."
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
