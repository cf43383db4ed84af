! Every OpenACC directive may stand in a host team, and a team in a data construct.
! flags: -acc -mp -stdpar=gpu -O2
subroutine run(n, a, totals, offloads)
  use omp_lib
  use iso_c_binding
  implicit none
  integer :: n, a(n, 4), totals(4), part, i, queue, total
  integer, allocatable :: work(:)
  logical :: offloads
  queue = 3
  !$acc data copy(a)
  !$omp parallel num_threads(2) private(work, total)
  allocate(work(n))
  !$acc data create(work)
  !$omp do
  do part = 1, 4
    !$acc kernels async(queue) if(offloads)
    work = part
    !$acc end kernels
    !$acc wait(queue)
    do concurrent (i = 1:n)
      a(i, part) = a(i, part) + work(i)
    end do
    total = 0
    !$acc parallel loop reduction(+:total) present(a)
    do i = 1, n
      total = total + a(i, part)
    end do
    totals(part) = total
  end do
  !$omp barrier
  !$omp single
  !$acc host_data use_device(a)
  if (loc(a) == 0) error stop 1
  !$acc end host_data
  !$acc update self(a(1, 1:4))
  if (a(1, 4) /= 5) error stop 2
  !$omp end single
  !$acc end data
  !$omp end parallel
  !$acc end data
end subroutine
program p
  integer :: a(50, 4), totals(4)
  a = 1
  call run(50, a, totals, .true.)
  if (any(totals /= [100, 150, 200, 250]) .or. a(50, 3) /= 4) error stop 3
end program
