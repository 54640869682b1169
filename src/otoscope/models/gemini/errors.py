"""What Gemini's errors mean for the run, where that is not what their HTTP status says."""

import re
from typing import Any

from otoscope.core.errors import OtoscopeError, RateLimited, RunStopped
from otoscope.models.http.endpoint import HttpResponse
from otoscope.models.http.errors import describe, error_object, failure, is_spent


def gemini_failure(response: HttpResponse, key_variable: str) -> OtoscopeError:
    error, message = error_object(response), describe(response)
    details = _objects(error.get("details"))
    if any(detail.get("reason") == "API_KEY_INVALID" for detail in details) or "API key not valid" in message:
        return RunStopped(f"the server refused the key in {key_variable} ({message})")
    if error.get("status") == "FAILED_PRECONDITION" and re.search("location|country|billing", message, re.I):
        return RunStopped(f"the account cannot use Gemini ({message})")
    if response.status != 429 or is_spent(response):
        return failure(response, key_variable)
    # A spent daily quota comes with a short delay too, so it is looked for first.
    for violation in (each for detail in details for each in _objects(detail.get("violations"))):
        if "PerDay" in str(violation.get("quotaId")):
            return RunStopped(f"the daily quota is spent ({violation['quotaId']}); resume when it has been renewed")
    delays = (re.fullmatch(r"(\d+(?:\.\d+)?)s", str(detail.get("retryDelay"))) for detail in details)
    waits = [response.retry_after, *(float(delay[1]) for delay in delays if delay)]
    return RateLimited(message, retry_after=max(filter(None, waits), default=None))


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
