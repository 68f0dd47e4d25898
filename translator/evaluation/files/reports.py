"""A report, or a list of scores, as the text of a file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from translator.evaluation.files.writing import Format, write_rows


def write_report(report: Mapping[str, Any], form: Format) -> Iterator[str]:
    """One row for each row of each table, which the column `table` names."""
    overall = {"table": "study"} | {key: value for key, value in report.items() if not isinstance(value, dict | list)}
    rows: list[dict[str, Any]] = [overall]
    for table, content in report.items():
        if table == "systems":
            content = [{"system": name, **made_by} for name, made_by in content.items()]
        for entry in content if isinstance(content, list) else [content] if isinstance(content, dict) else []:
            rows.append({"table": table, **(entry if isinstance(entry, dict) else {"text": entry})})
    return write_records(rows, form)


def write_records(rows: Sequence[Mapping[str, Any]], form: Format) -> Iterator[str]:
    flat = [dict(_flatten(row)) for row in rows] if form == "csv" else rows
    return write_rows(list(dict.fromkeys(column for row in flat for column in row)), flat, form)


def _flatten(row: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        yield from _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
