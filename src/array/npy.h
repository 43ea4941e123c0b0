/* NumPy's NPY files. An array of Python objects is a pickle, and is never read. */
#pragma once

#include "array/stored.h"
#include "base/memory.h"

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_AXES_MAX = 8, NPY_HEADER_MAX = 4096 };

typedef struct {
    char text[24 * NPY_AXES_MAX];
} NpyShapeText;

/* It borrows its data from the file's bytes. */
typedef struct {
    char dtype[32]; /* as the header spells it, such as '<u2' */
    bool holds_numbers, holds_objects;
    StoredType type; /* if it holds numbers */
    size_t axes, sides[NPY_AXES_MAX];
    size_t count; /* the product of the sides, or SIZE_MAX if that is absurd */
    bool is_column_major;
    size_t data_offset;
    ByteView data; /* set by npy_parse */
} NpyArray;

/* Reads the header alone, for which the first NPY_HEADER_MAX bytes suffice. */
bool npy_parse_header(ByteView start, const char *label, NpyArray *array, Error *error);
bool npy_check_is_no_pickle(const NpyArray *array, const char *label, Error *error);
/* Fails unless the file holds a whole array of numbers. */
bool npy_parse(ByteView file, const char *label, NpyArray *array, Error *error);
/* The index counts by rows, whichever order the file has. */
double npy_number(const NpyArray *array, size_t index);
/* As Python prints it: "(480, 640)". */
NpyShapeText npy_shape_text(const NpyArray *array);
