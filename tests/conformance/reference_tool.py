"""Runs the same query with the real condor_config_val and with macroc."""
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Optional

MACROC = os.path.abspath(os.environ.get("MACROC", "build/macroc"))
NEWEST = "25.7.2"
SEPARATOR = "\x1e"
Values = dict[str, Optional[str]]
Reader = tuple[str, Optional[str]]


def find_installed_tools() -> dict[str, str]:
    """Maps each installed release to the path of its condor_config_val."""
    directory = os.environ.get("CONDOR_RELEASES")
    found = sorted(Path(directory).glob("[0-9]*/bin/condor_config_val")) if directory else []
    return {NEWEST: os.environ.get("CONDOR_CONFIG_VAL", "condor_config_val"),
            **{tool.parent.parent.name: str(tool) for tool in found}}


def find_newest_release() -> str:
    """Returns the highest version in find_installed_tools(), which is NEWEST or later."""
    return max(find_installed_tools(), key=lambda version: tuple(map(int, version.split("."))))


def write_files(directory: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(text.encode())


def query_tool(tool: str, root: Path, reader: Reader, names: list[str], env: dict[str, str],
               timeout_seconds: float = 20) -> Optional[Values]:
    """Returns the values of `names`, or None if the tool rejects `root`, crashes or hangs."""
    argv = [tool, "-subsystem", reader[0], *(["-local-name", reader[1]] if reader[1] else [])]
    argv += [word for name in names for word in (name, "SEPARATOR_")]
    env = {"PATH": os.environ["PATH"], "CONDOR_CONFIG": str(root), "_CONDOR_SEPARATOR_": SEPARATOR,
           "_CONDOR_NETWORK_INTERFACE": "127.0.0.1", **env}
    try:
        process = subprocess.run(argv, env=env, cwd=root.parent, capture_output=True,
                                 timeout=timeout_seconds)
    except subprocess.TimeoutExpired:
        return None
    outputs = process.stdout.decode("latin-1").split(SEPARATOR + "\n")[:-1]
    # From 25.13.2 a tool reports an invalid call and continues, where a daemon exits.
    if len(outputs) != len(names) or re.search(rb'^ERROR ".*" at line ', process.stderr,
                                               re.M | re.S):
        return None
    return {name: output[:-1] or None for name, output in zip(names, outputs)}


def run_macroc(directory: Path, argv: list[str], env: dict[str, str]) -> tuple[int, bytes, str]:
    process = subprocess.run([MACROC, *argv], cwd=directory, capture_output=True, timeout=60,
                             env={"PATH": os.environ["PATH"], **env})
    return process.returncode, process.stdout, process.stderr.decode(errors="replace")


def query_macroc(root: Path, release: str, reader: Reader, names: list[str], env: dict[str, str],
                 options: tuple[str, ...] = ()) -> tuple[Optional[Values], str]:
    """Returns the values (None after an error) and the standard error."""
    argv = [
        "get", "--native", "--env", "--release", release, "--format", "json", "-c",
        str(root), "--subsystem", reader[0], *(["--local-name", reader[1]] if reader[1] else [])]
    status, out, stderr = run_macroc(root.parent, [*argv, *options, *names], env)
    if status not in (0, 1):
        raise RuntimeError(f"macroc exited with {status}: {stderr}")
    return (json.loads(out) if out else None), stderr


def convert_to_latin_1(values: Values) -> Values:
    """Returns `values` in the form of query_tool(), where each character is a byte."""
    return {name: text and text.encode().decode("latin-1") for name, text in values.items()}
