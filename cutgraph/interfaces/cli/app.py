"""The `cutgraph` command's entry point."""

import os
import sys

import typer

from cutgraph.interfaces.cli import generate, library, serve, stages
from cutgraph.interfaces.cli.console import printable

app = typer.Typer(
    help="Hours of footage, one song and one sentence in; a montage cut on the beat out.",
    add_completion=False,
    pretty_exceptions_enable=False,  # Its tracebacks print local variables, and those may hold keys.
)
for command in (stages.edit, stages.revise, library.export, library.search, library.beats, generate.generate):
    app.command()(command)
for command in (stages.deconstruct, stages.plan, stages.assemble, stages.render):
    app.command(rich_help_panel="The four stages of an edit")(command)
for command in (serve.ui, serve.mcp):
    app.command(rich_help_panel="Servers")(command)
app.add_typer(library.assets, name="assets")


def main() -> None:
    # The matrices are small, and idle BLAS threads spin on the cores that decoding and the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="cutgraph", standalone_mode=False))
    except typer.TyperException as mistake:
        print(f"Error: {printable(mistake.format_message())}", file=sys.stderr)
        sys.exit(2)
