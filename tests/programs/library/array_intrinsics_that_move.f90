! reshape, spread, pack, unpack, cshift and eoshift give the host's results, also on sections with strides.
! flags: -acc -O2
module work
  implicit none
contains
  subroutine note(out, used, values)
    !$acc routine seq
    real(8) :: out(:), values(:, :)
    integer :: used, i, j
    do j = 1, size(values, 2)
      do i = 1, size(values, 1)
        out(used + i) = values(i, j)
      end do
      used = used + size(values, 1)
    end do
    out(used + 1) = size(values, 1)
    used = used + 1
  end subroutine

  subroutine double_it(values, n)
    !$acc routine seq
    integer :: n
    real(8) :: values(n)
    values = 2 * values
  end subroutine

  subroutine compute(a, v, by, n, out)
    !$acc routine seq
    real(8), target :: a(:, :), v(:)
    real(8) :: out(:)
    real(8), pointer :: p(:, :)
    integer :: by(:), n, used, i
    character(3) :: words(4)
    used = 0
    call note(out, used, reshape(a, [n, 3]))
    call note(out, used, reshape(a, [n + 3, 5], pad=v, order=[n, n - 1]))
    call note(out, used, spread(v, n, 3))
    call note(out, used, spread(v, n - 1, 2))
    call note(out, used, spread(v, n, n - 2))
    call note(out, used, spread(spread(a(2, 2), 1, n), 1, 1))
    call note(out, used, spread(pack(a, a > 0), 1, 1))
    call note(out, used, spread(pack(a, a > 45, v), 1, 1))
    call note(out, used, spread(pack(a, n > 0), 1, 1))
    call note(out, used, unpack(v, a > 45, a))
    call note(out, used, unpack(v, a > 45, -1d0))
    call note(out, used, cshift(a, -n - 7))
    call note(out, used, cshift(a, by, n))
    call note(out, used, eoshift(a, n - 1, dim=n))
    call note(out, used, eoshift(a, by, 9d0, n))
    call note(out, used, eoshift(a, -n, v(1:3)))
    call note(out, used, eoshift(a, by, v, n))
    call double_it(a(2, :), 3)
    call note(out, used, a)
    words = ['one', 'two', 'six', 'ten']
    words = eoshift(cshift(words, n - 1), n - 3)
    words(1:n) = pack(words, words > 't')
    do i = 1, 4
      out(used + i) = ichar(words(i)(2:2))
    end do
    p => a(1:n, :)
    out(used + 5) = merge(1, 0, associated(p, a(1:2, :))) + merge(2, 0, associated(p, a)) + merge(4, 0, is_contiguous(p))
  end subroutine
end module

program main
  use work
  implicit none
  real(8) :: a(8, 3), b(8, 3), v(4), got(400), want(400)
  integer :: by(4), i
  a = reshape([(mod(i * 37, 101) - 50, i=1, 24)], shape(a))
  b = a
  v = [0.5d0, 1.5d0, 2.5d0, 3.5d0]
  by = [1, -1, 5, 0]
  got = 0
  want = 0
  call compute(b(8:1:-2, :), v, by, 2, want)
  !$acc serial copy(got) copyin(a, v, by)
  call compute(a(8:1:-2, :), v, by, 2, got)
  !$acc end serial
  if (any(got /= want)) print *, findloc(got /= want, .true.)
  if (any(got /= want) .or. count(want /= 0) < 150) error stop 1
end program
