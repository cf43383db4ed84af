"""Every reduction operator, on every type, at every level (OpenACC 2.7, sections 2.5.13 and 2.9.11).

One region holds all the operators of a type. It is compared with the same loop run with no directive; the terms make
the result exact in any order.
"""

from typing import NamedTuple

from support import checks, each_check


class Reduction(NamedTuple):
    operator: str
    initial: str
    update: str  # `@` is the variable, and `i` runs from 0 to 999


C_ARITHMETIC = [
    Reduction("+", "3", "@ += i % 100 == 7 ? 1 + i / 100 : 0"),
    Reduction("*", "3", "@ *= i % 200 == 3 ? 2 : 1"),
]
C_ORDERED = [
    Reduction("max", "-100", "{ T t = i == 777 ? -2 : -10 - i % 50; @ = t > @ ? t : @; }"),
    Reduction("min", "100", "{ T t = i == 333 ? 2 : 10 + i % 50; @ = t < @ ? t : @; }"),
    Reduction("max", "90", "{ T t = i % 50; @ = t > @ ? t : @; }"),
]
C_LOGICAL = [
    Reduction("&&", "1", "@ = @ && i != 555"),
    Reduction("&&", "1", "@ = @ && i < 1000"),
    Reduction("||", "0", "@ = @ || i == 999"),
    Reduction("||", "0", "@ = @ || i < 0"),
]
C_BITWISE = [
    Reduction("&", "126", "@ &= i % 400 == 9 ? ~(2 << i / 400) : ~0"),
    Reduction("|", "1", "@ |= i % 400 == 9 ? 2 << i / 400 : 0"),
    Reduction("^", "1", "@ ^= i * i % 127"),
]
C_BOOLEAN = [Reduction("+", "1", "@ += i % 3"), Reduction("+", "0", "@ += i < 2"), Reduction("+", "0", "@ += i < 0")]
C_WIDE = [Reduction("+", "1", "@ += (T)i * 0x100000001")]
C_COMPLEX = [
    Reduction("+", "1", "@ += i % 7 + i % 3 * 1.0fi"),
    Reduction("*", "3", "@ *= i % 200 == 3 ? 1 + 1.0fi : 1"),
]
C_INTEGER = C_ARITHMETIC + C_ORDERED + C_LOGICAL + C_BITWISE
C_TYPES = {
    "_Bool": C_LOGICAL + C_BOOLEAN,
    "signed char": C_INTEGER,
    "short": C_INTEGER,
    "int": C_INTEGER,
    "unsigned": C_INTEGER,
    "long": C_INTEGER + C_WIDE,
    "unsigned long": C_ORDERED + C_WIDE,
    "float": C_ARITHMETIC + C_ORDERED + C_LOGICAL,
    "double": C_ARITHMETIC + C_ORDERED + C_LOGICAL + C_WIDE,
    "_Complex float": C_COMPLEX,
    "_Complex double": C_COMPLEX,
}

FORTRAN_ARITHMETIC = [Reduction("+", "3", "@ = @ + mod(i, 7)"), Reduction("*", "3", "if (mod(i, 200) == 3) @ = @ * 2")]
FORTRAN_ORDERED = [
    Reduction("max", "-100", "t = merge(-2, -10 - mod(i, 50), i == 777); @ = max(@, t)"),
    Reduction("min", "100", "t = merge(2, 10 + mod(i, 50), i == 333); @ = min(@, t)"),
]
FORTRAN_BITWISE = [
    Reduction("iand", "126", "t = merge(not(ishft(2, i / 400)), -1, mod(i, 400) == 9); @ = iand(@, t)"),
    Reduction("ior", "1", "t = merge(ishft(2, i / 400), 0, mod(i, 400) == 9); @ = ior(@, t)"),
    Reduction("ieor", "1", "t = mod(i * i, 127); @ = ieor(@, t)"),
]
FORTRAN_TYPES = {
    "integer(4)": FORTRAN_ARITHMETIC + FORTRAN_ORDERED + FORTRAN_BITWISE,
    "integer(8)": FORTRAN_ARITHMETIC + FORTRAN_ORDERED + FORTRAN_BITWISE,
    "real(4)": FORTRAN_ARITHMETIC + FORTRAN_ORDERED,
    "real(8)": FORTRAN_ARITHMETIC + FORTRAN_ORDERED,
    "complex(8)": [*FORTRAN_ARITHMETIC, Reduction("+", "1", "@ = @ + cmplx(1, mod(i, 3), 8)")],
    "logical": [
        Reduction(".and.", ".true.", "@ = @ .and. i /= 555"),
        Reduction(".or.", ".false.", "@ = @ .or. i == 999"),
        Reduction(".eqv.", ".true.", "@ = @ .eqv. i /= 555"),
        Reduction(".neqv.", ".false.", "@ = @ .neqv. i == 555"),
    ],
}

# The directive of an outer loop that only repeats the reduction, if there is one, and that of the reducing loop.
LEVELS = {
    "gang": (None, "parallel loop gang"),
    "worker": ("parallel loop gang", "loop worker"),
    "vector": ("parallel loop gang worker", "loop vector"),
    "all_levels": (None, "parallel loop gang worker vector"),
}


def rule_name(type_name, level):
    words = "".join(c if c.isalnum() else " " for c in type_name).lower().split()
    return "_".join([*words, level])


def clauses(reductions):
    return [f"reduction({reduction.operator}:r{k})" for k, reduction in enumerate(reductions)]


def c_check(type_name, reductions, level):
    def loop(results, outer, inner):
        return [
            f"#pragma acc {outer}" if outer else "",
            "for (int row = 0; row < 3; row++) {",
            *(f"T r{k} = {reduction.initial};" for k, reduction in enumerate(reductions)),
            f"#pragma acc {inner} {' '.join(clauses(reductions))}" if inner else "",
            "for (int i = 0; i < 1000; i++) {",
            *(reduction.update.replace("@", f"r{k}") + ";" for k, reduction in enumerate(reductions)),
            "}",
            *(f"{results}[row][{k}] = r{k};" for k in range(len(reductions))),
            "}",
        ]

    return [
        f"CHECK({rule_name(type_name, level)}) {{",
        f"typedef {type_name} T;",
        f"T got[3][{len(reductions)}], wanted[3][{len(reductions)}];",
        *loop("got", *LEVELS[level]),
        *loop("wanted", None, None),
        f"for (int row = 0; row < 3; row++) for (int k = 0; k < {len(reductions)}; k++) {{",
        "EXPECT(__real__ got[row][k], __real__ wanted[row][k]);",
        "EXPECT(got[row][k] == wanted[row][k], 1);",
        "}}",
    ]


def fortran_check(type_name, reductions, level):
    variables = ", ".join(f"r{k}" for k in range(len(reductions)))

    def loop(results, outer, inner):
        return [
            f"!$acc {outer} private({variables})" if outer else "",
            "do row = 1, 3",
            *(f"r{k} = {reduction.initial}" for k, reduction in enumerate(reductions)),
            " &\n!$acc ".join([f"!$acc {inner} private(t)", *clauses(reductions)]) if inner else "",
            "do i = 0, 999",
            *(reduction.update.replace("@", f"r{k}") for k, reduction in enumerate(reductions)),
            "end do",
            *(f"{results}({k + 1}, row) = r{k}" for k in range(len(reductions))),
            "end do",
        ]

    return [
        f"subroutine check_{rule_name(type_name, level)}() bind(c)",
        "use checks",
        f"{type_name} :: got({len(reductions)}, 3), wanted({len(reductions)}, 3), t, {variables}",
        "integer :: row, i",
        *loop("got", *LEVELS[level]),
        *loop("wanted", None, None),
        f"call expect(got {'.eqv.' if type_name == 'logical' else '=='} wanted, .true.)",
        "end subroutine",
    ]


def every_check(write, types):
    return "".join(f"{line}\n" for name in types for level in LEVELS for line in write(name, types[name], level))


IN_C = checks("operators.c", every_check(c_check, C_TYPES))
IN_FORTRAN = checks("operators.f90", every_check(fortran_check, FORTRAN_TYPES))

SHAPES = checks(
    "shapes.c",
    """
    #include <math.h>

    static volatile int zero = 0;

    CHECK(one_variable_through_three_nested_levels) {
      long sum = 5;
      #pragma acc parallel loop gang reduction(+:sum)
      for (int i = 0; i < 9; i++)
        #pragma acc loop worker reduction(+:sum)
        for (int j = 0; j < 11; j++)
          #pragma acc loop vector reduction(+:sum)
          for (int k = 0; k < 70; k++) sum += (i * 11 + j) * 70 + k;
      EXPECT(sum, 5 + 6930 * 6929 / 2);
    }

    CHECK(a_part_that_never_changes) {
      int got[3], nothing = zero;
      #pragma acc parallel loop gang copyout(got)
      for (int row = 0; row < 3; row++) {
        int most = nothing;
        #pragma acc loop vector reduction(max:most)
        for (int i = 0; i < 1000; i++) most = i < 0 ? i : most;
        got[row] = most + row;
      }
      EXPECT(got[0] + got[1] + got[2], 3);
    }

    CHECK(any_trip_count) {
      static const int counts[] = {0, 1, 31, 32, 33, 127, 129, 1025, 100003, 5000011};
      for (int k = 0; k < 10; k++) {
        int n = counts[k], last = -1;
        double sum = 0.5;
        #pragma acc parallel loop reduction(+:sum) reduction(max:last)
        for (int i = 0; i < n; i++) {
          sum += i;
          last = i > last ? i : last;
        }
        EXPECT(sum, 0.5 + n * (n - 1.0) / 2);
        EXPECT(last, n - 1);
      }
    }

    CHECK(a_present_variable_accumulates_on_the_device) {
      double sum = 1;
      #pragma acc data copy(sum)
      {
        for (int round = 0; round < 3; round++) {
          #pragma acc parallel loop reduction(+:sum)
          for (int i = 0; i < 100; i++) sum += i;
        }
        EXPECT(sum, 1);
      }
      EXPECT(sum, 1 + 3 * 4950);
    }

    CHECK(the_construct_and_its_loops_may_both_name_the_variable) {
      int sum = 1;
      #pragma acc parallel reduction(+:sum)
      {
        #pragma acc loop gang vector reduction(+:sum)
        for (int i = 0; i < 100; i++) sum += i;
        #pragma acc loop gang reduction(+:sum)
        for (int i = 0; i < 10; i++) sum += 1000;
      }
      EXPECT(sum, 14951);
    }

    CHECK(fmin_and_fmax_over_both_signs_and_infinity) {
      double least = INFINITY, most = -INFINITY, untouched = -INFINITY;
      float least_float = INFINITY;
      int never = zero;
      #pragma acc parallel loop reduction(min:least, least_float) reduction(max:most, untouched)
      for (int i = 0; i < 100000; i++) {
        double x = (i * 37 % 1001 - 600) * 0.25;
        least = fmin(least, x);
        least_float = fminf(least_float, x);
        most = fmax(most, x);
        if (never) untouched = fmax(untouched, x);
      }
      EXPECT(least, -150);
      EXPECT(least_float, -150);
      EXPECT(most, 100);
      EXPECT(untouched == -INFINITY, 1);
    }

    CHECK(a_sum_keeps_nan_and_subnormal_terms) {
      double sum = 0;
      float tiny = 0;
      #pragma acc parallel loop reduction(+:sum, tiny)
      for (int i = 0; i < 1000; i++) {
        sum += i == 500 ? NAN : 1;
        tiny += 0x1p-149f;
      }
      EXPECT(isnan(sum) != 0, 1);
      EXPECT(tiny, 1000 * 0x1p-149);
    }

    CHECK(on_a_loop_inside_serial) {
      int total = 1, in_steps = 2, kept = 3, own = 4;
      #pragma acc serial firstprivate(kept)
      {
        #pragma acc loop reduction(+:total, kept)
        for (int i = 0; i < 100; i++) total += i, kept += i;
        #pragma acc loop seq private(own)
        for (int step = 0; step < 3; step++) {
          own = 0;
          #pragma acc loop vector reduction(+:in_steps, own)
          for (int i = 0; i < 100; i++) in_steps += i, own++;
          in_steps += own;
        }
      }
      EXPECT(total, 4951);
      EXPECT(in_steps, 2 + 3 * 5050);
      EXPECT(kept, 3);
      EXPECT(own, 4);
    }

    CHECK(in_serial_and_kernels) {
      int in_serial = 1, in_kernels = 2;
      #pragma acc serial loop reduction(+:in_serial)
      for (int i = 0; i < 100; i++) in_serial += i;
      #pragma acc kernels loop reduction(+:in_kernels)
      for (int i = 0; i < 100; i++) in_kernels += i;
      EXPECT(in_serial, 4951);
      EXPECT(in_kernels, 4952);
    }

    CHECK(with_wide_vectors_and_many_workers) {
      double rows[5], total = 0;
      #pragma acc parallel loop gang worker num_workers(4) vector_length(128) copyout(rows) reduction(+:total)
      for (int row = 0; row < 5; row++) {
        double sum = row;
        #pragma acc loop vector reduction(+:sum)
        for (int i = 0; i < 1000; i++) sum += i;
        total += rows[row] = sum;
      }
      EXPECT_EACH(rows, 5, 499500 + i);
      EXPECT(total, 5 * 499500 + 10);
    }
    """,
)


@each_check(IN_C)
def test_c(device, check):
    device.check(IN_C, check)


@each_check(IN_FORTRAN)
def test_fortran(device, check):
    device.check(IN_FORTRAN, check)


@each_check(SHAPES)
def test_shapes(device, check):
    device.check(SHAPES, check)
