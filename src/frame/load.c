#include "frame/load.h"

#include "base/file.h"
#include "image/roles.h"

static bool load_image(Inputs *inputs, const EncodedImage *encoded, Image *image, Error *error)
{
    return encoded_image_read(encoded, &inputs->encoded, error) &&
           image_decode(&inputs->scratch, bytes_view(&inputs->encoded), file_label(encoded->name),
                        image, error);
}

static bool check_roles(Inputs *inputs, const FrameInfo *frame, bool scale_given, Error *error)
{
    if (frame->color.name && !image_looks_like_depth(&inputs->depth) &&
        image_looks_like_depth(&inputs->color))
        return fail(error,
                    "%s looks like colour and %s like depth: they are swapped; give the "
                    "depth image first",
                    inputs->depth.label, inputs->color.label);
    return image_as_depth(&inputs->depth, scale_given, error) &&
           (!frame->color.name || image_as_color(&inputs->color, error));
}

static bool load_mask(Inputs *inputs, const EncodedImage *encoded, int least_kept, Error *error)
{
    const Image *depth = &inputs->depth, *mask = &inputs->mask;
    if (!load_image(inputs, encoded, &inputs->mask, error))
        return false;
    if (mask->width != depth->width || mask->height != depth->height)
        return fail(error,
                    "%s is %dx%d but %s is %dx%d: sizes differ; give a mask of the depth "
                    "image's size",
                    depth->label, depth->width, depth->height, mask->label, mask->width,
                    mask->height);
    return image_as_mask(&inputs->mask, (unsigned)least_kept, error);
}

static void resolve_byte_order(Image *depth, DepthEncoding encoding, Notes *notes)
{
    if (encoding >= ENCODING_DISPARITY)
        image_fix_disparity_order(depth, encoding == ENCODING_NYU);
    else if (encoding == ENCODING_LINEAR && image_fix_byte_order(depth))
        notes_add(notes, NOTE_INFO,
                  "the PGM has its low bytes first, as libfreenect writes them, and is read so");
}

static bool resolve_rig(const Inputs *inputs, const Settings *settings, FrameReport *report,
                        Error *error)
{
    const Image *color = report->frame.color.name ? &inputs->color : NULL;
    Notes *notes = &report->notes;
    Calibration found;
    if (!frame_calibration(&report->frame.camera, &found, notes, error))
        return false;
    int logged = notes->count;
    if (rig_resolve(&report->rig, &found, &settings->cameras, &inputs->depth, color, notes, error))
        return true;
    if (!report->frame.camera.fallback)
        return false;
    notes->count = logged;
    notes_add(notes, NOTE_FIRST_WARNING, "%s is not used, as it does not fit: %s",
              found.depth.source, error->message);
    return rig_resolve(&report->rig, report->frame.camera.fallback, &settings->cameras,
                       &inputs->depth, color, notes, error);
}

bool inputs_load(Inputs *inputs, const Settings *settings, FrameReport *report, Error *error)
{
    const FrameInfo *frame = &report->frame;
    if (!load_image(inputs, &frame->depth, &inputs->depth, error) ||
        (frame->color.name && !load_image(inputs, &frame->color, &inputs->color, error)))
        return false;
    if (frame->color.name && image_looks_like_depth(&inputs->depth) &&
        image_looks_like_depth(&inputs->color))
        notes_add(&report->notes, NOTE_WARNING,
                  "the colour image is 16-bit grey, as depth is; check that it is the right file");
    if (!check_roles(inputs, frame, settings->cameras.depth_scale > 0, error) ||
        (frame->mask.name &&
         !load_mask(inputs, &frame->mask, settings->processing.mask_min, error)))
        return false;

    Image *color = frame->color.name ? &inputs->color : NULL;
    Image *images[] = {&inputs->depth, color, frame->mask.name ? &inputs->mask : NULL};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        if (images[i] && images[i]->warning)
            notes_add_warning(&report->notes, images[i]->warning, images[i]->label);
        if (images[i] && settings->mirror)
            image_mirror(images[i]);
    }
    if (!resolve_rig(inputs, settings, report, error))
        return false;
    resolve_byte_order(&inputs->depth, report->rig.encoding, &report->notes);
    return true;
}

void inputs_free(Inputs *inputs)
{
    bytes_free(&inputs->encoded);
    decoder_scratch_free(&inputs->scratch);
    image_free(&inputs->depth);
    image_free(&inputs->color);
    image_free(&inputs->mask);
}
