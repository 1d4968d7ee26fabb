"""Runs the same queries with a real condor_config_val and with `macroc get`."""
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

STDLIB = Path(__file__).resolve().parents[2] / "stdlib"
MACROC = os.path.abspath(os.environ.get("MACROC", "build/macroc"))
SEPARATOR = "-- end of answer --"

# What macroc cannot know, and leaves as a reference.
DEFERRED = re.compile(r"\$\((TILDE|USERNAME|P?PID|IP(?:V[46])?_ADDRESS|CONDOR_BUILD_PLATFORM"
                      r"|PYTHON3_\w+|HAVE_EXT_\w+|SEC_DEFAULT_AUTHENTICATION_METHODS)\)")

Values = dict[str, str | None] | None  # None: the configuration is rejected


class Oracle:
    """One real release, and macroc both with its own table for it and with an imported one."""

    def __init__(self, tool: str, directory: Path) -> None:
        self.tool = os.path.abspath(tool)
        self.config = directory / "condor_config"
        self.write_config("")
        self.version = self.run_command(self.tool, "-version").stdout.split()[1]
        imported = directory / "imported"
        imported.write_bytes(subprocess.check_output(
            [MACROC, "release", "import"], env={**os.environ, "CONDOR_CONFIG_VAL": self.tool}))
        self.releases = [str(imported)]
        if self.version in (STDLIB / "releases/versions.txt").read_text().split():
            self.releases.append(self.version)
        self.compared = self.failed = 0

    def write_config(self, text: str) -> None:
        self.config.write_text(f"SEPARATOR = {SEPARATOR}\n{text}")

    def run_command(self, *argv: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(argv, env={"CONDOR_CONFIG": str(self.config)}, capture_output=True,
                              text=True, timeout=60)

    def get_origins(self, subsystem: str) -> dict[str, str]:
        """Maps each name that the real tool lists to the origin of its value."""
        dump = self.run_command(self.tool, "-dump", "-verbose", "-subsystem", subsystem).stdout
        entry = r"^(\S+) (?:= [^\n]*|@=end\n.*?\n@end)\n # at: ([^\n]*)"
        return dict(re.findall(entry, dump, re.MULTILINE | re.DOTALL))

    def query_tool(self, subsystem: str, knobs: list[str]) -> Values:
        argv = [word for knob in knobs for word in (knob, "SEPARATOR")]
        result = self.run_command(self.tool, "-subsystem", subsystem, *argv)
        *values, _ = result.stdout.split(SEPARATOR + "\n")
        # The tool of 25.14.1 goes on after a fatal error in a function such as $INT.
        if len(values) < len(knobs) or 'ERROR "' in result.stderr:
            return None
        return {knob: value[:-1] or None for knob, value in zip(knobs, values)}

    def query_macroc(self, release: str, subsystem: str, knobs: list[str]) -> Values:
        process = self.run_command(MACROC, "get", "--native", "--env", "--release", release,
                                   "--subsystem", subsystem, "--format", "json", "-c",
                                   str(self.config), *knobs)
        if process.returncode not in (0, 1):
            sys.exit(f"macroc ended with {process.returncode}: {process.stderr}")
        return None if ": error: " in process.stderr else json.loads(process.stdout)

    def compare_knobs(self, label: str, subsystem: str, knobs: list[str]) -> None:
        macroc_values = {
            release: self.query_macroc(release, subsystem, knobs)
            for release in self.releases}
        expected = self.query_tool(subsystem,
                                   sorted({*knobs, *DEFERRED.findall(json.dumps(macroc_values))}))
        for release, actual in macroc_values.items():
            differences = list(find_differences(expected, actual))
            self.compared += 1
            self.failed += bool(differences)
            for difference in differences[:5]:
                print(f"{self.version} ({Path(release).name}) {subsystem}: {label}: {difference}")


def find_differences(expected: Values, actual: Values) -> Iterator[str]:
    if expected is None or actual is None:
        if expected is not actual:
            yield "only HTCondor rejects it" if expected is None else "only macroc rejects it"
        return
    for knob, value in actual.items():
        pair = [
            expected[knob] or "",
            DEFERRED.sub(lambda match: expected[match[1]] or "", value or "")]
        if knob.upper().endswith("PERIODIC_CHECKPOINT"):
            pair = [re.sub(r"\+ (\$RANDOM_INTEGER\(-30,30,1\)|-?\d\d?\b)", "+ N", text)
                    for text in pair]
        if pair[0] != pair[1]:
            yield f"{knob} is {value!r}, not {expected[knob]!r}"


def check_each_release(check: Callable[[Oracle], None]) -> None:
    tools = [os.environ["CONDOR_CONFIG_VAL"]] if "CONDOR_CONFIG_VAL" in os.environ else []
    if "CONDOR_RELEASES" in os.environ:
        found = Path(os.environ["CONDOR_RELEASES"]).glob("*.*.*/bin/condor_config_val")
        tools = sorted(map(str, found), reverse=True)
    if not tools:
        sys.exit("set CONDOR_CONFIG_VAL or CONDOR_RELEASES")
    failed = 0
    for tool in tools:
        with tempfile.TemporaryDirectory() as directory:
            oracle = Oracle(tool, Path(directory))
            check(oracle)
        print(f"{oracle.version}: {oracle.compared - oracle.failed} of {oracle.compared} agree")
        failed += oracle.failed
    sys.exit(1 if failed else 0)
