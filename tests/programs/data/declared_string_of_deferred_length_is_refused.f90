! A region that uses a string of deferred length under a module's `declare` is refused.
! flags: -acc
! refused with: has a deferred length
module names
  character(:), allocatable :: title
  !$acc declare create(title)
end module

program main
  use names
  title = 'a title'
  !$acc serial
  title(1:1) = 'A'
  !$acc end serial
end program
