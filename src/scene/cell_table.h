/*
 * A hash table on the device, from a cell's three indices to an entry that starts with them. It
 * grows without loss. Entries lie densely, in no fixed order. See cl/scene/table.cl.
 */
#pragma once

#include "device/buffer.h"

/* Set `entry_words`, a multiple of 4, and zero the rest. Only one thread at a time may use it. */
typedef struct {
    size_t entry_words;
    size_t count;       /* as of the last cell_table_finish */
    bool overflowed;    /* likewise: a kernel has counted in TABLE_OVERFLOWED */
    cl_uint slot_count; /* 0 while the slots are not set up */
    DeviceBuffer slots, entries, counters;
    DeviceBuffer found; /* from cell_table_insert */
} CellTable;

/* The arguments for TABLE_PARAMETERS. */
#define TABLE_ARGS(table)                                                                          \
    ARGS(BUFFER(&(table)->slots), BUFFER(&(table)->entries), BUFFER(&(table)->counters),           \
         ARG((table)->slot_count))

/* Adds what a program needs to use the table's entries. */
void cell_table_describe(const CellTable *table, ProgramSpec *program);
/* The most entries that this device can hold. */
size_t cell_table_limit(const CellTable *table, const DeviceContext *context);

/* Makes room for this many more entries. Failures stay in the queue, here and in the next. */
void cell_table_reserve(CellTable *table, DeviceQueue *queue, size_t more);
/* Makes the entries that `count` keys lack, and fills `found`. See cl/scene/insert.cl. */
void cell_table_insert(CellTable *table, DeviceQueue *queue, const DeviceBuffer *keys,
                       cl_uint key_words, cl_uint count);
/* Finishes the queue, and learns how many entries there are now. */
bool cell_table_finish(CellTable *table, DeviceQueue *queue, Error *error);

/* Forgets the entries and keeps the memory. */
void cell_table_clear(CellTable *table);
void cell_table_free(CellTable *table);
