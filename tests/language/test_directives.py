"""The directives and clause forms that GCC lacks, by their effect."""

from support import checks, each_check

IN_C = checks(
    "directives.c",
    r"""
    #include <openacc.h>
    #define QUEUE 7
    #define ON_HOST _Pragma("acc set device_type(host)")

    static int ran_on_host(void) {
      int answer = -1;
    #pragma acc serial copyout(answer)
      answer = acc_on_device(acc_device_host);
      return answer;
    }

    CHECK(set_expands_macros_and_joins_lines) {
    #pragma acc set \
        default_async(QUEUE + 1)
      EXPECT(acc_get_default_async(), 8);
      EXPECT(__LINE__, __builtin_LINE());
    #pragma acc set default_async(acc_async_default)
    }

    CHECK(set_obeys_if) {
      int before = acc_get_default_async(), no = 0;
    #pragma acc set if(no) default_async(3)
      EXPECT(acc_get_default_async(), before);
    }

    CHECK(set_chooses_the_device) {
      ON_HOST
      EXPECT(ran_on_host(), 1);
    #pragma acc set device_type(nvidia) device_num(0)
      EXPECT(ran_on_host(), 0);
    }

    CHECK(shutdown_forgets_data_and_init_starts_again) {
      static double a[4];
    #pragma acc enter data copyin(a)
    #pragma acc shutdown if(0)
      EXPECT(acc_is_present(a, sizeof a), 1);
    #pragma acc shutdown
    #pragma acc init device_type(nvidia)
      EXPECT(acc_is_present(a, sizeof a), 0);
    }

    CHECK(zero_clears_only_new_copies) {
      double a[4] = {5, 5, 5, 5}, b[4] = {5, 5, 5, 5};
      struct { double *v; } s = {b};
    #pragma acc data copy(a)
    #pragma acc parallel loop copyout(zero: a[0:4], s.v[0:4])
      for (int i = 0; i < 4; i++)
        a[i] += i, s.v[i] += i;
      EXPECT_EACH(a, 4, 5 + i);
      EXPECT_EACH(b, 4, i);
    #pragma acc enter data create(zero: a)
    #pragma acc exit data copyout(a)
      EXPECT_EACH(a, 4, 0);
    }

    CHECK(zero_works_on_kernels) {
      double all[4] = {5, 5, 5, 5}, *a = all;
    #pragma acc kernels copyout(zero: a[0:4])
      for (int i = 0; i < 4; i++)
        a[i] += i;
      EXPECT_EACH(a, 4, i);
    }

    CHECK(a_construct_with_hints_is_still_one_statement) {
      double a[2] = {5, 5};
      for (int round = 0; round < 2; round++)
        if (round)
    #pragma acc serial copyout(zero: a[0:1])
          a[0] += 1;
        else
          a[1] = 9;
      EXPECT(a[0], 1);
      EXPECT(a[1], 9);
    }

    CHECK(this_is_an_ordinary_name) {
      int this = 1;
    #pragma acc serial copy(this)
      this++;
      EXPECT(this, 2);
    }

    CHECK(an_item_may_be_in_two_clauses) {
      double a[4] = {1, 2, 3, 4}, b[4] = {1, 1, 1, 1};
    #pragma acc parallel loop copyin(readonly: a[0:4], b) copyout(a[0 : 4])
      for (int i = 0; i < 4; i++)
        a[i] += b[i];
      EXPECT_EACH(a, 4, i + 2);
    }

    CHECK(device_type_picks_the_clauses_for_nvidia) {
      int gangs = 0;
    #pragma acc parallel num_gangs(2) device_type(radeon) num_gangs(0) device_type(nvidia) num_gangs(1) \
        device_type(*) num_gangs(-1) reduction(+:gangs)
      gangs++;
      EXPECT(gangs, 1);
    }

    CHECK(self_runs_on_this_thread) {
      for (int here = 0; here < 2; here++) {
        int answer = -1;
    #pragma acc serial self(here) copyout(answer)
        answer = acc_on_device(acc_device_host);
        EXPECT(answer, here);
      }
    }

    CHECK(data_and_wait_take_the_newer_clauses) {
      double a[2] = {1, 2};
    #pragma acc data copy(a) async(1) wait(2)
      {
    #pragma acc parallel loop async(1) wait(devnum: 0: queues: 2)
        for (int i = 0; i < 2; i++)
          a[i] *= 2;
      }
    #pragma acc wait(devnum: 0: queues: 1, 2) if(1)
      EXPECT_EACH(a, 2, 2 * i + 2);
    }

    CHECK(collapse_may_be_forced) {
      int a[6];
    #pragma acc parallel loop collapse(force: 2) copyout(a)
      for (int i = 0; i < 2; i++) {
        int first = 3 * i;
        for (int j = 0; j < 3; j++)
          a[first + j] = first + j;
      }
      EXPECT_EACH(a, 6, i);
    }

    static int double_the_middle(double *a, int n) {
    #pragma acc declare copy(a[1:n])
    #pragma acc parallel loop present(a[1:n])
      for (int i = 1; i <= n; i++)
        a[i] *= 2;
      if (n)
        return acc_is_present(a + 1, n * sizeof *a) + acc_is_present(a, sizeof *a);
      return -1;
    }

    static int table[4] = {1, 2, 3, 4};
    #pragma acc declare copyin(table[0:4])

    CHECK(a_declared_section_lasts_until_the_return) {
      double a[4] = {1, 1, 1, 1};
      EXPECT(double_the_middle(a, 2), 1);
      EXPECT_EACH(a, 4, i == 1 || i == 2 ? 2 : 1);
      EXPECT(acc_is_present(a + 1, sizeof *a), 0);
      EXPECT(acc_is_present(table, sizeof table), 1);
    }
    """,
    "-acc -O2 -Wall -Wextra -Werror",
)

IN_CXX = checks(
    "templates.cpp",
    r"""
    #include <openacc.h>

    namespace outer {
    int table[2] = {1, 2};
    #pragma acc declare copyin(table[0:2])

    template <int queue, class T> struct Field {
      T *v;
      void count(int n) {
    #pragma acc set default_async(queue)
    #pragma acc parallel loop copyin(this[0:1]) copyout(zero: v[0:n])
        for (int i = 0; i < n; i++)
          v[i] += table[1] * i;
      }
    };
    }

    CHECK(directives_work_in_templates_and_namespaces) {
      float a[3] = {9, 9, 9};
      outer::Field<4, float>{a}.count(3);
      EXPECT(acc_get_default_async(), 4);
      EXPECT_EACH(a, 3, 2 * i);
    }

    struct Counter {
      int value;
      void step() {
    #pragma acc enter data copyin(this)
    #pragma acc serial present(this)
        value++;
        EXPECT(value, 1);
    #pragma acc update self(this)
    #pragma acc exit data delete(this)
      }
    };

    CHECK(this_alone_is_the_object) {
      Counter counter{1};
      counter.step();
      EXPECT(counter.value, 2);
      EXPECT(acc_is_present(&counter, sizeof counter), 0);
    }

    CHECK(a_raw_string_is_not_a_directive) {
      EXPECT(sizeof R"x(
    #pragma acc init
    )x", 19);
    }
    """,
)

IN_FORTRAN = checks(
    "directives.f90",
    """
    module directives
      use checks
      use openacc
      implicit none
    contains
      subroutine check_set_takes_any_case_kind_and_continuation() bind(c)
        integer(8) :: queue = 4
        !$ACC Set Default_&
        ! a comment between the lines
        !$acc&Async(queue + &  ! and one after
        !$acc 1) IF(queue > 0)
        call expect(acc_get_default_async(), 5)
        !$acc set default_async(6) if(queue < 0)
        call expect(acc_get_default_async(), 5)
      end subroutine

      subroutine check_fixed_form_and_included_files_are_read() bind(c)
        integer :: first, second
        call fixed(first, second)
        call expect([first, second], [12, 21])
      end subroutine

      subroutine check_set_chooses_the_device() bind(c)
        !$acc set device_type(host)
        call expect(acc_get_device_type(), acc_device_host)
        !$acc init device_type(nvidia) device_num(0)
        call expect(acc_get_device_type(), acc_device_nvidia)
      end subroutine

      subroutine check_shutdown_forgets_data() bind(c)
        real(8), save :: a(4)
        !$acc enter data create(a)
        !$acc shutdown
        call expect(acc_is_present(a), .false.)
      end subroutine

      subroutine check_zero_and_readonly() bind(c)
        real(8), allocatable :: a(:)
        real(8) :: b(4)
        integer :: i
        a = [5, 5, 5, 5]
        b = [1, 2, 3, 4]
        !$acc data copyout(zero: A(2:3)) copyin(readonly: b) async(1)
        !$acc kernels loop async(1) present(a(2:3))
        do i = 2, 3
          a(i) = a(i) + b(i)
        end do
        !$acc end data
        call expect(a, [5, 2, 3, 5])
      end subroutine

      subroutine check_loops_end_as_in_nvfortran() bind(c)
        integer :: a(2), i
        !$acc parallel loop
        do i = 1, 2
          a(i) = i
        end do
        !$acc end parallel
        !$acc parallel
        !$acc loop
        do i = 1, 2
          a(i) = 3 * a(i)
        end do
        !$acc end loop
        !$acc end parallel
        call expect(a, [3, 6])
      end subroutine

      subroutine check_use_device_takes_scalars() bind(c)
        real(8) :: local
        call compare_addresses(local)
      end subroutine

      subroutine compare_addresses(dummy)
        real(8) :: dummy, local
        integer(8) :: found(2)
        !$acc data create(dummy, local)
        !$acc host_data use_device(dummy, local)
        found = [loc(dummy), loc(local)]
        !$acc end host_data
        call expect(found == transfer([acc_deviceptr(dummy), acc_deviceptr(local)], found), .true.)
        call expect(found == [loc(dummy), loc(local)], .false.)
        !$acc end data
      end subroutine

      subroutine double_the_middle(a, n)
        real(8) :: a(:)
        integer :: n
        !$acc declare copy(a(2:n + 1))
        interface
          subroutine unused(x)
            real :: x
          end subroutine
        end interface
        integer :: i, real_count
        real_count = n
        !$acc parallel loop present(a(2:n + 1))
        do i = 2, real_count + 1
          a(i) = 2 * a(i)
        end do
        call expect(a, 1)
        if (n > 0) return
        a = 0
      end subroutine

      subroutine check_a_declared_section_lasts_until_the_return() bind(c)
        real(8) :: a(4)
        a = 1
        call double_the_middle(a, 2)
        call expect(a, [1, 2, 2, 1])
        call expect(acc_is_present(a(2:3)), .false.)
      end subroutine
    end module
    """,
    before={
        "outer.inc": "      include 'inner.inc'\n",
        "inner.inc": "!$acc set default_async(21)\n",
        "fixed.f": f"""
      subroutine fixed(i, j)
      use openacc
{"C$ACC SET DEFAULT_ASYNC(10 +":72}00000030
c     a comment between the lines
*$acc1 2)
      i = acc_get_default_async()
      include 'outer.inc'
      j = acc_get_default_async()
      end
""",
    },
)


@each_check(IN_C)
def test_c(device, check):
    device.check(IN_C, check)


@each_check(IN_CXX)
def test_cxx(device, check):
    device.check(IN_CXX, check)


@each_check(IN_FORTRAN)
def test_fortran(device, check):
    device.check(IN_FORTRAN, check)
