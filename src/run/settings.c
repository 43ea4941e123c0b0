#include "run/settings.h"

Transform settings_to_output(const Settings *settings, const Transform *pose)
{
    static const Transform axes[] = {
        [AXES_CAMERA] = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        [AXES_OPENGL] = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}},
        [AXES_ROS] = {{{0, 0, 1, 0}, {-1, 0, 0, 0}, {0, -1, 0, 0}}},
    };
    return transform_compose(&axes[settings->axes], pose);
}
