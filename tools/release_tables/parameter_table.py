"""Parses param_info.in, the table from which HTCondor's build generates its defaults.

An entry is `[NAME]` followed by properties, each either `key = value` or `key : TAG`, lines of
text, and TAG alone on a line. An entry named `$CATEGORY.Name` is a template.
"""
import re
from collections.abc import Iterator

from .snapshot import BUILD_DEPENDENT, InputError, Snapshot, Version, format_default

TOKEN = re.compile(r"""
      \s+ | \#[^\n]*
    | \[ (?P<name> [$\w.]+ ) \]
    | (?P<key> [\w-]+ ) \s*
      (?: =\ * (?P<value> [^\n]* )
        | :\ * (?P<tag> [@\w]+ ) \ *\n (?P<block> .*? ) \n (?P=tag) $ )
""", re.VERBOSE | re.DOTALL | re.MULTILINE)

# HTCondor sets these from the host or the process, whatever the table says.
DETECTED = frozenset("""
    ARCH CONDORISADMIN CONDOR_VERSION CONFIG_ROOT DETECTED_CORES DETECTED_CPUS DETECTED_MEMORY
    DETECTED_PHYSICAL_CPUS FULL_HOSTNAME HOSTNAME IP_ADDRESS IP_ADDRESS_IS_IPV6 IPV4_ADDRESS
    IPV6_ADDRESS LOCALNAME SUBSYSTEM TILDE USERNAME
""".split())

Properties = dict[str, str]


def scan_tokens(text: str, location: str) -> Iterator[re.Match[str]]:
    """Yields the entry names and properties of `text`. `location` prefixes error messages."""
    offset, has_entry = 0, False
    while offset < len(text):
        token = TOKEN.match(text, offset)
        if not token or (token["key"] and not has_entry):
            line_number = text.count("\n", 0, offset) + 1
            raise InputError(f"{location}:{line_number}: expected `[NAME]`, or after it "
                             "`key = value` or a terminated `key : TAG` block")
        if token["name"] or token["key"]:
            has_entry = True
            yield token
        offset = token.end()


def parse_entries(text: str, location: str) -> dict[str, Properties]:
    """Returns the properties of each entry. A repeated entry or property replaces the first."""
    entries: dict[str, Properties] = {}
    properties: Properties = {}
    for token in scan_tokens(text.removeprefix("\ufeff").replace("\r\n", "\n"), location):
        if token["name"]:
            properties = entries[token["name"]] = {}
        else:
            properties[token["key"]] = token["block"] if token["tag"] else token["value"]
    return entries


def has_empty_default(properties: Properties) -> bool:
    """An empty `default=` means no default, unless the entry has a variant for Windows."""
    return "win32_default" in properties or properties.get("type", "").lower() == "path"


def is_prefix_reachable(prefix: str, prefixes: list[str]) -> bool:
    """HTCondor sorts its `prefixes` in lower case but bisects them in upper case, where `_` sorts
    after the letters. It therefore misses some, such as AP_SOUTHEAST_1 beside AP_SOUTH_1."""
    while prefixes:
        middle = (len(prefixes) - 1) // 2
        if prefixes[middle] == prefix:
            return True
        is_before = prefix < prefixes[middle]
        prefixes = prefixes[:middle] if is_before else prefixes[middle + 1:]
    return False


def parse_parameter_table(text: str, version: Version, location: str) -> Snapshot:
    """Returns the defaults and templates that `text` gives a Linux build of `version`."""
    snapshot = Snapshot(version)
    entries = parse_entries(text, location)
    prefixes = sorted({name.split(".")[0].upper() for name in entries
                       if "." in name and not name.startswith("$")}, key=str.lower)
    for name, properties in entries.items():
        default = properties.get("default", "")
        name = re.sub(r"^[^.]+\.", lambda prefix: prefix[0].upper(), name)
        if name.startswith("$"):
            category, _, template = name[1:].partition(".")
            snapshot.templates[f"{category}:{template}"] = default
        elif name.upper() in DETECTED or (
                "." in name and not is_prefix_reachable(name.split(".")[0], prefixes)):
            continue
        elif "macro" in properties or BUILD_DEPENDENT.fullmatch(name):
            snapshot.defaults[name] = f"build {name}"
        elif default or has_empty_default(properties):
            snapshot.defaults[name] = format_default(name, default)
    if not snapshot.defaults:
        raise InputError(f"{location}: the parameter table has no defaults")
    return snapshot
