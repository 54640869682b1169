"""`otoscope cache`."""

from typing import Annotated

import typer

from otoscope.storage.cache import Cache, Shelf

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    """Show or clear the cache. It contains replies, decoded audio and converted models."""
    if context.invoked_subcommand is None:
        cache = Cache.default()
        typer.echo(f"Cache: {cache.root}")
        for shelf in Shelf:
            files, size = cache.size(shelf)
            typer.echo(f"{shelf:8} {files:7} files {size / 10**6:10.1f} MB")


@app.command()
def clear(
    shelves: Annotated[
        list[Shelf] | None, typer.Argument(help="The parts of the cache to clear. [default: all]")
    ] = None,
) -> None:
    """Empty the cache. Run folders keep their own replies."""
    for shelf in shelves or Shelf:
        Cache.default().clear(shelf)
        typer.echo(f"Cleared {shelf}")
