/* Numbers from text. The whole text must be the number; the locale plays no part. */
#pragma once

#include <stdbool.h>

/* Accepts "inf" and "nan" too. */
bool number_parse_any(const char *text, double *value);
bool number_parse(const char *text, double *value);
bool number_parse_integer(const char *text, long least, long most, long *value);

/* True for a whole number within the bounds. */
bool number_is_integer(double value, double least, double most);
