#include "frame/load.h"

#include "base/path.h"
#include "base/thread.h"
#include "image/roles.h"

static bool load_image(DecoderScratch *scratch, const EncodedImage *encoded, Image *image,
                       Error *error)
{
    return encoded->decode(encoded, scratch, image, error);
}

typedef struct {
    DecoderScratch *scratch;
    const EncodedImage *encoded;
    Image *image;
    bool ok;
    Error error;
} Loading;

static void load_part(void *loadings, size_t part)
{
    Loading *loading = (Loading *)loadings + part;
    loading->ok = load_image(loading->scratch, loading->encoded, loading->image, &loading->error);
}

/* Not from a pipe, which might keep us waiting after the depth image has failed. */
static bool load_both(Frame *frame, Error *error)
{
    const FrameInfo *info = &frame->info;
    if (!frame->has_spare_core || path_is_stdio(info->color.path) ||
        !path_is_file(info->color.path))
        return load_image(frame->scratch, &info->depth, &frame->depth, error) &&
               load_image(frame->scratch, &info->color, &frame->color, error);
    Loading both[] = {{&frame->scratch[1], &info->color, &frame->color},
                      {&frame->scratch[0], &info->depth, &frame->depth}};
    parallel_run(COUNT_OF(both), load_part, both);
    const Loading *verdict = both[1].ok ? &both[0] : &both[1];
    if (!verdict->ok)
        *error = verdict->error;
    return verdict->ok;
}

static bool convert_depth(Image *depth, const CameraChoices *choices, Error *error)
{
    return choices->calibration.encoding == ENCODING_RGB24
               ? image_as_packed_depth(depth, error)
               : image_as_depth(depth, choices->depth_scale > 0, error);
}

static bool load_depth_and_color(Frame *frame, const CameraChoices *choices, Error *error)
{
    Image *depth = &frame->depth, *color = &frame->color;
    if (!frame->info.color.name)
        return load_image(frame->scratch, &frame->info.depth, depth, error) &&
               convert_depth(depth, choices, error);
    if (!load_both(frame, error))
        return false;
    if (image_looks_like_depth(color) && !image_looks_like_depth(depth))
        return fail(error,
                    "%s looks like colour and %s like depth: they are swapped; give the "
                    "depth image first",
                    depth->label, color->label);
    if (image_looks_like_depth(color))
        notes_add(&frame->notes, NOTE_WARNING,
                  "the colour image is 16-bit grey, as depth is; check that it is the right file");
    return convert_depth(depth, choices, error) && image_as_color(color, error);
}

/* A mask or labels. */
static bool load_beside_depth(Frame *frame, const EncodedImage *encoded, const char *noun,
                              Image *image, Error *error)
{
    const Image *depth = &frame->depth;
    return load_image(frame->scratch, encoded, image, error) &&
           ((image->width == depth->width && image->height == depth->height) ||
            fail(error,
                 "%s is %dx%d but %s is %dx%d: sizes differ; give %s of the depth image's size",
                 depth->label, depth->width, depth->height, image->label, image->width,
                 image->height, noun));
}

static bool load_mask(Frame *frame, const Ids *ids, int mask_min, Error *error)
{
    Image *mask = frame_mask(frame);
    return !mask || (load_beside_depth(frame, &frame->info.mask, "a mask", mask, error) &&
                     (ids->count ? image_as_mask_of_ids(mask, ids, error)
                                 : image_as_mask(mask, (unsigned)mask_min, error)));
}

static bool load_labels(Frame *frame, Error *error)
{
    Image *labels = frame_labels(frame);
    return !labels || (load_beside_depth(frame, &frame->info.labels, "labels", labels, error) &&
                       image_as_labels(labels, error));
}

/* NULL also where the points are only to be painted as uncoloured. */
static Image *decoded_color(Frame *frame)
{
    return frame->info.color.name ? &frame->color : NULL;
}

static bool resolve_rig(Frame *frame, const CameraChoices *choices, Error *error)
{
    const Image *color = decoded_color(frame);
    const Calibration *fallback = frame->info.camera.fallback;
    Notes *notes = &frame->notes;
    Calibration found;
    if (!frame_calibration(&frame->info, &found, notes, error))
        return false;
    int notes_before = notes->count;
    if (rig_resolve(&frame->rig, &found, choices, &frame->depth, color, notes, error))
        return true;
    if (!fallback)
        return false;
    notes->count = notes_before;
    notes_add(notes, NOTE_WARNING_ONCE, "%s is not used, as it does not fit: %s",
              found.depth.source, error->message);
    return rig_resolve(&frame->rig, fallback, choices, &frame->depth, color, notes, error);
}

static void fix_byte_order(Image *depth, DepthEncoding encoding, Notes *notes)
{
    if (encoding_is_disparity(encoding))
        image_fix_disparity_order(depth, encoding == ENCODING_NYU);
    else if (encoding == ENCODING_LINEAR && image_fix_byte_order(depth))
        notes_add(notes, NOTE_INFO,
                  "the PGM has its low bytes first, as libfreenect writes them, and is read so");
}

/* Its extrinsics take every point to z = 0, where no camera sees it. */
static bool use_blind_camera(Frame *frame, Error *error)
{
    frame->rig.color_source = COLOR_MISSING;
    frame->rig.color = (Camera){1, 1, 1, 1};
    frame->rig.depth_to_color = (Transform){0};
    if (!image_allocate(&frame->color, (ImageShape){1, 1, 3, SAMPLE_U8}, error))
        return false;
    memset(frame->color.pixels.data, 0, frame->color.pixels.size);
    return true;
}

bool frame_load(Frame *frame, const LoadChoices *choices, int mask_min, Error *error)
{
    if (!load_depth_and_color(frame, &choices->cameras, error) ||
        !load_mask(frame, &choices->mask_ids, mask_min, error) || !load_labels(frame, error))
        return false;
    Image *images[] = {&frame->depth, decoded_color(frame), frame_mask(frame), frame_labels(frame)};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        if (images[i] && images[i]->warning)
            notes_warn_once(&frame->notes, images[i]->warning, images[i]->label);
        if (images[i] && choices->mirror)
            image_mirror(images[i]);
    }
    if (!resolve_rig(frame, &choices->cameras, error))
        return false;
    fix_byte_order(&frame->depth, frame->rig.encoding, &frame->notes);
    return frame->info.color.name || !frame->info.needs_color || use_blind_camera(frame, error);
}
