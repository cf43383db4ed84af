! Under -gpu=deepcopy every directive follows allocatable members: scalars, strings, arrays of types, recursive types.
! flags: -acc -gpu=deepcopy -O2
module types
  implicit none
  type leaf
    integer :: tag
    real, allocatable :: v(:, :), absent(:), factor
    character(:), allocatable :: name
  end type
  type branch
    type(leaf) :: fixed(2)
    type(leaf), allocatable :: leaves(:)
    type(branch), allocatable :: next
    real, pointer :: ignored(:)
  end type
contains
  subroutine fill(l, tag)
    type(leaf) :: l
    integer :: tag
    l%tag = tag; l%factor = 2; l%name = 'leaf'
    allocate(l%v(0:3, tag)); l%v = tag
  end subroutine
  subroutine double(leaves)
    type(leaf) :: leaves(:)
    integer :: k
    !$acc parallel loop
    do k = 1, size(leaves)
      if (.not. allocated(leaves(k)%absent) .and. leaves(k)%name(2:2) == 'e') leaves(k)%v = leaves(k)%v * leaves(k)%factor
    end do
  end subroutine
end module
program p
  use openacc
  use types
  implicit none
  type(branch) :: b
  integer :: k
  allocate(b%leaves(3), b%next)
  allocate(b%next%leaves(1))
  do k = 1, 3
    call fill(b%leaves(k), k)
  end do
  call fill(b%fixed(2), 4); call fill(b%next%leaves(1), 5)
  call double(b%leaves(::2))
  if (any(b%leaves(3)%v /= 6) .or. any(b%leaves(2)%v /= 2)) error stop 1
  !$acc enter data copyin(b) async(1)
  !$acc serial present(b) async(1)
  b%fixed(2)%v(0, 4) = b%next%leaves(1)%v(3, 5) + b%leaves(3)%tag
  !$acc end serial
  !$acc wait(1)
  if (b%fixed(2)%v(0, 4) /= 4) error stop 2
  !$acc update self(b)
  if (b%fixed(2)%v(0, 4) /= 8) error stop 3
  b%leaves(2)%v = 10
  !$acc update device(b%leaves(2))
  call double(b%leaves)
  !$acc exit data copyout(b)
  if (any(b%leaves(2)%v /= 20) .or. acc_is_present(b%leaves(2)%v)) error stop 4
  !$acc data copyout(b%leaves) if(k > 0)
  !$acc parallel loop
  do k = 1, 3
    b%leaves(k)%v = -k
  end do
  !$acc end data
  if (any(b%leaves(3)%v /= -3) .or. lbound(b%leaves(3)%v, 1) /= 0) error stop 5
end program
