#include "frame/place.h"

#include "base/vector.h"
#include "frame/params.h"
#include "level/level.h"

/* A phone saves its images as the sensor lies, however it is held: roll them by quarter turns. */
static void turn_upright(Transform *upright, const double up[3])
{
    static const Transform quarter = {{{0, -1, 0, 0}, {1, 0, 0, 0}, {0, 0, 1, 0}}};
    for (int turns = 0;
         turns < 3 && vector_dot(upright->m[1], up) < fabs(vector_dot(upright->m[0], up)); turns++)
        *upright = transform_compose(&quarter, upright);
}

Transform place_output_from_world(const PlaceChoices *choices)
{
    Transform turn = choices->has_floor ? choices->floor : axes_from_camera(choices->axes);
    return choices->has_transform ? transform_compose(&turn, &choices->transform) : turn;
}

bool place_level(PlaceChoices *choices, const Patches *patches, const Provenance *seen,
                 const char *name, Notes *notes, Error *error)
{
    Level level;
    if (!level_of_patches(patches, &seen->viewpoints, &level, error))
        return false;
    if (choices->axes != AXES_FLOOR) {
        if (vector_length(seen->viewpoints.known_up) == 0)
            level_up(&level, &seen->viewpoints, choices->up);
        return true;
    }
    if (level.doubt)
        return fail(error,
                    "%s: %s; use frames that show more of the floor, or give --transform in place "
                    "of --axes floor",
                    name, level.doubt);
    choices->has_floor = true;
    choices->floor = level.floor_from_cloud;
    choices->floor.m[2][3] -= vector_dot(choices->floor.m[2], seen->origin);
    choices->up[2] = 1;
    Transform t = place_output_from_world(choices);
    notes_add(notes, NOTE_DETAIL,
              "%s: --axes floor equals --transform %.9f,%.9f,%.9f,%.9f,%.9f,%.9f,%.9f,%.9f,%.9f,"
              "%.6f,%.6f,%.6f",
              name, t.m[0][0], t.m[0][1], t.m[0][2], t.m[1][0], t.m[1][1], t.m[1][2], t.m[2][0],
              t.m[2][1], t.m[2][2], t.m[0][3], t.m[1][3], t.m[2][3]);
    return true;
}

/* A map's coordinates, such as UTM's, are given in whole kilometres from the recording's start. */
static void move_origin(Frame *frame, const Transform *output_from_world)
{
    float start[3];
    double *origin = frame->provenance.origin;
    transform_apply(output_from_world, frame->info.landmark, 1, start);
    provenance_choose_origin((double[]){start[0], start[1], start[2]}, origin);
    for (int axis = 0; axis < 3; axis++)
        frame->output_from_camera.m[axis][3] -= origin[axis];
    provenance_note_origin(&frame->provenance, &frame->notes);
}

void frame_place(Frame *frame, const PlaceChoices *choices)
{
    Transform output_from_world = place_output_from_world(choices);
    frame->output_from_camera =
        transform_compose(&output_from_world, &frame->info.world_from_camera);
    if (!choices->keeps_origin)
        move_origin(frame, &output_from_world);
    frame->provenance.upright_from_output =
        provenance_upright(&frame->output_from_camera, frame->rgbd.depth.fy < 0);
    double up[3] = {0};
    WorldUp world_up = frame->info.world_up;
    for (int i = 0; i < 3 && world_up; i++)
        up[i] = output_from_world.m[i][world_up == UP_IS_Y ? 1 : 2];
    if (world_up)
        turn_upright(&frame->provenance.upright_from_output, up);
    bool has_found_up = vector_length(choices->up) > 0;
    viewpoints_add(&frame->provenance.viewpoints, &frame->provenance.upright_from_output,
                   has_found_up ? choices->up : up);
    if (has_found_up)
        frame->provenance.upright_from_output =
            viewpoints_level_from_output(&frame->provenance.viewpoints);
    if (transform_distance(&frame->output_from_camera) > 2 * FAR_FROM_ORIGIN)
        notes_doubt(&frame->notes, 0,
                    "%s: its pose lies over 32 km from the cloud's origin, where floats round by "
                    "over a millimetre; split the poses into shorter trips",
                    frame->info.depth.name);
}

void frame_crop(Frame *frame, const Bounds *box)
{
    const DeviceFrame *device = &frame->device;
    PlacementParams placement = placement_params(&frame->rgbd, &frame->output_from_camera);
    cl_float3 least = {{box->least[0], box->least[1], box->least[2]}};
    cl_float3 most = {{box->most[0], box->most[1], box->most[2]}};
    ProgramSpec program = {.files = {"frame/crop"}};
    program_add_options(&program, "-DHAS_RAYS=%d", device->rays != NULL);
    launch_in_lanes(device, &program, "cropPoints",
                    ARGS(BUFFER(device->depth), BUFFER(device->rays), BUFFER(device->statuses),
                         ARG(device->params), ARG(placement), ARG(least), ARG(most)));
}
