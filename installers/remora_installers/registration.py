"""Carry out what the harnesses' installers plan, and tell the user."""

from collections.abc import Sequence
from pathlib import Path

import remora_installers
from remora import harnesses
from remora.errors import RemoraError
from remora.home import Home
from remora.terminal import output
from remora_installers import changes
from remora_installers.program import Program


def update(names: Sequence[str], program: Program | None, *, dry_run: bool) -> None:
    """Install `program`, or with None uninstall. If one harness's file is refused, none is changed."""
    plans = {name: changes.needed(remora_installers.get(name).changes(program)) for name in names}
    if program:
        for home in homes(names) - {Home(Path(program.home))}:
            output.say(f"The hooks move to the home {program.home}; to stay in {home.root}, set REMORA_HOME to it")
    if not dry_run:
        changes.apply(change for plan in plans.values() for change in plan)
    for name, plan in plans.items():
        title = harnesses.get(name).TITLE
        if not plan:
            output.say(f"{title}: {'up to date' if program else 'nothing to remove'}")
        elif dry_run:
            output.say("\n".join(change.diff() for change in plan if not change.is_backup))
        else:
            output.say(f"{title}: {'installed' if program else 'removed'}; this takes effect at its next start")
        if program and not dry_run:
            for warning in remora_installers.get(name).warnings():
                output.say(f"{title}: {warning}")


def repair(home: Home) -> list[str]:
    """Renew our entries in each harness that has any. Returns a line for each repair or refusal."""
    repaired = []
    for name in harnesses.NAMES:
        installer = remora_installers.get(name)
        try:
            if not changes.needed(installer.changes(None)):
                continue
            if plan := changes.needed(installer.changes(Program.find(home))):
                changes.apply(plan)
                repaired.append(f"renewed the entries in {harnesses.get(name).TITLE}")
        except RemoraError as error:
            repaired.append(str(error))
    return repaired


def homes(names: Sequence[str]) -> set[Home]:
    """The homes that the installed hooks use."""
    hooks = (command for name in names for command in remora_installers.get(name).installed_hooks().values())
    return {Home(Path(Program.of_hook(command).home)) for command in hooks}
