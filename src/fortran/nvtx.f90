! Ranges and marks for NVIDIA's profilers. A label ends at its trailing blanks, or at a null character.
module nvtx
  use, intrinsic :: iso_c_binding, only: c_int64_t
  implicit none
  private :: c_int64_t

  type, bind(c) :: nvtxRangeId
    integer(c_int64_t) :: id
  end type

  interface
    ! `id` chooses a colour.
    subroutine nvtxStartRange(label, id) bind(c, name='gpuld_nvtxStartRange')
      character(*), intent(in) :: label
      type(*), intent(in), optional :: id(..)
    end subroutine
    subroutine nvtxEndRange() bind(c, name='gpuld_nvtxEndRange')
    end subroutine
    integer(4) function nvtxRangePush(label) bind(c, name='gpuld_nvtxRangePush')
      character(*), intent(in) :: label
    end function
    integer(4) function nvtxRangePop() bind(c, name='gpuld_nvtxRangePop')
    end function
    type(nvtxRangeId) function nvtxRangeStart(label) bind(c, name='gpuld_nvtxRangeStart')
      import
      character(*), intent(in) :: label
    end function
    subroutine nvtxRangeEnd(id) bind(c, name='gpuld_nvtxRangeEnd')
      import
      type(nvtxRangeId), value :: id
    end subroutine
    subroutine nvtxMark(label) bind(c, name='gpuld_nvtxMark')
      character(*), intent(in) :: label
    end subroutine
  end interface

  interface nvtxRangePushA
    procedure nvtxRangePush
  end interface
  interface nvtxRangeStartA
    procedure nvtxRangeStart
  end interface
  interface nvtxMarkA
    procedure nvtxMark
  end interface
end module
