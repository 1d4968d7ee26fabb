"""Seeded random base trees, the sources of a drop-in for each, and a later edit of the base."""
import re
from dataclasses import dataclass

from config_generator import NAMES, Generator

FLAGS = ["FLAG_1", "FLAG_2"]
PROBE_COUNT = 4
PROBES = [f"PROBE_{index}" for index in range(PROBE_COUNT)]
EARLY_FILE = "config.d/10-early"
LATE_FILE = "config.d/90-late"
SOURCE_FILE = "site/a.conf"
BRANCH_LINE = re.compile(r"^\s*(if|elif|else)\b(?!=).*\n", re.MULTILINE)
SIMPLE_ASSIGNMENT = re.compile(r"^(\s*(?:\w+\.)?([A-F])\s*=)[^\\\n]*$", re.MULTILINE)


@dataclass(frozen=True)
class DropInCase:
    files: dict[str, str]  # the base tree and SOURCE_FILE
    output: str  # the path at which the base tree reads the drop-in
    edited_files: dict[str, str]  # the base files that change after the compile


class DropInGenerator(Generator):
    """Adds boolean macros, so that conditions depend on values from other files."""

    def generate_assignment(self) -> list[str]:
        if self.rng.random() >= 0.15:
            return super().generate_assignment()
        name, value = self.rng.choice([
            ("FLAG_1", "$(FLAG_2)"), ("FLAG_1", "$(FLAG_2:true)"), ("FLAG_1", "$(IsStartd)"),
            ("FLAG_1", "false"), ("FLAG_2", "true"), ("FLAG_2", "false"), ("FLAG_2", "")])
        return [f"{name} = {value}"]

    def generate_condition(self) -> str:
        if self.rng.random() < 0.25:
            return f"$({self.rng.choice(FLAGS)})"
        return super().generate_condition()

    def generate_probe(self, probe: str) -> str:
        """Statements that record in `probe` what a macro is while the file is being read."""
        name = self.rng.choice(NAMES)
        return self.rng.choice([
            f"if defined {self.rng.choice(NAMES + FLAGS)}\n{probe} = defined\nendif\n",
            f"if $({self.rng.choice(FLAGS)})\n{probe} = true\nendif\n",
            f"{probe} = <$({name})>\n{probe} = $F({probe})\n",
            f"{probe} = <$({name}:empty)>\n"])

    def edit_values(self, text: str) -> str:
        """Returns `text` with new values in about half of its one-line assignments."""
        return SIMPLE_ASSIGNMENT.sub(
            lambda match: self.rng.choice([match[0], match[1] + self.generate_value(match[2])]),
            text)


def trace_branches(text: str) -> str:
    """Makes each branch in `text` append its offset to the macro TRACE."""
    return BRANCH_LINE.sub(lambda match: f"{match[0]}TRACE = $(TRACE) {match.start()}\n", text)


def generate_drop_in(seed: int) -> DropInCase:
    generator = DropInGenerator(seed)
    rng = generator.rng
    sources = trace_branches(generator.generate_text(0))
    root = "two.IN_USE = 1\nLOCAL_CONFIG_DIR = config.d\nLOCAL_CONFIG_FILE = local.conf\n"
    probes = [generator.generate_probe(probe) for probe in PROBES]
    base = {"condor_config": root + generator.generate_text(2),
            EARLY_FILE: generator.generate_text(rng.randrange(2)),
            LATE_FILE: "".join(probes[:2]) + generator.generate_text(1) + probes[2],
            "local.conf": probes[3] + generator.generate_text(2)}
    output = "config.d/50-site"
    layout = rng.random()
    if layout < 0.08:
        output = "drop-in.conf"
        base["condor_config"] += f"LOCAL_CONFIG_FILE = {output} local.conf\n"
    elif layout < 0.16:
        output = "drop-in.conf"
        base[rng.choice(["condor_config", EARLY_FILE, LATE_FILE])] += f"include : {output}\n"
    elif layout < 0.22:
        base["local.conf"] += "LOCAL_CONFIG_DIR = config.d, more.d\n"
    elif layout < 0.28:
        sources += f"LOCAL_CONFIG_DIR = {rng.choice(['', '$(LOCAL_CONFIG_DIR), '])}more.d\n"
    base["more.d/10-more"] = generator.generate_text(2)
    edited = {name: generator.edit_values(text) for name, text in base.items()}
    added_name = rng.choice(NAMES)
    edited[EARLY_FILE] += f"{added_name} = {generator.generate_value(added_name)}\n"
    return DropInCase({**generator.files, **base, SOURCE_FILE: sources}, output, edited)
