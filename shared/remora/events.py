"""Answer a hook's event. The worker runs this, and so does a hook that finds no worker."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from remora import harnesses, health, tickets
from remora.errors import explain
from remora.harnesses.base import Harness, Whereabouts
from remora.home import Home
from remora.journal.database import NotMigrated
from remora.recall import view
from remora.recall.injection import inject
from remora.recall.situation import Situation, situate
from remora.runtime import Runtime
from remora.tickets import Ticket

ANSWERED_EVENTS = ("session-start", "user-prompt-submit")


def handle_without_worker(home: str, ticket: dict[str, Any], payload: Mapping[str, Any]) -> bytes:
    with Runtime(Home(Path(home)), writable=False) as runtime:
        return handle(runtime, Ticket.from_json(ticket), payload)


def handle(runtime: Runtime, ticket: Ticket, payload: Mapping[str, Any]) -> bytes:
    """The hook's stdout. A failure is recorded and shown to the user, and never raised."""
    home, harness = runtime.home, harnesses.get(ticket.harness)
    area = f"{ticket.harness}.recall"
    context = failure = ""
    try:
        context = _context(runtime, harness, ticket, payload)
    except NotMigrated:
        pass  # the worker that this hook starts will see to it
    except Exception as error:
        runtime.close()
        failure = explain(error) if ticket.probe else health.failed(home, area, error)
    if ticket.unsaved:
        failure = health.failed(home, f"{ticket.harness}.capture", f"turns cannot be queued: {ticket.unsaved}")
    if ticket.event not in ANSWERED_EVENTS:
        return harness.output(ticket.event, context, "")
    if ticket.probe:
        return harness.output(ticket.event, context, failure)
    if not failure:
        health.succeeded(home, area)
        health.succeeded(home, f"{ticket.harness}.hook")
    # On a full disk nothing records that the user was told, so tell them once a session.
    notice = health.notice(home) if not ticket.unsaved else failure * (ticket.event == "session-start")
    return harness.output(ticket.event, context, notice and f"remora: {notice}")


def _context(runtime: Runtime, harness: Harness, ticket: Ticket, payload: Mapping[str, Any]) -> str:
    found = harness.whereabouts(ticket)
    if found is None:
        return ""
    session = f"{ticket.harness}:{found.session}"
    if not ticket.probe:
        if ticket.is_compaction:
            view.reset(runtime.home, session, compacted_at=ticket.at)
        elif ticket.payload.get("source") in ("startup", "clear"):
            view.reset(runtime.home, session, compacted_at=0)
    if ticket.event not in ANSWERED_EVENTS and ticket.event not in harness.LAST_RESORT_TEXT:
        return ""
    situation = situate(runtime, found.folder, session, ticket.harness, fits=harness.fits)
    _keep_last_resort(runtime, harness, ticket, payload, situation)
    if ticket.event not in ANSWERED_EVENTS or not situation.policy.recall:
        return ""
    return _recall(runtime, harness, ticket, payload, found, situation)


def _recall(
    runtime: Runtime,
    harness: Harness,
    ticket: Ticket,
    payload: Mapping[str, Any],
    found: Whereabouts,
    situation: Situation,
) -> str:
    prompt, starting = None, True
    if ticket.event == "user-prompt-submit":
        if (prompt := harness.prompt(found, payload)) is None:
            return ""
        starting = harness.STARTS_WITH_PROMPT and not situation.view.started
    recalled = inject(runtime, situation, prompt=prompt, starting=starting)
    if not ticket.probe:
        view.add(runtime.home, situation.session, [item.key for item in recalled.items], started=starting)
    return recalled.context


def _keep_last_resort(
    runtime: Runtime, harness: Harness, ticket: Ticket, payload: Mapping[str, Any], situation: Situation
) -> None:
    text = payload.get(harness.LAST_RESORT_TEXT.get(ticket.event, ""))
    if isinstance(text, str) and situation.policy.capture and not (ticket.probe or ticket.unsaved):
        tickets.write(runtime.home, dataclasses.replace(ticket, text=situation.policy.clean(text)))
