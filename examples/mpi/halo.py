"""Relaxes a grid that is split by rows between MPI ranks, and checks it against the serial answer.

Each strip stays on its rank's GPU; only the halo rows move.

gpuld-cc -acc -shared relax.c -o librelax.so
mpirun -n 4 python halo.py ./librelax.so
"""

import sys

import gpuld
import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

HEIGHT, WIDTH, STEPS = 103, 64, 40

Grid = NDArray[np.float64]
world = MPI.COMM_WORLD


def exchange_halos(strip: Grid) -> None:
    above = world.rank - 1 if world.rank > 0 else MPI.PROC_NULL
    below = world.rank + 1 if world.rank < world.size - 1 else MPI.PROC_NULL
    gpuld.update_host(strip[1], strip[-2])
    world.Sendrecv(strip[1], above, recvbuf=strip[-1], source=below)
    world.Sendrecv(strip[-2], below, recvbuf=strip[0], source=above)
    gpuld.update_device(strip[0], strip[-1])


def relax_in_parallel(library: gpuld.Library, grid: Grid) -> Grid:
    """This rank's rows of the result."""
    rows = np.array_split(np.arange(1, HEIGHT - 1), world.size)[world.rank]
    strip = grid[rows[0] - 1 : rows[-1] + 2].copy()
    spare = strip.copy()
    with gpuld.data(copyin=[strip, spare]):
        for _ in range(STEPS):
            library.relax(strip, spare, *strip.shape)
            strip, spare = spare, strip
            exchange_halos(strip)
        gpuld.update_host(strip)
    return strip[1:-1]


def relax_with_numpy(grid: Grid) -> Grid:
    for _ in range(STEPS):
        grid[1:-1, 1:-1] = (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]) / 4
    return grid[1:-1]


def main() -> None:
    grid = np.random.default_rng(1).random((HEIGHT, WIDTH))
    strips = world.gather(relax_in_parallel(gpuld.load(sys.argv[1]), grid))
    device = gpuld.current_device()
    reports = world.gather(f"rank {world.rank}: {gpuld.counters().launches} launches on {device.kind} {device.number}")
    if strips and reports:
        np.testing.assert_allclose(np.concatenate(strips), relax_with_numpy(grid), rtol=1e-13)
        print(*reports, "The results agree.", sep="\n")


if __name__ == "__main__":
    main()
