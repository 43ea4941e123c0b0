#include "frame/pack.h"

#include <stdio.h>

#include "frame/params.h"

#define POINT_FILES "pack/cell", "common/record", "pack/record"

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

/* -D options choose a kernel's shape only. The user's numbers are arguments. */
static void pack_points(PackStage *stage, const DeviceFrame *frame, const char *input_file,
                        const char *input_options, const KernelArg *arguments, Cloud *cloud,
                        PixelCounts *counts)
{
    const Attribute *attributes = cloud->layout.attributes;
    Attribute position = attributes[ATTRIBUTE_POSITION], normal = attributes[ATTRIBUTE_NORMAL],
              color = attributes[ATTRIBUTE_COLOR];
    PackInput input = {.program = {{POINT_FILES, input_file}},
                       .arguments = arguments,
                       .columns = strided(frame, frame->params.width),
                       .rows = strided(frame, frame->params.height),
                       .record_size = cloud->layout.size};
    snprintf(input.program.options, sizeof input.program.options,
             "-DPOSITION_TYPE=%d -DPOSITION_OFFSET=%u -DNORMAL_TYPE=%d -DNORMAL_OFFSET=%u "
             "-DCOLOR_TYPE=%d -DCOLOR_OFFSET=%u -DRECORD_BYTES=%u -DORGANIZED=%d -DSTRIDED=%d %s",
             position.type, position.offset, normal.type, normal.offset, color.type, color.offset,
             cloud->layout.size, frame->processing->organized, frame->params.stride > 1,
             input_options);
    cloud->records = packer_run(&stage->points, frame->queue, &input, counts, &cloud->point_count);
    if (frame->processing->organized) {
        cloud->grid_width = (int)input.columns;
        cloud->grid_height = (int)input.rows;
    }
}

static void pack_fused(PackStage *stage, const DeviceFrame *frame, PlacementParams placement,
                       Cloud *cloud, PixelCounts *counts)
{
    char options[128];
    snprintf(options, sizeof options,
             "-DSTORED=%s -DSTORAGE=%d -DHAS_MASK=%d -DHAS_RAYS=%d -DRGB_NORM=%d -DHAS_RANGE=%d",
             frame->depth_type == SAMPLE_F32 ? "float" : "ushort", frame->params.depth.storage,
             frame->mask != NULL, frame->rays != NULL, frame->processing->rgb_norm,
             frame->params.min_depth > 0 || isfinite(frame->params.max_depth));
    pack_points(stage, frame, "pack/input_fused", options,
                ARGS(BUFFER(frame->raw_depth), BUFFER(frame->raw_color), BUFFER(frame->mask),
                     BUFFER(frame->rays), ARG(frame->params), ARG(placement)),
                cloud, counts);
}

static void pack_faces(PackStage *stage, const DeviceFrame *frame, PlacementParams placement,
                       Cloud *cloud)
{
    if (frame->queue->context->limits_loops && frame->params.stride > LLVMPIPE_MESH_STRIDE_MAX)
        queue_refuse(frame->queue, "cannot mesh with a stride above 1024; lower --stride");
    PackInput input = {.program = {{"pack/cell", "pack/input_mesh"}, "-DORGANIZED=0"},
                       .arguments =
                           ARGS(BUFFER(frame->depth), BUFFER(frame->statuses),
                                BUFFER(&stage->vertex_numbers), ARG(frame->params), ARG(placement)),
                       .columns = 2 * (strided(frame, frame->params.width) - 1),
                       .rows = strided(frame, frame->params.height) - 1,
                       .record_size = sizeof(Face)};
    if (input.columns > 0 && input.rows > 0)
        cloud->faces =
            packer_run(&stage->faces, frame->queue, &input, &(PixelCounts){0}, &cloud->face_count);
}

static void pack_staged(PackStage *stage, const DeviceFrame *frame, PlacementParams placement,
                        Cloud *cloud, PixelCounts *counts)
{
    bool mesh = frame->processing->mesh;
    DeviceBuffer *vertex_numbers =
        mesh ? reserve_image(frame, &stage->vertex_numbers, sizeof(cl_uint)) : NULL;
    pack_points(stage, frame, "pack/input_staged", "",
                ARGS(BUFFER(frame->depth), BUFFER(frame->statuses), BUFFER(frame->geometry),
                     BUFFER(frame->rgba), BUFFER(frame->normals), BUFFER(vertex_numbers),
                     ARG(frame->params), ARG(placement)),
                cloud, counts);
    if (mesh)
        pack_faces(stage, frame, placement, cloud);
}

void pack_frame(PackStage *stage, const DeviceFrame *frame, const Transform *to_output,
                Cloud *cloud, PixelCounts *counts)
{
    PlacementParams placement = placement_params(frame->rig, to_output);
    (frame->is_staged ? pack_staged : pack_fused)(stage, frame, placement, cloud, counts);
}

void pack_stage_free(PackStage *stage)
{
    packer_free(&stage->points);
    packer_free(&stage->faces);
    FREE_BUFFERS(&stage->vertex_numbers);
}
