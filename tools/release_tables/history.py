"""The files of stdlib/releases, whose format stdlib/README.md describes."""
from collections.abc import Iterator
from pathlib import Path

from .snapshot import InputError, Snapshot, Version, compute_digest, parse_version


def read_lines(path: Path) -> Iterator[tuple[Version, str]]:
    """Yields the release and the remaining text of each line that is not a comment."""
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    for line_number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            release, *remainder = line.strip().split(maxsplit=1)
            try:
                yield parse_version(release), "".join(remainder)
            except InputError as error:
                raise InputError(f"{path}:{line_number}: {error}") from error


def write_lines(path: Path, header: str, lines: list[tuple[Version, str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    body = "".join(f"{str(version):8} {text}\n" for version, text in lines)
    path.write_text(f"# {header} See stdlib/README.md.\n{body}", encoding="utf-8")


class History:
    """For each name, statements that apply from their release until that name's next one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.changes: dict[str, dict[Version, str]] = {}  # by name in upper case
        for version, statement in read_lines(path):
            if len(statement.split()) < 2:
                raise InputError(f"{path}: expected a keyword and a name after {version}")
            self.changes.setdefault(statement.split()[1].upper(), {})[version] = statement

    def get_statements(self, version: Version) -> dict[str, str]:
        """Returns the statement of each name that exists in `version`, by name in upper case."""
        statements = {}
        for key, changes in self.changes.items():
            since = max((release for release in changes if release <= version), default=None)
            if since and not changes[since].startswith("without "):
                statements[key] = changes[since]
        return statements

    def set_statements(self, version: Version, statements: dict[str, str]) -> None:
        """Adds the lines that make get_statements(version) return `statements`."""
        current = self.get_statements(version)
        for key in current.keys() | statements.keys():
            if current.get(key) != statements.get(key):
                self.changes.setdefault(key, {})[version] = (
                    statements.get(key) or f"without {current[key].split()[1]}")

    def insert_release(self, version: Version, statements: dict[str, str],
                       successor: Version | None) -> None:
        """Records `version`, and preserves `successor`, the next known release after it."""
        preserved = self.get_statements(successor) if successor else {}
        self.set_statements(version, statements)
        if successor:
            self.set_statements(successor, preserved)

    def write(self) -> None:
        write_lines(self.path, "A line applies from its release until the next line for that name.",
                    [change for _, changes in sorted(self.changes.items())
                     for change in sorted(changes.items())])


class ReleaseStore:
    """The release list, the defaults and the template revisions of one stdlib directory."""

    def __init__(self, stdlib: Path) -> None:
        self.stdlib = stdlib
        self.versions_path = stdlib / "releases/versions.txt"
        self.origins = dict(read_lines(self.versions_path))
        self.defaults = History(stdlib / "releases/defaults.txt")
        self.templates = History(stdlib / "releases/templates.txt")

    def format_template(self, name: str, text: str, version: Version) -> str:
        """Returns the statement for this revision of `name`. A new revision gets a new file."""
        digest = compute_digest(text)
        revisions = [statement.split() for statement in
                     self.templates.changes.get(name.upper(), {}).values()]
        files = {words[2]: words[3] for words in revisions if len(words) == 4}
        new_file = f"{name.replace(':', '/')}{f'@{version}' if files else ''}.conf"
        return f"template {name} {digest} {files.get(digest, new_file)}"

    def format_snapshot(self, snapshot: Snapshot) -> list[tuple[History, dict[str, str]]]:
        """Pairs each history with the statements that it needs for `snapshot`."""
        return [(self.defaults, {name.upper(): text for name, text in snapshot.defaults.items()}),
                (self.templates, {name.upper(): self.format_template(name, text, snapshot.version)
                                  for name, text in snapshot.templates.items()})]

    def add_release(self, snapshot: Snapshot, origin: str) -> None:
        successor = min((known for known in self.origins if known > snapshot.version), default=None)
        for history, statements in self.format_snapshot(snapshot):
            history.insert_release(snapshot.version, statements, successor)
        self.origins[snapshot.version] = origin

    def find_differences(self, snapshot: Snapshot) -> Iterator[str]:
        """Yields a message for each name on which `snapshot` and the stored release disagree."""
        for history, actual in self.format_snapshot(snapshot):
            stored = history.get_statements(snapshot.version)
            for key in sorted(stored.keys() | actual.keys()):
                if stored.get(key) != actual.get(key):
                    yield (f"{snapshot.version}: {key}: stored `{stored.get(key, 'nothing')}`, "
                           f"but HTCondor has `{actual.get(key, 'nothing')}`")

    def get_template_path(self, statement: str) -> Path:
        return self.stdlib / "templates" / statement.split()[-1]

    def find_missing_templates(self) -> list[Path]:
        return sorted({path for changes in self.templates.changes.values()
                       for statement in changes.values() if statement.startswith("template ")
                       and not (path := self.get_template_path(statement)).is_file()})

    def write(self) -> None:
        write_lines(self.versions_path, "The built-in releases, and the source of each.",
                    sorted(self.origins.items()))
        self.defaults.write()
        self.templates.write()
