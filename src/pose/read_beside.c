#include "pose/read_beside.h"

#include <math.h>
#include <stdlib.h>

#include "pose/read_values.h"
#include "pose/titles.h"
#include "text/number.h"
#include "text/words.h"

typedef enum { BY_TIME, BY_FRAME, BY_NAME, LABEL_KINDS } LabelKind;

static bool holds_labels(Node list, LabelKind kind)
{
    Squeezed key = words_squeeze(list.key);
    if (kind == BY_NAME)
        return title_names_images(key.text) &&
               !isnan(number_in_name(node_string(node_element(list, 0))));
    if (shape_of(list).axes != 1)
        return false;
    return kind == BY_TIME ? pose_titles_read(list.key, 1).columns[TIME] == 0
                           : pose_titles_read(list.key, 1).columns[FRAME] == 0 ||
                                 words_match(key.text, "frames|frameids|frameindices|framenumbers|"
                                                       "ids|indices|inds");
}

static bool find_labels(Node parent, size_t count, LabelKind kind, Node *labels, Error *error)
{
    FOR_EACH_MEMBER (member, parent) {
        if (!holds_labels(member, kind))
            continue;
        if (labels->value && kind != BY_NAME)
            return fail(error, "%s: either '%.60s' or '%.60s' could label the poses; remove one",
                        member.label, labels->key, member.key);
        size_t length = kind == BY_NAME ? json_array_size(member.value) : shape_of(member).count;
        if (length != count)
            return fail_at_key(error, member, ": %zu values for %zu poses; expected one for each",
                               length, count);
        *labels = member;
    }
    return true;
}

/* An image's name wins over a number, which may only count the poses. */
static bool read_labels(Node parent, Trajectory *trajectory, Error *error)
{
    Node lists[LABEL_KINDS] = {0};
    for (LabelKind kind = 0; kind < LABEL_KINDS; kind++)
        if (!find_labels(parent, trajectory->count, kind, &lists[kind], error))
            return false;
    Node frames = lists[BY_FRAME], times = lists[BY_TIME], names = lists[BY_NAME];
    double *numbers = frames.value ? values_of(frames, error) : NULL;
    double *seconds = times.value ? values_of(times, error) : NULL;
    bool ok = (numbers || !frames.value) && (seconds || !times.value);
    trajectory->is_labelled = numbers || names.value;
    trajectory->labels_are_times = names.value != NULL; /* whole ones count as frame numbers */
    trajectory->has_times_too = seconds && !names.value;
    if (trajectory->has_times_too)
        trajectory->per_second = pose_titles_read(times.key, 1).per_second;
    for (size_t i = 0; ok && i < trajectory->count; i++) {
        double label = names.value ? number_in_name(node_string(node_element(names, i)))
                       : numbers   ? numbers[i]
                                   : (double)i;
        ok = trajectory_set_label(trajectory, i, label, seconds ? seconds[i] : 0, "pose", (long)i,
                                  error);
    }
    free(numbers);
    free(seconds);
    return ok;
}

bool key_names_camera_matrix(const char *key)
{
    return words_match(words_squeeze(key).text, "k|ks|intrinsic|intrinsics|cameramatrix");
}

/* Reads one 3x3 matrix or one for each pose. Any other key of a camera leaves it all unread. */
static bool read_cameras(Node parent, Trajectory *trajectory, Error *error)
{
    Node matrices = {0};
    int keys = 0;
    FOR_EACH_MEMBER (member, parent) {
        keys += title_names_camera(words_squeeze(member.key).text);
        size_t numbers = key_names_camera_matrix(member.key) ? shape_of(member).count : 0;
        if (numbers == 9 || numbers == 9 * trajectory->count)
            matrices = member;
    }
    bool is_read = keys == 1 && matrices.value;
    double *values = is_read ? values_of(matrices, error) : NULL;
    size_t step = is_read && shape_of(matrices).count > 9 ? 9 : 0;
    bool ok = values || !is_read;
    for (size_t i = 0; ok && keys > 0 && i < trajectory->count; i++) {
        const double *k = values ? values + i * step : NULL;
        PoseCamera camera = {0};
        if (k && k[1] == 0 && k[6] == 0 && k[7] == 0 && k[8] == 1)
            camera = (PoseCamera){.fx = k[0], .fy = k[4], .cx = k[2], .cy = k[5]};
        ok = trajectory_add_camera(trajectory, i, camera, error);
    }
    free(values);
    return ok;
}

bool trajectory_read_beside(Node parent, Trajectory *trajectory, Error *error)
{
    return (trajectory->count < 2 || trajectory->is_labelled ||
            read_labels(parent, trajectory, error)) &&
           (trajectory->use != USE_POSES || trajectory->cameras ||
            read_cameras(parent, trajectory, error));
}
