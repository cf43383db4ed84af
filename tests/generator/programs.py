"""Whole programs: the host's variables, a construct with its clauses, and the stores that show what it left."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from .languages import C, Fortran, Language
from .model import LEVELS, Home, Lines, Procedure, Scope, Total, Variable, names_in
from .statements import Statements
from .values import ONE, SOURCE

VARIANTS = [(language, f"-O{level}") for level in (2, 0, 3, 1) for language in (C(), Fortran())]
MOST_THREADS = 512


@dataclass(frozen=True)
class Program:
    """Its function takes 1, the source array, and an array of longs of each length in `outputs`."""

    seed: int
    procedures: list[Procedure]
    outputs: dict[str, int]


def variant(seed: int) -> tuple[Language, str]:
    return VARIANTS[seed % len(VARIANTS)]


class Constructs(Statements):
    def sizes(self, gangs: str) -> dict[str, str]:
        """`gangs` is "one", "many", "grid" for two dimensions, or "unsaid"."""
        sizes = {}
        if gangs == "one":
            sizes["gang"] = f"num_gangs({self.size(1)})"
        elif gangs == "grid":
            sizes["gang"] = f"num_gangs({self.size(self.pick([1, 2, 5]))}, {self.size(self.pick([2, 3]))})"
        elif gangs == "many" and self.chance(0.4):
            sizes["gang"] = f"num_gangs({self.size(self.pick([1, 2, 3, 7, 40]))})"
        workers = self.pick([1, 2, 3, 4, 8]) if self.chance(0.4) else 0
        if workers:
            sizes["worker"] = f"num_workers({self.size(workers)})"
        if self.chance(0.45):
            lengths = [1, 8, 48] if self.chance(0.12, "odd-sizes") else [32, 32, 64, 96, 128, 256]
            length = self.pick([length for length in lengths if length * (workers or 3) <= MOST_THREADS])
            sizes["vector"] = f"vector_length({self.size(length)})"
        return sizes

    def data_clauses(self, used: set[str]) -> list[str]:
        if self.is_fortran and self.chance(0.5):
            return []
        arrays = [("copyin", SOURCE), *(("copy", output) for output in self.outputs)]
        return [f"{how}({self.say('section', each.name, each.length)})" for how, each in arrays if each.name in used]

    def total_clause(self, total: Total, name: str, is_combined: bool, is_implied: bool) -> str:
        """What brings a total back to the host."""
        is_reduced = total.style in ("every", "outermost", "implicit")
        if (name == "kernels" or (is_reduced and is_implied)) and self.chance(0.7):
            return ""
        if name != "kernels" and total.style in ("every", "outermost") and not is_combined and self.chance(0.5):
            return self.reduction(total)
        return f"copy({total.place.text})"

    def construct(self) -> Lines:
        host, lines = Scope(self.entry), list[str]()
        for _ in range(self.pick([0, 1, 1, 2])):
            host, more = self.declare(host)
            lines += more
        name, is_combined = self.pick(["parallel"] * 7 + ["kernels"] * 3 + ["serial"]), self.chance(0.5)
        started = [self.start_total(host) for _ in range(self.pick([0, 1, 1, 2]))]
        lines += [line for _, start in started for line in start]
        totals = tuple(total for total, _ in started)

        gangs, wanted = "many", "directive"
        if name == "parallel":
            if self.chance(0.2):
                gangs = "one"
            elif self.chance(0.06, "gang-dim"):
                gangs = "grid"
            elif is_combined and self.chance(0.1, "auto"):
                gangs, wanted = "unsaid", "auto"
        is_redundant = name == "parallel" and gangs in ("many", "grid")
        sizes = {} if name == "serial" else self.sizes(gangs)
        private: list[Variable] = []
        scope = replace(
            host,
            construct=name,
            home=Home() if name == "kernels" else Home(private),
            free=("gang(dim:2)", "gang(dim:1)", *LEVELS[1:]) if gangs == "grid" else LEVELS,
            unsized=() if sizes else LEVELS,
            is_above_gangs=name != "kernels",
            is_redundant=is_redundant,
            totals=totals,
        )
        if is_combined:
            body = self.nest(scope, "shared out" if is_redundant else wanted)[1]
        else:
            body = self.block(scope, is_innermost=False)

        used = names_in(body)
        clauses = [*sizes.values(), *self.data_clauses(used), self.clause("private", private)]
        clauses += [self.total_clause(total, name, is_combined, is_combined and is_redundant) for total in totals]
        if name != "kernels":
            given = dict.fromkeys(place.variable for place in host.owned if place.variable.name in used)
            numbers = [place.variable for place in host.owned if place.text == place.variable.name and not place.length]
            clauses.append(
                self.clause("firstprivate", [each for each in given if each not in numbers or self.chance(0.5)])
            )
        text = " ".join(filter(None, clauses))
        if is_combined:
            lines += [f"{body[0].replace(' loop', f' {name} loop', 1)} {text}".rstrip(), *body[1:]]
        else:
            lines += self.language.construct(name, text, body)
        # What a construct does to a firstprivate variable reaches the host only when directives are ignored.
        shown = [*(total.place for total in totals), *(host.owned if name == "kernels" else ())]
        return lines + [line for place in shown for line in self.show(host, place)]


def program(seed: int, without: Collection[str] = ()) -> Program:
    writer = Constructs(seed, variant(seed)[0], without)
    body: Lines = []
    while not writer.outputs:
        body += writer.construct()
    writer.entry.body += body
    writer.entry.parameters = [(ONE, "value"), (SOURCE, "in"), *((output, "inout") for output in writer.outputs)]
    return Program(seed, [*writer.routines, writer.entry], {each.name: each.length for each in writer.outputs})
