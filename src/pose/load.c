#include "pose/load.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/unread.h"
#include "pose/read_values.h"
#include "pose/readers.h"
#include "text/array_tree.h"
#include "text/key_values.h"
#include "text/words.h"

/* Bytes. A chosen limit: only a table is longer than what a person or a print call types. */
enum { TYPED_SIZE_MAX = 1 << 16 };

static void start_afresh(Trajectory *trajectory)
{
    Trajectory empty = {.path = trajectory->path, .use = trajectory->use, .per_second = 1};
    trajectory_free(trajectory);
    *trajectory = empty;
}

/* A comment that is only a direction states it. Prose may speak of one in any connection. */
static void take_comment_sense(const char *comment, Trajectory *trajectory)
{
    Squeezed letters = words_squeeze(comment);
    Sense sense = sense_of_name(comment, trajectory->use);
    if (strlen(letters.text) <= strlen("worldtocamera") && sense && sense != SENSE_DOUBTFUL) {
        trajectory_take_sense(trajectory, comment);
    } else if (words_contain(letters.text, "w2c|worldtocam|world2cam") ||
               words_contain(comment, "world -> cam|world->cam")) {
        trajectory_take_sense(trajectory, "world to camera");
        trajectory->sense = SENSE_DOUBTFUL;
    }
}

/* The first line after the comments may be a title, or start with a name such as "w2c =". */
static void take_title_sense(const char *text, Trajectory *trajectory)
{
    char title[256];
    const char *line = text;
    for (; strspn(line += strspn(line, " \t\n\""), "#/%"); line += strcspn(line, "\n")) {
        snprintf(title, sizeof title, "%.*s", (int)strcspn(line, "\n"), line);
        take_comment_sense(title, trajectory);
    }
    snprintf(title, sizeof title, "%.*s", (int)strcspn(line, "\n=:["), line);
    if (isalpha((unsigned char)*title))
        trajectory_take_sense(trajectory, title);
}

/* One matrix in any arrangement, or nine numbers of rotation and then three of translation. */
static bool read_matrix(Text *text, Trajectory *trajectory, Error *error)
{
    double values[16] = {[15] = 1};
    int rows, columns;
    take_title_sense(text->rest, trajectory);
    if (!text_read_matrix(text, values, 16, &rows, &columns, error))
        return false;
    Pose pose = {.transform = transform_from_rows(values)};
    if (rows * columns == 12 &&
        (columns == 3 || (columns != 4 && !transform_is_rigid(&pose.transform))))
        pose.transform = transform_from_parts(values, values + 9);
    return (rows * columns == 12 || rows * columns == 16) && matrix_is_affine(values) &&
           trajectory_add(trajectory, pose, "line", 1, error);
}

/*
 * The last resort for a short text: keys and values, or one matrix. `error` keeps the earlier
 * message, unless the text has keys that give a better one.
 */
static bool read_typed(ByteView file, Trajectory *trajectory, Error *error)
{
    if (file.size > TYPED_SIZE_MAX || error->kind != ERROR_INPUT)
        return false;
    Text text;
    Node root = {trajectory->path, "the top level", NULL};
    Error own = {0};
    bool is_found = false;
    start_afresh(trajectory);
    bool ok = text_copy(&text, file, trajectory->path, &own) &&
              key_values_parse(text.rest, &root.value, &own) &&
              trajectory_read_keys(root, trajectory, &is_found, &own);
    bool has_keys = is_found && strpbrk(text.rest, "=:");
    if (!ok && !has_keys && own.kind == ERROR_INPUT) {
        start_afresh(trajectory);
        ok = read_matrix(&text, trajectory, &own);
    }
    if (!ok && (has_keys || own.kind != ERROR_INPUT))
        *error = own;
    json_decref(root.value);
    text_free(&text);
    return ok;
}

static bool read_document(Text *text, ByteView file, Trajectory *trajectory, Error *error)
{
    Node root;
    bool is_found = false;
    bool is_certain = document_is_xml(text) || strstr(text->rest, "%YAML") ||
                      (document_is_json(text) && !document_is_python(text));
    bool ok = document_parse(text, &root, error) &&
              trajectory_read_document(root, trajectory, &is_found, error);
    json_decref(root.value);
    return ok || (!is_certain && !is_found && read_typed(file, trajectory, error));
}

static bool read_text(Text *text, ByteView file, Trajectory *trajectory, Error *error)
{
    bool is_short = file.size <= TYPED_SIZE_MAX, has_titles;
    if (is_short && strstr(text->rest, "static_transform_publisher"))
        return trajectory_read_launch(text, trajectory, error);
    if (document_is_json(text) || document_is_xml(text))
        return read_document(text, file, trajectory, error);
    take_title_sense(text->rest, trajectory);
    bool ok = trajectory_read_text(text, trajectory, &has_titles, error);
    if (has_titles || trajectory->count > 0 || (!ok && error->kind != ERROR_INPUT))
        return ok;
    if (ok)
        error_set(error, ERROR_INPUT, "%s: it holds no camera poses; expected a 4x4 matrix",
                  trajectory->path);
    /* Reading rows has overwritten the text. */
    Text again;
    start_afresh(trajectory);
    bool is_read = text_copy(&again, file, trajectory->path, error);
    if (is_read) {
        text_blank_comments(&again);
        const char *start = again.rest + strspn(again.rest, " \t\n");
        bool is_list = starts_with(start, "- -") || (*start == '[' && strstr(start, "],"));
        bool is_document = is_list || document_is_json(&again) || document_is_yaml(&again);
        bool is_empty = !*start;
        is_read = is_document ? read_document(&again, file, trajectory, error)
                              : is_empty || read_typed(file, trajectory, error);
    }
    text_free(&again);
    return is_read;
}

/* The members of an NPZ are read as the keys of a document. */
static bool read_arrays(ByteView file, Trajectory *trajectory, Error *error)
{
    trajectory->is_array = true;
    if (view_starts_with(file, NPY_MAGIC))
        return poses_from_npy(file, trajectory, error);
    Node root = {trajectory->path, "the top level", NULL};
    bool is_found = true;
    bool ok = array_tree_parse(file, root.label, TRAJECTORY_SIZE_MAX / sizeof(double), &root.value,
                               error) &&
              trajectory_read_keys(root, trajectory, &is_found, error);
    FOR_EACH_MEMBER (member, root)
        if (!is_found && strcmp(node_string(member), ARRAY_TREE_PICKLE) == 0)
            ok = fail_at_key(error, member,
                             " holds a pickle, which is never read; save it as an array of floats");
    json_decref(root.value);
    return ok;
}

static bool parse(ByteView file, Trajectory *trajectory, Error *error)
{
    Text text = {0};
    bool ok = array_tree_recognises(file) ? read_arrays(file, trajectory, error)
                                          : text_copy(&text, file, trajectory->path, error) &&
                                                read_text(&text, file, trajectory, error);
    text_free(&text);
    trajectory_take_name(trajectory, trajectory->path);
    if (trajectory->count)
        trajectory_sort(trajectory);
    for (size_t i = 1; ok && !trajectory->labels_are_times && i < trajectory->count; i++)
        if (trajectory->poses[i].label == trajectory->poses[i - 1].label)
            return fail(error, "%s: frame %.0f has two poses; remove one", trajectory->path,
                        trajectory->poses[i].label);
    return ok;
}

bool trajectory_load(const char *path, Trajectory *trajectory, Error *error)
{
    Bytes file = {0};
    *trajectory = (Trajectory){.path = file_label(path), .use = USE_POSES, .per_second = 1};
    bool ok = file_read_numbers(path, TRAJECTORY_SIZE_MAX, &file, error) &&
              parse(bytes_view(&file), trajectory, error);
    trajectory->path = path;
    bytes_free(&file);
    return ok;
}

bool trajectory_load_member(const char *path, const char *name, Trajectory *trajectory,
                            Error *error)
{
    Node root = {0};
    *trajectory = (Trajectory){.path = path, .use = USE_POSES, .per_second = 1};
    bool ok = document_load(path, TRAJECTORY_SIZE_MAX, &root, error);
    Node member = name ? node_find(root, name) : root;
    ok = ok && (member.value || fail(error, "%s: it has no key '%s'; add one", path, name)) &&
         trajectory_read_keys(member, trajectory, &(bool){0}, error);
    Node mark = node_member(root, OUR_RIG_KEY);
    trajectory->is_ours = trajectory->is_of_rig = mark.value != NULL;
    ok = ok && found_focal_read(node_string(mark), path, &trajectory->focal, error);
    json_decref(root.value);
    if (ok && trajectory->count)
        trajectory_sort(trajectory);
    return ok;
}

static bool obey_sense(Trajectory *trajectory, Error *error)
{
    PoseConvention stated = {.is_inverse = trajectory->sense == SENSE_INVERSE};
    trajectory_reread(trajectory, (PoseConvention){0}, stated);
    return trajectory->sense != SENSE_DOUBTFUL ||
           fail(error, "%s: the name '%s' does not settle the direction; %s",
                file_label(trajectory->path), trajectory->sense_name,
                trajectory->use == USE_EXTRINSICS
                    ? "save the matrix under the key depth_to_color or color_to_depth"
                    : "call it camera_to_world to apply it as it is, or world_to_camera to invert "
                      "it");
}

bool trajectory_only_transform(const Trajectory *trajectory, Transform *transform, Error *error)
{
    if (trajectory->count != 1)
        return fail(error,
                    "%s: it holds %zu poses; expected one, as the rows of a 4x4 matrix or as "
                    "tx ty tz qx qy qz qw",
                    trajectory->path, trajectory->count);
    *transform = trajectory->poses->transform;
    return (transform_is_finite(transform) && transform_determinant(transform) > 0) ||
           fail(error, "%s: the matrix %s; expected a rotation and a translation", trajectory->path,
                transform_is_finite(transform) ? "mirrors" : "is zero or not finite");
}

/* A unit may stand anywhere, as a remark or under any key. No mount is this long in metres. */
static bool check_unit(ByteView file, const char *label, const Transform *transform, Error *error)
{
    const double mount_max = 3;
    const char *text = (const char *)file.data;
    for (const char *at = text; transform_distance(transform) > mount_max && *at; at++) {
        int length = 0;
        while (isalpha((unsigned char)at[length]))
            length++;
        char word[16];
        snprintf(word, sizeof word, "%.*s", length, at);
        if (words_match(word, "mm|cm|inch|inches") || words_contain(word, "millimet|centimet"))
            return fail(error,
                        "%s: it speaks of %s, but as metres its translation is %.3g long; give the "
                        "transform alone, in metres",
                        label, word, transform_distance(transform));
        at += length ? length - 1 : 0;
    }
    return true;
}

bool transform_parse(ByteView file, const char *label, PoseUse use, Transform *transform,
                     Sense *stated, Notes *notes, Error *error)
{
    Trajectory one = {.path = label, .use = use, .per_second = 1};
    bool ok = parse(file, &one, error) && obey_sense(&one, error) &&
              trajectory_only_transform(&one, transform, error);
    if (ok && use == USE_TRANSFORM && !one.states_unit)
        ok = check_unit(file, label, transform, error);
    if (ok && one.names_opengl)
        ok = fail(error,
                  "%s: its key names OpenGL's axes, and points have y down and z forward; give "
                  "the transform of those axes, under another key",
                  label);
    if (ok && one.doubt.parts)
        notes_doubt(notes, 0, "%s: %s", label, one.doubt.text);
    *stated = one.sense;
    trajectory_free(&one);
    return ok;
}

bool transform_load(const char *path, Transform *transform, Sense *stated, Notes *notes,
                    Error *error)
{
    Bytes file = {0};
    bool ok = file_read_numbers(path, TRAJECTORY_SIZE_MAX, &file, error) &&
              transform_parse(bytes_view(&file), file_label(path), USE_TRANSFORM, transform, stated,
                              notes, error);
    bytes_free(&file);
    return ok;
}
