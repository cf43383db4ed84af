! Heat spreading through a plate whose edges keep their temperature. Python owns the array; see heat.py.
module heat
  use iso_c_binding
  use openacc
  implicit none
contains
  ! Advances the plate in place, and returns the largest change that the last step made.
  function diffuse(plate, width, height, steps, rate) result(change) bind(c)
    integer(c_int), value :: width, height, steps
    real(c_double), value :: rate
    real(c_double), intent(inout) :: plate(width, height)
    real(c_double) :: change
    real(c_double), allocatable :: next(:, :)
    integer :: step, i, j

    allocate (next(width, height))
    change = 0
    !$acc data copy(plate) create(next)
    do step = 1, steps
      !$acc parallel loop collapse(2)
      do j = 2, height - 1
        do i = 2, width - 1
          next(i, j) = plate(i, j) + rate * (plate(i - 1, j) + plate(i + 1, j) + plate(i, j - 1) + plate(i, j + 1) &
                                             - 4 * plate(i, j))
        end do
      end do

      change = 0
      !$acc parallel loop collapse(2) reduction(max:change)
      do j = 2, height - 1
        do i = 2, width - 1
          change = max(change, abs(next(i, j) - plate(i, j)))
          plate(i, j) = next(i, j)
        end do
      end do
    end do
    !$acc end data
  end function

  subroutine device_name(text, capacity) bind(c)
    integer(c_int), value :: capacity
    character(kind=c_char), intent(out) :: text(capacity)
    character(capacity - 1) :: name
    integer(acc_device_kind) :: device

    device = acc_get_device_type()
    call acc_get_property_string(acc_get_device_num(device), device, acc_property_name, name)
    text(:len_trim(name) + 1) = transfer(trim(name) // c_null_char, text)
  end subroutine
end module
