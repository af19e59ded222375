"""Embed what has no vector yet."""

from remora.recall import vectors
from remora.runtime import Runtime
from remora.worker.jobs import Progress

ORDER = 20


class Job:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    def step(self, urgent: bool) -> Progress:
        more = vectors.embed_some(self.runtime)
        return Progress(busy=more, again_in=0 if more else None)
