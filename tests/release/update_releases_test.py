"""Tests tools/update-releases on an invented parameter table in a scratch git repository."""
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(PROJECT / "tools"))

from release_tables.history import History  # noqa: E402
from release_tables.parameter_table import parse_parameter_table  # noqa: E402
from release_tables.snapshot import InputError, Version  # noqa: E402

TABLE = """## An invented table.

[LAMP_DIR]
default=$(HARBOUR)/lamps
type=path

[WICKS]
# A comment between properties.
default = 2
win32_default=3

[NO_DEFAULT]
default=
type=string

[EMPTY_PATH]
default=
type=path

[keeper.WICKS]
default=9\x20

[VERSE]
default : @end
\t"one"
[two]
@end

[LENS_BUILD]
macro=LENS
default=0

[HOSTNAME]
default=detected

[$ROLE.Keeper]
default : @end
\tDAEMON_LIST=$(DAEMON_LIST) KEEPER
@end
"""

EXPECTED_DEFAULTS = [
    "31.0.0   default EMPTY_PATH =",
    '31.0.0   default KEEPER.WICKS "9 "',
    "31.0.0   default LAMP_DIR = $(HARBOUR)/lamps",
    "31.0.0   build LENS_BUILD",
    '31.0.0   default VERSE "\\t\\"one\\"\\n[two]"',
    "31.0.0   default WICKS = 2",
]


class UpdateReleasesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.checkout = self.root / "checkout"
        self.table = self.checkout / "src/condor_utils/param_info.in"
        self.table.parent.mkdir(parents=True)
        self.run_git("init")
        self.write_template("Keeper.conf")

    def run_git(self, *arguments: str) -> None:
        subprocess.run(["git", "-C", self.checkout, "-c", "user.name=test", "-c",
                        "user.email=test@example.org", *arguments], check=True, capture_output=True,
                       env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"})

    def create_tag(self, tag: str, text: str) -> None:
        self.table.write_bytes(text.encode())
        self.run_git("add", ".")
        self.run_git("commit", "--allow-empty", "-m", tag)
        self.run_git("tag", "--force", tag)

    def write_template(self, name: str) -> None:
        path = self.root / "stdlib/templates/ROLE" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("# Comment\nDAEMON_LIST = $(DAEMON_LIST) KEEPER\nLAMPS = 1\n")

    def run_tool(self, expected_status: int, *arguments: str) -> str:
        result = subprocess.run([sys.executable, PROJECT / "tools/update-releases", "--checkout",
                                 self.checkout, "--stdlib", self.root / "stdlib", *arguments],
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, expected_status, result.stderr)
        return result.stdout + result.stderr

    def read_lines(self, name: str) -> list[str]:
        return (self.root / "stdlib/releases" / name).read_text().splitlines()[1:]

    def test_defaults_follow_the_table(self) -> None:
        self.create_tag("v31.0.0", TABLE)
        self.create_tag("v31.0.1", "\ufeff" + TABLE.replace("\n", "\r\n"))
        self.create_tag("V9_0_0", TABLE)
        self.create_tag("v31.0.2-rc1", TABLE)
        self.run_tool(0)
        self.assertEqual(self.read_lines("defaults.txt"), EXPECTED_DEFAULTS)
        self.assertEqual(self.read_lines("versions.txt"), ["31.0.0   tag", "31.0.1   tag"])
        self.assertIn("9.0.0: added", self.run_tool(0, "--release", "9.0.0"))

    def test_backport_only_adds_lines(self) -> None:
        self.create_tag("v31.0.0", TABLE)
        self.create_tag("v31.1.0", TABLE)
        self.run_tool(0)
        self.create_tag("v31.0.1", TABLE.replace("default = 2", "default = 5") + "[FOG]\ndefault=1")
        self.assertIn("31.1.0: compared", self.run_tool(0))
        self.assertCountEqual(self.read_lines("defaults.txt"), EXPECTED_DEFAULTS + [
            "31.0.1   default FOG = 1", "31.1.0   without FOG",
            "31.0.1   default WICKS = 5", "31.1.0   default WICKS = 2"])

    def test_changed_template_needs_a_file(self) -> None:
        self.create_tag("v31.0.0", TABLE)
        self.create_tag("v31.1.0", TABLE.replace("\tDAEMON", "  # Reindented\n    DAEMON"))
        self.create_tag("v31.2.0", TABLE.replace(") KEEPER", "),KEEPER"))
        self.create_tag("v31.3.0", TABLE)
        self.assertIn("Keeper@31.2.0.conf: this template has yet", self.run_tool(1))
        self.assertEqual([(line.split()[0], line.split()[-1])
                          for line in self.read_lines("templates.txt")],
                         [("31.0.0", "ROLE/Keeper.conf"), ("31.2.0", "ROLE/Keeper@31.2.0.conf"),
                          ("31.3.0", "ROLE/Keeper.conf")])
        self.write_template("Keeper@31.2.0.conf")
        self.run_tool(0)

    def test_stored_release_is_verified(self) -> None:
        self.create_tag("v31.0.0", TABLE)
        self.run_tool(0)
        self.create_tag("v31.0.0", TABLE.replace("default = 2", "default = 5"))
        self.assertIn("but HTCondor has `default WICKS = 5`", self.run_tool(1))
        self.assertEqual(self.read_lines("defaults.txt"), EXPECTED_DEFAULTS)

    def test_export_and_measure(self) -> None:
        self.create_tag("v31.0.0", TABLE)
        self.assertIn("is not stored", self.run_tool(2, "--measure"))
        self.run_tool(0)
        self.assertIn("1 of 2 lines", self.run_tool(0, "--measure"))
        self.run_tool(0, "--export", str(self.root))
        (self.root / "site.conf").write_text("use ROLE : Keeper\nA = $(WICKS)$(DAEMON_LIST)\n")
        actual = subprocess.check_output(
            ["macroc", "get", "--release", "31.0.0.release", "-c", "site.conf", "A"], cwd=self.root)
        self.assertEqual(actual, b"2 KEEPER\n")

    def test_invalid_input_is_reported(self) -> None:
        self.assertIn("no release tags", self.run_tool(2))
        self.create_tag("v31.0.0", "[A]\ndefault=1\n[B]\ndefault : @end\ntext\n")
        self.assertIn("param_info.in:4: expected", self.run_tool(2))
        self.assertIn("no tag for release 31.9.9", self.run_tool(2, "--release", "31.9.9"))
        self.assertIn("expected X.Y.Z", self.run_tool(2, "--release", "31"))
        self.assertFalse((self.root / "stdlib/releases").exists())

    def test_mutated_tables_parse_or_raise_input_error(self) -> None:
        generator = random.Random(1)
        outcomes = set()
        for _ in range(500):
            start = generator.randrange(len(TABLE))
            text = (TABLE[:start] + generator.choice(["", "[", "\n", "=", ":", "@end", "$", "."])
                    + TABLE[start + generator.randrange(9):])
            try:
                parse_parameter_table(text, Version(31, 0, 0), "table")
                outcomes.add("parsed")
            except InputError as error:
                self.assertRegex(str(error), r"^table:\d+: ")
                outcomes.add("rejected")
        self.assertEqual(outcomes, {"parsed", "rejected"})

    def test_history_is_exact_in_any_insertion_order(self) -> None:
        generator = random.Random(2)
        for _ in range(50):
            history = History(self.root / "absent.txt")
            expected: dict[Version, dict[str, str]] = {}
            for minor in generator.sample(range(8), 8):
                version = Version(31, minor, 0)
                successor = min((known for known in expected if known > version), default=None)
                expected[version] = {name: f"default {name} = {generator.randrange(2)}"
                                     for name in generator.sample("ABCD", 3)}
                before = {(key, *line) for key, lines in history.changes.items()
                          for line in lines.items()}
                history.insert_release(version, expected[version], successor)
                for key, since, statement in before:
                    self.assertEqual(history.changes[key][since], statement)
            for version, statements in expected.items():
                self.assertEqual(history.get_statements(version), statements)


if __name__ == "__main__":
    unittest.main()
