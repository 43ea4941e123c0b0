/* --dump-stages: the staged pipeline's images as files. */
#include "base/output.h"
#include "cloud/npy.h"
#include "frame/pipeline.h"
#include "frame/stage_files.h"

const char *const stage_files[STAGE_FILE_COUNT] = {"metres.npy", "depth.npy",    "rays.npy",
                                                   "xyzw.npy",   "points8d.npy", "geometry.npy",
                                                   "rgba.npy",   "normals.npy",  "color.png"};

typedef struct {
    StageFile file;
    BufferId id;
    unsigned channels; /* 0 for a plain (h, w) array */
    unsigned offset;   /* in pixels */
    bool present;
} Stage;

static bool dump_array(const Pass *pass, const Stage *stage, Error *error)
{
    size_t pixel_size = (stage->channels ? stage->channels : 1) * sizeof(cl_float);
    const uint8_t *data =
        queue_download(pass->queue, stage->id, (stage->offset + pass->pixels) * pixel_size);
    Path path;
    if (!data || !path_join(&path, pass->conversion->dump_folder, stage_files[stage->file], error))
        return false;
    Header header = npy_array_header(pass->grid.height, pass->grid.width, stage->channels);
    Output output;
    bool ok = output_open(&output, path.text, queue_context(pass->queue)->temp_files, error) &&
              output_write(&output, header.text, header.size, error) &&
              output_write(&output, data + stage->offset * pixel_size, pass->pixels * pixel_size,
                           error) &&
              output_commit(&output, error);
    output_close(&output);
    return ok;
}

static bool dump_picture(const Pass *pass, const Stages *stages, Error *error)
{
    static const ProgramSpec program = {.files = "frame/channels"};
    cl_mem rgb = queue_buffer(pass->queue, BUFFER_BYTE_COLOR, pass->pixels * 3);
    queue_launch(pass->queue, &program, "combineRGBChannels_Float2Uchar", pass->grid,
                 ARGS(ARG(stages->red), ARG(stages->green), ARG(stages->blue), ARG(rgb),
                      ARG(pass->frame.width)));
    const uint8_t *pixels = queue_download(pass->queue, BUFFER_BYTE_COLOR, pass->pixels * 3);
    Path path;
    Bytes file = {0};
    bool ok =
        pixels &&
        path_join(&path, pass->conversion->dump_folder, stage_files[STAGE_COLOR], error) &&
        image_encode_png(pixels, pass->frame.width, pass->frame.height, &file, error) &&
        output_save(path.text, file.data, file.size, queue_context(pass->queue)->temp_files, error);
    bytes_free(&file);
    return ok;
}

bool dump_stages(const Pass *pass, const Stages *stages, Error *error)
{
    bool color = pass->conversion->color != NULL;
    const Stage arrays[] = {
        {STAGE_METRES, BUFFER_METRES, 0, 0, true},
        {STAGE_DEPTH, stages->depth_id, 0, 0, true},
        {STAGE_RAYS, BUFFER_RAYS, 2, 0, pass->rays != NULL},
        {STAGE_XYZW, BUFFER_XYZW, 4, 0, true},
        {STAGE_POINTS_8D, BUFFER_POINTS_8D, 8, 0, color},
        {STAGE_GEOMETRY, color ? BUFFER_GEOMETRY : BUFFER_XYZW, 4, stages->offset, true},
        {STAGE_RGBA, BUFFER_RGBA, 4, stages->offset, color},
        {STAGE_NORMALS, BUFFER_NORMALS, 4, 0, stages->normals != NULL},
    };
    bool ok = path_make_folders(pass->conversion->dump_folder, 0777, error);
    for (size_t i = 0; ok && i < COUNT_OF(arrays); i++)
        ok = !arrays[i].present || dump_array(pass, &arrays[i], error);
    return ok && (!color || dump_picture(pass, stages, error));
}
