"""Hosted models whose provider promises that the weights behind the name never change."""

import re
from urllib.parse import urlsplit

_DATED = r"-\d{4}-\d\d-\d\d$"
_SNAPSHOTS = {
    r"(\w+\.)?api\.openai\.com": _DATED,
    r"(dashscope(-\w+)?|[\w.-]+\.maas)\.aliyuncs\.com": _DATED,
    r"generativelanguage\.googleapis\.com": r"-\d{3}$",
}
"""By the provider's host. Any other server may give any weights any name."""


def is_hosted_snapshot(name: str, endpoint: str) -> bool:
    host = urlsplit(endpoint).hostname or ""
    return any(re.fullmatch(provider, host) and re.search(ending, name) for provider, ending in _SNAPSHOTS.items())
