"""A file of one system's output, with a line for each sentence. Its name gives the system's, and perhaps the pair."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from translator.errors import InputError
from translator.evaluation.files.sentences import checked_column
from translator.evaluation.outputs import Outputs
from translator.languages import parse_pair
from translator.tables.reading import Table
from translator.tables.uploads import Upload

Pair = tuple[str, str]
_LISTED = 6


@dataclass(frozen=True)
class OutputFile:
    upload: Upload
    system: str
    pair: Pair

    def outputs(self, is_used: Sequence[bool], *, order: str = "in their order") -> Outputs:
        """`is_used` has an entry for each line or row of the test set. The file may have all, or only those used."""
        name = self.upload.name
        lines = [(number, [line.strip()]) for number, line in enumerate(self.upload.stream(), start=1)]
        filled, wanted = max((number for number, (line,) in lines if line), default=0), sum(is_used)

        def fits(count: int) -> bool:
            """Empty lines at the end are empty outputs, or no outputs at all."""
            return count in (filled, len(lines))

        if not fits(len(is_used)) and not fits(wanted):
            rows = f" in {len(is_used):,} rows" * (wanted < len(is_used))
            raise InputError(
                f"{name} has {filled:,} lines, and there are {wanted:,} sentences{rows}. "
                f"It needs one line for each, {order}, and no header."
            )
        chosen = [line for line, used in zip(lines, is_used, strict=False) if used]
        if not fits(len(is_used)):
            chosen = lines[:wanted]
        elif fits(wanted) and any(line for (_, (line,)), used in zip(lines, is_used, strict=False) if not used):
            raise InputError(
                f"{name} ends in empty lines, so it is unclear whether it has a line for each of the {len(is_used):,} "
                f"rows, or for the {wanted:,} with both languages. Keep exactly one line for each of the latter."
            )
        table = Table(["output"], chosen, [])
        return Outputs(checked_column(name, table, "output", may_be_empty=True), {"file": name})


def output_files(uploads: Sequence[Upload], pairs: Collection[Pair]) -> list[OutputFile]:
    """Named like deepl.txt, or with several pairs like deepl.de-fr.txt."""
    files: dict[tuple[str, Pair], OutputFile] = {}
    for upload in uploads:
        file = _named(upload, pairs)
        if (other := files.setdefault((file.system, file.pair), file)) is not file:
            raise InputError(f"{other.upload.name} and {upload.name} name the same system and pair. Rename one.")
    return list(files.values())


def _named(upload: Upload, pairs: Collection[Pair]) -> OutputFile:
    stem = re.sub(r"(?i)(\.(txt|hyp|out))?(\.gz)?$", "", PurePath(upload.name).name, count=1)
    parts = re.findall(r"[._ ]*[^._ ]+", stem)  # Each with the separator before it.
    like_pairs = {part: pair for part in parts if (pair := parse_pair(part.lstrip("._ ")))}
    stated = {part: pair for part, pair in like_pairs.items() if pair in pairs}
    wanted = ", ".join("-".join(pair) for pair in list(pairs)[:_LISTED]) + " and more" * (len(pairs) > _LISTED)
    languages = {language for pair in pairs for language in pair}
    for part, pair in like_pairs.items():
        # A system may be called my-mt, and have nothing to do with Burmese and Maltese.
        if not stated and all(len(tag) != 3 for tag in pair) and (part != parts[0] or languages & set(pair)):
            raise InputError(f"By its name, {upload.name} is for {'-'.join(pair)}, and the pairs here are {wanted}.")
    if len(found := set(stated.values()) or set(pairs)) != 1:
        raise InputError(f"Which of {wanted} is {upload.name} for? Name it like system.{wanted.partition(',')[0]}.txt.")
    return OutputFile(
        upload, "".join(part for part in parts if part not in stated).lstrip("._ ") or "file", found.pop()
    )
