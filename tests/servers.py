"""Real Postgres and Redis on loopback, and real Lexigraph processes, for tests and benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import orjson
import psutil
import psycopg
import redis

ADMIN_KEY = "a key for tests"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=120):
    """Wait for a true value. The bound only keeps a broken run from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.05)
    return value


def signal_all(processes, how):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)


def program(name):
    """Find a server's program on the PATH, or where Debian keeps it."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", *debian]))
    assert found, f"{name} is not installed; scripts/test installs it"
    return found


class Postgres:
    def __init__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="lexigraph-postgres-"))
        # Postgres refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8")
        self.start()

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -F"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", self.folder / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    @contextmanager
    def frozen(self):
        server = psutil.Process(int((self.folder / "data/postmaster.pid").read_text().split()[0]))
        server.suspend()
        processes = [*server.children(), server]
        try:
            signal_all(processes, signal.SIGSTOP)
            yield
        finally:
            signal_all(processes, signal.SIGCONT)

    def close(self):
        with suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self.folder)

    def new_database(self, options=""):
        server, name = f"postgresql://postgres@127.0.0.1:{self.port}", f"t{secrets.token_hex(4)}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return f"{server}/{name}"

    def _run(self, name, *arguments):
        command = [program(name), "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, capture_output=True)


class Redis:
    def __init__(self, *arguments):
        self.port, self._arguments = free_port(), arguments
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        command = [program("redis-server"), *self._arguments, "--port", str(self.port)]
        command += ["--bind", "127.0.0.1", "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def stop(self):
        self._process.kill()
        self._process.wait()

    close = stop

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()
        return False


@contextmanager
def listening(command, port, user=None):
    """Run a server, such as nginx or PgBouncer, from when its port opens."""

    def accepts():
        assert process.poll() is None, f"{command[0]} stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, user=user, cwd="/") as process:
        try:
            eventually(accepts)
            yield
        finally:
            process.terminate()


@contextmanager
def pgbouncer(postgres, url):
    """Give the database's URL through a pool in transaction mode."""
    port, settings = free_port(), postgres.folder / f"pgbouncer-{secrets.token_hex(4)}.ini"
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
    )
    with listening([program("pgbouncer"), "--quiet", settings], port, postgres.user):
        yield url.replace(f":{postgres.port}/", f":{port}/")


class Process:
    """One `lexigraph` command with a home of its own. Settings are named without their prefix."""

    def __init__(self, home, *arguments, cwd=None, **settings):
        self.home, self.log_path = Path(home), Path(f"{home}.log")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("LEXIGRAPH_")}
        settings = {"home": home, "admin_key": ADMIN_KEY} | settings
        self.environment = inherited | {
            f"LEXIGRAPH_{k.upper()}": str(v) for k, v in settings.items()
        }
        command = [Path(sys.executable).with_name("lexigraph"), *map(str, arguments)]
        with self.log_path.open("ab") as log:
            self.popen = subprocess.Popen(
                command, env=self.environment, cwd=cwd, stdout=log, stderr=log
            )

    @property
    def log(self):
        return self.log_path.read_text()

    def stop(self, how=signal.SIGTERM):
        self.popen.send_signal(signal.SIGCONT)
        self.popen.send_signal(how)
        return self.popen.wait(60)


class Api(httpx.Client):
    """A `lexigraph serve`, and a client of it that holds the admin key."""

    def __init__(self, home, *arguments, **settings):
        self.port = free_port()
        self.url, self.key = f"http://127.0.0.1:{self.port}", ADMIN_KEY
        self.process = Process(home, "serve", "--port", self.port, *arguments, **settings)
        headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
        super().__init__(base_url=self.url, headers=headers, timeout=300, trust_env=False)

    def __enter__(self):
        try:
            eventually(self._ready, 600)
        except BaseException:
            self.process.stop(signal.SIGKILL)
            raise
        return self

    def __exit__(self, *_):
        self.close()
        self.process.stop()

    def ask(self, method, path, expected=200, **request):
        response = self.request(method, path, **request)
        assert response.status_code == expected, response.text
        return response.json() if response.content else None

    def upload(self, rows):
        lines = b"\n".join(map(orjson.dumps, rows))
        return self.ask("POST", "/v1/admin/datasets", 201, files={"file": ("rows.jsonl", lines)})[
            "id"
        ]

    def submit(self, task, rows, method=None, name=None, alias=None, **options):
        """Give the job's id. `rows` may be a dataset's id, or None for a method that takes none."""
        body = {
            "task": task,
            "name": name or f"m{secrets.token_hex(4)}",
            "dataset": rows if rows is None or isinstance(rows, str) else self.upload(rows),
            "method": method,
            "alias": alias,
            "options": options,
        }
        return self.ask("POST", "/v1/admin/jobs", 202, json=body)["id"]

    def job(self, job_id):
        return self.ask("GET", f"/v1/admin/jobs/{job_id}")

    def wait(self, job_id):
        return eventually(lambda: (job := self.job(job_id))["finished"] and job, 900)

    def train(self, *arguments, **options):
        return self.wait(self.submit(*arguments, **options))

    def _ready(self):
        assert self.process.popen.poll() is None, self.process.log
        with suppress(httpx.TransportError):
            return self.get("/health/ready").is_success
        return False
