"""python -m bench.soak [--turns 10000] [--small-disk DIR] [--backend postgres|openviking]

DIR is an empty file system that may be filled, such as a tmpfs with 20 MB for each 1,000 turns; without it there is
no full disk. The backend is the real server that .ci/setup installs. Faults stop after 70% of the turns, so that the
rest shows one worker's memory over time.
"""

import argparse
import contextlib
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.common import report
from bench.soak.faults import Faults
from bench.soak.machine import Machine
from bench.soak.users import Account, Users
from remora.journal import actions, messages
from remora.worker import client
from tests.capture.writers import WRITERS
from tests.features.backends.members import Member
from tests.features.backends.members.openviking import OpenViking
from tests.features.backends.members.postgres import Postgres
from tests.features.backends.proxy import Proxy
from tests.features.backends.servers import openviking
from tests.support.sandbox import tool

FAULTY_SHARE = 0.7
WATCHED_SHARE = 0.8  # from here on, the worker's memory is recorded
BLOCKED_SECONDS = 2.0
LISTED_HOOKS = 20


def live_through(machine: Machine, users: Users, faults: Faults) -> list[float]:
    """Returns the worker's memory, in MB, at intervals over the last part."""
    planned = {0.2: machine.upgrade, 0.35: faults.zero_page_and_repair, 0.55: faults.delete_journal}
    megabytes, began = [], time.monotonic()
    with ThreadPoolExecutor(len(WRITERS)) as pool:
        lanes = [pool.submit(users.work, kind) for kind in WRITERS]
        while not all(lane.done() for lane in lanes):
            share = users.done / users.turns
            print(
                f"{time.monotonic() - began:.0f} s: {users.done} turns, {machine.worker_megabytes()} MB",
                file=sys.stderr,
            )
            if planned and share >= min(planned):
                faults.strike(planned.pop(min(planned)))
            elif share < FAULTY_SHARE:
                faults.at_random()
            else:
                if share > WATCHED_SHARE and (size := machine.worker_megabytes()):
                    megabytes.append(size)
                time.sleep(2)
        for lane in lanes:
            lane.result()
    return megabytes


def differences(
    accounts: Sequence[Account], expected: Callable[[Account], list[str]], stored: Callable[[str], list[str]]
) -> tuple[int, int, int]:
    """Items lost, items doubled, and sessions out of order."""
    lost = doubled = disordered = 0
    for account in accounts:
        wanted, found = expected(account), stored(account.session)
        lost += (Counter(wanted) - Counter(found)).total()
        doubled += (Counter(found) - Counter(wanted)).total()
        disordered += found != wanted and sorted(found) == sorted(wanted)
        if found != wanted:
            print(f"{account.session} has {len(found)} of {len(wanted)}", file=sys.stderr)
    return lost, doubled, disordered


def medians_of_quarters(values: Sequence[float]) -> list[int]:
    size = len(values)
    return [round(statistics.median(values[size * part // 4 : size * (part + 1) // 4])) for part in range(4)]


def soak(machine: Machine, member: Member, faults: Faults, turns: int) -> bool:
    users = Users(machine, turns)
    machine.current.remora("flush")
    megabytes = live_through(machine, users, faults)
    machine.current.remora("flush", "--timeout", "3600", timeout=None)
    with machine.sandbox.runtime() as runtime:

        def texts(session: str) -> list[str]:
            return [message.content for message in messages.of_session(runtime.db, session)]

        def commands(session: str) -> list[str]:
            numbers = [message.number for message in messages.of_session(runtime.db, session)]
            return [action.target for number in numbers for action in actions.of_message(runtime.db, number)]

        journal = differences(users.accounts, lambda account: account.said, texts)
        work = differences(users.accounts, lambda account: account.commands, commands)
    backend = differences(users.accounts, lambda account: account.said, member.messages)
    client.stop(machine.home)
    time.sleep(2)
    strays, slowest = machine.processes(), sorted(machine.runs, reverse=True)
    slow = Counter(run.code for run in slowest if run.seconds > BLOCKED_SECONDS)
    longest = {run.code: run.seconds for run in reversed(slowest)}
    for run in slowest[: max(slow.total(), LISTED_HOOKS)]:
        print("{:.2f} s: the {} hook for {} {}, after {}".format(*run), file=sys.stderr)
    ran = sum(len(account.commands) for account in users.accounts)
    rows = [
        ("Turns, commands, sessions, hook runs", (users.done, ran, len(users.accounts), len(machine.runs))),
        ("Hooks that said something", json.dumps(+machine.answers)),
        ("Faults", json.dumps(faults.counts | {"torn_line": users.torn_lines})),
        ("Journal: lost, doubled, sessions out of order", journal),
        ("Commands: likewise", work),
        ("Backend: likewise", backend),
        ("Hooks that failed", f"{len(machine.failures)} {machine.failures[:3]}"),
        *((f"Hooks over 2 s, {code} code", f"{slow[code]} (slowest {most:.2f} s)") for code, most in longest.items()),
        ("Stray processes", strays),
        ("Worker MB in each quarter of the last 20%, as medians", medians_of_quarters(megabytes)),
        ("Worker MB at most, in that time", max(megabytes)),
    ]
    report(("Measure", "Result"), rows)
    return not any([*journal, *work, *backend, machine.failures, slow, strays])


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--small-disk", type=Path)
    parser.add_argument("--backend", choices=("postgres", "openviking"), default="postgres")
    parser.add_argument(
        "--keep", action="store_true", help="leave the home and the transcripts, to look into a failure"
    )
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:

        def folder(parent: Path | None = None) -> Path:
            if options.keep:
                return Path(tempfile.mkdtemp(prefix="remora-soak-", dir=parent))
            return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="remora-soak-", dir=parent)))

        if options.backend == "postgres":
            member, extra = Postgres(), {}
        else:
            server = stack.enter_context(openviking.running(tool("openviking/bin/openviking-server"), folder()))
            # Commits are spaced out, or the server's model would be all that the machine runs.
            member, extra = OpenViking(server), {"commit_interval_seconds": 120}
        proxy = stack.enter_context(contextlib.closing(Proxy(member.address)))
        machine = Machine(folder(), folder(options.small_disk), member.settings(proxy.address) | extra)
        stack.callback(client.stop, machine.home)
        return 0 if soak(machine, member, Faults(machine, proxy, options.small_disk), options.turns) else 1


sys.exit(main())
