! A section of an allocatable `class` array in `map`, on which gfortran crashes, is an error at its line.
! flags: -mp=gpu
! refused with: name the whole array
program main
  type shape
    integer :: sides
  end type
  class(shape), allocatable :: a(:)
  allocate (a(4))
  !$omp target enter data map(to: a(2:3))
end program
