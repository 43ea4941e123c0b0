#include "run/resume.h"

#include "base/hash.h"
#include "base/output.h"
#include "cloud/inspect.h"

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
                            output->fusion.min_triangles};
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
                        ? rig_hash(&found, &settings->load.cameras, frame_is_colored(frame))
                        : 0;
    hash = hash_bytes(hash, sums, sizeof *sums);
    /* A tracked merge is judged before it is tracked. Its poses follow from its frames. */
    bool is_tracked_merge = settings->tracks && settings->output.merge;
    for (int row = 0; row < 3 && !is_tracked_merge; row++)
        hash = hash_numbers(hash, frame->pose.m[row], 4) + frame->lacks_pose;
    const long selection[] = {chosen->first, chosen->step, chosen->shard, chosen->shard_count,
                              settings->tracks};
    if (settings->output.merge)
        hash = hash_bytes(hash, selection, sizeof selection);
    provenance->is_known = true;
    provenance->options = hash_options(settings, units, frame_is_colored(frame));
    provenance->cameras = fold_to_32_bits(hash);
    provenance->depth = sums->depth;
    provenance->units = units;
}

void resume_describe(const Settings *settings, Frame *frame)
{
    const FrameInfo *info = &frame->info;
    Checksums sums = {frame->depth.checksum, info->color.name ? frame->color.checksum : 0,
                      info->mask.name ? frame->mask.checksum : 0,
                      info->labels.name ? frame->labels.checksum : 0,
                      info->confidence.name ? frame->confidence.checksum : 0};
    describe(settings, info, frame->style.units, &sums, &frame->provenance);
}

/* True if a picture or poses are to be made with the cloud, and are not there. */
static bool lacks_companion(const OutputChoices *output)
{
    return (output->preview && !output_replaces_file(output->preview)) ||
           (output->poses && output->merge && !output_replaces_file(output->poses));
}

/* Sets `*is_found` for a whole cloud of ours. The guard has refused files that are no clouds. */
static bool find_old_file(const Settings *settings, const char *path, CloudFile *file,
                          bool *is_found, Notes *notes, Error *error)
{
    *is_found = false;
    if (!settings->skip_existing || !output_replaces_file(path))
        return true;
    bool is_cloud = cloud_inspect(path, file);
    *is_found = is_cloud && cloud_is_complete(path, file);
    /* Another program's mesh does not tell whether it is whole. */
    if (is_cloud && !file->is_ours && (*is_found || file->style.format->is_for_meshes))
        return fail(
            error,
            "%s: another program wrote it, so it may be out of date; move it away, or leave "
            "out --skip-existing to replace it",
            path);
    if (!*is_found)
        notes_add(notes, NOTE_WARNING_ONCE, "%s is empty or cut short, so it is made again", path);
    *is_found = *is_found && !lacks_companion(&settings->output);
    return true;
}

static bool is_up_to_date(const CloudFile *file, const char *path, const CloudStyle *style,
                          bool has_color, const Provenance *wanted, Notes *notes)
{
    const CloudStyle *old = &file->style;
    const Provenance *made = &file->provenance;
    bool has_same_style =
        old->ascii == style->ascii && old->mesh == style->mesh &&
        (style->format->has_faces_only || file->columns == style_columns(style, has_color));
    if (old->format == style->format && (has_same_style || file->hides_style) && made->is_known &&
        !made->is_partial && made->options == wanted->options && made->cameras == wanted->cameras)
        return true;
    notes_add(notes, NOTE_WARNING_ONCE, "%s %s, so it is made again", path,
              made->is_partial ? "lacks frames"
              : made->is_known ? "was made from other images, options, cameras or poses"
                               : "does not tell how it was made");
    return false;
}

bool resume_frame_is_done(const Settings *settings, Frame *frame, bool *is_done, Error *error)
{
    const FrameInfo *info = &frame->info;
    CloudFile file;
    Checksums sums;
    Provenance wanted = {0};
    if (!find_old_file(settings, info->output, &file, is_done, &frame->notes, error))
        return false;
    if (*is_done && (*is_done = read_checksums(info, &sums))) {
        describe(settings, info, frame->style.units, &sums, &wanted);
        *is_done = is_up_to_date(&file, info->output, &frame->style, frame_is_colored(info),
                                 &wanted, &frame->notes);
    }
    return true;
}

/* False if some frame cannot be read, which the run will then tell of. */
static bool describe_merge(const Settings *settings, Plan *plan, Provenance *merge)
{
    FrameInfo frame;
    NextResult next;
    Error ignored;
    while ((next = plan_next(plan, NULL, &frame, &(Notes){0}, &ignored)) == NEXT_FRAME) {
        Checksums sums;
        Provenance own = {0};
        if (frame.problem || !frame_locate(&frame, &(Notes){0}, &ignored) ||
            !read_checksums(&frame, &sums))
            return false;
        describe(settings, &frame, settings->output.path_style.units, &sums, &own);
        if (!frame.lacks_pose)
            provenance_add_frame(merge, &own);
        plan_release(plan, plan->given);
    }
    return next == NEXT_END;
}

bool resume_merge_is_done(const Settings *settings, Plan *plan, bool *is_done, Notes *notes,
                          Error *error)
{
    const OutputChoices *output = &settings->output;
    CloudFile file;
    Provenance wanted = {0};
    if (!find_old_file(settings, output->path, &file, is_done, notes, error))
        return false;
    if (*is_done) {
        *is_done = describe_merge(settings, plan, &wanted) &&
                   is_up_to_date(&file, output->path, &output->path_style, plan->merges_color,
                                 &wanted, notes);
        plan_rewind(plan);
    }
    return true;
}

bool resume_has_cloud(const char *path)
{
    CloudFile file;
    return output_replaces_file(path) && cloud_inspect(path, &file);
}
