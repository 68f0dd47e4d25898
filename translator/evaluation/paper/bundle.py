"""All the files for a paper, by their paths, and saving them as a folder or an archive."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from translator import outputs
from translator.evaluation import score_tables, wording
from translator.evaluation.contrastive.results import ContrastiveEvaluation
from translator.evaluation.paper import figures, latex, method, spreadsheet
from translator.evaluation.paper.drawing import Drawing
from translator.evaluation.records import Contents
from translator.evaluation.scoring import Evaluation

Files = dict[str, bytes]


def of_study(report: wording.Report, contents: Contents) -> Files:
    return _files(report.study, method.of_study(report, contents), wording.sections(report), figures.of_report(report))


def of_scores(result: Evaluation | ContrastiveEvaluation) -> Files:
    return _files(result.test_set, method.of_scores(result), score_tables.sections(result), figures.of_scores(result))


def zipped(files: Files) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def save(files: Files, path: Path) -> None:
    for name, content in ({"": zipped(files)} if path.suffix.lower() == ".zip" else files).items():
        outputs.save(path / name, content)


def _files(title: str, paragraph: str, tables: Sequence[wording.Section], drawings: Iterable[Drawing]) -> Files:
    texts = {"method.txt": f"{paragraph}\n", "method.tex": f"{latex.escaped(paragraph)}\n"}
    for table in tables:
        texts[f"tables/{table.key}.tex"] = latex.table(table)
        texts[f"tables/{table.key}.csv"] = spreadsheet.table(table)
    drawings = list(drawings)
    texts["all-results.tex"] = latex.document(title, [t.key for t in tables], [(d.name, d.caption) for d in drawings])
    pictures = {f"figures/{own.name}.{form}": file for own in drawings for form, file in own.files().items()}
    return {name: text.encode() for name, text in texts.items()} | pictures
