/* --fuse: all frames into one volume, and its surface as one mesh. */
#include <stdlib.h>

#include "cloud/mesh.h"
#include "scene/surface.h"
#include "sink/cloud_outputs.h"

/*
 * The defaults. A long recording sees each true surface many times, and a short one perhaps once.
 * Pieces of less than about 10 x 10 voxels are specks, unless the whole scene is little larger.
 */
enum { FRAMES_PER_VIEW = 50, MIN_VIEWS_MOST = 3, MIN_TRIANGLES = 200 };
#define SHARE_OF_LARGEST 0.05

typedef struct {
    Readings *slots;
    Volume own, *volume; /* the tracker's serves, if there is one */
    CloudOutputs outputs;
} State;

static bool accepts(const OutputChoices *choices)
{
    return choices->fusion.is_on;
}

static bool open_fusion(Sink *sink, Error *error)
{
    State *state = sink->state;
    state->own = volume_make(sink->choices->voxel);
    /* A tracker needs all that it sees, so there only the mesh is cut. */
    if (sink->choices->has_crop)
        volume_bound(&state->own, &sink->choices->crop);
    state->volume = sink->tracked ? sink->tracked : &state->own;
    if (!(state->slots = calloc((size_t)sink->slots, sizeof *state->slots)))
        return fail_memory(error);
    return cloud_outputs_open(&state->outputs, sink, sink->choices->path,
                              &sink->choices->path_style, error);
}

static bool fetch(Sink *sink, Frame *frame, Error *error)
{
    State *state = sink->state;
    Readings *readings = &state->slots[frame->slot];
    double voxel_size = sink->choices->voxel;
    if (!sink->tracked && !(readings_take(readings, frame, voxel_size, error) &&
                            readings_place(readings, &frame->to_output, error)))
        return false;
    float reach = readings_cut_at(frame, voxel_size);
    if (reach > 0)
        notes_add(
            &frame->notes, NOTE_WARNING_ONCE,
            "depth beyond %.3g m is left out, as its pixels lie too far apart for --voxel %g; "
            "raise that, or give --max-depth",
            reach, voxel_size);
    return true;
}

static bool add(Sink *sink, Frame *frame, Error *error)
{
    State *state = sink->state;
    if (sink->tracked)
        return true;
    bool ok = volume_add(state->volume, &state->slots[frame->slot], error);
    if (state->volume->full_at)
        notes_add(&frame->notes, NOTE_WARNING_ONCE,
                  "the device is full; the other frames are only measured, to find a --voxel that "
                  "fits");
    frame_end_step(frame, "fuse");
    return ok;
}

static unsigned min_views_for(const FusionChoices *choices, size_t frames)
{
    size_t views = 1 + frames / FRAMES_PER_VIEW;
    return choices->min_views ? (unsigned)choices->min_views
                              : (unsigned)(views < MIN_VIEWS_MOST ? views : MIN_VIEWS_MOST);
}

static bool make_mesh(Sink *sink, DeviceQueue *queue, RecordLayout layout, Mesh *mesh, Error *error)
{
    Volume *volume = ((State *)sink->state)->volume;
    const FusionChoices *choices = &sink->choices->fusion;
    unsigned min_views = min_views_for(choices, volume->frames);
    bool is_given = choices->min_triangles >= 0;
    bool has_crop = sink->choices->has_crop;
    Surface surface = {0};
    Bytes cropped = {0};
    bool ok = surface_extract(&surface, volume, queue, min_views, choices->uncolored, error);
    volume_free(volume); /* the mesh and the preview may need the room */
    ok = ok && (!has_crop || mesh_crop(&surface.mesh, &sink->choices->crop, &cropped, error)) &&
         mesh_keep_pieces(mesh, &surface.mesh, is_given ? choices->min_triangles : MIN_TRIANGLES,
                          is_given ? INFINITY : SHARE_OF_LARGEST, layout, error);
    if (ok && mesh->cloud.face_count == 0)
        ok =
            surface.mesh.face_count
                ? fail(error, "no piece of the surface has %d triangles; lower --min-triangles",
                       choices->min_triangles)
                : fail(error,
                       "the frames give no surface%s at --voxel %g and --min-views %u; %scheck the "
                       "depth scale and the poses, %sor choose a --voxel above the depth's noise "
                       "and below the scene's size",
                       has_crop ? " within --crop" : "", volume->voxel_size, min_views,
                       has_crop ? "move the box (-v without it shows where the scene is), " : "",
                       min_views > 1 ? "lower --min-views, " : "");
    bytes_free(&cropped);
    surface_free(&surface);
    return ok;
}

static void free_readings(Sink *sink)
{
    State *state = sink->state;
    for (int i = 0; state->slots && i < sink->slots; i++)
        readings_free(&state->slots[i]);
}

static bool finish(Sink *sink, Totals *totals, DeviceQueue *queue, Error *error)
{
    State *state = sink->state;
    const CloudStyle *style = &sink->choices->path_style;
    Mesh mesh = {0};
    free_readings(sink);
    bool ok = make_mesh(sink, queue, sink_layout(sink, style, totals->has_color), &mesh, error);
    if (!ok && sink->choices->path)
        error_prefix(error, "%s: ", state->outputs.file.file.label);
    totals->provenance.upright = viewpoints_level(&totals->provenance.viewpoints);
    totals->faces = style->mesh ? mesh.cloud.face_count : 0;
    ok = ok && cloud_outputs_finish(&state->outputs, sink, &mesh.cloud, totals, queue, error);
    mesh_free(&mesh);
    return ok;
}

static void close_fusion(Sink *sink)
{
    State *state = sink->state;
    free_readings(sink);
    free(state->slots);
    volume_free(&state->own);
    cloud_outputs_close(&state->outputs);
}

const SinkKind fuse_sink = {.accepts = accepts,
                            .state_size = sizeof(State),
                            .adds_in_order = true,
                            .open = open_fusion,
                            .fetch = fetch,
                            .add = add,
                            .finish = finish,
                            .close = close_fusion};
