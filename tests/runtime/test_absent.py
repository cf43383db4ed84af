"""Pointers to absent data that reach another file's routine, or whose use cannot be foreseen."""

import re

import pytest

from support import Project

ILLEGAL_ADDRESS = 700
on_devices = pytest.mark.devices("checked", "nvidia")

SHARED = """
    struct row { int length; double *cells; };
    struct view { double *first; };
    #pragma acc routine seq
    void set(double *target, int i);
    #pragma acc routine seq
    void set_if(double *target, int i, int wanted);
    #pragma acc routine seq
    void set_row(struct row *row, int i);
    #pragma acc routine seq
    void set_view(struct view view, int i);
    #pragma acc routine seq
    void pass_on(struct row *row, int i);
    #pragma acc routine seq
    void aim(struct row *row, double *cells);
    #pragma acc routine seq
    double *keep_or_set(double *target, int wanted);
"""

IN_C = Project(
    {
        "shared.h": SHARED,
        "far.c": """
            #include "shared.h"
            void set(double *target, int i) { target[i] = i; }
            void set_if(double *target, int i, int wanted) { if (wanted) target[i] = -i; }
            void set_row(struct row *row, int i) { row->cells[i] = i; }
            void set_view(struct view view, int i) { view.first[i] = i; }
            void aim(struct row *row, double *cells) { row->cells = cells; }
            double *keep_or_set(double *target, int wanted) { if (wanted) *target = 1; return target; }
        """,
        "near.c": """
            #include "shared.h"
            void pass_on(struct row *row, int i) { set_row(row, i); }
        """,
        "work.c": """
            #include <stdlib.h>
            #include "shared.h"
            static double *fresh(void) { return calloc(64, sizeof(double)); }

            void bare(void) {
              double *a = fresh();
              #pragma acc parallel loop
              for (int i = 0; i < 64; i++) set(a, i);
            }
            void in_a_local(void) {
              double *a = fresh();
              #pragma acc parallel loop
              for (int i = 0; i < 64; i++) set_view((struct view){a}, i);
            }
            double member(int is_present) {
              struct { long before; struct row inner; } outer = {0, {64, fresh()}};
              double *cells = outer.inner.cells;
              #pragma acc data copy(cells[0:64]) if(is_present)
              #pragma acc parallel loop
              for (int i = 0; i < 64; i++) pass_on(&outer.inner, i);
              return cells[63];
            }
            double detached(int detaches) {
              struct row row = {64, fresh()};
              #pragma acc enter data copyin(row, row.cells[0:64])
              for (int round = 0; round < 3; round++) {
                #pragma acc exit data copyout(row.cells[0:64]) if(round == 2 && detaches)
                #pragma acc parallel loop present(row)
                for (int i = 0; i < 64; i++) set_row(&row, i);
              }
              #pragma acc exit data copyout(row.cells[0:64]) delete(row)
              return row.cells[63];
            }
            double replaced(void) {
              struct row row = {64, fresh()};
              double *other = fresh();
              #pragma acc serial copyin(row) copy(other[0:64])
              { aim(&row, other); set_row(&row, 5); }
              return other[5];
            }
            double returned(void) {
              double *a = fresh(), *seen[1];
              #pragma acc serial copyout(seen)
              seen[0] = keep_or_set(a, 0);
              return seen[0] == a;
            }

            double conditional(int wanted) {
              double *unused = fresh(), *a = fresh();
              #pragma acc parallel loop async(3)
              for (int i = 0; i < 64; i++) set_if(a, i, wanted);
              #pragma acc wait
              return unused[0] + a[63];
            }
            double chosen(int wanted) {
              double *here = fresh(), *there = fresh();
              #pragma acc parallel loop copy(here[0:64])
              for (int i = 0; i < 64; i++) (wanted ? there : here)[i] = i;
              return here[63];
            }
            double partly_attached(int wanted) {
              struct row *rows = calloc(3, sizeof *rows);
              for (int k = 0; k < 3; k++) rows[k].cells = fresh();
              #pragma acc enter data copyin(rows[0:3])
              for (int k = 0; k < 2; k++) {
                #pragma acc enter data copyin(rows[k].cells[0:64])
              }
              #pragma acc parallel loop present(rows[0:3])
              for (int k = 0; k < 2 + wanted; k++) rows[k].cells[9] = 9;
              #pragma acc update self(rows[1].cells[0:64])
              return rows[1].cells[9];
            }
            double set_conditionally(int wanted) {
              struct row row = {64, fresh()};
              double *before = row.cells;
              #pragma acc parallel loop copy(row)
              for (int i = 0; i < 64; i++) set_if(row.cells, i, wanted);
              return row.cells == before;
            }
            double after_another(void) { return chosen(0) + conditional(0); }
        """,
    },
    """
    gpuld-cc -acc -O2 -fPIC -shared far.c -o libfar.so
    gpuld-cc -acc -O2 -fPIC -shared work.c near.c -L. -lfar -Wl,-rpath,'$ORIGIN' -o libwork.so
    """,
    "./libwork.so",
)

IN_FORTRAN = Project(
    {
        "fields.f90": """
            module fields
              type field
                real(8), allocatable :: from(:), to(:), unused(:)
              end type
            contains
              subroutine twice(f, i)
                !$acc routine seq
                type(field) :: f
                f%to(i) = 2 * f%from(i)
              end subroutine
              subroutine clear(a, i)
                !$acc routine seq
                real(8) :: a(:)
                a(i) = 0
              end subroutine
            end module
        """,
        "main.f90": """
            program main
              use fields
              type(field) :: f, many(3)
              allocate (f%from(64), f%to(64), source=1d0)
              many = f
              !$acc parallel loop
              do i = 1, 64
                call twice(f, i)
              end do
              !$acc parallel loop collapse(2)
              do k = 1, 3
                do i = 1, 64
                  call twice(many(k), i)
                end do
              end do
              if (any(f%to /= 2) .or. any(many(3)%to /= 2)) error stop 'not copied'
              !$acc enter data copyin(f)
              !$acc parallel loop default(present)
              do i = 1, 64
                call clear(f%to, i)
              end do
            end program
        """,
    },
    "gpuld-fortran -acc -O2 fields.f90 main.f90 -o program",
)

IN_CXX = Project(
    {
        "grid.h": """
            #include <vector>
            struct Grid {
              std::vector<double> cells;
              #pragma acc routine seq
              void fill(int i);
            };
        """,
        "grid.cpp": '#include "grid.h"\nvoid Grid::fill(int i) { cells[i] = cells.size(); }\n',
        "main.cpp": """
            #include "grid.h"
            int main() {
              Grid grid{std::vector<double>(64)};
              #pragma acc parallel loop
              for (int i = 0; i < 64; i++) grid.fill(i);
              return grid.cells[63] != 64;
            }
        """,
    },
    "gpuld-c++ -acc -O2 grid.cpp main.cpp -o program",
)


@on_devices
def test_a_certain_use_in_another_file_is_refused_before_the_launch(device):
    script = f"""
        import gpuld
        work = gpuld.load('./libwork.so')
        for call, name, place in [
            (work.bare, 'a', '{IN_C.line_of("far.c", "void set(")}'),
            (work.in_a_local, 'a', '{IN_C.line_of("far.c", "void set_view(")}'),
            (lambda: work.member(0), 'outer.inner.cells', '{IN_C.line_of("far.c", "void set_row(")}'),
            (lambda: work.detached(1), 'row.cells', '{IN_C.line_of("far.c", "void set_row(")}'),
        ]:
            with raises(gpuld.Error, f'`{{name}}` is not present') as caught: call()
            assert f'copy({{name}}[0:n])' in str(caught.error) and place in str(caught.error), caught.error
        expect(load('./libwork.so').member(1), 63)
    """
    device.python(IN_C, script)


@on_devices
def test_pointers_that_are_unused_replaced_or_handed_back_go_on_working(device):
    script = """
        work = load('./libwork.so')
        for value, wanted in [(work.conditional(0), 0), (work.chosen(0), 63), (work.partly_attached(0), 9),
                              (work.set_conditionally(0), 1), (work.replaced(), 5), (work.returned(), 1),
                              (work.detached(0), 63)]:
            expect(value, wanted)
    """
    device.python(IN_C, script)


@on_devices
def test_components_that_another_file_uses_are_copied_unless_they_must_be_present(device):
    assert "`f%to` is not present" in device.run(IN_FORTRAN, "./program", status=1).stderr


@on_devices
def test_a_vector_that_another_files_method_uses_is_copied(device):
    device.run(IN_CXX, "./program")


@pytest.mark.devices("checked", "fake", "nvidia")
@pytest.mark.parametrize(
    ("function", "absent", "file", "use"),
    [
        ("conditional", "`a` is not present on the device,", "far.c", "void set_if("),
        ("set_conditionally", "`row.cells` is not present on the device,", "far.c", "void set_if("),
        ("chosen", "`there` is not present on the device,", "work.c", "there : here"),
        ("partly_attached", "`rows.cells` is not present on the device in element 2", "work.c", "cells[9] = 9"),
    ],
)
def test_a_fault_names_the_absent_data_and_its_use(device, function, absent, file, use):
    fault = {"FAKE_CUDA_FAIL": f"cuLaunchKernel:1:{ILLEGAL_ADDRESS}"}
    said = device.refused(IN_C, f"load('./libwork.so').{function}(1)", GPULD_TEST_GPU_WRAPPER=None, **fault)
    assert re.search(f"{absent}.* at {IN_C.line_of(file, use)}\n  fix .*copy", said), said
    assert said.count("  absent ") == 1, said


def test_a_fault_at_a_wait_names_only_what_may_still_have_been_running(fake):
    fault = {"FAKE_CUDA_FAIL": f"cuStreamSynchronize:2:{ILLEGAL_ADDRESS}"}
    said = fake.refused(IN_C, "load('./libwork.so').after_another()", **fault)
    assert "`a` is not present" in said and "`there`" not in said, said
