/* Poses in NumPy's files. The members of an NPZ are read as the keys of a document. */
#include "array/npz.h"
#include "pose/read_values.h"
#include "pose/readers.h"
#include "text/array_tree.h"
#include "text/words.h"

/* Images beside the poses are not unpacked, so this only stops absurd claims. */
#define CLAIMED_SIZE_MAX (4096 * MEBIBYTE)
/* The longest row of a table of poses, and as many numbers as the largest file of doubles holds. */
enum { POSE_NUMBERS_MAX = 17, NUMBERS_MAX = TRAJECTORY_SIZE_MAX / sizeof(double) };

/* How many numbers each item along the first axis has. */
static size_t item_size(const NpyArray *array)
{
    size_t axis = 0;
    while (axis < array->axes && array->sides[axis] == 1)
        axis++;
    return axis < array->axes && array->count ? array->count / array->sides[axis] : 1;
}

static bool add_members(const Npz *npz, json_t *object, Trajectory *trajectory, Error *error)
{
    Bytes storage = {0};
    size_t numbers_left = NUMBERS_MAX;
    bool ok = true, has_numbers = false;
    for (size_t i = 0; i < npz->count; i++)
        has_numbers |= npz->members[i].header.holds_numbers;
    for (size_t i = 0; ok && i < npz->count; i++) {
        NpyArray array = npz->members[i].header;
        const char *name = npz->members[i].name.text;
        bool is_image = item_size(&array) > POSE_NUMBERS_MAX;
        if (is_image && words_contain(name, "depth") && array.axes > 2 && array.sides[0] > 1)
            trajectory->warning =
                "it holds a stack of depth frames too, and only its poses are read";
        /* A pickle is refused by its name if it is all there is, or if it is called the poses. */
        if (array.holds_numbers ? is_image : has_numbers && !words_match(name, "pose|poses"))
            continue;
        json_t *value = NULL;
        if (array.holds_numbers && array.count > numbers_left)
            ok = fail(error, "%s: beyond the limit of %d numbers; save the poses alone", npz->label,
                      NUMBERS_MAX);
        ok = ok && npz_read(npz, i, &storage, &array, error) &&
             array_tree_parse(bytes_view(&storage), npz->label, numbers_left, &value, error) &&
             (json_object_set_new_nocheck(object, name, value) == 0 || fail_memory(error));
        numbers_left -= array.count;
    }
    bytes_free(&storage);
    return ok;
}

bool trajectory_read_arrays(ByteView file, Trajectory *trajectory, Error *error)
{
    trajectory->is_array = true;
    if (view_starts_with(file, NPY_MAGIC))
        return poses_from_npy(file, trajectory, error);
    Npz npz;
    Node root = {trajectory->path, "the top level", json_object()};
    Trajectory remarks = {0};
    bool ok = npz_open(&npz, file, trajectory->path, CLAIMED_SIZE_MAX, error) &&
              (root.value || fail_memory(error)) &&
              add_members(&npz, root.value, &remarks, error) &&
              trajectory_read_keys(root, trajectory, &(bool){0}, error);
    if (remarks.warning)
        trajectory->warning = remarks.warning;
    json_decref(root.value);
    npz_close(&npz);
    return ok;
}
