"""OpenMP's data directives, device routines and environment variables."""

import pytest

from support import checks, each_check, library

DATA = checks(
    "data.c",
    r"""
    #include <omp.h>
    #define DEVICE omp_get_default_device()
    #define HOST omp_get_initial_device()

    static int on_device(int *p) {
      int value;
    #pragma omp target map(from : value)
      value = *p;
      return value;
    }

    CHECK(copies_happen_at_the_first_entry_and_the_last_exit) {
      int x[2] = {1, 1};
    #pragma omp target data map(x)
      {
        x[0] = 2;
    #pragma omp target map(x)
        x[0] += 10;
        EXPECT(x[0], 2);
      }
      EXPECT(x[0], 11);
      EXPECT(omp_target_is_present(x, DEVICE), 0);
    }

    CHECK(always_copies_regardless) {
      int x = 1;
    #pragma omp target enter data map(to : x)
      x = 2;
    #pragma omp target map(always, tofrom : x)
      x *= 10;
      EXPECT(x, 20);
      x = 3;
    #pragma omp target data map(always, from : x)
      EXPECT(on_device(&x), 20);
      EXPECT(x, 20);
    #pragma omp target exit data map(release : x)
      EXPECT(omp_target_is_present(&x, DEVICE), 0);
    }

    CHECK(delete_ends_a_data_constructs_mapping) {
      int x = 1;
    #pragma omp target data map(x)
      {
    #pragma omp target enter data map(to : x)
    #pragma omp target map(x)
        x = 2;
    #pragma omp target exit data map(delete : x)
        EXPECT(omp_target_is_present(&x, DEVICE), 0);
      }
      EXPECT(x, 1);
    }

    CHECK(empty_sections_refer_to_what_they_point_into) {
      int x[2] = {1, 2}, *p = x, is_null = 0;
    #pragma omp target map(is_null)
      is_null = !p;
      EXPECT(is_null, _OPENMP < 202011);
    #pragma omp target enter data map(to : x)
    #pragma omp target enter data map(to : p[:0])
    #pragma omp target exit data map(release : x)
      EXPECT(on_device(p + 1), 2);
    #pragma omp target exit data map(delete : p[:0])
      EXPECT(omp_target_is_present(x, DEVICE), 0);
    }

    CHECK(directive_counts_a_mapping_once) {
      int x[4] = {0}, *p = x, *q = x + 2;
    #pragma omp target enter data map(to : x)
    #pragma omp target enter data map(alloc : p[:1], q[:1])
    #pragma omp target exit data map(release : x)
      EXPECT(omp_target_is_present(x, DEVICE), 1);
    #pragma omp target exit data map(release : x)
      EXPECT(omp_target_is_present(x, DEVICE), 0);
    }

    CHECK(pointer_member_to_unmapped_data_is_null_only_on_the_device) {
      int x, is_null = 0;
      struct { int *p; } s = {&x};
    #pragma omp target map(s, s.p[:0], is_null)
      is_null = !s.p;
      EXPECT(is_null, _OPENMP < 202011);
      EXPECT(s.p == &x, 1);
    }

    CHECK(update_moves_sections_and_ignores_absent_data) {
      int x[4] = {0, 1, 2, 3};
    #pragma omp target update to(x) from(x[:1])
    #pragma omp target data map(to : x)
      {
        x[1] = x[2] = x[3] = 9;
    #pragma omp target update to(x[1:1]) from(x[3:1])
        EXPECT(on_device(x + 1) * 10 + on_device(x + 2), 92);
        EXPECT(x[3], 3);
      }
    }

    CHECK(members_and_the_pointers_among_them) {
      int values[3] = {1, 2, 3};
      struct { int n, unmapped[100], *v; } s = {3, {0}, values}, *p = &s;
    #pragma omp target data map(to : p->n, p->v) map(p->v[:3])
    #pragma omp target map(p->n, p->v, p->v[:3])
      for (int i = 0; i < p->n; i++) p->v[i] *= 2;
      EXPECT(s.v == values, 1);
      EXPECT_EACH(values, 3, 2 * i + 2);
      EXPECT(omp_target_is_present(&s.v, DEVICE), 0);
    }

    int table[3] = {1, 2, 3}, linked[2] = {4, 5}, *pointer;
    #pragma omp declare target to(table, pointer) link(linked)
    #pragma omp declare target
    static int second(void) { return linked[1] + table[1]; }
    #pragma omp end declare target

    CHECK(declared_and_link_variables) {
      int sum = 0, one = 100;
      table[1] = -1, linked[1] = 50, pointer = &one;
      EXPECT(omp_target_is_present(table, DEVICE) - omp_target_is_present(linked, DEVICE), 1);
    #pragma omp target map(sum, linked, pointer[:1])
      sum = second() + *pointer, linked[0] = 7;
      EXPECT(sum, 152);
      EXPECT(linked[0], 7);
    #pragma omp target update from(table)
      EXPECT(table[1], 2);
    }

    CHECK(device_pointers_go_both_ways) {
      int x[2] = {1, 2}, *p = x, *own = omp_target_alloc(sizeof x, DEVICE);
    #pragma omp target data map(x)
    #pragma omp target data use_device_ptr(p)
      {
        EXPECT(p == x, 0);
        EXPECT(omp_target_memcpy(own, p, sizeof(int), sizeof(int), 0, DEVICE, DEVICE), 0);
    #pragma omp target is_device_ptr(p, own)
        p[1] = own[1] + 10;
      }
      EXPECT(x[1], 11);
      omp_target_free(own, DEVICE);
    }

    CHECK(associated_memory_outlasts_exits) {
      int x[2] = {1, 2}, *own = omp_target_alloc(16, DEVICE), seven = 7;
      omp_target_memcpy(own, &seven, sizeof seven, 8, 0, DEVICE, HOST);
      EXPECT(omp_target_associate_ptr(x, own, sizeof x, 8, DEVICE), 0);
      EXPECT(omp_target_associate_ptr(x, own, sizeof x, 8, DEVICE), 0);
      EXPECT(omp_target_associate_ptr(x, own, sizeof x, 0, DEVICE) != 0, 1);
    #pragma omp target exit data map(delete : x)
      EXPECT(on_device(x), 7);
      EXPECT(omp_target_disassociate_ptr(x, DEVICE), 0);
      EXPECT(omp_target_disassociate_ptr(x, DEVICE) != 0, 1);
      omp_target_free(own, DEVICE);
    }

    CHECK(rectangles_are_copied_by_rows) {
      int from[3][4], to[2][2] = {0}, *own = omp_target_alloc(5 * 5 * sizeof(int), DEVICE);
      size_t volume[] = {2, 2}, zero[] = {0, 0}, at[] = {1, 2}, far[] = {3, 3}, wide[] = {3, 4}, five[] = {5, 5};
      for (int i = 0; i < 12; i++) from[i / 4][i % 4] = i;
      EXPECT(omp_target_memcpy_rect(own, from, sizeof(int), 2, volume, far, at, five, wide, DEVICE, HOST), 0);
      EXPECT(omp_target_memcpy_rect(to, own, sizeof(int), 2, volume, zero, far, volume, five, HOST, DEVICE), 0);
      EXPECT(to[0][0] * 100 + to[1][1], 611);
      EXPECT(omp_target_memcpy_rect(to, own, sizeof(int), 2, volume, at, far, volume, five, HOST, DEVICE) != 0, 1);
      omp_target_free(own, DEVICE);
    }

    CHECK(routines_report_a_bad_device_or_size) {
      int x = 0;
      EXPECT(omp_target_alloc(4, HOST + 1) == NULL, 1);
      EXPECT(omp_target_alloc((size_t)1 << 50, DEVICE) == NULL, 1);
      EXPECT(omp_target_memcpy(&x, &x, 4, 0, 0, -7, HOST) != 0, 1);
      EXPECT(omp_target_is_present(&x, HOST), 1);
    }

    CHECK(tasks_inherit_the_default_device) {
      int before = DEVICE, on_host = 0;
      omp_set_default_device(HOST);
    #pragma omp parallel num_threads(2) reduction(+ : on_host)
    #pragma omp target map(on_host)
      on_host += omp_is_initial_device();
      omp_set_default_device(before);
      EXPECT(on_host, 2);
    }
    """,
    "-mp=gpu -O2",
)

FORTRAN = checks(
    "fortran.f90",
    """
    module state
      implicit none
      real(8) :: factor = 1
      real(8), allocatable :: kept(:)
      !$omp declare target(factor, kept)
      type field
        integer :: n
        real(8), pointer :: v(:)
      end type
    contains
      real(8) function scaled(i)
        !$omp declare target
        integer, value :: i
        scaled = factor * kept(i)
      end

      subroutine add_and_sum(grid, step, total, extra)
        real(8) :: grid(:, :), step, total
        real(8), optional :: extra(:)
        integer :: i, j
        !$omp target teams distribute parallel do simd collapse(2) reduction(+: total)
        do j = 1, size(grid, 2)
          do i = 1, size(grid, 1)
            grid(i, j) = grid(i, j) + step
            if (present(extra)) grid(i, j) = grid(i, j) + extra(i)
            total = total + grid(i, j)
          end do
        end do
      end
    end

    subroutine check_dummy_arguments() bind(c)
      use checks
      use state
      real(8) :: grid(30, 20), total, extra(30)
      grid = 1; extra = 10; total = 5
      call add_and_sum(grid, 2d0, total)
      call expect(total, 1805d0)
      call add_and_sum(grid, 0d0, total, extra)
      call expect(total, 1805d0 + 7800)
    end

    subroutine check_declared_allocatable_is_copied_by_map() bind(c)
      use checks
      use state
      real(8) :: most
      integer :: i
      kept = [(real(i, 8), i = 1, 100)]
      factor = 2; most = 0
      !$omp target enter data map(to: kept)
      !$omp target update to(factor)
      kept = -1; factor = -1
      !$omp target teams distribute parallel do reduction(max: most)
      do i = 100, 1, -3
        most = max(most, scaled(i))
      end do
      !$omp target exit data map(delete: kept)
      call expect(most, 200d0)
    end

    subroutine check_components_and_pointers() bind(c)
      use checks
      use state
      type(field) :: f
      real(8), pointer :: p(:)
      integer :: i
      allocate(f%v(4), p(2:5))
      f%n = 4; f%v = 1; p = 2
      !$omp target enter data map(to: f%n, f%v, p)
      f%v = -1; p = -1
      !$omp target parallel do map(f%n, f%v)
      do i = 1, f%n
        f%v(i) = f%v(i) + p(i + 1) * i
      end do
      !$omp target exit data map(from: f%v) map(release: f%n, p)
      call expect(sum(f%v), 24d0)
    end

    subroutine check_routines() bind(c)
      use checks
      use omp_lib
      use iso_c_binding
      integer, target :: seen(3)
      logical :: initial
      call omp_set_default_device(omp_get_default_device())
      !$omp target teams num_teams(3) map(from: seen, initial)
      !$omp parallel num_threads(1)
      seen(omp_get_team_num() + 1) = omp_get_num_teams() + omp_get_device_num() * 0
      initial = omp_is_initial_device()
      !$omp end parallel
      !$omp end target teams
      call expect(real(sum(seen), 8), 9d0)
      call expect(merge(1d0, 0d0, initial), 0d0)
      call expect(real(omp_get_initial_device(), 8), real(omp_get_num_devices(), 8))
      !$omp target data map(seen)
      call expect(real(omp_target_is_present(c_loc(seen), omp_get_default_device()), 8), 1d0)
      !$omp end target data
    end
    """,
    "-mp=gpu -O2",
)

CHOICES = library(
    "choices.c",
    """
    #include <omp.h>
    static int a[100];
    double on_host(void) {
      int initial = -1;
    #pragma omp target map(initial)
      initial = omp_is_initial_device();
      return initial;
    }
    double devices(void) { return omp_get_num_devices(); }
    void on_device(int number) {
    #pragma omp target device(number) /* numbered */
      a[0] = 1;
    }
    void overlap(void) {
    #pragma omp target data map(a[:50])
    #pragma omp target map(a[25:50]) /* overlapping */
      a[30] = 1;
    }
    void negative(int n) {
    #pragma omp target enter data map(to : a[:n])
    }
    double a_is_present(void) { return omp_target_is_present(a, 0); }
    """,
    "-mp=gpu -O2",
)


@each_check(DATA)
def test_data(device, check):
    device.check(DATA, check)


@each_check(FORTRAN)
def test_fortran(device, check):
    device.check(FORTRAN, check)


@pytest.mark.devices("emulated")
@pytest.mark.parametrize(
    ("variables", "on_host", "devices"),
    [
        ({"OMP_TARGET_OFFLOAD": "MANDATORY"}, 0, 1),
        ({"OMP_TARGET_OFFLOAD": "disabled"}, 1, 0),
        ({"OMP_DEFAULT_DEVICE": "1"}, 1, 1),
        ({"GPULD_DEVICE": "host"}, 1, 0),
    ],
)
def test_environment_chooses_the_device(device, variables, on_host, devices):
    script = f"lib = load('libchoices.so'); expect((lib.on_host(), lib.devices()), {(on_host, devices)})"
    assert device.python(CHOICES, script, **variables).stderr == ""


@pytest.mark.devices("host")
def test_mandatory_offload_never_falls_back(device):
    message = device.refused(CHOICES, "load('libchoices.so').on_host()", OMP_TARGET_OFFLOAD="mandatory")
    assert "OMP_TARGET_OFFLOAD is mandatory" in message


@pytest.mark.parametrize(
    ("variables", "number"),
    [
        ({}, 0),
        ({"OMP_DEFAULT_DEVICE": 1}, 1),
        ({"ACC_DEVICE_NUM": 1}, 1),
        ({"ACC_DEVICE_NUM": 1, "OMP_DEFAULT_DEVICE": 0}, 0),
    ],
)
def test_default_gpu_is_openaccs_until_one_is_chosen(fake, variables, number):
    script = f"load('libchoices.so').on_host(); expect(Driver().launches()[0].device, {number})"
    fake.python(CHOICES, script, FAKE_CUDA_DEVICES=2, **variables)


@pytest.mark.devices("emulated")
@pytest.mark.parametrize(
    ("call", "texts"),
    [
        ("on_device(5)", ["there is no OpenMP device number 5", CHOICES.line_of("choices.c", "numbered")]),
        ("overlap()", ["`a`", "present", CHOICES.line_of("choices.c", "overlapping")]),
        ("negative(-2)", ["`a` has a negative size"]),
    ],
)
def test_bad_input_is_named(device, call, texts):
    message = device.refused(CHOICES, f"load('libchoices.so').{call}")
    assert all(text in message for text in texts), message


@pytest.mark.devices("emulated")
def test_caught_error_closes_the_data_construct(device):
    script = """
        import gpuld
        lib = gpuld.load("./libchoices.so")
        with raises(Exception, "`a`"):
            lib.overlap()
        expect(load("libchoices.so").a_is_present(), 0)
    """
    device.python(CHOICES, script)
