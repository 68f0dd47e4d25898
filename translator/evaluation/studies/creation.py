"""From sentences and systems to a frozen study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import comb

from translator.cancellation import Cancellation
from translator.comparison import DEFAULT_BRIDGE, ROUTE_NAMES
from translator.errors import InputError
from translator.evaluation.files.system_outputs import output_files
from translator.evaluation.outputs import Outputs
from translator.evaluation.records import Contents, Design, Item, MadeBy, Study, as_shown, fingerprint
from translator.evaluation.studies.parts import Given, Part, Reading, read_parts
from translator.evaluation.studies.sizing import Size, needs
from translator.evaluation.studies.store import StudyStore, Summary
from translator.evaluation.studies.systems import System, choose_systems, lacking, outputs_of, serves
from translator.languages import base_language, language_name, parse_language
from translator.progress import Progress, Report, silent
from translator.service import Translator
from translator.tables.uploads import Upload

MOST_SYSTEMS, MOST_COMPARISONS = 20, 1_000_000


@dataclass(frozen=True)
class StudyRequest:
    name: str
    reading: Reading
    systems: Sequence[str] = ROUTE_NAMES
    output_files: Sequence[Upload] = ()
    design: Design = field(default_factory=Design)
    via: str | None = None  # The bridge of every system that does not name its own.


@dataclass(frozen=True)
class Draft:
    """A request that has been checked against its file. Nothing is translated or stored yet."""

    request: StudyRequest
    parts: list[tuple[Part, dict[str, System]]]  # Each with its systems, by name.
    notes: list[str]


@dataclass(frozen=True)
class Created:
    summary: Summary
    notes: list[str]


def draft_study(translator: Translator, store: StudyStore, request: StudyRequest, given: Given) -> Draft:
    store.check_is_free(request.name)
    parts = read_parts(given, request.reading, translator.models.languages())
    files, via = output_files(request.output_files, [part.pair for part in parts]), request.via or DEFAULT_BRIDGE
    draft, shown, comparisons = Draft(request, [], describe(translator, parts)), 1 + request.design.shows_two, 0
    for part in parts:
        unfit = lacking(part, parts, request.systems)
        named = [name for name in request.systems if name not in unfit]
        systems = choose_systems(translator, part, named, files, parse_language(via))
        if unfit := unfit + [
            name for name, own in systems.items() if len(parts) > 1 and not serves(translator, part, own)
        ]:
            draft.notes.append(f"Left out of {part.name}, for which they have nothing: {', '.join(unfit)}.")
            systems = {name: system for name, system in systems.items() if name not in unfit}
        if not shown <= len(systems) <= MOST_SYSTEMS:
            place = part.name if len(parts) > 1 else "this"
            raise InputError(
                f"A study compares {shown} to {MOST_SYSTEMS} different systems, and {place} has {len(systems)}."
            )
        if (comparisons := comparisons + len(part.documents()) * comb(len(systems), shown)) > MOST_COMPARISONS:
            raise InputError(f"These make over {MOST_COMPARISONS:,} comparisons. Use fewer sentences or systems.")
        draft.parts.append((part, systems))
    return draft


def create_study(
    translator: Translator,
    store: StudyStore,
    draft: Draft,
    report: Report = silent,
    cancellation: Cancellation | None = None,
) -> Created:
    request, is_one = draft.request, len(draft.parts) == 1
    items, made = list[Item](), dict[str, dict[str, MadeBy]]()
    for part, systems in draft.parts:

        def report_part(progress: Progress, pair: str = part.name) -> None:
            report(progress if is_one else replace(progress, label=f"{pair}: {progress.label}"))

        outputs = outputs_of(translator, part, systems, report_part, cancellation)
        items += _items(part, outputs, request.design, "" if is_one else f"{part.name}/")
        for name, own in outputs.items():
            made.setdefault(name, {})[part.name] = own.made_by
    made_by = {name: next(iter(by_pair.values())) if is_one else _joined(by_pair) for name, by_pair in made.items()}
    notes = draft.notes + (_on_ties(items, list(made)) if request.design.protocol == "pairwise" else [])
    summary = store.create(Contents(Study(request.name, "own", request.design, made_by), items))
    if kept := dict.fromkeys(column for item in items for column in item.columns):
        notes.append(f"Kept for the report: the column(s) {', '.join(kept)}. To compare one, name it as a system.")
    notes += dict.fromkeys(warning for own in made_by.values() for warning in own.get("warnings", ()))
    if (most := max(len(systems) for _, systems in draft.parts)) > 1:
        notes.append(needs(request.design, Size.of([part for part, _ in draft.parts]), most))
    return Created(summary, notes)


def describe(translator: Translator, parts: Sequence[Part]) -> list[str]:
    """How the file was read, so that a misreading shows before anyone rates."""
    notes = list(parts[0].file.table.notes)
    for part in parts:
        file, source = part.file, part.pair[0]
        sources, pair = file.texts(file.source_column), f" for {part.name}" * (len(parts) > 1)
        columns = f" from the column {file.source_column!r}" if len(file.table.columns) > 1 else ""
        references = f", with references from {file.reference_column!r}" if file.reference_column else ""
        documents = f", in {len(set(part.documents())):,} documents" if part.document_column else ""
        notes.append(f"Read {len(sources):,} sentences{pair}{columns}{references}{documents}.")
        found = translator.detect("\n".join(sources[:50]))
        if found.is_sure and found.language and base_language(found.language) != base_language(source):
            notes.append(f"The sentences{pair} look like {language_name(found.language)}, not {language_name(source)}.")
    return notes


def _items(part: Part, outputs: Mapping[str, Outputs], design: Design, prefix: str) -> list[Item]:
    file, documents = part.file, part.documents()
    references = (
        file.texts(file.reference_column, may_be_empty=True) if file.reference_column else [""] * len(documents)
    )
    compared = {own.made_by.get("column") for own in outputs.values()}
    columns = {name: file.table.column(name) for name in part.further_columns if name not in compared}
    tidy = str if design.protocol == "pairwise" else as_shown  # Spans count in the stored text, which raters then see.
    return [
        Item(
            f"{prefix}s{index + 1:05d}-{fingerprint(*part.pair, source)[:8]}",
            *part.pair,
            source,
            references[index],
            {name: tidy(own.texts[index]) for name, own in outputs.items()},
            documents[index],
            {name: cells[index] for name, cells in columns.items() if cells[index]},
        )
        for index, source in enumerate(file.texts(file.source_column))
    ]


def _joined(by_pair: Mapping[str, MadeBy]) -> MadeBy:
    joined: MadeBy = {}
    for pair, own in by_pair.items():
        steps, warnings, files = joined.get("steps", []), joined.get("warnings", []), joined.get("file", "").split(", ")
        joined |= own
        if "steps" in own:
            joined["steps"] = [*steps, *({**step, "pair": pair} for step in own["steps"])]  # type: ignore[list-item]
            joined["warnings"] = list(dict.fromkeys([*warnings, *own.get("warnings", ())]))
        if "file" in own:
            joined["file"] = ", ".join(dict.fromkeys(filter(None, [*files, own["file"]])))
    return joined


def _on_ties(items: Sequence[Item], systems: Sequence[str]) -> list[str]:
    same = [is_identical for item in items for *_, is_identical in item.comparisons()]
    if all(same):
        raise InputError(f"{' and '.join(systems)} give the same text for every sentence, so there is nothing to rate.")
    return [f"In {sum(same):,} of {len(same):,} comparisons the outputs are the same. They count as ties."] * any(same)
