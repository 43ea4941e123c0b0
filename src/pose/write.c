#include "pose/write.h"

#include <ctype.h>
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

bool pose_write_partial_mark(Output *output, Error *error)
{
    static const char mark[] = "# partial\n";
    return output_write(output, mark, sizeof mark - 1, error);
}

bool pose_file_is_ours(const char *path)
{
    char start[sizeof OUR_POSES_MARK];
    size_t size = file_peek(path, start, sizeof start);
    return size > 0 && memcmp(start, OUR_POSES_MARK, size) == 0;
}

bool pose_file_is_complete(const char *path)
{
    char end[2] = "";
    FILE *file = fopen(path, "re");
    bool is_read = file && fseek(file, -2, SEEK_END) == 0 && fread(end, 1, 2, file) == 2;
    if (file)
        fclose(file);
    return is_read && isdigit((unsigned char)end[0]) && end[1] == '\n';
}
