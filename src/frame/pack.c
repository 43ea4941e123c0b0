#include "frame/pack.h"

#include "frame/params.h"

/*
 * llvmpipe ends a work-item's loops after 65535 rounds. For a mesh, one work-item walks about
 * twenty edges of `stride` pixels each.
 */
enum { LLVMPIPE_MESH_STRIDE_MAX = 1024 };

/* How many pixels of a side --stride leaves. */
static size_t strided(const DeviceFrame *frame, int side)
{
    return (size_t)((side + frame->params.stride - 1) / frame->params.stride);
}

static void set_arguments(PackInput *input, const KernelArg *arguments)
{
    for (size_t i = 0; arguments[i].size; i++)
        input->arguments[i] = arguments[i];
}

static void read_staged(PackInput *input, const DeviceFrame *frame,
                        const PlacementParams *placement, const DeviceBuffer *vertex_numbers)
{
    program_add_file(&input->program, "pack/input_staged");
    set_arguments(input,
                  ARGS(BUFFER(frame->depth), BUFFER(frame->statuses), BUFFER(frame->geometry),
                       BUFFER(frame->rgba), BUFFER(frame->normals), BUFFER(frame->labels),
                       BUFFER(vertex_numbers), ARG(frame->params), ARG(*placement)));
}

static void read_direct(PackInput *input, const DeviceFrame *frame, bool has_color,
                        const PlacementParams *placement, const DeviceBuffer *vertex_numbers)
{
    const FrameParams *params = &frame->params;
    bool is_raw = !frame->depth;
    program_add_file(&input->program, "pack/input_direct");
    program_add_options(
        &input->program,
        "-DSTORED=%s -DSTORAGE=%d -DHAS_MASK=%d -DHAS_RANGE=%d -DHAS_RAYS=%d -DHAS_STATUSES=%d "
        "-DHAS_PLANES=%d -DRGB_NORM=%d",
        is_raw && frame->depth_type != SAMPLE_F32 ? "ushort" : "float",
        is_raw ? params->depth.storage : 0, is_raw && frame->mask,
        is_raw && (params->min_depth > 0 || isfinite(params->max_depth)), frame->rays != NULL,
        !is_raw, has_color && frame->red, has_color && !frame->red && frame->processing->rgb_norm);
    set_arguments(input, ARGS(BUFFER(is_raw ? frame->raw_depth : frame->depth),
                              BUFFER(frame->raw_color), BUFFER(frame->mask), BUFFER(frame->rays),
                              BUFFER(frame->statuses), BUFFER(frame->red), BUFFER(frame->green),
                              BUFFER(frame->blue), BUFFER(frame->normals), BUFFER(frame->labels),
                              BUFFER(vertex_numbers), ARG(*params), ARG(*placement)));
}

/*
 * The user's numbers are arguments. A -D option costs a compilation for each value, so it is only
 * for what a CPU's vector loop must know: even the depth range, if always tested, doubles the time
 * of countTiles.
 */
PackInput pack_input(const DeviceFrame *frame, const PlacementParams *placement,
                     RecordLayout layout, const DeviceBuffer *vertex_numbers)
{
    static const char *const samples[] = {[SAMPLE_U8] = "uchar", "ushort", [SAMPLE_F32] = "float"};
    PackInput input = {.columns = strided(frame, frame->params.width),
                       .rows = strided(frame, frame->params.height),
                       .record_size = layout.size};
    program_add_layout(&input.program, &layout);
    bool has_labels = layout.attributes[ATTRIBUTE_LABEL].type != TYPE_ABSENT;
    program_add_options(&input.program, "-DORGANIZED=%d -DSTRIDED=%d -DLABEL=%s",
                        frame->processing->organized, frame->params.stride > 1,
                        samples[has_labels ? frame->label_type : SAMPLE_U8]);
    bool has_color = layout.attributes[ATTRIBUTE_COLOR].type != TYPE_ABSENT;
    if (frame->geometry)
        read_staged(&input, frame, placement, vertex_numbers);
    else
        read_direct(&input, frame, has_color, placement, vertex_numbers);
    return input;
}

/* The counts do not depend on the layout, so all sinks share the program of the plainest. */
void pack_count(Packer *packer, const DeviceFrame *frame, PixelCounts *counts)
{
    PlacementParams unused = {0};
    PackInput input =
        pack_input(frame, &unused, record_layout(false, TYPE_ABSENT, TYPE_ABSENT), NULL);
    packer_count(packer, frame->queue, &input, counts);
}

static void pack_faces(PackStage *stage, const DeviceFrame *frame, PlacementParams placement,
                       Cloud *cloud)
{
    if (frame->queue->context->traits.limits_loops &&
        frame->params.stride > LLVMPIPE_MESH_STRIDE_MAX)
        queue_refuse(frame->queue, "cannot mesh with a stride above 1024; lower --stride");
    PackInput input = {.program = {.files = {"pack/input_mesh"}, .options = "-DORGANIZED=0"},
                       .arguments = {BUFFER(frame->depth), BUFFER(frame->statuses),
                                     BUFFER(&stage->vertex_numbers), ARG(frame->params),
                                     ARG(placement)},
                       .columns = 2 * (strided(frame, frame->params.width) - 1),
                       .rows = strided(frame, frame->params.height) - 1,
                       .record_size = sizeof(Face)};
    if (input.columns > 0 && input.rows > 0)
        cloud->faces =
            packer_run(&stage->faces, frame->queue, &input, &(PixelCounts){0}, &cloud->face_count);
}

void pack_frame(PackStage *stage, const DeviceFrame *frame, const Transform *output_from_camera,
                Cloud *cloud, PixelCounts *counts)
{
    PlacementParams placement = placement_params(frame->rgbd, output_from_camera);
    bool mesh = frame->processing->mesh;
    PackInput input =
        pack_input(frame, &placement, cloud->layout,
                   mesh ? reserve_image(frame, &stage->vertex_numbers, sizeof(cl_uint)) : NULL);
    cloud->records = packer_run(&stage->points, frame->queue, &input, counts, &cloud->point_count);
    if (frame->processing->organized) {
        cloud->grid_width = (int)input.columns;
        cloud->grid_height = (int)input.rows;
    }
    if (mesh)
        pack_faces(stage, frame, placement, cloud);
}

void pack_stage_free(PackStage *stage)
{
    packer_free(&stage->points);
    packer_free(&stage->faces);
    FREE_BUFFERS(&stage->vertex_numbers);
}
