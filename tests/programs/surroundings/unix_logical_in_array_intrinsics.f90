! Under -Munixlogical, the intrinsics that libgfortran computes take any element that is not zero as true.
! flags: -acc -Munixlogical
program main
  logical :: l(2, 3)
  integer :: a(2, 3), k
  integer, parameter :: truths(3) = [-1, 2, 256]
  character(6) :: text
  a = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  do k = 1, 3
    l = reshape(transfer([1, 0, 0, 1, 1, 0] * truths(k), l), [2, 3])
    if (any(count(l, 1) /= 1) .or. count(any(l, 2)) /= 2 .or. count(all(l(1:1, 3:1:-2), 1)) /= 2) stop 1
    if (sum(pack(a, l)) /= 10 .or. sum(unpack([1, 2, 3], l, 0)) /= 6 .or. sum(merge(a, 0, l)) /= 10) stop 2
    if (any(findloc(l, .true.) /= 1) .or. any(maxloc(a, mask=l) /= [1, 3])) stop 3
    if (largest(l) /= 10 .or. largest() /= 12 .or. size(pack(a(:, 1:0), l(:, 1:0))) /= 0) stop 4
    write (text, '(6l1)') l
    if (text /= 'TFFTTF' .or. transfer(l(1, 1), k) == 0) stop 5
  end do
contains
  integer function largest(mask)
    logical, optional :: mask(:, :)
    largest = sum(maxval(a, 1, mask))
  end function
end program
