"""Choose what to tell of a thread: its goal, its result, and what was decided, dropped and left open."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from typing import NamedTuple

from remora.journal.messages import Message
from remora.recall.story import reading
from remora.recall.story.exchanges import Exchange
from remora.text import authorship, cues

CLEAR_TASK = 3.0  # the substance of a prompt that can be understood alone
LAST_EXCHANGES = 12  # searched for decisions and dropped attempts
MAX_DECISIONS = 2
MAX_TASKS = 6  # before a result, that may have led to it
LONG_REPLY = 1400  # characters; more is no sign of more work
MAX_REPLY = 4000  # characters, from its end


class Quote(NamedTuple):
    label: str
    message: Message
    text: str  # a verbatim part of the message
    subject: Mapping[str, float] | None = None  # of the prompt, if it is a whole reply


class Account:
    """Places are those of exchanges in the thread."""

    def __init__(self, exchanges: list[Exchange], newest: int) -> None:
        """`newest` is the number of exchanges that belong to the last session."""
        self.exchanges = exchanges
        self.result = self._main(len(exchanges) - newest)
        if self.result is None:
            self.result = self._main(0)
        # A session that continues another has that one's goal.
        self.goal = self._cause(self._main(0, len(exchanges) - newest)) if newest < len(exchanges) else None
        if self.goal is None:
            self.goal = self._cause(self.result)

    @property
    def unfinished(self) -> bool:
        """Whether the agent was cut off, or is still at work."""
        last = self.exchanges[-1]
        return not last.answered and bool(last.request or last.actions)

    def outline(self) -> list[Quote]:
        """The goal and the result. Here and below, a quote comes with its corrections."""
        return [*self._asked("Goal", self.goal), *self._reported("Result", self.result)]

    def ending(self) -> list[Quote]:
        """What came after the result, and what is left to do."""
        said = self.exchanges
        told = -1 if self.result is None else self.result
        later = [place for place in range(told + 1, len(said)) if said[place].reply]
        last = next((place for place in reversed(later) if said[place].actions or not said[place].resumes), None)
        quotes = self._reported("Last state", last)
        if last is not None and not said[last].edits and said[last].substance > CLEAR_TASK and last != self.goal:
            quotes += self._asked("Last asked", last)  # an answer says little without its question
        if self.unfinished:
            waiting = next((place for place in reversed(range(len(said))) if said[place].request), None)
            if waiting is not None and not any(each.answered for each in said[waiting:]):
                quotes += self._asked("Open request", waiting)
        elif (place := self.result if last is None else last) is not None and place >= len(said) - 3:
            quotes += self._open(place)
        return quotes

    def decisions(self) -> list[Quote]:
        """The last few."""
        found = ((place, quote) for place in self._latest() if place != self.goal and (quote := self._decision(place)))
        return [each for place, quote in islice(found, MAX_DECISIONS) for each in self._with_corrections(quote, place)]

    def dropped(self) -> list[Quote]:
        """The last attempt that the agent reported as given up."""
        for place in self._latest():
            reply, text = self.exchanges[place].reply, self.exchanges[place].answer[-MAX_REPLY:]
            if reply and reading.says(f"(?m){reading.DROPS}", text):
                for sentence in reading.sentences(text):
                    if reading.says(reading.DROPS, sentence) and reading.substance(sentence) >= 2:
                        return self._with_corrections(Quote("Dropped", reply, sentence), place)
        return []

    def changed(self) -> list[str]:
        """Those with most edits first, then the newest."""
        edits = Counter(path for each in reversed(self.exchanges) for path in reversed(each.changed))
        return [path for path, _ in edits.most_common()]

    def _latest(self) -> range:
        return range(len(self.exchanges))[: -LAST_EXCHANGES - 1 : -1]

    def _main(self, start: int, end: int | None = None) -> int | None:
        """The reply that reports most work. One that was corrected hands its work on to the next."""
        scores, edits = {}, 0
        for place in range(len(self.exchanges))[start:end]:
            exchange, following = self.exchanges[place], self.exchanges[place + 1 : place + 2]
            edits += len(exchange.edits)
            recap = exchange.resumes and not edits and (place == start or not exchange.actions)
            if exchange.reply and not recap and not any(each.corrects and each.reply for each in following):
                scores[place] = math.log1p(3 * edits) + math.log1p(min(len(exchange.answer), LONG_REPLY))
                scores[place] += place / max(len(self.exchanges), LAST_EXCHANGES)  # a long session has moved on
                edits = 0
        return max(reversed(scores), key=scores.__getitem__, default=None)

    def _cause(self, result: int | None) -> int | None:
        """The task behind a result: the one that shares most words with it, with a preference for the opening one."""
        said = self.exchanges[: None if result is None else result + 1]
        tasks = [place for place, each in enumerate(said) if each.request and not each.corrects]
        tasks = tasks[:2] + tasks[2:][-MAX_TASKS:]
        standalone = [place for place in tasks if self.stands_alone(place)]
        tasks = [place for place in standalone if said[place].substance >= CLEAR_TASK / 2] or standalone or tasks
        if result is None or len(tasks) < 2:
            return next(iter(tasks), None)
        is_answer = tasks[-1] == result and not said[result].edits and said[result].substance >= CLEAR_TASK
        if is_answer or said[tasks[-1]].dialog == authorship.PLAN:
            return tasks[-1]
        reported = reading.subject(said[result].answer)

        def bearing(place: int) -> float:
            shared = 0.5 + sum(reported.get(term, 0) for term in said[place].subject)
            substance = said[place].substance
            return (
                shared * min(substance, CLEAR_TASK) / math.sqrt(max(substance, CLEAR_TASK)) * (1 + (place == tasks[0]))
            )

        return max(reversed(tasks), key=bearing)

    def stands_alone(self, place: int) -> bool:
        """A short prompt that answers the agent's question, or amends its work, does not."""
        exchange = self.exchanges[place]
        if not place or exchange.opens or exchange.dialog:
            return True
        before = self.exchanges[place - 1]
        was_asked = not before.resumes and len(exchange.said) < 160 and any(map(before.answer[-200:].count, "?？"))
        return not (was_asked or exchange.amends(before) or reading.says(reading.LEANS, exchange.request))

    def _asked(self, label: str, place: int | None) -> list[Quote]:
        if place is None or not (prompt := self.exchanges[place].prompt) or not self.exchanges[place].request:
            return []
        return self._with_corrections(Quote(label, prompt, self.exchanges[place].request), place)

    def _reported(self, label: str, place: int | None) -> list[Quote]:
        if place is None or not (reply := self.exchanges[place].reply):
            return []
        exchange = self.exchanges[place]
        quote = Quote(label, reply, exchange.answer, exchange.subject)
        return self._with_corrections(quote, place)

    def _open(self, place: int) -> list[Quote]:
        exchange = self.exchanges[place]
        said = list(reading.sentences(exchange.answer[-MAX_REPLY:]))
        for sentence, following in pairwise([*said, ""]):
            # A closing question is open too, unless it only offers more work.
            asks = not following and cues.asks(sentence) and place == len(self.exchanges) - 1
            if exchange.reply and (asks or reading.says(reading.LEAVES_OPEN, sentence)):
                heading = not asks and (sentence.rstrip("*").endswith(":") or len(sentence) < 20)
                text = following if heading else sentence
                if reading.substance(text) >= (CLEAR_TASK if asks else 1):
                    return self._with_corrections(Quote("Open", exchange.reply, text), place)
        return []

    def _decision(self, place: int) -> Quote | None:
        exchange = self.exchanges[place]
        if not (prompt := exchange.prompt):
            return None
        if exchange.dialog == authorship.PLAN:
            return Quote("Approved plan", prompt, exchange.request) if exchange.request else None
        if exchange.corrects and (exchange.dialog or exchange.substance >= 2):
            return next(iter(_objection("Corrected", exchange)), None)
        if exchange.dialog:
            return Quote("Decided", prompt, exchange.said)
        if len(exchange.said) > reading.EDGE:
            return None
        for sentence in reading.sentences(exchange.request):
            if reading.says(reading.DECIDES, sentence) and not cues.asks(sentence) and reading.substance(sentence) >= 2:
                return Quote("Decided", prompt, sentence)
        return None

    def _with_corrections(self, quote: Quote, place: int) -> list[Quote]:
        return [quote, *self._corrections(quote, place)]

    def _corrections(self, statement: Quote, place: int) -> Iterator[Quote]:
        """Later prompts that object to a statement or to a correction of it, or that amend it at once."""
        last = place
        for later in range(place + 1, len(self.exchanges)):
            exchange = self.exchanges[later]
            if exchange.corrects:
                if later == last + 1 or _topic(statement.text) & _topic(exchange.said):
                    last = later
                    yield from _objection("Corrected", exchange)
            elif later == place + 1 and exchange.amends(self.exchanges[place]):
                last = later
                yield from _objection("Then asked", exchange)


def _objection(label: str, exchange: Exchange) -> list[Quote]:
    text = exchange.said if exchange.dialog else reading.request(exchange.said)
    return [Quote(label, exchange.prompt, text)] if exchange.prompt and text else []


def _topic(text: str) -> set[str]:
    return {term for term, worth in reading.subject(text).items() if worth > 0.5 or term.isdigit()}
