"""The runtime routines in Fortran: through the module, through openacc_lib.h, and with no interface."""

import re

from support import PREFIX, checks, each_check, shell

ROUTINES = checks(
    "routines.f90",
    """
    module rules
      use checks
      use iso_c_binding
      use openacc
      implicit none
      type field
        integer :: n
        real(8), pointer :: p(:)
        real(8), allocatable :: v(:, :)
      end type
    contains
      subroutine double(a)
        real(8) :: a(:)
        !$acc serial present(a)
        a = 2 * a
        !$acc end serial
      end subroutine

      subroutine check_data_may_be_an_array_or_a_start_and_a_size() bind(c)
        real(8) :: a(4)
        a = [1, 2, 3, 4]
        call acc_copyin(a)
        call acc_pcopyin(a(2), 8)
        call acc_present_or_create(a, 32_8)
        call double(a)
        call acc_delete(a(1:2))
        call acc_copyout(a, 32)
        call expect(a, [1, 2, 3, 4])
        call acc_copyout(a(1), 24_8)
        call expect(a, [2, 4, 6, 4])
        call expect(acc_is_present(a) .or. acc_is_present(a, 8) .or. acc_is_present(a, 8_8), .false.)
      end subroutine

      subroutine check_sizes_follow_from_type_and_shape() bind(c)
        complex(8) :: a(2, 4)
        character(5) :: word
        call acc_create(a(:, 2:3))
        call acc_create(word)
        call expect([acc_is_present(a(1, 2), 64), acc_is_present(word, 5)], .true.)
        call expect([acc_is_present(a(1, 2), 65), acc_is_present(word, 6), acc_is_present(a(2, 1))], .false.)
        call acc_delete_finalize(a(:, 2:3))
        call acc_delete(word)
      end subroutine

      subroutine check_updates_and_queues() bind(c)
        real(8) :: a(3)
        a = [1, 2, 3]
        call acc_create_async(a, 1)
        call acc_update_device_async(a, 24, 1)
        call acc_wait_async(1, 2)
        call acc_wait(2)
        call double(a)
        call acc_update_self(a(2:2))
        call expect(a, [1, 4, 3])
        call acc_copyout_finalize_async(a, 24_8, 2)
        call acc_wait_all()
        call expect(a, [2, 4, 6])
        call expect([acc_async_test(2), acc_async_test_all(), acc_async_test_device(1, 0)], .true.)
        call expect(acc_wait_any(2, [acc_async_sync, 2]), 2)
      end subroutine

      subroutine check_device_memory_is_a_c_pointer() bind(c)
        real(8), target :: a(2), b(2), c(2)
        type(c_ptr) :: first
        type(c_devptr) :: second
        a = [1, 2]
        first = acc_malloc(16)
        second = acc_malloc(16_8)
        call acc_memcpy_to_device(first, a, 16)
        call acc_memcpy_device(second, first, 16_8)
        call acc_map_data(b, second, 16)
        call expect(c_associated(acc_deviceptr(b), second) .and. c_associated(acc_hostptr(second), c_loc(b)), .true.)
        call double(b)
        call acc_create(c)
        call acc_memcpy_d2d(c, b, 16, 0, 0)
        call acc_copyout(c)
        call acc_unmap_data(b)
        call acc_memcpy_from_device(a, second, 16_8)
        call acc_free(first)
        call acc_free(second)
        call expect([a, c], [2, 4, 2, 4])
      end subroutine

      subroutine check_members_attach_and_detach() bind(c)
        type(field) :: f
        real(8), target :: a(2)
        a = 0
        f%p(5:) => a
        allocate (f%v(-1:0, 1))
        !$acc data copy(f, a)
        call acc_create(f%v)
        call acc_attach(f%p)
        call acc_attach_async(f%v, acc_async_sync)
        !$acc serial present(f)
        f%v(-1, 1) = 3
        f%v(0, 1) = 4
        f%p(6) = 7
        !$acc end serial
        call expect(a, 0)
        call acc_detach(f%p)
        call acc_detach_finalize(f%v)
        call acc_copyout(f%v)
        !$acc end data
        call expect([a, f%v(:, 1)], [0, 7, 3, 4])
        call expect([lbound(f%p), lbound(f%v)], [5, -1, 1])
      end subroutine

      subroutine check_on_device_tells_where_code_runs() bind(c)
        logical :: seen(2)
        !$acc serial copyout(seen)
        seen(1) = acc_on_device(acc_device_host)
        seen(2) = acc_on_device(acc_device_nvidia)
        !$acc end serial
        call expect([seen, acc_on_device(acc_device_host)], [.false., .true., .true.])
      end subroutine

      subroutine check_devices_are_chosen_and_described() bind(c)
        character(200) :: name
        integer(acc_device_kind) :: chosen
        call acc_init(acc_device_nvidia)
        chosen = acc_get_device_type()
        call acc_set_device_num(0, chosen)
        call expect([chosen, acc_get_device_num(chosen)], [acc_device_nvidia, 0])
        call expect(acc_get_property(0, chosen, acc_property_memory) == acc_get_memory(), .true.)
        name = repeat('?', 200)
        call acc_get_property_string(0, chosen, acc_property_name, name)
        call expect(len_trim(name) > 0 .and. scan(name, '?' // c_null_char) == 0, .true.)
      end subroutine

      subroutine assumed_size(a) bind(c)
        real(8) :: a(*)
        call acc_create(a)
      end subroutine
    end module
    """,
    before={
        "fixed.f": """
      SUBROUTINE FIXED(A)
      INCLUDE 'openacc_lib.h'
      REAL*8 A(2)
      CALL ACC_COPYIN(A)
      A(1) = ACC_GET_DEVICE_TYPE() - ACC_DEVICE_NVIDIA
      A(2) = 0
      CALL ACC_UPDATE_SELF(A(2), 8)
      CALL ACC_DELETE(A)
      END
""",
        "bare.f90": """
            subroutine check_the_include_file_works_in_fixed_form() bind(c)
              use checks
              real(8) :: a(2)
              a = [1, 2]
              call fixed(a)
              call expect(a, [0, 2])
            end subroutine

            subroutine check_routines_work_with_no_interface() bind(c)
              use checks
              real(8) :: a(2)
              logical, external :: acc_is_present
              a = [1, 2]
              call acc_copyin(a, 16)
              call expect(acc_is_present(a, 16), .true.)
              a = 0
              call acc_copyout(a, 8)
              call expect(a, [1, 0])
            end subroutine
            """,
    },
)


@each_check(ROUTINES)
def test_routines(device, check):
    device.check(ROUTINES, check)


def test_an_assumed_size_array_is_refused(device):
    said = device.refused(ROUTINES, "load('libroutines.so').assumed_size(b'12345678')")
    assert "acc_create is an assumed-size array" in said


def test_every_declared_routine_links(tmp_path):
    in_c = re.findall(r"\b(acc_\w+)\(", (PREFIX / "include" / "openacc.h").read_text())
    in_fortran = re.findall(r"(?:function|subroutine) (acc_\w+)", (PREFIX / "include" / "openacc_lib.h").read_text())
    assert "acc_copyin" in in_c
    assert "acc_copyin_array" in in_fortran
    names = sorted({*in_c, *(f"{name}_" for name in in_fortran)})
    declarations = "".join(f"int {name}(unsigned);\n" for name in names)
    (tmp_path / "all.c").write_text(f"{declarations}void *all[] = {{{', '.join(names)}}};\nint main(void) {{}}\n")
    shell("gpuld-cc -acc all.c -o all; LD_BIND_NOW=1 ./all", tmp_path)


def test_default_integers_may_have_eight_bytes(tmp_path):
    (tmp_path / "a.f90").write_text("""
        use openacc
        integer :: number = 0, type = acc_device_nvidia, queues(2) = [int(acc_async_sync), 4]
        real :: a(2) = [1, 2], b(2)
        character(40) :: name
        call acc_init_device(number, type)
        call acc_set_device_num(number, acc_get_device_type())
        call acc_get_property_string(number, type, acc_property_name, name)
        call acc_copyin(a, 16)
        call acc_create(b)
        call acc_memcpy_d2d_async(b, a, 16, number, 0, 4)
        call acc_wait_device_async(4, 5, number)
        call acc_wait_all_device(number)
        call acc_copyout(b)
        print *, acc_get_num_devices(type), acc_wait_any(2, queues), nint(b), len_trim(name) > 0
        end
        """)
    done = shell("gpuld-fortran -acc -i8 -r8 a.f90; ./a.out", tmp_path, GPULD_DEVICE="emulated")
    assert done.stdout.split() == ["1", "2", "1", "2", "T"]


def test_a_handle_holds_a_stream_and_names_a_queue_in_every_routine(tmp_path):
    (tmp_path / "a.f90").write_text("""
        use openacc
        integer(acc_handle_kind) :: stream, queue = 3, queues(2) = [acc_async_sync, 4]
        real, allocatable :: a(:)
        stream = acc_get_cuda_stream(queue)
        a = [1, 2]
        call acc_set_default_async(queue)
        call acc_copyin_async(a, queue)
        call acc_wait_async(queue, 4)
        a = 0
        call acc_copyout_async(a, 8, 4_8)
        call acc_wait(4)
        print '(4i2)', kind(stream), acc_get_default_async(), acc_wait_any(2, queues), int(a(2))
        end
        """)
    assert shell("gpuld-fortran -acc a.f90; ./a.out", tmp_path, GPULD_DEVICE="emulated").stdout == " 8 3 2 2\n"
