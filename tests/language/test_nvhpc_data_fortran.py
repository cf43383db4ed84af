"""Data clauses as code for nvfortran writes them."""

import pytest

from support import checks, each_check, shell

SOURCE = """
    module fields
      use checks
      implicit none
      integer, parameter :: weights(3) = [1, 2, 3]
      type field
        real(8), allocatable :: u(:)
        real(8) :: scale = 2
      end type
    contains
      subroutine apply(self)
        class(field) :: self
        integer :: i
        !$acc parallel loop
        do i = 1, 3
          self%u(i) = self%u(i) * self%scale
        end do
      end subroutine

      subroutine apply_to_present(self)
        class(field) :: self
        !$acc kernels default(present)
        self%u(:) = self%u * self%scale
        !$acc end kernels
      end subroutine

      subroutine apply_with_copy(self)
        class(field) :: self
        integer :: i
        !$acc parallel loop copy(self%u)
        do i = 1, 3
          self%u(i) = self%u(i) * self%scale
        end do
      end subroutine

      subroutine fill_present(a, b)
        real(8) :: a(*), b(0:*)
        integer :: i
        !$acc parallel loop present(a)
        do i = 1, 3
          a(i) = i
          b(i - 1) = 2 * i
        end do
      end subroutine

      subroutine fill_section(a)
        real(8) :: a(3, *)
        !$acc data copyout(a(:, 2:2))
        !$acc kernels
        a(:, 2) = 5
        !$acc end kernels
        !$acc end data
      end subroutine

      integer function leaves_early(a, early)
        real(8) :: a(3)
        logical :: early
        !$acc declare copy(a)
        !$acc kernels
        a = a + 1
        !$acc end kernels
        leaves_early = 1
        if (early) return
        leaves_early = 2
      end function

      integer function weight(i)
        !$acc routine seq
        integer, value :: i
        weight = weights(i)
      end function

      subroutine check_a_structure_and_its_components_share_a_directive() bind(c)
        type(field), allocatable :: f
        integer :: i
        f = field(weights)
        !$acc enter data copyin(f, f%u)
        !$acc parallel loop present(f, f%u)
        do i = 1, 3
          f%u(i) = f%u(i) * f%scale
        end do
        !$acc exit data copyout(f%u) delete(f)
        call expect(f%u, 2 * weights)
      end subroutine

      subroutine check_a_structure_between_its_components_keeps_its_size() bind(c)
        interface
          integer function is_present(address, size) bind(c, name='acc_is_present')
            integer(8), value :: address, size
          end function
        end interface
        type pair
          real(8), allocatable :: u(:), v(:)
        end type
        type(pair), target :: p
        allocate (p%u(3), p%v(3))
        !$acc enter data copyin(p%u, p) create(p%v)
        call expect(is_present(loc(p), sizeof(p)) /= 0, .true.)
        call expect(is_present(loc(p), sizeof(p) + 1), 0)
        !$acc exit data delete(p%u, p%v, p)
        call expect(is_present(loc(p), 1_8), 0)
      end subroutine

      subroutine check_a_region_that_names_one_component_can_read_the_others() bind(c)
        type(field) :: f
        integer :: i
        f%u = weights
        !$acc parallel loop copy(f%u)
        do i = 1, 3
          f%u(i) = f%u(i) * f%scale
        end do
        call apply_with_copy(f)
        call expect(f%u, 4 * weights)
      end subroutine

      subroutine check_a_class_dummy_needs_no_clause() bind(c)
        type(field) :: f
        f%u = weights
        !$acc data copyin(f) copy(f%u)
        f%scale = 100
        call apply(f)
        call apply_to_present(f)
        !$acc end data
        call expect(f%u, 4 * weights)
      end subroutine

      subroutine check_present_data_needs_no_size() bind(c)
        real(8) :: a(3), b(3)
        !$acc data copyout(a, b)
        call fill_present(a, b)
        !$acc end data
        call expect(a + b, 3 * weights)
      end subroutine

      subroutine check_a_region_inherits_the_section_of_an_assumed_size_array() bind(c)
        real(8) :: a(3, 3)
        a = 0
        call fill_section(a)
        call expect(a(1, :), [0, 5, 0])
      end subroutine

      subroutine check_return_ends_a_declare() bind(c)
        real(8) :: a(3)
        a = 0
        call expect(leaves_early(a, .true.), 1)
        call expect(leaves_early(a, .false.), 2)
        call expect(a, 2)
      end subroutine

      subroutine check_parameters_need_no_clause() bind(c)
        integer :: a(3), i
        !$acc parallel loop default(present) copyout(a)
        do i = 1, 3
          a(i) = weight(i) + weights(i)
        end do
        call expect(a, 2 * weights)
      end subroutine

      subroutine check_update_leaves_the_gaps_of_a_section() bind(c)
        real(8) :: a(0:3, 4), wanted(0:3, 4)
        real(8), allocatable :: none(:, :)
        a = 1
        !$acc data copyin(a)
        a = 2
        !$acc update device(a(3, :), a(0:1, 2:3), a(::2, 1)) async
        !$acc update device(none(1, :)) if(allocated(none))
        !$acc update self(a) wait
        !$acc end data
        wanted = 1
        wanted(3, :) = 2
        wanted(0:1, 2:3) = 2
        wanted(::2, 1) = 2
        call expect(a, wanted)
      end subroutine

      subroutine check_kernels_takes_matmul_into_its_own_operand() bind(c)
        real(8), allocatable :: a(:, :), b(:)
        allocate (a(3, 3), source=1d0)
        b = weights
        !$acc kernels
        a(:, 1) = matmul(a, b)
        !$acc end kernels
        call expect(a(:, 1), 6)
      end subroutine

      subroutine check_kernels_takes_a_collapse_of_one() bind(c)
        integer :: a(3), i
        !$acc kernels loop collapse(1)
        do i = 1, 3
          a(i) = i
        end do
        call expect(a, weights)
      end subroutine
    end module
"""
TUNED, DEBUG = checks("fields.f90", SOURCE), checks("fields.f90", SOURCE, "-acc -O0 -g")


@each_check(TUNED)
@pytest.mark.parametrize("project", [TUNED, DEBUG], ids=["tuned", "debug"])
def test_fortran(device, check, project):
    device.check(project, check)


@pytest.mark.parametrize(
    ("flag", "directive"), [("-acc", "acc enter data copyin(a)"), ("-mp=gpu", "omp target enter data map(to: a)")]
)
def test_an_assumed_size_array_cannot_be_copied_whole(tmp_path, flag, directive):
    (tmp_path / "a.f90").write_text(f"subroutine s(a)\nreal a(*)\n!${directive}\nend\n")
    done = shell(f"gpuld-fortran {flag} -c a.f90", tmp_path, check=False)
    assert "a.f90:3" in done.stderr
    assert "needs a section with bounds" in done.stderr


def test_allocatable_components_of_a_class_do_not_overlap_but_pointers_may(tmp_path):
    (tmp_path / "a.f90").write_text(
        """\
module m
  type t
    real, allocatable :: u(:), v(:)
    real, pointer :: p(:)
    real :: c
  end type
contains
  subroutine s(f, g)
    class(t), target :: f, g
    !$acc kernels
    do i = 1, 99; f%u(i) = f%v(i + 1) * f%c; end do
    do i = 1, 99; f%u(i) = f%p(i + 1); end do
    do i = 1, 99; f%u(i) = g%u(i + 1); end do
    !$acc end kernels
  end subroutine
end module
"""
    )
    warnings = shell("gpuld-fortran -acc -c a.f90", tmp_path).stderr
    assert warnings.count("runs serially") == 2
    assert "`f%u` may overlap `f%p`" in warnings
    assert "`f%u` may overlap `g%u`" in warnings
