"""`otoscope serve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from otoscope.cli.build.seal import PassphraseFile
from otoscope.cli.shared import text
from otoscope.core.errors import InputError

if TYPE_CHECKING:
    from otoscope.sealed.tokens import Account

_SUBMISSIONS = 10


def serve(
    sealed: Annotated[Path, typer.Argument(help="The folder that otoscope build seal wrote.")],
    host: Annotated[str, text("ADDRESS", "The network address to listen on. [default: 127.0.0.1]")] = "127.0.0.1",
    port: Annotated[int, text("N", "The port to listen on; 0 picks any free port. [default: 8750]")] = 8750,
    certificate: Annotated[Path | None, text("FILE", "A PEM certificate file, to serve over HTTPS.")] = None,
    key: Annotated[Path | None, text("FILE", "The file with the certificate's private key.")] = None,
    passphrase_file: PassphraseFile = None,
    issue: Annotated[
        str | None, text("NAME", "Create and print an access token for this participant, then exit.")
    ] = None,
    submissions: Annotated[
        int | None,
        text(
            "N",
            f"With --issue, the total number of submissions that the access token allows. [default: {_SUBMISSIONS}]",
        ),
    ] = None,
    revoke: Annotated[str | None, text("NAME", "Revoke this participant's access token, then exit.")] = None,
    tokens: Annotated[bool, typer.Option("--tokens", help="List the access tokens, then exit.")] = False,
) -> None:
    """Serve a sealed suite.

    Participants with an access token get its questions, and rounded scores for their replies.
    """
    from otoscope.report.progress import Progress
    from otoscope.sealed.client import is_loopback
    from otoscope.sealed.edition import vault_in
    from otoscope.sealed.passphrase import read_passphrase
    from otoscope.sealed.tokens import TokenStore

    vault_in(sealed)
    store, log = TokenStore(sealed), Progress()
    if (issue is not None) + (revoke is not None) + tokens > 1 or (submissions is not None and issue is None):
        raise InputError("give one of --issue, --revoke and --tokens at a time, and --submissions only with --issue")
    if issue is not None:
        typer.echo(store.issue(issue, _SUBMISSIONS if submissions is None else submissions))
        log.say("The access token is shown only once. The participant sets OTOSCOPE_TOKEN to it.")
    elif revoke is not None:
        store.revoke(revoke)
        typer.echo(f"Revoked {revoke}")
    elif tokens:
        _print_accounts(store.accounts())
    else:
        from otoscope.sealed.routes import Routes
        from otoscope.sealed.server import listen, secure_context

        context, routes = secure_context(certificate, key), Routes(sealed, read_passphrase(passphrase_file), log)
        if not store.accounts():
            log.say(f"warning: no one has an access token; run otoscope serve {sealed} --issue NAME")
        if host and not (context or is_loopback(host)):
            log.say("warning: clients refuse http beyond loopback; give --certificate, or use an https proxy")
        edition = routes.edition.paper.edition
        listen(routes, host, port, context, lambda address: typer.echo(f"Serving edition {edition} at {address}"))


def _print_accounts(accounts: list["Account"]) -> None:
    from otoscope.report.tables import Table
    from otoscope.report.terminal import plain_console, print_tables

    rows = [[each.name, str(len(each.charges)), str(each.cap), "revoked" * each.revoked] for each in accounts]
    print_tables(plain_console(), [Table("Access tokens", ["name", "submissions", "limit", ""], rows)])
