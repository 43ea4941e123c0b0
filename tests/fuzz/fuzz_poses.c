/* Poses are sorted, rigid or lost, survive writing, and ignore line endings. */
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "check.h"
#include "input.h"
#include "pose/load.h"
#include "pose/write.h"

static bool load(ByteView file, Trajectory *trajectory)
{
    Error error = {0};
    return succeeded(trajectory_load(input_as_file(file.data, file.size), trajectory, &error),
                     &error);
}

static void check_near(const Transform *a, const Transform *b, double rotation_tolerance)
{
    for (int i = 0; i < 12; i++)
        assert(fabs(a->m[i / 4][i % 4] - b->m[i / 4][i % 4]) <= (i % 4 < 3) * rotation_tolerance);
}

static void check_round_trip(const Pose *pose)
{
    const char *path = input_as_file((const uint8_t *)"", 0);
    Output output = {.state = OUTPUT_STREAM, .descriptor = open(path, O_WRONLY), .label = path};
    Trajectory read;
    Transform found;
    Error error;
    bool ok = pose_write_header(&output, false, (FoundFocal){0}, &error) &&
              pose_write(&output, pose->label, &pose->transform, &error) &&
              trajectory_load(path, &read, &error) && trajectory_at(&read, pose->label, 0, &found);
    assert(ok && read.count == 1 && read.is_ours && !read.doubt.parts && pose_file_is_ours(path));
    /* A matrix that was printed to a few digits comes back as the true rotation next to it. */
    check_near(&pose->transform, &found, 1e-9 + 4 * transform_distortion(&pose->transform));
    trajectory_free(&read);
    close(output.descriptor);
}

static void check_pose(const Trajectory *trajectory, size_t index, const Pose *from_crlf)
{
    const Pose *pose = &trajectory->poses[index], *before = pose - (index > 0);
    assert(isfinite(pose->label) && before->label <= pose->label);
    assert(pose->label == from_crlf->label);
    Transform between;
    if (trajectory->labels_are_times &&
        trajectory_at(trajectory, before->label / 2 + pose->label / 2, 1, &between))
        assert(transform_is_finite(&between) && transform_is_rigid(&between));
    if (!transform_is_finite(&pose->transform))
        return;
    assert(transform_is_rigid(&pose->transform));
    check_near(&pose->transform, &from_crlf->transform, 0);
    if (index < 2 && fabs(pose->label) < OWN_LABEL_MAX &&
        transform_determinant(&pose->transform) > 0)
        check_round_trip(pose);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Trajectory poses, other;
    bool ok = load((ByteView){data, size}, &poses), other_ok = load(with_crlf(data, size), &other);
    assert(ok == other_ok && poses.count == other.count && poses.per_second == other.per_second);
    for (size_t i = 0; ok && i < poses.count; i++)
        check_pose(&poses, i, &other.poses[i]);
    trajectory_reread(&poses, (PoseConvention){0}, (PoseConvention){.is_inverse = true});
    trajectory_free(&poses);
    trajectory_free(&other);
    return 0;
}
