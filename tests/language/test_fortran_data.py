"""Fortran's array descriptors and optional arguments in data clauses."""

from support import checks, each_check

DESCRIPTORS = checks(
    "descriptors.f90",
    """
    module rules
      use checks
      use iso_c_binding
      use openacc
      implicit none
      real(8), allocatable :: in_module(:, :)
    contains
      subroutine add_indices(a)
        real(8) :: a(:, :)
        integer :: i, j
        !$acc parallel loop collapse(2) copy(a)
        do j = 1, size(a, 2)
          do i = 1, size(a, 1)
            a(i, j) = a(i, j) + i + 10 * j
          end do
        end do
      end subroutine

      subroutine double_present(a)
        real(8) :: a(:)
        integer :: i
        !$acc parallel loop present(a)
        do i = 1, size(a)
          a(i) = 2 * a(i)
        end do
      end subroutine

      subroutine enter(a)
        real(8) :: a(:)
        !$acc enter data copyin(a)
      end subroutine

      subroutine leave(a)
        real(8) :: a(:)
        !$acc exit data copyout(a)
      end subroutine

      subroutine check_an_assumed_shape_argument() bind(c)
        real(8) :: a(2, 3)
        a = 100
        call add_indices(a)
        call expect([a], [111, 112, 121, 122, 131, 132])
      end subroutine

      subroutine check_each_call_sees_its_own_descriptor() bind(c)
        real(8) :: a(2), b(3)
        a = [1, 2]
        b = [3, 4, 5]
        call enter(a)
        call enter(b)
        call double_present(a)
        call double_present(b)
        call double_present(b(2:3))
        call expect(b, [3, 4, 5])
        call leave(a)
        call leave(b)
        call expect([a, b], [2, 4, 6, 16, 20])
        call expect(acc_is_present(a) .or. acc_is_present(b), .false.)
      end subroutine

      subroutine check_a_strided_argument_inside_present_data() bind(c)
        real(8) :: a(6)
        a = [1, 2, 3, 4, 5, 6]
        !$acc data copy(a)
        call double_present(a(1:5:2))
        !$acc end data
        call expect(a, [2, 2, 6, 4, 10, 6])
      end subroutine

      subroutine explicit_and_assumed_size(n, a, b)
        integer :: n, i
        real(8) :: a(0:n - 1), b(*), automatic(n)
        !$acc parallel loop copy(a) copyin(b(1:n)) create(automatic)
        do i = 1, n
          automatic(i) = 10 * b(i)
          a(i - 1) = a(i - 1) + automatic(i)
        end do
      end subroutine

      subroutine check_explicit_shape_assumed_size_and_automatic_arrays() bind(c)
        real(8) :: a(3), b(3)
        a = [1, 2, 3]
        b = [4, 5, 6]
        call explicit_and_assumed_size(3, a, b)
        call expect(a, [41, 52, 63])
      end subroutine

      subroutine check_bounds_reach_the_device() bind(c)
        real(8), allocatable :: a(:, :)
        integer :: bounds(4)
        allocate (a(-2:3, 5:6))
        a = 0
        !$acc serial copy(a) copyout(bounds)
        bounds = [lbound(a, 1), ubound(a, 1), lbound(a, 2), ubound(a, 2)]
        a(-2, 5) = 1
        a(3, 6) = 2
        !$acc end serial
        call expect(bounds, [-2, 3, 5, 6])
        call expect([a(-2, 5), a(3, 6), sum(a)], [1, 2, 3])
      end subroutine

      subroutine check_a_section_keeps_its_indices() bind(c)
        real(8), allocatable :: a(:)
        integer :: i
        allocate (a(-3:2))
        a = 9
        !$acc data copy(a(-1:1))
        call expect(acc_is_present(a(-1:1)), .true.)
        call expect(acc_is_present(a(-3:-2)), .false.)
        !$acc parallel loop present(a(-1:1))
        do i = -1, 1
          a(i) = a(i) + i
        end do
        !$acc end data
        call expect(a, [9, 9, 8, 9, 10, 9])
      end subroutine

      subroutine check_a_section_of_columns() bind(c)
        real(8) :: a(2, 4)
        integer :: j
        a = 1
        !$acc parallel loop copy(a(:, 2:3))
        do j = 2, 3
          a(:, j) = a(:, j) + j
        end do
        call expect([a], [1, 1, 3, 3, 4, 4, 1, 1])
      end subroutine

      subroutine check_update_moves_only_its_section() bind(c)
        real(8), allocatable :: a(:)
        a = [1, 2, 3, 4]
        !$acc enter data copyin(a)
        a = [10, 20, 30, 40]
        !$acc update device(a(2:2))
        call double_present(a)
        !$acc update self(a(1:3))
        call expect(a, [2, 40, 6, 40])
        !$acc exit data delete(a)
      end subroutine

      subroutine check_counts_and_finalize_apply_to_allocatables() bind(c)
        real(8), allocatable :: a(:)
        integer :: i
        a = [1, 2]
        do i = 1, 3
          !$acc enter data copyin(a)
        end do
        call double_present(a)
        !$acc exit data copyout(a)
        call expect(a, [1, 2])
        !$acc exit data copyout(a) finalize
        call expect(a, [2, 4])
        call expect(acc_is_present(a), .false.)
      end subroutine

      subroutine check_an_allocatable_may_change_shape_between_lifetimes() bind(c)
        integer :: n, i
        do n = 2, 3
          allocate (in_module(n, n:2 * n - 1))
          in_module = 0
          !$acc enter data copyin(in_module)
          !$acc parallel loop default(present)
          do i = 1, n
            in_module(i, n + i - 1) = size(in_module)
          end do
          !$acc exit data copyout(in_module)
          call expect([in_module(n, 2 * n - 1), sum(in_module)], [n**2, n**3])
          deallocate (in_module)
        end do
      end subroutine

      subroutine check_a_pointer_follows_its_target() bind(c)
        real(8), target :: a(4), b(2)
        real(8), pointer :: p(:)
        a = 0
        b = 0
        !$acc data copy(a, b)
        p(0:) => a(2:3)
        call mark
        p => b
        call mark
        !$acc end data
        call expect([a, b], [0, 100, 101, 0, 101, 102])
      contains
        subroutine mark
          integer :: i
          !$acc parallel loop present(p)
          do i = lbound(p, 1), ubound(p, 1)
            p(i) = 100 + i
          end do
        end subroutine
      end subroutine

      subroutine check_swapped_pointers_need_no_update() bind(c)
        real(8), pointer :: old(:), new(:), spare(:)
        integer :: step, i
        allocate (old(3), new(3))
        old = [1, 2, 3]
        !$acc enter data copyin(old) create(new)
        do step = 1, 3
          !$acc parallel loop present(old, new)
          do i = 1, 3
            new(i) = 2 * old(i)
          end do
          spare => old
          old => new
          new => spare
        end do
        !$acc exit data copyout(old) delete(new)
        call expect(old, [8, 16, 24])
        deallocate (old, new)
      end subroutine

      subroutine check_allocatable_and_pointer_scalars() bind(c)
        integer, allocatable :: a
        integer, pointer :: p
        allocate (a, p)
        a = 1
        p = 2
        !$acc serial copy(a, p)
        a = a + 10
        p = p + a
        !$acc end serial
        call expect([a, p], [11, 13])
        deallocate (p)
      end subroutine

      subroutine add_ten(a, p)
        integer, allocatable :: a
        integer, pointer :: p
        !$acc serial present(a, p)
        a = a + 10
        p = p + a
        !$acc end serial
      end subroutine

      subroutine check_allocatable_and_pointer_scalars_as_arguments() bind(c)
        integer, allocatable :: a
        integer, pointer :: p
        allocate (a, source=1)
        allocate (p, source=2)
        !$acc data copy(a, p)
        call add_ten(a, p)
        call expect([a, p], [1, 2])
        !$acc end data
        call expect([a, p], [11, 13])
        deallocate (p)
      end subroutine

      subroutine check_unallocated_and_empty_arrays_are_harmless() bind(c)
        real(8), allocatable :: missing(:), empty(:)
        integer :: seen
        allocate (empty(0))
        !$acc enter data copyin(missing, empty)
        !$acc update device(empty)
        !$acc serial copy(missing) present(empty) copyout(seen)
        seen = size(empty) + merge(100, 10, allocated(missing))
        !$acc end serial
        !$acc exit data copyout(missing, empty)
        call expect(seen, 10)
      end subroutine

      integer function total(scalar, array, explicit, allocatable)
        integer, optional :: scalar, array(:), explicit(2)
        integer, optional, allocatable :: allocatable(:)
        integer :: seen
        !$acc data copyin(array, explicit)
        !$acc update device(array, explicit)
        !$acc serial copyin(allocatable) copyout(seen)
        seen = 0
        if (present(scalar)) seen = seen + scalar
        if (present(array)) seen = seen + array(2)
        if (present(explicit)) seen = seen + explicit(2)
        if (present(allocatable)) seen = seen + allocatable(2)
        !$acc end serial
        !$acc end data
        total = seen
      end function

      subroutine check_optional_arguments_may_be_absent() bind(c)
        integer, allocatable :: a(:)
        a = [0, 1000]
        call expect(total(), 0)
        call expect(total(scalar=1, explicit=[0, 100]), 101)
        call expect(total(array=[0, 10], allocatable=a), 1010)
      end subroutine

      subroutine check_characters() bind(c)
        character(5) :: word
        character(:), allocatable :: text
        word = 'hello'
        text = 'jam'
        !$acc serial copy(word) copyin(text)
        word(1:1) = text(1:1)
        !$acc end serial
        call expect(word == 'jello', .true.)
      end subroutine

      subroutine set_through_deviceptr(d)
        real(8) :: d(3)
        integer :: i
        !$acc parallel loop deviceptr(d)
        do i = 1, 3
          d(i) = 7 * i
        end do
      end subroutine

      subroutine check_host_data_feeds_deviceptr() bind(c)
        real(8), target :: fixed(3)
        real(8), allocatable, target :: dynamic(:)
        fixed = 0
        dynamic = fixed
        !$acc data copy(fixed, dynamic)
        !$acc host_data use_device(fixed, dynamic)
        call set_through_deviceptr(fixed)
        call set_through_deviceptr(dynamic)
        !$acc end host_data
        call expect([fixed, dynamic], 0)
        !$acc end data
        call expect([fixed, dynamic], [7, 14, 21, 7, 14, 21])
      end subroutine

      subroutine check_private_and_firstprivate_arrays() bind(c)
        real(8) :: weights(2), scratch(2), a(50)
        real(8), allocatable :: dynamic(:)
        integer :: i
        weights = [1, 2]
        dynamic = [100, 200]
        scratch = -1
        !$acc parallel loop gang firstprivate(weights) private(scratch) copyin(dynamic) copyout(a)
        do i = 1, 50
          scratch = i * weights
          a(i) = scratch(1) + scratch(2) + dynamic(2)
        end do
        call expect(a, [(3 * i + 200, i=1, 50)])
        call expect(scratch, -1)
      end subroutine

      subroutine check_an_async_region_keeps_the_descriptor_of_its_call() bind(c)
        real(8) :: a(6)
        a = 0
        !$acc data copy(a)
        call count_async(a(1:2))
        call count_async(a(3:6))
        !$acc wait(1)
        !$acc end data
        call expect(a, [2, 2, 4, 4, 4, 4])
      end subroutine

      subroutine count_async(a)
        real(8) :: a(:)
        integer :: i
        !$acc parallel loop present(a) async(1)
        do i = 1, size(a)
          a(i) = size(a)
        end do
      end subroutine

      subroutine check_a_parameter_is_not_copied_back() bind(c)
        real(8), parameter :: weights(1000) = 2
        call expect(weigh(weights), 2000)
      end subroutine

      real(8) function weigh(weights) result(total)
        real(8) :: weights(:)
        integer :: i
        total = 0
        !$acc parallel loop reduction(+:total)
        do i = 1, size(weights)
          total = total + weights(i)
        end do
      end function
    end module
    """,
)


@each_check(DESCRIPTORS)
def test_descriptors(device, check):
    device.check(DESCRIPTORS, check)
