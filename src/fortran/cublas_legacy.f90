! cuBLAS as nvfortran has it: cublasDgemm takes the arguments of BLAS, and cublasDgemm_v2 takes a handle.
module cublas
  use cublas_handles
  implicit none

  interface
    subroutine cublasSaxpy(n, alpha, x, incx, y, incy) bind(c, name='cublasSaxpy')
      integer(4), value :: n, incx, incy
      real(4), value :: alpha
      real(4), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasScopy(n, x, incx, y, incy) bind(c, name='cublasScopy')
      integer(4), value :: n, incx, incy
      real(4), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasSswap(n, x, incx, y, incy) bind(c, name='cublasSswap')
      integer(4), value :: n, incx, incy
      real(4), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasSscal(n, alpha, x, incx) bind(c, name='cublasSscal')
      integer(4), value :: n, incx
      real(4), value :: alpha
      real(4), target, dimension(*) :: x
    end subroutine
    real(4) function cublasSdot(n, x, incx, y, incy) bind(c, name='cublasSdot')
      integer(4), value :: n, incx, incy
      real(4), target, dimension(*) :: x, y
    end function
    real(4) function cublasSnrm2(n, x, incx) bind(c, name='cublasSnrm2')
      integer(4), value :: n, incx
      real(4), target, dimension(*) :: x
    end function
    real(4) function cublasSasum(n, x, incx) bind(c, name='cublasSasum')
      integer(4), value :: n, incx
      real(4), target, dimension(*) :: x
    end function
    integer(4) function cublasIsamax(n, x, incx) bind(c, name='cublasIsamax')
      integer(4), value :: n, incx
      real(4), target, dimension(*) :: x
    end function
    integer(4) function cublasIsamin(n, x, incx) bind(c, name='cublasIsamin')
      integer(4), value :: n, incx
      real(4), target, dimension(*) :: x
    end function
    subroutine cublasSrot(n, x, incx, y, incy, c, s) bind(c, name='cublasSrot')
      integer(4), value :: n, incx, incy
      real(4), target, dimension(*) :: x, y
      real(4), value :: c, s
    end subroutine
    subroutine cublasSgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy) bind(c, name='cublasSgemv')
      character, value :: trans
      integer(4), value :: m, n, lda, incx, incy
      real(4), value :: alpha, beta
      real(4), target, dimension(*) :: a, x, y
    end subroutine
    subroutine cublasSgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(c, name='cublasSgemm')
      character, value :: transa, transb
      integer(4), value :: m, n, k, lda, ldb, ldc
      real(4), value :: alpha, beta
      real(4), target, dimension(*) :: a, b, c
    end subroutine
    subroutine cublasDaxpy(n, alpha, x, incx, y, incy) bind(c, name='cublasDaxpy')
      integer(4), value :: n, incx, incy
      real(8), value :: alpha
      real(8), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasDcopy(n, x, incx, y, incy) bind(c, name='cublasDcopy')
      integer(4), value :: n, incx, incy
      real(8), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasDswap(n, x, incx, y, incy) bind(c, name='cublasDswap')
      integer(4), value :: n, incx, incy
      real(8), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasDscal(n, alpha, x, incx) bind(c, name='cublasDscal')
      integer(4), value :: n, incx
      real(8), value :: alpha
      real(8), target, dimension(*) :: x
    end subroutine
    real(8) function cublasDdot(n, x, incx, y, incy) bind(c, name='cublasDdot')
      integer(4), value :: n, incx, incy
      real(8), target, dimension(*) :: x, y
    end function
    real(8) function cublasDnrm2(n, x, incx) bind(c, name='cublasDnrm2')
      integer(4), value :: n, incx
      real(8), target, dimension(*) :: x
    end function
    real(8) function cublasDasum(n, x, incx) bind(c, name='cublasDasum')
      integer(4), value :: n, incx
      real(8), target, dimension(*) :: x
    end function
    integer(4) function cublasIdamax(n, x, incx) bind(c, name='cublasIdamax')
      integer(4), value :: n, incx
      real(8), target, dimension(*) :: x
    end function
    integer(4) function cublasIdamin(n, x, incx) bind(c, name='cublasIdamin')
      integer(4), value :: n, incx
      real(8), target, dimension(*) :: x
    end function
    subroutine cublasDrot(n, x, incx, y, incy, c, s) bind(c, name='cublasDrot')
      integer(4), value :: n, incx, incy
      real(8), target, dimension(*) :: x, y
      real(8), value :: c, s
    end subroutine
    subroutine cublasDgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy) bind(c, name='cublasDgemv')
      character, value :: trans
      integer(4), value :: m, n, lda, incx, incy
      real(8), value :: alpha, beta
      real(8), target, dimension(*) :: a, x, y
    end subroutine
    subroutine cublasDgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(c, name='cublasDgemm')
      character, value :: transa, transb
      integer(4), value :: m, n, k, lda, ldb, ldc
      real(8), value :: alpha, beta
      real(8), target, dimension(*) :: a, b, c
    end subroutine
    subroutine cublasCaxpy(n, alpha, x, incx, y, incy) bind(c, name='cublasCaxpy')
      integer(4), value :: n, incx, incy
      complex(4), value :: alpha
      complex(4), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasCcopy(n, x, incx, y, incy) bind(c, name='cublasCcopy')
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasCswap(n, x, incx, y, incy) bind(c, name='cublasCswap')
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasCscal(n, alpha, x, incx) bind(c, name='cublasCscal')
      integer(4), value :: n, incx
      complex(4), value :: alpha
      complex(4), target, dimension(*) :: x
    end subroutine
    subroutine cublasCsscal(n, factor, x, incx) bind(c, name='cublasCsscal')
      integer(4), value :: n, incx
      real(4), value :: factor
      complex(4), target, dimension(*) :: x
    end subroutine
    complex(4) function cublasCdotc(n, x, incx, y, incy) bind(c, name='cublasCdotc')
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
    end function
    complex(4) function cublasCdotu(n, x, incx, y, incy) bind(c, name='cublasCdotu')
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
    end function
    real(4) function cublasScnrm2(n, x, incx) bind(c, name='cublasScnrm2')
      integer(4), value :: n, incx
      complex(4), target, dimension(*) :: x
    end function
    real(4) function cublasScasum(n, x, incx) bind(c, name='cublasScasum')
      integer(4), value :: n, incx
      complex(4), target, dimension(*) :: x
    end function
    integer(4) function cublasIcamax(n, x, incx) bind(c, name='cublasIcamax')
      integer(4), value :: n, incx
      complex(4), target, dimension(*) :: x
    end function
    integer(4) function cublasIcamin(n, x, incx) bind(c, name='cublasIcamin')
      integer(4), value :: n, incx
      complex(4), target, dimension(*) :: x
    end function
    subroutine cublasCrot(n, x, incx, y, incy, c, s) bind(c, name='cublasCrot')
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
      real(4), value :: c
      complex(4), value :: s
    end subroutine
    subroutine cublasCgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy) bind(c, name='cublasCgemv')
      character, value :: trans
      integer(4), value :: m, n, lda, incx, incy
      complex(4), value :: alpha, beta
      complex(4), target, dimension(*) :: a, x, y
    end subroutine
    subroutine cublasCgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(c, name='cublasCgemm')
      character, value :: transa, transb
      integer(4), value :: m, n, k, lda, ldb, ldc
      complex(4), value :: alpha, beta
      complex(4), target, dimension(*) :: a, b, c
    end subroutine
    subroutine cublasZaxpy(n, alpha, x, incx, y, incy) bind(c, name='cublasZaxpy')
      integer(4), value :: n, incx, incy
      complex(8), value :: alpha
      complex(8), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasZcopy(n, x, incx, y, incy) bind(c, name='cublasZcopy')
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasZswap(n, x, incx, y, incy) bind(c, name='cublasZswap')
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
    end subroutine
    subroutine cublasZscal(n, alpha, x, incx) bind(c, name='cublasZscal')
      integer(4), value :: n, incx
      complex(8), value :: alpha
      complex(8), target, dimension(*) :: x
    end subroutine
    subroutine cublasZdscal(n, factor, x, incx) bind(c, name='cublasZdscal')
      integer(4), value :: n, incx
      real(8), value :: factor
      complex(8), target, dimension(*) :: x
    end subroutine
    complex(8) function cublasZdotc(n, x, incx, y, incy) bind(c, name='cublasZdotc')
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
    end function
    complex(8) function cublasZdotu(n, x, incx, y, incy) bind(c, name='cublasZdotu')
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
    end function
    real(8) function cublasDznrm2(n, x, incx) bind(c, name='cublasDznrm2')
      integer(4), value :: n, incx
      complex(8), target, dimension(*) :: x
    end function
    real(8) function cublasDzasum(n, x, incx) bind(c, name='cublasDzasum')
      integer(4), value :: n, incx
      complex(8), target, dimension(*) :: x
    end function
    integer(4) function cublasIzamax(n, x, incx) bind(c, name='cublasIzamax')
      integer(4), value :: n, incx
      complex(8), target, dimension(*) :: x
    end function
    integer(4) function cublasIzamin(n, x, incx) bind(c, name='cublasIzamin')
      integer(4), value :: n, incx
      complex(8), target, dimension(*) :: x
    end function
    subroutine cublasZrot(n, x, incx, y, incy, c, s) bind(c, name='cublasZrot')
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
      real(8), value :: c
      complex(8), value :: s
    end subroutine
    subroutine cublasZgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy) bind(c, name='cublasZgemv')
      character, value :: trans
      integer(4), value :: m, n, lda, incx, incy
      complex(8), value :: alpha, beta
      complex(8), target, dimension(*) :: a, x, y
    end subroutine
    subroutine cublasZgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(c, name='cublasZgemm')
      character, value :: transa, transb
      integer(4), value :: m, n, k, lda, ldb, ldc
      complex(8), value :: alpha, beta
      complex(8), target, dimension(*) :: a, b, c
    end subroutine
  end interface
end module
