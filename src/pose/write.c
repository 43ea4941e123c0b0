#include "pose/write.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "pose/readers.h"

#define RIG_MARK "{\"" OUR_RIG_KEY "\""

bool pose_write_header(Output *output, bool is_rig, FoundFocal focal, Error *error)
{
    char text[256];
    int length = snprintf(
        text, sizeof text,
        is_rig ? RIG_MARK ": \"each camera's pose in metres, with x right, y down and z forward%s\""
               : OUR_POSES_MARK "%s\n# time tx ty tz qx qy qz qw\n",
        found_focal_remark(focal).text);
    return output_write(output, text, (size_t)length, error);
}

bool pose_write(Output *output, double label, const Transform *world_from_camera, Error *error)
{
    if (transform_determinant(world_from_camera) < 0)
        return fail(error, "%s: the poses mirror, which no quaternion can; leave out --save-poses",
                    output->label);
    Quaternion q = transform_quaternion(world_from_camera);
    char text[8 * 32];
    int length =
        snprintf(text, sizeof text, "%.*f %.17g %.17g %.17g %.17g %.17g %.17g %.17g\n",
                 label == floor(label) ? 0 : 6, label, world_from_camera->m[0][3],
                 world_from_camera->m[1][3], world_from_camera->m[2][3], q.x, q.y, q.z, q.w);
    return output_write(output, text, (size_t)length, error);
}

static json_t *list_rows(const Transform *pose)
{
    const double(*m)[4] = pose->m;
    return json_pack("[[ffff][ffff][ffff][iiii]]", m[0][0], m[0][1], m[0][2], m[0][3], m[1][0],
                     m[1][1], m[1][2], m[1][3], m[2][0], m[2][1], m[2][2], m[2][3], 0, 0, 0, 1);
}

/* In a key that is looked up, a bar would separate alternatives. */
bool pose_can_name_camera(const char *name)
{
    json_t *text = json_string(name);
    bool is_text = text != NULL;
    json_decref(text);
    return is_text && !strchr(name, '|');
}

bool pose_write_camera(Output *output, bool is_last, const char *name,
                       const Transform *world_from_camera, Error *error)
{
    json_t *camera = json_pack("{s:{s:o}}", name, "camera_to_world", list_rows(world_from_camera));
    char *text = camera ? json_dumps(camera, JSON_EMBED) : NULL;
    const char *parts[] = {",\n ", text, is_last ? "}\n" : ""};
    bool ok = text || fail_memory(error);
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++)
        ok = output_write(output, parts[i], strlen(parts[i]), error);
    free(text);
    json_decref(camera);
    return ok;
}

bool pose_write_gaps(Output *output, const Provenance *provenance, Error *error)
{
    ProvenanceText gaps = provenance_gaps(provenance);
    char line[sizeof gaps + 2];
    return !*gaps.text ||
           output_write(output, line, (size_t)sprintf(line, "#%s\n", gaps.text), error);
}

bool pose_file_is_ours(const char *path)
{
    char start[sizeof OUR_POSES_MARK];
    size_t size = file_peek(path, start, sizeof start);
    return size > 0 && (memcmp(start, OUR_POSES_MARK, size) == 0 ||
                        memcmp(start, RIG_MARK, MIN(size, strlen(RIG_MARK))) == 0);
}

Provenance pose_read_gaps(const char *path)
{
    enum { END_SIZE = 64 }; /* more than the comment, and less than the header */
    char end[END_SIZE + 1] = "";
    FILE *file = fopen(path, "re");
    bool is_read =
        file && fseek(file, -END_SIZE, SEEK_END) == 0 && fread(end, 1, END_SIZE, file) == END_SIZE;
    if (file)
        fclose(file);
    const char *comment = strrchr(end, '#');
    Provenance gaps = provenance_parse(comment ? comment : "");
    gaps.is_partial |= !is_read ||
                       !(isdigit((unsigned char)end[END_SIZE - 2]) || end[END_SIZE - 2] == '}') ||
                       end[END_SIZE - 1] != '\n';
    return gaps;
}
