#include "pose/convention.h"

#include <math.h>

unsigned conventions_differ(PoseConvention a, PoseConvention b)
{
    return (a.is_inverse != b.is_inverse ? CONVENTION_DIRECTION : 0U) |
           (a.is_scalar_first != b.is_scalar_first ? CONVENTION_ORDER : 0U) |
           (a.unit_power != b.unit_power ? CONVENTION_UNIT : 0U) |
           (a.axes != b.axes ? CONVENTION_AXES : 0U);
}

static Transform with_rotation(const Transform *pose, Quaternion rotation)
{
    return transform_from_quaternion(rotation,
                                     (double[]){pose->m[0][3], pose->m[1][3], pose->m[2][3]});
}

static Transform with_unit(Transform pose, int power)
{
    double factor = pow(10, power);
    for (int row = 0; row < 3; row++)
        pose.m[row][3] *= factor;
    return pose;
}

Transform convention_read(PoseConvention convention, const Transform *stored)
{
    Transform pose = with_unit(*stored, convention.unit_power);
    if (convention.is_scalar_first) {
        Quaternion q = transform_quaternion(&pose);
        pose = with_rotation(&pose, (Quaternion){q.y, q.z, q.w, q.x});
    }
    return convention.is_inverse ? transform_inverse(&pose) : pose;
}

Transform convention_store(PoseConvention convention, const Transform *world_from_body)
{
    Transform pose = convention.is_inverse ? transform_inverse(world_from_body) : *world_from_body;
    if (convention.is_scalar_first) {
        Quaternion q = transform_quaternion(&pose);
        pose = with_rotation(&pose, (Quaternion){q.w, q.x, q.y, q.z});
    }
    return with_unit(pose, -convention.unit_power);
}

Transform mount_with_axes(const Mount *mount, PoseAxes axes)
{
    if (axes == POSE_AXES_UNSTATED)
        return mount->body_from_camera;
    Transform turn = axes_from_camera(axes == POSE_AXES_ROS      ? AXES_ROS
                                      : axes == POSE_AXES_OPENGL ? AXES_OPENGL
                                                                 : AXES_CAMERA);
    return mount->is_calibrated ? turn : transform_compose(&mount->body_from_camera, &turn);
}
