"""`translator memory`."""

from pathlib import Path
from typing import Annotated

import typer

from translator import outputs
from translator.cli import console
from translator.translation.memory import Memory
from translator.translation.memory_files import open_memory, write_memory


def memory(
    files: Annotated[list[Path], typer.Argument(help="TMX, TSV, CSV or xlsx. A later file's sentences win.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .tmx file, or a .tsv file to train on.")],
) -> None:
    """Join translation memories, or convert one."""
    joined = Memory([unit for file in files for unit in open_memory(file).units]).without_superseded()
    outputs.save(output, write_memory(joined, output.suffix))
    console.say(console.printable(f"Wrote {len(joined.units):,} sentence(s) to {output}."))
