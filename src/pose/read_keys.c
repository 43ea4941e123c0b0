/* Poses under keys of any name. If a file states them more than once, all must agree. */
#include <math.h>
#include <stdio.h>

#include "pose/columns.h"
#include "pose/find_keys.h"
#include "pose/read_beside.h"
#include "pose/read_values.h"
#include "pose/readers.h"
#include "pose/records.h"

/* On each entry of two statements of one transform: a margin above three printed decimals. */
#define AGREEMENT_TOLERANCE 2e-3

static const char *key_of(const Place *place)
{
    return place->value.value ? place->value.key : place->parent.key;
}

/* A unit in the numbers' own keys replaces the one around them, so `outer_per_metre` becomes 1. */
static bool read_numbers(Node object, Trajectory *trajectory, double *outer_per_metre, Error *error)
{
    double row[TEXT_FIELDS_MAX] = {0};
    PoseTable table = {trajectory, object_as_row(object, row), .unit = "pose"};
    const PoseTitles *titles = &table.titles;
    if (titles->known < 7 && titles->has_q4)
        return fail(error, "%s: the keys " NUMBERED_QUATERNION, object.label);
    if (titles->known < 7)
        return fail(error, "%s: angles are not read; give a matrix, or the keys qx, qy, qz and qw",
                    object.label);
    if (titles->has_ties || titles->has_two_matrices)
        return fail(error, "%s: its keys name several transforms; keep only one", object.label);
    if (titles->has_unit)
        *outer_per_metre = 1;
    pose_table_start(&table, row, titles->count);
    if (!pose_table_add(&table, row, 0, error))
        return false;
    /* Any other number in the object is no label. */
    trajectory->poses->label = 0;
    trajectory->is_labelled = trajectory->labels_are_times = trajectory->has_times_too = false;
    return true;
}

static bool read_place(const Place *place, Trajectory *trajectory, Error *error)
{
    const KeyContext *context = &place->context;
    if (context->body_frame)
        return fail(error,
                    "%s: in ROS, the frame '%.60s' has x forward, and points have z forward; give "
                    "the transform of the camera's optical frame, or if this is that frame, put "
                    "'optical' in its name",
                    trajectory->path, context->body_frame);
    double per_metre = context->per_metre;
    bool ok;
    if (place->translation.value)
        ok = poses_from_parts(place->value, place->translation, trajectory, error);
    else if (place->value.value)
        ok = poses_from_array(place->value, trajectory, error);
    else
        ok = read_numbers(place->parent, trajectory, &per_metre, error);
    if (per_metre != 1)
        trajectory_take_unit(trajectory, per_metre);
    trajectory->sense = context->sense;
    trajectory->names_opengl = context->names_opengl;
    snprintf(trajectory->sense_name, sizeof trajectory->sense_name, "%s", context->sense_name);
    return ok;
}

static bool are_equal(const Trajectory *a, const Trajectory *b, bool is_inverse)
{
    for (size_t i = 0; i < a->count; i++) {
        Transform own = a->poses[i].transform, other = b->poses[i].transform;
        other = is_inverse ? transform_inverse(&other) : other;
        for (int k = 0; k < 12; k++)
            if (fabs(own.m[k / 4][k % 4] - other.m[k / 4][k % 4]) > AGREEMENT_TOLERANCE)
                return false;
    }
    return true;
}

static bool agree(const Trajectory *a, const Trajectory *b)
{
    bool is_inverse = (a->sense == SENSE_INVERSE) != (b->sense == SENSE_INVERSE);
    bool is_doubtful = a->sense == SENSE_DOUBTFUL || b->sense == SENSE_DOUBTFUL;
    return a->count == b->count &&
           (are_equal(a, b, is_inverse) || (is_doubtful && are_equal(a, b, !is_inverse)));
}

static bool fail_several(const Place *first, const Place *second, Error *error)
{
    return fail(error,
                "%s: it holds several transforms, as under '%.60s' and '%.60s'; save the one that "
                "is meant in a file of its own",
                first->parent.label, key_of(first), key_of(second));
}

static bool is_clearer(Sense sense, Sense other)
{
    return sense != other && (sense == SENSE_FORWARD || other == SENSE_DOUBTFUL);
}

/* Reads every place, and keeps one whose direction is not in doubt, if there is one. */
static bool read_places(const Places *places, const Place **chosen, Trajectory *trajectory,
                        Error *error)
{
    const Trajectory empty = *trajectory;
    *chosen = places->items;
    if (places->count > PLACES_MAX)
        return fail_several(*chosen, *chosen + 1, error);
    bool ok = read_place(*chosen, trajectory, error);
    for (size_t i = 1; ok && i < places->count; i++) {
        Trajectory other = empty;
        const Place *place = &places->items[i];
        bool is_read = read_place(place, &other, error);
        if (is_read)
            ok = agree(trajectory, &other) || fail_several(*chosen, place, error);
        else
            ok = place->context.is_spare && error->kind == ERROR_INPUT;
        if (ok && is_read && is_clearer(other.sense, trajectory->sense)) {
            Trajectory worse = *trajectory;
            *trajectory = other;
            other = worse;
            *chosen = place;
        }
        trajectory_free(&other);
    }
    return ok;
}

/* A similarity transform has a scale beside it. Beside extrinsics, that is the depth's scale. */
static bool check_scale(const Place *place, PoseUse use, Error *error)
{
    double scale;
    Node node = node_member(place->parent, "scale");
    if (use == USE_EXTRINSICS || node_peek_numbers(node, &scale, 1) != 1 || scale == 1)
        return true;
    return fail_at_key(error, node,
                       " says that the transform scales; if it does not, remove that key");
}

static bool read_object(Node root, Trajectory *trajectory, bool *is_found, Error *error)
{
    Places places = places_find(root, trajectory->use);
    const Place *chosen;
    *is_found = places.count > 0;
    if (!*is_found)
        return fail(error,
                    "%s: it holds no transform; expected a key with a 4x4 matrix, or keys such as "
                    "rotation and translation",
                    root.label);
    return read_places(&places, &chosen, trajectory, error) &&
           check_scale(chosen, trajectory->use, error) &&
           trajectory_read_beside(chosen->parent, trajectory, error);
}

bool trajectory_read_keys(Node root, Trajectory *trajectory, bool *is_found, Error *error)
{
    /* Beside a single transform, keys such as cam0 and cam1 are no frames. */
    bool may_be_records = trajectory->use == USE_POSES || shape_of(root).count > 0;
    root.value = may_be_records ? records_to_lists(root) : json_incref(root.value);
    bool ok = root.value ? read_object(root, trajectory, is_found, error) : fail_memory(error);
    json_decref(root.value);
    return ok;
}
