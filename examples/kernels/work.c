/* Integrates a function that drag.py defines. */
#pragma acc routine seq
double profile(double x);

double integral(int steps) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < steps; i++)
    sum += profile((i + 0.5) / steps);
  return sum / steps;
}
