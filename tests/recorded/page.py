"""`otoscope review` as a process of its own, and the requests that its page makes."""

import http.client
import json
import signal
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from support.project import Finished


class Page:
    def __init__(self, url):
        self._address, self._session = urlsplit(url).netloc, ""
        self._session = self.call("overview")["session"]
        self.ended = None
        """What the command printed after Ctrl-C."""

    def call(self, path, body=None):
        headers = {"Content-Type": "application/json", "X-Session": self._session}
        with closing(http.client.HTTPConnection(self._address, timeout=60)) as connection:
            connection.request("POST" if body else "GET", f"/api/{path}", body and json.dumps(body), headers)
            response = connection.getresponse()
            content = response.read()
        assert response.status == 200, content
        return json.loads(content)

    def tasks(self):
        return [self.call(f"tasks/{task['key']}") for task in self.call("overview")["tasks"]]

    def decide(self, task, **decision):
        return self.call(f"tasks/{task['key']}", {"version": task["version"]} | decision)


@contextmanager
def reviewing(project, *arguments):
    with project.start("review", *arguments, "--port", 0) as process:
        try:
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            yield (page := Page(url))
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
            page.ended = Finished(process.returncode, out, err)
        finally:
            process.kill()
