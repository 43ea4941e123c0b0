#include "base/number.h"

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

bool number_parse_integer(const char *text, long least, long most, long *value)
{
    char *end;
    errno = 0;
    *value = strtol(text, &end, 10);
    return end != text && *end == '\0' && errno == 0 && *value >= least && *value <= most;
}

bool number_is_integer(double value, double least, double most)
{
    return value >= least && value <= most && value == floor(value);
}
