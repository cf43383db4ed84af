#pragma once

double sum_of_squares(const double *values, long count);
