/* Tables in text, as people and spreadsheets save them: any separator, comments, title lines. */
#pragma once

#include "text/lines.h"

enum { TEXT_FIELDS_MAX = 128 };

/* The fields of a line. They point into the Text. */
typedef struct {
    char *fields[TEXT_FIELDS_MAX];
    int count; /* 0 at the end of the text */
} Row;

/* Overwrites whole-line comments (# or //) and Markdown's fences with spaces, for parsers that know
 * neither. */
void text_blank_comments(Text *text);

/* Turns 0,5;1,5 into 0.5;1.5 in lines without "=". text_next_row does this by itself. */
void text_fix_decimal_commas(char *lines);

/* Reads the next non-empty row. Blanks, commas, semicolons and brackets separate fields. */
bool text_next_row(Text *text, Row *row, Error *error);

/* True if the row starts with a word and at least half of its fields are not numbers. */
bool row_is_title(const Row *row);
/* True for 0, 1, 2 and so on, which is how pandas titles unnamed columns. */
bool row_counts_columns(const Row *row);
/* Reads `count` fields from `first` on as numbers, "inf" and "nan" included. */
bool row_numbers(const Text *text, const Row *row, int first, int count, double *values,
                 Error *error);

/*
 * Reads the rest of a loaded text as rows of numbers, all of the same length. It skips leading
 * title lines, pandas' numbering of rows and columns, and what paste_tidy blanks.
 */
bool text_read_matrix(Text *text, double *values, int capacity, int *rows, int *columns,
                      Error *error);
