#include "run/partial.h"

#include "base/output.h"
#include "cloud/inspect.h"
#include "pose/write.h"

/* Below one in so many, the other frames mostly cover what those without a pose saw. */
enum { UNPLACED_ONE_IN = 10 };

void partial_judge(const Plan *plan, Summary *summary)
{
    const FrameSelection *chosen = &plan->settings->source.frames;
    const size_t *frames = summary->frames;
    size_t with_depth = frames[FRAME_CONVERTED] + frames[FRAME_EMPTIED] + frames[FRAME_EXISTS] +
                        summary->unplaced_frames;
    summary->lacks_many_poses = UNPLACED_ONE_IN * summary->unplaced_frames > with_depth;
    Provenance *provenance = &summary->totals.provenance;
    provenance->is_partial =
        frames[FRAME_FAILED] > 0 || summary->lacks_many_poses || plan_has_damage(plan);
    provenance->shard_count = chosen->shard_count;
    provenance->shard = chosen->shard;
}

/* A shard's file is complete as that shard's, so only the same shard may make it again. */
static bool must_keep(Provenance old, const Provenance *made)
{
    return !old.is_partial &&
           (made->is_partial || old.shard_count != made->shard_count || old.shard != made->shard);
}

/* NULL if every output may be written. */
static const char *file_to_keep(const OutputChoices *output, const Provenance *made, bool has_merge,
                                bool has_poses)
{
    CloudFile file;
    ImageTag tag;
    if (has_merge && output_replaces_file(output->path) && cloud_inspect(output->path, &file) &&
        (!file.is_ours || cloud_is_complete(output->path, &file)) &&
        must_keep(file.provenance, made))
        return output->path;
    if (has_merge && output_replaces_file(output->preview) &&
        image_read_tag(output->preview, &tag) && must_keep(provenance_parse(tag.words), made))
        return output->preview;
    if (has_poses && output_replaces_file(output->poses) &&
        must_keep(pose_read_gaps(output->poses), made))
        return output->poses;
    return NULL;
}

bool partial_check_outputs(const OutputChoices *output, const Summary *summary, bool has_merge,
                           bool has_poses, Error *error)
{
    const Provenance *made = &summary->totals.provenance;
    const char *kept = made->is_partial || made->shard_count > 1
                           ? file_to_keep(output, made, has_merge, has_poses)
                           : NULL;
    if (!kept)
        return true;
    error_set(error, ERROR_INPUT, "%s: the old file is kept, as the new one ", kept);
    if (summary->frames[FRAME_FAILED])
        error_append(error, "lacks frames that failed (%zu); mend them",
                     summary->frames[FRAME_FAILED]);
    else if (summary->lacks_many_poses)
        error_append(error, "lacks frames that have no pose (%zu); give them one",
                     summary->unplaced_frames);
    else if (made->is_partial)
        error_append(error, "comes from a damaged recording; mend that");
    else
        error_append(error, "holds only shard %ld; leave out --shard", made->shard);
    return error_append(error, ", or write to a new file");
}
