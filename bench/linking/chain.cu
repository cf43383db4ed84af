/* A chain of libraries, each of which counts itself and calls the next. With no NEXT it is the end, and with no SELF
 * the head. time_linking.py makes the many middle ones from one. */
#ifdef NEXT
extern "C" __device__ int NEXT();
#endif

#if defined SELF && defined NEXT
static __device__ int step = 1;
extern "C" __device__ int SELF() {
  return NEXT() + step++;
}
#elif defined SELF
extern "C" __device__ int SELF() {
  return 1;
}
#else
static __device__ int length;

static __global__ void walk() {
  length = NEXT();
}

extern "C" int start_context() {
  return cudaFree(nullptr);
}

extern "C" int chain_length() {
  int value;
  walk<<<1, 1>>>();
  return cudaMemcpyFromSymbol(&value, length, sizeof value) ? -1 : value;
}
#endif
