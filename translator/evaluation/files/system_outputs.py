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


@dataclass(frozen=True)
class OutputFile:
    upload: Upload
    system: str
    pair: Pair

    def outputs(self, is_used: Sequence[bool]) -> Outputs:
        """`is_used` has an entry for each line or row of the test set. The file may have all, or only those used."""
        name, lines = self.upload.name, list(enumerate(self.upload.text().replace("\r\n", "\n").split("\n"), start=1))
        lines = lines if len(lines) > 1 else list(enumerate(self.upload.lines(), start=1))
        filled = max(number for number, line in lines if line.strip())
        if sum(is_used) < filled <= len(is_used) <= len(lines):
            lines = [line for line, used in zip(lines, is_used, strict=False) if used]
        elif filled != sum(is_used):
            raise InputError(
                f"{name} has {filled:,} lines, and there are {sum(is_used):,} sentences. "
                "It needs one line for each, in their order, and no header."
            )
        table = Table(["output"], [(number, [line]) for number, line in lines[: sum(is_used)]], [])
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
    parts = re.sub(r"(?i)(\.(txt|hyp|out))?(\.gz)?$", "", PurePath(upload.name).name, count=1).split(".")
    stated = {part: pair for part in parts if (pair := parse_pair(part)) and all(len(tag) != 3 for tag in pair)}
    stated |= {part: pair for part in parts if (pair := parse_pair(part)) in pairs and pair}
    wanted = ", ".join("-".join(pair) for pair in pairs)
    if stated and not set(stated.values()) <= set(pairs):
        raise InputError(f"By its name, {upload.name} is for {', '.join(stated)}, and the pairs here are {wanted}.")
    if len(found := set(stated.values()) or set(pairs)) != 1:
        raise InputError(f"Which of {wanted} is {upload.name} for? Name it like system.{wanted.partition(',')[0]}.txt.")
    return OutputFile(upload, ".".join(part for part in parts if part not in stated) or "file", found.pop())
