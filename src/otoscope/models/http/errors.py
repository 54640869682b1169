"""What a server's error means for the run: try again, fail this request, or stop."""

import os
import re
from typing import Any

from otoscope.core.errors import (
    CallFailed,
    NeedsAudio,
    OtoscopeError,
    RateLimited,
    RunStopped,
    TooLong,
    TransientFailure,
)
from otoscope.models.facts import how_to_state
from otoscope.models.http.endpoint import HttpResponse

_SPENT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active|spend_limit_exceeded"
    r"|exceeded its .{0,20}spend(ing)? cap|prepayment credits are depleted",  # Gemini
    re.I,
)
_NO_SUCH_MODEL = re.compile(r"model_not_found|model.{0,80}(not exist|not found)|unknown model", re.I)
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum model length|(prompt|audio) is too long"
    r"|maximum allowed duration|maximum file size|encoder cache size|decoded media exceeds"  # vLLM
    r"|range of input length|max bytes per data-uri|request body size|file (size )?is too (long|large)"  # DashScope
    r"|input token count.{0,30}exceeds|payload size exceeds",  # Gemini
    re.I,
)
_NOT_TAKEN = re.compile(
    r"mmproj|unsupported content\[\]\.type|not a multimodal model|at most 0 (image|video)"
    r"|(not|n't|no endpoints found that) support (image|video|vision)|(image|video) input is not supported",
    re.I,
)
_TOO_MANY_IMAGES = re.compile(r"at most \d+ image|too many images|maximum number of images", re.I)
_NEEDS_AUDIO = re.compile(r"(contain|require)s? .{0,60}audio|audio.{0,20} is required", re.I)
_FIXED_TEMPERATURE = re.compile(
    r"unsupported (value|parameter): .temperature|temperature.{0,20} is not supported", re.I
)
_NO_SEED = re.compile(r"^(?=.*(unknown|unrecogni[sz]ed|unsupported|not (supported|permitted))).*\bseed\b", re.I)
_NO_TOOLS = re.compile(
    r"enable-auto-tool-choice|tools param requires"  # vLLM, llama.cpp
    r"|(not|n't|no endpoints found that) supports? (the )?(tool|function.?call)"  # Ollama, OpenRouter
    r"|(\btools|tool.(call\w*|use)|function.call\w*)\W? [^.:]{0,40}(not (supported|enabled)|unsupported)"
    r"|(unknown|unrecogni[sz]ed|unsupported)[^.]{0,40}\btools\b(?![.\[]\w)",
    re.I,
)
_OWN_ADDRESS = "{} is not sent to another back end's --base-url, so name it again as --asr-base-url or the like"
_KEY_FRAGMENT = re.compile(r"\bsk-[\w*.-]{6,}")


def describe(response: HttpResponse) -> str:
    """The status and the server's own words, on one short line."""
    error = error_object(response)
    words = response.redact(str(error.get("message") or error.get("detail") or response.text))
    words = _KEY_FRAGMENT.sub("[redacted]", " ".join(words.split()))
    return f"{response.label or f'HTTP {response.status}'}: {words[:300].rstrip('.') or 'no message'}"


def error_codes(response: HttpResponse) -> str:
    error = error_object(response)
    return f"{error.get('type')} {error.get('code')}"


def is_spent(response: HttpResponse) -> bool:
    """Whether the account has no money left, which many services report with the status of a rate limit."""
    return response.status == 402 or bool(_SPENT.search(f"{error_codes(response)} {describe(response)}"))


def failure(response: HttpResponse, key_variable: str) -> OtoscopeError:
    """The error to raise for a response that holds no completion."""
    status, message = response.status, describe(response)
    said = f"{error_codes(response)} {message}"
    if is_spent(response):
        return RunStopped(f"the account's quota is spent ({message})")
    if status in (401, 403) and not response.sent_key:
        remedy = _OWN_ADDRESS.format(key_variable) if os.environ.get(key_variable) else f"set {key_variable}"
        return RunStopped(f"the server wants a key and was sent none ({message}); {remedy}")
    if status in (401, 403):
        return RunStopped(f"the server refused the key in {key_variable} ({message})")
    if _NO_TOOLS.search(message):
        remedy = "put them in the prompt with --tool-calling prompt, or turn on the server's tool calling"
        return RunStopped(f"the server takes no tools ({message}); {remedy}")
    # llama.cpp says this with status 500 and gateways with 404, though it fails only this kind of request, for good.
    if _NOT_TAKEN.search(message):
        return CallFailed(message)
    if status in (404, 405) or (status < 429 and _NO_SUCH_MODEL.search(said)):
        return RunStopped(f"the server has no such model or route ({message}); check the name and --base-url")
    if 300 <= status < 400:
        return RunStopped(f"the server redirects (HTTP {status}); give the final address as --base-url")
    if status == 413 or (status != 429 and _TOO_LONG.search(said)):
        return TooLong(message)
    if _TOO_MANY_IMAGES.search(message):
        return CallFailed(f"{message}; give the server's limit as --max-frames")
    if status == 400 and _NEEDS_AUDIO.search(message):
        return NeedsAudio(message)
    if status == 400 and _FIXED_TEMPERATURE.search(message):
        return RunStopped(f"the model takes no temperature ({message}); {how_to_state('takes_temperature = false')}")
    if status in (400, 422) and _NO_SEED.search(message):
        remedy = f"leave out --seed, or {how_to_state('takes_seed = false')}"
        return RunStopped(f"the server takes no seed ({message}); {remedy}")
    should_retry = response.headers.get("x-should-retry")
    if should_retry == "false":
        return CallFailed(message)
    if status == 429:
        return RateLimited(message, retry_after=response.retry_after)
    if status < 300:
        return TransientFailure(f"the response holds no completion ({message})")
    if status in (408, 409) or status >= 500 or should_retry == "true":
        return TransientFailure(message, retry_after=response.retry_after)
    return CallFailed(message)


def too_large(size: int, limit: int) -> TooLong:
    """For a request that is not sent, because the service would refuse its bytes."""
    return TooLong(f"the request is {size / 1e6:.3g} MB and the limit {limit / 1e6:.3g} MB", excess=size / limit)


def error_object(response: HttpResponse) -> dict[str, Any]:
    body = response.json()
    if not isinstance(body, dict):
        return {}
    error = body.get("error", body)
    return error if isinstance(error, dict) else {"message": error}
