"""What a program is told when it misuses data, queues or devices."""

import pytest

from support import library

MISUSE = library(
    "misuse.c",
    """
    #include <openacc.h>
    #include <stdio.h>

    static double pool[300];
    static volatile int minus_seven = -7;

    void absent(void) {
      double *left = pool, *middle = pool + 100, *right = pool + 200;
      #pragma acc enter data create(left[0:10])
      acc_create(right, 16);
      #pragma acc parallel loop present(middle[0:50])
      for (int i = 0; i < 50; i++) middle[i] = 0;
    }

    void partly(void) {
      double *part = pool, *whole = pool;
      #pragma acc data create(part[10:10])
      #pragma acc data copy(whole[0:100])
      ;
    }

    void update(void) {
      #pragma acc update self(pool)
    }

    void *host_data(void) {
      double *p = pool;
      void *seen;
      #pragma acc host_data use_device(p)
      seen = p;
      return seen;
    }

    void negative_size(void) {
      #pragma acc enter data copyin(pool[0:minus_seven])
    }

    void negative_gangs(void) {
      #pragma acc parallel num_gangs(minus_seven)
      pool[0] = 1;
    }

    void bad_queue(void) {
      #pragma acc wait(minus_seven)
    }

    void update_routine(void) { acc_update_device(pool, 8); }
    void copyout_too_much(void) { acc_create(pool, 8), acc_copyout(pool, 16); }
    void map_twice(void) { acc_map_data(pool, acc_create(pool, 8), 8); }
    void unmap_created(void) { acc_create(pool, 8), acc_unmap_data(pool); }
    void free_host(void) { acc_free(pool); }
    void copy_to_null(void) { acc_memcpy_to_device(0, pool, 8); }
    void copy_absent(void) { acc_memcpy_d2d(pool, pool + 1, 8, 0, 0); }
    void bad_type(void) { acc_init(acc_device_radeon); }
    void bad_number(void) { acc_set_device_num(99, acc_device_nvidia); }

    static void handle(char *message) { printf("handled: %s", message); }
    void handled(void) { acc_set_error_routine(handle), update(); }
    """,
)


def refusal(device, function):
    return device.refused(MISUSE, f"load('libmisuse.so').{function}()")


def line_of(text):
    return MISUSE.line_of("misuse.c", text)


def test_absent_data_is_named_with_its_line_and_its_neighbours(device):
    message = refusal(device, "absent")
    assert "`middle` is not present" in message
    assert line_of("present(middle") in message
    below, above = (line for line in message.splitlines() if "nearest" in line)
    assert "`left`" in below
    assert f"(80 bytes), mapped at {line_of('create(left')}" in below
    assert "(16 bytes), mapped by acc_create" in above


def test_partly_present_data_is_named_with_what_it_overlaps(device):
    message = refusal(device, "partly")
    assert "`whole` is only partly present" in message
    assert line_of("copy(whole") in message
    (overlap,) = (line for line in message.splitlines() if "overlaps" in line)
    assert "`part`" in overlap
    assert line_of("create(part") in overlap


@pytest.mark.parametrize(
    ("function", "complaint", "directive"),
    [
        ("update", "`pool` is not present", "update self"),
        ("host_data", "`p` is not present", "use_device"),
        ("negative_size", "`pool` has a negative size", "0:minus_seven"),
        ("negative_gangs", "num_gangs is -7", "num_gangs"),
        ("bad_queue", "-7 is not a queue", "acc wait"),
    ],
)
def test_a_bad_directive_is_refused_at_its_line(device, function, complaint, directive):
    message = refusal(device, function)
    assert complaint in message
    assert line_of(directive) in message


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        ("update_routine", "acc_update_device is not present"),
        ("copyout_too_much", "acc_copyout is only partly present"),
        ("map_twice", "acc_map_data is already present"),
        ("unmap_created", "acc_unmap_data is not the start of data that was mapped to the user's own"),
        ("free_host", "acc_free: "),
        ("copy_to_null", "acc_memcpy_to_device: the destination is a null pointer"),
        ("copy_absent", "acc_memcpy_d2d is not present"),
        ("bad_type", "acc_init: there are no devices of type 8"),
        ("bad_number", "device number 99"),
    ],
)
def test_a_bad_call_is_refused_by_name(device, function, complaint):
    assert complaint in refusal(device, function)


def test_the_error_routine_gets_the_message_before_the_process_ends(device):
    printed = device.python(MISUSE, "load('libmisuse.so').handled()", status=1).stdout
    assert printed.startswith("handled: ")
    assert "`pool` is not present" in printed
