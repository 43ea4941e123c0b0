#include "frame/load.h"

#include <math.h>

#include "base/path.h"
#include "base/thread.h"
#include "camera/fit.h"
#include "camera/kinect.h"
#include "discover/second_image.h"
#include "frame/unit_check.h"
#include "frame/video_color.h"
#include "image/masks.h"
#include "image/roles.h"
#include "match/names.h"
#include "text/words.h"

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

/*
 * Decodes both images in parallel if a core is spare. Colour from a pipe is read second, because it
 * could block after the depth image has already failed.
 */
static bool load_both(Frame *frame, Error *error)
{
    const FrameInfo *info = &frame->info;
    if (!frame->has_spare_core || path_is_stdio(info->color.path) ||
        !path_is_file(info->color.path))
        return load_image(frame->scratch, &info->depth, &frame->depth, error) &&
               load_image(frame->scratch, &info->color, &frame->color, error);
    Loading both[] = {{&frame->scratch[1], &info->color, .image = &frame->color},
                      {&frame->scratch[0], &info->depth, .image = &frame->depth}};
    parallel_run(COUNT_OF(both), load_part, both);
    const Loading *verdict = both[1].ok ? &both[0] : &both[1];
    if (!verdict->ok)
        *error = verdict->error;
    return verdict->ok;
}

static bool unpack_depth(Frame *frame, DepthEncoding encoding, Error *error)
{
    Image *depth = &frame->depth;
    PackedLayout layout = packed_layout(encoding);
    const char *obstacle = packed_obstacle(depth, layout.bytes);
    if (obstacle)
        return fail(error,
                    "%s: this cannot be %s depth, as %s; give the 8-bit RGB PNG, or leave out "
                    "--depth-encoding",
                    depth->label, encoding_name(encoding, (ClipPlanes){0}).text, obstacle);
    frame->packed_channels = packed_survey(depth);
    return packed_unpack(depth, layout, &frame->scratch->work, error);
}

static bool convert_depth(Frame *frame, const CameraChoices *choices, Error *error)
{
    Image *depth = &frame->depth;
    DepthEncoding encoding = choices->calibration.encoding;
    if (encoding_is_packed(encoding))
        return unpack_depth(frame, encoding, error);
    if (!packing_refuse_unstated(depth, choices, error))
        return false;
    if (encoding == ENCODING_OPENGL && depth->type == SAMPLE_U8)
        return fail(error,
                    "%s: 8 bits a channel are a picture, not an OpenGL depth buffer; save the "
                    "buffer as floats, or as grey of 16 bits or more",
                    depth->label);
    return image_as_depth(depth, choices->depth_scale > 0, error);
}

/* A shell loop over a folder passes infrared images too. They are far rougher than depth. */
static void doubt_infrared(const Image *depth, Notes *notes)
{
    if ((name_image_roles(depth->label) & (NAMED_INFRARED | NAMED_DEPTH)) == NAMED_INFRARED &&
        image_smoothness(depth, 1) < 0.5)
        notes_doubt(notes, 0,
                    "%s: by its name and its values, this is infrared; give the depth image",
                    depth->label);
}

/* Stereo datasets and networks keep disparity as floats, and say so in a name or a key. */
static void doubt_disparity(const Image *depth, DepthEncoding encoding, Notes *notes)
{
    if (image_holds_floats(depth) && encoding == ENCODING_LINEAR &&
        (depth->is_keyed_inverse || path_says_disparity(depth->label)))
        notes_doubt(notes, STATED_UNIT,
                    "%s: by its name, it holds disparity or inverse depth; give --depth-encoding "
                    "inverse, for disparity with the focal length times the baseline in metres as "
                    "--depth-scale (add Middlebury's doffs to the values first)",
                    depth->label);
}

bool frame_load_images(Frame *frame, const LoadChoices *all, Error *error)
{
    const CameraChoices *choices = &all->cameras;
    Image *depth = &frame->depth, *color = &frame->color;
    if (frame->info.color.video)
        video_color_describe(frame);
    if (!frame->info.color.name || frame->info.color.video)
        return load_image(frame->scratch, &frame->info.depth, depth, error) &&
               convert_depth(frame, choices, error);
    if (!load_both(frame, error))
        return false;
    if (color->format == IMAGE_BARE)
        return fail(error, "%s: bare pixels are read only as depth; save the colour as a PNG",
                    color->label);
    if (image_looks_like_depth(color) && !image_looks_like_depth(depth))
        return fail(error,
                    "%s looks like colour and %s like depth: they are swapped; give the "
                    "depth image first",
                    depth->label, color->label);
    /* A container states what its streams hold. */
    if (!frame->info.camera.read && second_image_holds_depth(depth, color))
        return fail(error,
                    "%s: it holds depth too, so it is not the colour of %s; leave it out, or if it "
                    "is infrared, put ir in its name",
                    color->label, depth->label);
    color->is_infrared =
        !frame->info.camera.read && name_image_roles(color->label) & NAMED_INFRARED;
    if (image_looks_like_depth(color) && !color->is_infrared)
        notes_add(&frame->notes, NOTE_INFO,
                  "the colour is 16-bit grey, and is taken for a picture, not for depth");
    if (!convert_depth(frame, choices, error) ||
        !color_bits_settle(color, &frame->info.color, &frame->series_white, frame->scratch,
                           error) ||
        !image_as_color(color, error))
        return false;
    /* Depth keeps its sensor's orientation, so EXIF counts only if the shape needs it. */
    bool fits_turned = color->exif_orientation > 4 &&
                       !same_aspect(depth->width, depth->height, color->width, color->height) &&
                       same_aspect(depth->width, depth->height, color->height, color->width);
    return !fits_turned || image_apply_orientation(color, &frame->scratch->work, error);
}

/* Loads a mask or labels of the depth's size, or if `may_be_scaled`, of its aspect ratio. */
static bool load_beside_depth(Frame *frame, const EncodedImage *encoded, const char *noun,
                              bool may_be_scaled, Image *image, Error *error)
{
    const Image *depth = &frame->depth;
    if (!load_image(frame->scratch, encoded, image, error))
        return false;
    return (image->width == depth->width && image->height == depth->height) ||
           (may_be_scaled &&
            same_aspect(depth->width, depth->height, image->width, image->height)) ||
           fail(error,
                "%s is %dx%d but %s is %dx%d: sizes differ; give %s of the depth image's size",
                depth->label, depth->width, depth->height, image->label, image->width,
                image->height, noun);
}

static bool load_mask(Frame *frame, const Ids *ids, unsigned threshold, Error *error)
{
    Image *mask = &frame->mask;
    if (!load_beside_depth(frame, &frame->info.mask, "a mask", frame->info.is_mask_own, mask,
                           error))
        return false;
    bool ok =
        ids->count ? image_as_mask_of_ids(mask, ids, error) : image_as_mask(mask, threshold, error);
    if (!ok)
        return false;
    Path folder = path_folder(mask->label);
    if (!ids->count && threshold == CONFIDENCE_HIGH &&
        (words_contain(path_name(mask->label), "conf") ||
         words_contain(path_name(folder.text), "conf")))
        mask_to_confidence_levels(mask);
    return mask_resize(mask, frame->depth.width, frame->depth.height, &frame->scratch->work, error);
}

/* Masks out low confidence: below --mask-min if that is meant for it, else only level 0. */
static bool load_confidence(Frame *frame, const LoadChoices *choices, unsigned mask_min,
                            Error *error)
{
    const FrameInfo *info = &frame->info;
    Image *confidence = &frame->confidence;
    unsigned least = choices->mask_min_given && !info->mask.name ? mask_min : 1;
    if (!load_beside_depth(frame, &info->confidence, "a confidence map", false, confidence,
                           error) ||
        !image_as_mask(confidence, CONFIDENCE_HIGH, error))
        return false;
    if (least <= CONFIDENCE_HIGH)
        mask_to_confidence_levels(confidence);
    if (!info->mask.name && !mask_keep_all(&frame->mask, confidence, error))
        return false;
    mask_intersect(&frame->mask, confidence, least);
    return true;
}

static bool load_labels(Frame *frame, Error *error)
{
    Image *labels = frame_labels(frame);
    return !labels ||
           (load_beside_depth(frame, &frame->info.labels, "labels", false, labels, error) &&
            image_as_labels(labels, error));
}

/* The frame's real colour image, or NULL. A painted one does not count. */
static Image *decoded_color(Frame *frame)
{
    return frame->info.color.name ? &frame->color : NULL;
}

static void fix_byte_order(Image *depth, DepthEncoding encoding, Notes *notes)
{
    if (encoding_is_disparity(encoding))
        image_fix_disparity_order(depth, encoding == ENCODING_NYU);
    else if ((encoding == ENCODING_LINEAR || encoding == ENCODING_OPENGL) &&
             image_fix_byte_order(depth))
        notes_add(notes, NOTE_DETAIL, "%s, and is read so",
                  depth->format == IMAGE_PNM
                      ? "the PGM has its low bytes first, as libfreenect writes them"
                      : "the bare frame has its high bytes first");
}

static bool resolve_with_own_calibration(Frame *frame, const CameraChoices *choices,
                                         bool *is_foreign, Error *error)
{
    const FrameCamera *camera = &frame->info.camera;
    Calibration found;
    if (!frame_calibration(&frame->info, &found, &frame->notes, error))
        return false;
    *is_foreign = camera->fallback && !calibration_may_fit(&found, &frame->depth);
    return rgbd_camera_resolve(&frame->rgbd, &found, choices, camera->focal, &frame->depth,
                               decoded_color(frame), &frame->notes, error);
}

bool frame_resolve_cameras(Frame *frame, const CameraChoices *choices, Error *error)
{
    const FrameCamera *camera = &frame->info.camera;
    Notes *notes = &frame->notes;
    int notes_before = notes->count;
    bool is_foreign = false;
    if (!resolve_with_own_calibration(frame, choices, &is_foreign, error)) {
        if (!(camera->is_optional || is_foreign) || error->kind != ERROR_INPUT)
            return false;
        notes->count = notes->count < notes_before ? notes->count : notes_before;
        Error cause = *error;
        if (!rgbd_camera_resolve(&frame->rgbd, camera->fallback, choices, camera->focal,
                                 &frame->depth, decoded_color(frame), notes, error))
            return false;
        notes_add(notes, NOTE_WARNING_ONCE, "the calibration nearby is not used: %s",
                  cause.message);
    }
    if (camera->scale_by_poses > 0) {
        frame->rgbd.depth_scale = camera->scale_by_poses;
        frame->rgbd.scale_assumed = false;
    }
    fix_byte_order(&frame->depth, frame->rgbd.encoding, notes);
    return true;
}

/* Adds a colour camera that sees nothing, because its extrinsics map every point to z = 0. */
static bool use_blind_camera(Frame *frame, Error *error)
{
    frame->rgbd.color_source = COLOR_MISSING;
    frame->rgbd.color = (Camera){.width = 1, .height = 1, .fx = 1, .fy = 1};
    frame->rgbd.color_from_depth = (Transform){0};
    if (!image_allocate(&frame->color, (ImageShape){1, 1, 3, SAMPLE_U8}, error))
        return false;
    memset(frame->color.pixels.data, 0, frame->color.pixels.size);
    return true;
}

/*
 * Gives a frame without colour an image filled with the "uncoloured" colour, which suits the direct
 * kernels. Options that would alter or drop that colour need the blind camera instead.
 */
static bool paint_uncolored(Frame *frame, const Processing *processing, Error *error)
{
    if (processing->averages_color || processing->rgb_norm || processing->lut.size ||
        processing->drop_uncolored)
        return use_blind_camera(frame, error);
    Bytes *pixels = &frame->color.pixels;
    ImageShape shape = {(size_t)frame->depth.width, (size_t)frame->depth.height, 3, SAMPLE_U8};
    if (!image_allocate(&frame->color, shape, error))
        return false;
    for (size_t at = 0; at < pixels->size; at += 3)
        memcpy(pixels->data + at, processing->uncolored, 3);
    frame->rgbd.color_source = COLOR_REGISTERED;
    return true;
}

/* Isaac Sim names its images of ray lengths, or their folder, after the annotator. */
bool load_is_named_radial(const FrameInfo *info, const CameraChoices *choices)
{
    static const char annotator[] = "distance_to_camera";
    const char *path = info->depth.name;
    return !(choices->stated & STATED_AS_GIVEN) &&
           choices->calibration.encoding != ENCODING_OPENGL &&
           (words_contain(path_name(path), annotator) ||
            words_match(path_name(path_folder(path).text), annotator));
}

bool frame_load(Frame *frame, const LoadChoices *choices, const Processing *processing,
                Error *error)
{
    const FrameInfo *info = &frame->info;
    unsigned mask_min = (unsigned)processing->mask_min;
    frame->is_unit_open = false;
    if (!notes_settle(&frame->notes, choices->cameras.stated, error) ||
        !frame_load_images(frame, choices, error) ||
        (info->mask.name && !load_mask(frame, &choices->mask_ids, mask_min, error)) ||
        (info->confidence.name && !load_confidence(frame, choices, mask_min, error)) ||
        !load_labels(frame, error))
        return false;
    frame->is_named_radial = load_is_named_radial(info, &choices->cameras);
    if (frame->is_named_radial && !processing->radial_depth)
        notes_add(&frame->notes, NOTE_INFO,
                  "distance_to_camera is Isaac Sim's name for lengths along the rays, so "
                  "--radial-depth applies");
    Image *images[] = {&frame->depth, decoded_color(frame), frame_mask(frame), frame_labels(frame)};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        if (images[i] && images[i]->warning)
            notes_warn_once(&frame->notes, images[i]->warning, images[i]->label);
        if (images[i] && choices->mirror && images[i]->format != IMAGE_VIDEO)
            image_mirror(images[i]);
    }
    return frame_resolve_cameras(frame, &choices->cameras, error) &&
           frame_judge_depth(frame, choices, processing, error);
}

EncodingVerdict frame_check_encoding(Frame *frame, const CameraChoices *choices)
{
    /* A container states what its streams hold. */
    bool is_cleared = frame->info.camera.unit.is_cleared || frame->info.camera.read;
    return encoding_is_packed(frame->rgbd.encoding)
               ? packing_check(&frame->packed_channels, &frame->depth, &frame->rgbd, choices,
                               is_cleared, &frame->notes)
               : z_buffer_check(&frame->depth, &frame->rgbd, choices, is_cleared, &frame->notes);
}

bool frame_judge_depth(Frame *frame, const LoadChoices *choices, const Processing *processing,
                       Error *error)
{
    const FrameInfo *info = &frame->info;
    if (!info->camera.read) /* a container's streams were chosen by their names */
        doubt_infrared(&frame->depth, &frame->notes);
    doubt_disparity(&frame->depth, frame->rgbd.encoding, &frame->notes);
    frame_check_encoding(frame, &choices->cameras);
    UnitVerdict verdict = unit_check(&frame->depth, &frame->rgbd, info->camera.unit,
                                     &choices->cameras, &frame->notes);
    bool is_doubted = !notes_settle(&frame->notes, choices->cameras.stated, error);
    frame->is_unit_open = is_doubted || verdict == UNIT_IS_OPEN;
    if (is_doubted)
        return false;
    if (info->color.name && !choices->cameras.aligned)
        kinect_add_color_camera(&frame->rgbd, &frame->color);
    depth_sample_take(&frame->sample, &frame->depth, &frame->rgbd, processing, frame_mask(frame));
    if (isinf(processing->max_depth))
        unit_check_far_value(&frame->sample, frame->depth.label, &frame->notes);
    if (!notes_settle(&frame->notes, choices->cameras.stated, error))
        return false;
    return info->needs_color && !info->color.name ? paint_uncolored(frame, processing, error)
                                                  : true;
}
