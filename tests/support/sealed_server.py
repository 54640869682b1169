"""`otoscope serve` without a process of its own."""

import asyncio
import threading

from aiohttp import web


class Served:
    """A sealed suite's routes on a loopback port, from a thread of this process."""

    def __init__(self, routes):
        self.paths = []
        self._loop = asyncio.new_event_loop()
        app = routes.application()
        app.on_response_prepare.append(self._note)
        self._runner = web.AppRunner(app)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    async def _note(self, request, response):
        self.paths.append(request.path)

    def close(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
