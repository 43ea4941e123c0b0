#include "recording/join_poses.h"

#include <math.h>
#include <stdlib.h>

#include "match/join.h"
#include "text/number.h"

/*
 * Poses per second, assumed when the labels' unit is unknown. trajectory_at interpolates across at
 * most 0.1 s, which is then 3.5 steps: a gap of three steps is bridged, and one of four is not.
 */
#define ASSUMED_POSE_RATE 35
/* Nanoseconds to seconds is 10^9, the largest ratio between two of s, ms, us and ns. */
enum { UNIT_POWER_MAX = 9 };

typedef struct {
    Join join;
    const Recording *recording;
    const Trajectory *trajectory;
    Notes *notes;
    Error *error;
} PoseJoin;

/* How a column's value becomes a pose's label: (value - offset) * factor. */
typedef struct {
    double offset, factor;
    double per_second; /* as in Matching; if 0, the label is rounded and must match exactly */
    Basis basis;
} Mapping;

static const Mapping as_frame_number = {.factor = 1};

static bool match_column(PoseJoin *poses, const char *how, const Column *column, Mapping mapping)
{
    size_t count = poses->join.frames->count;
    Matching *matching = join_add(&poses->join, how, mapping.basis, column, poses->error);
    if (!matching)
        return false;
    matching->per_second = mapping.per_second;
    for (size_t i = 0; i < count; i++) {
        Transform unused;
        double label = (column->values[i] - mapping.offset) * mapping.factor;
        label = mapping.per_second > 0 ? label : round(label);
        if (!isnan(label) && trajectory_at(poses->trajectory, label, mapping.per_second, &unused))
            matching_set(matching, i, label);
    }
    /* A guess counts only if it matches most of the frames. */
    if (mapping.basis == BASIS_GUESS && 2 * matching->matched <= count)
        matching->matched = 0;
    return true;
}

/* True for a column of integers that are unique, or that vary more than any other column's. */
static bool may_be_frame_number(const Series *frames, const Column *column)
{
    return !column->is_time && !column->is_arbitrary &&
           (column->is_unique || column == series_number_column(frames));
}

static bool match_by_labels(PoseJoin *poses)
{
    const Trajectory *trajectory = poses->trajectory;
    bool are_integers = true;
    for (size_t i = 0; i < trajectory->count; i++)
        are_integers &= number_is_integer(trajectory->poses[i].label, 0, INFINITY);
    FOR_EACH_COLUMN (column, poses->join.frames) {
        Mapping as_time = {.factor = trajectory->per_second,
                           .per_second = trajectory->per_second,
                           .basis = column->place <= 0 ? BASIS_TIMESTAMPS : BASIS_PLAIN};
        if (column->is_time && trajectory->labels_are_times &&
            (column->is_unique || !column->is_whole_seconds) &&
            !match_column(poses, "by time", column, as_time))
            return false;
        /* A Unix time is an integer too, but was already matched by time above. */
        if (are_integers && may_be_frame_number(poses->join.frames, column) &&
            !(trajectory->labels_are_times && number_epoch_unit(column->min) > 0) &&
            !match_column(poses, "by frame number", column, as_frame_number))
            return false;
    }
    return true;
}

/* Names and labels may be times in different units (s, ms, us, ns), so try each ratio. */
static bool guess_units(PoseJoin *poses)
{
    const Trajectory *trajectory = poses->trajectory;
    double step, first = trajectory->poses->label;
    if (!trajectory_median_step(trajectory, &step, poses->error))
        return false;
    double span = trajectory->poses[trajectory->count - 1].label - first;
    Mapping guess = {.per_second = ASSUMED_POSE_RATE * step, .basis = BASIS_GUESS};

    FOR_EACH_COLUMN (column, poses->join.frames) {
        for (int power = -UNIT_POWER_MAX; power <= UNIT_POWER_MAX; power += 3) {
            guess.factor = pow(10, power);
            double own_span = (column->max - column->min) * guess.factor;
            /*
             * Numbers scaled down far enough fit inside any trajectory that starts near 0, so there
             * the frames must span at least half of it.
             */
            bool is_plausible = first > span || 2 * own_span >= span;
            bool may_be_time = column_may_be_clock(column) || (column->is_time && power != 0);
            if (is_plausible && may_be_time && !match_column(poses, "by time", column, guess))
                return false;
        }
    }
    return true;
}

/* The greatest common divisor of the differences between the values: 10 for 5, 15, 35. */
static double common_step(const Column *column, size_t count)
{
    double step = 0;
    for (size_t i = 0; i < count; i++)
        step = number_gcd(step, column->values[i] - column->min);
    return step;
}

/* How many frames there would be if none were missing between the first and the last. */
static double count_in_range(const Column *column, size_t count)
{
    return (column->max - column->min) / fmax(common_step(column, count), 1) + 1;
}

static bool match_in_order(PoseJoin *poses)
{
    const Series *frames = poses->join.frames;
    size_t count = poses->trajectory->count;
    Matching *matching = join_add(&poses->join, "in order", BASIS_PLAIN, NULL, poses->error);
    if (!matching)
        return false;
    FOR_EACH_FRAME (frame, poses->recording)
        matching_set(
            matching, frame->position,
            (double)(count == frames->count ? frame->position : frame->position_with_gaps));
    if (count != frames->count)
        return true;

    const Column *frame_numbers = series_number_column(frames);
    if (frame_numbers && frame_numbers->is_unique && !column_may_be_clock(frame_numbers)) {
        bool ascends = true;
        for (size_t i = 1; i < frames->count; i++)
            ascends &= !(frame_numbers->values[i] < frame_numbers->values[i - 1]);
        if (!ascends || count_in_range(frame_numbers, frames->count) != (double)count)
            notes_add(poses->notes, NOTE_WARNING,
                      "%s: its %zu poses go to the %zu frames in order, not by the frames' "
                      "numbers, which %s",
                      poses->join.source, count, count, ascends ? "have gaps" : "are out of order");
    }
    /* Names that number the frames 0 to count - 1 in another order give a conflicting matching. */
    FOR_EACH_COLUMN (column, frames)
        if (!column->is_time && column->is_unique && column->distinct == count &&
            column->max < (double)count &&
            !match_column(poses, "by frame number", column, as_frame_number))
            return false;
    return true;
}

/*
 * For poses without labels, when there is not one per frame: a frame's number gives its pose's
 * position in the file. Frames 10, 20 and 40 with four poses get the first, second and fourth.
 */
static bool match_by_position(PoseJoin *poses, const Column *column, bool only_if_fills_range)
{
    const char *source = poses->join.source;
    size_t frames = poses->join.frames->count;
    double count = (double)poses->trajectory->count;
    Mapping mapping = as_frame_number;
    bool fills_range = column->max >= count && count_in_range(column, frames) == count;
    bool counts_from_one = column->max == count && column->min >= 1;
    bool overruns = column->max >= count && column->max - column->min >= (double)frames;
    if (!fills_range && (only_if_fills_range || (overruns && !counts_from_one)))
        return true;
    if (fills_range) {
        mapping = (Mapping){.offset = column->min, .factor = 1 / common_step(column, frames)};
    } else if (counts_from_one) {
        mapping.offset = 1;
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
    return match_column(poses, "by frame number", column, mapping);
}

/* The labels in our own files are in seconds, or are frame numbers that count as seconds. */
static const Mapping as_own_label = {.factor = 1, .per_second = 1};

/* Release 1.1.0 saved an Azure Kinect's times without their start offset, so try both forms. */
static bool match_own_times(PoseJoin *poses, const Column *times)
{
    const OpenContainer *open = poses->recording->captures.containers;
    Mapping shifted = as_own_label;
    shifted.offset = open ? seconds_of(open->container.start_offset) : 0;
    if (!match_column(poses, "by time", times, as_own_label) ||
        (shifted.offset > 0 && !match_column(poses, "by time", times, shifted)))
        return false;
    Matching *both = poses->join.matchings;
    if (shifted.offset > 0) /* discard the worse one */
        both[both[1].matched <= both[0].matched].matched = 0;
    return true;
}

/* For a file from --save-poses, whose labels are those that recording_pose_labels gives. */
static bool match_own_labels(PoseJoin *poses)
{
    const Trajectory *trajectory = poses->trajectory;
    const Column *labels = recording_pose_labels(poses->recording);
    size_t count = poses->join.frames->count;
    if (labels)
        return labels->is_time ? match_own_times(poses, labels)
                               : match_column(poses, "by frame number", labels, as_own_label);
    if (trajectory->poses[trajectory->count - 1].label >= (double)count)
        return true;
    Matching *matching = join_add(&poses->join, "in order", BASIS_PLAIN, NULL, poses->error);
    Transform unused;
    for (size_t i = 0; matching && i < count; i++)
        if (trajectory_at(trajectory, (double)i, 0, &unused))
            matching_set(matching, i, (double)i);
    return matching != NULL;
}

static bool add_matchings(PoseJoin *poses)
{
    const Trajectory *trajectory = poses->trajectory;
    const Series *frames = poses->join.frames;
    if (trajectory->is_ours && trajectory->is_labelled)
        return match_own_labels(poses) &&
               (join_most_matched(&poses->join) > 0 || match_by_labels(poses));
    if (trajectory->is_labelled) {
        if (!match_by_labels(poses))
            return false;
        size_t matched = join_most_matched(&poses->join);
        if (!trajectory_is_sequential(trajectory))
            return !trajectory->labels_are_times || 2 * matched >= frames->count ||
                   guess_units(poses);
        if (matched == frames->count)
            return true;
    }
    /* Labels 0, 1, 2, ... that leave frames unmatched may be only positions in the file. */
    size_t stated = poses->join.count;
    bool in_order = trajectory->count == frames->count ||
                    trajectory->count == poses->recording->count_with_gaps;
    bool ok = !in_order || match_in_order(poses);
    FOR_EACH_COLUMN (column, frames)
        if (!in_order && may_be_frame_number(frames, column))
            ok = ok && match_by_position(poses, column, trajectory->is_labelled);
    for (size_t i = 0; i < stated && poses->join.count > stated; i++)
        poses->join.matchings[i].matched = 0;
    return ok && (poses->join.count > 0 ||
                  fail(poses->error,
                       "%s: %zu poses for %zu frames, and the frames' names do not number them; "
                       "give a pose for each frame",
                       poses->join.source, trajectory->count, frames->count));
}

bool join_poses(Recording *recording, const Trajectory *trajectory, const PoseCamera **cameras,
                Notes *notes, Error *error)
{
    PoseJoin poses = {.join = {.frames = &recording->names, .source = trajectory->path},
                      .recording = recording,
                      .trajectory = trajectory,
                      .notes = notes,
                      .error = error};
    const Matching *best = NULL;
    bool ok = add_matchings(&poses) && join_choose(&poses.join, &best, notes, error);
    if (ok && best)
        notes_add(notes, NOTE_DETAIL, "poses from %s, %s", trajectory->path, best->how);
    FOR_EACH_FRAME (frame, recording) {
        frame->lacks_pose = !best || isnan(best->found[frame->position]) ||
                            !trajectory_at(trajectory, best->found[frame->position],
                                           best->per_second, &frame->world_from_camera);
        if (cameras && best && !frame->lacks_pose)
            cameras[frame->position] =
                trajectory_camera_at(trajectory, best->found[frame->position]);
    }
    join_free(&poses.join);
    return ok;
}
