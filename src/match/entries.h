/* Files with what their names say, gathered from a folder or a list. */
#pragma once

#include "base/memory.h"
#include "match/names.h"

typedef struct {
    const char *path, *key; /* in the pool that the entry was added with */
    unsigned words;
    int number_count; /* in its name */
    double time;      /* seconds, where a list states it; else NaN */
    double order;     /* for entries_sort */
    bool is_folder;
} Entry;

/* Empty when zeroed. */
typedef struct {
    Entry *items;
    size_t count;
} Entries;

#define FOR_EACH_ENTRY(entry, entries)                                                             \
    for (const Entry *entry /* NOLINT: a declaration */ = (entries)->items;                        \
         (entry) && (entry) < (entries)->items + (entries)->count; (entry)++)

/* Describes `folder`/`name`. */
bool entry_make(Entry *entry, const char *folder, const char *name, StringPool *pool, Error *error);
bool entries_add(Entries *entries, Entry entry, Error *error);
/* Adds all that is not hidden, sorted by key. */
bool entries_read_folder(Entries *entries, const char *folder, StringPool *pool, Error *error);
void entries_free(Entries *entries);

/* By their order, and then by key, with numbers by value: 9 comes before 10. */
void entries_sort(Entries *entries);
/* The first whose whole name is one of `choices`, as for words_match, or NULL. */
const Entry *entries_named(const Entries *entries, const char *choices);
