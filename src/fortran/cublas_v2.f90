! cuBLAS where every routine takes a handle, with or without `_v2` in its name.
module cublas_v2
  use cublas_handles, only: &
    cublasSaxpy => cublasSaxpy_v2, cublasSaxpy_v2, &
    cublasScopy => cublasScopy_v2, cublasScopy_v2, &
    cublasSswap => cublasSswap_v2, cublasSswap_v2, &
    cublasSscal => cublasSscal_v2, cublasSscal_v2, &
    cublasSdot => cublasSdot_v2, cublasSdot_v2, &
    cublasSnrm2 => cublasSnrm2_v2, cublasSnrm2_v2, &
    cublasSasum => cublasSasum_v2, cublasSasum_v2, &
    cublasIsamax => cublasIsamax_v2, cublasIsamax_v2, &
    cublasIsamin => cublasIsamin_v2, cublasIsamin_v2, &
    cublasSrot => cublasSrot_v2, cublasSrot_v2, &
    cublasSgemv => cublasSgemv_v2, cublasSgemv_v2, &
    cublasSgemm => cublasSgemm_v2, cublasSgemm_v2, &
    cublasDaxpy => cublasDaxpy_v2, cublasDaxpy_v2, &
    cublasDcopy => cublasDcopy_v2, cublasDcopy_v2, &
    cublasDswap => cublasDswap_v2, cublasDswap_v2, &
    cublasDscal => cublasDscal_v2, cublasDscal_v2, &
    cublasDdot => cublasDdot_v2, cublasDdot_v2, &
    cublasDnrm2 => cublasDnrm2_v2, cublasDnrm2_v2, &
    cublasDasum => cublasDasum_v2, cublasDasum_v2, &
    cublasIdamax => cublasIdamax_v2, cublasIdamax_v2, &
    cublasIdamin => cublasIdamin_v2, cublasIdamin_v2, &
    cublasDrot => cublasDrot_v2, cublasDrot_v2, &
    cublasDgemv => cublasDgemv_v2, cublasDgemv_v2, &
    cublasDgemm => cublasDgemm_v2, cublasDgemm_v2, &
    cublasCaxpy => cublasCaxpy_v2, cublasCaxpy_v2, &
    cublasCcopy => cublasCcopy_v2, cublasCcopy_v2, &
    cublasCswap => cublasCswap_v2, cublasCswap_v2, &
    cublasCscal => cublasCscal_v2, cublasCscal_v2, &
    cublasCsscal => cublasCsscal_v2, cublasCsscal_v2, &
    cublasCdotc => cublasCdotc_v2, cublasCdotc_v2, &
    cublasCdotu => cublasCdotu_v2, cublasCdotu_v2, &
    cublasScnrm2 => cublasScnrm2_v2, cublasScnrm2_v2, &
    cublasScasum => cublasScasum_v2, cublasScasum_v2, &
    cublasIcamax => cublasIcamax_v2, cublasIcamax_v2, &
    cublasIcamin => cublasIcamin_v2, cublasIcamin_v2, &
    cublasCrot => cublasCrot_v2, cublasCrot_v2, &
    cublasCgemv => cublasCgemv_v2, cublasCgemv_v2, &
    cublasCgemm => cublasCgemm_v2, cublasCgemm_v2, &
    cublasZaxpy => cublasZaxpy_v2, cublasZaxpy_v2, &
    cublasZcopy => cublasZcopy_v2, cublasZcopy_v2, &
    cublasZswap => cublasZswap_v2, cublasZswap_v2, &
    cublasZscal => cublasZscal_v2, cublasZscal_v2, &
    cublasZdscal => cublasZdscal_v2, cublasZdscal_v2, &
    cublasZdotc => cublasZdotc_v2, cublasZdotc_v2, &
    cublasZdotu => cublasZdotu_v2, cublasZdotu_v2, &
    cublasDznrm2 => cublasDznrm2_v2, cublasDznrm2_v2, &
    cublasDzasum => cublasDzasum_v2, cublasDzasum_v2, &
    cublasIzamax => cublasIzamax_v2, cublasIzamax_v2, &
    cublasIzamin => cublasIzamin_v2, cublasIzamin_v2, &
    cublasZrot => cublasZrot_v2, cublasZrot_v2, &
    cublasZgemv => cublasZgemv_v2, cublasZgemv_v2, &
    cublasZgemm => cublasZgemm_v2, cublasZgemm_v2
  use cublas_base
end module
