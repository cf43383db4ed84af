// Device code may use GCC's vector types and SSE's intrinsics, and gets the host's results.
// flags: -acc -O2
#include <emmintrin.h>
#include <string.h>
typedef int ints __attribute__((vector_size(16)));
static void mix(const float *in, float *out) {
  __m128 a = _mm_loadu_ps(in), b = _mm_set_ps(4, -3, 2, in[1]);
  __m128d wide = _mm_cvtps_pd(a), other = _mm_loadh_pd(wide, &(double){9});
  ints n = (ints)_mm_cvttps_epi32(a * b);
  n = __builtin_shuffle((n << 2) + (n > 3), (ints){3, 0, 1, 2});
  __m128 all[] = {_mm_shuffle_ps(a, b, 0x1b),
                  _mm_unpacklo_ps(a, b),
                  _mm_unpackhi_ps(a, b),
                  _mm_movehl_ps(a, b),
                  _mm_movelh_ps(a, b),
                  _mm_min_ps(a, b),
                  _mm_add_ss(a, b),
                  _mm_andnot_ps(_mm_cmplt_ps(a, b), a),
                  _mm_cvtpd_ps(_mm_sqrt_pd(_mm_shuffle_pd(other, wide, 1))),
                  _mm_cvtepi32_ps((__m128i)n),
                  _mm_set1_ps(_mm_movemask_ps(-b))};
  memcpy(out, all, sizeof all);
}
int main(void) {
  float in[4] = {4, 1.5f, 7, 0.25f}, device[44], host[44];
#pragma acc serial copyin(in) copyout(device)
  mix(in, device);
  mix(in, host);
  return memcmp(device, host, sizeof host) != 0; // NOLINT(bugprone-suspicious-memory-comparison,cert-flp37-c)
}
