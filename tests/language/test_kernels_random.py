"""Seeded random loop programs in `kernels` print what the same source prints when built without -acc.

The emulated device runs one thread, so each program is also built with its parallel loops running backwards. A loop
that was wrongly taken for independent then gives another answer.
"""

import os
import random
import re

import pytest

from support import Project

SEEDS = range(*map(int, os.environ.get("GPULD_TEST_SEEDS", "0,1").split(",")))
REGIONS = 40
SIDE = 48  # every subscript is an index from 3 to 40, moved by at most 2
VECTORS, MATRICES, SCALARS = "abc", "pq", ["s", "t", "u"]


class C:
    suffix, driver = "c", "gpuld-cc"

    def element(self, array, *subscripts):
        return array + "".join(f"[{subscript}]" for subscript in subscripts)

    def assign(self, target, value):
        return [f"{target} = {value};"]

    def small(self, value):
        return f"({value}) % 97"

    def larger(self, left, right):
        return f"({left} > {right} ? {left} : {right})"

    def when(self, condition, body):
        return [f"if ({condition}) {{", *body, "}"]

    def loop(self, index, first, last, step, body):
        return [
            f"for ({index} = {first}; {index} {'<=' if step > 0 else '>='} {last}; {index} += {step}) {{",
            *body,
            "}",
        ]

    def repeat(self, condition, body):
        return [f"while ({condition}) {{", *body, "}"]

    def leave(self, how):
        return [{"exit": "break;", "cycle": "continue;"}[how]]

    def directive(self, text):
        return [f"#pragma acc {text}"]

    def region(self, clauses, body):
        return [f"#pragma acc kernels {clauses}", "{", *body, "}", "#pragma acc wait"]

    def procedure(self, number, body, shown):
        return [
            f"static void region{number}(int n, int m) {{",
            "long s = 1, t = 2, u = 3; int i = 5, j = 6, k = 7, w = 0;",
            f"fill({number});",
            *body,
            f'printf("{number} %ld{" %ld" * len(shown)}\\n", digest(){"".join(f", (long){name}" for name in shown)});',
            "}",
        ]

    def program(self, procedures):
        each = f"for (int i = 0; i < {SIDE}; i++) for (int j = 0; j < {SIDE}; j++)"
        return [
            "#include <stdio.h>",
            f"long a[{SIDE}], b[{SIDE}], c[{SIDE}], p[{SIDE}][{SIDE}], q[{SIDE}][{SIDE}];",
            f"static void fill(int r) {{ {each} a[i] = (i * 7 + r) % 31, b[i] = (i * i + r) % 29, c[i] = 40 - i,",
            "  p[i][j] = (i * 5 + j * j + r) % 37, q[i][j] = (i * j + r) % 23; }",
            f"static long digest(void) {{ long h = 0; {each}",
            "  h = (h * 31 + a[i] + 3 * b[i] + 5 * c[i] + 7 * p[i][j] + 11 * q[i][j]) % 1000003; return h; }",
            *procedures,
            "int main(int count, char **words) {",
            *[f"region{number}(39 + count, 37 + count);" for number in range(REGIONS)],
            "}",
        ]


class Fortran:
    suffix, driver = "f90", "gpuld-fortran"

    def element(self, array, *subscripts):
        return f"{array}({', '.join(reversed(subscripts))})"

    def assign(self, target, value):
        return [f"{target} = {value}"]

    def small(self, value):
        return f"mod(0_8 + {value}, 97_8)"

    def larger(self, left, right):
        return f"max({left}, 0_8 + {right})"

    def when(self, condition, body):
        return [f"if ({condition}) then", *body, "end if"]

    def loop(self, index, first, last, step, body):
        return [f"do {index} = {first}, {last}, {step}", *body, "end do"]

    def repeat(self, condition, body):
        return [f"do while ({condition})", *body, "end do"]

    def leave(self, how):
        return [how]

    def directive(self, text):
        return [f"!$acc {text}"]

    def region(self, clauses, body):
        return [f"!$acc kernels {clauses}", *body, "!$acc end kernels", "!$acc wait"]

    def procedure(self, number, body, shown):
        shapes = ["b(:), q(:, :)", f"b({SIDE}), q({SIDE}, {SIDE})", "b(n + 8), q(n + 8, n + 8)"]
        return [
            f"subroutine region{number}(n, m, b, q, u)",
            "integer :: n, m, i, j, k, w",
            f"integer(8) :: s, t, u, {shapes[number % len(shapes)]}",
            "s = 1; t = 2; u = 3; i = 5; j = 6; k = 7; w = 0",
            f"call fill({number}, b, q)",
            *body,
            f"print '(*(i0, 1x))', {', '.join([str(number), 'digest(b, q)', *shown])}",
            "end subroutine",
        ]

    def program(self, procedures):
        each = f"do i = 1, {SIDE}; do j = 1, {SIDE}"
        return [
            "module regions",
            "integer(8), allocatable :: a(:), p(:, :)",
            f"integer(8) :: c({SIDE})",
            "contains",
            f"subroutine fill(r, b, q); integer :: r; integer(8) :: b(:), q(:, :); {each}",
            "a(i) = mod(i * 7 + r, 31); b(i) = mod(i * i + r, 29); c(i) = 40 - i",
            "p(j, i) = mod(i * 5 + j * j + r, 37); q(j, i) = mod(i * j + r, 23); end do; end do; end subroutine",
            f"function digest(b, q) result(h); integer(8) :: h, b(:), q(:, :); h = 0; {each}",
            "h = mod(h * 31 + a(i) + 3 * b(i) + 5 * c(i) + 7 * p(j, i) + 11 * q(j, i), 1000003_8)",
            "end do; end do; end function",
            *procedures,
            "end module",
            f"use regions; integer(8) :: u, b({SIDE}), q({SIDE}, {SIDE}); allocate(a({SIDE}), p({SIDE}, {SIDE}))",
            *[f"call region{number}(40, 38, b, q, u)" for number in range(REGIONS)],
            "end",
        ]


class Generator:
    """Values stay small, so nothing overflows. `indices` are those of the loops around, outermost first."""

    def __init__(self, language, seed):
        self.language, self.random = language, random.Random(seed)

    def chance(self, probability):
        return self.random.random() < probability

    def subscript(self, index):
        if not index or self.chance(0.04):
            return self.random.choice(["1", "4", "n"])
        return self.random.choice([f"{index} + 1", f"{index} - 2", f"43 - {index}"]) if self.chance(0.15) else index

    def element(self, indices):
        outer, inner = [None, None, *indices][-2:]
        if self.chance(0.85 if outer else 0.3):
            pair = [outer, inner] if self.chance(0.9) else [inner, outer]
            return self.language.element(self.random.choice(MATRICES), *map(self.subscript, pair))
        return self.language.element(self.random.choice(VECTORS), self.subscript(self.random.choice(indices or [None])))

    def operand(self, indices):
        if self.chance(0.7):
            return self.element(indices)
        return self.random.choice([*SCALARS, *indices, "2", "m"])

    def value(self, indices):
        return self.language.small(f"{self.operand(indices)} {self.random.choice('+-*')} {self.operand(indices)}")

    def condition(self, indices):
        return f"{self.operand(indices)} {self.random.choice('<>')} {self.random.randrange(30)}"

    def scalar_statement(self, indices):
        write, scalar, element = self.language, self.random.choice(SCALARS), self.element(indices)
        return self.random.choice(
            [
                write.assign(scalar, self.value(indices)),
                write.assign(scalar, self.value(indices)) + write.assign(element, write.small(f"{scalar} + 1")),
                write.assign(scalar, f"{scalar} {self.random.choice('+-')} {element}"),
                write.assign(scalar, f"{element} - {scalar}"),
                write.assign(scalar, write.larger(scalar, element)),
                write.when(f"{element} < {scalar}", write.assign(scalar, element)),
                write.when(self.condition(indices), write.assign(scalar, self.random.choice(["1", "m", *indices]))),
            ]
        )

    def array_statement(self):
        def section(rank):
            first, step = self.random.choice([(3, 1), (3, 1), (3, 1), (2, 1), (5, 1), (4, -1)])
            span = f"{first}:n + {first} - 4" if step > 0 else f"n:{first}:-1"
            if rank == 2:
                return f"{self.random.choice(MATRICES)}({span}, {self.random.choice(['3:m', '3:m', '4:m + 1'])})"
            return self.random.choice([*[f"{name}({span})" for name in VECTORS], f"p({span}, 4)", f"q(4, {span})"])

        rank, scalar = self.random.choice([1, 2]), self.random.choice(SCALARS)
        target, left, right = section(rank), section(rank), section(rank)
        return self.random.choice(
            [
                [f"{target} = mod({left} + {self.operand([])} * {right}, 97_8)"],
                [f"{target} = {left}"],
                [f"where ({left} > 12) {target} = {right}"],
                [f"where ({target} > 12)", f"{target} = 3", f"{left} = 5", "elsewhere", f"{target} = 7", "end where"],
                [f"{scalar} = {self.random.choice(['sum', 'maxval', 'minval'])}({left})"],
                [f"if ({self.random.choice(['any', 'all'])}({left} > {self.random.choice([-1, 25])})) {scalar} = 9"],
                [f"{scalar} = dot_product({section(1)}, {section(1)})"],
                [self.random.choice(["a = b", "p = q - p", "c = a"])],
            ]
        )

    def loop(self, indices):
        index = "ijk"[len(indices)]
        last = self.random.choice(["n", "n", "n", "m", "40", "5", "n - 40", *indices])
        step = self.random.choice([1, 1, 1, 1, 2, 3, -1, -2])
        body = self.block([*indices, index])
        how = self.random.choice(["exit", "cycle", "cycle"]) if self.chance(0.1) else None
        if how:
            body = self.language.when(self.condition([*indices, index]), self.language.leave(how)) + body
        clauses = self.random.choice(["", "", "auto", "vector(32)", "gang", "seq"])
        directive = self.language.directive(f"loop {clauses}") if how != "exit" and self.chance(0.25) else []
        return directive + self.language.loop(index, *(("3", last) if step > 0 else (last, "3")), step, body)

    def statement(self, indices):
        if len(indices) < 3 and self.chance([0.7, 0.4, 0.1][len(indices)]):
            return self.loop(indices)
        if isinstance(self.language, Fortran) and self.chance(0.7 if not indices else 0.03 * (len(indices) == 1)):
            return self.array_statement()
        if self.chance(0.15):
            return self.language.when(self.condition(indices), self.block(indices))
        if self.chance(0.35):
            return self.scalar_statement(indices)
        return self.language.assign(self.element(indices), self.value(indices))

    def block(self, indices):
        return [
            line for _ in range(self.random.choice([1, 1, 2, 2 if indices else 3])) for line in self.statement(indices)
        ]

    def procedure(self, number):
        write, body = self.language, self.block([])
        if self.chance(0.15):
            body = write.repeat("w < 2", body + write.assign("w", "w + 1"))
        clauses = ["", "", "", "async(1)", "if(n > m)", "if(n < m)", "copy(s)", "copy(a, t) async"]
        # gfortran makes the index of each loop inside an `acc loop` private, as the standard says.
        indices = "i" if any(line.startswith("!$acc loop") for line in body) else "ijk"
        shown = [name for name in [*SCALARS, *indices] if self.chance(0.4)]
        return write.procedure(number, write.region(self.random.choice(clauses), body), shown)

    def project(self):
        lines = self.language.program([line for number in range(REGIONS) for line in self.procedure(number)])
        name = f"loops.{self.language.suffix}"
        build = f"{self.language.driver} -O1 {name}"
        commands = f"""
            {build} -o serial
            {build} -acc -Minfo=accel -o forwards 2> report || {{ cat report; false; }}
            GPULD_DISABLE=ascending-loops {build} -acc -w -o backwards
            """
        return Project({name: "\n".join(lines) + "\n"}, commands)


PROGRAMS = {f"{kind.suffix}-{seed}": Generator(kind(), seed).project() for kind in (C, Fortran) for seed in SEEDS}


@pytest.mark.parametrize("name", PROGRAMS)
def test_kernels_give_the_serial_answer(device, name):
    project = PROGRAMS[name]
    wanted = device.run(project, "./serial").stdout.splitlines()
    assert len(wanted) == REGIONS
    for program in ("./forwards", "./backwards"):
        assert device.run(project, program).stdout.splitlines() == wanted, f"{program} in {project.folder}"


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_programs_have_both_parallel_and_serial_loops(name):
    report = (PROGRAMS[name].folder / "report").read_text()
    assert len(re.findall("loop gang", report)) >= 5
    assert len(re.findall("Loop not parallelized", report)) >= 5
