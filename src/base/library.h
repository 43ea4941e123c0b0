/* Shared libraries that are loaded when first needed, so that other calls start without them. */
#pragma once

#include "base/memory.h"

/*
 * A user lists the functions in a macro, and keeps their addresses in a struct:
 *
 *     #define ZIP_FUNCTIONS(ROW) ROW(zip_fread) ROW(zip_fclose)
 *     LIBRARY_DEFINE(libzip, ZIP_SONAME, ZIP_FUNCTIONS)
 *
 * Once library_load(&libzip.library, ...) has succeeded, libzip.zip_fread may be called.
 */
#define LIBRARY_POINTER(function) __typeof__(function) *(function);
#define LIBRARY_SYMBOL(function) #function,
#define LIBRARY_DEFINE(name, soname, FUNCTIONS)                                                    \
    static struct {                                                                                \
        Library library;                                                                           \
        FUNCTIONS(LIBRARY_POINTER)                                                                 \
    }(name) = {                                                                                    \
        .library = {#name, soname, (const char *const[]){FUNCTIONS(LIBRARY_SYMBOL) NULL}, false}};

/* The functions' addresses follow it in memory. */
typedef struct {
    const char *name, *soname;
    const char *const *symbols; /* ends with NULL */
    bool is_loaded;
} Library;

/* Any thread may call it. The message names `label`, the file that needs the library. */
bool library_load(Library *library, const char *label, Error *error);
