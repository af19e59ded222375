"""Store messages that a program hands over."""

import os
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, field_validator

from remora import clock
from remora.errors import RemoraError
from remora.journal import messages, projects, sessions, tombstones
from remora.journal.database import transaction
from remora.journal.messages import Message
from remora.journal.sessions import Session
from remora.repository import Place
from remora.runtime import Runtime

MAX_CHARACTERS = 4_000_000
MAX_NAME_CHARACTERS = 512

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARACTERS)]


class Incoming(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    role: Literal["user", "assistant", "system", "tool"]
    content: Annotated[str, Field(min_length=1, max_length=MAX_CHARACTERS)]
    id: Name | None = None
    author: Name | None = None
    created_at: int | None = None
    importance: Annotated[float, Field(ge=0, le=1)] | None = None
    metadata: dict[str, JsonValue] | None = None

    @field_validator("created_at", mode="before")
    @classmethod
    def _milliseconds(cls, value: object) -> int | None:
        from datetime import datetime

        from pydantic import TypeAdapter

        return None if value is None else round(TypeAdapter(datetime).validate_python(value).timestamp() * 1000)


def ingest(runtime: Runtime, place: Place, session_id: str, items: Iterable[Mapping[str, Any]]) -> list[str]:
    """Store all of them or none, and return their ids."""
    if not session_id.strip() or len(session_id) > MAX_NAME_CHARACTERS:
        raise RemoraError(f"a session's name must have 1 to {MAX_NAME_CHARACTERS} characters")
    policy, db, now = runtime.policy(place), runtime.db, clock.now()
    if not policy.capture:
        raise RemoraError(f"capture is off in {place.folder}; `remora status` names the setting")
    incoming: dict[str, Message] = {}
    ids = []
    for position, item in enumerate(items, 1):
        given = _validate(item, position)
        message = Message(
            given.id or f"msg-{os.urandom(8).hex()}",
            given.role,
            policy.clean(given.content),
            now if given.created_at is None else given.created_at,
            given.author and policy.clean(given.author),
            given.importance,
            policy.clean_data(given.metadata),
            branch=place.branch,
            subfolder=place.subfolder() or None,
        )
        _check_repeat(incoming.setdefault(message.id, message), message)
        ids.append(message.id)
    with transaction(db):
        project = projects.register(db, place, policy.project_mode)
        for message in incoming.values():
            _check_repeat(messages.get(db, message.id), message)
        # A name may be used again after `forget`; the erased ids stay buried.
        db.execute("DELETE FROM blackouts WHERE scope = ? AND reason = 'forgotten'", (session_id,))
        session = sessions.get(db, session_id) or Session(session_id, project)
        if tombstones.covers(tombstones.blackouts(db, session_id, session.project), now):
            raise RemoraError(f"capture is paused for {session_id}; resume it first")
        messages.store(db, session, [message for message in incoming.values() if message.content.strip()])
    return ids


def _validate(item: object, position: int) -> Incoming:
    try:
        return Incoming.model_validate(item)
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"{part}: " for part in first["loc"][:1])
        raise RemoraError(f"message {position}: {field}{first['msg']}; nothing was stored") from None


def _check_repeat(known: Message | None, message: Message) -> None:
    if known and (known.role, known.content) != (message.role, message.content):
        raise RemoraError(f"the id {message.id!r} is already used for other content; nothing was stored")
