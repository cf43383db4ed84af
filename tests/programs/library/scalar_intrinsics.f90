! Strings, powers, ishftc, degrees and IEEE classes give the host's results.
! flags: -acc -O2
module work
  implicit none
contains
  subroutine compute(s, t, n, x, out)
    use ieee_arithmetic
    !$acc routine seq
    character(*) :: s, t
    character(30) :: joined
    integer :: n, i
    real(8) :: x, out(:)
    complex(8) :: z
    joined = trim(adjustl(s))//adjustr(t)//repeat(t(1:1), n)//max(s(3:), t)//trim(s(1:1))//'.'
    do i = 1, 30
      out(i) = ichar(joined(i:i))
    end do
    out(31:36) = [index(s, t(1:2)), index(s, t(1:1), .true.), index(s, t(1:n - 3)), scan(s, t), scan(s, t, .true.), len_trim(s)]
    out(37:40) = [verify(s, t), verify(s, t, .true.), merge(1, 0, s < t), merge(1, 0, t == t(1:n))]
    do i = 1, 3
      select case (s(i + 2:))
      case (:'b')
        out(40 + i) = 1
      case ('ba':'c', 'x')
        out(40 + i) = 2
      case default
        out(40 + i) = 3
      end select
    end do
    z = cmplx(x, 1, 8)**(-n)
    out(44:50) = [dble(n**n), dble(n**(-n)), dble((n - 4)**(-n)), x**int(-n, 8), real(z), aimag(z), dble(int(n, 8)**(10 * n))]
    out(51:53) = [ishftc(1234567, n, 3 * n), ishftc(-99, -n, n + 29), selected_real_kind(3 * n)]
    out(54:60) = [sind(12 * x), cosd(100 * x), tand(18 * x), erfc_scaled(x), erfc_scaled(20 * x), erfc_scaled(-x), sind(-77 * x)]
    out(61:63) = bessel_jn(1, n, x)
    out(64) = merge(1, 0, ieee_class(-x) == ieee_negative_normal) + merge(2, 0, ieee_class(x * 1d-310) == ieee_positive_denormal)
    out(65) = merge(1, 0, ieee_value(x, ieee_negative_inf) < -huge(x)) + merge(2, 0, ieee_is_nan(ieee_value(1.0, ieee_quiet_nan)))
  end subroutine
end module

program main
  use work
  implicit none
  real(8) :: got(65), want(65)
  character(9) :: s = '  banana'
  character(5) :: t = 'nab'
  call compute(s, t, 3, 2.5d0, want)
  !$acc serial copyout(got) copyin(s, t)
  call compute(s, t, 3, 2.5d0, got)
  !$acc end serial
  if (.not. all(abs(got - want) <= 1d-11 * abs(want))) print *, findloc(abs(got - want) <= 1d-11 * abs(want), .false.)
  if (.not. all(abs(got - want) <= 1d-11 * abs(want))) error stop 1
end program
