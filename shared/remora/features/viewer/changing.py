"""What the page can change. It sends what it showed, as a note's `revision` or as the text that was `seen`."""

from remora.api import addressing, deciding, forgetting, muting, note_files
from remora.api.browsing import Json, saved_note
from remora.api.caller import Caller
from remora.api.in_project import InProject
from remora.api.notes import Notes, Scope
from remora.runtime import features


def add(caller: Caller, project: str, text: str, type: str, scope: Scope) -> Json:
    return saved_note(caller, note_files.add_to_project(caller, project, text, type, scope))


def edit(caller: Caller, id: str, revision: str, text: str, tags: list[str]) -> Json:
    note_files.replace_as_shown(caller, id, revision, text, tags)
    return saved_note(caller, id)


def verify(caller: Caller, id: str, revision: str | None = None) -> Json:
    deciding.mark_note(caller, id, revision, verified=True)
    return saved_note(caller, id)


def mark(caller: Caller, id: str, revision: str, pending: bool, verified: bool) -> Json:
    deciding.mark_note(caller, id, revision, pending=pending, verified=verified)
    return saved_note(caller, id)


def reject(caller: Caller, id: str, revision: str) -> None:
    deciding.reject_note(caller, id, revision)


def restore(caller: Caller, id: str) -> Json:
    return saved_note(caller, Notes(caller).restore(id).id)


def decide(caller: Caller, id: str, approve: bool, seen: str | None = None) -> None:
    features.required("review")(caller.runtime, [id] * approve, [id] * (not approve), seen)
    caller.worker.wake()


def reopen(caller: Caller, id: str, seen: str, replaced: list[str]) -> None:
    features.required("reopen")(caller.runtime, id, seen, replaced)
    caller.worker.wake()


def mute(caller: Caller, name: str, muted: bool) -> None:
    muting.set_muted(caller, name, muted)


def forget(caller: Caller, name: str, revision: str | None = None, messages: int | None = None) -> list[str]:
    """Returns where the text may be left."""
    if revision is not None:
        deciding.check_note(caller, name, revision)
    if messages is not None:
        deciding.check_session(caller, name, messages)
    (project,) = addressing.forget(caller, [name], only_here=True).values()
    return forgetting.leftovers(InProject(caller, project) if project else caller)


def add_rule(caller: Caller, project: str, text: str, scope: Scope) -> None:
    deciding.rules_of(caller, project).add(text, scope=scope)


def accept_rule(caller: Caller, project: str, seen: str, uri: str | None, text: str | None = None) -> None:
    """With `text`, in other words."""
    rules = deciding.rules_of(caller, project)
    name = deciding.rule_name(rules, seen, uri)
    if text is None:
        rules.accept(name)
    else:
        rules.edit(name, text)


def drop_rule(caller: Caller, project: str, seen: str, uri: str | None) -> None:
    rules = deciding.rules_of(caller, project)
    rules.drop(deciding.rule_name(rules, seen, uri))


ALL = (
    *(add, edit, verify, mark, reject, restore, decide, reopen, mute, forget),
    *(add_rule, accept_rule, drop_rule, deciding.restore_rule),
)
