"""People at work: sessions in every harness, with prompts, tool calls and interruptions."""

import sqlite3
import time
from dataclasses import dataclass, field
from pathlib import Path

from bench.common import Talk
from bench.soak.machine import Machine
from remora.base import tickets
from tests.capture.rig import tick
from tests.capture.writers import WRITERS, new_id
from tests.capture.writers.base import DatabaseWriter, Writer

PROJECTS = 5
SESSION_TURNS = 50
# People work more slowly while events wait for the worker, or ten of them would outrun it for good.
PAUSE_SECONDS, PAUSE_FOR_A_TICKET = 0.05, 0.003
INTERRUPTED_SHARE = 0.03
WORKING_SHARE = 0.5
FAILING_SHARE = 0.2  # of the turns with work
TORN_LINE_SHARE = 0.002
KNOWN_ERROR = "ModuleNotFoundError: No module named 'yaml'"


@dataclass
class Account:
    """What happened in one session, which is what must be stored of it."""

    session: str
    said: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)


class Users:
    def __init__(self, machine: Machine, turns: int) -> None:
        self.machine, self.turns = machine, turns
        self.projects = [machine.sandbox.repository(f"project-{number}") for number in range(PROJECTS)]
        self.accounts: list[Account] = []
        self.numbers = iter(range(turns))
        self.done = self.torn_lines = 0
        self.held_open = [
            _open_as_the_harness_does(kind(machine)) for kind in WRITERS if issubclass(kind, DatabaseWriter)
        ]

    def work(self, kind: type[Writer]) -> None:
        """One harness's sessions, each after the last. It joins once remora is installed in it."""
        talk = Talk()  # the same words for all, in different sentences
        talk.random.seed(kind.__name__)
        while kind.harness not in self.machine.hooks and self.done < self.turns:
            time.sleep(1)
        for turn, _ in enumerate(self.numbers):
            if turn % SESSION_TURNS == 0:
                session = kind(self.machine, talk.random.choice(self.projects))
                self.accounts.append(account := Account(session.name))
                session.fire("session-start", source="startup")
            self.take_turn(session, account, talk)
            self.done += 1
            time.sleep(PAUSE_SECONDS + PAUSE_FOR_A_TICKET * len(tickets.times(self.machine.home)))

    def take_turn(self, session: Writer, account: Account, talk: Talk) -> None:
        dice = talk.random
        # The same words twice are two turns.
        prompt, reply = ("yes", "Done.") if dice.random() < 0.2 else (talk.sentence(9), talk.sentence(20))
        session.turn_id, sent = new_id(), tick()
        session.fire("user-prompt-submit", prompt=prompt)
        session.prompt(prompt, sent)
        if self.machine.is_upgraded and dice.random() < WORKING_SHARE:
            self.use_tools(session, account, talk)
        session.reply(reply)
        account.said += [prompt, reply]
        if dice.random() < TORN_LINE_SHARE and session.path:
            with Path(session.path).open("ab") as transcript:
                transcript.write(b'{"type": "user", "mess\0\0\n')
            self.torn_lines += 1
        if dice.random() > INTERRUPTED_SHARE:
            session.fire("stop", last_assistant_message=reply)

    def use_tools(self, session: Writer, account: Account, talk: Talk) -> None:
        def run(command: str, output: str, code: int) -> None:
            if "actions" not in session.lacks:
                session.run(command, output, code)
                account.commands.append(command)

        word = talk.sentence(1).lower().rstrip(".")
        if talk.random.random() < FAILING_SHARE:
            # Codex's hook is not told the outcome, so its writer records the command itself.
            if session.harness == "codex":
                account.commands.append("pytest -q")
            else:
                run("pytest -q", KNOWN_ERROR, 1)
            session.hear_failure("pytest -q", KNOWN_ERROR)
            run("uv sync", "Resolved.", 0)
            run("pytest -q", "3 passed", 0)
        elif talk.random.random() < 0.5:
            session.hear_edit(f"{word}.py")
        else:
            session.hear_command(f"make {word}")
            run(f"make {word}", "Built.", 0)


def _open_as_the_harness_does(session: DatabaseWriter) -> sqlite3.Connection:
    database = sqlite3.connect(session.database)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("SELECT count(*) FROM session").fetchall()
    return database
