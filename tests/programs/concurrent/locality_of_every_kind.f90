! `local` and `local_init` leave the variable outside alone, for scalars, arrays and structures, on device and host.
! flags: -stdpar=gpu -O2
module cases
  implicit none
  type pair
    integer :: x, y
  end type
  real :: scratch
contains
  subroutine on_device(n, a, t, w, total, most, counts)
    integer :: n, most, counts(3)
    real :: a(n), t, w(n), total, fixed(4), automatic(n)
    type(pair) :: q
    logical :: every
    fixed = [1, 2, 3, 4]; automatic = 5; q = pair(6, 7); scratch = 8; every = .true.
    rows: do concurrent (integer :: i = 1:n) default(none) local(t, w, scratch) local_init(fixed, q, automatic) &
        ! a comment
        shared(a, n) reduce(+:total, counts) reduce(max:most) reduce(.and.:every)
      t = i; scratch = t
      w(i) = scratch
      fixed(1) = fixed(1) + w(i)
      q%x = q%x + 1
      automatic(1) = automatic(1) + automatic(n)
      a(i) = fixed(1) + fixed(4) + q%x + q%y + automatic(1)
      total = total + t
      most = max(most, i)
      every = every .and. i < n
      if (i > 30) cycle rows
      counts(mod(i, 3) + 1) = counts(mod(i, 3) + 1) + 1
    end do rows
    if (fixed(1) /= 1 .or. automatic(1) /= 5 .or. q%x /= 6 .or. scratch /= 8 .or. every) error stop 1
  end subroutine
  pure real function in_routine(n)
    !$acc routine seq
    integer, intent(in) :: n
    integer :: i
    real :: t, u(2), s
    t = 100; u = 1; s = 0
    do concurrent (i = 1:n) local(t) local_init(u) reduce(+:s); t = i; u(1) = u(1) + t; s = s + u(1); end do
    in_routine = s + t + u(1)
  end function
end module
program p
  use cases
  implicit none
  real :: a(50), w(50), t, total
  integer :: i, most, counts(3)
  t = -1; w = -2; total = 1; most = 0; counts = 1
  call on_device(50, a, t, w, total, most, counts)
  if (any(a /= [(29 + i, i = 1, 50)]) .or. t /= -1 .or. any(w /= -2)) error stop 2
  if (total /= 1276 .or. most /= 50 .or. any(counts /= 11)) error stop 3
  do concurrent (i = 1:50)
    a(i) = in_routine(i)
  end do
  if (a(3) /= 110) error stop 4
end program
