"""Play the steps on stdin through the remora on PYTHONPATH, and print what each event injected.

It is a process of its own, so that it can be another checkout's remora. It takes all that it needs from the
worker's server module, which has the same names in each of them.
"""

import argparse
import json
import sys
import time
from pathlib import Path

from bench.replay import embedding_cache
from bench.replay.script import Record
from remora.worker import server
from remora_hooks import spool


class Player:
    """The worker without its socket and threads, so that no result depends on timing."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.root, self.folder = root, folder
        self.home, residents = server.Home(root / "memory"), server.Residents()
        self.runtime = server.events.Runtime(self.home, residents=residents)
        self.lanes = server.Lanes(self.home, residents, on_settled=lambda: None)._lanes

    def catch_up(self) -> None:
        for lane in self.lanes:
            while (progress := lane.step(False)).busy:
                time.sleep(progress.again_in or 0)
            if progress.failure:
                sys.exit(f"the {lane.name} job failed: {progress.failure}")

    def append(self, step: Record) -> None:
        with self._transcript(step).open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in step["records"])

    def fire(self, step: Record) -> str:
        """The context that the hook would print."""
        ids = {"session_id": step["session_id"], "transcript_path": str(self._transcript(step))}
        payload = {**ids, "cwd": str(self.folder), **step["payload"]}
        ticket = {
            "harness": "claude",
            "event": step["event"],
            "at": time.time_ns() // 1_000_000,
            "payload": {name: payload[name] for name in (*ids, "cwd", "source") if name in payload},
            "env": {"HOME": str(self.root)},
        }
        if "last_assistant_message" in payload:
            ticket["reply_length"] = len(payload["last_assistant_message"].strip())
        if "tool_name" not in payload:  # those hooks leave no ticket
            spool.write_ticket(str(self.home.root), json.dumps(ticket).encode(), ticket["at"])
        output = json.loads(server.events.handle(self.runtime, server.Ticket.from_json(ticket), payload) or "{}")
        if (problem := self.home.root / "problems/claude.recall").exists():
            sys.exit(f"recall failed at {step['turn']}: {problem.read_text()}")
        return output.get("hookSpecificOutput", {}).get("additionalContext", "")

    def _transcript(self, step: Record) -> Path:
        return self.root / f"{step['session_id']}.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--simulated-time", action="store_true")
    parser.add_argument("--weights", type=json.loads, help="recall's weights, as JSON")
    parser.add_argument("--record", type=Path, help="a file for the features of each prompt")
    options = parser.parse_args()
    embedding_cache.install(options.cache)
    steps = json.load(sys.stdin)
    step = steps[0]
    if options.simulated_time:
        time.time, time.time_ns = lambda: step["at"], lambda: round(step["at"] * 1000) * 1_000_000
    # Other checkouts may have neither module.
    if options.weights:
        from remora.recall import model

        model.load = lambda name: model.Model(name, **options.weights[name])
    if options.record:
        from bench.replay import recorder

        recorder.install(options.record, lambda: step["turn"])
    player = Player(options.root, options.folder)
    player.catch_up()
    for step in steps:
        if "records" in step:
            player.append(step)
        elif context := player.fire(step):
            print(json.dumps({name: step[name] for name in ("session", "turn", "event")} | {"text": context}))
        # A prompt reaches the transcript after its hook, and before the worker reads it.
        if step.get("event") in ("session-start", "stop") or (
            step.get("live") and step["records"][0]["type"] == "user"
        ):
            player.catch_up()


if __name__ == "__main__":
    main()
