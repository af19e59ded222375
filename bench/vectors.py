"""How long imported messages wait for their vectors: python -m bench.vectors [MESSAGES] [--against FOLDER]"""

import argparse
import os
import platform
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from bench.checkouts import REPOSITORY, as_checkout, stage_of
from bench.common import Stage, cpu_ticks, ratios, report
from bench.first_recall import write_history
from bench.hooks import prompt
from remora.worker import client

REMORA = "from remora.cli import main; main()"
SECONDS_BETWEEN_PROMPTS = 2.0
MISSING = "SELECT count(*) FROM documents WHERE number NOT IN (SELECT document FROM vectors)"


def measure(here: Stage, messages: int) -> list[object]:
    """From the start of a worker on an imported history until its last vector, with a prompt now and then."""
    here.home.config.write_text('[embedding]\nprovider = "off"\n')
    write_history(here, messages)
    here.time([here.python, "-c", REMORA, "import"])
    here.flush()
    client.stop(here.home)
    here.home.config.unlink()
    baseline = [here.time_baseline() for _ in range(20)]
    began, prompts = time.monotonic(), []
    with closing(sqlite3.connect(here.home.journal)) as db:
        while db.execute(MISSING).fetchone()[0]:
            if time.monotonic() - began >= len(prompts) * SECONDS_BETWEEN_PROMPTS:
                prompts.append(prompt(here))  # the first one starts the worker
            time.sleep(0.25)
    seconds = time.monotonic() - began
    ticks = cpu_ticks(here.worker())
    meanwhile = "{:.1f} ({:.1f})".format(*ratios(prompts[1:], baseline)) if len(prompts) > 2 else ""
    return [seconds, ticks / os.sysconf("SC_CLK_TCK"), meanwhile, here.worker_status("VmHWM") // 1000]


def processor() -> str:
    fields = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    facts = {name.strip(): value.strip() for name, _, value in fields}
    flags = [flag for flag in ("avx2", "avx512bw", "avx512_vnni") if flag in facts.get("flags", "").split()]
    return ", ".join([facts.get("model name", platform.machine()), f"{os.cpu_count()} cores", *flags])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", nargs="?", type=int, default=10_000)
    parser.add_argument("--against", type=as_checkout, action="append", default=[], help="another checkout to time")
    options = parser.parse_args()
    rows = []
    for source in (REPOSITORY, *options.against):
        with stage_of(source) as here:
            rows.append(["remora" if source is REPOSITORY else source.name, *measure(here, options.messages)])
    print(processor())
    report([f"{options.messages:,} messages", "Seconds", "CPU seconds", "A prompt meanwhile (p95)", "Peak MB"], rows)


if __name__ == "__main__":
    main()
