"""What the generator knows of a program as it writes it. Code itself is text, and every name in a program is unique."""

import math
import re
from dataclasses import dataclass, field
from typing import Literal

Lines = list[str]
Style = Literal["every", "outermost", "implicit", "atomic", "single", "last"]
LEVELS = ("gang", "worker", "vector")


@dataclass(frozen=True)
class Type:
    c: str
    fortran: str | None
    kind: Literal["integer", "real", "complex", "logical", "record"]
    size: int  # of one part, if it is complex

    @property
    def is_unsigned(self) -> bool:
        return self.c.startswith("unsigned")

    @property
    def largest(self) -> int:
        return (1 << 8 * self.size - (not self.is_unsigned)) - 1


BYTE = Type("signed char", "integer(1)", "integer", 1)
INT = Type("int", "integer", "integer", 4)
LONG = Type("long", "integer(8)", "integer", 8)
DOUBLE = Type("double", "real(8)", "real", 8)
RECORD = Type("struct record", "type(record)", "record", 0)
CELLS = 37  # in a record, after its `tag` and `weight`
INDEX_TYPES = [
    BYTE,
    Type("short", "integer(2)", "integer", 2),
    INT,
    LONG,
    Type("unsigned char", None, "integer", 1),
    Type("unsigned short", None, "integer", 2),
    Type("unsigned", None, "integer", 4),
    Type("unsigned long", None, "integer", 8),
]
COMMON_TYPES = [INT, LONG, Type("float", "real(4)", "real", 4), DOUBLE]
OTHER_TYPES = [
    *(each for each in INDEX_TYPES if each not in COMMON_TYPES),
    Type("__int128", "integer(16)", "integer", 16),
    Type("float complex", "complex(4)", "complex", 4),
    Type("double complex", "complex(8)", "complex", 8),
    Type("_Bool", "logical(1)", "logical", 1),
    Type("_Bool", "logical", "logical", 4),
]


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    length: int = 0  # of an array, whose first element is 0
    is_automatic: bool = False  # the compiler cannot tell its length


@dataclass(frozen=True)
class Place:
    """A number or a row of them: a variable, a member of one, or a part of an array."""

    variable: Variable
    text: str
    type: Type
    length: int = 0
    offset: str = ""


@dataclass(frozen=True)
class Range:
    """A loop. Its `ordinal` is an int expression that numbers the iterations from 0, and stays below `extent`."""

    index: Variable
    first: str
    limit: str
    comparison: str
    stride: str  # the size of the step, whose sign follows from the comparison
    ordinal: str
    extent: int


@dataclass(frozen=True)
class Total:
    """A variable that the iterations of a nest update and never read.

    The style says what makes that safe: a reduction clause on `every` loop, on the `outermost` or on none (`implicit`);
    `atomic`; that it is set to only one value (`single`); or that no loop is said to be independent (`last`).
    """

    place: Place
    operator: str
    style: Style
    depth: int  # of the loops around the nest
    is_the_hosts: bool
    updates: Lines = field(default_factory=list)


@dataclass
class Procedure:
    name: str
    level: str | None = None  # of a routine
    is_apart: bool = False  # in the other file
    is_implicit: bool = False  # a routine with no directive
    locals: list[Variable] = field(default_factory=list)
    parameters: list[tuple[Variable, str]] = field(default_factory=list)  # each by "value", "in" or "inout"
    body: Lines = field(default_factory=list)
    result: str | None = None


@dataclass(frozen=True)
class Home:
    """Where a new variable can be made private: in the nearest directive's clause, or by a declaration in its body."""

    clause: list[Variable] | None = None
    inside: list[Variable] | None = None


@dataclass(frozen=True)
class Scope:
    """What the next statement may do."""

    procedure: Procedure
    construct: str = "host"
    home: Home = field(default_factory=Home)
    loops: tuple[Range, ...] = ()
    free: tuple[str, ...] = ()  # the levels that a loop may still take
    unsized: tuple[str, ...] = ()  # the levels whose size the construct leaves to its loops
    is_above_gangs: bool = False  # a loop that names no level would be shared among gangs
    is_redundant: bool = False  # several gangs run it, so it may write only their own variables
    readable: tuple[Place, ...] = ()
    owned: tuple[Place, ...] = ()  # nothing else uses these at the same time
    totals: tuple[Total, ...] = ()

    @property
    def has_gangs(self) -> bool:
        return any(level.startswith("gang") for level in self.free)

    def extent(self, depth: int = 0) -> int:
        return math.prod(loop.extent for loop in self.loops[depth:])

    def cell(self, depth: int = 0) -> str:
        """A number for each iteration of the loops from `depth` inwards."""
        terms = [scaled(self.loops[at].ordinal, self.extent(at + 1)) for at in range(depth, len(self.loops))]
        return " + ".join(terms) or "0"


def scaled(text: str, factor: int) -> str:
    return text if factor == 1 else f"{grouped(text)} * {factor}"


def grouped(text: str) -> str:
    return text if re.fullmatch(r"\w+", text) else f"({text})"


def names_in(lines: Lines) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))
