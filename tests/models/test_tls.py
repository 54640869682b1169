"""What is said when a secure connection fails."""

import ipaddress
import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from otoscope.core.errors import InputError
from otoscope.sealed.client import SealedClient

PEM = serialization.Encoding.PEM


def certificate(key, name, extension, days=1):
    """Signed by "authority", and without the key identifiers that a strict check wants."""
    subject, issuer = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, "authority"))
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 1, now - timedelta(9), now + timedelta(days))
    return builder.add_extension(extension, critical=True)


@pytest.mark.parametrize(
    ("fault", "cause", "remedy"),
    [
        ("strict", "Missing Authority Key Identifier", "Python 3.13"),
        ("unknown", "unable to get local issuer", "SSL_CERT_FILE"),
        ("expired", "has expired", "renewed"),
        ("host", "mismatch", "host name"),
        ("plain", "no secure connection", "speaks https"),
    ],
)
def test_the_cause_is_shown_with_its_own_remedy(tmp_path, monkeypatch, fault, cause, remedy):
    signer, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    host = x509.DNSName("other.test") if fault == "host" else x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    authority, leaf = (
        each.sign(signer, hashes.SHA256()).public_bytes(PEM)
        for each in (
            certificate(signer, "authority", x509.BasicConstraints(True, None)),
            certificate(key, "server", x509.SubjectAlternativeName([host]), -1 if fault == "expired" else 1),
        )
    )
    private = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "server.pem").write_bytes(leaf + private)
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    server.load_cert_chain(tmp_path / "server.pem")
    if fault != "unknown":
        client.load_verify_locations(cadata=authority.decode())
    if fault == "strict":
        client.verify_flags |= ssl.VERIFY_X509_STRICT
    monkeypatch.setattr("aiohttp.connector._SSL_CONTEXT_VERIFIED", client)
    monkeypatch.setenv("OTOSCOPE_TOKEN", "a-token-of-a-plausible-length")

    def answer():
        with listener.accept()[0] as connection, suppress(OSError):
            if fault == "plain":
                connection.recv(65536)
                connection.sendall(b"HTTP/1.0 400 Bad Request\r\n\r\n")
            else:
                server.wrap_socket(connection, server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        with pytest.raises(InputError, match=f"{cause}.*{remedy}"):
            SealedClient(f"https://127.0.0.1:{listener.getsockname()[1]}", 10).allowance()
