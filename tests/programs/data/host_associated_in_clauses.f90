! A contained procedure may name its host's variables in every clause, and in none.
! flags: -acc -mp=gpu -O2
subroutine outer(given, shaped, n)
  type slab
    real(8), pointer :: v(:)
  end type
  real(8) :: given(n), shaped(:), fixed(4), automatic(n), total, factor
  real(8), allocatable :: grown(:)
  type(slab) :: s
  allocate(grown(4), s%v(4))
  factor = 2; total = 0
  call inner
  if (total /= 8 .or. sum(given + shaped + fixed + automatic + grown + s%v) /= 72) error stop 2
contains
  subroutine inner
    !$acc enter data create(given, shaped, grown(1:4)) if(n > 0)
    !$acc data copyout(fixed, automatic, s%v) copyin(factor)
    !$acc kernels
    given = factor; shaped = factor; fixed = factor; automatic = factor; grown(:) = factor; s%v = factor
    !$acc end kernels
    !$acc parallel loop reduction(+:total)
    do i = 1, n
      total = total + shaped(i)
    end do
    !$acc update self(shaped(1:4:2), shaped(2:4:2))
    !$acc end data
    !$acc exit data copyout(given, grown) delete(shaped)
    !$omp target teams distribute parallel do map(s%v)
    do i = 1, n
      given(i) = given(i) + 1; shaped(i) = shaped(i) + 1; fixed(i) = 3; automatic(i) = 3; grown(i) = 3; s%v(i) = 3
    end do
  end subroutine
end subroutine
program main
  interface
    subroutine outer(given, shaped, n)
      real(8) :: given(n), shaped(:)
    end subroutine
  end interface
  real(8) :: a(4), b(2, 4) = 7
  call outer(a, b(1, :), 4)
  if (any(b(2, :) /= 7)) error stop 3
end program
