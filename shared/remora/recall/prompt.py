"""What a prompt is given: the few memories that clearly bear on it, and why."""

from dataclasses import dataclass, field

from remora.recall import excerpts, gate, ranking, repeats, scope, search
from remora.recall.candidates import Filter
from remora.recall.gate import Gate
from remora.recall.items import Item
from remora.recall.query import Query, analyse
from remora.recall.ranking import Ranked
from remora.recall.situation import Situation
from remora.runtime import Runtime

CANDIDATES = 16
MAX_EXCHANGES = 3
MAX_ITEMS = 5
# An exchange must come this close to the strongest one, so that a good memory does not drag in middling ones.
LEAST_SHARE_OF_BEST = 0.6
# A turn that has fewer terms than this is an aside, such as "ok, commit it".
LEAST_TERMS = 4


@dataclass
class Verdict:
    entry: Ranked
    evidence: dict[str, float]
    strength: float
    reason: str = ""  # why it was left; empty if it was taken


@dataclass
class Decision:
    query: Query
    bar: float = 0.0
    verdicts: list[Verdict] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)


def prompt_items(runtime: Runtime, situation: Situation, prompt: str) -> list[Item]:
    """Best first. `prompt` has not passed the privacy gate yet."""
    return decide(runtime, situation, prompt).items


def decide(runtime: Runtime, situation: Situation, prompt: str) -> Decision:
    query = analyse(situation.policy.clean(prompt))
    if gate.is_trivial(query):
        return Decision(query)
    in_view = scope.of_session(runtime.db, situation.session, situation.view.compacted_at) if situation.session else ()
    within = Filter(situation.project(runtime))
    found = search.find(runtime, query, within, CANDIDATES, patient=not situation.session, without=in_view)
    judge = Gate(query, found.statistics)
    verdicts = {}
    for entry in ranking.rank(query, found, situation.place.subfolder()):
        evidence = judge.evidence(_exchange(entry))
        strength = max(gate.strength(evidence), judge.bar * entry.candidate.vouched)
        verdicts[entry] = Verdict(entry, evidence, strength)
    taken = _select(runtime, situation, verdicts, judge.bar)
    items = [excerpts.item(runtime, situation, query, entry, judge.worth) for entry in taken]
    return Decision(query, judge.bar, list(verdicts.values()), items)


def _exchange(entry: Ranked) -> list[Ranked]:
    """A prompt and its reply are about one thing, though often only one of them names it."""
    if entry.before and entry.before.hit.role == "user" != entry.hit.role:
        return [entry.before, entry]
    if entry.after and entry.hit.role == "user" != entry.after.hit.role:
        return [entry, entry.after]
    return [entry]


def _select(runtime: Runtime, situation: Situation, verdicts: dict[Ranked, Verdict], bar: float) -> list[Ranked]:
    best = max((verdict.strength for verdict in verdicts.values() if verdict.entry.hit.recallable), default=0.0)
    for verdict in verdicts.values():
        verdict.reason = _objection(verdict, bar, best)
    passed = [verdict for verdict in verdicts.values() if not verdict.reason]
    passed.sort(key=lambda verdict: -(2 * verdict.strength + verdict.entry.hit.score / 2))
    entries = search.completed(runtime, [verdict.entry for verdict in passed[: 2 * repeats.COMPARED]])
    ordered = repeats.newer_first(list(repeats.distinct(entries)))
    for verdict in passed:
        original = verdict.entry.duplicate_of
        verdict.reason = f"repeats {original.hit.id}" if original else "better ones fill the room"
    # What the session has seen keeps its place, or each prompt on a topic would be given the next best.
    taken: list[Ranked] = []
    for head in list(dict.fromkeys(_exchange(entry)[0] for entry in ordered))[:MAX_EXCHANGES]:
        taken += [entry for entry in ordered if _exchange(entry)[0] is head][::1]
    for entry in taken[:MAX_ITEMS]:
        verdicts[entry].reason = "the session has it in view" if _in_view(entry, situation) else ""
    return [entry for entry in taken if not verdicts[entry].reason]


def _objection(verdict: Verdict, bar: float, best: float) -> str:
    entry = verdict.entry
    if not entry.hit.recallable:
        return "the note is not for recall"
    if verdict.strength < bar:
        return "too little speaks for it"
    if verdict.strength < LEAST_SHARE_OF_BEST * best and not verdict.evidence["instruction"]:
        return "far weaker than the best"
    if entry.hit.kind == "message" and len(_exchange(entry)) > 1:
        if entry.candidate.asks and entry.hit.role == "user" and not entry.candidate.instruction:
            return "only asks"
        if len(entry.terms) < LEAST_TERMS and not entry.matched:
            return "an aside"
    return ""


def _in_view(entry: Ranked, situation: Situation) -> bool:
    hit, view = entry.hit, situation.view
    own = hit.session == situation.session and hit.created_at >= view.compacted_at
    return own or (f"{hit.id}@{hit.revision}" if hit.revision else hit.id) in view.shown
