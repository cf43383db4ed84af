! Under -gpu=implicitsections, a(n) in a data clause is a(:n), from the array's own lower bound.
! flags: -acc -O2 -gpu=implicitsections
program main
  type box
    integer :: v(0:3)
  end type
  type(box) :: boxes(2)
  integer :: a(2, 3)
  boxes = box(1)
  a = 1
  !$acc data copyin(boxes, a(2, 3))
  !$acc serial
  boxes(2)%v = 5
  a = 5
  !$acc end serial
  !$acc update self(boxes(2)%v(2), a(2, 2))
  !$acc end data
  if (any(boxes(2)%v /= [5, 5, 5, 1]) .or. any([a] /= [5, 5, 5, 5, 1, 1])) error stop
end program
