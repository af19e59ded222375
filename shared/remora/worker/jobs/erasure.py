"""Erase messages that are older than `retention.days`."""

from remora import clock
from remora.runtime import Runtime
from remora.worker.jobs import Progress

ORDER = 15

INTERVAL_MILLISECONDS = 6 * 3_600_000


class Job:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.due = 0

    def step(self, urgent: bool) -> Progress:
        days, now = self.runtime.settings.retention.days, clock.now()
        if not days or (now < self.due and not urgent):
            return Progress()
        from remora.control import selection

        everywhere = selection.all_projects(self.runtime.db)
        expired = selection.select(self.runtime, everywhere, None, now - days * clock.DAY, notes=False)
        if expired.messages:
            selection.erase(self.runtime, expired, for_good=False)
        self.due = now + INTERVAL_MILLISECONDS
        return Progress(changed=bool(expired.messages))
