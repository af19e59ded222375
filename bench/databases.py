"""Recall through each database, against local: python -m bench.databases SET.json ... [--backend NAME] [--projects N]

One home stores a set, is scored, and pushes it. A second home, which is empty, is then scored on the backend alone.
A set: {projects: [{name, sessions: [{id, date, turns: [{id, role, text}]}], prompts: [{text, evidence}]}]}.
"""

import argparse
import contextlib
import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import tomlkit
from dateutil import parser as dates

from bench.common import Stage, report, stage
from remora import Memory, health
from remora.worker import client
from tests.support.sandbox import REMORA, tool

BACKENDS = ("postgres", "surrealdb")
MEASURES = ("Evidence in the first 10", "First hit is evidence", "Helps", "Silent")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--backend", choices=BACKENDS, action="append")
    parser.add_argument("--projects", type=int, help="only the first so many of each set")
    options = parser.parse_args()
    for path in options.sets:
        projects = json.loads(path.read_text("utf-8"))["projects"][: options.projects]
        with stage() as full:
            load(full, projects)
            rows = [("local", *score(full, full.root, projects))]
            for name in options.backend or BACKENDS:
                with backend(name, full.root) as config, stage(config) as empty:
                    full.home.config.write_text(config)
                    full.time([REMORA, "push", "--yes"])
                    full.flush()
                    client.stop(full.home)
                    rows.append((name, *score(empty, full.root, projects)))
        print(f"\n{path.name}\n")
        report(("Store", *MEASURES, "Median search, ms"), rows)


@contextlib.contextmanager
def backend(name: str, root: Path) -> Iterator[str]:
    if name == "surrealdb":
        yield tomlkit.dumps({"backend": {"url": f"surrealkv://{root}/surrealdb"}})
        return
    from tests.support.postgres import PASSWORD, Cluster

    with contextlib.closing(Cluster(tool("postgres/bin"))) as cluster:
        yield tomlkit.dumps({"backend": {"url": cluster.url(cluster.create_team(), "alice"), "password": PASSWORD}})


def load(here: Stage, projects: list[dict]) -> None:
    for project in projects:
        name = project["name"]
        (here.root / name).mkdir(exist_ok=True)
        memory = Memory(here.root / name, home=here.home.root)
        for session in project["sessions"]:
            date = dates.parse(session["date"]).isoformat()
            said = [
                {"id": f"{name}/{turn['id']}", "role": turn["role"], "content": turn["text"], "created_at": date}
                | {"author": turn.get("author")}
                for turn in session["turns"]
            ]
            memory.ingest(f"{name}/{session['id']}", said)
    here.flush()


def score(here: Stage, root: Path, projects: list[dict]) -> list[str]:
    here.flush()
    marks: list[list[float]] = [[] for _ in MEASURES]
    share, first, helps, silent = marks
    times = []
    for project in projects:
        memory = Memory(root / project["name"], home=here.home.root)
        for prompt in project["prompts"]:
            evidence = {f"{project['name']}/{id_}" for id_ in prompt["evidence"]}
            injected = {item.id for item in memory.recall(prompt["text"]).items}
            if not evidence:
                silent.append(not injected)
                continue
            began = time.perf_counter()
            hits = [hit.id for hit in memory.search(prompt["text"], limit=10)]
            times.append(time.perf_counter() - began)
            share.append(len(evidence.intersection(hits)) / len(evidence))
            first.append(not evidence.isdisjoint(hits[:1]))
            helps.append(not evidence.isdisjoint(injected))
    for problem in health.problems(here.home):
        print(f"Warning: {problem.cause}")
    return [
        *(f"{statistics.mean(each):.1%}" if each else "" for each in marks),
        f"{statistics.median(times) * 1000:.0f}",
    ]


if __name__ == "__main__":
    main()
