/* Text files as people save them: any line ending, a byte order mark, comments, blank lines. */
#pragma once

#include "base/memory.h"

enum { TEXT_LINE_MAX = 1 << 16, TEXT_FIELDS_MAX = 32 };

typedef struct {
    const char *label; /* borrowed from the path */
    Bytes bytes;
    char *rest; /* what text_next_row has not read; lines end in \n */
    int line;   /* the number of the last line read, from 1 */
} Text;

/* The fields of a line. They point into the Text. */
typedef struct {
    char *fields[TEXT_FIELDS_MAX];
    int count; /* 0 at the end of the text */
} Row;

/* `limit` is in bytes. Call text_free whatever the result. */
bool text_load(Text *text, const char *path, size_t limit, Error *error);
void text_free(Text *text);

/* Skips a UTF-8 byte order mark. */
char *text_skip_mark(char *start);
/* Overwrites whole-line comments (# or //) with spaces, for parsers that know neither. */
void text_blank_comments(Text *text);

/* Reads the next line that holds anything. Blanks, commas, semicolons and brackets part fields. */
bool text_next_row(Text *text, Row *row, Error *error);

/* True if words outnumber or match numbers in the row and one of them leads it. */
bool row_is_title(const Row *row);
/* Reads `count` fields from `first` on as numbers, "inf" and "nan" included. */
bool row_numbers(const Text *text, const Row *row, int first, int count, double *values,
                 Error *error);

/* Reads the rest as numbers in rows of one length, after any title lines. */
bool text_read_matrix(Text *text, double *values, int capacity, int *rows, int *columns,
                      Error *error);
