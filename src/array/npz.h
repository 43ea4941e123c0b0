/* NumPy's NPZ files: ZIP archives of NPY files. libzip is loaded when the first is met. */
#pragma once

#include "array/npy.h"
#include "base/cursor.h"

enum { NPZ_MEMBERS_MAX = 1024 };

typedef struct {
    ShortText name;  /* without ".npy" */
    NpyArray header; /* without its data */
} NpzMember;

/* It owns its members, and borrows the file's bytes and the label. */
typedef struct {
    const char *label;
    struct zip *archive;
    NpzMember *members;
    size_t count;
} Npz;

/*
 * Reads the members' headers. It fails at once if they claim more than `limit` bytes together.
 * Call npz_close whatever the result.
 */
bool npz_open(Npz *npz, ByteView file, const char *label, size_t limit, Error *error);
/* As npz_open, for a look at the headers of a regular file of any size. Read no member of it. */
bool npz_open_file(Npz *npz, const char *path, Error *error);
/* Unpacks a member into `storage`, which `array` borrows, and checks it as npy_parse does. */
bool npz_read(const Npz *npz, size_t member, Bytes *storage, NpyArray *array, Error *error);
/* Unpacks a member into `storage` whatever it holds. It fails if that is over `limit` bytes. */
bool npz_unpack(const Npz *npz, size_t member, size_t limit, Bytes *storage, Error *error);
void npz_close(Npz *npz);
