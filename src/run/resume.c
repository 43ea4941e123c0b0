#include "run/resume.h"

#include <libdeflate.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/output.h"
#include "cloud/inspect.h"

/* Not a pipe's, which can be read only once. */
static uint32_t checksum_of(const char *path)
{
    Error ignored; /* the decoder will say so */
    Bytes file = {0};
    bool is_read = path_is_file(path) && file_read(path, IMAGE_FILE_SIZE_MAX, &file, &ignored);
    uint32_t sum = is_read ? libdeflate_crc32(0, file.data, file.size) : 0;
    bytes_free(&file);
    return sum;
}

/* What a header shows anyway, such as normals, is left out. */
uint32_t resume_hash(const Settings *settings, const Recording *recording, const Frame *frame)
{
    const PlanChoices *plan = &settings->plan;
    const Processing *p = &settings->processing;
    Error ignored;
    Calibration found;
    if (!frame_calibration(frame, &recording->calibration, &found, &(Notes){0}, &ignored))
        return 0;
    uint64_t hash = rig_hash(&found, &settings->cameras, frame->color != NULL);

    const double geometry[] = {p->min_depth,     p->max_depth, p->stride,        p->edge_filter,
                               p->smooth_radius, p->organized, settings->mirror, settings->voxel};
    const double color[] = {p->rgb_norm, p->drop_uncolored, p->uncolored[0], p->uncolored[1],
                            p->uncolored[2]};
    const double selection[] = {(double)plan->first, (double)plan->step, (double)plan->shard,
                                (double)plan->shard_count};
    Transform to_output = settings_to_output(settings, &frame->pose);
    hash = hash_numbers(hash, geometry, COUNT_OF(geometry));
    for (int row = 0; row < 3; row++)
        hash = hash_numbers(hash, to_output.m[row], 4);
    if (frame->color)
        hash = hash_numbers(hash + p->lut.hash, color, COUNT_OF(color));
    if (frame->mask)
        hash = hash_bytes(hash, (uint32_t[]){checksum_of(frame->mask), (uint32_t)p->mask_min}, 8);
    if (plan->merge)
        hash = hash_numbers(hash, selection, COUNT_OF(selection));
    return (uint32_t)(hash >> 32 ^ hash);
}

static bool find_whole_cloud(const Settings *settings, const char *path, CloudFile *file,
                             Notes *notes)
{
    if (!settings->skip_existing || !output_replaces_file(path))
        return false;
    if (cloud_inspect(path, file) && cloud_is_whole(path, file))
        return true;
    notes_add(notes, NOTE_FIRST_WARNING, "%s is empty, cut short or no cloud, so it is made again",
              path);
    return false;
}

static void compare_options(const CloudFile *file, const char *path, const CloudStyle *style,
                            bool has_color, uint32_t options, Notes *notes)
{
    const CloudStyle *old = &file->style;
    bool looks_same = old->format == style->format && old->ascii == style->ascii &&
                      old->mesh == style->mesh &&
                      file->columns == 3U + 3 * style->normals + 3 * has_color;
    if (!file->is_ours)
        notes_add(notes, NOTE_FIRST_WARNING, "%s is kept, though another program wrote it", path);
    else if (!looks_same || (file->stamp.is_known && file->stamp.options != options))
        notes_add(notes, NOTE_FIRST_WARNING,
                  "%s is kept, though it was made with other options, cameras or poses; leave out "
                  "--skip-existing to make it again",
                  path);
}

bool resume_frame_is_done(const Settings *settings, const Recording *recording, const Frame *frame,
                          const CloudStyle *style, Notes *notes)
{
    CloudFile file;
    if (!find_whole_cloud(settings, frame->output, &file, notes))
        return false;
    compare_options(&file, frame->output, style, frame->color != NULL,
                    resume_hash(settings, recording, frame), notes);
    return true;
}

bool resume_merge_is_done(const Settings *settings, Plan *plan, Notes *notes)
{
    const char *path = settings->plan.output;
    CloudFile file;
    if (!find_whole_cloud(settings, path, &file, notes))
        return false;
    const atomic_bool never = false;
    Error ignored; /* the run will meet it again */
    Stamp wanted = {0};
    for (Frame frame; plan_next(plan, &never, &frame, &(Notes){0}, &ignored) && frame.depth.path;) {
        if (frame.problem || !frame.lacks_pose) {
            wanted.frames++;
            wanted.options += resume_hash(settings, &plan->recording, &frame);
        }
    }
    plan_rewind(plan);
    if (file.stamp.is_partial || (file.stamp.frames > 0 && file.stamp.frames < wanted.frames)) {
        notes_add(notes, NOTE_WARNING, "%s lacks frames, so it is made again", path);
        return false;
    }
    CloudStyle style;
    if (settings_style(settings, path, &style, &ignored))
        compare_options(&file, path, &style, plan->merges_color, wanted.options, notes);
    return true;
}

bool resume_old_is_better(const char *path)
{
    char start[2];
    CloudFile file;
    return output_replaces_file(path) && file_peek(path, start, sizeof start) > 0 &&
           (!cloud_inspect(path, &file) || (cloud_is_whole(path, &file) && !file.stamp.is_partial));
}

bool resume_has_cloud(const char *path)
{
    CloudFile file;
    return output_replaces_file(path) && cloud_inspect(path, &file);
}
