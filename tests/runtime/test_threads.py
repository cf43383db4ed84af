"""Sixteen threads in the runtime at once. `make sanitized` puts a ThreadSanitizer build in PREFIX/threads."""

import pytest

from support import PREFIX, Project, shell

SANITIZED = PREFIX / "threads"
FILES = {
    "shared.h": """
        #include <stdatomic.h>
        extern atomic_int wrong, checked;
        #define EXPECT(got, wanted) (checked++, wrong += (got) != (wanted))
        #pragma acc routine seq
        int scaled(int x);
        long total(int n);
        """,
    "core.c": """
        #include "shared.h"
        #include <openacc.h>
        atomic_int wrong, checked;
        int factor = 3;
        #pragma acc declare copyin(factor)
        int scaled(int x) { return factor * x; }

        long total(int n) {
          long sum = 0;
          #pragma acc parallel loop reduction(+:sum)
          for (int i = 0; i < n; i++) sum += scaled(i);
          return sum;
        }

        // Each thread maps `table` for itself, so one's kernel meets another's upload, release or near memory.
        void share(int seed, const int *table) {
          int seen[32];
          #pragma acc parallel loop copyin(table[0:32]) copyout(seen)
          for (int i = 0; i < 32; i++) seen[i] = table[i] + seed;
          for (int i = 0; i < 32; i++) EXPECT(seen[i], i * i + seed);
          #pragma acc enter data copyin(table[0:32])
          acc_memcpy_from_device(seen, acc_deviceptr((void *)table), sizeof seen);
          #pragma acc exit data delete(table[0:32])
          EXPECT(seen[31], 31 * 31);
        }

        void queue(int seed, int number) {
          int values[5000];
          for (int i = 0; i < 5000; i++) values[i] = seed + i;
          #pragma acc enter data copyin(values) async(number)
          #pragma acc parallel loop present(values) async(number)
          for (int i = 0; i < 5000; i++) values[i] *= 2;
          #pragma acc exit data copyout(values) async(number)
          #pragma acc wait(number)
          for (int i = 0; i < 5000; i += 499) EXPECT(values[i], 2 * (seed + i));
        }
        """,
    "target.c": """
        #include "shared.h"
        void target(int seed) {
          int values[64];
          #pragma omp target teams distribute parallel for map(from: values)
          for (int i = 0; i < 64; i++) values[i] = seed - i;
          for (int i = 0; i < 64; i++) EXPECT(values[i], seed - i);
        }
        """,
    "plugin.c": """
        #include "shared.h"
        static int own = ID;
        #pragma acc declare copyin(own)

        void work(int seed) {
          int seen;
          #pragma acc serial copyout(seen)
          seen = scaled(seed) + own;
          EXPECT(seen, 3 * seed + ID);
        }
        #if ID % 2
        __attribute__((constructor)) static void begin(void) { EXPECT(total(5), 30), work(1); }
        __attribute__((destructor)) static void end(void) { work(2), EXPECT(total(4), 18); }
        #endif
        """,
    "host.c": r"""
        #include <dlfcn.h>
        #include <pthread.h>
        #include <stdio.h>
        #include <stdlib.h>

        enum { THREADS = 16, PLUGINS = 4 };
        static void *core;
        static int rounds, table[32];
        static pthread_barrier_t start;

        static void *open_or_end(const char *path) {
          void *library = dlopen(path, RTLD_NOW);
          if (!library) fprintf(stderr, "%s\n", dlerror()), exit(2);
          return library;
        }

        static void visit(int number, int seed) {
          char path[32];
          snprintf(path, sizeof path, "./plugin%d.so", 1 + number);
          void *plugin = open_or_end(path);
          ((void (*)(int))dlsym(plugin, "work"))(seed);
          dlclose(plugin);
        }

        static void *run(void *argument) {
          int self = (long)argument;
          void (*share)(int, const int *) = dlsym(core, "share"), (*queue)(int, int) = dlsym(core, "queue");
          void (*target)(int) = dlsym(core, "target");
          unsigned random = self;
          pthread_barrier_wait(&start);
          for (int round = 0; round < rounds; round++) {
            int seed = 1000 * self + round, choice = round ? rand_r(&random) % 5 : self % 5;
            if (choice == 0) share(seed, table);
            else if (choice == 1) queue(seed, self % 3);
            else if (choice == 2) target(seed);
            else visit(rand_r(&random) % PLUGINS, seed);
          }
          return NULL;
        }

        int main(int count, char **words) {
          pthread_t threads[THREADS];
          rounds = atoi(words[1]);
          core = open_or_end("./libcore.so");
          for (int i = 0; i < 32; i++) table[i] = i * i;
          pthread_barrier_init(&start, NULL, THREADS);
          for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run, (void *)i);
          for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
          printf("%d %d", *(int *)dlsym(core, "checked"), *(int *)dlsym(core, "wrong"));
        }
        """,
}
THREADS = Project(
    FILES,
    """
    gpuld-cc -acc -O2 -fPIC -c core.c
    gpuld-cc -mp=gpu -O2 -fPIC -c target.c
    gpuld-cc -acc -mp=gpu -shared core.o target.o -o libcore.so
    for id in 1 2 3 4; do
      gpuld-cc -acc -O2 -fPIC -shared -DID=$id plugin.c -L. -lcore -Wl,-rpath,'$ORIGIN' -o plugin$id.so
    done
    gcc -O2 host.c -pthread -o host
    """,
)
ROUNDS = 100


def expect_right_values(device, done):
    checked, wrong = map(int, done.stdout.split())
    assert checked > 16 * ROUNDS
    assert wrong == 0 or device.name == "fake"
    assert "gpuld:" not in done.stderr


@pytest.mark.alone
@pytest.mark.devices("emulated", "fake", "nvidia")
def test_threads_launch_map_load_and_unload_at_once(device):
    expect_right_values(device, device.run(THREADS, "./host", str(ROUNDS)))


LOADER_LOCK = """
    // ThreadSanitizer cannot see the loader's lock, so this takes one that it can see at the same times. Its check of
    // lock order then also catches a call to the loader under one of gpuld's locks.
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <pthread.h>

    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    __thread struct { const char *path; int mode; void *library; } call; // not static: dlsym is declared a leaf

    // dlsym runs this under the real lock, which gpuld also takes, and which must therefore come first.
    static void *make_call(void) {
      __typeof__(call) own = call;
      pthread_mutex_lock(&lock);
      if (own.library) ((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(own.library);
      else own.library = ((void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen"))(own.path, own.mode);
      pthread_mutex_unlock(&lock);
      call = own;
      return &lock;
    }
    void locked_call(void) __attribute__((ifunc("make_call")));

    void *dlopen(const char *path, int mode) {
      call = (__typeof__(call)){path, mode, 0};
      dlsym(RTLD_DEFAULT, "locked_call");
      return call.library;
    }

    int dlclose(void *library) {
      call.library = library;
      return !dlsym(RTLD_DEFAULT, "locked_call");
    }
    """
WATCHED = Project(
    {"host.c": FILES["host.c"], "loader.c": LOADER_LOCK},
    "gcc -g -O1 -fsanitize=thread -rdynamic host.c loader.c -pthread -o host",
)


@pytest.mark.skipif(not SANITIZED.exists(), reason="`make sanitized` has not been run")
@pytest.mark.devices("emulated", "fake")
def test_thread_sanitizer_finds_nothing(device):
    timing = 1 if device.name == "emulated" else None  # its table has a lock too
    path = f"{SANITIZED / 'lib'}:{SANITIZED / 'tests' / 'fake_cuda'}"
    host = WATCHED.folder / "host"
    assert f"{SANITIZED}/lib/libgpuld.so.0" in device.run(THREADS, "ldd", "./libcore.so", LD_LIBRARY_PATH=path).stdout
    # GCC 12's sanitizer cannot start under the wider address randomisation of newer kernels.
    fixed = ["setarch", "-R"] if shell("setarch -R true", PREFIX, check=False).returncode == 0 else []
    done = device.run(THREADS, *fixed, host, str(ROUNDS), LD_LIBRARY_PATH=path, NV_ACC_TIME=timing, status=None)
    assert done.returncode == 0, done.stderr[:4000]
    expect_right_values(device, done)
