"""Find what corrected a statement: an objection later in its session, or a change that was told anywhere since.

The search starts from the statement, since a correction often has no word of the prompt.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from remora.journal import later_words, notes, projects
from remora.journal.later_words import Words
from remora.recall.excerpts import excerpt
from remora.recall.retrieval import told_changes
from remora.rules import standing
from remora.runtime import Runtime
from remora.text import changes, claims, cues, objections, rivals
from remora.text.claims import Claim
from remora.text.objections import Objection
from remora.text.vocabulary import specificity

ROOM = 160  # characters
LATER_PROMPTS = 6  # how far into its session an objection is looked for
MAX_OBJECTIONS, MAX_CHANGES = 3, 2
COMPARED = 12  # later texts, with each statement
MAX_DEPTH = 3  # corrections of corrections


class Corrected(NamedTuple):
    """The texts are excerpts."""

    statement: Words
    objections: list[Words]  # in order; they make sense only after the statement
    changes: list["Corrected"]  # newest first

    def all_later(self) -> Iterator[Words]:
        yield from self.objections
        for change in self.changes:
            yield from (change.statement, *change.all_later())


def find(runtime: Runtime, project: str, statements: Sequence[Words]) -> list[Corrected]:
    """Each statement with its corrections. A statement's text is the part that is to be given."""
    if not statements:
        return []
    told = told_changes.of_project(runtime, project)
    return [_corrected(runtime, project, statement, told, MAX_DEPTH) for statement in statements]


def in_order(found: Sequence[Corrected]) -> list[Words]:
    """All their corrections, each once, and the latest last."""
    later = {words.id: words for corrected in found for words in corrected.all_later()}
    return sorted(later.values(), key=lambda words: words.order)


def overruled(runtime: Runtime, project: str) -> Callable[[Words], bool]:
    """Tells a reply that proposes a command which a rule forbids, and a prompt that is only a rule which has ended."""
    in_force = standing.in_project(runtime, project)

    def is_overruled(said: Words) -> bool:
        if said.role == "user":
            return sum(map(len, standing.ended_of(runtime, said.id, in_force))) > len(said.text) / 2
        if said.role != "assistant" or not in_force:
            return False
        from remora.rules import commands  # most projects have no rules

        return commands.correcting(in_force, said.text) is not None

    return is_overruled


def _corrected(runtime: Runtime, project: str, statement: Words, told: told_changes.Told, depth: int) -> Corrected:
    says = changes.statement(statement.text)
    objected = list(itertools.islice(_objections(runtime, statement, says.claim), MAX_OBJECTIONS))
    known = {statement.id, *(each.id for each in objected)}
    newer = _on_its_subject(runtime, project, statement, says, told) if depth else []
    changed = itertools.islice(_changes(says, [each for each in newer if each.id not in known]), MAX_CHANGES)
    return Corrected(statement, objected, [_corrected(runtime, project, each, told, depth - 1) for each in changed])


def _objections(runtime: Runtime, statement: Words, claim: Claim) -> Iterator[Words]:
    turns = later_words.next_turns(runtime.db, statement) if statement.session else []
    between: list[Words] = []  # the exchange before a turn, unless that is the statement's or an objection's
    previous, prompts, objected = statement, 0, False
    for turn in turns:
        from_user = turn.role == "user"
        if (prompts := prompts + from_user) > LATER_PROMPTS:
            return
        if not from_user and previous.role != "user" and between:
            between[1:], previous = [turn], turn
            continue  # in a later exchange, an agent owns up at the start of its answer
        # The agent's "you're right" adds nothing to the objection that it answers.
        kind = objections.read(turn.text, from_user) if from_user or not objected else None
        if kind is Objection.DENIAL and previous.role == "assistant" and cues.asks(previous.text):
            kind = Objection.HINT
        found = kind is not None and _is_about(turn, kind, claim, between)
        if found:
            yield turn._replace(text=excerpt(turn.text, ROOM))
        if from_user:
            objected, between = found, [] if found else [turn]
        elif between:
            between[1:] = [turn]
        previous = turn


def _is_about(turn: Words, kind: Objection, claim: Claim, between: Sequence[Words]) -> bool:
    said = claims.read(turn.text[: objections.OPENING])
    # The agent's answer to "are you sure?" is still about the statement.
    nearer = claims.read("\n".join(each.text for each in between)).without(claim)
    if not between or (turn.role != "user" and len(between) == 1 and len(between[0].text) < 30 and not nearer.numbers):
        return kind is not Objection.HINT or _other_value(said, claim)
    if kind is Objection.HINT and not _other_value(said, claim):
        return False
    return _bearing(said, claim) >= 1 and _bearing(said, claim) > _bearing(said, nearer)


def _bearing(said: Claim, claim: Claim) -> float:
    return claims.weight(said.words & claim.words) + _other_value(said, claim)


def _other_value(said: Claim, claim: Claim) -> bool:
    """A rival tool, or a number of about the same size."""
    sizes = {len(number) for number in claim.numbers}
    sizes |= {size + step for size in sizes if size > 1 for step in (-1, 1)} - {1}
    return said.has_rival_of(claim) or any(len(number) in sizes for number in said.numbers - claim.numbers)


def _changes(says: changes.Statement, newer: Sequence[Words]) -> Iterator[Words]:
    """Newest first, and each new value once."""
    told: set[frozenset[str]] = set()
    for words in newer:
        outdating = (each for each in changes.read(words.text) if each.outdates(says, by_user=words.role == "user"))
        if change := next(outdating, None):
            values = change.adopted.numbers | change.adopted.tools or change.adopted.words
            if values not in told:
                told.add(values)
                yield words if len(words.text) <= ROOM else words._replace(text=change.sentence)
        elif says.is_short and _is_restatement(words, says.claim):
            yield words
            return


def _is_restatement(words: Words, claim: Claim) -> bool:
    """The agent's reports are much alike, and differ in their counts."""
    plain = words.role == "user" and len(words.text) <= ROOM and not cues.asks(words.text)
    return plain and changes.restates(claims.read(words.text), claim)


def _on_its_subject(
    runtime: Runtime, project: str, statement: Words, says: changes.Statement, told: told_changes.Told
) -> list[Words]:
    """The later texts that are most about it, newest first."""
    claim = says.claim
    best = told.closest(claim.words | rivals.of(claim.tools), statement.at, COMPARED)
    # Saying it again with another value takes no word of change.
    subject = sorted(claim.words - claim.tools, key=lambda word: (-specificity(word), word))[:2]
    if says.is_short and (claim.numbers or claim.tools) and len(subject) == 2:
        again = later_words.short_documents(runtime.db, project, [[word] for word in subject], COMPARED)
        best += [each.number for each in again]
    found = later_words.of_documents(runtime.db, set(best))
    later = (words for words in found if words.order > statement.order)
    return [words for words in later if words.session or _may_be_given(runtime, project, words.id)]


def _may_be_given(runtime: Runtime, project: str, note_id: str) -> bool:
    if (note := notes.get(runtime.db, note_id)) is None or not notes.recallable(note):
        return False
    return note.project == project or projects.may_leave(runtime.db, runtime.settings.privacy, note.project)
