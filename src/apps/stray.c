/* Stray Scanner: depth/N.png, rgb.mp4 and odometry.csv, which may have each frame's intrinsics. */
#include "base/file.h"
#include "discover/app.h"
#include "text/table.h"

#define ODOMETRY "odometry.csv"

enum { FRAME, FX, FY, CX, CY, COLUMNS };

static bool may_have_intrinsics(const SearchFolder *folder)
{
    char start[512];
    return file_peek(entries_find(&folder->entries, ODOMETRY)->path, start, sizeof start) &&
           strcasestr(start, "fx") && strcasestr(start, "frame");
}

static bool recognises(const SearchFolder *folder, Node *document)
{
    (void)document;
    return entries_find(&folder->entries, ODOMETRY) &&
           (entries_find(&folder->entries, "camera_matrix.csv|rgb.mp4|confidence") ||
            may_have_intrinsics(folder));
}

/* Leaves `text` after the titles. `*has_all` is false for the older form. */
static bool read_titles(Text *text, int columns[COLUMNS], bool *has_all, Error *error)
{
    Row row;
    do
        if (!text_next_row(text, &row, error))
            return false;
    while (row.count > 0 && row.count < COLUMNS);
    unsigned found = 0;
    for (int i = 0; i < row.count; i++) {
        int column = words_index(row.fields[i], "frame|fx|fy|cx|cy");
        if (column >= 0) {
            columns[column] = i;
            found |= 1U << column;
        }
    }
    *has_all = found == (1U << COLUMNS) - 1;
    return true;
}

/* The frames are in the order of their numbers. */
static FrameInfo *frame_numbered(const Recording *recording, double number)
{
    size_t low = 0;
    for (size_t span = recording->count; span > 0; span /= 2)
        while (low + span < recording->count &&
               recording_number_of(recording, &recording->frames[low + span]) <= number)
            low += span;
    return recording_number_of(recording, &recording->frames[low]) == number
               ? &recording->frames[low]
               : NULL;
}

static bool read_row(Recording *recording, const Text *text, const Row *row,
                     const int columns[COLUMNS], Error *error)
{
    double v[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) {
        if (columns[i] >= row->count)
            return fail(error, "%s: line %d: %d values; expected one under each title up to cy",
                        text->label, text->line, row->count);
        if (!row_numbers(text, row, columns[i], 1, &v[i], error))
            return false;
    }
    FrameInfo *frame = frame_numbered(recording, v[FRAME]);
    Camera camera = {.fx = v[FX], .fy = v[FY], .cx = v[CX], .cy = v[CY]};
    camera_assume_size(&camera, IPHONE_WIDTH, IPHONE_HEIGHT);
    return !frame || app_set_camera(frame, &camera, text->label, error) ||
           recording_fail_frame(recording, frame, error);
}

static bool read_rows(Recording *recording, Text *text, const int columns[COLUMNS], Error *error)
{
    for (Row row = {.count = 1}; row.count > 0;)
        if (!text_next_row(text, &row, error) ||
            (row.count > 0 && !read_row(recording, text, &row, columns, error)))
            return false;
    FOR_EACH_FRAME (frame, recording) {
        if (frame->camera.stated_in)
            continue;
        error_set(error, ERROR_INPUT, "%s: %s has no line for it; give --camera camera_matrix.csv",
                  frame->depth.name, text->label);
        if (!recording_fail_frame(recording, frame, error))
            return false;
    }
    return true;
}

static bool read_cameras(Recording *recording, bool *is_found, Notes *notes, Error *error)
{
    (void)notes;
    const char *path = entries_find(&recording->app_folder->entries, ODOMETRY)->path;
    *is_found = may_have_intrinsics(recording->app_folder);
    if (!*is_found)
        return true;
    Text text;
    int columns[COLUMNS] = {0};
    bool ok = text_load(&text, path, APP_FILE_SIZE_MAX, error) &&
              recording_note_file(recording, "", path, error) &&
              recording_read_names(recording, error) &&
              read_titles(&text, columns, is_found, error);
    if (ok && *is_found)
        ok = read_rows(recording, &text, columns, error);
    text_free(&text);
    return ok;
}

/* The app has turned ARKit's camera axes into ours. */
static bool find_poses(Poses *poses, Recording *recording, Notes *notes, Error *error)
{
    bool ok = poses_find_in_folders(poses, recording, notes, error);
    poses->is_from_phone = poses->source && words_match(path_name(poses->source), ODOMETRY);
    poses->world_up = poses->is_from_phone ? UP_IS_Y : UP_UNKNOWN;
    return ok;
}

const App stray_app = {.name = "Stray Scanner",
                       .recognises = recognises,
                       .read_cameras = read_cameras,
                       .find_poses = find_poses,
                       .name_confidence = app_name_confidence_in_folder,
                       .color_is_optional = true,
                       .numbers_video_frames = true};
