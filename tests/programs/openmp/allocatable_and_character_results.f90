! A function's allocatable or character result comes back from a region with no clause.
! flags: -mp=gpu -O2
program results
  implicit none
  if (any(squares(4) /= [1, 4, 9, 16])) error stop 1
  if (letters(3) /= 'ABC') error stop 2
contains
  function squares(n) result(values)
    integer, allocatable :: values(:)
    integer :: n, i
    allocate (values(n), source=0)
    !$omp target teams distribute parallel do
    do i = 1, n
      values(i) = i*i
    end do
  end function

  function letters(n) result(text)
    integer :: n, i
    character(n) :: text
    text = ''
    !$omp target teams distribute parallel do
    do i = 1, n
      text(i:i) = achar(64 + i)
    end do
  end function
end program
