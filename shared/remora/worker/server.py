"""The worker's socket: take requests until there is no reason to stay."""

import contextlib
import gc
import json
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from remora.base import files
from remora.base.errors import RemoraError, explain
from remora.base.home import Home
from remora.base.system import processes
from remora.base.system.channel import Caller, Channel
from remora.base.tickets import Reserve, Ticket
from remora.config.loading import user_settings
from remora.config.settings import Settings
from remora.runtime import Residents, health, logs
from remora.runtime.journal_rescue import JournalRescue
from remora.worker import events, lock, operations
from remora.worker.lanes import Lanes
from remora_hooks import relay, wire
from remora_hooks.hook import TOOL_EVENTS

REQUEST_SECONDS = 5.0
# How long a worker that a program started waits for that program, even with `idle_seconds = 0`.
CALLER_SECONDS = 2.0
SHUTDOWN_SECONDS = 2.0

log = logging.getLogger(__name__)


class Server:
    def __init__(self, home: Home, *, for_caller: bool) -> None:
        self.home = home
        self.build = relay.build_stamp()
        self.lock_file = lock.signature_file(home)
        self.lock_signature = files.signature(self.lock_file)
        self.residents = Residents()
        self.reserve = self.residents.get(Reserve)
        self.channel = Channel()
        self.lanes = Lanes(home, self.residents, on_settled=self.channel.wake)
        self.requests: set[threading.Thread] = set()
        self.last_request = time.monotonic()
        self.least_idle_seconds = CALLER_SECONDS if for_caller else 0.0
        self.settings: Settings | None = None
        self.served_hooks = self.released = self.stopping = False

    def run(self) -> None:
        # A hook should not wait the default 5 ms each time that it needs the interpreter back.
        sys.setswitchinterval(0.0005)
        # Nor for the collector, which by default runs several times in each search.
        gc.set_threshold(50_000)
        processes.on_termination(self._stop)
        self._current_settings()
        log.info("worker %d started", os.getpid())
        with self._listening() as listening:
            self.lanes.start()
            while not self.stopping and (wait := self._seconds_to_stay(listening=listening)) != 0:
                if caller := self.channel.next_caller(wait):
                    request = threading.Thread(target=self._serve, args=(caller,), daemon=True)
                    self.requests.add(request)
                    request.start()
        for request in list(self.requests):
            request.join(SHUTDOWN_SECONDS)
        if self._holds_the_lock():
            with contextlib.suppress(OSError):
                self.reserve.restore(self.home)
            lock.unsign(self.home)
        log.info("worker %d left", os.getpid())

    @contextlib.contextmanager
    def _listening(self) -> Iterator[bool]:
        link = self.home.root / relay.SOCKET_LINK
        with contextlib.ExitStack() as cleanup:
            try:
                cleanup.enter_context(self.channel.listening(link, still_ours=self._holds_the_lock))
            except OSError as error:
                health.failed(self.home, "worker", f"no socket, so recall is by keyword: {explain(error)}")
                yield False
            else:
                health.succeeded(self.home, "worker")
                yield True

    def _seconds_to_stay(self, *, listening: bool) -> float | None:
        """Seconds until it is time to leave; None while there is work, whose end wakes the loop."""
        idle_seconds = self._current_settings().worker.idle_seconds
        if self.released or not listening:
            idle_seconds = self.least_idle_seconds = 0
        if self.home.other_config:  # it is only here for one command
            idle_seconds = 0
        if not self._holds_the_lock():
            return 0
        may_wait = idle_seconds > 0
        if self.requests or self.lanes.has_work(counting_waits=may_wait) or (may_wait and self.reserve.holds_text):
            return None
        return max(self.last_request + max(idle_seconds, self.least_idle_seconds) - time.monotonic(), 0)

    def _holds_the_lock(self) -> bool:
        """Not if the home was deleted. It may since have been made anew, with a worker of its own."""
        return files.signature(self.lock_file) == self.lock_signature

    def _current_settings(self) -> Settings:
        try:
            settings = user_settings(self.home)
        except (RemoraError, OSError):
            settings = self.settings or Settings()  # whatever needs them reports the cause
        if self.settings is None or settings.log != self.settings.log:
            try:
                logs.configure(self.home, settings.log)
            except OSError as error:
                health.failed(self.home, "log", error)
        self.settings = settings
        return settings

    def _serve(self, caller: Caller) -> None:
        try:
            with contextlib.closing(caller):
                header, _, body = caller.request(REQUEST_SECONDS).partition(b"\n")
                request = json.loads(header)
                is_tool_event = request.get("ticket", {}).get("event") in TOOL_EVENTS
                if self.home.other_config and (is_tool_event or request.get("function") == "command"):
                    return  # it is not worth giving way to
                if request["operation"] != "stop" and (
                    self._is_superseded(request["build"]) or self._is_misconfigured(request)
                ):
                    self._stop()
                elif request["operation"] == "event":
                    self._serve_event(caller, Ticket.from_json(request["ticket"]), body)
                else:
                    caller.send(relay.ACCEPTED)
                    caller.send(json.dumps(self._reply(request)).encode())
        except OSError:
            log.debug("a caller hung up")
        except Exception:
            log.exception("a request failed")
        finally:
            self.last_request = time.monotonic()
            self.requests.discard(threading.current_thread())
            self.channel.wake()

    def _serve_event(self, caller: Caller, ticket: Ticket, body: bytes) -> None:
        self.served_hooks, self.released = True, False
        self.reserve.note(ticket)
        self.lanes.answering(+1)
        try:
            caller.send(relay.ACCEPTED)
            with self.residents.runtime(self.home) as runtime, runtime.answering():
                if output := events.handle(runtime, ticket, wire.read_object(body)):
                    caller.send(output)
                caller.close()
        finally:
            if ticket.event not in TOOL_EVENTS:  # those leave no ticket
                self.lanes.wake(only_first=True)
            self.lanes.answering(-1)

    def _reply(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"result": self._result(request)}
        except Exception as error:
            if not isinstance(error, RemoraError):
                log.exception("%s failed", request["operation"])
            return {"error": explain(error)}

    def _result(self, request: dict[str, Any]) -> object:
        # Now, since doctor's ping is to learn of it, and after a stop it would be too late.
        if (rescue := self.residents.get(JournalRescue)).is_displaced():
            rescue.look(self.home)
        match request["operation"]:
            case "call":
                with self.residents.runtime(self.home) as runtime:
                    return operations.find(request["function"])(runtime, **request["arguments"])
            case "flush":
                return self.lanes.flush(request["timeout"])
            case "wake":
                self.lanes.wake()
            case "release":
                self.released = not self.served_hooks
            case "stop":
                self._stop()
        return {"pid": os.getpid()}

    def _is_superseded(self, callers_build: int) -> bool:
        try:
            return callers_build > self.build or relay.build_stamp() != self.build
        except OSError:  # uninstalled
            return True

    def _is_misconfigured(self, request: dict[str, Any]) -> bool:
        """A worker has one config file, and gives way to a caller that means another (`--config`)."""
        works = request["operation"] in ("event", "call", "flush", "wake")
        return works and request.get("config", "") != str(self.home.other_config or "")

    def _stop(self) -> None:
        self.stopping = True
        self.channel.wake()
