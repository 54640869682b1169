"""A `python:` model that takes everything, and keeps its requests: `python:support.watcher:model`."""

import otoscope


class Watcher:
    def reset(self, answer=lambda request: "yes", **limits):
        self.answer, self.requests = answer, []
        self.accepts = otoscope.Capabilities(frozenset({"text", "audio", "video"}), **limits)

    def __call__(self, request):
        self.requests.append(request)
        return self.answer(request)


model = Watcher()
NAME = "python:support.watcher:model"
