import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from remora import RemoraError
from remora.journal import database
from tests.support.transcripts import ClaudeSession, execute


@pytest.fixture
def migrations(tmp_path, monkeypatch):
    copy = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(database, "MIGRATIONS", copy)
    return copy


def test_many_first_users_migrate_once(tmp_path):
    def open_once(_):
        with closing(database.open_journal(tmp_path / "journal.db")) as db:
            return db.execute("PRAGMA journal_mode").fetchone()[0], db.execute("SELECT * FROM meta").fetchone()[1]

    with ThreadPoolExecutor(8) as pool:
        [(mode, _machine)] = set(pool.map(open_once, range(8)))
    assert mode == "wal"


def test_a_failed_migration_leaves_nothing_half_done(tmp_path, migrations):
    path = tmp_path / "journal.db"
    (migrations / "900_next.sql").write_text("CREATE TABLE next (a);\nINSERT INTO nowhere VALUES (1);\n")
    with pytest.raises(sqlite3.OperationalError):
        database.open_journal(path)
    assert execute(path, "SELECT 1 FROM sqlite_master WHERE name = 'next'") == []
    (migrations / "900_next.sql").write_text("CREATE TABLE next (a);\n")
    with pytest.raises(database.NotMigrated):
        database.open_read_only(path)
    database.open_journal(path).close()
    assert execute(path, "SELECT * FROM next") == []


@pytest.mark.parametrize("change", ["INSERT INTO migrations VALUES ('900_next')", "PRAGMA user_version = 900"])
def test_a_newer_store_is_left_untouched(sandbox, change):
    database.open_journal(sandbox.home.journal).close()
    execute(sandbox.home.journal, change)
    before = sandbox.home.journal.read_bytes()
    ClaudeSession(sandbox).turn("We deploy with Nomad.", "Noted.")
    with pytest.raises(RemoraError, match="newer release"):
        sandbox.flush()
    result = sandbox.run("sessions", check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "newer release" in result.stderr
    sandbox.run("stop")
    assert sandbox.home.journal.read_bytes() == before
