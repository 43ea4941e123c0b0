/*
 * The names of one kind of file, looked at together. The numbers in them form columns, and a column
 * that changes from name to name may count the frames or tell their time.
 */
#pragma once

#include "match/entries.h"

typedef struct {
    double *values;     /* one a file, NaN where its name has none; seconds if it is a time */
    int place;          /* which number of the name it is, from 0; -1: the last, or a list's time */
    bool is_time;       /* else it holds whole numbers */
    bool is_coarse;     /* a time in whole seconds, which may be no more than a take's label */
    bool is_unique;     /* no two files share a value */
    size_t distinct;    /* values */
    double least, most; /* value */
    double step;        /* the usual one between values; 0 if there is only one */
} Column;

enum { COLUMNS_MAX = 2 * NAME_NUMBERS_MAX + 2 };

/* Empty when zeroed. It borrows the entries, and owns its columns and its index. */
typedef struct {
    const Entry *items;
    size_t count;
    Column columns[COLUMNS_MAX]; /* times first */
    int column_count;
    uint64_t pattern; /* that all names share (see Name), or 0 */
    const Entry **by_key;
} Series;

#define FOR_EACH_COLUMN(column, series)                                                            \
    for (const Column *column /* NOLINT: a declaration */ = (series)->columns;                     \
         (column) < (series)->columns + (series)->column_count; (column)++)

/* Call series_free whatever the result. */
bool series_read(Series *series, const Entries *entries, Error *error);
/* The same, having first sorted the entries: by time if their names start with one, else by key. */
bool series_read_sorted(Series *series, Entries *entries, Error *error);
void series_free(Series *series);

/* Fails if two files stand for one frame. */
bool series_check_keys(const Series *series, Error *error);
/* NULL if there is none. */
const Entry *series_with_key(const Series *series, const char *key);

/* The first column that tells time; NULL if there is none. */
const Column *series_clock(const Series *series);
/* Of the columns of whole numbers, the one that changes most; NULL if there is none. */
const Column *series_counter(const Series *series);

/* True for values that may be a clock's, in a unit that nothing tells: too far apart to count. */
bool column_may_be_clock(const Column *column);
