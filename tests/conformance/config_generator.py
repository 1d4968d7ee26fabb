"""Seeded random configurations: references, defaults, prefixes, conditionals, odd whitespace."""
import random

NAMES = ["A", "B", "C", "D", "E", "F", "K_1", "K_x"]
KNOBS = ["UPDATE_INTERVAL", "PID_SNAPSHOT_INTERVAL", "DAEMON_LIST", "SPOOL", "START", "UID_DOMAIN",
         "JOB_TRANSFORM_NAMES", "NETWORK_HOSTNAME"]
PREFIXES = ["STARTD", "SCHEDD", "MASTER", "two"]
READERS = [("TOOL", None), ("STARTD", None), ("SCHEDD", None), ("MASTER", None), ("SCHEDD", "two"),
           ("STARTD", "two"), ("COLLECTOR", None)]
BUILT_IN = ["MINUTE", "IsStartd", "IsSchedd", "SUBSYSTEM", "LOCALNAME", "DETECTED_CPUS", "HOSTNAME",
            "COLLECTOR_PORT", "DOLLAR", "U", "V"]
WORDS = ["1", "2", "0", "x", "true", "False", "a b", "p/q.r", "/u/v.w.z", "3+4", "-1", "a,b,c", "A",
         "B", '"s"', "#", "é", "1.5"]
ODD = ["$", "$$", "(", ")", "$(", "$$(B)", "$INT", ":", "\\", "@", "$()", "=", "$x", "\t", "(B)"]
APPENDS = ["+=", "+=", "+=", "+,=", "+,=", "+&&=", "+||=", "+;=", "+|=", "+*=", "+,,=", "x +="]
SPACES = ["", "", " ", " ", " ", "  ", "\t"]
TEMPLATES = ["ROLE : Execute", "role:submit", "FEATURE : PartitionableSlot(2, {})",
             "POLICY : LIMIT_JOB_RUNTIMES({})", "POLICY : PREEMPT_IF(A)"]


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.oddness = self.rng.choice([0, 0, 0.05, 0.25])
        self.files: dict[str, str] = {}

    def randomize_case(self, name: str) -> str:
        return name.lower() if self.rng.random() < 0.1 else name

    def choose_referenced_name(self, knob_name: str) -> str:
        """Usually returns a name that sorts after `knob_name`, so that cycles are rare."""
        rng = self.rng
        later = NAMES[NAMES.index(knob_name) + 1:] if knob_name in NAMES else NAMES
        roll = rng.random()
        if roll < 0.6 and later:
            name = rng.choice(later)
            return f"{rng.choice(PREFIXES)}.{name}" if rng.random() < 0.08 else self.randomize_case(
                name)
        if roll < 0.62:
            return rng.choice(NAMES + KNOBS)
        return rng.choice(BUILT_IN)

    def generate_call(self, knob_name: str) -> str:
        name = self.choose_referenced_name(knob_name)
        return self.rng.choice([
            f"$Fn({name})", f"$Fpb({name})", f"$Fqx({name})", f"$Fqdn({name})",
            f"$Fpx({name})", f"$Fd({name})", f"$STRING({name})",
            f"$EVAL({name})", f"$SUBSTR({name},1)", f"$SUBSTR({name},-2,1)", f"$BASENAME({name})",
            f"$DIRNAME({name})", "$INT(MINUTE,%03d)", "$REAL(7/2.0)", "$CHOICE(IsStartd,m,n)",
            "$CHOICE(1,p,,q)", "$CHOICE(2, p, , q,)", "$CHOICE(1,CHOICES)",
            "$INT(IsSchedd)", "$ENV(SITE)", "$ENV(NONE:e)", f"$STRING({name},<%3s>)"])

    def generate_fragment(self, knob_name: str, depth: int = 0) -> str:
        rng = self.rng
        if rng.random() < self.oddness:
            return rng.choice(ODD)
        roll = rng.random()
        if roll < 0.35 or depth > 2:
            return rng.choice(WORDS)
        if roll < 0.62:
            return f"$({self.choose_referenced_name(knob_name)})"
        if roll < 0.74:
            return (f"$({self.choose_referenced_name(knob_name)}:"
                    f"{self.generate_fragment(knob_name, depth + 1)})")
        if roll < 0.86 and not depth:
            return rng.choice([f"$({self.randomize_case(knob_name)})"] * 4 +
                              [f"$({knob_name}:d)", f"$Fnx({knob_name})"])
        if roll < 0.9 and not knob_name.startswith("K_"):
            return f"$(K_{self.generate_fragment(knob_name, depth + 1)})"
        return self.generate_call(knob_name)

    def generate_value(self, knob_name: str) -> str:
        count = self.rng.choice([0, 1, 1, 1, 2, 2, 3, 4])
        return "".join(
            self.generate_fragment(knob_name) + self.rng.choice(SPACES) for _ in range(count))

    def generate_assignment(self) -> list[str]:
        rng = self.rng
        knob_name = rng.choice(NAMES if rng.random() < 0.85 else KNOBS)
        name = f"{rng.choice(PREFIXES)}.{knob_name}" if rng.random() < 0.2 else knob_name
        value = self.generate_value(knob_name)
        if knob_name == "NETWORK_HOSTNAME":
            value = rng.choice(["n1.example.org", "n2.example.org"])
        head = f"{self.randomize_case(name)}{rng.choice(SPACES)}={rng.choice(SPACES)}"
        if rng.random() < 0.2 and knob_name != "NETWORK_HOSTNAME":
            operator = rng.choice(["+ =", "+-=", "+&|="] if rng.random() < 0.02 else APPENDS)
            head = f"{self.randomize_case(name)} {operator}{rng.choice(SPACES)}"
        roll = rng.random()
        if roll < 0.07 and knob_name in NAMES:
            return [f"{name} @=end", value, "# gone", self.generate_value(knob_name), "x", "@end"]
        if roll < 0.14 and knob_name in NAMES:
            return [
                f"{head}{value}\\", *rng.choice([[], ["# off \\"]]),
                self.generate_value(knob_name)]
        return [head + value]

    def generate_condition(self) -> str:
        rng = self.rng
        name = rng.choice(NAMES)
        return rng.choice(["", "", "!", "! "]) + rng.choice([
            "true", "false", "0", "$(IsStartd)", "$(IsStartd)", "$(IsSchedd)", f"defined {name}",
            f"defined {name}", "version >= 24.0", "$(U)", "$(U:1)", "defined K_$(LOCALNAME)"])

    def generate_block(self, depth: int) -> list[str]:
        rng = self.rng
        lines: list[str] = []
        for _ in range(rng.randrange(1, 4 if depth else 12)):
            roll = rng.random()
            if roll < 0.17 and depth < 2:
                lines += [f"if {self.generate_condition()}", *self.generate_block(depth + 1)]
                if rng.random() < 0.25:
                    lines += [f"elif {self.generate_condition()}", *self.generate_block(depth + 1)]
                if rng.random() < 0.4:
                    lines += ["else", *self.generate_block(depth + 1)]
                lines += ["endif"]
            elif roll < 0.21:
                lines += ["use " + rng.choice(TEMPLATES).format(rng.choice(["7", "$(F)", ""]))]
            elif roll < 0.23:
                role = rng.choice(["Submit", "Execute"])
                lines += [f"AUTO_USE_ROLE_{role} = {self.generate_condition()}"]
            elif roll < 0.26 and depth < 2:
                suffix = rng.choice(["one", "STARTD", "two"])
                self.files[f"part.{suffix}"] = self.generate_text(2)
                named = rng.choice([suffix, "$(SUBSYSTEM)", "$(LOCALNAME)"])
                lines += [f"include ifexist : part.{named}"]
            elif roll < 0.29:
                lines += [rng.choice(["", "# note", "  # note \\", "[section]"])]
            else:
                lines += self.generate_assignment()
        return lines

    def generate_text(self, depth: int) -> str:
        end = self.rng.choice(["\n"] * 6 + ["\r\n", " \n"])
        return "".join(self.rng.choice(SPACES) + line + end for line in self.generate_block(depth))


def generate_config(seed: int) -> dict[str, str]:
    generator = Generator(seed)
    root = "two.IN_USE = 1\nCHOICES = p,, q\n" + generator.generate_text(0)
    if generator.rng.random() < 0.15:
        root += "LOCAL_CONFIG_DIR = config.d\n"
        generator.files["config.d/10-a"] = generator.generate_text(1)
    return {**generator.files, "condor_config": root}
