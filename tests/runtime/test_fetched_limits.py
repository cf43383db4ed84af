"""A Fortran limit that no clause names is fetched when a kernel may have stored it, and only then."""

import pytest

from support import library

GRIDS = """
    module grids
      type grid
        integer :: n = 4
        real :: fixed(8) = 0
        integer, allocatable :: cells(:)
      end type
    contains
      subroutine grow(g)
        !$acc routine seq
        type(grid) :: g
        g%n = 6
      end subroutine
      subroutine fill(g, i)
        !$acc routine seq
        type(grid) :: g
        g%fixed(i) = 1
        g%cells(i) = 1
      end subroutine
    end module
"""
LOOPS = library(
    "loops.f90",
    """
    module loops
      use grids
      type(grid) :: g
    contains
      subroutine start() bind(c)
        allocate (g%cells(8), source=0)
        !$acc enter data copyin(g, g%cells)
      end subroutine
      subroutine enlarge() bind(c)
        !$acc serial
        call grow(g)
        !$acc end serial
      end subroutine
      subroutine sweep() bind(c)
        !$acc parallel loop async
        do i = 1, g%n
          call fill(g, i)
        end do
      end subroutine
      real(8) function filled() bind(c)
        !$acc update self(g%cells) wait
        filled = sum(g%cells)
      end function
    end module
    """,
    before={"grids.f90": GRIDS},
)


@pytest.mark.devices("emulated", "checked", "nvidia")
def test_a_limit_that_another_files_routine_stored_is_the_devices(device):
    script = """
        loops = load('./libloops.so')
        loops.start(), loops.sweep()
        expect(loops.filled(), 4)
        loops.enlarge(), loops.sweep()
        expect(loops.filled(), 6)
    """
    device.python(LOOPS, script)


def test_stores_beside_a_limit_cost_no_wait(fake):
    script = """
        loops = load('./libloops.so')
        loops.start(), loops.sweep()
        def waits():
            before = Driver().calls("cuStreamSynchronize")
            loops.sweep()
            return Driver().calls("cuStreamSynchronize") - before
        expect(waits(), 0)
        loops.enlarge()
        expect(waits(), 1)
    """
    fake.python(LOOPS, script)
