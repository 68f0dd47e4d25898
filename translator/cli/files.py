"""Says what became of files."""

import sys

from translator.cli import comparisons, console
from translator.errors import InputError
from translator.results import SavedFile
from translator.text.leftovers import quoted
from translator.translation.file import TranslatedFile


def print_file(translated: TranslatedFile, *, shows_both: bool, as_json: bool) -> None:
    """The file itself, or where both routes are wanted, its plain text."""
    if as_json or shows_both:
        comparisons.print_results([translated.comparison], "both", False, as_json)
    else:
        sys.stdout.buffer.write(translated.write())
    for remark in () if as_json else (*translated.notes, *translated.warnings):
        console.say(console.printable(remark))


def print_saved(saved: list[SavedFile], as_json: bool) -> None:
    said: set[str] = set()
    for file in saved:
        if as_json:
            console.write_json(file.to_dict())
        elif file.error or file.comparison or file.notes:
            remarks = [_failure(file) if file.error else f"Wrote {file.output}.", *file.notes]
            for remark in (*remarks, *(warning for warning in file.warnings if warning not in said)):
                console.say(console.printable(remark))
            said.update(file.warnings)
    if not as_json and (copied := list({f.input.name: 0 for f in saved if not (f.comparison or f.error or f.notes)})):
        console.say(console.printable(f"Copied as they are, being of no kind that is translated: {quoted(copied)}."))
    if failed := [file for file in saved if file.error]:
        raise InputError(f"{len(failed)} of {len(saved)} files were not written, the first being {failed[0].output}.")


def _failure(file: SavedFile) -> str:
    return str(file.error) if file.input.name in str(file.error) else f"{file.input}: {file.error}"
