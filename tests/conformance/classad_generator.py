"""Seeded random ClassAd expressions, well formed and not."""
import random

INTEGERS = """0 1 2 3 5 7 10 -1 -2 -8 31 63 64 65 100 512 4096 86400 1700000000 2147483647
    4294967297 -2147483649 9007199254740993 9223372036854775807 -9223372036854775808""".split()
REALS = "0.0 -0.0 0.5 1.0 1.5 2.5 -2.5 .25 1e3 1e-9 7.9 -7.9 1e18 1e308 1e999 -1e999".split()
ODD_LITERALS = """-010 -0x1F 1e+2 00.5 99999999999999999999 TRUE
    Undefined 'a' 'no-name' real("NaN") absTime("2021-03-14T15:09:26+01:00") absTime("20210314")
    relTime("1+02:03:04") relTime("90")""".split()
# Kept out of conditionals: HTCondor reads `a ? BAD : c` as `a ?: c`, and macroc rejects it.
BAD_LITERALS = '010 -09 0x1F 5. 1e 4K 2.5m 9B 4KB absTime("x") relTime("x")'.split()
WORDS = ["", " ", "a", "A", "b", "ab", "a b", "abc", "Node7", "true", "FALSE", "5", "-3.9", "1e3",
         " 42", "7x", "2K", "0x10", "nan", "é", "it's", 'q\\"q', "a\\b", "a\tb", "u@d", "@", "1+2"]
ITEMS = ["a", "A", "b", "ab", "", " ", "1", "2", "-4", "2.5", "1e2", "x y"]
SEPARATORS = ["", ",", " ", ":", ", ", ":;", ": ", "a"]
PATTERNS = ["", "a", "^a", "b$", "A", ".", "a*", "a+", "(a)(b)?", "(a)|(b)", "[0-9]+", "\\s+", "(",
            "a b", "\\b", "^", "(?i)n"]
SETTINGS = ["A=1", "b=2", "A=", "C='x y'", "=", "x", "''", "'"]
OPTIONS = ["", "i", "I", "g", "f", "fg", "x", "ms", "q"]
COMPARISONS = "< <= == != >= > is isnt".split()
BINARY = COMPARISONS + "+ - * / % && || & | ^ << >>> =?= =!= ?:".split() + ["? :", "?\t :"]
NAMES = ["a", "b", "c", "Missing"]
TOKENS = BINARY + INTEGERS[:4] + NAMES + list("()[]{},;.?:=!~") + ['"s"', "size(", "/*", "*/", "//"]

# The kinds of argument that each deterministic function expects; capitals are optional ones.
SIGNATURES = {
    "v": "bool int real string toLower toUpper size eval debug isAbsTime isBoolean isClassAd "
         "isError isInteger isList isReal isRelTime isString isUndefined",
    "n": "ceil ceiling floor round interval",
    "nn": "pow",
    "nq": "quantize",
    "vvv": "ifThenElse",
    "vVVV": "strcat join",
    "dl": "join",
    "vv": "strcmp stricmp",
    "siI": "substr",
    "s": "splitUserName splitSlotName",
    "tD": "split stringListSize stringListSum stringListAvg stringListMin stringListMax",
    "wtD": "stringListMember stringListIMember",
    "ttD": "stringListSubsetMatch stringListISubsetMatch stringListsIntersect",
    "ptDO": "stringList_regexpMember",
    "psO": "regexp",
    "plO": "regexpMember",
    "psrO": "regexps replace replaceAll",
    "vl": "member identicalMember",
    "l": "sum avg min max",
    "q": "sum avg min max",
    "clv": "anyCompare allCompare",
    "vz": "evalInEachContext countMatches",
    "xx": "versioncmp versionEQ versionGE versionGT versionLE versionLT",
    "xxx": "version_in_range",
    "eI": "argsToList",
    "lI": "listToArgs",
    "e": "envV1ToV2",
    "eEE": "mergeEnvironment",
    "m": "getYear getMonth getDayOfYear getDayOfMonth getDayOfWeek getDays getHours getMinutes "
         "getSeconds string int real bool",
    "mF": "formatTime",
    "a": "unparse unresolved",
}
FUNCTIONS = [(name, kinds) for kinds, names in SIGNATURES.items() for name in names.split()]


class Generator:
    """Omits values that macroc prints differently from an old release. Up to 23.0 that is a
    record of several fields (in hash order there) and the identity of two lists; up to 10.1 also
    an environment (in hash order) and eval() of a list (freed before it is printed)."""

    def __init__(self, seed: int, release: tuple[int, ...]) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.old = release < (23, 1)
        omitted = ["envV1ToV2", "mergeEnvironment", "eval"] if release < (10, 2) else []
        self.functions = [function for function in FUNCTIONS if function[0] not in omitted]
        self.names = NAMES
        self.allows_cycles = release >= (25, 13)  # earlier releases take exponential time on them

    def draw_boolean(self, probability: float) -> bool:
        return self.random.random() < probability

    def join_random_choices(self, choices: list[str], max_count: int, separator: list[str]) -> str:
        count = self.random.randint(0, max_count)
        return "".join(
            (self.pick(separator) if i else "") + self.pick(choices) for i in range(count))

    def generate_string(self, choices: list[str], max_count: int = 0, separator: str = "") -> str:
        text = self.join_random_choices(choices, max_count,
                                        separator.split("|")) if max_count else self.pick(choices)
        return f'"{text}"'

    def generate_leaf(self) -> str:
        if self.draw_boolean(0.25):
            return self.generate_string(WORDS)
        if self.draw_boolean(0.03):
            return self.pick(ODD_LITERALS)
        return self.pick(self.pick([INTEGERS, INTEGERS[:8], REALS, self.names,
                                    ["true", "false", "undefined", "error"]]))

    def generate_time(self) -> str:
        if self.draw_boolean(0.5):
            return f"relTime({self.pick(INTEGERS[:18] + ['2.5', '-90061', '-0.5'])})"
        return f"absTime({self.pick(INTEGERS[:19])}, {self.pick(['0', '3600', '-19800'])})"

    def generate_list(self, choices: list[str]) -> str:
        return "{" + self.join_random_choices(choices, 4, [", "]) + "}"

    def generate_field(self, name: str, depth: int) -> str:
        """Refers only to later names, unless the release detects cycles."""
        outer = self.names
        if not (self.allows_cycles and self.draw_boolean(0.3)):
            self.names = [other for other in outer if other in NAMES[NAMES.index(name) + 1:]]
        text = self.generate_expression(depth)
        self.names = outer
        return f"{name} = {text}"

    def generate_record(self, depth: int) -> str:
        count = self.random.randint(0, 1 if self.old else 3)
        return "[" + "; ".join(self.generate_field(self.pick("abc"), depth)
                               for _ in range(count)) + "]"

    def generate_argument(self, kind: str, depth: int) -> str:
        if kind == "v" or self.draw_boolean(0.15):
            return self.generate_expression(depth)
        return {
            "a": lambda: self.pick(self.names),
            "c": lambda: self.generate_string(COMPARISONS),
            "d": lambda: self.generate_string(SEPARATORS),
            "e": lambda: self.generate_string(SETTINGS, 3, " |;"),
            "f": lambda: self.generate_string(["%Y-%m-%d", "%H:%M:%S", "%a %j", "%%", "x"]),
            "i": lambda: self.pick(INTEGERS[:10]),
            "l": lambda: self.generate_list([self.generate_expression(depth) for _ in range(3)]),
            "m": self.generate_time,
            "n": lambda: self.pick(INTEGERS + REALS),
            "o": lambda: self.generate_string(OPTIONS),
            "p": lambda: self.generate_string(PATTERNS),
            "q": lambda: self.pick([
                self.generate_list(INTEGERS + REALS + ["true", "undefined"]),
                self.pick(INTEGERS + REALS)]),
            "r": lambda: self.generate_string(["x", "\\0", "\\1", "\\2", "-", "\\y"], 3),
            "s": lambda: self.generate_string(WORDS, 2),
            "t": lambda: self.generate_string(ITEMS, 4, ",|, | |:|;|\t"),
            "w": lambda: self.generate_string(ITEMS),
            "x": lambda: self.generate_string(["0", "00", "1", "9", "10", "a", "23"], 4, ".|"),
            "z": lambda: self.generate_list([self.generate_record(depth)
                                             for _ in range(3)] + [self.generate_leaf()]),
        }[kind]()

    def generate_call(self, depth: int) -> str:
        name, kinds = self.pick(self.functions)
        required = sum(kind.islower() for kind in kinds)
        kinds = kinds[:self.random.randint(required, len(kinds))].lower()
        if self.draw_boolean(0.04):
            kinds = kinds[:-1] if len(kinds) > 1 and self.draw_boolean(0.5) else kinds + "v"
        if self.draw_boolean(0.1):
            name = self.pick([name.lower(), name.upper()])
        return f"{name}({', '.join(self.generate_argument(kind, depth) for kind in kinds)})"

    def generate_expression(self, depth: int) -> str:
        if depth == 0 or self.draw_boolean(0.1):
            return self.generate_time() if self.draw_boolean(0.05) else self.generate_leaf()

        def generate_operand() -> str:
            return self.generate_expression(self.random.randrange(depth))

        def generate_binary() -> str:
            operator = self.pick(BINARY)
            space = " " if operator.isalpha() else self.pick([" ", " ", ""])
            identity = operator in ("is", "isnt", "=?=", "=!=")
            right = self.generate_leaf() if self.old and identity else generate_operand()
            return space.join([generate_operand(), operator, right])

        if self.draw_boolean(0.45):
            return self.generate_call(self.random.randrange(depth))
        return self.pick([
            generate_binary, generate_binary, generate_binary, generate_binary,
            lambda: f"({generate_binary()})",
            # HTCondor shifts a negative number one bit at a time, so keep the count small.
            lambda: f"({generate_operand()} >> {self.pick(INTEGERS[:15] + REALS[:3])})",
            lambda: self.pick("+-!~") + generate_operand(),
            lambda: f"{generate_operand()} ? {generate_operand()} : {generate_operand()}",
            lambda: self.generate_argument("l", depth - 1),
            lambda: f"{self.generate_argument('l', depth - 1)}[{self.generate_argument('i', 0)}]",
            lambda: self.generate_record(depth - 1),
            lambda: f"{self.generate_record(depth - 1)}.{self.pick(self.names)}",
            lambda: f"{self.generate_record(depth - 1)}[{self.generate_string(self.names)}]",
            lambda: f"{self.generate_argument('z', 0)}.{self.pick(self.names)}",
            lambda: f"{self.pick(['MY', 'TARGET', 'my', ''])}.{self.pick(self.names)}",
            lambda: (f"splitTime({self.generate_time()})."
                     f"{self.pick(['Hours', 'Seconds', 'Days', 'Year'])}"),
        ])()

    def generate_context_call(self) -> str:
        """Returns a record that calls countMatches or evalInEachContext, whose lookup of the
        first argument changes the scope of the list and of the operands after the call."""
        items = ", ".join(f"[{self.pick('abc')} = {self.pick(INTEGERS[:4])}]" for _ in range(2))
        first = self.pick([*NAMES, "MY.a", "TARGET.a", "inner.b", "a + 0", "b > 0", "(c)"])
        second = self.pick(["items", "items", "MY.items", f"{{{items}}}", "inner.items"])
        call = f"{self.pick(['countMatches', 'evalInEachContext'])}({first}, {second})"
        result = self.pick([call, call, f"strcat({call}, c)", f"size({{{call}}}) + c",
                            f"(isError({call}) ? 0 : c)"])
        inner = f"[b = {self.pick(['c', '7', 'a > 0'])}; c = 20; items = {{[c = 1]}}]"
        fields = [f"{self.pick('ab')} = {self.pick(['c', '1', 'c > 1'])}", "c = 10",
                  f"items = {{{items}}}", f"inner = {inner}"]
        kept = "; ".join(field for field in fields if self.draw_boolean(0.8))
        return self.pick([f"[{kept}; r = {result}].r", f"[{kept}; n = [c = 30; r = {result}]].n.r"])

    def generate_long_chain(self) -> str:
        """Returns operators that nest about as deep as the limit of 400."""
        return self.pick([" + ", " && ", " < "]).join(["1"] * self.random.randint(397, 404))

    def generate_case(self) -> str:
        if self.draw_boolean(0.03):
            return self.generate_context_call()
        if self.draw_boolean(0.002):
            return self.generate_long_chain()
        if self.draw_boolean(0.02):
            return f"{self.generate_leaf()} {self.pick('+-*<')} {self.pick(BAD_LITERALS)}"
        if self.draw_boolean(0.08):
            return "{" + self.join_random_choices(TOKENS, 6, [" ", ""]) + "}"
        if self.draw_boolean(0.1):
            return (f"[{self.generate_field('a', 1)}; {self.generate_field('b', 0)}; "
                    f"r = {self.generate_expression(2)}].r")
        return self.generate_expression(self.random.randint(1, 4))
