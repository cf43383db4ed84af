from libc.math cimport sqrt


cdef extern from "gpuld.h":
    pass

cdef extern from "squares.h":
    double sum_of_squares "GPULD_RAISING(sum_of_squares)" (const double *values, long count) except * nogil


def norm(const double[::1] values):
    cdef double total = 0
    if values.shape[0]:
        with nogil:
            total = sum_of_squares(&values[0], values.shape[0])
    return sqrt(total)
