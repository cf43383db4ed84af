! target update takes components of any kind, their sections, and a component of every element.
! flags: -mp=gpu -O2
program main
  type slab
    real(8), allocatable :: v(:, :)
    real(8) :: fixed(4) = 0
    integer :: n = 0
    type(slab), pointer :: next => null()
  end type
  type(slab) :: q(2)
  allocate(q(2)%v(3, 4), source=0d0)
  !$omp target enter data map(to: q)
  !$omp target enter data map(to: q(2)%v)
  !$omp target
  q(2)%v = 1; q(1)%fixed = 2; q(1)%n = 3; q(2)%n = 4
  !$omp end target
  !$omp target update from(q(2)%v(2, :), q(1)%fixed(2:3)) &
  !$omp& from(q(:)%n)
  !$omp target update to(q(1)%next%v) if(associated(q(1)%next))
  if (sum(q(2)%v) /= 4 .or. sum(q(1)%fixed) /= 4 .or. any(q%n /= [3, 4])) error stop 2
end program
