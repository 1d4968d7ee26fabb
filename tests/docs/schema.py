#!/usr/bin/env python3
"""Validates project files against `macroc init --schema` with the jsonschema package, and checks
that the schema and macroc accept the same files. Usage: schema.py MACROC"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema
import yaml

VALID = [
    "",
    "{version: 1, inputs: site, release: 24.0, strict: yes, severity: {overridden: off}}",
    "{facts: node.yaml, rules: [a, b], diff: {exit-code: true}, compile: {output: out}}",
    "{facts: {format: json}, diff: true, map: [/etc/condor=.], fact: {A: 1, B: }}",
    "roles: {a.b-c: {inputs: [x, y], hosts: 'n[1-3]*', groups: [g], fragment: true}}",
]
INVALID = [
    "[inputs]", "input: site", "version: 2", "strict: maybe", "output: [a, b]", "inputs: {a: b}",
    "inputs: ''", "allow-commands: true", "lint: {probe: gpu}", "fact: {A: [1]}", "roles: {}",
    "roles: [a]", "roles: {a: b}", "roles: {a/b: {inputs: x}}",
    "roles: {a: {inputs: x, output: y}}",
    "roles: {a: {inputs: x, hosts: {b: c}}}",
]


def run_macroc(macroc: Path, directory: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([macroc, *arguments], cwd=directory, capture_output=True, text=True,
                          check=False)


def is_accepted(macroc: Path, text: str) -> bool:
    """Returns whether macroc reports no error located in a project file with this `text`."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "macroc.yaml").write_text(text)
        return "macroc.yaml:" not in run_macroc(macroc, Path(directory), "rules").stderr


def main() -> int:
    macroc = Path(sys.argv[1]).resolve()
    schema = json.loads(run_macroc(macroc, Path(), "init", "--schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    samples = [path.read_text() for top in ("samples", "tests")
               for path in Path(top).rglob("macroc.yaml")]
    written = run_macroc(macroc, Path("samples"), "init", "-o", "-").stdout
    if not samples or "roles:" not in written:
        sys.exit("found no sample, or `macroc init` wrote no roles")
    cases = dict.fromkeys([*samples, written, *VALID], True) | dict.fromkeys(INVALID, False)
    failure_count = 0
    for text, expected in cases.items():
        actual = (validator.is_valid(yaml.safe_load(text)), is_accepted(macroc, text))
        if actual != (expected, expected):
            failure_count += 1
            print(f"expected {expected}, but (schema, macroc) is {actual} for: {text}")
    print(f"{len(cases) - failure_count} of {len(cases)} project files agree with the schema")
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
