#include "text/number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool number_parse_any(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    /* strtod would read "0x480" as hexadecimal. */
    return end != text && end[strspn(end, " \t")] == '\0' && !strpbrk(text, "xX");
}

bool number_parse(const char *text, double *value)
{
    return number_parse_any(text, value) && isfinite(*value);
}

bool number_parse_integer(const char *text, long min, long max, long *value)
{
    char *end;
    errno = 0;
    *value = strtol(text, &end, 10);
    return end != text && *end == '\0' && errno == 0 && *value >= min && *value <= max;
}

double number_in_name(const char *name)
{
    double last = NAN;
    for (const char *at = name; *(at += strcspn(at, "0123456789"));) {
        size_t length = strspn(at, "0123456789");
        if (at[length] == '.' && isdigit((unsigned char)at[length + 1]))
            length += 1 + strspn(at + length + 1, "0123456789");
        char digits[64] = "";
        memcpy(digits, at, length < sizeof digits ? length : sizeof digits - 1);
        last = strtod(digits, NULL);
        at += length;
    }
    return last;
}

bool number_is_integer(double value, double min, double max)
{
    return value >= min && value <= max && value == floor(value);
}

double number_gcd(double a, double b)
{
    while (b > 0) {
        double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

double number_epoch_unit(double value)
{
    /* 1e9 to 2e9 seconds is 2001 to 2033. A wider range would match dates such as 2024010112. */
    for (int digits = 0; digits <= 9; digits += 3)
        if (value >= pow(10, 9 + digits) && value < 2 * pow(10, 9 + digits))
            return pow(10, -digits);
    return 0;
}

int numbers_compare(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double numbers_median_step(double *values, size_t count)
{
    size_t steps = 0;
    qsort(values, count, sizeof *values, numbers_compare);
    for (size_t i = 1; i < count; i++) {
        double step = values[i] - values[i - 1];
        if (step > 0)
            values[steps++] = step;
    }
    qsort(values, steps, sizeof *values, numbers_compare);
    return steps ? values[(steps - 1) / 2] : 0;
}

double numbers_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, numbers_compare);
    return values[count / 2];
}
