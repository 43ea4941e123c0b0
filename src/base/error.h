/* Failures travel up as values; only cli/ prints them. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef enum {
    ERROR_INPUT,      /* one input is bad: other frames can go on */
    ERROR_FATAL,      /* the device, the disk or memory failed: the run stops */
    ERROR_USAGE,      /* the command line is wrong */
    ERROR_CLOSED_PIPE /* the reader left: the run stops without a word */
} ErrorKind;

/* The message reads "FILE: cause; way out". */
typedef struct {
    ErrorKind kind;
    bool lacks_memory; /* then fewer jobs may help */
    char message[5120];
} Error;

void error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Each fills in the error and is false, for `return fail(error, ...)`. */
#define fail(error, ...) (error_set(error, ERROR_INPUT, __VA_ARGS__), false)
#define fail_fatally(error, ...) (error_set(error, ERROR_FATAL, __VA_ARGS__), false)
#define fail_usage(error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), false)
#define fail_memory(error)                                                                         \
    (error_set(error, ERROR_FATAL, "out of memory; free some"), (error)->lacks_memory = true, false)

/* These put more words before or after the message, and are false too. */
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_append(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
