"""Reads a Snapshot from a tag of HTCondor's git repository, or from a condor_config_val."""
import os
import re
import subprocess
from pathlib import Path

from .parameter_table import parse_parameter_table
from .snapshot import BUILD_DEPENDENT, InputError, Snapshot, Version, parse_version

TABLE_PATH = "src/condor_utils/param_info.in"
RELEASE_TAG = re.compile(r"[vV](\d+)[._](\d+)[._](\d+)")


def run_command(command: list[str], environment: dict[str, str] | None = None) -> str:
    """Returns the standard output of `command`, or raises InputError with its standard error."""
    try:
        result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from error
    if result.returncode:
        raise InputError(f"`{' '.join(command)}` failed: {result.stderr.strip()}")
    return result.stdout


def list_release_tags(checkout: Path) -> dict[Version, str]:
    """Returns the tags of the form v23.0.1 or V10_1_0, by release."""
    tags = run_command(["git", "-C", str(checkout), "tag"]).split()
    return {Version(*map(int, match.groups())): tag
            for tag in tags if (match := RELEASE_TAG.fullmatch(tag))}


def read_tag(checkout: Path, tag: str, version: Version) -> Snapshot:
    location = f"{tag}:{TABLE_PATH}"
    text = run_command(["git", "-C", str(checkout), "show", f"refs/tags/{location}"])
    return parse_parameter_table(text, version, location)


def read_binary(program: Path) -> Snapshot:
    """Runs `macroc release import` on `program`. $MACROC overrides build/macroc."""
    text = run_command([os.environ.get("MACROC", "build/macroc"), "release", "import"],
                       {**os.environ, "CONDOR_CONFIG_VAL": str(program.absolute())})
    snapshot = Snapshot(parse_version(re.findall(r"^version (\S+)", text, re.MULTILINE)[0]))
    for statement, name in re.findall(r"^(default (\S+).*)$", text, re.MULTILINE):
        snapshot.defaults[name] = f"build {name}" if BUILD_DEPENDENT.fullmatch(name) else statement
    for name, body in re.findall(r"^template (\S+)\n((?:\|.*\n)*)", text, re.MULTILINE):
        snapshot.templates[name] = re.sub(r"^\| ?", "", body, flags=re.MULTILINE)
    return snapshot
