/* Decides which of a document's cameras is the depth camera, and which the colour camera. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "camera/readers.h"
#include "text/words.h"

/* A chosen limit on the cameras that are compared, for files that repeat one for each frame. */
enum { COMPARED_MAX = 256, NAMES_SHOWN = 8 };

/* How likely a camera is to be the depth camera, judging by its name. Higher is likelier. */
typedef enum {
    PRIORITY_COLOR,
    PRIORITY_NAMED,
    PRIORITY_INFRARED,
    PRIORITY_DEPTH,
    PRIORITY_UNNAMED
} Priority;

typedef struct {
    KeyIndex index;
    Calibration *calibration;
    Notes *notes;
} Reader;

/* Some of the index's cameras. */
typedef struct {
    const Key *anchors[COMPARED_MAX];
    size_t count; /* may exceed COMPARED_MAX, though only that many are stored */
} Cameras;

static Priority priority_of(const Key *anchor)
{
    static const Priority by_sight[] = {[SEES_UNSTATED] = PRIORITY_NAMED,
                                        [SEES_DEPTH] = PRIORITY_DEPTH,
                                        [SEES_COLOR] = PRIORITY_COLOR,
                                        [SEES_INFRARED] = PRIORITY_INFRARED};
    /* ORB-SLAM3's depth is always that of its first camera. */
    bool is_unnamed = anchor->owner.count == 0 || strncasecmp(anchor->node.key, "Camera1.", 8) == 0;
    return is_unnamed ? PRIORITY_UNNAMED : by_sight[anchor->owner.sees];
}

static void add_camera(Cameras *cameras, const Key *anchor)
{
    if (cameras->count < COMPARED_MAX)
        cameras->anchors[cameras->count] = anchor;
    cameras->count++;
}

static Cameras with_priority(const KeyIndex *index, Priority least, Priority most)
{
    Cameras cameras = {.count = 0};
    for (size_t i = 0; i < index->camera_count; i++)
        if (priority_of(index->cameras[i]) >= least && priority_of(index->cameras[i]) <= most)
            add_camera(&cameras, index->cameras[i]);
    return cameras;
}

typedef struct {
    char first[CAMERA_NAME_SIZE], all[NAMES_SHOWN * (CAMERA_NAME_SIZE + 2) + 8];
} Names;

static Names names_of(const KeyIndex *index, const Cameras *cameras)
{
    Names names = {0};
    int length = 0;
    for (size_t i = 0; i < cameras->count && i < NAMES_SHOWN; i++) {
        char name[CAMERA_NAME_SIZE];
        key_camera_name(index, cameras->anchors[i], name);
        length += sprintf(names.all + length, "%s%s", i ? ", " : "", name);
        if (i == 0)
            memcpy(names.first, name, sizeof name);
    }
    if (cameras->count > NAMES_SHOWN)
        sprintf(names.all + length, ", ...");
    return names;
}

static bool fail_several(const KeyIndex *index, const Cameras *cameras, Error *error)
{
    Names names = names_of(index, cameras);
    const char *label = index->keys->node.label;
    return fail(error, "%s: it holds %zu cameras%s: %s; " CHOOSE_A_CAMERA, label, cameras->count,
                cameras->count > COMPARED_MAX ? ", too many to compare" : "", names.all, label,
                names.first);
}

/* Keeps the cameras that match `wanted`: by whole name, else by all words, else by some words. */
static bool keep_named(KeyIndex *index, const char *wanted, Error *error)
{
    Cameras all = with_priority(index, PRIORITY_COLOR, PRIORITY_UNNAMED);
    Owner words = {0};
    owner_add_words(&words, wanted);
    size_t kept = 0;
    enum { WHOLE_NAME, ALL_WORDS, SOME_WORDS };
    for (int match = WHOLE_NAME; match <= SOME_WORDS && kept == 0; match++) {
        for (size_t i = 0; i < index->camera_count; i++) {
            const Key *anchor = index->cameras[i];
            char name[CAMERA_NAME_SIZE];
            key_camera_name(index, anchor, name);
            if (match == WHOLE_NAME  ? strcasecmp(name, wanted) == 0
                : match == ALL_WORDS ? owner_equals(&anchor->owner, &words)
                                     : words.count > 0 && owner_includes(&anchor->owner, &words))
                index->cameras[kept++] = anchor;
        }
    }
    index->camera_count = kept;
    return kept > 0 || fail(error, "%s: no camera is called '%.60s'; after the #, name one of %s",
                            index->keys->node.label, wanted, names_of(index, &all).all);
}

/*
 * True if the sensor already has this camera. Equal left and right cameras stay separate, so that
 * the user must choose: rectified stereo depth may belong to neither.
 */
static bool is_repeat(const Sensor *sensor, const Camera *camera, const char *name)
{
    for (int i = 0; i < sensor->count; i++)
        if (camera_equals(&sensor->modes[i], camera))
            return !words_contain(name, "left|right");
    return false;
}

/* Several cameras become the sensor's alternatives, of which the image's size may pick one. */
static bool read_sensor(Reader *reader, const Cameras *cameras, Sensor *sensor, Error *error)
{
    KeyIndex *index = &reader->index;
    if (cameras->count > COMPARED_MAX)
        return fail_several(index, cameras, error);
    Sensor first = {0}, next;
    for (size_t i = 0; i < cameras->count; i++) {
        char name[CAMERA_NAME_SIZE];
        key_camera_name(index, cameras->anchors[i], name);
        if (!sensor_from_keys(index, cameras->anchors[i], &next, reader->calibration, reader->notes,
                              error))
            return cameras->count > 1 ? fail_several(index, cameras, error) : false;
        if (sensor->count == 0)
            first = next;
        /* A file may state a camera twice: in pixels, and in fractions of the image. */
        if (!camera_is_in_pixels(next.modes) || is_repeat(sensor, next.modes, name))
            continue;
        if (sensor->count == CAMERA_MODES_MAX)
            return fail_several(index, cameras, error);
        memcpy(sensor->names[sensor->count], name, sizeof name);
        sensor->modes[sensor->count++] = next.modes[0];
    }
    if (sensor->count <= 1)
        *sensor = first;
    return true;
}

/* Reads the depth scale, on which all candidate cameras must agree. */
static bool read_scale(Reader *reader, const Cameras *cameras, Error *error)
{
    KeyIndex *index = &reader->index;
    Calibration *calibration = reader->calibration;
    for (size_t i = 0; i < cameras->count; i++) {
        double earlier = calibration->depth_scale;
        if (!scale_from_keys(index, cameras->anchors[i], calibration,
                             i ? &(Notes){0} : reader->notes, error))
            return false;
        if (i > 0 && calibration->depth_scale != earlier)
            return fail_several(index, cameras, error);
    }
    return true;
}

static bool read_color_camera(Reader *reader, const Cameras *colors, Error *error)
{
    Calibration *calibration = reader->calibration;
    if (calibration->depth_scale == 0) {
        calibration->depth_scale = 1000;
        calibration->scale_origin = SCALE_ASSUMED;
    }
    return read_sensor(reader, colors, &calibration->color, error) &&
           extrinsics_from_keys(&reader->index, *colors->anchors, calibration, error);
}

static void warn_of_others(const Reader *reader, const Cameras *chosen, bool uses_color)
{
    const KeyIndex *index = &reader->index;
    Cameras others = {.count = 0};
    for (size_t i = 0, next = 0; i < index->camera_count; i++) {
        if (next < chosen->count && chosen->anchors[next] == index->cameras[i])
            next++;
        else if (!uses_color || priority_of(index->cameras[i]) != PRIORITY_COLOR)
            add_camera(&others, index->cameras[i]);
    }
    if (others.count == 0)
        return;
    Names names = names_of(index, &others);
    const char *label = index->keys->node.label;
    notes_add(reader->notes,
              priority_of(*chosen->anchors) == PRIORITY_DEPTH ? NOTE_INFO : NOTE_WARNING,
              "%s: '%s' is used, and not %s; for one of those, give --camera %s#%s", label,
              names_of(index, chosen).first, names.all, label, names.first);
}

/* If a camera is the top-level object with one of these names, keeps only that camera. */
static bool keep_usual(const KeyIndex *index, const char *names, Cameras *cameras)
{
    json_t *usual = node_member(index->keys->node, names).value;
    for (size_t i = 0; i < index->camera_count; i++) {
        const Key *anchor = index->cameras[i];
        if (index->keys[anchor->parent].node.value == usual && !*anchor->meaning.whose) {
            *cameras = (Cameras){.anchors = {anchor}, .count = 1};
            return true;
        }
    }
    return false;
}

/* Prefers an unnamed camera, then depth cameras, then a lone infrared one; else returns all. */
static Cameras choose_depth(const KeyIndex *index)
{
    Cameras cameras = with_priority(index, PRIORITY_UNNAMED, PRIORITY_UNNAMED);
    if (keep_usual(index, "depth_intrinsics|intrinsic|intrinsics|camera|cam", &cameras) ||
        cameras.count > 0) {
        cameras.count = 1;
        return cameras;
    }
    cameras = with_priority(index, PRIORITY_DEPTH, PRIORITY_DEPTH);
    if (cameras.count > 0)
        return cameras;
    cameras = with_priority(index, PRIORITY_NAMED, PRIORITY_INFRARED);
    return cameras.count == 1 && priority_of(*cameras.anchors) == PRIORITY_INFRARED
               ? cameras
               : with_priority(index, PRIORITY_COLOR, PRIORITY_UNNAMED);
}

static bool read_cameras(Reader *reader, bool is_picked, Error *error)
{
    KeyIndex *index = &reader->index;
    Calibration *calibration = reader->calibration;
    Node root = index->keys->node;
    Cameras chosen = choose_depth(index),
            colors = with_priority(index, PRIORITY_COLOR, PRIORITY_COLOR);
    Priority priority = chosen.count ? priority_of(*chosen.anchors) : PRIORITY_NAMED;
    if (index->is_truncated && priority != PRIORITY_UNNAMED && !is_picked)
        return fail(error,
                    "%s: more than the limit of %d cameras or %d keys; save the camera alone",
                    root.label, INDEX_CAMERAS_MAX, INDEX_KEYS_MAX);
    if (chosen.count == 0) {
        calibration->holds_none = true;
        return fail(
            error, "%s: it holds no camera%s; expected a key such as 'camera_matrix', 'K' or 'fx'",
            root.label,
            node_member(root, "depthShift|essential").value ? " (for iai_kinect2, name the folder)"
                                                            : "");
    }
    calibration->spells_camera = true;
    if (!read_sensor(reader, &chosen, &calibration->depth, error) ||
        !read_scale(reader, &chosen, error))
        return false;
    if (node_member(node_member(root, "depth"), "z_multiplication_factor").value)
        return true; /* PCL's frames are registered, so ignore its colour camera */
    if (chosen.count == index->camera_count) {
        /* A colour camera among the alternatives is the one that --aligned picks. */
        if (colors.count == 1 && sensor_has_alternatives(&calibration->depth))
            return read_sensor(reader, &colors, &calibration->color, error);
        return !is_picked || priority != PRIORITY_COLOR ||
               extrinsics_from_keys(index, *chosen.anchors, calibration, error);
    }
    bool uses_color = keep_usual(index, "color_intrinsics|rgb_intrinsics", &colors) ||
                      (colors.count > 0 && priority != PRIORITY_UNNAMED);
    warn_of_others(reader, &chosen, uses_color);
    return !uses_color || read_color_camera(reader, &colors, error);
}

/*
 * Marks the keys that are known not to concern the chosen cameras: those of other cameras, and the
 * regions that OpenCV gives beside its matrices for undistorted or rectified images.
 */
static void excuse_keys(KeyIndex *index)
{
    Node root = index->keys->node;
    double numbers[CAMERA_NUMBERS_MAX];
    bool is_opencv = node_member(root, "Q").value != NULL;
    FOR_EACH_KEY (key, index) {
        bool is_list = key->meaning.field == FIELD_LENS || key->meaning.field == FIELD_MATRIX;
        if (is_list && key->is_beside_anchor && key->owner.count &&
            node_peek_numbers(key->node, numbers, COUNT_OF(numbers)) > 0)
            keys_use(&index->used, key->node);
        is_opencv |= key->meaning.field == FIELD_UNDISTORTED;
    }
    FOR_EACH_MEMBER (member, root) {
        size_t count = node_peek_numbers(member, numbers, COUNT_OF(numbers));
        if ((is_opencv && count == 4 && words_contain(member.key, "roi")) ||
            (count == 12 && words_match(member.key, "P1|P2")))
            keys_use(&index->used, member);
    }
}

bool calibration_from_document(Node root, const char *name, Calibration *calibration, Notes *notes,
                               Error *error)
{
    Node azure = node_member(root, "CalibrationInformation");
    if (azure.value)
        return calibration_from_azure(azure, calibration, error);
    if (node_member(root, "rectified.0.fx").value)
        return sensor_from_realsense_table(root, &calibration->depth, error);
    Reader reader = {.calibration = calibration, .notes = notes};
    bool ok = key_index_build(&reader.index, root, error) &&
              (!name || reader.index.camera_count == 0 || keep_named(&reader.index, name, error)) &&
              read_cameras(&reader, name != NULL, error) &&
              mount_from_document(root, calibration, error);
    calibration->is_picked = ok && name;
    if (ok) {
        excuse_keys(&reader.index);
        keys_doubt_unused(root, &reader.index.used, notes);
    }
    key_index_free(&reader.index);
    return ok;
}
