/* Numbers from text. The whole text must be the number; the locale has no effect. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Accepts "inf" and "nan" too. */
bool number_parse_any(const char *text, double *value);
bool number_parse(const char *text, double *value);
bool number_parse_integer(const char *text, long min, long max, long *value);

/* The last number in a file's name, with its fraction if it has one; else NaN. */
double number_in_name(const char *name);

/* True for a whole number within the bounds. */
bool number_is_integer(double value, double min, double max);

/* The greatest common divisor of two whole numbers; with 0 or NaN for `b`, it is `a`. */
double number_gcd(double a, double b);

/* If the value looks like a Unix time in s, ms, us or ns, returns seconds per unit; else 0. */
double number_epoch_unit(double value);
/* The median non-zero gap between the sorted values, or 0 if none. Overwrites `values`. */
double numbers_median_step(double *values, size_t count);
/* It sorts the values, of which there must be one. Of two in the middle, it takes the greater. */
double numbers_median(double *values, size_t count);
/* For qsort. */
int numbers_compare(const void *first, const void *second);
