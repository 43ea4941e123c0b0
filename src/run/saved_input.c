#include "run/saved_input.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/vector.h"
#include "cloud/ply_read.h"
#include "image/saved_texture.h"
#include "view/shading.h"

/* In metres. No depth camera measures what is nearer. */
#define NEAREST_DEPTH 0.1
/* In radians: how far the up that is found again may differ from that of a levelled view. */
#define LEVEL_TILT_MAX 0.05

/* Under --texture=0 an image gives only the points' colours, and may be missing. */
static bool read_texture(SavedInput *input, SavedCloud *saved, const char *path,
                         const Settings *settings, Notes *notes, Error *error)
{
    bool is_wanted = !settings->output.declines_texture, is_whole = true;
    for (size_t i = 0; i < saved->images.count; i++) {
        Path image;
        if (!saved_texture_path(path, saved->images.strings[i], &image, error) ||
            !pool_format(&input->images, error, "%s", image.text))
            return false;
        is_whole &= path_is_file(image.text);
    }
    if (!is_whole && !is_wanted)
        notes_add(notes, NOTE_INFO, "%s: its texture is not there, and gives no colour", path);
    else if (!saved_texture_load(saved, path, error))
        return false;
    if (!is_wanted)
        saved->cloud.texture = (Texture){0};
    input->had_texture |= is_wanted && saved->images.count && saved->cloud.face_count;
    return true;
}

static bool read_file(SavedInput *input, SavedCloud *saved, const char *path,
                      const Settings *settings, Notes *notes, Error *error)
{
    Bytes content = {0};
    bool ok = file_read(path, SIZE_MAX / 2, &content, error) &&
              ply_read(&content, file_label(path), saved, notes, error);
    bytes_free(&content);
    if (ok && *saved->left_out &&
        (saved == &input->saved || strcmp(saved->left_out, input->saved.left_out) != 0))
        notes_add(notes, NOTE_INFO, "%s: left out: %s", file_label(path), saved->left_out);
    return ok && notes_settle(notes, settings->source.stated, error) &&
           read_texture(input, saved, path, settings, notes, error);
}

static uint64_t hash_shard(long shard, long count)
{
    return count > 1 ? hash_bytes((uint64_t)count, &shard, sizeof shard) : 0;
}

/* Only a merge states its number of frames. */
static size_t frames_in(const Provenance *provenance)
{
    return provenance->frames ? provenance->frames
                              : provenance->is_known && !provenance->lacks_view;
}

/* Shards are whole together only if each of them is there once. */
static bool read_all(SavedInput *input, char *const *paths, size_t count, const Settings *settings,
                     Notes *notes, Error *error)
{
    Provenance *all = &input->saved.provenance;
    bool ok = read_file(input, &input->saved, *paths, settings, notes, error);
    uint64_t shards = hash_shard(all->shard, all->shard_count);
    for (size_t i = 1; ok && i < count; i++) {
        SavedCloud more = {0};
        ok = read_file(input, &more, paths[i], settings, notes, error) &&
             saved_append(&input->saved, &more, error);
        all->is_partial |= more.provenance.is_partial;
        all->frames = frames_in(all) + frames_in(&more.provenance);
        all->is_derived = false; /* together they may show more */
        shards += hash_shard(more.provenance.shard, more.provenance.shard_count);
        saved_free(&more);
    }
    if (count == 1)
        return ok;
    for (long shard = 0; all->shard_count == (long)count && shard < all->shard_count; shard++)
        shards -= hash_shard(shard, all->shard_count);
    all->is_partial |= shards != 0;
    all->shard = all->shard_count = 0;
    return ok;
}

/* The transform is between true coordinates. The points get the origin that then suits them. */
static void move(SavedCloud *saved, const Transform *new_from_old, bool wants_no_origin)
{
    const Cloud *cloud = &saved->cloud;
    double *origin = saved->provenance.origin, start[3];
    size_t first = 0;
    while (first < cloud->point_count && isnan(float_at(cloud_position(cloud, first), 0)))
        first++;
    Point point = first < cloud->point_count ? cloud_point(cloud, first) : (Point){0};
    const double position[] = {point.position[0], point.position[1], point.position[2]};
    Transform shifted = *new_from_old;
    for (int k = 0; k < 3; k++) {
        shifted.m[k][3] += vector_dot(shifted.m[k], origin);
        start[k] = wants_no_origin ? 0 : vector_dot(shifted.m[k], position) + shifted.m[k][3];
    }
    provenance_choose_origin(start, origin);
    for (int k = 0; k < 3; k++)
        shifted.m[k][3] -= origin[k];
    saved_move(saved, &shifted);
}

/* The recorded view counts as the only camera. */
static void recall_camera(Provenance *provenance, const double known_up[3])
{
    provenance->viewpoints = (Viewpoints){0};
    viewpoints_add(&provenance->viewpoints, &provenance->upright_from_output, known_up);
}

static bool stand_on_floor(SavedInput *input, const char *label, bool wants_no_origin, Error *error)
{
    Provenance *provenance = &input->saved.provenance;
    if (input->level.doubt)
        return fail(error, "%s: %s; leave out --axes floor, and level it with --transform", label,
                    input->level.doubt);
    Transform floor_from_world = input->level.floor_from_cloud;
    floor_from_world.m[2][3] -= vector_dot(floor_from_world.m[2], provenance->origin);
    move(&input->saved, &floor_from_world, wants_no_origin);
    input->level.floor_from_cloud = transform_identity();
    recall_camera(provenance, (double[]){0, 0, 1});
    provenance->upright_from_output = viewpoints_level_from_output(&provenance->viewpoints);
    return true;
}

/* A cloud that another program made from RGB-D frames is usually in its camera's axes. */
static bool lies_before_camera(const Cloud *cloud)
{
    Bounds box = saved_bounds(cloud);
    return box.least[2] > NEAREST_DEPTH && box.least[0] * box.most[0] < 0 &&
           box.least[1] * box.most[1] < 0;
}

/*
 * The surface decides which way is up, before a crop can take the floor away. The recorded view
 * stays if the surface does not tell; for a lone frame, which is shown as its camera saw it; and
 * for a derived file, whose source showed more.
 */
static bool stand_upright(SavedInput *input, bool needs_floor, Error *error)
{
    const Cloud *cloud = &input->saved.cloud;
    Provenance *provenance = &input->saved.provenance;
    if (!provenance->lacks_view)
        recall_camera(provenance, (double[3]){0});
    Provenance found = *provenance;
    if (!level_stand_upright(cloud, &found, &input->level, error))
        return false;
    if (provenance->lacks_view && !input->level.has_up && lies_before_camera(cloud)) {
        found.upright_from_output = transform_scaling(1, -1, -1);
        recall_camera(&found, (double[3]){0});
    }
    bool keeps_view = provenance->is_known && (provenance->frames <= 1 || provenance->is_derived);
    /* A fused mesh's view is level too. */
    bool is_level = provenance->is_derived || (provenance->frames && cloud->face_count);
    if (needs_floor || provenance->lacks_view || (input->level.has_up && !keeps_view))
        *provenance = found;
    else if (is_level)
        recall_camera(provenance, provenance->upright_from_output.m[1]);
    return true;
}

/* A view that was levelled has lost its cameras' tilt, and a preview would see the floor edge-on.
 */
static void look_down(Viewpoints *viewpoints)
{
    Transform level = viewpoints_level_from_output(viewpoints);
    if (fabs(vector_dot(level.m[1], viewpoints->back)) < LEVEL_TILT_MAX)
        for (int k = 0; k < 3; k++)
            viewpoints->back[k] = cos(USUAL_TILT) * level.m[2][k] + sin(USUAL_TILT) * level.m[1][k];
}

static bool place(SavedInput *input, const char *label, const PlaceChoices *choices, Notes *notes,
                  Error *error)
{
    SavedCloud *saved = &input->saved;
    bool moves = choices->has_transform || choices->axes != AXES_CAMERA;
    bool wants_no_origin = choices->keeps_origin && !saved->states_origin;
    bool needs_floor = choices->axes == AXES_FLOOR;
    Transform output_from_world = place_output_from_world(choices);
    if (moves || wants_no_origin)
        move(saved, &output_from_world, wants_no_origin);
    if ((moves && !saved_tidy(saved, error)) || !stand_upright(input, needs_floor, error) ||
        (needs_floor && !stand_on_floor(input, label, wants_no_origin, error)))
        return false;
    if (vector_length(saved->provenance.viewpoints.known_up) > 0)
        look_down(&saved->provenance.viewpoints);
    if (moves || !saved->states_origin)
        provenance_note_origin(&saved->provenance, notes);
    return true;
}

static bool crop(SavedCloud *saved, const char *label, const Settings *settings, Error *error)
{
    const OutputChoices *output = &settings->output;
    Cloud *cloud = &saved->cloud;
    bool keeps_grid = settings->processing.organized, had_points = cloud->point_count > 0;
    if (keeps_grid && (!cloud->grid_width || cloud->face_count))
        return fail(error, "%s: it has no pixel grid; leave out --organized", label);
    if (output->voxel > 0 || output->sample) {
        bool wants_normals = output->style.normals || output_is_shown(output);
        if (wants_normals && cloud->face_count && !shading_complete_normals(saved, error))
            return false;
        cloud->face_count = 0;
        cloud->texture = (Texture){0};
    }
    Bounds box = output->has_crop ? saved_bounds(cloud) : (Bounds){0};
    bool had_faces = cloud->face_count > 0;
    if (!saved_crop(saved, output->has_crop ? &output->crop : NULL, keeps_grid, error))
        return false;
    return !output->has_crop || !had_points ||
           (had_faces ? cloud->face_count > 0 : cloud->point_count > saved->missing_count) ||
           fail(error, "%s: no %s within --crop; it spans %.3f,%.3f,%.3f,%.3f,%.3f,%.3f, in metres",
                label, had_faces ? "face lies wholly" : "point lies", box.least[0], box.most[0],
                box.least[1], box.most[1], box.least[2], box.most[2]);
}

bool saved_input_read(SavedInput *input, char *const *paths, size_t count, const Settings *settings,
                      Notes *notes, Error *error)
{
    const char *label = file_label(*paths);
    return read_all(input, paths, count, settings, notes, error) &&
           place(input, label, &settings->place, notes, error) &&
           crop(&input->saved, label, settings, error);
}

void saved_input_free(SavedInput *input)
{
    saved_free(&input->saved);
    pool_free(&input->images);
}
