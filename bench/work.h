/* The work that each implementation does, in its own libwork.so. Every function but accumulate_* returns when its
 * work is finished. An implementation may leave out any function after `finish`; its rows then stay empty. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#define QUEUES 8

#ifdef __cplusplus
extern "C" {
#endif

#ifndef WORK
#define WORK
#endif

const char *device_name(void);
/* Copies an array to the device. The result stands for it in the calls that take resident arrays. */
double *upload(double *host, int n);
/* Copies it back and frees it. */
void download(double *host, double *resident, int n);
void finish(void);

/* On resident arrays. */
WORK void triad(int n, double *a, const double *x, const double *y, double scale); /* a = x + scale * y */
WORK void triad_kernels(int n, double *a, const double *x, const double *y, double scale);
WORK void triad_calling(int n, double *a, const double *x, const double *y, double scale);
WORK void accumulate_async(int n, double *a, const double *x);         /* a += x */
WORK void accumulate_on(int queue, int n, double *a, const double *x); /* the same, on one of QUEUES queues */
WORK double dot(int n, const double *x, const double *y);
WORK double minimum(int n, const double *x);
WORK double maximum(int n, const double *x);
WORK void stencil(int side, double *a, const double *x); /* inside the border, a = the mean of x and its 4 neighbours */

/* Maps that many unrelated ranges, where there is a present table. */
WORK void crowd_open(int count);
WORK void crowd_close(int count);

/* On a host array. */
WORK void increment_copying(int n, double *a);

/* The stencil on a pair of grids that the implementation allocates. */
WORK void grids_open(int side, double *a, double *x);
WORK void grids_stencil(void);
WORK void grids_close(int side, double *a);

#ifdef __cplusplus
}
#endif

#endif
