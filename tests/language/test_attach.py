"""Pointers inside mapped structures, in C (OpenACC 2.7, section 2.6.7)."""

from support import ARRAYS, checks, each_check

POINTERS = checks(
    "pointers.c",
    """
    #include "arrays.h"

    struct vector { int n; double *v; };

    static double *pointer_on_device(struct vector *s) {
      struct vector copy;
      acc_memcpy_from_device(&copy, acc_deviceptr(s), sizeof copy);
      return copy.v;
    }

    #define ATTACHED(s) (pointer_on_device(&(s)) == acc_deviceptr((s).v))
    #define DETACHED(s) (pointer_on_device(&(s)) == (s).v)

    CHECK(a_member_section_is_attached_and_the_host_pointer_restored) {
      double a[N];
      struct vector s = {N, a};
      fill(a, N, 1);
      #pragma acc data copy(s)
      #pragma acc parallel loop copy(s.v[0:N])
      for (int i = 0; i < s.n; i++) s.v[i] *= 2;
      EXPECT(s.v == a, 1);
      EXPECT_EACH(a, N, 2 + 2 * i);
    }

    CHECK(a_member_section_may_start_anywhere) {
      double a[N];
      struct vector s = {N, a};
      fill(a, N, 0);
      #pragma acc data copyin(s)
      #pragma acc data copy(s.v[20:10])
      #pragma acc parallel loop present(s)
      for (int i = 20; i < 30; i++) s.v[i] = -s.v[i];
      EXPECT_EACH(a, N, i >= 20 && i < 30 ? -i : i);
    }

    CHECK(members_map_without_their_structure) {
      struct { double before[8]; int n; double *v; double scale, after[8]; } s = {.n = N, .scale = 3};
      double a[N];
      s.v = a;
      fill(a, N, 0);
      #pragma acc parallel loop copyin(s.n, s.scale) copy(s.v[0:N])
      for (int i = 0; i < s.n; i++) s.v[i] *= s.scale;
      EXPECT_EACH(a, N, 3 * i);
      EXPECT(PRESENT(&s.n, 1), 0);
    }

    CHECK(enter_and_exit_make_a_deep_copy_through_a_pointer) {
      double a[N];
      struct vector whole = {N, a}, *s = &whole;
      fill(a, N, 1);
      #pragma acc enter data copyin(s[0:1])
      #pragma acc enter data copyin(s->v[0:N])
      #pragma acc parallel loop present(s[0:1])
      for (int i = 0; i < s->n; i++) s->v[i] += 10;
      EXPECT_EACH(a, N, 1 + i);
      #pragma acc exit data copyout(s->v[0:N])
      #pragma acc exit data copyout(s[0:1])
      EXPECT(s->v == a, 1);
      EXPECT_EACH(a, N, 11 + i);
      EXPECT(PRESENT(s, 1) || PRESENT(a, N), 0);
    }

    CHECK(each_element_of_an_array_of_structures_has_its_own_attachment) {
      double a[N];
      struct vector rows[4];
      fill(a, N, 0);
      for (int r = 0; r < 4; r++) rows[r] = (struct vector){25, a + 25 * r};
      #pragma acc enter data copyin(rows)
      for (struct vector *row = rows; row < rows + 4; row++) {
        #pragma acc enter data copyin(row->v[0:25])
      }
      #pragma acc parallel loop collapse(2) present(rows)
      for (int r = 0; r < 4; r++)
        for (int i = 0; i < 25; i++) rows[r].v[i] += 1000 * r;
      for (struct vector *row = rows; row < rows + 4; row++) {
        #pragma acc exit data copyout(row->v[0:25])
      }
      #pragma acc exit data copyout(rows)
      EXPECT_EACH(a, N, i + 1000 * (i / 25));
      EXPECT(rows[3].v == a + 75, 1);
    }

    CHECK(the_attach_clause_lasts_for_its_region) {
      double a[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s) copyout(a)
      {
        EXPECT(DETACHED(s), 1);
        #pragma acc parallel loop attach(s.v)
        for (int i = 0; i < N; i++) s.v[i] = 5 * i;
        EXPECT(DETACHED(s), 1);
      }
      EXPECT_EACH(a, N, 5 * i);
    }

    CHECK(each_attach_needs_its_detach) {
      double a[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s) create(a)
      {
        #pragma acc enter data attach(s.v)
        #pragma acc enter data attach(s.v)
        #pragma acc exit data detach(s.v)
        EXPECT(ATTACHED(s), 1);
        #pragma acc exit data detach(s.v)
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(finalize_drops_every_attachment) {
      double a[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s) create(a)
      {
        #pragma acc enter data attach(s.v)
        #pragma acc enter data attach(s.v)
        #pragma acc exit data detach(s.v) finalize
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(attaching_a_moved_pointer_follows_it) {
      double a[N], b[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s) create(a, b)
      {
        acc_attach((void **)&s.v);
        s.v = b;
        acc_attach((void **)&s.v);
        EXPECT(ATTACHED(s), 1);
        acc_detach((void **)&s.v);
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(the_routines_count_as_the_clauses_do) {
      double a[N];
      struct vector s = {N, a};
      void **pointer = (void **)&s.v;
      #pragma acc data copyin(s) create(a)
      {
        for (int i = 0; i < 3; i++) acc_attach(pointer);
        acc_detach(pointer);
        EXPECT(ATTACHED(s), 1);
        acc_detach_finalize(pointer);
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(the_async_routines_count_too) {
      double a[N];
      struct vector s = {N, a};
      void **pointer = (void **)&s.v;
      #pragma acc data copyin(s) create(a)
      {
        for (int i = 0; i < 3; i++) acc_attach_async(pointer, 1);
        acc_detach_async(pointer, 1);
        acc_wait(1);
        EXPECT(ATTACHED(s), 1);
        acc_detach_finalize_async(pointer, 1);
        acc_wait(1);
        EXPECT(DETACHED(s), 1);
      }
    }

    CHECK(updating_a_member_section_keeps_the_attachment) {
      double a[N];
      struct vector s = {N, a};
      #pragma acc data copyin(s)
      #pragma acc data create(s.v[0:N])
      {
        fill(a, N, 7);
        #pragma acc update device(s.v[0:N])
        EXPECT(ATTACHED(s), 1);
        EXPECT_ON_DEVICE(a, N, 7 + i);
      }
    }

    CHECK(an_empty_member_section_is_harmless) {
      volatile int zero = 0;
      struct vector s = {zero, NULL};
      #pragma acc enter data copyin(s)
      #pragma acc enter data copyin(s.v[0:s.n])
      EXPECT(pointer_on_device(&s) == NULL, 1);
      #pragma acc exit data copyout(s.v[0:s.n])
      #pragma acc exit data delete(s)
      EXPECT(PRESENT(&s, 1), 0);
    }
    """,
    before=ARRAYS,
)


@each_check(POINTERS)
def test_pointers(device, check):
    device.check(POINTERS, check)
