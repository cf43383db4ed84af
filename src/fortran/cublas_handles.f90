! The cuBLAS routines that take a handle and return a status. Arrays are device addresses, as `host_data` gives them.
module cublas_handles
  use cublas_base
  implicit none

  interface
    integer(4) function cublasSaxpy_v2(handle, n, alpha, x, incx, y, incy) bind(c, name='cublasSaxpy_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(4) :: alpha
      real(4), target, dimension(*) :: x, y
    end function
    integer(4) function cublasScopy_v2(handle, n, x, incx, y, incy) bind(c, name='cublasScopy_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(4), target, dimension(*) :: x, y
    end function
    integer(4) function cublasSswap_v2(handle, n, x, incx, y, incy) bind(c, name='cublasSswap_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(4), target, dimension(*) :: x, y
    end function
    integer(4) function cublasSscal_v2(handle, n, alpha, x, incx) bind(c, name='cublasSscal_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(4) :: alpha
      real(4), target, dimension(*) :: x
    end function
    integer(4) function cublasSdot_v2(handle, n, x, incx, y, incy, answer) bind(c, name='cublasSdot_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(4), target, dimension(*) :: x, y
      real(4) :: answer
    end function
    integer(4) function cublasSnrm2_v2(handle, n, x, incx, answer) bind(c, name='cublasSnrm2_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(4), target, dimension(*) :: x
      real(4) :: answer
    end function
    integer(4) function cublasSasum_v2(handle, n, x, incx, answer) bind(c, name='cublasSasum_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(4), target, dimension(*) :: x
      real(4) :: answer
    end function
    integer(4) function cublasIsamax_v2(handle, n, x, incx, answer) bind(c, name='cublasIsamax_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(4), target, dimension(*) :: x
      integer(4) :: answer
    end function
    integer(4) function cublasIsamin_v2(handle, n, x, incx, answer) bind(c, name='cublasIsamin_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(4), target, dimension(*) :: x
      integer(4) :: answer
    end function
    integer(4) function cublasSrot_v2(handle, n, x, incx, y, incy, c, s) bind(c, name='cublasSrot_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(4), target, dimension(*) :: x, y
      real(4) :: c, s
    end function
    integer(4) function cublasSgemv_v2(handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy) bind(c, &
        name='cublasSgemv_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: trans, m, n, lda, incx, incy
      real(4) :: alpha, beta
      real(4), target, dimension(*) :: a, x, y
    end function
    integer(4) function cublasSgemm_v2(handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(c, &
        name='cublasSgemm_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: transa, transb, m, n, k, lda, ldb, ldc
      real(4) :: alpha, beta
      real(4), target, dimension(*) :: a, b, c
    end function
    integer(4) function cublasDaxpy_v2(handle, n, alpha, x, incx, y, incy) bind(c, name='cublasDaxpy_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(8) :: alpha
      real(8), target, dimension(*) :: x, y
    end function
    integer(4) function cublasDcopy_v2(handle, n, x, incx, y, incy) bind(c, name='cublasDcopy_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(8), target, dimension(*) :: x, y
    end function
    integer(4) function cublasDswap_v2(handle, n, x, incx, y, incy) bind(c, name='cublasDswap_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(8), target, dimension(*) :: x, y
    end function
    integer(4) function cublasDscal_v2(handle, n, alpha, x, incx) bind(c, name='cublasDscal_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(8) :: alpha
      real(8), target, dimension(*) :: x
    end function
    integer(4) function cublasDdot_v2(handle, n, x, incx, y, incy, answer) bind(c, name='cublasDdot_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(8), target, dimension(*) :: x, y
      real(8) :: answer
    end function
    integer(4) function cublasDnrm2_v2(handle, n, x, incx, answer) bind(c, name='cublasDnrm2_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(8), target, dimension(*) :: x
      real(8) :: answer
    end function
    integer(4) function cublasDasum_v2(handle, n, x, incx, answer) bind(c, name='cublasDasum_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(8), target, dimension(*) :: x
      real(8) :: answer
    end function
    integer(4) function cublasIdamax_v2(handle, n, x, incx, answer) bind(c, name='cublasIdamax_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(8), target, dimension(*) :: x
      integer(4) :: answer
    end function
    integer(4) function cublasIdamin_v2(handle, n, x, incx, answer) bind(c, name='cublasIdamin_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(8), target, dimension(*) :: x
      integer(4) :: answer
    end function
    integer(4) function cublasDrot_v2(handle, n, x, incx, y, incy, c, s) bind(c, name='cublasDrot_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      real(8), target, dimension(*) :: x, y
      real(8) :: c, s
    end function
    integer(4) function cublasDgemv_v2(handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy) bind(c, &
        name='cublasDgemv_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: trans, m, n, lda, incx, incy
      real(8) :: alpha, beta
      real(8), target, dimension(*) :: a, x, y
    end function
    integer(4) function cublasDgemm_v2(handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(c, &
        name='cublasDgemm_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: transa, transb, m, n, k, lda, ldb, ldc
      real(8) :: alpha, beta
      real(8), target, dimension(*) :: a, b, c
    end function
    integer(4) function cublasCaxpy_v2(handle, n, alpha, x, incx, y, incy) bind(c, name='cublasCaxpy_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(4) :: alpha
      complex(4), target, dimension(*) :: x, y
    end function
    integer(4) function cublasCcopy_v2(handle, n, x, incx, y, incy) bind(c, name='cublasCcopy_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
    end function
    integer(4) function cublasCswap_v2(handle, n, x, incx, y, incy) bind(c, name='cublasCswap_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
    end function
    integer(4) function cublasCscal_v2(handle, n, alpha, x, incx) bind(c, name='cublasCscal_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(4) :: alpha
      complex(4), target, dimension(*) :: x
    end function
    integer(4) function cublasCsscal_v2(handle, n, factor, x, incx) bind(c, name='cublasCsscal_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(4) :: factor
      complex(4), target, dimension(*) :: x
    end function
    integer(4) function cublasCdotc_v2(handle, n, x, incx, y, incy, answer) bind(c, name='cublasCdotc_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
      complex(4) :: answer
    end function
    integer(4) function cublasCdotu_v2(handle, n, x, incx, y, incy, answer) bind(c, name='cublasCdotu_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
      complex(4) :: answer
    end function
    integer(4) function cublasScnrm2_v2(handle, n, x, incx, answer) bind(c, name='cublasScnrm2_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(4), target, dimension(*) :: x
      real(4) :: answer
    end function
    integer(4) function cublasScasum_v2(handle, n, x, incx, answer) bind(c, name='cublasScasum_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(4), target, dimension(*) :: x
      real(4) :: answer
    end function
    integer(4) function cublasIcamax_v2(handle, n, x, incx, answer) bind(c, name='cublasIcamax_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(4), target, dimension(*) :: x
      integer(4) :: answer
    end function
    integer(4) function cublasIcamin_v2(handle, n, x, incx, answer) bind(c, name='cublasIcamin_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(4), target, dimension(*) :: x
      integer(4) :: answer
    end function
    integer(4) function cublasCrot_v2(handle, n, x, incx, y, incy, c, s) bind(c, name='cublasCrot_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(4), target, dimension(*) :: x, y
      real(4) :: c
      complex(4) :: s
    end function
    integer(4) function cublasCgemv_v2(handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy) bind(c, &
        name='cublasCgemv_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: trans, m, n, lda, incx, incy
      complex(4) :: alpha, beta
      complex(4), target, dimension(*) :: a, x, y
    end function
    integer(4) function cublasCgemm_v2(handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(c, &
        name='cublasCgemm_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: transa, transb, m, n, k, lda, ldb, ldc
      complex(4) :: alpha, beta
      complex(4), target, dimension(*) :: a, b, c
    end function
    integer(4) function cublasZaxpy_v2(handle, n, alpha, x, incx, y, incy) bind(c, name='cublasZaxpy_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(8) :: alpha
      complex(8), target, dimension(*) :: x, y
    end function
    integer(4) function cublasZcopy_v2(handle, n, x, incx, y, incy) bind(c, name='cublasZcopy_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
    end function
    integer(4) function cublasZswap_v2(handle, n, x, incx, y, incy) bind(c, name='cublasZswap_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
    end function
    integer(4) function cublasZscal_v2(handle, n, alpha, x, incx) bind(c, name='cublasZscal_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(8) :: alpha
      complex(8), target, dimension(*) :: x
    end function
    integer(4) function cublasZdscal_v2(handle, n, factor, x, incx) bind(c, name='cublasZdscal_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      real(8) :: factor
      complex(8), target, dimension(*) :: x
    end function
    integer(4) function cublasZdotc_v2(handle, n, x, incx, y, incy, answer) bind(c, name='cublasZdotc_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
      complex(8) :: answer
    end function
    integer(4) function cublasZdotu_v2(handle, n, x, incx, y, incy, answer) bind(c, name='cublasZdotu_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
      complex(8) :: answer
    end function
    integer(4) function cublasDznrm2_v2(handle, n, x, incx, answer) bind(c, name='cublasDznrm2_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(8), target, dimension(*) :: x
      real(8) :: answer
    end function
    integer(4) function cublasDzasum_v2(handle, n, x, incx, answer) bind(c, name='cublasDzasum_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(8), target, dimension(*) :: x
      real(8) :: answer
    end function
    integer(4) function cublasIzamax_v2(handle, n, x, incx, answer) bind(c, name='cublasIzamax_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(8), target, dimension(*) :: x
      integer(4) :: answer
    end function
    integer(4) function cublasIzamin_v2(handle, n, x, incx, answer) bind(c, name='cublasIzamin_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx
      complex(8), target, dimension(*) :: x
      integer(4) :: answer
    end function
    integer(4) function cublasZrot_v2(handle, n, x, incx, y, incy, c, s) bind(c, name='cublasZrot_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: n, incx, incy
      complex(8), target, dimension(*) :: x, y
      real(8) :: c
      complex(8) :: s
    end function
    integer(4) function cublasZgemv_v2(handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy) bind(c, &
        name='cublasZgemv_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: trans, m, n, lda, incx, incy
      complex(8) :: alpha, beta
      complex(8), target, dimension(*) :: a, x, y
    end function
    integer(4) function cublasZgemm_v2(handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(c, &
        name='cublasZgemm_v2')
      import
      type(cublasHandle), value :: handle
      integer(4), value :: transa, transb, m, n, k, lda, ldb, ldc
      complex(8) :: alpha, beta
      complex(8), target, dimension(*) :: a, b, c
    end function
  end interface
end module
