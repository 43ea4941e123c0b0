#include "text/array_tree.h"

#include <limits.h>
#include <math.h>

#include "array/npz.h"
#include "base/unread.h"

/* Images are not unpacked, so this only stops absurd claims. */
#define CLAIMED_SIZE_MAX (4096 * MEBIBYTE)

#define STRINGS_SIZE_MAX (32 * MEBIBYTE)

bool array_tree_recognises(ByteView file)
{
    return view_starts_with(file, NPY_MAGIC) || unread_is_npz(file);
}

/* The lists from this axis inward, which take the numbers from `*next` on. NULL without memory. */
static json_t *nest(const NpyArray *array, size_t axis, size_t *next)
{
    if (axis == array->axes) {
        double value = npy_number(array, (*next)++);
        return isfinite(value) ? json_real(value) : json_sprintf("%f", value);
    }
    json_t *list = json_array();
    for (size_t i = 0; list && array->count && i < array->sides[axis]; i++)
        if (json_array_append_new(list, nest(array, axis + 1, next)) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}

/* A string, or a list of them, without their letters outside ASCII. NULL without memory. */
static json_t *list_strings(const NpyArray *array, ByteView member)
{
    json_t *list = json_array();
    size_t size = (member.size - array->data_offset) / array->count;
    for (size_t i = 0; list && size && i < array->count; i++) {
        const uint8_t *item = member.data + array->data_offset + i * size;
        char text[PATH_MAX];
        size_t length = 0;
        for (size_t k = 0; k < size && length < sizeof text; k++)
            if (item[k] > 0 && item[k] < 128)
                text[length++] = (char)item[k];
        if (json_array_append_new(list, json_stringn(text, length)) != 0)
            json_decrefp(&list);
    }
    json_t *result = json_incref(json_array_size(list) == 1 ? json_array_get(list, 0) : list);
    json_decref(list);
    return result;
}

/* True if each item along its first long axis has more numbers than a pose with its time. */
static bool is_image(const NpyArray *array)
{
    enum { POSE_NUMBERS_MAX = 17 };
    for (size_t axis = 0; axis < array->axes; axis++)
        if (array->sides[axis] > 1)
            return array->count / array->sides[axis] > POSE_NUMBERS_MAX;
    return false;
}

static bool check_count(const NpyArray *array, size_t most, const char *label, Error *error)
{
    return array->count <= most ||
           fail(error,
                "%s: an array of shape %s is beyond the limit of %zu numbers; save the camera or "
                "the poses alone",
                label, npy_shape_text(array).text, most);
}

/* Adds the members to the object. `numbers_left` limits them all together. */
static bool add_members(const Npz *npz, size_t numbers_left, json_t *object, Error *error)
{
    Bytes storage = {0};
    bool ok = true, has_numbers = false;
    for (size_t i = 0; i < npz->count; i++)
        has_numbers |= npz->members[i].header.holds_numbers;
    for (size_t i = 0; ok && i < npz->count; i++) {
        NpyArray array = npz->members[i].header;
        json_t *value;
        if (array.holds_numbers && is_image(&array)) {
            value = json_string("(an image)");
        } else if (array.count > 0 && strpbrk(array.dtype, "US") && !array.holds_objects) {
            ok = check_count(&array, numbers_left, npz->label, error) &&
                 npz_unpack(npz, i, STRINGS_SIZE_MAX, &storage, error);
            value = ok ? list_strings(&array, bytes_view(&storage)) : NULL;
            numbers_left -= array.count;
        } else if (!array.holds_numbers && has_numbers) {
            value = json_string(array.holds_objects ? ARRAY_TREE_PICKLE : "(not numbers)");
        } else {
            ok = check_count(&array, numbers_left, npz->label, error) &&
                 npz_read(npz, i, &storage, &array, error);
            value = ok ? nest(&array, 0, &(size_t){0}) : NULL;
            numbers_left -= array.count;
        }
        if (ok && json_object_set_new_nocheck(object, npz->members[i].name.text, value) != 0)
            ok = fail_memory(error);
    }
    bytes_free(&storage);
    return ok;
}

static bool parse_npz(ByteView file, const char *label, size_t numbers_max, json_t **tree,
                      Error *error)
{
    Npz npz;
    bool ok = npz_open(&npz, file, label, CLAIMED_SIZE_MAX, error);
    json_t *object = json_object();
    ok = ok && (object ? add_members(&npz, numbers_max, object, error) : fail_memory(error));
    *tree = ok ? json_incref(object) : NULL;
    json_decref(object);
    npz_close(&npz);
    return ok;
}

bool array_tree_parse(ByteView file, const char *label, size_t numbers_max, json_t **tree,
                      Error *error)
{
    if (view_starts_with(file, ZIP_MAGIC))
        return parse_npz(file, label, numbers_max, tree, error);
    NpyArray array;
    *tree = NULL;
    if (!npy_parse(file, label, &array, error) || !check_count(&array, numbers_max, label, error))
        return false;
    *tree = nest(&array, 0, &(size_t){0});
    return *tree || fail_memory(error);
}
