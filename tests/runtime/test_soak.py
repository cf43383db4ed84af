"""Long runs in which every value is checked and memory stays flat. Devices with no GPU get a shorter form."""

import json

import pytest

from support import Project

# A GPU's free memory is that of all its processes.
pytestmark = [pytest.mark.alone, pytest.mark.devices("emulated", "fake", "nvidia")]

SOAK = Project(
    {
        "base.c": """
            int offset = 1000;
            #pragma acc declare copyin(offset)
            #pragma acc routine seq
            int shifted(int x) { return x + offset; }
            """,
        # The plugins take turns at one address, with the same names for different code and data.
        "plugin.c": """
            #pragma acc routine seq
            int shifted(int x);
            int weights[16384] = {ID};
            #pragma acc declare copyin(weights)
            static int left_mapped[64];

            int work(int cycle) {
              int values[64], wrong = 0;
              for (int i = 0; i < 64; i++) left_mapped[i] = cycle + i;
              #pragma acc enter data copyin(left_mapped)
              #pragma acc parallel loop copyout(values) present(left_mapped)
              for (int i = 0; i < 64; i++) values[i] = shifted(ID * left_mapped[i]) + weights[i]++;
              for (int i = 0; i < 64; i++) wrong += values[i] != 1000 + ID * (cycle + i) + (i ? 0 : ID);
              return wrong;
            }
            """,
        "soak.c": r"""
            #include <dlfcn.h>
            #include <malloc.h>
            #include <openacc.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>

            enum { BATCH = 1000, PLUGINS = 3 };

            static void *open_or_end(const char *path) {
              void *library = dlopen(path, RTLD_NOW);
              if (!library) fprintf(stderr, "%s\n", dlerror()), exit(2);
              return library;
            }

            static long cycle(long number) {
              char path[32];
              snprintf(path, sizeof path, "./plugin%ld.so", 1 + number % PLUGINS);
              void *plugin = open_or_end(path);
              long wrong = ((int (*)(int))dlsym(plugin, "work"))(number);
              return wrong + dlclose(plugin) + (dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL);
            }

            // Each launch has a cell of its own. The last is synchronous and maps data of its own.
            static long batch(long number) {
              static long cells[BATCH];
              long wrong = 0, total = 0;
              memset(cells, 0, sizeof cells);
              #pragma acc data copy(cells)
              {
                for (long i = 0; i < BATCH - 1; i++) {
                  #pragma acc parallel num_gangs(1) present(cells) async(i % 2)
                  cells[i] += number * BATCH + i + 1;
                }
                #pragma acc wait
                #pragma acc parallel loop present(cells) reduction(+:total)
                for (int i = 0; i < BATCH; i++) total += cells[i];
              }
              for (long i = 0; i < BATCH - 1; i++) wrong += cells[i] != number * BATCH + i + 1, total -= cells[i];
              return wrong + (total != 0);
            }

            static long large(long count) {
              unsigned long *values = malloc(count * sizeof *values);
              long wrong = 0, wrong_there = 0;
              for (long i = 0; i < count; i++) values[i] = i;
              #pragma acc parallel loop copy(values[0:count]) reduction(+:wrong_there)
              for (long i = 0; i < count; i++) wrong_there += values[i] != i, values[i] = ~i;
              for (long i = 0; i < count; i++) wrong += values[i] != ~i;
              return wrong + wrong_there;
            }

            static long host_bytes(void) {
              struct mallinfo2 heap = mallinfo2();
              return heap.uordblks + heap.hblkhd;
            }

            int main(int count, char **words) {
              long (*step)(long) = strcmp(words[1], "cycles") ? batch : cycle;
              long steps = atol(words[2]), wrong = 0, host = 0, device = 0;
              if (!strcmp(words[1], "large")) return printf("%ld", large(steps)) < 0;
              open_or_end("./libbase.so");
              for (long number = 0; number < steps; number++) {
                if (number == steps / 5) device = acc_get_free_memory(), host = host_bytes();
                wrong += step(number);
              }
              printf("[%ld, %ld, %ld]", wrong, host_bytes() - host, device - (long)acc_get_free_memory());
            }
            """,
    },
    """
    gpuld-cc -acc -O2 -fPIC -shared base.c -o libbase.so
    for id in 1 2 3; do
      gpuld-cc -acc -O2 -fPIC -shared -DID=$id plugin.c -L. -lbase -Wl,-rpath,'$ORIGIN' -o plugin$id.so
    done
    gpuld-cc -acc -O2 soak.c -o soak
    """,
)


def soak(device, kind, steps):
    """After the first fifth of the steps, neither side's memory may grow."""
    done = device.run(SOAK, "./soak", kind, str(steps), GLIBC_TUNABLES="glibc.malloc.tcache_count=0")
    wrong, on_host, on_device = json.loads(done.stdout)
    # NVIDIA's driver has heaps of its own, and the fake one remembers every handle and launch.
    host_limit, device_limit = {"nvidia": (1 << 20, 4 << 20), "emulated": (4096, 0), "fake": (None, 0)}[device.name]
    seen = f"{wrong} wrong values; the host grew by {on_host} bytes and the device by {on_device}"
    assert on_device <= device_limit, seen
    assert device.name == "fake" or (wrong == 0 and on_host <= host_limit), seen


def test_libraries_are_loaded_launched_and_unloaded_in_turn(device):
    soak(device, "cycles", 2000 if device.name == "nvidia" else 300)


def test_launch_follows_launch(device):
    soak(device, "launches", 1000 if device.name == "nvidia" else 20)  # of a thousand each


@pytest.mark.devices("nvidia")
def test_an_array_above_4_gb_maps_and_copies_whole(device):
    assert device.run(SOAK, "./soak", "large", str((1 << 29) + (1 << 22) + 1)).stdout == "0"
