/* ScanNet's .sens: a header with both cameras, then frames of a pose, a colour and a depth image.
 */
#include <math.h>

#include "container/format.h"

enum { VERSION = 4, NAME_SIZE_MAX = 1024 };
/* After the sensor's name: four matrices, two codings, two sizes, the unit and the frame count. */
enum { HEADER_SIZE = 4 * 64 + 8 + 16 + 4 + 8 };
/* A pose, two times and two sizes. */
enum { FRAME_HEAD_SIZE = 64 + 4 * 8 };
enum { COLOR, DEPTH };
enum { NANOSECONDS_PER_TICK = 1000 };

static void take_matrix(Cursor *cursor, double matrix[16])
{
    for (int i = 0; i < 16; i++)
        matrix[i] = cursor_float(cursor);
}

static bool add_stream(Container *container, int which, uint32_t coding, Stream **stream,
                       Error *error)
{
    static const struct {
        const char *type, *encoding;
        Packing packing;
    } codings[2][4] = {
        [COLOR] = {{"raw", "rgb8"}, {"PNG", "PNG", PACKING_FILE}, {"JPEG", "JPEG", PACKING_FILE}},
        [DEPTH] = {{"raw", "16UC1"}, {"zlib", "16UC1", PACKING_ZLIB}, {"Occipital", "Occipital"}}};
    bool is_known = coding < 3;
    const char *type = is_known ? codings[which][coding].type : "unknown";
    *stream = container_add_stream(container, which == COLOR ? "color" : "depth", type,
                                   HOLDS_BARE_IMAGES, error);
    if (!*stream)
        return false;
    (*stream)->bare.packing = is_known ? codings[which][coding].packing : PACKING_RAW;
    (*stream)->bare.layout.encoding = is_known ? codings[which][coding].encoding : type;
    return true;
}

static bool read_header(Container *container, Cursor *header, Stream *streams[2], Error *error)
{
    Calibration *calibration = &container->calibration;
    double intrinsics[2][16], extrinsics[2][16];
    for (int i = COLOR; i <= DEPTH; i++) {
        take_matrix(header, intrinsics[i]);
        take_matrix(header, extrinsics[i]);
    }
    for (int i = COLOR; i <= DEPTH; i++)
        if (!add_stream(container, i, cursor_u32(header), &streams[i], error))
            return false;
    for (int i = COLOR; i <= DEPTH; i++) {
        RawLayout *layout = &streams[i]->bare.layout;
        layout->width = cursor_u32(header);
        layout->height = cursor_u32(header);
        const double *k = intrinsics[i];
        Camera camera = {(int)layout->width, (int)layout->height, k[0], k[5], k[2], k[6]};
        /* A sensor without a calibration has the identity here. */
        if (image_size_is_allowed(layout->width, layout->height) && camera_is_in_pixels(&camera))
            *(i == COLOR ? &calibration->color : &calibration->depth) =
                (Sensor){container->path, {camera}, 1};
    }
    double scale = cursor_float(header);
    calibration->depth_scale = isnormal(scale) && scale > 0 ? scale : 0;
    calibration->scale_origin = SCALE_FROM_FILE;

    /* Each camera's extrinsics lead from it to a common frame. */
    Transform from_color = transform_from_rows(extrinsics[COLOR]);
    Transform from_depth = transform_from_rows(extrinsics[DEPTH]);
    Transform to_color = transform_inverse(&from_color);
    calibration->depth_to_color = transform_compose(&to_color, &from_depth);
    calibration->has_extrinsics =
        extrinsics_check(&calibration->depth_to_color, container->path, &(Error){0});
    return true;
}

static bool add_pose(Container *container, size_t position, const double matrix[16], Error *error)
{
    Transform transform = transform_from_rows(matrix);
    return !transform_is_rigid(&transform) ||
           trajectory_add(&container->poses, (Pose){(double)position, .transform = transform},
                          "frame", (long)position, error);
}

/* A frame's images belong together, so both get the depth's time. */
static bool add_frames(Container *container, Window *file, Stream *streams[2], uint64_t at,
                       uint64_t count, Error *error)
{
    int64_t time = -1;
    for (uint64_t frame = 0; frame < count; frame++) {
        Cursor head = {0};
        double pose[16];
        if (!window_show(file, at, FRAME_HEAD_SIZE, &head.bytes, error))
            return false;
        take_matrix(&head, pose);
        cursor_take(&head, 8); /* the colour's time */
        int64_t stated = time_of(cursor_uint(&head, 8), NANOSECONDS_PER_TICK);
        uint64_t color_size = cursor_uint(&head, 8), depth_size = cursor_uint(&head, 8);
        if (color_size > CHUNK_SIZE_MAX || depth_size > CHUNK_SIZE_MAX)
            return container_note_damage(container, "byte", at, error);
        at += FRAME_HEAD_SIZE;
        if (head.has_failed || at + color_size + depth_size > file->size)
            return container_note_cut(container, error);
        container->lacks_clock |= stated <= time;
        time = stated > time ? stated : time_of((uint64_t)time + NANOSECONDS_PER_SECOND, 1);
        if (!add_pose(container, streams[DEPTH]->count, pose, error) ||
            (color_size && !stream_add_alone(streams[COLOR], time, at, color_size, error)) ||
            !stream_add_alone(streams[DEPTH], time, at + color_size, depth_size, error))
            return false;
        at += color_size + depth_size;
    }
    return true;
}

static bool probe(ByteView start)
{
    Cursor cursor = {start};
    return cursor_u32(&cursor) == VERSION && cursor_uint(&cursor, 8) <= NAME_SIZE_MAX &&
           !cursor.has_failed;
}

static bool index_sens(Container *container, Window *file, Error *error)
{
    Cursor header = {0};
    Stream *streams[2];
    if (!window_show(file, 0, 4 + 8 + NAME_SIZE_MAX + HEADER_SIZE, &header.bytes, error))
        return false;
    cursor_u32(&header);
    cursor_take(&header, cursor_uint(&header, 8));
    if (!read_header(container, &header, streams, error))
        return false;
    uint64_t count = cursor_uint(&header, 8);
    if (header.has_failed)
        return fail(error, "%s: it ends within its header; copy it again", file->path);
    container->poses.path = container->path;
    container->is_paired = true;
    return add_frames(container, file, streams, header.at, count, error);
}

const ContainerFormat sens_format = {"ScanNet", false, probe, index_sens};
