/* Calibration as bare numbers: matrices in text or CSV, and the tags of PCL's XML. */
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "camera/readers.h"

/* A nanometre: far below any real depth unit, and safe to divide by. */
#define METRES_PER_UNIT_MIN 1e-9

bool camera_from_text(Text *text, Camera *camera, Error *error)
{
    double values[16], matrix[9];
    int rows, columns;
    if (!text_read_matrix(text, values, 16, &rows, &columns, error))
        return false;
    int count = rows * columns, row_length = count == 9 ? 3 : 4;
    if ((count != 9 && count != 12 && count != 16) ||
        (rows != 1 && columns != 1 && columns != row_length))
        return fail(error,
                    "%s: line %d: the file ends after %d rows of %d numbers; expected a 3x3 or 4x4 "
                    "camera matrix, or calibration in JSON or YAML",
                    text->label, text->line, rows, columns);
    for (int i = 0; i < 9; i++)
        matrix[i] = values[i / 3 * row_length + i % 3];
    const char *problem = camera_from_matrix(matrix, camera);
    if (!problem && count > 9 &&
        (values[3] != 0 || values[7] != 0 || values[11] != 0 ||
         (count == 16 && !matrix_is_affine(values))))
        problem = "not a camera matrix; expected zeros in the fourth row and column, then 1";
    return !problem || fail(error, "%s: %s", text->label, problem);
}

bool extrinsics_from_text(Text *text, Transform *depth_to_color, Error *error)
{
    double values[16];
    int rows, columns;
    if (!text_read_matrix(text, values, 16, &rows, &columns, error))
        return false;
    int count = rows * columns;
    if (count != 12 && (count != 16 || !matrix_is_affine(values)))
        return fail(error,
                    "%s: %d rows of %d numbers; expected a 3x4 matrix, a 4x4 that ends in 0 0 0 1, "
                    "or nine numbers of rotation and three of translation",
                    text->label, rows, columns);
    /* Twelve numbers on one line are a 3x4 matrix, or R then t: take whichever is rigid. */
    *depth_to_color = transform_from_rows(values);
    if (count == 12 && (columns == 3 || (columns != 4 && !transform_is_rigid(depth_to_color))))
        *depth_to_color = transform_from_parts(values, values + 9);
    return true;
}

static bool read_tag(const Text *text, const char *name, double *value, Error *error)
{
    char tag[40], content[40] = "";
    int length = snprintf(tag, sizeof tag, "<%s>", name);
    const char *section = strstr(text->rest, "<depth>");
    const char *at = section ? strstr(section, tag) : NULL;
    if (at)
        snprintf(content, sizeof content, "%.*s", (int)strcspn(at + length, "<"), at + length);
    return number_parse(content, value) ||
           fail(error, "%s: no number in <depth>%s; expected PCL's XML (save OpenCV's as YAML)",
                text->label, tag);
}

bool calibration_from_pcl_xml(const Text *text, Calibration *calibration, Error *error)
{
    Camera *camera = &calibration->depth.modes[calibration->depth.count++];
    double metres_per_unit;
    if (!read_tag(text, "focal_length_x", &camera->fx, error) ||
        !read_tag(text, "focal_length_y", &camera->fy, error) ||
        !read_tag(text, "principal_point_x", &camera->cx, error) ||
        !read_tag(text, "principal_point_y", &camera->cy, error) ||
        !read_tag(text, "z_multiplication_factor", &metres_per_unit, error))
        return false;
    if (metres_per_unit < METRES_PER_UNIT_MIN)
        return fail(error, "%s: <z_multiplication_factor> is %g; expected metres a unit",
                    text->label, metres_per_unit);
    calibration->depth_scale = 1 / metres_per_unit;
    return true;
}
