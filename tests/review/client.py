"""The review app on a loopback port, and a stand-in for its page."""

import asyncio
import http.client
import itertools
import json
import threading
from dataclasses import dataclass
from urllib.parse import urlsplit

from aiohttp import web

from otoscope.review.launch import listen, open_mode
from otoscope.review.server import make_app


class Notices(list):
    say = list.append

    def track(self, title, things):
        return things


class InProcess:
    def __init__(self, target, reviewer, clock=None, port=0, **options):
        self.notices = Notices()
        self.mode = open_mode(target, reviewer, progress=self.notices, **options)
        self.mode.listening.clock = clock or itertools.count(step=60).__next__
        self._loop, listener = asyncio.new_event_loop(), listen(port)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        self._runner = web.AppRunner(make_app(self.mode, self.notices.say), shutdown_timeout=0.1)
        self._await(self._runner.setup())
        self._await(web.SockSite(self._runner, listener).start())

    def _await(self, step):
        return asyncio.run_coroutine_threadsafe(step, self._loop).result()

    def close(self):
        if self._thread.is_alive():
            self._await(self._runner.cleanup())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def finish(self):
        """What Ctrl-C does."""
        self.close()
        return self.mode.publish()


@dataclass
class Response:
    status: int
    body: bytes
    headers: dict

    @property
    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, url, server=None):
        self.url, self.server, self.received = url, server, b""
        self.session = self.overview()["session"]

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        answer = Response(response.status, response.read(), dict(response.headers))
        connection.close()
        self.received += answer.body + str(answer.headers).encode()
        return answer

    def post(self, path, body, **headers):
        headers = {"Content_Type": "application/json", "X_Session": self.session} | headers
        return self.send("POST", f"/api/{path}", json.dumps(body), **headers)

    def get(self, path):
        return self.send("GET", f"/api/{path}").json

    def overview(self):
        return self.get("overview")

    def tasks(self):
        return [self.get(f"tasks/{task['key']}") for task in self.overview()["tasks"]]

    def item(self, item_id):
        return self.get("tasks/" + next(task["key"] for task in self.overview()["tasks"] if task["id"] == item_id))

    def listen(self, media, spans=None):
        seconds = self.get(f"media/{media}").get("seconds")
        return seconds and self.post(f"media/{media}", {"spans": spans or [[0, seconds]]}).json["heard"]

    def decide(self, task, **body):
        return self.post(f"tasks/{task['key']}", {"version": task["version"]} | body)

    def vote(self, item_id, action="accept", **changes):
        """Listen to the whole recording, then decide."""
        task = self.item(item_id)
        self.listen(task["media"])
        return self.decide(task, action=action, form=task["form"] | changes)


def lines(path):
    return {row["id"]: row for row in map(json.loads, path.read_text("utf-8").splitlines())} if path.exists() else {}
