#include "run/settings.h"

#include "base/words.h"

bool settings_style(const Settings *settings, const char *path, CloudStyle *style, Error *error)
{
    *style = settings->style;
    if (!settings->format_given && path) {
        if (words_match_suffix(path, "obj|stl|off|glb|gltf|xyz|pts|csv|las|laz|e57|npz"))
            return fail_usage(error, "%s: that format is not written; name a .ply, .pcd or .npy",
                              path);
        style->format = format_of_path(path);
    }
    if (style->mesh && style->format != FORMAT_PLY)
        return fail_usage(error, "--mesh needs PLY, as %s holds no faces; write a .ply",
                          format_name(style->format));
    if (style->ascii && style->format == FORMAT_NPY)
        return fail_usage(error, "npy has no text form; leave out --ascii");
    return true;
}

Transform settings_to_output(const Settings *settings, const Transform *pose)
{
    static const Transform axes[] = {
        [AXES_CAMERA] = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        [AXES_OPENGL] = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}},
        [AXES_ROS] = {{{0, 0, 1, 0}, {-1, 0, 0, 0}, {0, -1, 0, 0}}},
    };
    return transform_compose(&axes[settings->axes], pose);
}
