"""The defaults and templates of one release, and the statements that describe them."""
import hashlib
import re
from dataclasses import dataclass, field
from typing import NamedTuple

ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}

# Defaults that the compiler's options or the packager decide.
BUILD_DEPENDENT = re.compile(
    r"CONDOR_BUILD_PLATFORM|PYTHON3_\w+|HAVE_EXT_\w+|SEC_DEFAULT_AUTHENTICATION_METHODS")


class InputError(Exception):
    """Invalid input. The message names the file and line where they are known."""


class Version(NamedTuple):
    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


def parse_version(text: str) -> Version:
    if not re.fullmatch(r"\d+\.\d+\.\d+", text):
        raise InputError(f"invalid release `{text}`: expected X.Y.Z")
    return Version(*map(int, text.split(".")))


@dataclass
class Snapshot:
    version: Version
    # Maps a name to its `default` or `build` statement, in the syntax of a release file.
    defaults: dict[str, str] = field(default_factory=dict)
    # Maps CATEGORY:Name to HTCondor's text, which is never stored in stdlib/.
    templates: dict[str, str] = field(default_factory=dict)


def format_default(name: str, text: str) -> str:
    """Returns the statement that gives `name` the default `text`."""
    if text == text.strip() and "\n" not in text:
        return f"default {name} = {text}".rstrip()
    return f'default {name} "{text.translate(str.maketrans(ESCAPES))}"'


def get_code_lines(template_text: str) -> list[str]:
    """Returns the trimmed lines of `template_text` that are neither empty nor comments."""
    lines = (line.strip() for line in template_text.split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def compute_digest(template_text: str) -> str:
    """Identifies a revision of a template. Indentation and comments do not contribute."""
    return hashlib.sha256("\n".join(get_code_lines(template_text)).encode()).hexdigest()[:8]


def format_release_file(snapshot: Snapshot) -> str:
    """Returns `snapshot` in the format that `macroc --release FILE` reads."""
    lines = ["macroc-release 1", f"version {snapshot.version}", *snapshot.defaults.values()]
    for name, text in snapshot.templates.items():
        lines += [f"template {name}", *(f"| {line}" for line in text.split("\n"))]
    return "\n".join([*lines, "end", ""])
