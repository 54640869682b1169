"""Finding the secrets in a server's address, and striking them from text however the server has spelt them."""

import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from urllib.parse import SplitResult, parse_qsl, unquote

from otoscope.core.request import Reply, ToolCall

_SHORTEST = 8
"""Shorter keys are placeholders such as EMPTY or test, which a reply may hold by chance."""
_TELLING_START = 12
"""An error may be cut off within a key, as a WebSocket's reason for closing is after 123 bytes."""
_PLACEHOLDER = re.compile(r"[A-Za-z]{0,12}|[0-9]{0,10}")
"""So is one word or one number, which must not be struck from a reply that it may be the answer in."""
_SECRET_NAME = re.compile("key|token|sig|secret|pass|auth|code|cred|jwt|bearer|session|^k$", re.I)
_SECRET_VALUE = re.compile(r"sk-.{6,}|(?=.*[A-Za-z0-9+/ ]{16})(?=.*\d)(?=.*[A-Za-z]).*")
"""What looks like a key under any name. An API version or a deployment's name has no such long run."""
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}


def is_secret(name: str, value: str) -> bool:
    """Of a parameter in a URL's query."""
    return bool(_SECRET_NAME.search(name) or _SECRET_VALUE.fullmatch(value))


def secrets_in(url: SplitResult) -> list[str]:
    found = [value for name, value in parse_qsl(url.query) if is_secret(name, value)]
    if url.username is not None:
        user, password = unquote(url.username), unquote(url.password or "")
        # The second is what the Authorization header holds.
        found += [password or user, b64encode(f"{user}:{password}".encode()).decode()]
    return found


class Redactor:
    def __init__(self, secrets: Iterable[str], errors_only: Iterable[str] = ()) -> None:
        """`errors_only` stay in a successful reply, which may rightly hold them, as it may a schema's values."""
        secrets = set(secrets)
        self._errors_only = set(errors_only) - secrets
        # The longest first, since one may hold another.
        kept = sorted(
            {secret for secret in secrets | self._errors_only if len(secret) >= _SHORTEST}, key=len, reverse=True
        )
        self._patterns = {secret: re.compile("".join(map(_spellings, secret))) for secret in kept}
        self._starts = [
            re.compile(rf"{re.escape(secret[:_TELLING_START])}[\w+/=-]*")
            for secret in secrets
            if len(secret) > _TELLING_START
        ]

    def __call__(self, text: str, *, succeeded: bool = False) -> str:
        for secret, pattern in self._patterns.items():
            if not (succeeded and (secret in self._errors_only or _PLACEHOLDER.fullmatch(secret))):
                text = pattern.sub("[redacted]", text)
        for start in () if succeeded else self._starts:
            text = start.sub("[redacted]", text)
        return text

    def joined(self, reply: Reply) -> Reply:
        """A reply that was joined from a stream, which may have split a key between two events."""
        clean = partial(self, succeeded=True)
        calls = (ToolCall(clean(c.name), clean(c.arguments), c.id and clean(c.id)) for c in reply.tool_calls)
        return replace(
            reply,
            text=clean(reply.text),
            thinking=clean(reply.thinking),
            tool_calls=tuple(calls),
            served_by=reply.served_by and clean(reply.served_by),
            warning=reply.warning and clean(reply.warning),
        )


def _spellings(character: str) -> str:
    """A pattern for the character as it is, and as URLs, JSON and HTML escape it, once or more."""
    # A query's plus sign is read as a space, and servers echo either.
    meanings = "+ " if character in "+ " else character
    plain = [(r"\\{0,3}" if each in '/"\\' else "") + re.escape(each) for each in meanings]
    escaped = []
    for each in meanings:
        code = ord(each)
        escaped += [
            "".join(f"%(?:25){{0,2}}{byte:02x}" for byte in each.encode(errors="replace")),
            rf"\\{{1,2}}u{code:04x}",
            f"&(?:#0*{code}|#x0*{code:x}|{_ENTITIES.get(each, f'#{code}')});",
        ]
    return f"(?:(?i:{'|'.join(escaped)})|{'|'.join(plain)})"
