! A continued OpenMP directive may follow a continued OpenACC directive in one file.
! flags: -acc -mp=gpu -O2
program both
  implicit none
  real :: a(4), b(4)
  a = 1; b = 2
  !$acc enter data copyin(a, &
  !$acc   b)
  a = 3; b = 4
  !$acc update device(a, &
  !$acc   b)

  !$omp target update to(a, &
  !$omp   b)
  a = 0; b = 0
  !$acc exit data copyout(a, b)
  if (any(a /= 3) .or. any(b /= 4)) error stop 1
end program
