"""Answer a hook's event. The worker runs this, and so does a hook that finds no worker."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from remora import harnesses
from remora.base import tickets
from remora.base.errors import explain
from remora.base.home import Home
from remora.base.tickets import Ticket
from remora.capture import pausing
from remora.harnesses.events import Event, Kind, Origin, Reply
from remora.journal import unwrapping
from remora.journal.database import NotMigrated
from remora.notes import shared
from remora.privacy.redaction import CONTEXT_TAG
from remora.recall import activity, notice, view
from remora.recall.injection import inject
from remora.recall.items import Recalled
from remora.recall.situation import Situation, situate
from remora.rules import detection
from remora.runtime import Runtime, health
from remora.text import authorship

# The events at which the person is told of a problem.
TELLING = (Kind.SESSION_START, Kind.PROMPT)
# The only ones at which a subagent is answered.
WITHIN_TURN = (Kind.BEFORE_TOOL, Kind.AFTER_TOOL, Kind.TOOL_FAILED, Kind.SUBAGENT_START)


def handle_without_worker(home: str, ticket: dict[str, Any], payload: Mapping[str, Any]) -> bytes:
    with Runtime(Home(Path(home)), writable=False) as runtime:
        health.check_backlog(runtime.home)
        return handle(runtime, Ticket.from_json(ticket), payload)


def handle(runtime: Runtime, ticket: Ticket, payload: Mapping[str, Any]) -> bytes:
    """The hook's stdout. A failure is recorded and shown to the user, and never raised."""
    home, harness, kind = runtime.home, harnesses.get(ticket.harness), Kind(ticket.event)
    event, reply, failure = None, Reply(), ""
    try:
        if (event := harness.parse(ticket, payload)) and event.kind in HANDLERS:
            _reset_view(home, event)
            if not event.agent or event.kind in WITHIN_TURN:
                reply = _answer(runtime, event)
            if reply.recalled and (ticket.probe or not (event.shows_notice and runtime.settings.recall.notice)):
                reply = reply._replace(recalled="")
    except NotMigrated:
        pass  # the worker that this hook starts will see to it
    except Exception as error:
        runtime.close()
        failure = explain(error) if ticket.probe else health.failed(home, f"{ticket.harness}.recall", error)
    if ticket.unsaved:
        state = "capture is waiting" if ticket.in_spare else "turns cannot be queued"
        failure = health.failed(home, f"{ticket.harness}.capture", f"{state}: {ticket.unsaved}")
    if kind in TELLING:
        reply = reply._replace(notice="\n".join(filter(None, [_problem(home, ticket, event, failure), reply.notice])))
    return harness.render(kind, reply)


def _answer(runtime: Runtime, event: Event) -> Reply:
    reply = HANDLERS[event.kind](runtime, event)
    if not event.also_before_tool:
        return reply
    late = HANDLERS[Kind.BEFORE_TOOL](runtime, event._replace(kind=Kind.BEFORE_TOOL))
    return Reply("\n".join(filter(None, [late.context, reply.context])), recalled=reply.recalled or late.recalled)


def _problem(home: Home, ticket: Ticket, event: Event | None, failure: str) -> str:
    if ticket.probe:
        return failure
    if not failure:
        health.succeeded(home, f"{ticket.harness}.recall")
        health.succeeded(home, f"{ticket.harness}.hook")
    if not (event and event.shows_notice) or event.agent:
        return ""  # it is left for where it can be shown
    # On a full disk nothing records that the user was told, so tell them once a session.
    problem = health.notice(home) if not ticket.unsaved else failure * (event.kind is Kind.SESSION_START)
    return problem and f"remora: {problem}"


def _reset_view(home: Home, event: Event) -> None:
    if not event.ticket.probe and (event.is_compaction or event.origin is Origin.NEW):
        view.reset(home, event.listener, compacted_at=event.ticket.at if event.is_compaction else 0)


def _start_session(runtime: Runtime, event: Event) -> Reply:
    return _recall(runtime, event, _situate(runtime, event), starting=True)


def _answer_prompt(runtime: Runtime, event: Event) -> Reply:
    ticket, prompt = event.ticket, event.prompt
    result = prompt and not ticket.probe and pausing.obey(runtime.home, prompt, event.folder, event.session, ticket.at)
    if result:
        return Reply(f"<{CONTEXT_TAG}>remora: {result}</{CONTEXT_TAG}>")
    situation = _situate(runtime, event)
    _keep_last_resort(runtime, event, situation)
    if prompt is None:
        return Reply()
    is_first = event.origin is Origin.RESUMED or not situation.view.started
    reply = _recall(runtime, event, situation, starting=harnesses.get(ticket.harness).STARTS_WITH_PROMPT and is_first)
    return reply._replace(
        notice="\n".join(filter(None, [_notice_rules(runtime, event, situation, prompt), reply.notice]))
    )


def _notice_rules(runtime: Runtime, event: Event, situation: Situation, prompt: str) -> str:
    """Capture takes the rules that a prompt states. The person is told now, and other sessions can have them now."""
    policy = situation.policy
    if event.ticket.probe or not (policy.capture and runtime.settings.rules.from_prompts):
        return ""
    if not detection.statements(authorship.typed_in_prompt(prompt)):
        return ""
    # On first use: few prompts come this far.
    from remora.rules import standing, telling, uncaptured

    uncaptured.mark(runtime.home, event)
    project = situation.project(runtime)
    typed = unwrapping.own_words(runtime.db, project, event.session, authorship.typed_in_prompt(prompt, policy.clean))
    return telling.notice(detection.statements(typed), event.ticket.at, standing.in_project(runtime, project))


def _end_turn(runtime: Runtime, event: Event) -> Reply:
    if event.last_resort is not None:
        _keep_last_resort(runtime, event, _situate(runtime, event))
    return Reply()


def _ask_for_facts(runtime: Runtime, event: Event) -> Reply:
    # On first use: a hook that only recalls has no time to spare for it.
    from remora.notes import compaction

    asks = compaction.wanted(runtime, event.ticket.harness) and _situate(runtime, event).policy.capture
    return Reply(compaction.REQUEST if asks else "")


def _advise(runtime: Runtime, event: Event) -> Reply:
    # On first use: a hook that only recalls has no time to spare for it.
    from remora.worker import advising

    return advising.answer(runtime, event)


# Whatever its kind, an event that leaves a ticket also has the worker read on in the transcript.
HANDLERS: dict[Kind, Callable[[Runtime, Event], Reply]] = {
    Kind.SESSION_START: _start_session,
    Kind.PROMPT: _answer_prompt,
    Kind.STOP: _end_turn,
    Kind.BEFORE_COMPACTION: _ask_for_facts,
    **dict.fromkeys(WITHIN_TURN, _advise),
}


def _situate(runtime: Runtime, event: Event) -> Situation:
    name = event.ticket.harness
    return situate(runtime, event.folder, event.session, name, fits=harnesses.get(name).fits)


def _recall(runtime: Runtime, event: Event, situation: Situation, *, starting: bool) -> Reply:
    if not situation.policy.recall:
        if situation.policy.capture and event.prompt and not event.ticket.probe:
            runtime.afterwards(
                lambda: activity.record_injection(runtime, event.ticket, situation, Recalled("", [], silence="off"))
            )
        return Reply()
    before, forked = set(situation.view.shown), event.origin is Origin.FORKED
    recalled = inject(runtime, situation, prompt=event.prompt, starting=starting, forked=forked)
    if not event.ticket.probe:
        view.add(runtime.home, situation.session, sorted(situation.view.shown - before), started=starting)
        runtime.afterwards(lambda: activity.record_injection(runtime, event.ticket, situation, recalled))
    return Reply(recalled.context, notice=_notice_waiting(runtime, event, situation), recalled=notice.line(recalled))


def _notice_waiting(runtime: Runtime, event: Event, situation: Situation) -> str:
    """A session tells once of each rule from the repository that the person has neither accepted nor dropped."""
    if event.ticket.probe or not event.shows_notice or not shared.in_checkout(runtime, situation.place):
        return ""
    # On first use: most repositories have no notes.
    from remora.rules.shared import in_checkout

    waiting = in_checkout(runtime, situation.project(runtime), situation.place).waiting
    if not (untold := {f"waiting@{rule.id}" for rule in waiting} - situation.view.shown):
        return ""
    from remora.rules import telling

    view.add(runtime.home, situation.session, sorted(untold))
    return telling.waiting(waiting)


def _keep_last_resort(runtime: Runtime, event: Event, situation: Situation) -> None:
    ticket = event.ticket
    if event.last_resort is None or not situation.policy.capture or ticket.probe:
        return
    with_text = dataclasses.replace(ticket, text=situation.policy.clean(event.last_resort))
    if runtime.residents:
        runtime.residents.get(tickets.Reserve).write(runtime.home, with_text)
        return
    try:
        tickets.write(runtime.home, with_text)
    except OSError:
        if not ticket.unsaved:  # or that is told already, and recall can go on
            raise
