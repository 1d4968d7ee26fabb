"""Real HTCondor daemons that can reach nothing but each other.

enter_namespaces() creates new network, mount, PID and host name namespaces, where only the
loopback interface exists. Every daemon ends with the caller, and all files are on a tmpfs.
$CONDOR_ROOT names a directory with a Debian system that has the package `condor`; the default is /.
"""
import functools
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable, Optional, TypeVar

ROOT = Path(os.environ.get("CONDOR_ROOT") or "/").resolve()
SCRATCH = Path("/var/tmp")  # as the daemons see it
HOST = "node.test"
USER = "daemon"  # unprivileged, and on every Debian system
ADDRESS_SPACE = 1 << 30  # some layouts make a startd allocate without bound

Ad = dict[str, Any]
T = TypeVar("T")

SETTINGS = """\
RELEASE_DIR = /usr
LIBEXEC = /usr/libexec/condor
LOCAL_DIR = {directory}
LOG = {directory}
LOCK = {directory}
RUN = {directory}
SPOOL = {directory}/spool
EXECUTE = {directory}/execute
NETWORK_INTERFACE = 127.0.0.1
CONDOR_HOST = 127.0.0.1
COLLECTOR_HOST = 127.0.0.1:{port}
BIND_ALL_INTERFACES = false
ENABLE_IPV6 = false
USE_SHARED_PORT = false
USE_PROCD = false
SEC_USE_FAMILY_SESSION = false
SEC_DEFAULT_AUTHENTICATION_METHODS = FS
RunBenchmarks = false
ENABLE_KERNEL_TUNING = false
BASE_CGROUP =
DOCKER =
SINGULARITY =
JAVA =
FILETRANSFER_PLUGINS =
ALLOW_READ = *
ALLOW_WRITE = *
ALLOW_DAEMON = *
ALLOW_NEGOTIATOR = *
ALLOW_ADMINISTRATOR = *
UPDATE_INTERVAL = 2
POLLING_INTERVAL = 1
NEGOTIATOR_INTERVAL = 3
NEGOTIATOR_MIN_INTERVAL = 1
NEGOTIATOR_CYCLE_DELAY = 1
SCHEDD_MIN_INTERVAL = 1
STARTER_INITIAL_UPDATE_INTERVAL = 1
STARTER_UPDATE_INTERVAL = 2
"""


class Failure(Exception):
    """The daemons did not do what was expected of them."""


def get_host_path(path: Path) -> Path:
    """Maps `path` in the daemons' chroot to the path that this process uses."""
    return ROOT / path.relative_to("/")


def enter_namespaces() -> None:
    """Runs the script again as the first process of new namespaces, and prepares those."""
    if os.getpid() != 1:
        if not get_host_path(Path("/usr/sbin/condor_startd")).exists():
            sys.exit(f"no condor_startd below {ROOT}: install Debian's condor, or set CONDOR_ROOT")
        if os.geteuid():
            sys.exit("this needs root, to make namespaces and to run daemons as another user")
        os.execvp("unshare", ["unshare", "--net", "--mount", "--pid", "--uts", "--kill-child",
                              sys.executable, *sys.argv])
    hosts = get_host_path(SCRATCH / "hosts")
    for command in (["ip", "link", "set", "lo", "up"],
                    ["hostname", HOST],
                    ["mount", "-t", "proc", "proc", get_host_path(Path("/proc"))],
                    ["mount", "-t", "tmpfs", "tmpfs", get_host_path(SCRATCH)]):
        subprocess.run(command, check=True)
    hosts.write_text(f"127.0.0.1 {HOST} localhost\n")
    subprocess.run(["mount", "--bind", hosts, get_host_path(Path("/etc/hosts"))], check=True)


def build_user_command(config: Path, *argv: str) -> list[str]:
    return ["chroot", f"--userspec={USER}:{USER}", str(ROOT), "prlimit", f"--as={ADDRESS_SPACE}",
            "env", "-i", f"--chdir={SCRATCH}", "PATH=/usr/sbin:/usr/bin",
            f"CONDOR_CONFIG={config}", *argv]


@functools.cache
def get_release() -> str:
    text = subprocess.check_output(build_user_command(Path("/dev/null"), "condor_version"),
                                   text=True)
    return re.findall(r"CondorVersion: (\S+)", text)[0]


def wait_until(description: str, condition: Callable[[], Optional[T]],
               timeout_seconds: float = 90) -> T:
    deadline = time.monotonic() + timeout_seconds
    while time.monotonic() < deadline:
        result = condition()
        if result:
            return result
        time.sleep(0.3)
    raise Failure(f"timed out after {timeout_seconds} s waiting for {description}")


class Pool:
    """A collector and the daemons that are started beside it, until the `with` block ends."""

    ports = itertools.count(9618)

    def __init__(self) -> None:
        self.port = next(Pool.ports)
        self.daemons: list[subprocess.Popen[bytes]] = []
        self.directory = self.create_daemon_directory("central", "")

    def __enter__(self) -> "Pool":
        self.start_daemon(self.directory, "condor_collector", "-p", str(self.port))
        wait_until("the collector",
                   lambda: "command socket" in self.read_log(self.directory, "Collector"))
        return self

    def __exit__(self, *_: object) -> None:
        for daemon in self.daemons:
            if daemon.poll() is None:
                os.killpg(daemon.pid, signal.SIGKILL)
            daemon.wait()

    def create_daemon_directory(self, name: str, text: str) -> Path:
        """Returns a new directory whose configuration is `text` followed by SETTINGS."""
        directory = SCRATCH / f"{self.port}-{name}"
        for path in (directory, directory / "spool", directory / "execute"):
            get_host_path(path).mkdir()
            shutil.chown(get_host_path(path), USER, USER)  # a startd must own EXECUTE
        settings = SETTINGS.format(directory=directory, port=self.port)
        get_host_path(directory / "config").write_text(f"{text}\n{settings}")
        return directory

    def start_daemon(self, directory: Path, program: str, *argv: str) -> "subprocess.Popen[bytes]":
        daemon = subprocess.Popen(build_user_command(directory / "config", program, "-f", *argv),
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                  start_new_session=True)
        self.daemons.append(daemon)
        return daemon

    @staticmethod
    def read_log(directory: Path, daemon: str) -> str:
        path = get_host_path(directory / f"{daemon}Log")
        return path.read_text(errors="replace") if path.exists() else ""

    def run(self, *argv: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(build_user_command(self.directory / "config", *argv),
                              capture_output=True, text=True, timeout=60)

    def query_ads(self, *argv: str) -> list[Ad]:
        return json.loads(self.run(*argv, "-json").stdout or "[]")

    def query_slots(self) -> list[Ad]:
        return sorted(self.query_ads("condor_status"),
                      key=lambda ad: (ad["SlotID"], ad.get("DSlotId", 0)))

    def start_startd(self, text: str, host: str = "node") -> bool:
        """Returns False if the startd exits instead of advertising its slots."""
        directory = self.create_daemon_directory(host, f"{text}\nSTARTD_NAME = {host}@{HOST}")
        startd = self.start_daemon(directory, "condor_startd")
        wait_until(
            "the startd",
            lambda: startd.poll() is not None or "Initial update sent" in self.read_log(
                directory, "Start"))
        return startd.poll() is None

    def start_central_manager(self, text: str) -> None:
        """Starts a schedd and a negotiator that read `text`."""
        config = get_host_path(self.directory / "config")
        config.write_text(f"{text}\n{config.read_text()}")
        self.start_daemon(self.directory, "condor_schedd")
        self.start_daemon(self.directory, "condor_negotiator")
        wait_until("the schedd", lambda: self.query_ads("condor_status", "-schedd"))

    def submit_job(self, text: str) -> int:
        """Submits the submit file `text` and returns the cluster id."""
        get_host_path(self.directory /
                      "job.sub").write_text(f"initialdir = {self.directory}\n{text}")
        process = self.run("condor_submit", "-terse", str(self.directory / "job.sub"))
        if process.returncode:
            raise Failure(f"condor_submit: {process.stderr}")
        return int(process.stdout.split(".")[0])

    def query_jobs(self, cluster: int) -> list[Ad]:
        return self.query_ads("condor_q", str(cluster))
