! Associate names, strings, reversed sections and parts of elements move exactly their elements.
! flags: -acc -O2
program main
  type particle
    real(8) :: x, v
  end type
  type(particle) :: p(50)
  real(8) :: a(6, 50)
  character(3) :: names(4, 5)
  a = 1; p%x = 1; p%v = 2; names = 'old'
  associate (row => a(2, 50:1:-1))
    !$acc parallel loop copyout(row)
    do i = 1, 50
      row(i) = i
    end do
  end associate
  if (a(2, 1) /= 50 .or. sum(a) /= 250 + 1275) error stop 1
  associate (v => p%v)
    !$acc parallel loop
    do i = 1, 50
      v(i) = v(i) + i
    end do
  end associate
  if (any(p%x /= 1) .or. p(50)%v /= 52) error stop 2
  !$acc parallel loop copyout(names(2, :))
  do i = 1, 5
    names(2, i) = 'new'
  end do
  if (count(names == 'old') /= 15 .or. names(2, 5) /= 'new') error stop 3
end program
