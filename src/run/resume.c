#include "run/resume.h"

#include <libdeflate.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/output.h"
#include "cloud/inspect.h"

/* 0 for a pipe, since reading it here would leave nothing for the decoder. */
static uint32_t checksum_of(const EncodedImage *image)
{
    Error ignored; /* the decoder reports it later */
    Bytes file = {0};
    bool is_read =
        path_is_file(image->path) && file_read(image->path, IMAGE_FILE_SIZE_MAX, &file, &ignored);
    uint32_t sum = is_read ? libdeflate_crc32(0, file.data, file.size) : 0;
    bytes_free(&file);
    return sum;
}

static uint64_t hash_image(uint64_t hash, const EncodedImage *image)
{
    return image->name ? hash_bytes(hash, &(uint32_t){checksum_of(image)}, sizeof(uint32_t)) : hash;
}

static uint32_t fold_to_32_bits(uint64_t hash)
{
    return (uint32_t)(hash >> 32 ^ hash);
}

/* Omits options that the cloud's header shows anyway, such as normals. */
static uint32_t hash_options(const Settings *settings, bool has_color)
{
    const Processing *p = &settings->processing;
    const double geometry[] = {p->min_depth,        p->max_depth,          p->stride,
                               p->edge_filter,      p->smooth_radius,      p->organized,
                               p->mask_min,         settings->load.mirror, settings->output.voxel,
                               settings->place.axes};
    const double color[] = {p->rgb_norm, p->drop_uncolored, p->uncolored[0], p->uncolored[1],
                            p->uncolored[2]};
    const FusionChoices *fusion = &settings->output.fusion;
    const Ids *ids = &settings->load.mask_ids;
    uint64_t hash = hash_numbers(0, geometry, COUNT_OF(geometry));
    if (p->radial_depth)
        hash = hash_text(hash, "radial");
    /* Each of these counts only if it is given, so older files keep their hashes. */
    for (int row = 0; settings->place.has_transform && row < 3; row++)
        hash = hash_numbers(hash, settings->place.transform.m[row], 4);
    if (settings->output.has_crop)
        hash = hash_bytes(hash, &settings->output.crop, sizeof(Bounds));
    if (ids->count)
        hash = hash_bytes(hash, ids->sorted, ids->count * sizeof *ids->sorted);
    if (settings->output.sample)
        hash = hash_bytes(hash, (long[]){settings->output.sample, settings->output.seed},
                          sizeof(long[2]));
    if (fusion->is_on)
        hash = hash_numbers(hash, (double[]){fusion->min_views, fusion->min_triangles}, 2);
    return fold_to_32_bits(has_color ? hash_numbers(hash + p->lut.hash, color, COUNT_OF(color))
                                     : hash);
}

Provenance resume_provenance(const Settings *settings, const FrameInfo *frame)
{
    const FrameSelection *chosen = &settings->source.frames;
    Error ignored; /* reported when the frame is converted */
    Calibration found;
    uint64_t hash = frame_calibration(frame, &found, &(Notes){0}, &ignored)
                        ? rig_hash(&found, &settings->load.cameras, frame_is_colored(frame))
                        : 0;
    for (int row = 0; row < 3; row++)
        hash = hash_numbers(hash, frame->pose.m[row], 4);
    hash = hash_image(hash_image(hash, &frame->mask), &frame->labels);
    const long selection[] = {chosen->first, chosen->step, chosen->shard, chosen->shard_count};
    if (settings->tracks)
        hash = hash_text(hash, "tracked");
    if (settings->output.merge || settings->tracks)
        hash = hash_bytes(hash, selection, sizeof selection);
    return (Provenance){true, hash_options(settings, frame_is_colored(frame)),
                        fold_to_32_bits(hash)};
}

/*
 * True for a file to keep: a complete cloud, or a non-empty file that is not a cloud by content or
 * by suffix, and so is the user's own.
 */
static bool find_old_file(const Settings *settings, const char *path, CloudFile *file, Notes *notes)
{
    if (!settings->skip_existing || !output_replaces_file(path))
        return false;
    char start[2];
    if (cloud_inspect(path, file)
            ? cloud_is_complete(path, file)
            : file_peek(path, start, sizeof start) && !suffix_promises_cloud(path))
        return true;
    notes_add(notes, NOTE_WARNING_ONCE, "%s is empty, cut short or no cloud, so it is made again",
              path);
    return false;
}

static bool has_same_options(const CloudFile *file, const CloudStyle *style, bool has_color,
                             const Provenance *wanted)
{
    const CloudStyle *old = &file->style;
    bool has_same_style =
        old->ascii == style->ascii && old->mesh == style->mesh &&
        (style->format->has_faces_only || file->columns == style_columns(style, has_color));
    return old->format == style->format && (has_same_style || file->hides_style) &&
           (!file->provenance.is_known || file->provenance.options == wanted->options);
}

static void warn_of_differences(const CloudFile *file, const char *path, bool same_options,
                                const Provenance *wanted, Notes *notes)
{
    if (!file->is_ours)
        notes_add(notes, NOTE_WARNING_ONCE, "%s is kept, though another program wrote it", path);
    else if (!same_options ||
             (file->provenance.is_known && file->provenance.cameras != wanted->cameras))
        notes_add(notes, NOTE_WARNING_ONCE,
                  "%s is kept, though it was made with other options, cameras or poses; leave out "
                  "--skip-existing to make it again",
                  path);
}

bool resume_frame_is_done(const Settings *settings, const FrameInfo *frame, const CloudStyle *style,
                          Notes *notes)
{
    CloudFile file;
    if (!find_old_file(settings, frame->output, &file, notes))
        return false;
    Provenance wanted = resume_provenance(settings, frame);
    warn_of_differences(&file, frame->output,
                        has_same_options(&file, style, frame_is_colored(frame), &wanted), &wanted,
                        notes);
    return true;
}

bool resume_merge_is_done(const Settings *settings, Plan *plan, Notes *notes)
{
    const char *path = settings->output.path;
    Error ignored; /* the run reports it later */
    CloudFile file;
    if (!find_old_file(settings, path, &file, notes))
        return false;
    Provenance wanted = {0};
    for (FrameInfo frame; plan_next(plan, NULL, &frame, &(Notes){0}, &ignored) == NEXT_FRAME;) {
        if (frame.problem || !frame.lacks_pose) {
            Provenance own = resume_provenance(settings, &frame);
            provenance_add_frame(&wanted, &own);
        }
        plan_release(plan, plan->given);
    }
    bool same_options =
        has_same_options(&file, &settings->output.path_style, plan->merges_color, &wanted);
    plan_rewind(plan);
    /* Redo a merge that lacks frames, but keep a smaller one from other options or a shard. */
    bool has_fewer_frames = same_options && settings->source.frames.shard_count == 1 &&
                            file.provenance.frames > 0 && file.provenance.frames < wanted.frames;
    if (file.provenance.is_partial || has_fewer_frames) {
        notes_add(notes, NOTE_WARNING, "%s lacks frames, so it is made again", path);
        return false;
    }
    warn_of_differences(&file, path, same_options, &wanted, notes);
    return true;
}

bool resume_must_keep_old_file(const char *path)
{
    char start[2];
    CloudFile file;
    return output_replaces_file(path) && file_peek(path, start, sizeof start) > 0 &&
           (!cloud_inspect(path, &file) ||
            (cloud_is_complete(path, &file) && !file.provenance.is_partial));
}

bool resume_has_cloud(const char *path)
{
    CloudFile file;
    return output_replaces_file(path) && cloud_inspect(path, &file);
}
