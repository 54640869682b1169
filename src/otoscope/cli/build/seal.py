"""`otoscope build seal`."""

from pathlib import Path
from typing import Annotated

import typer

from otoscope.cli.shared import text
from otoscope.core.errors import InputError

PassphraseFile = Annotated[
    Path | None, text("FILE", "Read the passphrase from this file. [default: use OTOSCOPE_PASSPHRASE, or else ask]")
]


def seal(
    suite: Annotated[Path, typer.Argument(help="The suite file to seal. With --open, the sealed folder to decrypt.")],
    out: Annotated[
        Path, text("SEALED", "The sealed folder to write. With --open, the folder for the decrypted suite.")
    ],
    sample: Annotated[
        Path | None, text("DIR", "The folder to write the public sample to. [default: SEALED-sample]")
    ] = None,
    sample_share: Annotated[
        float, text("SHARE", "The share of the items to put in the public sample, from 0 to 0.5. [default: 0.1]")
    ] = 0.1,
    by: Annotated[str | None, text("TAG", "Also give participants their accuracy for each value of this tag.")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace the sealed suite in --out with a new edition.")
    ] = False,
    open_: Annotated[bool, typer.Option("--open", help="Decrypt a sealed folder into an ordinary suite.")] = False,
    passphrase_file: PassphraseFile = None,
) -> None:
    """Encrypt a suite for otoscope serve. A small public sample of it is written too."""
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
    typer.echo(f"Accuracy is rounded to {sealed.step:.0%}; a submission can reveal up to {sealed.bits:.1f} bits")
