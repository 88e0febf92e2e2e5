"""Two replicas and two workers, with real processes killed and real servers stopped."""

import resource
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from app.broker import Broker
from tests.cluster import children, gone
from tests.servers import eventually
from tests.service.samples import (
    answering,
    embed,
    submit_brief,
    submit_long,
    submit_quick,
    train_quick,
)
from tests.tiny_encoder import write_tiny_encoder

pytestmark = pytest.mark.xdist_group("cluster")


def versions(cluster, job):
    return len(cluster.api.ask("GET", f"/v1/models/{job['name']}")["versions"])


def training(cluster, job_id):
    eventually(lambda: cluster.api.job(job_id)["live"])
    return cluster.holder(job_id)


def test_a_killed_workers_job_resumes_from_its_checkpoint_and_leaves_no_process(cluster):
    job_id = submit_brief(cluster.api)
    worker = training(cluster, job_id)
    orphans = (child,) = children(worker)
    # However fast the machine is, a checkpoint is due when the training wakes.
    child.suspend()
    time.sleep(cluster.settings["lease_seconds"])
    child.resume()
    eventually(lambda: cluster.row(job_id).checkpoint)
    worker.stop(signal.SIGKILL)
    eventually(lambda: gone(orphans))
    job = cluster.api.wait(job_id)
    assert (job["status"], job["attempts"], versions(cluster, job)) == ("succeeded", 2, 1)
    assert job["metrics"]["resumed_at_seconds"] >= 3


def test_a_stopped_worker_hands_its_job_back(cluster):
    job_id = submit_long(cluster.api)
    worker = training(cluster, job_id)
    left = children(worker)
    assert worker.stop() == 0
    assert gone(left)
    cluster.holder(job_id, attempt=2)
    assert cluster.row(job_id).lost_leases == 0


def test_a_paused_worker_that_wakes_adds_no_version(cluster):
    job_id = submit_brief(cluster.api)
    worker = training(cluster, job_id)
    paused = children(worker)
    for process in (*paused, worker.popen):
        process.send_signal(signal.SIGSTOP)
    job = cluster.api.wait(job_id)
    for process in (*paused, worker.popen):
        process.send_signal(signal.SIGCONT)
    eventually(lambda: gone(paused))
    assert (job["status"], job["attempts"], versions(cluster, job)) == ("succeeded", 2, 1)


def test_repeated_messages_run_a_job_once_and_waiting_jobs_pile_up_none(cluster):
    running = [submit_long(cluster.api) for _ in range(2)]
    for job_id in running:
        training(cluster, job_id)
    waiting = submit_quick(cluster.api)
    broker = Broker(cluster.store.settings)
    broker.wake(running[0], "cpu", workers=3)
    broker.close()

    def messages():
        return cluster.redis.client.llen("lexigraph:cpu")

    before = eventually(lambda: messages() >= 4 and messages())
    lease = cluster.row(running[0]).lease_until
    eventually(lambda: cluster.row(running[0]).lease_until > lease + 4)
    assert messages() == before
    cluster.api.ask("POST", f"/v1/admin/jobs/{running[1]}/cancel")
    assert cluster.api.wait(waiting)["attempts"] == 1
    eventually(lambda: not messages())
    assert cluster.api.job(running[0])["attempts"] == 1


def test_jobs_outlive_a_redis_that_is_down_and_comes_back_empty(cluster):
    cluster.await_workers()
    cluster.redis.stop()
    try:
        job_id = submit_quick(cluster.api)
        assert answering(cluster.api, "words") == "words@1"
    finally:
        cluster.redis.start()
    assert cluster.api.wait(job_id)["status"] == "succeeded"


def test_a_job_runs_though_its_message_was_wiped(cluster):
    cluster.keep_workers(0)
    job_id = submit_quick(cluster.api)
    eventually(lambda: cluster.redis.client.llen("lexigraph:cpu"))
    cluster.redis.client.flushall()
    cluster.keep_workers(1)
    assert cluster.api.wait(job_id)["attempts"] == 1


def test_inference_and_training_go_on_while_postgres_is_down(cluster):
    api = cluster.api
    name = train_quick(api)["name"]
    key = api.ask("POST", "/v1/admin/keys", 201, json={"name": "k", "scope": "inference"})["key"]
    headers = {"Authorization": f"Bearer {key}"}
    assert embed(api, name, headers=headers).status_code == 200
    job_id = submit_brief(api)
    worker = training(cluster, job_id)
    alive = worker.home / "worker.alive"
    cluster.postgres.stop()
    try:
        stopped = alive.stat().st_mtime
        eventually(lambda: alive.stat().st_mtime > stopped + 4)
        assert embed(api, name, headers=headers).status_code == 200
        assert answering(api, f"{name}@1") == f"{name}@1"
        assert api.get("/health/ready").status_code == 200
        refused = api.get("/v1/admin/jobs")
        assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
        assert "lexigraph_database_up 0.0" in api.get("/metrics").text
    finally:
        cluster.postgres.start()
    job = api.wait(job_id)
    assert (job["status"], job["attempts"]) == ("succeeded", 1)


def test_a_frozen_postgres_counts_as_down(cluster):
    api = cluster.api

    def status():
        with suppress(httpx.TimeoutException):
            return api.get("/v1/admin/jobs", timeout=2).status_code

    with cluster.postgres.frozen():
        eventually(lambda: status() == 503)
        assert embed(api, "words").status_code == 200
        assert "lexigraph_database_up 0.0" in api.get("/metrics").text
    for replica in cluster.replicas:
        eventually(lambda replica=replica: replica.get("/v1/admin/jobs").is_success)


@pytest.mark.parametrize("how", ["killed", "refused"])
def test_running_out_of_memory_fails_the_job_and_not_the_worker(cluster, how):
    cluster.keep_workers(1)
    job_id = cluster.api.submit(
        "words", [{"word": f"w{n}"} for n in range(5000)], "pooled", batch_size=1024, steps=10**6
    )
    worker = training(cluster, job_id)
    (child,) = children(worker)
    if how == "killed":
        child.kill()
    else:
        child.rlimit(resource.RLIMIT_AS, (1 << 20, 1 << 20))
    job = cluster.api.wait(job_id)
    assert (job["status"], job["attempts"]) == ("failed", 1)
    assert "memory" in job["error"]
    train_quick(cluster.api)


def test_a_loss_of_nan_fails_the_job_with_that_cause(cluster, tmp_path):
    source = str(write_tiny_encoder(tmp_path))
    weights = load_file(f"{source}/model.safetensors")
    # The text that an encoder is checked with when it loads has no digits.
    digit = Tokenizer.from_file(f"{source}/tokenizer.json").token_to_id("7")
    weights["embeddings.word_embeddings.weight"][digit] = float("nan")
    save_file(weights, f"{source}/model.safetensors", {"format": "pt"})
    rows = [{"text": f"{n} {label} " * 12, "label": label} for label in "ab" for n in range(20)]
    job = cluster.api.train("informativeness", rows, "finetune", source=source)
    assert job["status"] == "failed"
    assert "loss became nan" in job["error"]


def test_a_damaged_copy_on_a_replica_is_fetched_again(cluster):
    first, second = cluster.replicas
    name = train_quick(first, 13)["name"]
    blob = first.ask("GET", f"/v1/models/{name}")["versions"][0]["sha256"]
    (second.process.home / "blobs" / blob).write_bytes(b"damaged")
    assert embed(second, name).json() == embed(first, name).json()


def test_a_full_disk_is_named_and_corrupts_nothing(cluster):
    api = cluster.replicas[1]
    rows = b"a line of text\n" * 200_000
    before = api.ask("GET", "/v1/admin/datasets")["total"]
    # A cap on the size of files fails a write just as a full disk does.
    cap, none = len(rows) + 100_000, resource.RLIM_INFINITY
    for size in (cap // 2, cap):
        resource.prlimit(api.process.popen.pid, resource.RLIMIT_FSIZE, (size, none))
        refused = api.post("/v1/admin/datasets", files={"file": ("rows.txt", rows)})
        resource.prlimit(api.process.popen.pid, resource.RLIMIT_FSIZE, (none, none))
        assert (refused.status_code, "disk is full" in refused.text) == (503, True)
    assert api.ask("GET", "/v1/admin/datasets")["total"] == before
    assert not list(api.process.home.glob("scratch/*/*"))
    assert (
        api.ask("POST", "/v1/admin/datasets", 201, files={"file": ("rows.txt", rows)})["rows"]
        == 200_000
    )


def test_an_alias_moves_under_load_and_a_revoked_key_stops_on_every_replica(cluster):
    first, second = cluster.replicas
    for direction in (1, -1):
        train_quick(first, direction, name="loaded")
    key = first.ask("POST", "/v1/admin/keys", 201, json={"name": "k", "scope": "inference"})
    headers, done = {"Authorization": f"Bearer {key['key']}"}, threading.Event()

    def load(replica):
        statuses = set()
        while not done.is_set():
            statuses.add(embed(replica, "loaded", headers=headers).status_code)
        return statuses

    with ThreadPoolExecutor(4) as pool:
        loads = pool.map(load, cluster.replicas * 2)
        try:
            for number in (2, 1, 2):
                first.ask(
                    "PUT", "/v1/admin/models/loaded/aliases/default", json={"version": number}
                )
                eventually(lambda number=number: answering(second, "loaded") == f"loaded@{number}")
        finally:
            done.set()
    assert list(loads) == [{200}] * 4
    first.ask("DELETE", f"/v1/admin/keys/{key['id']}", 204)
    eventually(lambda: embed(second, "loaded", headers=headers).status_code == 401)
