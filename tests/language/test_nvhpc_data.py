"""Data clauses as code for NVIDIA's compilers writes them, in C and C++."""

import pytest

from support import checks, each_check

POINTERS = checks(
    "pointers.c",
    r"""
    #include <openacc.h>
    struct grid { int n; double *u, scale; };

    static void twice(double *to, const double *from) {
    #pragma acc parallel loop present(to, from, to)
      for (int i = 0; i < 3; i++) to[i] = 2 * from[i];
    }

    CHECK(a_bare_pointer_in_present_is_its_data) {
      double a[3] = {0, 1, 2}, b[3];
    #pragma acc data copyin(a) copyout(b)
      {
        a[1] = 100;
        twice(b, a);
      }
      EXPECT_EACH(b, 3, 2 * i);
    }

    CHECK(a_bare_pointer_in_delete_is_its_data) {
      double a[3], *p = a;
    #pragma acc enter data create(p[0:3])
    #pragma acc exit data delete(p)
      EXPECT(acc_is_present(a, sizeof a), 0);
    }

    CHECK(a_pointer_with_a_device_copy_is_still_itself) {
      double a[3], *p = a;
    #pragma acc enter data create(a) copyin(p)
    #pragma acc exit data delete(p)
      EXPECT(acc_is_present(&p, sizeof p), 0);
      EXPECT(acc_is_present(a, sizeof a), 1);
    #pragma acc exit data delete(a)
    }

    CHECK(members_may_come_before_their_structure) {
      double a[3] = {0, 1, 2};
      struct grid g = {3, a, 2};
    #pragma acc enter data copyin(g.u[0:3], g)
    #pragma acc parallel loop present(g, g.u)
      for (int i = 0; i < g.n; i++) g.u[i] *= g.scale;
      struct grid *p = &g;
    #pragma acc parallel loop present(p, p->u)
      for (int i = 0; i < p->n; i++) p->u[i] *= p->scale;
    #pragma acc update self(g.u[0:3])
    #pragma acc exit data delete(g.u, g)
      EXPECT_EACH(a, 3, 4 * i);
      EXPECT(acc_is_present(a, sizeof a) || acc_is_present(&g, sizeof g), 0);
    }

    CHECK(a_region_that_names_one_member_can_read_the_others) {
      double a[3] = {0, 1, 2};
      struct grid g = {3, a, 2};
      const struct grid *p = &g;
    #pragma acc parallel loop copy(g.u[0:3])
      for (int i = 0; i < 3; i++) g.u[i] *= g.scale;
    #pragma acc parallel loop copy(p->u[0:3]) async
      for (int i = 0; i < 3; i++) p->u[i] *= p->scale;
    #pragma acc wait
    #pragma acc data copy(p->u[1:2])
    #pragma acc parallel loop
      for (int i = 1; i < 3; i++) p->u[i] *= p->scale;
      EXPECT_EACH(a, 3, 8 * i);
      EXPECT(g.u == a, 1);
    }

    CHECK(rows_are_attached_to_their_array_of_pointers) {
      double a[6] = {0}, *table[2] = {a, a + 3}, **rows = table;
    #pragma acc enter data copyin(rows[0:2])
      for (int r = 0; r < 2; r++) {
    #pragma acc enter data copyin(rows[r][1:2])
      }
    #pragma acc parallel loop present(rows)
      for (int r = 0; r < 2; r++) rows[r][1] = 3 * r + 1, rows[r][2] = 3 * r + 2;
      for (int r = 0; r < 2; r++) {
    #pragma acc exit data copyout(rows[r][1:2])
      }
    #pragma acc exit data copyout(rows[0:2])
      EXPECT_EACH(a, 6, i % 3 ? i : 0);
      EXPECT(table[1] == a + 3, 1);
    }

    static const double weights[3] = {0, 1, 2};
    #pragma acc routine seq
    double weight(int i) { return weights[i]; }
    __attribute__((noipa)) static double implicit_weight(int i) { return weights[i]; }

    CHECK(routines_read_constants_with_no_declare) {
      double a[3];
    #pragma acc parallel loop
      for (int i = 0; i < 3; i++) a[i] = weight(i) + implicit_weight(i) + weights[i];
      EXPECT_EACH(a, 3, 3 * i);
    }

    CHECK(a_loop_of_a_parallel_construct_may_give_sizes) {
      double a[300];
    #pragma acc parallel loop gang(4) vector(128)
      for (int i = 0; i < 300; i++) a[i] = i;
      EXPECT_EACH(a, 300, i);
    }
    """,
)


@each_check(POINTERS)
def test_c(device, check):
    device.check(POINTERS, check)


CLASSES = r"""
    template <class T> struct Field {
      T *u;
      T scale = 2;

      void in_one_region() {
    #pragma acc parallel loop copy(u[0:3])
        for (int i = 0; i < 3; i++) u[i] *= scale;
      }

      void in_a_data_construct() {
    #pragma acc data copy(u[0:3])
        {
    #pragma acc parallel loop
          for (int i = 0; i < 3; i++) u[i] *= scale;
          scale = 3;
    #pragma acc kernels loop independent present(u)
          for (int i = 0; i < 3; i++) u[i] *= scale;
        }
      }

      bool sees_itself_at_its_host_address() {
        unsigned long seen = 0;
    #pragma acc serial copy(seen)
        seen = (unsigned long)&scale;
        return seen == (unsigned long)&scale;
      }
    };

    CHECK(a_clause_on_a_member_brings_the_object) {
      double a[3] = {0, 1, 2};
      Field<double>{a}.in_one_region();
      EXPECT_EACH(a, 3, 2 * i);
    }

    CHECK(each_region_in_a_data_construct_gets_the_object_afresh) {
      double a[3] = {0, 1, 2};
      Field<double>{a}.in_a_data_construct();
      EXPECT_EACH(a, 3, 6 * i);
    }

    CHECK(an_absent_object_is_copied) { EXPECT(Field<double>{}.sees_itself_at_its_host_address(), 0); }
"""
TUNED_CLASSES, DEBUG_CLASSES = checks("classes.cpp", CLASSES), checks("classes.cpp", CLASSES, "-acc -O0 -g")


@each_check(TUNED_CLASSES)
@pytest.mark.parametrize("project", [TUNED_CLASSES, DEBUG_CLASSES], ids=["tuned", "debug"])
def test_cxx(device, check, project):
    device.check(project, check)


OPENMP = checks(
    "members.cpp",
    r"""
    struct Field {
      double *u, scale;
      void apply() {
    #pragma omp target data map(u[0:3])
    #pragma omp target teams distribute parallel for
        for (int i = 0; i < 3; i++) u[i] *= scale;
      }
    };

    CHECK(target_data_takes_a_member) {
      double a[3] = {0, 1, 2};
      Field{a, 2}.apply();
      EXPECT_EACH(a, 3, 2 * i);
    }

    CHECK(a_region_that_maps_one_member_can_read_the_others) {
      double a[3] = {0, 1, 2};
      Field field = {a, 2}, *p = &field;
    #pragma omp target teams distribute parallel for map(p->u[0:3])
      for (int i = 0; i < 3; i++) p->u[i] *= p->scale;
      EXPECT_EACH(a, 3, 2 * i);
    }
    """,
    "-mp=gpu -O2",
)


@each_check(OPENMP)
def test_openmp(device, check):
    device.check(OPENMP, check)
