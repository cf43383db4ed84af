"""Fortran's derived types, and their allocatable and pointer members, in data clauses."""

from support import checks, each_check

DERIVED_TYPES = checks(
    "derived.f90",
    """
    module rules
      use checks
      use openacc
      implicit none

      type field
        integer :: n
        real(8) :: fixed(2)
        real(8), allocatable :: v(:)
        real(8), pointer :: p(:) => null()
        real(8), allocatable :: scalar
      end type

      type mesh
        type(field) :: inner
        type(field), allocatable :: parts(:)
      end type
    contains
      subroutine double_v(f)
        type(field) :: f
        integer :: i
        !$acc parallel loop present(f)
        do i = lbound(f%v, 1), ubound(f%v, 1)
          f%v(i) = 2 * f%v(i)
        end do
      end subroutine

      subroutine check_plain_members_travel_with_their_variable() bind(c)
        type(field) :: f
        f%n = 3
        f%fixed = [1, 2]
        !$acc serial copy(f)
        f%fixed = f%fixed * f%n
        !$acc end serial
        call expect(f%fixed, [3, 6])
      end subroutine

      subroutine check_an_allocatable_member_is_attached_and_restored() bind(c)
        type(field) :: f
        allocate (f%v(-1:1))
        f%v = [1, 2, 3]
        !$acc data copy(f)
        !$acc data copy(f%v)
        call double_v(f)
        call expect(f%v, [1, 2, 3])
        !$acc end data
        !$acc end data
        call expect(f%v, [2, 4, 6])
      end subroutine

      subroutine check_a_member_maps_without_its_variable() bind(c)
        type(field) :: f
        integer :: i
        f%v = [1, 2, 3]
        !$acc parallel loop copy(f%v)
        do i = 1, 3
          f%v(i) = f%v(i) + 10
        end do
        call expect(f%v, [11, 12, 13])
        call expect(acc_is_present(f%v), .false.)
      end subroutine

      subroutine check_a_section_of_a_member() bind(c)
        type(field) :: f
        integer :: i
        f%v = [1, 2, 3, 4]
        !$acc data copyin(f)
        !$acc parallel loop copy(f%v(2:3))
        do i = 2, 3
          f%v(i) = -f%v(i)
        end do
        !$acc end data
        call expect(f%v, [1, -2, -3, 4])
      end subroutine

      subroutine check_enter_update_and_exit_of_members() bind(c)
        type(field) :: f
        f%v = [1, 2]
        !$acc enter data copyin(f)
        !$acc enter data create(f%v)
        !$acc update device(f%v)
        call double_v(f)
        !$acc update self(f%v)
        call expect(f%v, [2, 4])
        call double_v(f)
        !$acc exit data copyout(f%v)
        !$acc exit data copyout(f)
        call expect(f%v, [4, 8])
        call expect(acc_is_present(f%v) .or. acc_is_present(f%fixed), .false.)
      end subroutine

      subroutine check_a_member_allocated_after_its_variable_entered() bind(c)
        type(field) :: f
        integer :: n
        !$acc enter data copyin(f)
        do n = 2, 3
          allocate (f%v(n:2 * n - 1))
          f%v = n
          !$acc enter data copyin(f%v)
          call double_v(f)
          !$acc exit data copyout(f%v)
          call expect(f%v, 2 * n)
          deallocate (f%v)
        end do
        !$acc exit data delete(f)
      end subroutine

      subroutine check_an_allocatable_scalar_member() bind(c)
        type(field) :: f
        f%scalar = 4
        !$acc data copyin(f)
        !$acc serial copy(f%scalar)
        f%scalar = f%scalar + 1
        !$acc end serial
        !$acc end data
        call expect(f%scalar, 5)
      end subroutine

      subroutine check_a_pointer_member_is_attached_to_each_target_in_turn() bind(c)
        type(field) :: f
        real(8), target :: a(2), b(3)
        a = 0
        b = 0
        !$acc data copyin(f) copy(a, b)
        f%p => a
        call mark
        f%p => b
        call mark
        !$acc end data
        call expect([a, b], [2, 2, 3, 3, 3])
      contains
        subroutine mark
          integer :: i
          !$acc enter data attach(f%p)
          !$acc parallel loop present(f)
          do i = 1, size(f%p)
            f%p(i) = size(f%p)
          end do
          !$acc exit data detach(f%p)
        end subroutine
      end subroutine

      subroutine check_a_dummy_pointer_is_attached() bind(c)
        type(field) :: f
        real(8), target :: a(2)
        a = 1
        f%p => a
        !$acc data copyin(f) copy(a)
        call add_through_both(f%p)
        !$acc end data
        call expect(a, [11, 3])
      contains
        subroutine add_through_both(p)
          real(8), pointer :: p(:)
          !$acc enter data attach(p)
          !$acc serial present(f)
          f%p(1) = f%p(1) + 10
          !$acc end serial
          !$acc exit data detach(p)
          !$acc serial attach(p)
          p(2) = p(2) + 2
          !$acc end serial
        end subroutine
      end subroutine

      subroutine check_a_member_of_a_member() bind(c)
        type(mesh) :: m
        m%inner%v = [1, 2]
        !$acc enter data copyin(m)
        !$acc enter data copyin(m%inner%v)
        call double_v(m%inner)
        !$acc exit data copyout(m%inner%v)
        !$acc exit data delete(m)
        call expect(m%inner%v, [2, 4])
      end subroutine

      subroutine check_members_of_an_allocatable_array_of_derived_type() bind(c)
        type(mesh) :: m
        integer :: k, i
        allocate (m%parts(2))
        m%parts(1)%v = [1, 2]
        m%parts(2)%v = [3, 4, 5]
        !$acc enter data copyin(m)
        !$acc enter data copyin(m%parts)
        do k = 1, 2
          !$acc enter data copyin(m%parts(k)%v)
        end do
        !$acc parallel loop gang present(m)
        do k = 1, 2
          !$acc loop vector
          do i = 1, size(m%parts(k)%v)
            m%parts(k)%v(i) = m%parts(k)%v(i) + 10 * k
          end do
        end do
        do k = 1, 2
          !$acc exit data copyout(m%parts(k)%v)
        end do
        !$acc exit data delete(m%parts)
        !$acc exit data delete(m)
        call expect([m%parts(1)%v, m%parts(2)%v], [11, 12, 23, 24, 25])
        call expect(acc_is_present(m%parts), .false.)
      end subroutine
    end module
    """,
)


@each_check(DERIVED_TYPES)
def test_derived_types(device, check):
    device.check(DERIVED_TYPES, check)
