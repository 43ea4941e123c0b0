/* 3D Scanner App's "All Data": depth_N.png and frame_N.json, and for some frames frame_N.jpg. */
#include <string.h>

#include "discover/app.h"

static bool is_frame_file(const Entry *entry, const char *start, const char *suffixes)
{
    return starts_with(path_name(entry->path), start) && entry->number_count == 1 &&
           words_match_suffix(entry->path, suffixes);
}

static bool recognises(const SearchFolder *folder, Node *document)
{
    int tries = 0;
    FOR_EACH_ENTRY (entry, &folder->entries)
        if (!document->value && is_frame_file(entry, "frame_", "json") && tries++ < APP_FILES_TRIED)
            *document = app_load_if_has(entry, "cameraPoseARFrame");
    return document->value != NULL;
}

/* Frames are picked by name, because the mesh's texture and other pictures lie among them. */
static bool add_frames(Gathering *gathering, Notes *notes, Error *error)
{
    Recording *recording = gathering->recording;
    bool ok = true;
    FOR_EACH_ENTRY (entry, &recording->app_folder->entries) {
        if (is_frame_file(entry, "depth_", "png"))
            ok = ok && entries_add(&recording->depths, *entry, error);
        else if (is_frame_file(entry, "frame_", "jpg|jpeg|png"))
            ok = ok && entries_add(&gathering->colors, *entry, error);
    }
    if (recording->depths.count == 0)
        gathering->colors.count = 0;
    return ok && (recording->depths.count == 0 || gather_pair(gathering, notes, error));
}

typedef struct {
    const Recording *recording;
    int width, height; /* of the colour images, once they are needed */
    const char *name;  /* of all the cameras, in messages */
} Common;

/* Looks for a photo beside each JSON file, because a frame that is named alone may have none. */
static void find_photo_size(Common *common)
{
    static const char *const suffixes[] = {"jpg", "jpeg", "png"};
    Path photo;
    FOR_EACH_ENTRY (entry, &common->recording->app_folder->entries)
        for (size_t i = 0; i < COUNT_OF(suffixes) && !common->width; i++)
            if (is_frame_file(entry, "frame_", "json") &&
                path_format(&photo, &(Error){0}, "%s.%s", path_stem(entry->path).text, suffixes[i]))
                image_probe_size(photo.text, &common->width, &common->height);
}

static bool read_camera(FrameInfo *frame, Node root, void *context, Error *error)
{
    Common *common = context;
    Camera camera = {0};
    double matrix[9];
    if (!node_matrix(node_member(root, "intrinsics"), matrix, 9, error))
        return false;
    const char *problem = camera_from_matrix(matrix, &camera);
    if (problem)
        return fail(error, "%s: key 'intrinsics': %s", root.label, problem);
    /* The numbers are for the colour images' size, unless those have been shrunk since. */
    camera_assume_size(&camera, IPHONE_WIDTH, IPHONE_HEIGHT);
    if (!camera.width && !common->width)
        find_photo_size(common);
    if (common->width)
        camera_assume_size(&camera, common->width, common->height);
    if (!app_set_camera(frame, &camera, root.label, error))
        return false;
    frame->camera.stated_in = common->name;
    return true;
}

static bool read_cameras(Recording *recording, bool *is_found, Notes *notes, Error *error)
{
    (void)is_found, (void)notes;
    const char *folder = recording->app_folder->path;
    Common common = {.recording = recording,
                     .name = pool_format(&recording->strings, error, "%s/frame_N.json", folder)};
    return common.name &&
           app_read_frame_files(recording, folder, true, read_camera, &common, error);
}

static bool read_pose(FrameInfo *frame, Node root, void *context, Error *error)
{
    (void)context;
    double matrix[16];
    return node_matrix(node_member(root, "cameraPoseARFrame"), matrix, 16, error) &&
           app_set_pose_matrix(frame, matrix, root.label, error);
}

static bool find_poses(Poses *poses, Recording *recording, Notes *notes, Error *error)
{
    const char *folder = recording->app_folder->path;
    poses->is_from_phone = true;
    app_use_opengl_poses(poses, recording, folder, UP_IS_Y, notes);
    return app_read_frame_files(recording, folder, false, read_pose, NULL, error);
}

static bool name_confidence(const Recording *recording, const char *depth, Path *path, Error *error)
{
    return path_format(path, error, "%s/conf%s", recording->app_folder->path,
                       depth + strcspn(depth, "_"));
}

const App scanner_app = {.name = "3D Scanner App",
                         .recognises = recognises,
                         .add_frames = add_frames,
                         .read_cameras = read_cameras,
                         .find_poses = find_poses,
                         .name_confidence = name_confidence,
                         .color_is_optional = true,
                         .if_no_depth = "export \"All Data\" from a LiDAR scan"};
