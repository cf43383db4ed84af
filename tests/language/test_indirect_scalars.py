"""Scalars that are other names for memory, above all as totals."""

import re

import pytest

from support import checks, each_check, shell

# Each adds 1 to n into `v`.
LOOP = "do i = 1, n\n  v = v + i\nend do"
NAMED = {
    "combined": f"!$acc parallel loop reduction(+:v)\n{LOOP}",
    "queued": f"!$acc parallel async\n!$acc loop reduction(+:v)\n{LOOP}\n!$acc end parallel\n!$acc wait",
    "serial": f"!$acc serial\n!$acc loop reduction(+:v)\n{LOOP}\n!$acc end serial",
    "kernels": f"!$acc kernels loop independent reduction(+:v)\n{LOOP}",
    "auto": f"!$acc kernels loop gang vector reduction(+:v)\n{LOOP}",
}
IMPLICIT = {
    "implicit": f"!$acc parallel loop\n{LOOP}",
    "resident": f"!$acc data copy(v)\n!$acc parallel loop present(v)\n{LOOP}\n!$acc end data",
}
KINDS = {"optional": NAMED | IMPLICIT, "allocatable": NAMED | IMPLICIT, "pointer": IMPLICIT}


def as_dummy(kind, form):
    actual = "pointer" if kind == "pointer" else "allocatable"
    return f"""
subroutine add_to_{kind}_{form}(v)
  integer, {kind} :: v
{KINDS[kind][form]}
end subroutine

subroutine check_{kind}_dummy_{form}() bind(c)
  integer, {actual} :: v
  allocate(v, source=1)
  call add_to_{kind}_{form}(v)
  call expect(v, 1 + n * (n + 1) / 2)
  deallocate(v)
end subroutine
"""


def as_local(kind, form):
    return f"""
subroutine check_{kind}_local_{form}() bind(c)
  real(8), {kind} :: v
  allocate(v, source=1d0)
{KINDS[kind][form]}
  call expect(v, 1 + n * (n + 1) / 2)
  deallocate(v)
end subroutine
"""


DETAILS = """
subroutine count_if_asked(a, v, w)
  integer :: a(n)
  integer, optional :: v
  integer, allocatable, optional :: w
  !$acc parallel loop reduction(+:v, w)
  do i = 1, n
    a(i) = a(i) + 1
    if (present(v)) v = v + 1
    call add_two(v)
    if (present(w)) w = w + 5
  end do
end subroutine

subroutine add_two(v)
  !$acc routine seq
  integer, optional :: v
  if (present(v)) v = v + 2
end subroutine

subroutine check_an_absent_total_has_no_effect() bind(c)
  integer :: a(n), v
  integer, allocatable :: w
  a = 0
  v = 0
  w = 0
  call count_if_asked(a)
  call count_if_asked(a, v)
  call count_if_asked(a, w=w)
  call expect(a, 3)
  call expect([v, w], [3 * n, 5 * n])
end subroutine

subroutine check_the_total_of_an_inner_loop_is_private() bind(c)
  integer :: rows(500), j
  integer, allocatable :: v
  v = 0
  !$acc parallel loop gang
  do j = 1, 500
    v = j
    !$acc loop vector reduction(+:v)
    do i = 1, 100
      v = v + 1
    end do
    rows(j) = v
  end do
  call expect(rows, [(j + 100, j = 1, 500)])
end subroutine

subroutine sum_rows(rows, v, w)
  integer :: rows(500), j, v
  integer, optional :: w
  !$acc kernels
  do j = 1, 500
    v = 0
    w = 0
    !$acc loop reduction(+:w)
    do i = 1, j
      v = v + 1
      w = w + 2
    end do
    rows(j) = v + w
  end do
  !$acc end kernels
end subroutine

subroutine check_a_dummy_holds_the_sum_of_each_row_in_kernels() bind(c)
  integer :: rows(500), j, v, w
  call sum_rows(rows, v, w)
  call expect(rows, [(3 * j, j = 1, 500)])
  call expect([v, w], [500, 1000])
end subroutine

subroutine check_a_pointer_with_no_clause_leads_to_device_data() bind(c)
  integer, target :: a(n), factor
  integer, pointer :: given, found, unset
  factor = 2
  given => factor
  unset => null()
  allocate(found)
  !$acc data copyin(factor)
  factor = 0
  !$acc parallel loop
  do i = 1, n
    a(i) = given * i
    if (associated(unset)) a(i) = unset
  end do
  !$acc serial
  found = a(7) + given
  call add_two(found)
  !$acc end serial
  !$acc end data
  call expect(a, [(2 * i, i = 1, n)])
  call expect(found, 18)
  deallocate(found)
end subroutine

subroutine add_to_unallocated() bind(c)
  integer, allocatable :: v
  !$acc kernels
  v = 0
  !$acc loop independent reduction(+:v)
  do i = 1, n
    v = v + i
  end do
  !$acc end kernels
end subroutine

subroutine check_serial_code_allocates_a_total_for_itself() bind(c)
  integer, allocatable :: v
  integer :: total
  !$acc serial copyout(total)
  v = 0
  !$acc loop reduction(+:v)
  do i = 1, 100
    v = v + i
  end do
  total = v
  !$acc end serial
  call expect(total, 5050)
end subroutine

subroutine check_a_pointer_may_be_private_or_atomic() bind(c)
  integer, target :: a(n), tickets
  integer, pointer :: each, counter
  a = 1
  tickets = 0
  counter => tickets
  !$acc parallel loop private(each)
  do i = 1, n
    each => a(i)
    each = each + i
    !$acc atomic
    counter = counter + 1
  end do
  call expect(a, [(i + 1, i = 1, n)])
  call expect(tickets, n)
end subroutine
"""

CASES = [(kind, form) for kind, forms in KINDS.items() for form in forms]
TOTALS = checks(
    "totals.f90",
    "module totals\nuse checks\ninteger, parameter :: n = 30000\ncontains\n"
    + "".join(as_dummy(*case) for case in CASES)
    + "".join(as_local(kind, form) for kind, form in CASES if kind != "optional")
    + DETAILS
    + "end module\n",
)


IN_CXX = checks(
    "names.cpp",
    """
    struct Point { double x, y; };

    #define ADD for (int i = 0; i < 30000; i++) total += 1

    __attribute__((noipa)) static void add_in_each_form(double &total) {
      #pragma acc parallel loop reduction(+:total)
      ADD;
      #pragma acc parallel loop copy(total) reduction(+:total)
      ADD;
      #pragma acc parallel
      #pragma acc loop reduction(+:total)
      ADD;
      #pragma acc parallel reduction(+:total)
      #pragma acc loop
      ADD;
      #pragma acc parallel num_gangs(1) reduction(+:total)
      ADD;
      #pragma acc parallel num_gangs(1) copy(total) reduction(+:total)
      ADD;
      #pragma acc serial loop reduction(+:total)
      ADD;
      #pragma acc kernels loop reduction(+:total)
      ADD;
    }

    CHECK(a_reference) {
      double total = 1;
      add_in_each_form(total);
      EXPECT(total, 1 + 8 * 30000);
      #pragma acc data copy(total)
      add_in_each_form(total);
      EXPECT(total, 1 + 16 * 30000);
    }

    CHECK(a_reference_that_a_data_construct_names) {
      double sum = 1, &total = sum;
      #pragma acc data copy(total)
      {
        #pragma acc parallel loop reduction(+:total)
        ADD;
        #pragma acc parallel
        #pragma acc loop reduction(+:total)
        ADD;
      }
      EXPECT(sum, 60001);
    }

    CHECK(a_capture) {
      double total = 1;
      [&] {
        #pragma acc parallel loop reduction(+:total)
        ADD;
      }();
      EXPECT(total, 30001);
    }

    CHECK(a_structured_binding) {
      Point point{1, 2};
      auto &[x, y] = point;
      #pragma acc parallel loop reduction(+:x)
      for (int i = 0; i < 30000; i++) x += 1, y += 2;
      EXPECT(point.x, 30001);
      EXPECT(point.y, 60002);
    }

    CHECK(a_bit_field_in_a_loop_of_serial) {
      struct { int low : 5, high : 20; } bits{1, 2};
      auto [low, high] = bits;
      #pragma acc serial
      #pragma acc loop reduction(+:high)
      for (int i = 0; i < 100; i++) high += i;
      EXPECT(low, 1);
      EXPECT(high, 4952);
    }

    CHECK(a_member_of_an_anonymous_union) {
      union { double x; long bits; };
      x = 1;
      #pragma acc serial
      #pragma acc loop reduction(+:x)
      for (int i = 0; i < 100; i++) x += i;
      #pragma acc parallel loop reduction(+:x)
      for (int i = 0; i < 30000; i++) x += 1;
      EXPECT(x, 34951);
    }
    """,
)


@each_check(IN_CXX)
def test_cxx(device, check):
    device.check(IN_CXX, check)


def test_a_total_is_not_allocated_in_its_region(device):
    message = device.python(TOTALS, f"load({TOTALS.target!r}).add_to_unallocated()", status=2).stderr
    assert "`v` cannot be allocated" in message


@pytest.mark.parametrize("directive", ["parallel loop", "serial\n#pragma acc loop"])
def test_a_bit_field_is_refused(tmp_path, directive):
    (tmp_path / "a.cpp").write_text(
        "struct Bits { int low : 5, high : 20; };\nvoid f(Bits &bits) {\nauto &[low, high] = bits;\n"
        f"#pragma acc {directive} reduction(+:high)\nfor (int i = 0; i < 9; i++) high += i;\n}}"
    )
    assert "cannot be the total of a reduction" in shell("gpuld-c++ -acc -c a.cpp", tmp_path, check=False).stderr


@each_check(TOTALS)
def test_totals(device, check):
    device.check(TOTALS, check)


@pytest.mark.parametrize("kind", KINDS)
def test_a_loop_with_no_clause_gets_a_reduction(tmp_path, kind):
    """One thread gets the right sum from a race too."""
    (tmp_path / "a.f90").write_text(f"subroutine f(v, n)\ninteger, {kind} :: v\n{IMPLICIT['implicit']}\nend\n")
    report = shell("gpuld-fortran -acc -Minfo=accel -c a.f90", tmp_path).stderr
    assert re.findall(r"implicit reduction\S+", report) == ["implicit reduction(+:v)"]
