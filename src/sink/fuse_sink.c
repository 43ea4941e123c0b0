/* --fuse: integrates all frames into one TSDF volume, and writes its surface as one mesh. */

#include <stdlib.h>

#include "mesh/steps.h"
#include "scene/surface.h"
#include "sink/write.h"
#include "texture/texture.h"

typedef struct {
    DepthMap map;
    double sharpness; /* of its photo; 0 if it gives none */
} Slot;

typedef struct {
    Tsdf volume;
    Album album;
    Slot slots[];
} State;

static bool accepts(const OutputChoices *choices)
{
    return choices->fusion.is_on;
}

static void open_fusion(Sink *sink)
{
    State *state = sink->state;
    state->volume = tsdf_make(sink->choices->voxel);
    /* --min-views takes the place of the test for surface that other frames saw through. */
    state->volume.records_free_space = !sink->choices->fusion.min_views;
    if (sink->choices->has_crop)
        tsdf_bound(&state->volume, &sink->choices->crop);
}

static bool fetch(Sink *sink, Frame *frame, Error *error)
{
    State *state = sink->state;
    DepthMap *map = &state->slots[frame->slot].map;
    bool has_photo = frame->may_be_photo && frame->info.color.name && frame->sample.count > 0;
    state->slots[frame->slot].sharpness = has_photo ? photo_sharpness(&frame->color) : 0;
    double voxel_size = sink->choices->voxel;
    if (!depth_map_fill(map, frame_depth(frame), voxel_size, frame->sequence, &frame->counts,
                        error) ||
        !depth_range_check(&frame->sample, map->range, voxel_size, error))
        return false;

    return depth_map_place(map, &frame->output_from_camera, error);
}

static bool offer_photo(Album *album, const Frame *frame, double sharpness, Error *error)
{
    Photo photo = {.color = frame->color,
                   .depth = frame->depth,
                   .mask = frame->info.mask.name ? frame->mask : (Image){0},
                   .rgbd = frame->rgbd,
                   .world_from_camera = frame->output_from_camera,
                   .distance = depth_sample_quantile(&frame->sample, 0.5),
                   .sharpness = sharpness};
    return album_offer(album, &photo, &frame->device, error);
}

static bool add(Sink *sink, Frame *frame, Error *error)
{
    State *state = sink->state;
    Slot *slot = &state->slots[frame->slot];
    bool ok = tsdf_integrate(&state->volume, &slot->map, error) &&
              (slot->sharpness == 0 || offer_photo(&state->album, frame, slot->sharpness, error));
    if (state->volume.full_at)
        notes_add(&frame->notes, NOTE_WARNING_ONCE,
                  "the device is full; the other frames are only measured, to find a --voxel that "
                  "fits");
    frame_end_step(frame, "fuse");
    return ok;
}

static bool fail_no_surface(const OutputChoices *choices, const DroppedFaces *dropped, Error *error)
{
    if (dropped->in_specks)
        return fail(error, "no piece of the surface has %d triangles; lower --min-triangles",
                    choices->fusion.min_triangles);
    if (dropped->seldom_seen)
        return fail(error, "no surface was seen by %d frames; lower --min-views",
                    choices->fusion.min_views);
    return fail(
        error,
        "the frames give no surface%s at --voxel %g; %scheck the depth scale and the poses, "
        "or choose a --voxel above the depth's noise and below the scene's size",
        choices->has_crop ? " within --crop" : "", choices->voxel,
        choices->has_crop ? "move the box (-v without it shows where the scene is), " : "");
}

static bool make_mesh(Sink *sink, DeviceQueue *queue, bool has_color, Mesh *mesh, Error *error)
{
    State *state = sink->state;
    const OutputChoices *choices = sink->choices;
    bool has_photos = state->album.count > 0;
    if (choices->fusion.texture_side && !has_photos && !choices->fusion.is_for_showing)
        return fail(error, "no frame has colour to paint; give --color, or leave out --texture");
    FusedColors colors = {0};
    MeshSettings settings = {
        .crop = choices->has_crop ? &choices->crop : NULL,
        .min_views = choices->fusion.min_views,
        .min_faces = choices->fusion.min_triangles,
        .max_faces = (size_t)choices->max_faces,
        .max_error = choices->fusion.is_for_showing ? (float)choices->voxel / 2 : 0,
        .threads = sink->slots,
        .wants_normals = choices->path_style.normals || output_is_shown(choices) || has_photos};
    bool ok = surface_extract(mesh, &state->volume, queue, has_color, choices->uncolored, error);
    tsdf_free(&state->volume); /* the photos need its room */
    ok = ok &&
         (!has_photos ||
          fused_colors_gather(&colors, mesh, choices->voxel, choices->uncolored, error)) &&
         mesh_run_steps(mesh, &settings, error) &&
         (mesh->face_count > 0 || fail_no_surface(choices, &mesh->dropped, error)) &&
         (!has_photos ||
          texture_paint(mesh, &state->album, &colors, choices->fusion.texture_side, queue, error));
    free(colors.cells);
    return ok;
}

static void free_depth_maps(Sink *sink)
{
    State *state = sink->state;
    for (int i = 0; i < sink->slots; i++)
        depth_map_free(&state->slots[i].map);
}

static bool finish(Sink *sink, Totals *totals, DeviceQueue *queue, Error *error)
{
    Mesh mesh = {0};
    free_depth_maps(sink);
    bool ok = make_mesh(sink, queue, totals->has_color, &mesh, error);
    totals->dropped = mesh.dropped;
    if (ok)
        ok = sink_write_mesh(sink, &mesh, totals, queue, error);
    else if (sink->choices->path)
        error_prefix(error, "%s: ", sink->outputs.file.file.label);
    mesh_free(&mesh);
    return ok;
}

static void close_fusion(Sink *sink)
{
    State *state = sink->state;
    free_depth_maps(sink);
    tsdf_free(&state->volume);
    album_free(&state->album);
}

const SinkKind fuse_sink = {.accepts = accepts,
                            .state_size = sizeof(State),
                            .slot_size = sizeof(Slot),
                            .adds_in_order = true,
                            .open = open_fusion,
                            .fetch = fetch,
                            .add = add,
                            .finish = finish,
                            .close = close_fusion};
