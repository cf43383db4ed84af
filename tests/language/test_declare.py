"""The declare directive (OpenACC 2.7, section 2.13), with the two ways in which stock GCC silently gets it wrong."""

from support import ARRAYS, checks, each_check

IN_C = checks(
    "declare.c",
    """
    #include "arrays.h"

    double initial[4] = {1, 2, 3, 4}, table[N], resident[N], linked[N];
    const int squares[4] = {0, 1, 4, 9};
    int counter = 5, factor;
    double *global_pointer;
    #pragma acc declare copyin(initial, squares, counter) create(table, factor, global_pointer)
    #pragma acc declare device_resident(resident) link(linked)

    extern int elsewhere;
    #pragma acc declare create(elsewhere)
    static int same_name = 1;
    #pragma acc declare copyin(same_name)
    int same_name_of_the_other_file(void);

    #pragma acc routine seq
    __attribute__((noinline)) static double scaled_entry(int i) { return factor * table[i]; }

    #pragma acc routine seq
    __attribute__((noinline)) static void double_linked(int i) { linked[i] *= 2; }

    CHECK(copyin_starts_from_the_initializer) {
      double seen[4];
      #pragma acc parallel loop copyout(seen)
      for (int i = 0; i < 4; i++) seen[i] = initial[i] + 10 * squares[i];
      EXPECT_EACH(seen, 4, i + 1 + 10 * i * i);
    }

    CHECK(a_global_is_present_for_good) {
      EXPECT(PRESENT(table, N), 1);
      #pragma acc enter data copyin(table)
      #pragma acc exit data delete(table) finalize
      EXPECT(PRESENT(table, N), 1);
    }

    CHECK(a_global_has_two_copies) {
      fill(table, N, 1);
      #pragma acc parallel loop copy(table)
      for (int i = 0; i < N; i++) table[i] = 500 + i;
      EXPECT_EACH(table, N, 1 + i);
      EXPECT_ON_DEVICE(table, N, 500 + i);
    }

    CHECK(update_device_of_a_whole_variable_is_not_dropped) {
      double seen[N];
      fill(table, N, 20);
      factor = 3;
      #pragma acc update device(table, factor)
      fill(table, N, -1);
      factor = -1;
      #pragma acc parallel loop copyout(seen)
      for (int i = 0; i < N; i++) seen[i] = scaled_entry(i);
      EXPECT_EACH(seen, N, 60 + 3 * i);
    }

    CHECK(update_self_of_a_whole_variable_is_not_dropped) {
      fill_device(table, N, 700);
      #pragma acc update self(table)
      EXPECT_EACH(table, N, 700 + i);
    }

    CHECK(update_if_present_of_a_whole_variable_is_not_dropped) {
      fill_device(table, N, 800);
      #pragma acc update self(table) if_present
      EXPECT_EACH(table, N, 800 + i);
    }

    CHECK(a_declared_scalar_is_not_firstprivate) {
      #pragma acc serial
      counter += 10;
      #pragma acc parallel num_gangs(1)
      counter += 100;
      #pragma acc kernels
      counter += 1000;
      EXPECT(counter, 5);
      #pragma acc update self(counter)
      EXPECT(counter, 1115);
    }

    CHECK(a_declared_scalar_may_be_reduced_into) {
      factor = 1;
      #pragma acc update device(factor)
      #pragma acc parallel loop reduction(+:factor)
      for (int i = 0; i < N; i++) factor += i;
      #pragma acc update self(factor)
      EXPECT(factor, 4951);
    }

    CHECK(device_resident_keeps_its_value_between_regions) {
      double sum = 0;
      #pragma acc parallel loop
      for (int i = 0; i < N; i++) resident[i] = i;
      #pragma acc parallel loop reduction(+:sum)
      for (int i = 0; i < N; i++) sum += resident[i];
      EXPECT(sum, 4950);
    }

    CHECK(link_is_present_only_while_mapped) {
      EXPECT(PRESENT(linked, N), 0);
      for (int round = 1; round <= 2; round++) {
        fill(linked, N, round);
        #pragma acc data copy(linked)
        {
          #pragma acc parallel loop
          for (int i = 0; i < N; i++) double_linked(i);
          EXPECT_EACH(linked, N, round + i);
        }
        EXPECT_EACH(linked, N, 2 * (round + i));
        EXPECT(PRESENT(linked, N), 0);
      }
    }

    CHECK(a_declared_pointer_is_attached_to_its_section) {
      double a[N];
      fill(a, N, 1);
      global_pointer = a;
      #pragma acc enter data copyin(global_pointer[0:N])
      #pragma acc parallel loop
      for (int i = 0; i < N; i++) global_pointer[i] *= 2;
      EXPECT_EACH(a, N, 1 + i);
      #pragma acc exit data copyout(global_pointer[0:N])
      EXPECT_EACH(a, N, 2 + 2 * i);
    }

    CHECK(an_extern_variable_is_one_variable) {
      #pragma acc serial
      elsewhere = 77;
      #pragma acc update self(elsewhere)
      EXPECT(elsewhere, 77);
    }

    CHECK(static_variables_of_one_name_stay_apart) {
      int seen;
      #pragma acc serial copyout(seen)
      seen = same_name++;
      EXPECT(seen, 1);
      EXPECT(same_name_of_the_other_file(), 2);
    }

    static double *with_declared_locals(double first) {
      double in[N], scratch[N], out[N];
      fill(in, N, first);
      #pragma acc declare create(in, scratch)
      #pragma acc update device(in)
      #pragma acc parallel loop
      for (int i = 0; i < N; i++) scratch[i] = 2 * in[i];
      read_device(out, scratch, N);
      EXPECT_EACH(out, N, 2 * (first + i));
      double *volatile address = scratch;
      return address;
    }

    static double *with_copied_locals(double first) {
      double in[N];
      fill(in, N, first);
      #pragma acc declare copyin(in)
      EXPECT_ON_DEVICE(in, N, first + i);
      double *volatile address = in;
      return address;
    }

    CHECK(a_local_copyin_is_made_afresh_in_each_call) {
      for (int call = 0; call < 2; call++) EXPECT(PRESENT(with_copied_locals(call), N), 0);
    }

    CHECK(a_local_declare_lasts_for_the_call) {
      EXPECT(PRESENT(with_declared_locals(1), N), 0);
      EXPECT(PRESENT(with_declared_locals(50), N), 0);
    }
    """,
    before={
        **ARRAYS,
        "other.c": """
            int elsewhere;
            #pragma acc declare create(elsewhere)
            static int same_name = 2;
            #pragma acc declare copyin(same_name)

            int same_name_of_the_other_file(void) {
              int seen;
              #pragma acc serial copyout(seen)
              seen = same_name++;
              return seen;
            }
            """,
    },
)

IN_FORTRAN = checks(
    "declare.f90",
    """
    module rules
      use checks
      use openacc
      use tables
      implicit none
    contains
      subroutine check_copyin_starts_from_the_initializer() bind(c)
        integer :: seen(4), i
        !$acc parallel loop copyout(seen)
        do i = 1, 4
          seen(i) = primes(i)
        end do
        call expect(seen, [2, 3, 5, 7])
        call expect(acc_is_present(primes), .true.)
      end subroutine

      subroutine check_update_device_of_a_whole_variable_is_not_dropped() bind(c)
        real(8) :: seen(4)
        integer :: i
        table = [1, 2, 3, 4]
        factor = 3
        !$acc update device(table, factor)
        table = -1
        factor = -1
        !$acc parallel loop copyout(seen)
        do i = 1, 4
          seen(i) = scaled_entry(i)
        end do
        call expect(seen, [3, 6, 9, 12])
      end subroutine

      subroutine check_update_self_of_a_whole_variable_is_not_dropped() bind(c)
        integer :: i
        table = 0
        !$acc parallel loop
        do i = 1, 4
          table(i) = 10 * i
        end do
        call expect(table, 0)
        !$acc update self(table)
        call expect(table, [10, 20, 30, 40])
      end subroutine

      subroutine check_a_declared_scalar_is_not_firstprivate() bind(c)
        !$acc serial
        counter = counter + 10
        !$acc end serial
        !$acc parallel num_gangs(1)
        counter = counter + 100
        !$acc end parallel
        call expect(counter, 5)
        !$acc update self(counter)
        call expect(counter, 115)
      end subroutine

      subroutine check_link_is_present_only_while_mapped() bind(c)
        integer :: i
        call expect(acc_is_present(linked), .false.)
        linked = [1, 2, 3, 4]
        !$acc data copy(linked)
        !$acc parallel loop
        do i = 1, 4
          call double_linked(i)
        end do
        call expect(linked, [1, 2, 3, 4])
        !$acc end data
        call expect(linked, [2, 4, 6, 8])
      end subroutine

      subroutine check_a_common_block_is_declared_whole() bind(c)
        integer :: first, rest(3), i
        common /block/ first, rest
        !$acc declare create(/block/)
        first = 7
        rest = 0
        !$acc update device(/block/)
        !$acc parallel loop
        do i = 1, 3
          rest(i) = first * i
        end do
        call expect(rest, 0)
        !$acc update self(rest)
        call expect(rest, [7, 14, 21])
      end subroutine

      subroutine add_ten(a)
        real(8) :: a(4), scratch(4)
        !$acc declare copy(a) create(scratch)
        integer :: i
        !$acc parallel loop default(present)
        do i = 1, 4
          scratch(i) = a(i) + 10
          a(i) = scratch(i)
        end do
        call expect(a, [1, 2, 3, 4])
      end subroutine

      subroutine check_a_local_declare_lasts_for_the_call() bind(c)
        real(8) :: a(4)
        a = [1, 2, 3, 4]
        call add_ten(a)
        call expect(a, [11, 12, 13, 14])
        call expect(acc_is_present(a), .false.)
      end subroutine
    end module
    """,
    before={
        "tables.f90": """
            module tables
              implicit none
              integer :: primes(4) = [2, 3, 5, 7], counter = 5, factor
              real(8) :: table(4), linked(4)
              !$acc declare copyin(primes, counter) create(table, factor) link(linked)
            contains
              real(8) function scaled_entry(i)
                !$acc routine seq
                integer, value :: i
                scaled_entry = factor * table(i)
              end function

              subroutine double_linked(i)
                !$acc routine seq
                integer, value :: i
                linked(i) = 2 * linked(i)
              end subroutine
            end module
            """
    },
)


@each_check(IN_C)
def test_c(device, check):
    device.check(IN_C, check)


@each_check(IN_FORTRAN)
def test_fortran(device, check):
    device.check(IN_FORTRAN, check)
