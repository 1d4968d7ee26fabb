"""Prints every diagnostic id that the C sources under a directory can pass as Finding.rule.

An id reaches a finding through a parameter, member or variable named `rule`. An expression for
one that is not a literal, a RULE_ constant or another `rule` is printed as it is, so that the
caller rejects it.
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\'(?:[^\'\\]|\\.)*\'|/\*.*?\*/|[(){},;]', re.DOTALL)
DECLARATION = re.compile(r"(\w+)\(([^()]*)const char \*rule[,)]")
FORWARDED_ID = re.compile(r"\b(RULE_[A-Z_]+|rule|rule_get_name)\b")


def split_arguments(text: str, start: int) -> Iterator[str]:
    """Yields the comma-separated expressions from `start` to the end of the list or statement."""
    depth = 0
    for token in TOKEN.finditer(text, start):
        if depth == 0 and token[0] in (",", ")", "}", ";"):
            yield text[start:token.start()]
            start = token.end()
            if token[0] != ",":
                return
        else:
            depth += (token[0] in ("(", "{")) - (token[0] in (")", "}"))


def find_id_expressions(text: str, declarations: set[tuple[str, str]]) -> Iterator[str]:
    """Yields each expression in `text` that defines, assigns or passes an id.

    `declarations` has the matches of DECLARATION in the headers.
    """
    yield from re.findall(r'#define RULE_\w+ (".*")', text)
    for match in re.finditer(r"(?:const char \*|\.|->)rule = ", text):
        yield next(split_arguments(text, match.end()))
    for name, preceding_parameters in declarations | set(DECLARATION.findall(text)):
        index = preceding_parameters.count(",")
        for match in re.finditer(rf"\b{name}\(", text):
            yield from list(split_arguments(text, match.end()))[index:index + 1]


def read_without_comments(path: Path) -> str:
    """Returns the C source at `path` with its comments removed."""
    return TOKEN.sub(lambda token: "" if token[0][0] == "/" else token[0], path.read_text("utf-8"))


def list_ids(directory: Path) -> set[str]:
    """Returns the literal ids under `directory`, and the expressions that cannot be resolved."""
    headers = "\n".join(map(read_without_comments, directory.rglob("*.h")))
    declarations = set(DECLARATION.findall(headers))
    ids: set[str] = set()
    for path in directory.rglob("*.[ch]"):
        for expression in find_id_expressions(read_without_comments(path), declarations):
            literals = re.findall(r'"([^"]*)"', expression)
            ids.update(literals)
            if not literals and not FORWARDED_ID.search(expression):
                ids.add(" ".join(expression.split()))
    return ids


if __name__ == "__main__":
    print(*sorted(list_ids(Path(sys.argv[1]))), sep="\n")
