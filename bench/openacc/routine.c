/* In a file of its own, where the compiler of its caller cannot see it. */
#pragma acc routine seq
double add_scaled(double x, double y, double scale) {
  return x + scale * y;
}
