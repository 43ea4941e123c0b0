/* Calibration as bare numbers: matrices in text, CSV or NPY. */
#include "camera/readers.h"

static bool use_numbers(const double *values, size_t count, const char *label, Sensor *sensor,
                        Error *error)
{
    sensor->count = 1;
    const char *problem = camera_from_numbers(values, count, sensor->modes);
    return !problem || fail(error, "%s: %s", label, problem);
}

bool calibration_from_numbers(Text *text, Calibration *calibration, Notes *notes, Error *error)
{
    double values[CAMERA_NUMBERS_MAX];
    int rows, columns;
    if (!text_read_matrix(text, values, CAMERA_NUMBERS_MAX, &rows, &columns, error))
        return false;
    int count = rows * columns;
    bool is_list = rows == 1 || columns == 1;
    if (count == 0)
        return fail(error,
                    "%s: it holds no camera; expected a 3x3 matrix or keys such as fx = 525, or "
                    "give --intrinsics FX,FY,CX,CY",
                    text->label);
    if ((count != 9 && count != 12 && count != 16 && !(count == 4 && is_list)) ||
        (!is_list && columns != (count == 9 ? 3 : 4)))
        return fail_at_line(error, text,
                            "the file ends after %d rows of %d numbers; expected a 3x3 or 4x4 "
                            "camera matrix, or keys such as fx = 525",
                            rows, columns);
    bool ok = use_numbers(values, (size_t)count, text->label, &calibration->depth, error);
    calibration->is_doubtful = count == 4;
    if (ok && count == 4)
        notes_add(notes, NOTE_DETAIL, "%s: its four numbers are read as fx, fy, cx, cy",
                  text->label);
    return ok;
}

bool calibration_from_array(Node array, Calibration *calibration, Error *error)
{
    double values[CAMERA_NUMBERS_MAX];
    size_t count = node_peek_numbers(array, values, CAMERA_NUMBERS_MAX);
    return use_numbers(values, count, array.label, &calibration->depth, error);
}
