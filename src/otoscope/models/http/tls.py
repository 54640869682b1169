"""Why a secure connection failed, and what mends it."""

import ssl

import aiohttp

# By OpenSSL's X509_V_ERR codes.
_REMEDIES = (
    ((2, 18, 19, 20, 21), "name a file with the certificate authority that signed it in SSL_CERT_FILE"),
    ((9, 10), "check this machine's clock, or have the server's certificate renewed"),
    ((62, 64), "use a host name that the certificate lists, or have it reissued for this one"),
    (
        range(78, 95),
        "Python 3.13 and later check certificates strictly, though curl and browsers may accept this one. Have the "
        "server's certificate and its authority's reissued to RFC 5280, with key identifiers and key usage",
    ),
)


def tls_failure(address: str, error: aiohttp.ClientSSLError) -> str:
    cause = error.certificate_error if isinstance(error, aiohttp.ClientConnectorCertificateError) else error.os_error
    if isinstance(cause, ssl.SSLCertVerificationError):
        remedies = (remedy for codes, remedy in _REMEDIES if cause.verify_code in codes)
        reason = f"certificate check: {cause.verify_message.rstrip('.')}"
        remedy = next(remedies, "tell the server's owner")
    else:
        reason, remedy = getattr(cause, "reason", None) or str(cause), "check that the server speaks https on that port"
    return f"no secure connection to {address} ({reason}); {remedy}"
