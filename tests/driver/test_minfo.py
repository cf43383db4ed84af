"""What -Minfo=accel prints, and the warnings that need no flag."""

import textwrap

import pytest

from support import shell

IN_C = """\
    double smooth(int n, double *restrict a, double *restrict b) {
      double sum = 0;
      #pragma acc kernels copyin(a[:n * n]) present(b[:n * n])
      {
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            sum += b[i * n + j] = a[i * n + j];
        for (int i = 1; i < n; i++)
          b[i] += b[i - 1];
      }
      return sum;
    }
    void rows(int n, double a[n][n]) {
      #pragma acc enter data copyin(a[:n])
      #pragma acc parallel loop gang vector_length(64)
      for (int i = 0; i < n; i++)
        #pragma acc loop vector
        for (int j = 0; j < n; j++)
          for (int k = 0; k < 3; k++) a[i][j] *= 2;
      #pragma acc update self(a[:n])
    }
    """

IN_FORTRAN = """\
    subroutine product(a, x, y, most)
      real :: a(:, :), x(:), y(:), most, t
      !$acc kernels
      do i = 1, size(y)
        t = 0
        do j = 1, size(x)
          t = t + a(j, i) * x(j)
        end do
        y(i) = t
      end do
      !$acc end kernels
      !$acc parallel loop present(a)
      do i = 1, size(y)
        !$acc loop
        do j = 1, size(x)
          most = max(most, a(j, i))
        end do
      end do
    end
    """


def compile_source(folder, name, source, flags):
    (folder / name).write_text(textwrap.dedent(source))
    driver = "gpuld-cc" if name.endswith(".c") else "gpuld-fortran"
    return shell(f"{driver} -acc -O2 -fno-diagnostics-show-caret {flags} -c {name}", folder, LC_ALL="C").stderr


def test_the_report_for_c(tmp_path):
    assert compile_source(tmp_path, "a.c", IN_C, "-Minfo=accel -w") == textwrap.dedent("""\
        smooth:
              3, Generating present(b)
                 Generating copyin(a) [if not already present]
                 Generating implicit copy(sum) [if not already present]
              5, Loop is parallelizable
                 Generating NVIDIA GPU code
                  5, #pragma acc loop gang, vector collapse(2) /* blockIdx.x threadIdx.x */
                  6,   /* collapsed */
                     Generating implicit reduction(+:sum)
              6, Loop is parallelizable
              8, Loop not parallelized: possible loop-carried dependence of `b`
                 Accelerator serial kernel generated
        rows:
             14, Generating enter data copyin(a)
             15, Generating implicit copy(a) [if not already present]
                 Generating NVIDIA GPU code
                 15, #pragma acc loop gang /* blockIdx.x */
                 17, #pragma acc loop vector /* threadIdx.x */
                 19, #pragma acc loop seq
             20, Generating update self(a)
        """)


def test_the_report_for_fortran(tmp_path):
    assert compile_source(tmp_path, "a.f90", IN_FORTRAN, "-Minfo=accel") == textwrap.dedent("""\
        product:
              3, Generating implicit copy(y) [if not already present]
                 Generating implicit copy(x) [if not already present]
                 Generating implicit copy(a) [if not already present]
              4, Loop is parallelizable
                 Generating NVIDIA GPU code
                  4, !$acc loop gang ! blockidx%x
                  6, !$acc loop vector ! threadidx%x
                     Generating implicit reduction(+:t)
              6, Loop is parallelizable
             12, Generating present(a)
                 Generating implicit copy(most) [if not already present]
                 Generating NVIDIA GPU code
                 12, !$acc loop gang, vector collapse(2) ! blockidx%x threadidx%x
                 14,   ! collapsed
                     Generating implicit reduction(max:most)
        """)


def test_a_serial_loop_gets_a_warning_by_default(tmp_path):
    assert compile_source(tmp_path, "a.c", IN_C, "").splitlines() == [
        "a.c: In function 'smooth':",
        "a.c:8:5: warning: this loop in 'kernels' runs serially: possible loop-carried dependence of `b`",
    ]


def test_seq_silences_the_warning(tmp_path):
    source = IN_C.replace("for (int i = 1;", '_Pragma("acc loop seq") for (int i = 1;')
    assert compile_source(tmp_path, "a.c", source, "") == ""


def test_a_sum_that_gangs_cannot_share_gets_a_warning(tmp_path):
    source = """
        void f(int n, int *a, int sum) {
          #pragma acc parallel
          {
            #pragma acc loop
            for (int i = 0; i < n; i++) sum += a[i];
            a[0] = sum;
          }
        }
        """
    assert "the total in 'sum' does not reach the host" in compile_source(tmp_path, "a.c", source, "")


@pytest.mark.parametrize("clause", ["", "reduction(+:sum)"])
def test_a_region_takes_a_queued_total_from_its_queue(tmp_path, clause):
    body = f"""
          double sum = 0;
          #pragma acc parallel async
          #pragma acc loop {clause}
          for (int i = 0; i < 99; i++) sum += a[i];
          #pragma acc kernels async
          for (int i = 0; i < 99; i++) a[i] /= sum;
          #pragma acc wait
        """
    source = "double a[99];" + "".join(f"void {name}(void) {{{body}}}" for name in ("first", "second"))
    assert compile_source(tmp_path, "a.c", source, "-Minfo=accel").count("implicit copyin(sum)") == 2


@pytest.mark.parametrize(("after", "copies"), [("", 0), ("a[1] = sum;", 1)])
def test_a_queued_serial_total_comes_back_only_if_it_is_read(tmp_path, after, copies):
    source = f"""
        void f(double *a) {{
          double sum = 0;
          #pragma acc serial async present(a[:99])
          {{
            #pragma acc loop reduction(+:sum)
            for (int i = 0; i < 99; i++) sum += a[i];
            a[0] = sum;
          }}
          #pragma acc wait
          {after}
        }}
        """
    assert compile_source(tmp_path, "a.c", source, "-Minfo=accel").count("implicit copy(sum)") == copies
