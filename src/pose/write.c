#include "pose/write.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "pose/readers.h"

#define HEADER OUR_POSES_MARK "\n# time tx ty tz qx qy qz qw\n"

bool pose_write(Output *output, bool is_first, double label, const Transform *pose, Error *error)
{
    if (transform_determinant(pose) < 0)
        return fail(error, "%s: the poses mirror, which no quaternion can; leave out --save-poses",
                    output->label);
    Quaternion q = transform_quaternion(pose);
    char text[sizeof HEADER + 8 * 32];
    int length = snprintf(text, sizeof text, "%s%.*f %.17g %.17g %.17g %.17g %.17g %.17g %.17g\n",
                          is_first ? HEADER : "", label == floor(label) ? 0 : 6, label,
                          pose->m[0][3], pose->m[1][3], pose->m[2][3], q.x, q.y, q.z, q.w);
    return output_write(output, text, (size_t)length, error);
}

bool pose_file_is_ours(const char *path)
{
    char start[sizeof OUR_POSES_MARK];
    return file_peek(path, start, sizeof start) > 0 && strcmp(start, OUR_POSES_MARK) == 0;
}
