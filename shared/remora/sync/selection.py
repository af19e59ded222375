"""Which projects go to a sync folder, and which are taken from it."""

from remora.config.core import Mode, PrivacyRule, PrivacySettings
from remora.journal import projects
from remora.privacy.policy import strictest
from remora.runtime import Runtime


class Selection:
    """Its answers are remembered, so make a new one when projects may have merged."""

    def __init__(self, runtime: Runtime) -> None:
        self._db, settings = runtime.db, runtime.settings
        chosen = tuple(
            PrivacyRule("on", folder=name) if name.startswith(("/", "~")) else PrivacyRule("on", remote=name)
            for name in settings.sync.projects
        )
        self._rules = [settings.privacy, PrivacySettings(allowlist=bool(chosen), rules=chosen)]
        self._modes: dict[str | None, Mode] = {None: "on"}

    def sends(self, project: str | None) -> bool:
        return self._mode(project) == "on"

    def takes(self, project: str | None) -> bool:
        return self._mode(project) != "off"

    def _mode(self, project: str | None) -> Mode:
        if project is not None and project not in self._modes:
            here = projects.current_id(self._db, project)
            self._modes[project] = strictest(projects.mode(self._db, rules, here) for rules in self._rules)
        return self._modes[project]
