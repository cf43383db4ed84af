"""`declare` on Fortran's allocatables and common blocks."""

import pytest

from support import checks, each_check

STORE = """
    module store
      implicit none
      real(8), allocatable :: samples(:), spare(:), grid(:, :), factor
      !$acc declare create(samples, spare, grid, factor)
    contains
      real(8) function sample(i)
        !$acc routine seq
        integer, value :: i
        sample = samples(i)
      end function

      real(8) function device_total() result(total)
        integer :: i
        total = 0
        !$acc parallel loop reduction(+:total)
        do i = lbound(samples, 1), ubound(samples, 1)
          total = total + sample(i)
        end do
      end function
    end module
    """

COMMON = """
    real(8) function shifted(i)
      !$acc routine seq
      integer :: i
      include 'block.inc'
      shifted = scale * table(i)
    end function

    subroutine upload(value)
      real(8) :: value
      include 'block.inc'
      scale = value
      !$acc update device(scale)
      scale = -1
    end subroutine
    """

DECLARED = checks(
    "declared.f90",
    """
    block data start
      include 'block.inc'
      data scale, table /1d0, 1d0, 2d0, 3d0/
    end block data

    module declared
      use checks
      use openacc
      use store
      implicit none
    contains
      subroutine check_allocate_and_deallocate_reach_the_device() bind(c)
        integer :: n
        do n = 3, 3003, 1000
          allocate(samples(-n:-1))
          samples = 2
          !$acc update device(samples)
          samples = -1
          call expect(device_total(), 2 * n)
          deallocate(samples)
        end do
      end subroutine

      subroutine check_assignment_reallocates() bind(c)
        samples = [1, 2]
        !$acc update device(samples)
        call expect(device_total(), 3)
        samples = [samples, 3d0, 4d0, 5d0, 6d0]
        !$acc update device(samples)
        call expect(device_total(), 21)
        deallocate(samples)
      end subroutine

      subroutine check_move_alloc_keeps_the_device_copy() bind(c)
        spare = [1, 2, 3]
        !$acc update device(spare)
        spare = 0
        call move_alloc(spare, samples)
        call expect(device_total(), 6)
        deallocate(samples)
      end subroutine

      subroutine check_move_alloc_to_an_ordinary_array_frees_it() bind(c)
        real(8), allocatable :: plain(:)
        samples = [1, 2, 3]
        call expect(acc_is_present(samples), .true.)
        call move_alloc(samples, plain)
        call expect(acc_is_present(plain), .false.)
      end subroutine

      subroutine make(array)
        real(8), allocatable :: array(:, :)
        allocate(array(2, 3))
      end subroutine

      subroutine check_a_dummy_and_a_scalar_are_followed() bind(c)
        integer :: j
        call make(grid)
        factor = 4
        !$acc update device(factor)
        factor = 0
        grid = 0
        !$acc parallel loop
        do j = 1, 3
          grid(:, j) = factor * j
        end do
        call expect(grid(2, :), 0)
        !$acc update self(grid)
        call expect(grid(2, :), [4, 8, 12])
        deallocate(grid, factor)
      end subroutine

      subroutine use_local(n)
        integer :: n, i
        real(8), allocatable :: work(:)
        !$acc declare create(work)
        allocate(work(n))
        work = 0
        !$acc parallel loop present(work)
        do i = 1, n
          work(i) = i
        end do
        call expect(work, 0)
        !$acc update self(work)
        call expect(work(n), n)
      end subroutine

      subroutine check_a_local_allocatable_is_followed() bind(c)
        call use_local(5)
        call use_local(500)
      end subroutine

      subroutine check_a_common_block_is_one_variable_across_files() bind(c)
        include 'block.inc'
        real(8), external :: shifted
        !$acc routine(shifted) seq
        real(8) :: found(3)
        integer :: i
        call upload(10d0)
        !$acc parallel loop copyout(found)
        do i = 1, 3
          found(i) = shifted(i) + scale
        end do
        call expect(found, [20, 30, 40])
      end subroutine
    end module
    """,
    before={
        "store.f90": STORE,
        "block.inc": "real(8) :: scale, table(3)\ncommon /block/ scale, table\n!$acc declare copyin(/block/)\n",
        "common.f90": COMMON,
    },
)


@each_check(DECLARED)
def test_declared(device, check):
    device.check(DECLARED, check)


THREADS = checks(
    "threads.f90",
    """
    module rules
      use checks
      implicit none
    contains
      real(8) function count_in_scratch(n) result(total)
        integer :: n, i
        real(8), allocatable :: scratch(:, :)
        !$acc declare create(scratch)
        allocate(scratch(n, 2))
        total = 0
        !$acc parallel loop present(scratch) reduction(+:total)
        do i = 1, n
          scratch(i, 2) = 1
          total = total + scratch(i, 2)
        end do
      end function

      subroutine check_each_thread_allocates_its_own_local() bind(c)
        integer :: step, wrong
        wrong = 0
        !$omp parallel do num_threads(2) reduction(+:wrong)
        do step = 1, 300000
          if (count_in_scratch(1 + mod(step, 50)) /= 1 + mod(step, 50)) wrong = wrong + 1
        end do
        call expect(wrong, 0)
      end subroutine

      subroutine fill(column, value)
        real(8) :: column(:)
        integer :: value
        !$acc serial present(column)
        column(1) = value
        !$acc end serial
      end subroutine

      subroutine check_another_thread_is_the_first_to_use_a_local() bind(c)
        real(8), allocatable :: columns(:, :)
        !$acc declare create(columns)
        allocate(columns(4, 2))
        call fill_from_team(columns)
        !$acc update self(columns)
        call expect(columns(1, 2), 7)
      end subroutine

      subroutine fill_from_team(columns)
        use omp_lib
        real(8) :: columns(:, :)
        !$omp parallel num_threads(2)
        if (omp_get_thread_num() == 1) call fill(columns(:, 2), 7)
        !$omp end parallel
      end subroutine
    end module
    """,
    flags="-acc -mp -O2",
)


@pytest.mark.devices("emulated")
@each_check(THREADS)
def test_threads(device, check):
    device.check(THREADS, check)
