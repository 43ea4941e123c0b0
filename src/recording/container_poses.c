#include "recording/container_poses.h"

#include "container/ros.h"
#include "container/tf_read.h"
#include "text/words.h"

static bool fail_tf_frame(const Capture *capture, const char *to, Error *error)
{
    const char *from = capture->depth->facts.frame_id.text;
    TfPath path;
    error_set(error, ERROR_INPUT, "%s: no tf leads from the depth's frame '%s' to '%.200s'; ",
              capture->depth->container->path, from, to);
    if (!tf_find_path(&capture->tf, from, NULL, &path))
        return error_append(error, "add --track in place of --tf-frame");
    error_append(error, "give --tf-frame one of");
    for (int i = 0; i < path.count; i++)
        error_append(error, "%s %s", i ? "," : "", path.links[i]->parent);
    return false;
}

/*
 * By ROS's rules only a frame that is called optical has a camera's axes, but many drivers use any
 * name for it. The Azure Kinect's driver calls its two optical frames links.
 */
static bool judge_axes(Poses *poses, const char *frame, StringPool *strings, Error *error)
{
    if (poses->choices.axes || words_contain(frame, "opt|depth_camera_link|rgb_camera_link"))
        return true;
    poses->unstated = CONVENTION_AXES;
    if (!words_contain(frame, "link") && !frame_name_is_of_body(frame))
        return true;
    poses->doubt.parts = CONVENTION_AXES;
    poses->doubt.text =
        pool_format(strings, error,
                    "by its name, the frame '%s' may look along x; give --pose-axes "
                    "ros if it does, or camera if it looks along z",
                    frame);
    return poses->doubt.text != NULL;
}

/* Suggests a tf frame nearer to the camera, because a map often starts later than its odometry. */
static bool advise_nearer_frame(const TfPath *path, Moment moment, Notes *notes)
{
    TfPath part = *path;
    while (part.count > 0 && !tf_at(&part, moment, false, &(Transform){0}))
        part.count--;
    bool moves = false;
    for (int i = 0; i < part.count; i++)
        moves |= part.links[i]->varies;
    if (moves)
        notes_add(notes, NOTE_WARNING,
                  "for some frames tf does not reach %s; --tf-frame %s gives more of them a pose",
                  path->end, part.links[part.count - 1]->parent);
    return moves;
}

static bool find_in_tf(Poses *poses, Recording *recording, Capture *capture, Notes *notes,
                       Error *error)
{
    const Stream *depth = capture->depth;
    const char *from = depth->facts.frame_id.text, *to = poses->choices.tf_frame;
    bool only_looks = poses->choices.only_looks, is_sure = true, has_advised = false;
    TfPath path;
    if (only_looks ? !tf_glance(&capture->tf, from, to, &is_sure, error)
                   : !tf_read_all(&capture->tf, from, to, error))
        return false;
    if (!tf_find_path(&capture->tf, from, to, &path))
        return !to || fail_tf_frame(capture, to, error);
    tf_warn_of_other_parents(&capture->tf, &path,
                             (Moment){depth->messages->time, depth->messages->time}, notes);
    poses->source = pool_format(&recording->strings, error, "tf from %s to %s%s", from, path.end,
                                is_sure || to ? "" : " or beyond");
    poses->world = pool_format(&recording->strings, error, "%s", path.end);
    if (!poses->source || !poses->world)
        return false;
    notes_add(notes, NOTE_DETAIL, "poses by %s", poses->source);
    poses->is_fixed = !path.varies;
    if (!judge_axes(poses, from, &recording->strings, error))
        return false;
    for (size_t i = 0; i < recording->count && !only_looks; i++) {
        FrameInfo *frame = &recording->frames[i];
        Moment moment;
        bool has_time = stamp_read(depth, i, &moment, error);
        if (!has_time && error->kind != ERROR_INPUT)
            return false;
        frame->lacks_pose = !has_time || !tf_at(&path, moment, false, &frame->world_from_camera);
        if (has_time && frame->lacks_pose && !to && !has_advised)
            has_advised = advise_nearer_frame(&path, moment, notes);
    }
    return true;
}

bool poses_find_in_container(Poses *poses, Recording *recording, Notes *notes, Error *error)
{
    Capture *capture = &recording->captures.captures->capture;
    const Container *container = capture->depth->container;
    if (container->poses.count && !poses->choices.tf_frame) {
        poses->source = container->path;
        FOR_EACH_FRAME (frame, recording) {
            double time = seconds_of(capture->depth->messages[frame->position].time);
            frame->lacks_pose =
                !trajectory_at(&container->poses, time, 0, &frame->world_from_camera);
        }
        return true;
    }
    if (ros_is_realsense_topic(capture->depth->name) && !poses->choices.tf_frame)
        return true; /* its tf only joins its own sensors */
    return find_in_tf(poses, recording, capture, notes, error);
}
