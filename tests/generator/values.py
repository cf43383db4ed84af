"""Random choices, names and expressions. A value is a long below 97 in size, so sums of a few never overflow."""

import random
from collections.abc import Collection, Sequence
from typing import TypeVar

from .languages import Fortran, Language
from .model import COMMON_TYPES, INT, LONG, OTHER_TYPES, Lines, Place, Procedure, Scope, Type, Variable, scaled

T = TypeVar("T")
SOURCE = Variable("source", LONG, 1009)
ONE = Variable("one", INT)
# What a search can leave out, to get past a known fault.
FEATURES = (
    "apart",
    "array-totals",
    "atomics",
    "auto",
    "automatic",
    "block",
    "force",
    "gang-dim",
    "implicit-private",
    "implicit-totals",
    "index-types",
    "odd-sizes",
    "records",
    "routines",
    "run-time-tile",
    "steps",
    "tile",
    "types",
)


class Writer:
    """One program's random numbers, variables and procedures."""

    def __init__(self, seed: int, language: Language, without: Collection[str]) -> None:
        self.random, self.language, self.without = random.Random(seed), language, without
        self.say, self.is_fortran = language.say, isinstance(language, Fortran)
        self.seed = seed
        self.entry = Procedure(f"program_{seed}")
        self.routines: list[Procedure] = []
        self.variables = [ONE, SOURCE]
        self.outputs: list[Variable] = []

    def chance(self, probability: float, feature: str | None = None) -> bool:
        assert feature is None or feature in FEATURES
        return self.random.random() < probability and feature not in self.without

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def pick_type(self, choices: Sequence[Type] | None = None) -> Type:
        choices = choices or (OTHER_TYPES if self.chance(0.45, "types") else COMMON_TYPES)
        return self.pick([each for each in choices if each.fortran or not self.is_fortran])

    def variable(self, prefix: str, of: Type, length: int = 0, is_automatic: bool = False) -> Variable:
        self.variables.append(Variable(f"{prefix}{len(self.variables)}", of, length, is_automatic))
        return self.variables[-1]

    def output(self, length: int) -> Variable:
        self.outputs.append(self.variable("out", LONG, length))
        return self.outputs[-1]

    def at_run_time(self, value: int, of: Type = INT) -> str:
        """A variable whose value the compiler cannot tell."""
        variable = self.variable("n", of)
        self.entry.locals.append(variable)
        self.entry.body.append(self.say("assign", variable.name, f"{self.language.number(value)} * one"))
        return variable.name

    def size(self, value: int) -> str:
        return self.at_run_time(value) if self.chance(0.3) else str(value)

    def element(self, place: Place, index: str) -> str:
        return self.say("element", place.text, f"{place.offset} + {index}" if place.offset else index)

    def position(self, scope: Scope, length: int) -> str:
        """An int from 0 to `length` - 1, which varies with the loops."""
        loops = [*self.random.sample(scope.loops[:-1], len(scope.loops) > 1), *scope.loops[-1:]]
        terms = [scaled(loop.ordinal, self.pick([1, 1, 3, 7, 31])) for loop in loops]
        start = self.random.randrange(length)
        return self.say("mod", " + ".join([*terms, str(start)]), length) if terms else str(start)

    def somewhere_in(self, scope: Scope, place: Place) -> str:
        return self.element(place, self.position(scope, place.length)) if place.length else place.text

    def read(self, text: str, of: Type) -> str:
        return text if of == LONG else self.say(f"read {of.kind}", text)

    def datum(self, scope: Scope) -> str:
        return self.say("element", SOURCE.name, self.position(scope, SOURCE.length))

    def operand(self, scope: Scope) -> str:
        if scope.readable and self.chance(0.7):
            place = self.pick(scope.readable[-3:] if self.chance(0.6) else scope.readable)
            return self.read(self.somewhere_in(scope, place), place.type)
        if scope.loops and self.chance(0.6):
            index = self.pick(scope.loops).index
            return self.read(index.name, index.type)
        return self.datum(scope)

    def value(self, scope: Scope, *terms: str) -> str:
        parts = [*terms, self.datum(scope), *([] if len(terms) > 1 else [self.operand(scope)])]
        return self.say("long mod", " + ".join(parts), 97)

    def condition(self, scope: Scope) -> str:
        return f"{self.value(scope)} > {self.language.number(self.pick([-40, -10, 10]))}"

    def assign(self, target: str, of: Type, value: str) -> Lines:
        return [self.say("assign", target, value if of == LONG else self.language.convert(value, of))]
