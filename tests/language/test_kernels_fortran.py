"""`kernels` regions in Fortran, checked by value."""

from support import Project, checks, each_check

FORTRAN = checks(
    "kernels.f90",
    """
    module work
      use checks
      implicit none
      integer, parameter :: n = 3000
      real(8), allocatable :: a(:), b(:), grid(:, :)
      integer :: shared_index
      type field
        integer :: count
        real(8), allocatable :: v(:)
      end type
    contains
      subroutine count_up()
        integer :: i
        a = [(i, i = 1, n)]
        b = 0 * a
        grid = reshape(a, [60, 50])
      end subroutine

      subroutine check_array_assignments_keep_their_meaning() bind(c)
        real(8) :: old(n), fixed(100)
        call count_up()
        old = a
        fixed = a(:100)
        !$acc kernels
        b = a + 2 * a
        a(2:n - 1) = a(:n - 2) + a(3:)
        a(:) = a / a(2)
        b(2:) = b(:n - 1)
        fixed(:) = fixed(100:1:-1)
        grid(2:, :) = grid(:59, :) + grid(60:2:-1, :)
        !$acc end kernels
        call expect(a(2:n - 1), old(2:n - 1) / 2)
        call expect(b(2:), 3 * old(:n - 1))
        call expect(fixed, old(100:1:-1))
        call expect(grid(2:, 2), 181)
      end subroutine

      subroutine check_where_masks_each_element() bind(c)
        call count_up()
        !$acc kernels
        where (grid > 100)
          grid = 0
        elsewhere (grid > 50)
          grid = 200
        elsewhere
          grid = 1
        end where
        where (a < 11) b = a
        !$acc end kernels
        call expect([sum(grid), sum(b)], [10050, 55])
      end subroutine

      subroutine statistics(x, y, total, product_sum, most, least)
        real(8) :: x(:), y(:, :), total, product_sum, most, least
        !$acc kernels
        total = sum(y, y < 5) + count(x > 2990)
        product_sum = dot_product(x(:3), x(4:6))
        most = maxval(x)
        least = minval(y(:, 2:))
        !$acc end kernels
      end subroutine

      subroutine check_intrinsics_reduce() bind(c)
        use ieee_arithmetic
        real(8) :: got(4)
        call count_up()
        a(7) = ieee_value(1d0, ieee_quiet_nan)
        grid(1, 2) = a(7)
        call statistics(a, grid, got(1), got(2), got(3), got(4))
        call expect(got, [20, 32, n, 62])
        call statistics(a(7:12) * a(7), grid(:0, :), got(1), got(2), got(3), got(4))
        call expect(ieee_is_nan(got(3)), .true.)
        call expect(got(4), huge(1d0))
      end subroutine

      subroutine check_do_while_repeats_its_launches() bind(c)
        real(8) :: change
        integer :: i, steps
        call count_up()
        change = 9
        steps = 0
        !$acc kernels
        do while (change > 2)
          change = 0
          do i = 1, n
            b(i) = a(i) / 2
            change = max(change, abs(b(i) - a(i)), 1d0)
          end do
          a = b
          steps = steps + 1
        end do
        !$acc end kernels
        call expect(steps, 11)
      end subroutine

      subroutine check_indices_end_as_they_do_serially() bind(c)
        integer :: i, j, k, step
        call count_up()
        step = -7
        !$acc kernels
        !$acc loop independent
        do j = 1, 50, 3
          !$acc loop independent private(j)
          do shared_index = 60, 2, -1
            grid(shared_index, j) = j
          end do
        end do
        !$acc loop independent
        do k = n, 1, step
          b(k) = 1
        end do
        do concurrent (i = 1:60, j = 1:50, i == j)
          grid(i, j) = -1
        end do
        !$acc end kernels
        call expect([j, shared_index, k], [52, 1, -3])
        call expect([sum(b), grid(5, 49), grid(5, 5)], [429, 49, -1])
      end subroutine

      subroutine double(x, y)
        !$acc routine seq
        real(8) :: x, y
        y = 2 * x
      end subroutine

      subroutine check_a_temporary_may_be_passed_to_a_routine() bind(c)
        real(8) :: t
        integer :: i
        call count_up()
        !$acc kernels loop independent
        do i = 1, n
          call double(a(i), t)
          b(i) = t
        end do
        call expect(b, 2 * a)
      end subroutine

      subroutine accumulate(f, p, total, bias, last)
        type(field) :: f
        real(8), pointer :: p(:), total
        real(8), optional :: bias, last
        integer :: i
        !$acc kernels
        do i = 1, f%count
          p(i) = f%v(i)
        end do
        if (present(bias)) p = p + bias
        total = sum(p)
        if (present(last)) last = p(n)
        !$acc end kernels
      end subroutine

      subroutine check_pointers_members_and_optional_arguments() bind(c)
        type(field) :: f
        real(8), pointer :: p(:), total
        real(8) :: last
        allocate(f%v(n), p(n), total, source=1d0)
        f%count = n
        !$acc data copyin(f)
        !$acc data copyin(f%v)
        call accumulate(f, p, total)
        call expect(total, n)
        call accumulate(f, p, total, 2d0, last)
        !$acc end data
        !$acc end data
        call expect([total, last], [3 * n, 3])
      end subroutine

      subroutine total_of(x, total)
        real(8) :: x(n), total
        integer :: i
        !$acc kernels async(3)
        total = 0
        do i = 1, n
          total = total + x(i)
        end do
        x = x / total
        !$acc end kernels
        !$acc wait
      end subroutine

      subroutine check_a_scalar_that_the_caller_maps_stays_on_the_device() bind(c)
        real(8) :: total
        call count_up()
        total = -1
        !$acc data copyout(total)
        call total_of(a, total)
        call expect(total, -1)
        !$acc end data
        call expect(total, n * (n + 1) / 2)
      end subroutine

      subroutine check_common_and_host_variables() bind(c)
        real(8) :: total, values(200), most
        integer :: i
        common /totals/ total, values
        total = 1
        most = 0
        call inner()
        call expect([total, most], [20101, 200])
        call expect(i, 201)
      contains
        subroutine inner()
          !$acc kernels
          do i = 1, 200
            values(i) = i
          end do
          do i = 1, 200
            total = total + values(i)
            if (values(i) > most) most = values(i)
          end do
          !$acc end kernels
        end subroutine
      end subroutine

      subroutine parallel_total(total, most)
        real(8) :: total, most
        integer :: i, j
        !$acc parallel loop
        do j = 1, size(grid(1, :)), 2
          !$acc loop private(j)
          do i = size(grid) / 50, 1, -1
            total = total + grid(i, j)
            most = max(most, grid(i, j))
          end do
        end do
      end subroutine

      subroutine check_parallel_loops_get_implicit_reductions() bind(c)
        real(8) :: total, most
        call count_up()
        total = 0
        most = 0
        call parallel_total(total, most)
        call expect([total, most], [sum(grid(:, ::2)), 2940d0])
      end subroutine
    end module
    """,
    "-acc -O2 -g",
)

RESHAPED = Project(
    {
        "reshaped.f90": """
            real, allocatable :: a(:), b(:)
            allocate(a(5), b(6), source=1.0)
            !$acc kernels
            a = b
            !$acc end kernels
            end
            """
    },
    "gpuld-fortran -acc reshaped.f90 -o reshaped",
)


@each_check(FORTRAN)
def test_fortran(device, check):
    device.check(FORTRAN, check)


def test_an_assignment_that_would_reallocate_stops_the_program(device):
    message = device.run(RESHAPED, "./reshaped", status=2).stderr
    assert "reshaped.f90:4: `a` cannot be allocated or reshaped in a compute region" in message
