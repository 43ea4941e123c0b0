/* Polycam's raw data: keyframes/ holds depth/, images/ and a JSON a frame in cameras/. */
#include <stdio.h>

#include "discover/app.h"
#include "match/overview.h"

/* `cameras` may be NULL. */
static bool holds_cameras(const Entry *cameras)
{
    StringPool strings = {0};
    Entries files = {0};
    Node first = {0};
    if (cameras && entries_read_overview(&files, cameras->path, &strings, &(Error){0}))
        for (size_t i = 0; i < files.count && i < APP_FILES_TRIED && !first.value; i++)
            first = app_load_if_has(&files.items[i], "t_00");
    bool is_found = first.value != NULL;
    json_decref(first.value);
    entries_free(&files);
    pool_free(&strings);
    return is_found;
}

static bool recognises(const SearchFolder *folder, Node *document)
{
    (void)document;
    return holds_cameras(entries_find(&folder->entries, "cameras"));
}

/* The numbers are for the colour image's size. `folder` is what messages call all the cameras. */
static bool read_camera(FrameInfo *frame, Node root, void *folder, Error *error)
{
    Camera camera = {0};
    if (!app_read_size(node_member(root, "width"), node_member(root, "height"), &camera, error) ||
        !node_number(node_member(root, "fx"), &camera.fx, error) ||
        !node_number(node_member(root, "fy"), &camera.fy, error) ||
        !node_number(node_member(root, "cx"), &camera.cx, error) ||
        !node_number(node_member(root, "cy"), &camera.cy, error) ||
        !app_set_camera(frame, &camera, root.label, error))
        return false;
    frame->camera.stated_in = ((const Entry *)folder)->path;
    return true;
}

static bool read_cameras(Recording *recording, bool *is_found, Notes *notes, Error *error)
{
    (void)is_found, (void)notes;
    Entry folder = *entries_find(&recording->app_folder->entries, "cameras");
    return app_read_frame_files(recording, folder.path, true, read_camera, &folder, error);
}

static bool read_pose(FrameInfo *frame, Node root, void *context, Error *error)
{
    (void)context;
    Transform pose;
    for (int i = 0; i < 12; i++) {
        char key[16];
        snprintf(key, sizeof key, "t_%d%d", i / 4, i % 4);
        if (!node_number(node_member(root, key), &pose.m[i / 4][i % 4], error))
            return false;
    }
    return app_set_pose(frame, &pose, root.label, error);
}

/* The corrected poses have their drift taken out. Large scans lack them. */
static bool find_poses(Poses *poses, Recording *recording, Notes *notes, Error *error)
{
    const Entries *entries = &recording->app_folder->entries;
    const Entry *corrected = entries_find(entries, "corrected_cameras");
    const char *folder =
        (holds_cameras(corrected) ? corrected : entries_find(entries, "cameras"))->path;
    poses->is_from_phone = true;
    app_use_opengl_poses(poses, recording, folder, UP_IS_Y, notes);
    return app_read_frame_files(recording, folder, false, read_pose, NULL, error);
}

const App polycam_app = {.name = "Polycam",
                         .recognises = recognises,
                         .read_cameras = read_cameras,
                         .find_poses = find_poses,
                         .name_confidence = app_name_confidence_in_folder,
                         .color_is_optional = true,
                         .if_no_depth = "export the raw data of a LiDAR scan, not a photo scan"};
