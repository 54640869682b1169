"""A reply in the cache that runs share: a JSON file, or for synthesised speech a NumPy file of its samples."""

import numpy as np
from pydantic import TypeAdapter

from otoscope.core.manifest import iso_time
from otoscope.core.request import Reply, Request
from otoscope.runs.formats.replies import StoredReply, dump_reply, is_line_to_speak, load_reply
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import replacing

_REPLY = TypeAdapter(StoredReply)


def read_cached(cache: Cache, key: str, request: Request) -> tuple[Reply, str] | None:
    """The reply and when it was stored, in ISO 8601. `None` if it is absent or damaged."""
    path = cache.path(Shelf.REPLIES, key, ".npy" if is_line_to_speak(request) else ".json")
    try:
        stored_at = iso_time(path.stat().st_mtime)
        if is_line_to_speak(request):
            return Reply(audio=np.load(path).astype(np.float32).tobytes()), stored_at
        return load_reply(request, _REPLY.validate_json(path.read_bytes())), stored_at
    except (OSError, ValueError, EOFError):
        return None


def write_cached(cache: Cache, key: str, request: Request, reply: Reply) -> None:
    if is_line_to_speak(request):
        with replacing(cache.path(Shelf.REPLIES, key, ".npy")) as file:
            np.save(file, np.frombuffer(reply.audio, np.float32))
    else:
        cache.write(Shelf.REPLIES, key, dump_reply(request, reply).as_json())
