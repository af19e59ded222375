"""A rule by remote holds however the remote is reached."""

import shutil
import subprocess

import pytest

from remora.base.repository import Place, locate
from remora.journal import projects
from remora.journal.database import transaction

ACME = "github.com/acme/*"
FORK = '[remote "origin"]\nurl = git@github.com:me/shop\n'
SHORT = '[remote "origin"]\nurl = work:shop.git\n'
EXPANSION = '[url "https://me:hunter2@github.com/acme/"]\n\tinsteadOf = work:\n'
ALIASED = '[remote "origin"]\nurl = git@gh-work:acme/shop.git\n'
ALIAS = "Host other gh-work\n  HostName github.com\n"
REPOSITORY = "shop/.git/config"


def write(sandbox, files):
    for name, text in files.items():
        (path := sandbox.user / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(text)


def rule(sandbox, mode="off", remote=ACME, allowlist=False):
    sandbox.configure(privacy={"allowlist": allowlist, "rules": [{"remote": remote, "mode": mode}]})


def register(sandbox, folder=None):
    with sandbox.runtime() as runtime, transaction(runtime.db):
        return projects.register(runtime.db, locate(folder or sandbox.project), "on")


def stored_mode(sandbox, project):
    with sandbox.runtime() as runtime:
        return projects.mode(runtime.db, runtime.settings.privacy, project)


def mode(sandbox, folder=None):
    with sandbox.runtime() as runtime:
        return runtime.policy(locate(folder or sandbox.project)).mode


def included_if(condition):
    return {REPOSITORY: SHORT, ".gitconfig": f'[includeIf "{condition}"]\npath = work.inc', "work.inc": EXPANSION}


THROUGH_GIT = [
    {REPOSITORY: SHORT + EXPANSION},
    {REPOSITORY: SHORT, ".gitconfig": '[url "git@example.com:"] insteadOf = w\n' + EXPANSION},
    {REPOSITORY: SHORT, ".gitconfig": '\ufeff[URL "git@github.com:acme/"] InsteadOf = "wo\\\r\nrk:" ; mine\r\n'},
    {REPOSITORY: SHORT, ".config/git/config": EXPANSION},
    {REPOSITORY: SHORT, ".gitconfig": EXPANSION.replace("insteadOf", "pushInsteadOf")},
    {REPOSITORY: SHORT, ".gitconfig": "[include]\npath = ~/a/one", "a/one": "[include]\npath=two", "a/two": EXPANSION},
    *map(included_if, ["gitdir:~/shop/", "gitdir:shop/.git", "gitdir:./", "gitdir/i:~/**/SHOP/", "onbranch:main"]),
    included_if("hasconfig:remote.*.url:work:*"),
    {REPOSITORY: FORK + '[remote "upstream"]\nurl = https://github.com/acme/shop\n'},
    {REPOSITORY: FORK + "url = https://github.com/acme/shop\n"},
    {REPOSITORY: FORK + "pushurl = https://github.com/acme/shop\n"},
    {REPOSITORY: "[include]\npath = more\n", "shop/.git/more": "[remote.upstream]\nurl = git@github.com:acme/shop"},
]
OTHERWISE = [
    {REPOSITORY: FORK + '[branch "fix"]\nremote = git@github.com:acme/shop\n'},
    {REPOSITORY: '[remote "origin"]\nurl = ssh://git@ssh.github.com:443/acme/shop.git\n'},
    {REPOSITORY: ALIASED, ".ssh/config": ALIAS},
    {REPOSITORY: ALIASED, ".ssh/config": 'host=GH-*  # work\r\n\thostname = "ssh.github.com"\r\n'},
    {REPOSITORY: ALIASED, ".ssh/config": "Include config conf.d/*\n", ".ssh/conf.d/work": ALIAS},
    {REPOSITORY: ALIASED, ".ssh/config": 'Match host gh-work exec "on-vpn"\nHostName inside\n' + ALIAS},
    {REPOSITORY: ALIASED + "[core]\nsshCommand = ssh -F ~/work.ssh\n", "work.ssh": ALIAS},
    {REPOSITORY: ALIASED.replace("gh-work", "github"), ".ssh/config": "Host *\nHostName %h.com\n"},
    {REPOSITORY: SHORT + '[url "ssh://gh-work/acme/"]\ninsteadOf = work:\n', ".ssh/config": ALIAS},
]


@pytest.mark.parametrize("files", THROUGH_GIT + OTHERWISE)
def test_a_rule_finds_the_remote_and_outlasts_the_clone(sandbox, files):
    write(sandbox, files)
    if files in THROUGH_GIT:
        listed = subprocess.check_output(["git", "remote", "-v"], cwd=sandbox.project, env=sandbox.env, text=True)
        assert "acme/shop" in listed
    project = register(sandbox)
    rule(sandbox)
    assert mode(sandbox) == "off"
    shutil.rmtree(sandbox.project)
    assert stored_mode(sandbox, project) == "off"
    assert sandbox.holds("hunter2") == []


@pytest.mark.parametrize(
    "files",
    [
        included_if("gitdir:~/elsewhere/"),
        included_if("hasconfig:remote.*.url:https://**"),
        {REPOSITORY: FORK + "# url = git@github.com:acme/shop\n[include]\npath = config\npath = config\n"},
        {REPOSITORY: ALIASED, ".ssh/config": "Host gh-* !gh-work\nHostName github.com\n"},
        {REPOSITORY: ALIASED, ".ssh/config": "Host gh-work\nHostName example.com\n" + ALIAS},
        {REPOSITORY: ALIASED, ".ssh/config": "Host other\nInclude work\n", ".ssh/work": ALIAS},
        {REPOSITORY: '[remote "origin"]\nurl = https://gh-work/acme/shop\n', ".ssh/config": ALIAS},
    ],
)
def test_what_git_and_ssh_would_not_use_does_not_count(sandbox, files):
    write(sandbox, files)
    rule(sandbox)
    assert mode(sandbox) == "on"


@pytest.mark.parametrize(
    ("variable", "value"),
    [("XDG_CONFIG_HOME", "x"), ("GIT_CONFIG_SYSTEM", "x/git/config"), ("GIT_CONFIG_GLOBAL", "x/git/config")],
)
def test_a_config_file_that_a_variable_names(sandbox, monkeypatch, variable, value):
    write(sandbox, {REPOSITORY: SHORT, "x/git/config": EXPANSION})
    monkeypatch.setenv(variable, str(sandbox.user / value))
    rule(sandbox)
    assert mode(sandbox) == "off"


def test_an_alias_that_a_transcript_recorded_is_resolved_without_the_clone(sandbox):
    write(sandbox, {".ssh/config": ALIAS})
    rule(sandbox)
    place = Place(gone := sandbox.user / "gone", gone, remote="gh-work/acme/shop")
    with sandbox.runtime() as runtime:
        with transaction(runtime.db):
            project = projects.register(runtime.db, place, "on")
        assert stored_mode(sandbox, project) == runtime.policy(place).mode == "off"


def test_a_remote_added_after_the_last_session_counts_at_once(sandbox):
    write(sandbox, {REPOSITORY: FORK})
    rule(sandbox, "local-only")
    assert stored_mode(sandbox, project := register(sandbox)) == mode(sandbox) == "on"
    sandbox.git(sandbox.project, "remote", "add", "upstream", "git@github.com:acme/shop")
    assert stored_mode(sandbox, project) == mode(sandbox) == "local-only"
    assert register(sandbox, sandbox.repository("theirs", "git@github.com:acme/shop")) != project


@pytest.mark.parametrize("allowed", ["on", "local-only"])
def test_only_the_origin_gets_a_project_past_an_allowlist(sandbox, allowed):
    rule(sandbox, allowed, allowlist=True)
    write(sandbox, {REPOSITORY: FORK + '[remote "upstream"]\nurl = work:shop\n', ".gitconfig": EXPANSION})
    assert stored_mode(sandbox, register(sandbox)) == mode(sandbox) == "off"
    theirs = sandbox.repository("theirs", "work:shop")
    assert stored_mode(sandbox, register(sandbox, theirs)) == mode(sandbox, theirs) == allowed


def test_worktrees_submodules_and_local_clones_obey_their_source(sandbox):
    main, user, library = sandbox.project, sandbox.user, sandbox.repository("library")
    write(sandbox, {REPOSITORY: FORK + '[remote "upstream"]\nurl = git@github.com:acme/shop\n'})
    for folder in (main, library, sandbox.repository("shop/kept")):
        sandbox.git(folder, "commit", "--allow-empty", "-m", "first")
    for name in ("vendor/library", "kept"):
        sandbox.git(main, "-c", "protocol.file.allow=always", "submodule", "add", library, name)
    sandbox.git(main, "worktree", "add", user / "tree")
    sandbox.git(main / "vendor/library", "worktree", "add", user / "library-tree")
    sandbox.git(user, "clone", main, "clone")
    rule(sandbox)
    for name in ("tree", "clone", "shop/vendor/library", "shop/kept", "library-tree"):
        assert mode(sandbox, user / name) == "off", name
    assert mode(sandbox, library) == "on"


SPELLINGS = {
    ("dev.azure.com/acme/*", "acme.visualstudio.com", "git@ssh.dev.azure.com:v3/acme/web"): [
        "https://acme@dev.azure.com/acme/Web/_git/web",
        "https://dev.azure.com/acme/_git/web",
        "git@ssh.dev.azure.com:v3/acme/Web/web",
        "https://acme.visualstudio.com/DefaultCollection/Web/_git/web",
        "acme@vs-ssh.visualstudio.com:v3/acme/Web/web",
    ],
    ("git.example.com/acme", "https://git.example.com/scm/acme"): [
        "https://git.example.com/scm/ACME/web.git",
        "https://git.example.com/bitbucket/scm/acme/web.git",
        "ssh://git@git.example.com:7999/acme/web.git",
    ],
    ("bitbucket.org/acme",): ["ssh://git@altssh.bitbucket.org:443/acme/web", "https://me@bitbucket.org/acme/web.git"],
    ("gitlab.com/scm",): ["ssh://git@altssh.gitlab.com:443/scm/a/web.git", "https://gitlab.com/scm/a/web"],
}


@pytest.mark.parametrize(("patterns", "urls"), SPELLINGS.items())
def test_the_spellings_of_a_host_are_one_project_under_one_rule(sandbox, patterns, urls):
    clones = [sandbox.repository(f"clone{number}", url) for number, url in enumerate(urls)]
    assert len({register(sandbox, clone) for clone in clones}) == 1
    for pattern in patterns:
        rule(sandbox, remote=pattern)
        assert {mode(sandbox, clone) for clone in clones} == {"off"}


def test_projects_of_an_earlier_release_keep_their_ids_and_join(sandbox, monkeypatch):
    urls = next(iter(SPELLINGS.values()))
    first, second, new = (sandbox.repository(f"clone{number}", url) for number, url in enumerate(urls[1:4]))
    with monkeypatch.context() as earlier:
        earlier.setattr(projects, "canonical", lambda remote: remote)
        kept, joined = register(sandbox, first), register(sandbox, second)
    assert kept != joined
    with sandbox.runtime() as runtime:
        assert projects.identify(runtime.db, locate(new)) in (kept, joined)
        assert register(sandbox, first) == register(sandbox, new) == projects.current_id(runtime.db, joined) == kept


def test_nuls_that_a_crash_left_end_a_value_as_they_do_for_git(sandbox):
    upstream = sandbox.repository("upstream", "git@github.com:acme/shop")
    damaged = f'[remote "origin"]\nurl = {upstream.as_posix()}\0\0k\n[include]\npath = ~\0\n'
    write(sandbox, {REPOSITORY: damaged, "shop/.git/commondir": "\0" * 6})
    rule(sandbox)
    assert (place := locate(sandbox.project)).remote == "github.com/acme/shop"
    with sandbox.runtime() as runtime:
        assert runtime.policy(place).mode == "off"
