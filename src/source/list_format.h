/* Lists of frames: DEPTH<tab>COLOR<tab>OUTPUT a line, read as each line arrives. */
#pragma once

#include <stdatomic.h>
#include <stdio.h>

#include "base/text.h"

enum { LIST_DEPTH, LIST_COLOR, LIST_OUTPUT, LIST_FIELDS };

/* Closed when zeroed. */
typedef struct {
    const char *label;
    bool is_open, is_stream, has_ended;
    int descriptor;
    int line;
    bool after_return; /* the last line ended in \r, which \n may follow */
    bool past_title;
    size_t start, end; /* of what is unread in the buffer */
    char buffer[TEXT_LINE_MAX + 2];
} ListReader;

typedef struct {
    char *fields[LIST_FIELDS]; /* NULL where absent; they last until the next line is read */
    const char *problem;       /* static: why the line names no frame, or NULL */
} ListLine;

bool list_open(ListReader *list, const char *path, Error *error);
/* Waits for the next line that says anything. At the end, or on `stop`, the depth is NULL. */
bool list_next(ListReader *list, const atomic_bool *stop, ListLine *line, Error *error);
void list_close(ListReader *list);

/* Writes a line that list_next reads back, whatever the names hold. Fields may be NULL. */
void list_print(FILE *stream, const char *const fields[LIST_FIELDS]);
