#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(Error *error, ErrorKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->kind = kind;
    error->lacks_poses = error->out_of_memory = error->is_disk_failure = false;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

bool error_prefix(Error *error, const char *format, ...)
{
    const Error before = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error_append(error, "%s", before.message);
}

bool error_append(Error *error, const char *format, ...)
{
    size_t length = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
    va_end(arguments);
    return false;
}
