! Empty arrays and sections work in every clause, under both models.
! flags: -acc -mp=gpu -O2
module m
contains
  subroutine work(a, b, n)
    real(8) :: a(:, :), b(*), c(n)
    !$acc declare device_resident(c)
    !$acc data copy(a, b(1:n))
    !$acc host_data use_device(a, b)
    !$acc end host_data
    !$acc kernels present(a, b, c)
    a = 1; b(1:n) = 2; c = 3
    !$acc end kernels
    !$acc update self(a, b(1:n), c)
    !$acc end data
    call more(a, b, n)
  end subroutine
  subroutine more(a, b, n)
    real(8) :: a(:, :), b(*)
    !$omp target teams distribute parallel do map(a, b(1:n))
    do i = 1, n
      a(i, 1) = b(i)
    end do
    !$omp target update from(a)
  end subroutine
end module
program main
  use m
  real(8), allocatable :: e(:, :), f(:)
  real(8) :: g(4, 4) = 5
  allocate(e(0, 3), f(5:1))
  call work(e, f, 0)
  call work(g(3:1, :), g, 0)
  call work(g(1:4:2, 4:1), f, 0)
  if (any(g /= 5)) error stop 2
end program
