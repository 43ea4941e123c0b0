/* Errors are returned to the caller as values; only cli/ prints them. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef enum {
    ERROR_INPUT,      /* one input is bad: other frames can go on */
    ERROR_FATAL,      /* the device, the disk or memory failed: the run stops */
    ERROR_USAGE,      /* the command line is wrong */
    ERROR_CLOSED_PIPE /* the pipe's reader has gone: the run stops silently */
} ErrorKind;

/* The message reads "FILE: cause; remedy". */
typedef struct {
    ErrorKind kind;
    bool out_of_memory;   /* so fewer jobs may help */
    bool is_disk_failure; /* so no other recording would fare better */
    bool lacks_poses;     /* so tracking would help */
    char message[5120];
} Error;

void error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Each fills in the error and evaluates to false, for `return fail(error, ...)`. */
#define fail(error, ...) (error_set(error, ERROR_INPUT, __VA_ARGS__), false)
#define fail_fatally(error, ...) (error_set(error, ERROR_FATAL, __VA_ARGS__), false)
#define fail_usage(error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), false)
#define fail_memory(error)                                                                         \
    (error_set(error, ERROR_FATAL, "out of memory; free some"), (error)->out_of_memory = true,     \
     false)

/* These add text before or after the message, and also return false. */
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_append(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
