#include "resume/fingerprint.h"

#include "base/hash.h"

/* Of a frame's images. An absent one has 0. */
typedef struct {
    uint32_t depth, color, mask, labels, confidence;
} Checksums;

static bool read_checksum(const EncodedImage *image, uint32_t *checksum)
{
    *checksum = 0;
    return !image->name || image->read_checksum(image, checksum);
}

static bool read_checksums(const FrameInfo *frame, Checksums *sums)
{
    return read_checksum(&frame->depth, &sums->depth) &&
           read_checksum(&frame->color, &sums->color) && read_checksum(&frame->mask, &sums->mask) &&
           read_checksum(&frame->labels, &sums->labels) &&
           read_checksum(&frame->confidence, &sums->confidence);
}

static uint32_t fold_to_32_bits(uint64_t hash)
{
    return (uint32_t)(hash >> 32 ^ hash);
}

/* Omits options that the cloud's header shows anyway, such as normals. */
static uint32_t hash_options(const Settings *settings, Units units, bool has_color)
{
    const Processing *p = &settings->processing;
    const OutputChoices *output = &settings->output;
    const Ids *ids = &settings->load.mask_ids;
    const double depth[] = {p->min_depth,   p->max_depth,     p->stride,       p->mask_min,
                            p->edge_filter, p->smooth_radius, p->radial_depth, p->organized};
    const double loading[] = {settings->load.mirror, settings->load.mask_min_given,
                              settings->source.stated & STATED_AS_GIVEN};
    const double scene[] = {settings->place.axes,
                            units,
                            output->voxel,
                            output->fusion.is_on,
                            output->fusion.min_views,
                            output->fusion.min_triangles,
                            output->fusion.texture_side,
                            output->max_faces};
    const double color[] = {p->rgb_norm, p->drop_uncolored, p->uncolored[0], p->uncolored[1],
                            p->uncolored[2]};
    const long draw[] = {output->sample, output->seed};
    uint64_t hash = hash_numbers(0, depth, COUNT_OF(depth));
    hash = hash_numbers(hash, loading, COUNT_OF(loading));
    hash = hash_numbers(hash, scene, COUNT_OF(scene));
    hash = hash_bytes(hash, &settings->place.transform, sizeof(Transform));
    hash = hash_bytes(hash, &output->crop, sizeof(Bounds)) + output->has_crop;
    hash = hash_bytes(hash, ids->sorted, ids->count * sizeof *ids->sorted);
    hash = hash_bytes(hash, draw, sizeof draw);
    return fold_to_32_bits(has_color ? hash_numbers(hash + p->lut.hash, color, COUNT_OF(color))
                                     : hash);
}

static void describe(const Settings *settings, const FrameInfo *frame, Units units,
                     const Checksums *sums, Provenance *provenance)
{
    const FrameSelection *chosen = &settings->source.frames;
    Error ignored; /* reported when the frame is converted */
    Calibration found;
    uint64_t hash = frame_calibration(frame, &found, &(Notes){0}, &ignored)
                        ? rgbd_camera_hash(&found, &settings->load.cameras, frame_is_colored(frame))
                        : 0;
    hash =
        hash_bytes(hash, sums, sizeof *sums) + load_is_named_radial(frame, &settings->load.cameras);
    /* A merge is judged before it is tracked. Its frames decide its camera, poses and floor. */
    bool is_tracked_merge = settings->tracks && settings->output.product == PRODUCT_SCENE;
    if (frame->camera.focal.pixels > 0 && !is_tracked_merge)
        hash = hash_numbers(hash, &frame->camera.focal.pixels, 1);
    if (settings->place.has_floor && !is_tracked_merge)
        hash = hash_bytes(hash, &settings->place.floor, sizeof(Transform));
    for (int row = 0; row < 3; row++)
        hash = hash_numbers(hash, frame->world_from_camera.m[row], 4) + frame->lacks_pose;
    const long selection[] = {chosen->first, chosen->step, chosen->shard, chosen->shard_count,
                              settings->tracks};
    if (settings->output.product == PRODUCT_SCENE)
        hash = hash_bytes(hash, selection, sizeof selection);
    provenance->is_known = true;
    provenance->options = hash_options(settings, units, frame_is_colored(frame));
    provenance->cameras = fold_to_32_bits(hash);
    provenance->depth = sums->depth;
    provenance->units = units;
}

void fingerprint_loaded_frame(const Settings *settings, Frame *frame)
{
    const FrameInfo *info = &frame->info;
    Checksums sums = {frame->depth.checksum, info->color.name ? frame->color.checksum : 0,
                      info->mask.name ? frame->mask.checksum : 0,
                      info->labels.name ? frame->labels.checksum : 0,
                      info->confidence.name ? frame->confidence.checksum : 0};
    describe(settings, info, frame->style.units, &sums, &frame->provenance);
}

bool fingerprint_frame(const Settings *settings, const FrameInfo *frame, Units units,
                       Provenance *provenance)
{
    Checksums sums;
    if (!read_checksums(frame, &sums))
        return false;
    describe(settings, frame, units, &sums, provenance);
    return true;
}

bool fingerprint_add_frame(const Settings *settings, FrameInfo frame, Provenance *scene)
{
    Provenance own = {0};
    if (frame.problem || !frame_locate(&frame, &(Notes){0}, &(Error){0}) ||
        !fingerprint_frame(settings, &frame, settings->output.path_style.units, &own))
        return false;
    if (!frame.lacks_pose || settings->tracks)
        provenance_add_frame(scene, &own);
    return true;
}

bool fingerprint_scene(Plan *plan, Provenance *scene)
{
    const Settings *settings = plan->settings;
    FrameInfo frame;
    NextResult next;
    Error ignored;
    while ((next = plan_next(plan, NULL, &frame, &(Notes){0}, &ignored)) == NEXT_FRAME) {
        if (!fingerprint_add_frame(settings, frame, scene))
            return false;
        plan_release(plan, plan->given);
    }
    return next == NEXT_END;
}
