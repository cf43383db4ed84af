"""The driver calls that move a section with gaps."""

import pytest

from support import Project

FACES = Project(
    {
        "faces.f90": """
        real(8) function fetch(first, last) bind(c)
          integer(4) :: first(3), last(3), u(9, 8, 7), want(9, 8, 7), i
          u = reshape([(i, i = 1, size(u))], shape(u))
          want = 0
          want(first(1):last(1), first(2):last(2), first(3):last(3)) = &
            -u(first(1):last(1), first(2):last(2), first(3):last(3))
          !$acc data copyin(u)
          u = -u
          !$acc update device(u(first(1):last(1), first(2):last(2), first(3):last(3)))
          u = 0
          !$acc update self(u(first(1):last(1), first(2):last(2), first(3):last(3)))
          fetch = count(u /= want)
          !$acc update self(u)
          fetch = fetch + abs(count(u < 0) - count(want < 0))
          !$acc end data
        end function
        """
    },
    "gpuld-fortran -acc -O2 -shared faces.f90 -o libfaces.so",
)
BOXES = [((2, 1, 1), (2, 8, 7), (2, 0)), ((1, 2, 1), (9, 2, 7), (2, 0)), ((2, 2, 2), (8, 7, 7), (0, 2))]


def script_for(first, last):
    return f"""
        triple = ctypes.c_int * 3
        expect(load("libfaces.so").fetch(triple{first}, triple{last}), 0)
    """


@pytest.mark.parametrize(("first", "last"), [box[:2] for box in BOXES])
def test_only_the_section_moves(device, first, last):
    device.python(FACES, script_for(first, last))


@pytest.mark.parametrize(("first", "last", "calls"), BOXES)
def test_a_face_or_a_box_is_one_copy(fake, first, last, calls):
    counts = f"    expect(tuple(map(Driver().calls, ['cuMemcpy2DAsync', 'cuMemcpy3DAsync'])), {calls})"
    fake.python(FACES, script_for(first, last) + counts)


MANY_ROWS = Project(
    {
        "rows.f90": """
        real(8) function exchange(last) bind(c)
          integer(4) :: last(2), i
          integer(4), allocatable :: u(:, :, :), want(:, :, :)
          allocate (u(6, 900, 800))
          u = reshape([(i, i = 1, size(u))], shape(u))
          want = u
          want(2:last(1), :last(2), :) = -u(2:last(1), :last(2), :)
          !$acc data copyin(u)
          u = -u
          !$acc update device(u(2:last(1), :last(2), :))
          !$acc update self(u)
          exchange = count(u /= want)
          u = 0
          !$acc update self(u(2:last(1), :last(2), :))
          exchange = exchange + count(u /= min(want, 0))
          !$acc end data
        end function
        """
    },
    "gpuld-fortran -acc -O2 -shared rows.f90 -o librows.so",
)


@pytest.mark.devices("fake", "nvidia")
@pytest.mark.parametrize(
    "last", [(2, 900), (5, 900), (5, 899)], ids=["one piece", "pieces of a face", "pieces of a box"]
)
def test_many_narrow_rows_travel_packed(device, last):
    device.python(MANY_ROWS, f"expect(load('librows.so').exchange((ctypes.c_int * 2){last}), 0)")
