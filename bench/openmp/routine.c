#pragma omp declare target
double add_scaled(double x, double y, double scale) {
  return x + scale * y;
}
#pragma omp end declare target
