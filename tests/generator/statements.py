"""Statements, loops and routines, each written within what its Scope allows.

No two iterations of an independent loop touch the same memory: each owns the variables that it declares and one cell of
each output, and writes anything else only as a Total, or as its own element of a row. A store adds to its cell, so an
iteration that is skipped and one that runs twice both show.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from . import totals
from .languages import Language
from .model import (
    BYTE,
    CELLS,
    DOUBLE,
    INT,
    LEVELS,
    LONG,
    RECORD,
    Home,
    Lines,
    Place,
    Procedure,
    Range,
    Scope,
    Total,
    Variable,
    names_in,
    scaled,
)
from .ranges import new_range
from .schedules import Schedule, new_schedule, within_one_gang
from .values import ONE, Writer

MOST_ITERATIONS = 4000  # of a nest, which keeps sums of floats exact
Body = Callable[[Scope], Lines]
Step = tuple[Scope, Lines]  # statements, and the scope after them


class Statements(Writer):
    def __init__(self, seed: int, language: Language, without: Collection[str]) -> None:
        super().__init__(seed, language, without)
        self.fuel = self.pick([2, 4, 6, 9])  # how many more loops and calls it may choose to write

    def make_private(self, scope: Scope, variable: Variable) -> None:
        home, is_scalar = scope.home, not variable.length and variable.type != RECORD
        if home.inside is not None and (self.chance(0.15, "block") if self.is_fortran else self.chance(0.5)):
            home.inside.append(variable)
            return
        scope.procedure.locals.append(variable)
        if home.clause is not None and not (is_scalar and self.chance(0.3, "implicit-private")):
            home.clause.append(variable)

    def new_places(self, scope: Scope) -> list[Place]:
        if self.chance(0.12, "records"):
            variable = self.variable("v", RECORD)
            members = [("tag", BYTE, 0), ("weight", DOUBLE, 0), ("cells", INT, CELLS)]
            return [Place(variable, self.say("member", variable.name, name), of, n) for name, of, n in members]
        lengths = [length for length in (2, 5, 33, 70, 900) if length * scope.extent() <= 2 * MOST_ITERATIONS]
        length = self.pick(lengths) if lengths and self.chance(0.35) else 0
        variable = self.variable("v", self.pick_type(), length, bool(length) and self.chance(0.3, "automatic"))
        return [Place(variable, variable.name, variable.type, length)]

    def declare(self, scope: Scope) -> Step:
        places = self.new_places(scope)
        self.make_private(scope, places[0].variable)
        scope = replace(scope, owned=(*scope.owned, *places))

        def fill(inner: Scope) -> Lines:
            return [line for place in places for line in self.set(inner, place)]

        lines = self.call(scope, fill)[1] if places[-1].length and self.may_call(scope, 0.25) else fill(scope)
        return replace(scope, readable=(*scope.readable, *places)), lines

    def set(self, scope: Scope, place: Place, value: Callable[[Scope], str] | None = None) -> Lines:
        """Give a value to an owned number, or to each element of an owned row."""

        def assign(inner: Scope, target: str) -> Lines:
            before = [self.read(target, place.type)] if place in scope.readable and self.chance(0.6) else []
            return self.assign(target, place.type, value(inner) if value else self.value(inner, *before))

        if not place.length:
            return assign(scope, place.text)
        others = replace(within_one_gang(scope), readable=tuple(each for each in scope.readable if each != place))
        return self.sweep(
            others, place.length, lambda inner: assign(inner, self.element(place, inner.loops[-1].ordinal))
        )

    def sweep(self, scope: Scope, length: int, body: Body) -> Lines:
        schedule = new_schedule(self, scope, is_innermost=True, may_nest=False)
        return self.loop(scope, schedule, [new_range(self, scope, length, is_exact=True)], body)

    def store(self, scope: Scope, output: Variable, value: str) -> Lines:
        cell = self.say("element", output.name, scope.cell())
        return [self.say("assign", cell, f"3 * {cell} + {value}")]

    def show(self, scope: Scope, place: Place) -> Lines:
        """Store the whole of a place."""

        def store(inner: Scope, text: str) -> Lines:
            return self.store(inner, self.output(inner.extent()), self.read(text, place.type))

        if not place.length:
            return store(scope, place.text)
        return self.sweep(
            within_one_gang(scope),
            place.length,
            lambda inner: store(inner, self.element(place, inner.loops[-1].ordinal)),
        )

    def start_total(self, scope: Scope) -> tuple[Total, Lines]:
        total = totals.new_total(self, scope)
        self.make_private(scope, total.place.variable)
        return total, self.set(scope, total.place, lambda inner: totals.first_value(self, inner, total))

    def reduce(self, scope: Scope) -> Step:
        """A nest that updates one or two new totals."""
        started = [self.start_total(scope) for _ in range(self.pick([1, 1, 1, 2]))]
        new = [total for total, _ in started]
        lines = [line for _, start in started for line in start]
        wanted = "serial" if any(total.style == "last" for total in new) else "any"
        lines += self.nest(replace(within_one_gang(scope), totals=(*scope.totals, *new)), wanted)[1]
        places = [total.place for total in new]
        if not scope.is_redundant:
            lines += [
                line for place in places if place.length * scope.extent() < 20_000 for line in self.show(scope, place)
            ]
        return replace(scope, readable=(*scope.readable, *places), owned=(*scope.owned, *places)), lines

    def update_totals(self, scope: Scope, is_innermost: bool) -> Lines:
        lines = []
        for total in scope.totals:
            if totals.may_update(scope, total) and self.chance(1 if is_innermost and not total.updates else 0.3):
                ticket = self.variable("ticket", total.place.type) if total.operator == "ticket" else None
                if ticket:
                    self.make_private(scope, ticket)
                update = totals.update(self, scope, total, ticket)
                lines += self.language.when(self.condition(scope), update) if self.chance(0.15) else update
        return lines

    def inner_work(self, scope: Scope) -> Step:
        """A statement with loops or a call in it."""
        if self.chance(0.15):
            return scope, self.language.when(self.condition(scope), self.inner_work(scope)[1])
        if self.may_call(scope, 0.22):
            return self.call(scope, lambda inner: self.block(inner, self.is_innermost(inner, 0.1)))
        if scope.is_redundant and scope.has_gangs:
            return self.nest(scope)
        return self.reduce(scope) if scope.is_redundant or self.chance(0.5) else self.nest(scope)

    def block(self, scope: Scope, is_innermost: bool, output: Variable | None = None) -> Lines:
        lines: Lines = []
        for _ in range(self.pick([0, 0, 1, 1, 2]) if self.fuel > 0 else 0):
            scope, more = self.reduce(scope) if not is_innermost and self.chance(0.15) else self.declare(scope)
            lines += more
        for _ in range(0 if is_innermost else self.pick([1, 1, 2]) if self.fuel > 1 else 1):
            scope, more = self.inner_work(scope)
            lines += more + (self.change(scope) if self.chance(0.3) else [])
        if is_innermost and self.may_call(scope, 0.12):
            scope, more = self.call(scope, lambda inner: self.block(inner, is_innermost=True))
            lines += more
        lines += (self.change(scope) if self.chance(0.3) else []) + self.update_totals(scope, is_innermost)
        if not scope.is_redundant and (output or self.chance(0.7)):
            latest = [self.read(self.somewhere_in(scope, place), place.type) for place in scope.readable[-3:]]
            lines += self.store(scope, output or self.output(scope.extent()), self.value(scope, *latest))
        return lines

    def change(self, scope: Scope) -> Lines:
        if not scope.owned:
            return []
        place = self.pick(scope.owned)
        if place.length and (self.chance(0.5) or place.length * scope.extent() > 2 * MOST_ITERATIONS):
            lines = self.assign(self.somewhere_in(scope, place), place.type, self.value(scope))
        else:
            lines = self.set(scope, place)
        return self.language.when(self.condition(scope), lines) if self.chance(0.25) else lines

    def is_innermost(self, scope: Scope, probability: float) -> bool:
        return self.fuel <= 0 or scope.extent() * 8 > MOST_ITERATIONS or self.chance(probability)

    def extent(self, room: int, is_last: bool) -> int:
        extents = (1, 3, 7, 31, 32, 33, 70, 129, 300, 1100, 3001) if is_last else (1, 2, 3, 3, 5, 5, 7, 13, 35)
        return self.pick([extent for extent in extents if extent <= max(room, 1)][-7 if is_last else 0 :])

    def nest(self, scope: Scope, wanted: str = "any") -> Step:
        self.fuel -= 1
        is_innermost = self.is_innermost(scope, 0.5 - 0.13 * len(scope.free) + 0.3 * (not scope.free))
        schedule = new_schedule(self, scope, is_innermost, may_nest=True, wanted=wanted)
        is_innermost &= not (schedule.inner.is_redundant and schedule.inner.has_gangs)
        ranges, room = [], MOST_ITERATIONS // scope.extent()
        for at in range(schedule.depth):
            ranges.append(new_range(self, scope, self.extent(room, is_innermost and at == schedule.depth - 1)))
            room //= ranges[-1].extent
        extent = replace(scope, loops=tuple(ranges)).extent()
        has_output = not schedule.inner.is_redundant and self.chance(0.85 if is_innermost else 0.5)
        output = self.output(scope.extent() * extent) if has_output else None

        def body(inner: Scope) -> Lines:
            skip = self.language.when(self.condition(inner), [self.say("cycle")]) if self.chance(0.06) else []
            return skip + self.block(inner, is_innermost, output)

        lines = self.loop(scope, schedule, ranges, body)
        if output and not scope.is_redundant:
            # What follows may read what these iterations stored.
            part = Place(output, output.name, LONG, extent, scaled(scope.cell(), extent) if scope.loops else "")
            scope = replace(scope, readable=(*scope.readable, part))
        return scope, lines

    def _reductions(self, scope: Scope, schedule: Schedule) -> list[Total]:
        """Those that the loop names, if its body updates them."""
        if schedule.clauses is None or scope.procedure.level == "seq":
            return []
        if not schedule.is_independent and (scope.has_gangs or self.chance(0.5)):
            return []
        return [total for total in scope.totals if total.style in ("every", "outermost")]

    def name_ordinals(self, scope: Scope, depth: int) -> Step:
        """Most long ones go into variables, which keeps the text short."""
        loops, lines = list(scope.loops), []
        for at, loop in enumerate(loops):
            if at >= depth and "(" in loop.ordinal and self.chance(0.85):
                variable = self.variable("k", INT)
                self.make_private(scope, variable)
                lines.append(self.say("assign", variable.name, loop.ordinal))
                loops[at] = replace(loop, ordinal=variable.name)
        return replace(scope, loops=tuple(loops)), lines

    def loop(self, scope: Scope, schedule: Schedule, ranges: list[Range], body: Body) -> Lines:
        has_directive, named = schedule.clauses is not None, self._reductions(scope, schedule)
        # `kernels` shares among gangs only the variables that no loop has made private.
        is_shared = scope.construct == "kernels" and schedule.inner.has_gangs
        private: list[Variable] = []
        inside: list[Variable] = []
        inner = replace(
            schedule.inner,
            home=Home() if is_shared else Home(private if has_directive else scope.home.clause, inside),
            loops=(*scope.loops, *ranges),
            owned=() if schedule.is_independent or self.chance(0.6) else scope.owned,
            totals=tuple(
                replace(total, style="implicit") if total.style == "outermost" and total in named else total
                for total in scope.totals
                if total.style != "last" or not schedule.is_independent
            ),
        )
        between: Lines = []
        if schedule.is_forced:
            variable = self.variable("v", LONG)
            scope.procedure.locals.append(variable)
            private.append(variable)
            between = self.assign(variable.name, LONG, self.value(replace(scope, loops=(*scope.loops, ranges[0]))))
            inner = replace(inner, readable=(*inner.readable, Place(variable, variable.name, LONG)))

        inner, lines = self.name_ordinals(inner, len(scope.loops))
        lines += body(inner)
        lines = self.language.block(inside, lines)
        for loop in reversed(ranges):
            declares_index = not self.is_fortran and (not has_directive or self.chance(0.8))
            if not declares_index:
                scope.procedure.locals.append(loop.index)
            # The standard makes the index of a plain `do` private only in the text of a construct.
            if self.is_fortran and not has_directive and scope.procedure.level and scope.home.clause is not None:
                scope.home.clause.append(loop.index)
            lines = self.language.loop(loop, between * (loop is ranges[0]) + lines, declares_index)
        if schedule.clauses is None:
            return lines
        used = names_in(lines)
        clauses = [
            self.clause("private", private),
            *(self.reduction(each) for each in named if each.place.text in used),
        ]
        return [self.language.directive("loop", schedule.clauses, *clauses), *lines]

    def clause(self, name: str, variables: list[Variable]) -> str:
        return f"{name}({', '.join(variable.name for variable in variables)})" if variables else ""

    def reduction(self, total: Total) -> str:
        place = total.place
        item = self.say("section", place.text, place.length) if place.length and self.chance(0.5) else place.text
        return f"reduction({total.operator}:{item})"

    def may_call(self, scope: Scope, probability: float) -> bool:
        return scope.construct != "host" and self.fuel > 0 and self.chance(probability, "routines")

    def call(self, scope: Scope, body: Body) -> Step:
        """Write a body as a routine, whose parameters are the variables that it turns out to use."""
        self.fuel -= 1
        levels = [level for level in scope.free if level in LEVELS[0 if scope.is_above_gangs else 1 :]]
        level = levels[0] if levels and self.chance(0.6) else self.pick([*levels, "seq"])
        is_apart = scope.procedure.is_apart or self.chance(0.4, "apart")
        is_implicit = level == "seq" and not is_apart and self.chance(0.25)
        name = f"routine_{self.seed}_{self.fuel}"
        routine = Procedure(name, None if is_implicit else level, is_apart, is_implicit)
        # A routine's loops cannot name the caller's totals in a clause.
        styles = ("atomic", "single", "every") if level == "seq" else ("atomic", "single")
        inner = replace(
            scope,
            procedure=routine,
            construct="routine",
            home=Home(),
            free=LEVELS[LEVELS.index(level) :] if level in LEVELS else (),
            is_above_gangs=level == "gang",
            totals=tuple(total for total in scope.totals if total.style in styles),
        )
        known = len(self.variables)
        routine.body = body(inner)
        if self.chance(0.4):
            routine.result = self.value(inner)

        used = names_in([*routine.body, routine.result or ""])
        if any(variable.is_automatic and variable.name in used for variable in self.variables):
            used.add(ONE.name)
        outside = [*self.variables[:known], *self.outputs, *self.entry.locals]
        written = [place.variable for place in (*inner.owned, *(total.place for total in inner.totals))] + self.outputs
        indices = [loop.index for loop in scope.loops]
        for variable in self.variables:
            if variable.name in used and variable in outside:
                by_value = not variable.length and self.chance(0.4 if self.is_fortran else 0.85)
                passing = "inout" if variable in written else "value" if by_value else "in"
                if variable in indices and not self.is_fortran:
                    passing = "value"
                routine.parameters.append((variable, passing))
        self.routines.append(routine)

        text = f"{name}({', '.join(self.language.argument(*parameter) for parameter in routine.parameters)})"
        if not routine.result:
            return scope, [self.say("call", text)]
        variable = self.variable("v", LONG)
        self.make_private(scope, variable)
        place = Place(variable, variable.name, LONG)
        return replace(scope, readable=(*scope.readable, place)), self.assign(place.text, LONG, text)
