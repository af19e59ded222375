"""Embed what has no vector yet."""

from remora.base.progress import Progress
from remora.base.system import processes
from remora.runtime import Runtime

ORDER = 20
NICENESS = 5


class Job:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.working = False
        processes.lower_thread_priority(NICENESS)  # where it has no effect, a step still waits for hooks

    def step(self, urgent: bool) -> Progress:
        if self.runtime.settings.embedding.provider == "off":
            return Progress()
        from remora.recall.embedding.vectors import Spaces  # a worker with no model starts without numpy

        assert self.runtime.residents is not None
        space = self.runtime.residents.get(Spaces).get(self.runtime, patient=True)
        more = space is not None and space.embed_some(self.runtime)
        # Once the last batch is in, a backend may deliver the vectors.
        finished, self.working = self.working and not more, more
        if space and finished:
            space.embedder.rest()
        return Progress(changed=finished, busy=more, again_in=0 if more else None)
