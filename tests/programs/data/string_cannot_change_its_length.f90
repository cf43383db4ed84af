! An assignment that would give a mapped string another length is an error, as it is for an array.
! flags: -acc
! refused with: `name` cannot be allocated or reshaped
program main
  character(:), allocatable :: name
  name = 'short'
  !$acc serial copy(name)
  name = 'much longer'
  !$acc end serial
end program
