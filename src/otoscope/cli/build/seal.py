"""`otoscope build seal`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli.shared import text
from otoscope.core.errors import InputError

PassphraseFile = Annotated[Path | None, text("FILE", "Holds the passphrase. [default: OTOSCOPE_PASSPHRASE, or asked]")]


def seal(
    suite: Annotated[Path, typer.Argument(help="The file of questions; with --open, a sealed folder.")],
    out: Annotated[Path, text("SEALED", "The sealed folder; with --open, a folder for the suite.")],
    sample: Annotated[Path | None, text("DIR", "The folder of the public sample. [default: SEALED-sample]")] = None,
    sample_share: Annotated[float, text("SHARE", "Of the items, for the sample; 0 for none. [default: 0.1]")] = 0.1,
    by: Annotated[str | None, text("TAG", "Also give token holders accuracy by this tag.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Put a new edition in the old one's place.")] = False,
    open_: Annotated[bool, typer.Option("--open", help="Decrypt a sealed folder into an ordinary suite.")] = False,
    passphrase_file: PassphraseFile = None,
) -> None:
    """Encrypt a held-out suite for otoscope serve, and write a small public sample."""
    from otoscope.report.progress import Progress
    from otoscope.sealed import sealing
    from otoscope.sealed import unsealing as opening
    from otoscope.sealed.passphrase import read_passphrase

    if open_ and (sample or by or replace):
        raise InputError("--open takes only --out and --passphrase-file; leave the other flags out")
    passphrase = read_passphrase(passphrase_file, new=not open_)
    if open_:
        typer.echo(f"Opened: {opening.unseal(suite, out, passphrase)}")
        return
    sealed = sealing.seal(
        suite, out, passphrase, Progress(), sample=sample, sample_share=sample_share, by=by, replacing_edition=replace
    )
    typer.echo(f"Sealed {sealed.held} items in {out}, edition {sealed.edition}")
    typer.echo(f"Public sample of {sealed.public} item(s): {sealed.sample}" if sealed.sample else "No public sample")
    typer.echo(f"Accuracy is rounded to {sealed.step:.0%}; a submission can tell up to {sealed.bits:.1f} bits")
