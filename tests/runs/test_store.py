"""The store, on SQLite and on a real PostgreSQL."""

import contextlib
import datetime
import math
import shutil
import socket
import sqlite3
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sqlalchemy as sql
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as some
from servers import PASSWORD, free_port

from kibitz import InputError
from kibitz.game.data import replace
from kibitz.runs import phases, revisions, schema
from kibitz.runs.batches import Batch
from kibitz.runs.locations import locate
from kibitz.runs.managing import copy_run, delete_run, list_runs
from kibitz.runs.phases import StoredPhase, without
from kibitz.runs.rows import StoredBatch, StoredRun
from kibitz.runs.store import NoDatabaseError, Store

RUN = {"kind": "test", "subject": "Pig", "digest": "", "numbers": {"cap": math.inf}, "plan": {}}


@pytest.fixture
def store(db):
    with contextlib.closing(Store(db)) as opened:
        yield opened


def joined(store, run, count=100):
    phase = StoredPhase(store, run, 0, count, shared=True)
    list(phase.batches())
    return phase


def batch(items):
    return Batch(items.start, items.stop, {"n": len(items)}, [(n, "seen", "{}") for n in items])


def filled(store, count=30, **columns):
    run = store.create_run(**RUN, **columns)
    joined(store, run, count).exchange([batch(range(n, n + 1)) for n in range(count)], 0, 1)
    return run


_RANGES = some.builds(range, some.integers(0, 20), some.integers(0, 20))


@given(some.lists(_RANGES), some.lists(_RANGES))
def test_ranges_are_cut_as_sets_are(first, second):
    left = without(without([range(20)], first)[::-1], second)
    assert [n for items in left for n in items] == sorted({*range(20)}.difference(*first, *second))
    assert all(left)


def test_no_item_is_stored_twice(store):
    run = store.create_run(**RUN)
    ours, theirs = joined(store, run, 40), joined(store, run, 40)
    theirs.exchange([batch(range(20, 30)), batch(range(10)), batch(range(10))], 0, 1)
    news, todo = ours.exchange([batch(range(15, 21)), batch(range(30, 35))], 99, 1)
    assert [items for items, _ in news] == [range(20, 30), range(10), range(30, 35)]
    assert todo == [range(10, 20), range(35, 40)]
    assert [row[1] for row in store.results_of(run, None)] == [*range(10), *range(20, 35)]


def test_claims_keep_computers_apart_until_they_lapse(store, monkeypatch):
    run = store.create_run(**RUN)
    first, second, third = (joined(store, run) for _ in range(3))
    assert first.exchange([], 30, 8)[1] == [range(30)]
    assert second.exchange([], 30, 4)[1] == [range(30, 60)] and second.other_workers == 8
    first.close()
    assert third.exchange([], 40, 1)[1] == [range(30), range(60, 70)]
    monkeypatch.setattr(phases, "CLAIM_LIFE", datetime.timedelta(0))
    assert third.exchange([], 35, 1)[1] == [range(30, 60), range(70, 75)]


def test_computers_that_start_together_agree(db):
    barrier = threading.Barrier(4)

    def join(number):
        barrier.wait()
        with contextlib.closing(Store(db)) as store:
            created = store.create_run(**RUN, name="night")
            run = store.find_run("night").id
            phase, played = joined(store, run), []
            while todo := phase.exchange([*map(batch, played[-1:])], 7, 1)[1]:
                played += todo
            return created, store.decide(run, "sims", lambda: barrier.wait() * 0 + number), played

    with ThreadPoolExecutor(4) as threads:
        created, decided, played = zip(*threads.map(join, range(4)), strict=True)
    assert created.count(None) == 3 and len(set(decided)) == 1
    assert sorted(n for each in played for items in each for n in items) == [*range(100)]


@pytest.mark.parametrize("value", [None, 100, "100"])
def test_a_decision_stands(store, value):
    run = store.create_run(**RUN)
    assert store.decide(run, "key", lambda: value) == value == store.decide(run, "key", pytest.fail)


def test_a_phase_can_be_endless(store):
    phase = StoredPhase(store, store.create_run(**RUN), 0, 1 << 40, shared=False)
    assert phase.exchange([], 1, 1) == ([], [range(1 << 40)])


def test_long_runs_are_read_in_full(store):
    run = filled(store, 1100)
    assert [batch.start for batch in store.batches_of(run, 0)] == [*range(1100)]
    assert len(list(store.results_of(run, "seen"))) == 1100


def test_runs_are_copied_listed_and_deleted(store, db):
    filled(store, 5)
    run = filled(store, name="night")
    store.decide(run, "sims", lambda: 50)
    replay = store.replay_file(run, "crash-1")
    replay.parent.mkdir(parents=True)
    replay.write_text("moves")
    store.finish_run(run, "done", {"run": run})
    store.finish_run(run, "interrupted", {"run": "a computer that left early"})
    away = copy_run("night", db=db, to="other.db")
    assert (away.id, away.name, away.status, away.stored) == (1, "night", "done", 30)
    with pytest.raises(InputError, match="another --name"):
        copy_run(1, db="other.db", to=db)
    back = copy_run("last", db="other.db", to=db, name="again").id
    assert [replace(each, run=run) for each in store.batches_of(back, 0)] == [
        *store.batches_of(run, 0)
    ]
    assert list(store.results_of(back, None)) == list(store.results_of(run, None))
    assert store.decide(back, "sims", pytest.fail) == 50
    assert store.replay(back, str(replay)) == "moves"
    assert store.find_run(back).summary == {"run": back}
    assert store.find_run(back).numbers == {"cap": math.inf}
    with pytest.raises(InputError, match="--force"):
        delete_run(1, db=db)
    delete_run("night", db=db)
    assert [(each.name, each.stored) for each in list_runs(db=db)] == [("again", 30), (None, 5)]
    with pytest.raises(InputError, match="has been deleted"):
        joined(store, run).exchange([], 1, 1)


def test_only_a_new_batch_reopens_a_finished_run(store):
    run = filled(store, 5)
    store.finish_run(run, "done", {})
    for items, status in [(range(5), "done"), (range(5, 9), "running")]:
        joined(store, run).exchange([batch(items)], 0, 1)
        assert store.find_run(run).status == status


def test_a_silent_run_is_listed_as_stopped(store):
    long_ago = datetime.datetime.now(datetime.UTC) - datetime.timedelta(minutes=1)
    store.create_run(**RUN, updated=long_ago)
    store.create_run(**RUN)
    assert [run.status for run in store.list_runs()] == ["running", "stopped"]
    assert store.status_of(store.find_run(1)) == "stopped"


def test_deleting_a_run_gives_its_space_back():
    with contextlib.closing(Store("runs.db")) as store:
        store.create_run(**RUN, status="done", summary="words " * 200_000)
    before = Path("runs.db").stat().st_size
    delete_run(1, db="runs.db")
    assert Path("runs.db").stat().st_size < before / 10


def test_the_migrations_lead_from_the_first_release_to_the_schema():
    first = Path(__file__).parents[1] / "release" / "samples" / "0.1" / "database.sql"
    with contextlib.closing(sqlite3.connect("old.db")) as database:
        database.executescript(first.read_text("utf-8"))
    with contextlib.closing(Store("old.db")) as store, store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        assert revisions.revision_of(connection, "") == schema.REVISION


def test_the_models_have_their_tables_columns_in_order():
    for model, table in [(StoredRun, schema.runs), (StoredBatch, schema.batches)]:
        assert [*model.__struct_fields__] == table.columns.keys()


LATER_MIGRATION = f"""
from alembic import op

revision, down_revision = "{schema.REVISION + 1}", "{schema.REVISION}"

def upgrade():
    op.execute("alter table runs add column note text")
    op.execute("update runs set note = kind")
"""


def test_a_later_kibitz_migrates_wholly_or_not_at_all(store, db, monkeypatch):
    filled(store, 9)
    later = shutil.copytree(Path(revisions.__file__).with_name("migrations"), "migrations")
    monkeypatch.setattr(revisions, "_MIGRATIONS", later)
    monkeypatch.setattr(schema, "REVISION", schema.REVISION + 1)
    script = Path(later, "versions", "later.py")
    script.write_text(LATER_MIGRATION.replace("= kind", "= no_such_column"))
    with pytest.raises(InputError, match="no_such_column"):
        Store(db)
    script.write_text(LATER_MIGRATION)
    if db.startswith("postgresql"):
        with pytest.raises(InputError, match="older Kibitz"):
            list_runs(db=db)
        Store(db).close()
    assert list_runs(db=db)[0].stored == 9
    with store.reading() as connection:
        assert connection.scalar(sql.text("select note from runs")) == "test"


def test_a_database_from_a_newer_kibitz_is_refused(store, db):
    with store.writing() as connection:
        connection.execute(schema.revisions.update().values(version_num=str(schema.REVISION + 1)))
    with pytest.raises(InputError, match="newer Kibitz"):
        Store(db)


def test_reading_creates_nothing(db):
    for _ in range(2):
        with pytest.raises(NoDatabaseError):
            Store(db, read_only=True)
    assert not list(Path().iterdir())


def test_a_file_that_is_no_database_is_left_alone():
    Path("notes.txt").write_text("my design notes " * 100)
    with pytest.raises(InputError, match=r"Cannot use the database notes\.txt"):
        Store("notes.txt")
    assert Path("notes.txt").read_text() == "my design notes " * 100


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("postgresql://studio:SECRET@127.0.0.1:{port}/postgres", "Check the user and password"),
        ("postgres://studio@127.0.0.1:{port}/postgres?Password=SECRET", "authentication failed"),
        ("postgresql://studio:{password}@127.0.0.1:{port}/nowhere", "createdb"),
        ("postgresql://studio:a@SECRET/b@127.0.0.1:{closed}/runs", "Check the host and port"),
        ("postgresql://studio:SECRET@127.0.0.1:{silent}/runs?connect_timeout=2", "timeout"),
        ("postgresql://studio:SECRET/runs", "--db takes"),
        ("postgresql:/studio:SECRET@127.0.0.1/runs", "--db takes"),
        ("mysql://studio:SECRET@127.0.0.1/runs", "--db takes"),
        ("host=127.0.0.1 password=SECRET", "--db takes"),
    ],
)
def test_a_bad_address_gets_an_error_without_its_password(postgres, url, words):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        ports = {"port": postgres.port, "closed": free_port(), "silent": silent.getsockname()[1]}
        with pytest.raises(InputError, match=words) as caught:
            Store(url.format(**ports, password=PASSWORD))
    told = "".join(traceback.format_exception(caught.value))
    assert "SECRET" not in told and PASSWORD not in told and not list(Path().iterdir())


def test_an_encoded_password_is_the_same_password():
    plain, coded = (locate(f"postgresql://me:{each}@box/runs") for each in ("a@b", "a%40b"))
    assert plain == coded and plain.label == "postgresql://me@box/runs"
