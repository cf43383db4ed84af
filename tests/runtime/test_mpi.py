"""Ranks share out a machine's GPUs and its link cache, and the drivers work under MPI's compiler wrappers."""

import sys

import pytest

from support import Project, library
from support.examples import WITH_GPULD, example

HALO = example("mpi", "gpuld-cc -acc -shared relax.c -o librelax.so")

PROBE = library(
    "probe.c",
    """
    #include <openacc.h>

    double run(void) {
      int x = 0;
      #pragma acc serial copy(x)
      x++;
      return acc_get_device_num(acc_device_nvidia);
    }

    void choose(int number) { acc_set_device_num(number, acc_device_nvidia); }
    """,
)

WRAPPED = Project(
    {
        "main.c": """
            #include <mpi.h>
            #include <stdio.h>

            int sum_of_ranks(int rank);

            int main(void) {
              int rank, copy = 0;
              MPI_Init(NULL, NULL);
              MPI_Comm_rank(MPI_COMM_WORLD, &rank);
              #pragma acc serial copyin(copy) copy(rank)
              copy = ++rank;
              int sum = sum_of_ranks(rank);
              if (rank == 1) printf("%d %d\\n", sum, copy);
              return MPI_Finalize();
            }
            """,
        "sum.f90": """
            integer(c_int) function sum_of_ranks(rank) bind(c)
              use iso_c_binding
              use mpi_f08
              integer(c_int), value :: rank
              integer :: own, i
              own = 0
              !$acc parallel loop reduction(+:own)
              do i = 1, 10
                own = own + rank
              end do
              call MPI_Allreduce(own, sum_of_ranks, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
            end function
            """,
    },
    """
    export OMPI_CC=gpuld-cc OMPI_FC=gpuld-fortran
    mpifort -acc -shared sum.f90 -o libsum.so
    mpicc -acc main.c -L. -lsum -Wl,-rpath,'$ORIGIN' -o program
    """,
)


def mpirun(device, project, ranks, *command, **variables):
    """All ranks are on this machine, and talk through shared memory."""
    settings = {
        "OMPI_ALLOW_RUN_AS_ROOT": 1,
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    }
    launch = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    return device.run(project, *launch, *command, **settings, **variables).stdout


@pytest.mark.parametrize("ranks", [1, 3, 4])
def test_the_halo_example_gives_the_serial_answer(device, ranks):
    printed = mpirun(device, HALO, ranks, sys.executable, "halo.py", "./librelax.so", **WITH_GPULD)
    assert printed.count(f"40 launches on {device.name}") == ranks
    assert "The results agree" in printed


@pytest.mark.devices("emulated")
def test_the_drivers_work_under_the_wrappers(device):
    assert mpirun(device, WRAPPED, 3, "./program") == "60 0\n"


@pytest.mark.parametrize(
    ("variables", "number"),
    [
        ({"OMPI_COMM_WORLD_LOCAL_RANK": 2}, 2),
        ({"MPI_LOCALRANKID": 1}, 1),
        ({"MV2_COMM_WORLD_LOCAL_RANK": 1}, 1),
        ({"PALS_LOCAL_RANKID": 2}, 2),
        ({"SLURM_LOCALID": 4}, 1),
        ({"SLURM_LOCALID": 1, "OMPI_COMM_WORLD_LOCAL_RANK": 2}, 2),
        ({"OMPI_COMM_WORLD_LOCAL_RANK": 2, "ACC_DEVICE_NUM": 0}, 0),
    ],
    ids=str,
)
def test_a_rank_takes_a_gpu_by_its_local_rank(fake, variables, number):
    script = f"expect((load('libprobe.so').run(), Driver().launches()[0].device), ({number}, {number}))"
    fake.python(PROBE, script, FAKE_CUDA_DEVICES=3, **variables)


def test_the_program_overrules_the_local_rank(fake):
    script = "probe = load('libprobe.so'); probe.choose(0); expect(probe.run(), 0)"
    fake.python(PROBE, script, FAKE_CUDA_DEVICES=3, SLURM_LOCALID=2)


def test_ranks_that_start_together_link_an_image_once(fake):
    script = """if True:
        from ctypes import CDLL, c_double
        from mpi4py.MPI import COMM_WORLD as world
        run = CDLL("./libprobe.so").run
        run.restype = c_double
        world.Barrier()
        number = run()
        compiles = CDLL("libcuda.so.1").fake_cuda_calls(b"nvPTXCompilerCompile")
        numbers, links = world.gather(number), world.reduce(compiles)
        if numbers:
            print(numbers, links)
        """
    assert mpirun(fake, PROBE, 4, sys.executable, "-c", script, FAKE_CUDA_DEVICES=2) == "[0.0, 1.0, 0.0, 1.0] 1\n"
