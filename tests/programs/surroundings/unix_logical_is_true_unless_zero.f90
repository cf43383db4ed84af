! Under -Munixlogical, any logical that is not zero is true: in memory, as a result and as a `value` dummy.
! flags: -acc -mp -O2 -Munixlogical
module outside
  use iso_c_binding
  implicit none
contains
  integer function twice(n) bind(c)
    integer, value :: n
    twice = 2*n
  end function

  integer function is_false(flag) bind(c)
    logical, value :: flag
    is_false = merge(1, 0, .not. flag)
  end function
end module

program main
  use outside
  implicit none
  abstract interface
    logical function gives_logical(n) bind(c)
      integer, value :: n
    end function
    integer function takes_integer(n) bind(c)
      integer, value :: n
    end function
  end interface
  procedure(gives_logical), pointer :: gives
  procedure(takes_integer), pointer :: takes
  type(c_funptr), volatile :: address
  integer, volatile :: bits(5) = [0, 1, 2, -1, 256]
  logical :: flags(5), opposite(5), yes, all_true
  integer :: i, agree

  flags = transfer(bits, flags)
  yes = bits(2) == 1
  if (count(.not. flags) /= 1 .or. count(flags .eqv. yes) /= 4) error stop 1

  agree = 0
  all_true = .true.
  !$acc parallel loop copyin(flags) copyout(opposite) reduction(+:agree) reduction(.and.:all_true)
  do i = 1, 5
    opposite(i) = .not. flags(i)
    if (flags(i) .and. yes) agree = agree + 1
    all_true = all_true .and. (flags(i) .neqv. i == 1)
  end do
  if (any(transfer(opposite, [0]) /= [1, 0, 0, 0, 0]) .or. agree /= 4 .or. .not. all_true) error stop 2

  !$omp parallel do reduction(+:agree) num_threads(2)
  do i = 1, 5
    if (.not. flags(i)) agree = agree - 4
  end do
  if (agree /= 0) error stop 3

  address = c_funloc(twice)
  call c_f_procpointer(address, gives)
  if ((gives(1) .neqv. yes) .or. gives(0)) error stop 4
  address = c_funloc(is_false)
  call c_f_procpointer(address, takes)
  if (takes(2) /= 0 .or. takes(0) /= 1) error stop 5
end program
