! A private or firstprivate structure has its own allocatable components. Newer releases of GCC refuse it.
! flags: -mp=gpu
! or refused with: allocatable components is not yet supported
program main
  type space
    integer, allocatable :: v(:)
  end type
  type(space) :: w
  integer :: r(64)
  w%v = [5, 7]

  !$omp target teams distribute parallel do private(w)
  do i = 1, 64
    w%v(2) = i
    r(i) = w%v(2)
  end do
  if (any(r /= [(i, i=1, 64)])) stop 1

  !$omp target firstprivate(w)
  w%v = [w%v, 9]
  r(1) = sum(w%v)
  !$omp end target
  if (r(1) /= 21 .or. any(w%v /= [5, 7])) stop 2
end program
