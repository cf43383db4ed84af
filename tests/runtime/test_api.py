"""The runtime routines in C (OpenACC 3.3, chapter 3). test_async.py and test_attach.py have their own."""

import re

import pytest

from support import ARRAYS, Project, checks, each_check

DATA = checks(
    "routines.c",
    """
    #include "arrays.h"

    CHECK(copyin_and_copyout_count_as_the_directives_do) {
      double a[N];
      fill(a, N, 1);
      void *device = acc_copyin(a, sizeof a);
      fill(a, N, 200);
      EXPECT(acc_pcopyin(a, sizeof a) == device && acc_present_or_create(a + 1, 8) == (char *)device + 8, 1);
      #pragma acc exit data delete(a)
      acc_copyout(a, sizeof a);
      EXPECT_EACH(a, N, 200 + i);
      acc_copyout(a, sizeof a);
      EXPECT_EACH(a, N, 1 + i);
      EXPECT(PRESENT(a, N), 0);
    }

    CHECK(the_finalizing_routines_drop_every_count) {
      double a[N], b[N];
      fill(b, N, 1);
      for (int i = 0; i < 3; i++) acc_create(a, sizeof a), acc_create(b, sizeof b);
      fill_device(a, N, 500);
      fill_device(b, N, 500);
      acc_copyout_finalize(a, sizeof a);
      acc_delete_finalize(b, sizeof b);
      EXPECT_EACH(a, N, 500 + i);
      EXPECT_EACH(b, N, 1 + i);
      EXPECT(PRESENT(a, N) || PRESENT(b, N), 0);
    }

    CHECK(updates_move_only_their_bytes) {
      double a[N];
      fill(a, N, 0);
      acc_copyin(a, sizeof a);
      fill(a, N, 200);
      acc_update_device(a + 10, 5 * sizeof *a);
      acc_update_self(a, 20 * sizeof *a);
      acc_delete(a, sizeof a);
      EXPECT_EACH(a, N, (i >= 10 && i < 15) || i >= 20 ? 200 + i : i);
    }

    CHECK(addresses_translate_both_ways_inside_a_mapping) {
      double a[N], *device = acc_create(a + 10, 20 * sizeof *a);
      EXPECT(acc_deviceptr(a + 29) == device + 19 && acc_hostptr(device + 19) == a + 29, 1);
      EXPECT(acc_deviceptr(a + 30) || acc_hostptr(device + 20) || acc_deviceptr(NULL) || acc_hostptr(NULL), 0);
      EXPECT(PRESENT(a + 10, 20) && acc_is_present(a + 10, 0), 1);
      EXPECT(PRESENT(a + 10, 21) || PRESENT(a + 9, 2), 0);
      acc_delete(a + 10, 20 * sizeof *a);
    }

    CHECK(empty_data_is_harmless) {
      double a[1];
      EXPECT(acc_copyin(NULL, 8) || acc_create(a, 0) || acc_malloc(0) || PRESENT(a, 1), 0);
      acc_update_self(a, 0);
      acc_copyout(NULL, 8);
      acc_free(NULL);
      acc_memcpy_to_device(NULL, NULL, 0);
    }

    CHECK(map_data_lends_the_users_memory) {
      double a[N], seen[N], *device = acc_malloc(sizeof a);
      fill(a, N, 1);
      acc_map_data(a, device, sizeof a);
      #pragma acc parallel loop copy(a)
      for (int i = 0; i < N; i++) a[i] = 3 * i;
      EXPECT(acc_deviceptr(a) == device, 1);
      acc_unmap_data(a);
      EXPECT(PRESENT(a, N), 0);
      acc_memcpy_from_device(seen, device, sizeof a);
      acc_free(device);
      EXPECT_EACH(a, N, 1 + i);
      EXPECT_EACH(seen, N, 3 * i);
    }

    CHECK(memcpy_goes_to_within_and_from_the_device) {
      double a[N], b[N], *device = acc_malloc(2 * sizeof a);
      fill(a, N, 7);
      acc_memcpy_to_device(device, a, sizeof a);
      acc_memcpy_device(device + N, device, sizeof a);
      acc_memcpy_from_device(b, device + N, sizeof a);
      acc_free(device);
      EXPECT_EACH(b, N, 7 + i);
    }

    CHECK(memcpy_d2d_takes_host_addresses) {
      double a[N], b[N];
      int number = acc_get_device_num(acc_get_device_type());
      #pragma acc data create(a) copyout(b)
      {
        fill_device(a, N, 500);
        acc_memcpy_d2d(b, a, sizeof a, number, number);
      }
      EXPECT_EACH(b, N, 500 + i);
    }

    CHECK(malloc_returns_null_when_the_device_is_full) { EXPECT(acc_malloc((size_t)1 << 50) == NULL, 1); }

    CHECK(clearing_the_free_lists_keeps_live_data) {
      double a[N];
      fill(a, N, 1);
      acc_copyin(a, sizeof a);
      acc_free(acc_malloc(1 << 20));
      acc_clear_freelists();
      EXPECT_ON_DEVICE(a, N, 1 + i);
      acc_delete(a, sizeof a);
    }

    CHECK(on_device_tells_where_code_runs) {
      int seen[3];
      #pragma acc serial copyout(seen)
      {
        seen[0] = acc_on_device(acc_device_host) != 0;
        seen[1] = acc_on_device(acc_device_not_host) != 0;
        seen[2] = acc_on_device(acc_device_nvidia) != 0;
      }
      EXPECT_EACH(seen, 3, i > 0);
      EXPECT(acc_on_device(acc_device_host) && !acc_on_device(acc_device_not_host), 1);
    }

    CHECK(devices_are_counted_and_described) {
      int count = acc_get_num_devices(acc_device_nvidia);
      EXPECT(acc_get_device_type(), acc_device_nvidia);
      EXPECT(count > 0 && acc_get_num_devices(acc_device_not_host) == count, 1);
      EXPECT(acc_get_num_devices(acc_device_radeon), 0);
      EXPECT(acc_get_property(0, acc_device_nvidia, acc_property_memory), acc_get_memory());
      EXPECT(acc_get_free_memory() > 0 && acc_get_free_memory() <= acc_get_memory(), 1);
      EXPECT(acc_get_property(0, acc_device_nvidia, acc_property_shared_memory_support), 0);
      EXPECT(*acc_get_property_string(0, acc_device_nvidia, acc_property_name) != 0, 1);
      EXPECT(acc_get_property(count, acc_device_nvidia, acc_property_memory), 0);
      EXPECT(acc_get_property_string(0, acc_device_nvidia, acc_property_memory) == NULL, 1);
    }

    CHECK(wait_any_passes_over_synchronous_entries) {
      EXPECT(acc_wait_any(3, (int[]){acc_async_sync, 4, acc_async_sync}), 1);
      EXPECT(acc_wait_any(1, (int[]){acc_async_sync}), -1);
    }

    CHECK(shutdown_unmaps_and_the_device_starts_again) {
      double a[N];
      acc_create(a, sizeof a);
      const char *name = acc_get_property_string(0, acc_device_nvidia, acc_property_name);
      acc_shutdown(acc_device_nvidia);
      acc_init_device(0, acc_device_nvidia);
      EXPECT(PRESENT(a, N), 0);
      EXPECT(*name != 0, 1);
      #pragma acc data copyout(a)
      fill_device(a, N, 500);
      EXPECT_EACH(a, N, 500 + i);
    }
    """,
    before=ARRAYS,
)

ON_THE_HOST = checks(
    "host.c",
    """
    #include "arrays.h"

    CHECK(all_data_is_present_at_its_own_address) {
      double a[N];
      EXPECT(acc_get_device_type(), acc_device_host);
      EXPECT(PRESENT(a, N) && acc_deviceptr(a) == a && acc_hostptr(a) == a && acc_copyin(a, sizeof a) == a, 1);
      fill_device(a, N, 500);
      EXPECT_EACH(a, N, 500 + i);
      acc_delete(a, sizeof a);
      EXPECT(PRESENT(a, N), 1);
    }

    CHECK(directives_work_on_the_hosts_own_data) {
      double a[N], *p = a, *seen, step = 2, sum = 0;
      fill(a, N, 0);
      #pragma acc data copyin(a)
      {
        #pragma acc update device(a) async(1)
        #pragma acc parallel loop reduction(+:sum) async(2) wait(1)
        for (int i = 0; i < N; i++) sum += p[i] += step * (acc_on_device(acc_device_host) != 0);
        #pragma acc wait
        #pragma acc host_data use_device(p)
        seen = p;
      }
      EXPECT_EACH(a, N, i + 2);
      EXPECT(sum, 5150);
      EXPECT(seen == a, 1);
    }

    CHECK(device_memory_is_host_memory) {
      double a[N], *memory = acc_malloc(sizeof a);
      fill(a, N, 1);
      acc_memcpy_to_device(memory, a, sizeof a);
      EXPECT_EACH(memory, N, 1 + i);
      acc_free(memory);
    }
    """,
    before=ARRAYS,
)

SETTINGS = checks(
    "settings.c",
    """
    #include "arrays.h"

    CHECK(a_data_construct_ends_on_the_device_where_it_began) {
      double a[N];
      #pragma acc data copyout(a)
      {
        fill_device(a, N, 500);
        acc_set_device_type(acc_device_host);
        fill_device(a, N, 1);
        EXPECT_EACH(a, N, 1 + i);
      }
      EXPECT_EACH(a, N, 500 + i);
    }

    void dump(void) {
      double listed[N];
      #pragma acc data create(listed)
      acc_present_dump();
    }
    """,
    before=ARRAYS,
)

COUNTING = Project(
    {
        "main.c": """
            #include <stdio.h>

            static _Thread_local int allocations;
            void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
            void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
            void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
            void *realloc(void *old, size_t size) { return allocations++, __libc_realloc(old, size); }

            int main(void) {
              double a[8] = {0}, *p = a;
              int first = 0;
              #pragma acc data copy(a)
              for (int round = 0; round < 100; round++) {
                #pragma acc parallel loop copy(a) async(1)
                for (int i = 0; i < 8; i++) a[i] += round;
                #pragma acc parallel loop wait(1)
                for (int i = 0; i < 8; i++) p[i] += round;
                if (round == 0) first = allocations;
                if (round == 99) printf("%d %d ", first > 0, allocations - first);
              }
              printf("%g\\n", a[7]);
            }
            """
    },
    "gpuld-cc -acc -O2 main.c -o main",
)


@each_check(DATA)
def test_routines(device, check):
    device.check(DATA, check)


@pytest.mark.devices("host")
@each_check(ON_THE_HOST)
def test_host(device, check):
    device.check(ON_THE_HOST, check)


@each_check(SETTINGS)
def test_changing_device(device, check):
    device.check(SETTINGS, check)


def test_present_dump_lists_each_mapping(device):
    dump = device.python(SETTINGS, "load('libsettings.so').dump()").stderr
    place = SETTINGS.line_of("settings.c", "create(listed)")
    assert re.search(rf"`listed` \S+ \(800 bytes\), mapped at {place}, .*structured 1, dynamic 0", dump), dump


@pytest.mark.devices("emulated")
def test_a_launch_on_present_data_allocates_nothing(device):
    assert device.run(COUNTING, "./main").stdout == "1 0 9900\n"
