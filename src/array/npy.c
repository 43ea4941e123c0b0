#include "array/npy.h"

#include <ctype.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cursor.h"

/* What follows `'key':` in the header's Python dictionary, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

/* Such as '<u2': the byte order, the kind and the size. */
static bool read_type(const char *descr, StoredType *stored)
{
    static const char kinds[] = {
        [STORED_BOOL] = 'b', [STORED_UNSIGNED] = 'u', [STORED_SIGNED] = 'i', [STORED_FLOAT] = 'f'};
    if (strlen(descr) <= 4 || descr[4] != descr[0] || !isdigit((unsigned char)descr[3]))
        return false;
    const char *kind = memchr(kinds, descr[2], sizeof kinds);
    if (!kind)
        return false;
    *stored = (StoredType){(StoredKind)(kind - kinds), (size_t)(descr[3] - '0'),
                           descr[1] == (BYTE_ORDER == BIG_ENDIAN ? '<' : '>')};
    return stored_is_known(*stored);
}

static bool read_sides(const char *tuple, NpyArray *array)
{
    if (*tuple != '(')
        return false;
    tuple += 1 + strspn(tuple + 1, " ");
    array->count = 1;
    while (isdigit((unsigned char)*tuple) && array->axes < NPY_AXES_MAX) {
        char *end;
        size_t side = strtoul(tuple, &end, 10);
        array->sides[array->axes++] = side;
        if (__builtin_mul_overflow(array->count, side, &array->count))
            array->count = SIZE_MAX;
        tuple = end + strspn(end, "L, ");
    }
    return *tuple == ')';
}

static bool fail_damaged(const char *label, const char *cause, Error *error)
{
    return fail(error, "%s: damaged or truncated NPY (%s); copy or export it again", label, cause);
}

bool npy_parse_header(ByteView start, const char *label, NpyArray *array, Error *error)
{
    Cursor cursor = {.bytes = start};
    bool has_magic = view_equals(cursor_take(&cursor, strlen(NPY_MAGIC)), NPY_MAGIC);
    bool is_version_1 = (cursor_uint(&cursor, 2) & 0xFF) == 1;
    ByteView text = cursor_take(&cursor, cursor_uint(&cursor, is_version_1 ? 2 : 4));
    *array = (NpyArray){.data_offset = cursor.at};
    if (!has_magic || cursor.at > NPY_HEADER_MAX)
        return fail_damaged(label, "a bad header", error);
    char header[NPY_HEADER_MAX];
    snprintf(header, sizeof header, "%.*s", (int)text.size, (const char *)text.data);
    const char *descr = value_of(header, "descr");
    snprintf(array->dtype, sizeof array->dtype, "%.*s", (int)strcspn(descr, ",}"), descr);
    array->holds_numbers = read_type(descr, &array->type);
    array->holds_objects = strstr(descr, "|O") != NULL;
    array->is_column_major = *value_of(header, "fortran_order") == 'T';
    return read_sides(value_of(header, "shape"), array) ||
           fail_damaged(label, "a bad header", error);
}

bool npy_check_is_no_pickle(const NpyArray *array, const char *label, Error *error)
{
    return !array->holds_objects ||
           fail(error,
                "%s: it holds a pickle of Python objects, which is never read; save each array of "
                "numbers by itself, as with numpy.save",
                label);
}

bool npy_parse(ByteView file, const char *label, NpyArray *array, Error *error)
{
    if (!npy_parse_header(file, label, array, error) ||
        !npy_check_is_no_pickle(array, label, error))
        return false;
    if (!array->holds_numbers)
        return fail(error,
                    "%s: dtype %s is not supported; save it as integers, or as floats of up to 64 "
                    "bits",
                    label, array->dtype);
    if (array->count > (file.size - array->data_offset) / array->type.size)
        return fail_damaged(label, "the file ends early", error);
    array->data = (ByteView){file.data + array->data_offset, array->count * array->type.size};
    return true;
}

double npy_number(const NpyArray *array, size_t index)
{
    size_t at = array->is_column_major ? 0 : index;
    for (size_t axis = array->axes; array->is_column_major && axis-- > 0;) {
        at = at * array->sides[axis] + index % array->sides[axis];
        index /= array->sides[axis];
    }
    return stored_number(array->data.data + at * array->type.size, array->type);
}

NpyShapeText npy_shape_text(const NpyArray *array)
{
    NpyShapeText shape = {"("};
    char *end = shape.text + 1;
    for (size_t axis = 0; axis < array->axes; axis++)
        end += sprintf(end, "%s%zu", axis ? ", " : "", array->sides[axis]);
    sprintf(end, array->axes == 1 ? ",)" : ")");
    return shape;
}
