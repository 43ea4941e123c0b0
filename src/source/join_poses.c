#include "source/join_poses.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "match/join.h"

typedef struct {
    Join join;
    const Recording *recording;
    const Trajectory *trajectory;
    Notes *notes;
    Error *error;
} PoseJoin;

/* A frame's label is (its value - offset) * factor. NULL on failure. */
static Matching *read_column(PoseJoin *poses, const char *how, const Column *column, double offset,
                             double factor, double per_second)
{
    Matching *matching = join_add(&poses->join, how, column, poses->error);
    for (size_t i = 0; matching && i < poses->join.frames->count; i++) {
        Transform pose;
        double label = (column->values[i] - offset) * factor;
        label = per_second > 0 ? label : round(label);
        if (!isnan(label) && trajectory_at(poses->trajectory, label, per_second, &pose))
            matching_set(matching, i, label);
    }
    if (matching)
        matching->per_second = per_second;
    return matching;
}

/* One that no two frames share; if there is none such, the one that changes most. */
static bool may_count(const Series *frames, const Column *column)
{
    return !column->is_time && (column->is_unique || column == series_number_column(frames));
}

static bool read_stated_labels(PoseJoin *poses)
{
    const Trajectory *trajectory = poses->trajectory;
    bool are_whole = true;
    for (size_t i = 0; i < trajectory->count; i++)
        are_whole &= number_is_integer(trajectory->poses[i].label, 0, INFINITY);
    FOR_EACH_COLUMN (column, poses->join.frames) {
        if (column->is_time && trajectory->labels_are_times &&
            (column->is_unique || !column->is_whole_seconds)) {
            Matching *matching = read_column(poses, "by time", column, 0, trajectory->per_second,
                                             trajectory->per_second);
            if (!matching)
                return false;
            matching->has_trusted_times = column->place <= 0;
        }
        /* A time since 1970 is a whole number too, and has been read as what it is. */
        if (are_whole && may_count(poses->join.frames, column) &&
            !(trajectory->labels_are_times && number_epoch_unit(column->min) > 0) &&
            !read_column(poses, "by frame number", column, 0, 1, 0))
            return false;
    }
    return true;
}

/* Names and labels may both come from a clock, each in its own power of 1000 of a second. */
static bool guess_units(PoseJoin *poses)
{
    const Trajectory *trajectory = poses->trajectory;
    double *labels = calloc(trajectory->count, sizeof *labels);
    if (!labels)
        return fail_memory(poses->error);
    for (size_t i = 0; i < trajectory->count; i++)
        labels[i] = trajectory->poses[i].label;
    double first = labels[0], span = labels[trajectory->count - 1] - first;
    /* As if poses came at 35 a second: then a gap of three is bridged, and no longer one. */
    double per_second = 35 * numbers_median_step(labels, trajectory->count);
    free(labels);

    FOR_EACH_COLUMN (column, poses->join.frames) {
        for (int power = -9; power <= 9; power += 3) {
            double factor = pow(10, power), own_span = (column->max - column->min) * factor;
            /* Small enough numbers fall within any trajectory that starts near 0. */
            bool is_plausible = first > span || 2 * own_span >= span;
            if (!is_plausible || !(column_may_be_clock(column) || (column->is_time && power != 0)))
                continue;
            Matching *matching = read_column(poses, "by time", column, 0, factor, per_second);
            if (!matching)
                return false;
            matching->is_guess = true;
            if (2 * matching->matched <= poses->join.frames->count)
                matching->matched = 0;
        }
    }
    return true;
}

/* The largest step of which the differences between the values are all multiples. */
static double common_step(const Column *column, size_t count)
{
    double step = 0;
    for (size_t i = 0; i < count; i++)
        step = number_gcd(step, column->values[i] - column->min);
    return step;
}

/* How many frames there would be if none were missing between the first and the last. */
static double unbroken_count(const Column *column, size_t count)
{
    return (column->max - column->min) / fmax(common_step(column, count), 1) + 1;
}

static bool read_in_order(PoseJoin *poses)
{
    const Recording *recording = poses->recording;
    const Series *frames = poses->join.frames;
    size_t count = poses->trajectory->count;
    Matching *matching = join_add(&poses->join, "in order", NULL, poses->error);
    if (!matching)
        return false;
    for (const FrameInfo *frame = recording->frames; frame < recording->frames + recording->count;
         frame++)
        matching_set(
            matching, frame->position,
            (double)(count == frames->count ? frame->position : frame->position_with_gaps));
    if (count != frames->count)
        return true;

    const Column *counter = series_number_column(frames);
    if (counter && counter->is_unique && !column_may_be_clock(counter)) {
        bool ascends = true;
        for (size_t i = 1; i < frames->count; i++)
            ascends &= !(counter->values[i] < counter->values[i - 1]);
        if (!ascends || unbroken_count(counter, frames->count) != (double)count)
            notes_add(poses->notes, NOTE_WARNING,
                      "%s: its %zu poses go to the %zu frames in order, not by the frames' "
                      "numbers, which %s",
                      poses->join.source, count, count, ascends ? "have gaps" : "are out of order");
    }
    /* Frames that are numbered just as the poses are, but in another order, are a rival reading. */
    FOR_EACH_COLUMN (column, frames)
        if (!column->is_time && column->is_unique && column->distinct == count &&
            column->max < (double)count && !read_column(poses, "by frame number", column, 0, 1, 0))
            return false;
    return true;
}

/* Poses without labels, and not one for each frame: the names must say which is whose. */
static bool read_numbered(PoseJoin *poses, const Column *column, bool only_if_spanned)
{
    const char *source = poses->join.source;
    size_t frames = poses->join.frames->count;
    double count = (double)poses->trajectory->count, first = 0, step = 1;
    bool is_spanned = column->max >= count && unbroken_count(column, frames) == count;
    bool ends_as_from_one = column->max == count && column->min >= 1;
    bool overruns = column->max >= count && column->max - column->min >= (double)frames;
    if (!is_spanned && (only_if_spanned || (overruns && !ends_as_from_one)))
        return true;
    if (is_spanned) {
        first = column->min;
        step = common_step(column, frames);
    } else if (ends_as_from_one) {
        first = 1;
        notes_add(poses->notes, NOTE_WARNING,
                  "%s: its first pose is taken as frame 1's; as frame 0's, it would leave frame "
                  "%.0f without one",
                  source, count);
    } else if (column->min >= 1 && column->min < count) {
        notes_add(poses->notes, column->min == 1 ? NOTE_WARNING : NOTE_INFO,
                  "%s: %.0f poses for %zu frames; its first pose is taken as frame 0's, so frame "
                  "%.0f gets line %.0f; if the frames count from 1, put a spare pose first",
                  source, count, frames, column->min, column->min + 1);
    }
    return read_column(poses, "by frame number", column, first, 1 / step, 0) != NULL;
}

static bool add_matchings(PoseJoin *poses)
{
    const Trajectory *trajectory = poses->trajectory;
    const Series *frames = poses->join.frames;
    if (trajectory->is_labelled) {
        if (!read_stated_labels(poses))
            return false;
        size_t matched = join_most_matched(&poses->join);
        if (!trajectory_is_sequential(trajectory))
            return !trajectory->labels_are_times || 2 * matched >= frames->count ||
                   guess_units(poses);
        if (matched == frames->count)
            return true;
    }
    /* Labels that run 0, 1, 2 and leave frames out may be no more than places in the file. */
    size_t stated = poses->join.count;
    bool in_order = trajectory->count == frames->count ||
                    trajectory->count == poses->recording->count_with_gaps;
    bool ok = !in_order || read_in_order(poses);
    FOR_EACH_COLUMN (column, frames)
        if (!in_order && may_count(frames, column))
            ok = ok && read_numbered(poses, column, trajectory->is_labelled);
    for (size_t i = 0; i < stated && poses->join.count > stated; i++)
        poses->join.matchings[i].matched = 0;
    return ok && (poses->join.count > 0 ||
                  fail(poses->error,
                       "%s: %zu poses for %zu frames, and the frames' names do not number them; "
                       "give a pose for each frame",
                       poses->join.source, trajectory->count, frames->count));
}

bool join_poses(Recording *recording, const Trajectory *trajectory, Notes *notes, Error *error)
{
    PoseJoin poses = {
        {&recording->names, NULL, trajectory->path}, recording, trajectory, notes, error};
    const Matching *best = NULL;
    bool ok = add_matchings(&poses) && join_choose(&poses.join, &best, notes, error);
    if (ok && best)
        notes_add(notes, NOTE_DETAIL, "poses from %s, %s", trajectory->path, best->how);
    for (FrameInfo *frame = recording->frames; ok && frame < recording->frames + recording->count;
         frame++)
        frame->lacks_pose = !best || isnan(best->found[frame->position]) ||
                            !trajectory_at(trajectory, best->found[frame->position],
                                           best->per_second, &frame->pose);
    join_free(&poses.join);
    return ok;
}
