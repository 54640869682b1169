"""Where a remote service is and how its key is found."""

import os
from dataclasses import dataclass

from otoscope.core.errors import InputError
from otoscope.models.base import BorrowedAddress, ModelOptions
from otoscope.models.http.endpoint import Endpoint
from otoscope.models.http.extra_body import secrets_of


@dataclass(frozen=True)
class Service:
    scheme: str
    """What precedes the colon in a model's name."""
    key_variables: tuple[str, ...]
    """The first that is set wins."""
    hosted_at: str | None = None
    address_variable: str | None = None
    key_header: str = "Authorization"
    key_prefix: str = "Bearer "

    @property
    def key_variable(self) -> str:
        """The one in use, or else the one to set."""
        return next((name for name in self.key_variables if os.environ.get(name, "").strip()), self.key_variables[0])

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    def base_url(self, options: ModelOptions) -> str:
        """Only the hosted service needs a key: the user's own server may take none."""
        if named := options.base_url or (self.address_variable and os.environ.get(self.address_variable)):
            return named.strip()
        if self.hosted_at is None:
            raise InputError(
                f"{self.scheme}: needs its server's address, such as http://localhost:8000/v1; "
                "give it as --base-url, or for a recogniser as --asr-base-url"
            )
        if not self.key:
            raise InputError(
                f"set {' or '.join(self.key_variables)} to use {self.scheme}:, "
                "or give your own server's address as --base-url"
            )
        return self.hosted_at

    def endpoint(self, options: ModelOptions, base_url: str | None = None) -> Endpoint:
        key = "" if isinstance(options.base_url, BorrowedAddress) else self.key
        headers = {self.key_header: self.key_prefix + key} if key else {}
        return Endpoint(
            base_url or self.base_url(options), key, headers, options.timeout, secrets_of(options.extra_body)
        )
