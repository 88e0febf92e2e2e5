"""The store's guarantees, on SQLite and on Postgres."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import func, select, text, update

from app.errors import ConflictError, NotFoundError, UnavailableError
from app.store.blobs import CHUNK_BYTES
from app.store.jobs import CPU, GPU
from app.store.leases import LeaseLostError
from app.store.tables import Blob, Chunk, GpuWorker, Job, Table, Version
from app.store.upgrade import check_upgraded, upgrade_tables


def add_job(store, queue=CPU, **fields):
    return store.jobs.add(Job(kind="training", task="words", queue=queue, uses={}, **fields))


def version(store, name="model"):
    return Version(name=name, task="words", method="dense", blob=store.blobs.put(b"w"), size=1)


def execute(store, statement):
    with store.database.write() as session:
        session.execute(statement)


def count(store, table):
    with store.database.read() as session:
        return session.scalar(select(func.count()).select_from(table))


def lose_lease(store):
    execute(store, update(Job).values(lease_until=0))
    return store.leases.requeue_expired()


def test_the_migrations_make_the_tables_that_the_code_declares(store):
    with store.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []


def test_a_database_that_is_behind_or_ahead_is_refused(store):
    with pytest.raises(ConflictError, match="lexigraph migrate"):
        check_upgraded(store)
    execute(store, text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="later release"):
        upgrade_tables(store.database)


def test_any_range_of_a_blob_reads_back(store):
    chance = random.Random(0)
    data = chance.randbytes(9 * CHUNK_BYTES + 5)
    blob = store.blobs.put(data)
    edges = [0, 1, CHUNK_BYTES, 2 * CHUNK_BYTES - 1, len(data), chance.randrange(len(data))]
    for start, stop in (sorted(chance.sample(edges, 2)) for _ in range(12)):
        assert b"".join(store.blobs.read_range(blob, start, stop)) == data[start:stop]
    assert store.blobs.path(store.blobs.put(b"")).read_bytes() == b""


def test_a_damaged_copy_is_fetched_again_and_a_damaged_original_is_refused(store):
    blob = store.blobs.put(b"weights")
    store.blobs.path(blob).write_bytes(b"weighty")
    assert store.blobs.path(blob).read_bytes() == b"weights"
    store.blobs.path(blob).unlink()
    execute(store, update(Chunk).values(data=b"weighty"))
    with pytest.raises(UnavailableError, match="damaged"):
        store.blobs.path(blob)


def test_clean_up_takes_only_what_is_old_and_unused(store):
    used = store.datasets.add("rows", [[(1, {"text": "a"})]]).blob
    stale, reused = store.blobs.put(b"stale"), store.blobs.put(b"reused")
    copy = store.blobs.path(stale)
    execute(store, update(Blob).values(touched=0))
    store.blobs.put(b"reused")
    store.blobs.clean(spare_seconds=3600)
    with store.database.read() as session:
        assert set(session.scalars(select(Chunk.blob))) == {used, reused}
    assert not copy.exists()


def test_eight_jobs_that_finish_together_get_versions_one_to_eight(store):
    for _ in range(8):
        add_job(store)

    def work(_):
        job = store.leases.claim([CPU])
        store.leases.finish_training(job, version(store))
        return store.jobs.get(job.id).model

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(work, range(8))) == [f"model@{n}" for n in range(1, 9)]
    assert store.versions.history("model").aliases == {"default": 1}


def test_a_number_is_not_given_out_again_after_a_deletion(store):
    for expected in (1, 2):
        add_job(store)
        store.leases.finish_training(store.leases.claim([CPU]), version(store))
        assert store.versions.resolve("model").number == expected
        store.versions.delete("model")
    with pytest.raises(NotFoundError):
        store.versions.resolve("model@1")


def test_only_the_current_claim_can_write(store):
    add_job(store)
    first = store.leases.claim([CPU])
    assert store.leases.claim([CPU]) is None
    assert store.leases.requeue_expired() == []
    lose_lease(store)
    second = store.leases.claim([CPU])
    with pytest.raises(LeaseLostError):
        store.leases.finish_training(first, version(store))
    store.leases.finish_training(second, version(store))
    with pytest.raises(LeaseLostError):
        store.leases.finish_training(second, version(store))
    assert count(store, Version) == 1


def test_a_job_fails_after_three_lost_leases_but_not_after_hand_backs(store):
    job = add_job(store)
    for _ in range(4):
        store.leases.hand_back(store.leases.claim([CPU]))
    for status in ("queued", "queued", "failed"):
        store.leases.claim([CPU])
        lose_lease(store)
        assert store.jobs.get(job.id).status == status
    assert store.jobs.get(job.id).attempts == 7
    assert "3 times" in store.jobs.get(job.id).error


def test_only_a_job_that_merely_preferred_a_gpu_leaves_its_queue(store):
    preferring = add_job(store, GPU, options={"device": "auto"})
    needing = add_job(store, GPU, options={"device": "cuda"})
    store.leases.announce_gpu("worker")
    store.leases.free_from_gpu_queue()
    assert store.jobs.gpu_is_served()
    assert store.leases.claim([CPU]) is None
    execute(store, update(GpuWorker).values(alive_until=0))
    store.leases.free_from_gpu_queue()
    assert store.leases.claim([CPU]).id == preferring.id
    assert store.leases.claim([CPU]) is None
    assert store.leases.claim([GPU, CPU]).id == needing.id


def test_a_failed_shard_fails_its_batch_and_stops_the_others(store):
    batch = store.jobs.add(Job(kind="batch", task="words", uses={}), shards=3)
    first, second = store.leases.claim([CPU]), store.leases.claim([CPU])
    store.leases.fail(first, "the cause")
    assert (store.jobs.get(batch.id).status, store.jobs.get(batch.id).error) == (
        "failed",
        "the cause",
    )
    assert store.leases.claim([CPU]) is None
    with pytest.raises(LeaseLostError):
        store.leases.renew(second)
