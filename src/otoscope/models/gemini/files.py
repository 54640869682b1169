"""Gemini's Files API, for recordings that are too large to send with each question."""

import asyncio
import json
import logging
import time

from pydantic import ValidationError

from otoscope.core.errors import CallFailed, OtoscopeError, RunStopped, TransientFailure
from otoscope.models.gemini.errors import gemini_failure
from otoscope.models.gemini.pending_uploads import PendingUploads, Upload
from otoscope.models.http.endpoint import Endpoint, HttpResponse

_CHUNK = 8 * 2**20
"""Bytes sent in one call, so that the timeout bounds a chunk and not the whole file."""
_FIRST_POLL, _LONGEST_POLL = 0.05, 2.0
_GONE = (403, 404)
"""Gemini answers 403 for a file that no longer exists. A key that is really bad fails the next upload."""
_DELETIONS_AT_ONCE = 8

_log = logging.getLogger(__name__)


class FilesApi:
    def __init__(
        self, endpoint: Endpoint, version: str, key_variable: str, pending: PendingUploads, patience: float
    ) -> None:
        """`patience` is the seconds that one attempt waits for a file to be processed."""
        self._endpoint, self._version, self._key_variable = endpoint, version, key_variable
        self._pending, self._patience = pending, patience
        self._tasks: dict[str, asyncio.Task[Upload]] = {}

    async def obtain(self, key: str, content: bytes, mime_type: str) -> Upload:
        """The file, ready for use. Questions that ask at once share one upload, and its failure."""
        if key not in self._tasks or self._stale(key):
            self._tasks[key] = asyncio.create_task(self._obtain(key, content, mime_type))
        return await asyncio.shield(self._tasks[key])

    async def vanished(self, key: str, upload: Upload) -> bool:
        """Ask whether the file is gone. If so, the next `obtain` uploads it again."""
        if await self._look_up(upload):
            return False
        task = self._tasks.get(key)
        # Another question may have begun the new upload already.
        if task and task.done() and not task.exception() and task.result().name == upload.name:
            del self._tasks[key]
        return True

    async def close(self, *, delete: bool) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        self._tasks.clear()
        if delete:
            await self._delete_all()

    def _stale(self, key: str) -> bool:
        task = self._tasks[key]
        if not task.done():
            return False
        return isinstance(task.exception(), TransientFailure) if task.exception() else task.result().expiring

    async def _obtain(self, key: str, content: bytes, mime_type: str) -> Upload:
        for remembered in self._pending.uploads(key):
            if not remembered.expiring and (found := await self._look_up(remembered)) and found.state != "FAILED":
                return await self._processed(found)
        upload = await self._upload(content, mime_type)
        self._pending.add(key, upload)
        return await self._processed(upload)

    async def _upload(self, content: bytes, mime_type: str) -> Upload:
        # The file is given no name: a name could give the answer away, and says what a private recording is.
        described = json.dumps({"file": {"mimeType": mime_type, "sizeBytes": len(content)}}).encode()
        headers = {
            "Content-Type": "application/json",
            "X-Goog-Upload-Protocol": "resumable",
            "X-Goog-Upload-Command": "start",
            "X-Goog-Upload-Header-Content-Length": str(len(content)),
            "X-Goog-Upload-Header-Content-Type": mime_type,
        }
        start = self._endpoint.url(f"upload/{self._version}/files")
        response = self._checked(await self._endpoint.send("POST", start, described, headers))
        if not (url := response.headers.get("x-goog-upload-url")):
            raise TransientFailure("the Files API named no address for the upload")
        if not self._endpoint.owns(url):
            raise RunStopped(
                f"{self._endpoint.address} asks for the recording to be uploaded to another host, so it was not sent; "
                "name that host as --base-url, or raise --inline-limit"
            )
        for offset in range(0, len(content), _CHUNK):
            command = "upload" if offset + _CHUNK < len(content) else "upload, finalize"
            headers = {"X-Goog-Upload-Command": command, "X-Goog-Upload-Offset": str(offset)}
            response = await self._endpoint.send("POST", url, content[offset : offset + _CHUNK], headers)
            if response.status in (404, 410):
                raise TransientFailure("the Files API lost an upload before its end")
            self._checked(response)
        body = response.json()
        return _described(body.get("file") if isinstance(body, dict) else None)

    async def _processed(self, upload: Upload) -> Upload:
        deadline, pause = time.monotonic() + self._patience, _FIRST_POLL
        while upload.state == "PROCESSING":
            if time.monotonic() > deadline:
                raise TransientFailure(
                    f"Gemini is still processing an upload after {self._patience:g} s; see --timeout"
                )
            await asyncio.sleep(pause)
            if not (found := await self._look_up(upload)):
                raise TransientFailure("an upload vanished while Gemini processed it")
            upload, pause = found, min(2 * pause, _LONGEST_POLL)
        if upload.state == "FAILED":
            raise CallFailed("Gemini could not process the uploaded recording; run the command again")
        return upload

    async def _look_up(self, upload: Upload) -> Upload | None:
        response = await self._endpoint.send("GET", self._url(upload))
        if response.status in _GONE:
            self._pending.remove(upload)
            return None
        return _described(self._checked(response).json())

    async def _delete_all(self) -> None:
        """Raises nothing, since the run's results are still to be written."""
        uploads = self._pending.uploads()
        for start in range(0, len(uploads), _DELETIONS_AT_ONCE):
            faults = await asyncio.gather(*map(self._delete, uploads[start : start + _DELETIONS_AT_ONCE]))
            # A server that is down would otherwise cost a timeout for every file.
            if all(faults):
                break
        if left := [upload.name for upload in self._pending.uploads() if upload in uploads]:
            _log.warning(
                "warning: %d uploaded recording(s) could not be deleted from Gemini (%s). They expire 48 hours "
                "after their upload; to delete them now, run the command again",
                len(left),
                ", ".join(left),
            )

    async def _delete(self, upload: Upload) -> OtoscopeError | None:
        try:
            response = await self._endpoint.send("DELETE", self._url(upload))
            if response.status not in _GONE:
                self._checked(response)
        except OtoscopeError as error:
            return error
        self._pending.remove(upload)
        return None

    def _url(self, upload: Upload) -> str:
        # Built from the name: the `uri` is the server's to choose, and the key goes only to the user's address.
        return self._endpoint.url(f"{self._version}/{upload.name}")

    def _checked(self, response: HttpResponse) -> HttpResponse:
        if not 200 <= response.status < 300:
            raise gemini_failure(response, self._key_variable)
        return response


def _described(body: object) -> Upload:
    try:
        return Upload.model_validate(body)
    except ValidationError:
        raise TransientFailure("the Files API's response describes no file") from None
