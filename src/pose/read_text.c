/*
 * Poses as text: a table with a pose in each row (columns.h), the rows of 4x4 matrices, or such
 * matrices with a line of one or three integers above each, as in Redwood's .log.
 */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "pose/columns.h"
#include "pose/readers.h"
#include "text/number.h"
#include "text/words.h"

#define NOT_UNDERSTOOD                                                                             \
    "its column titles are not understood; call the pose's x, y, z, qx, qy, qz and qw"

/* A line needs this many known titles to be more than prose: x y z, or most of qx qy qz qw. */
enum { KNOWN_TITLES_MIN = 3 };

typedef struct {
    Text *text;
    Trajectory *trajectory;
    Row row;
    PoseTitles titles; /* titles.count is 0 unless they name the rotation's columns */
    bool titles_are_comment, has_unused_unit;
    double per_metre; /* 0, or as a comment states it */
    bool has_numbered_quaternion, has_strange_titles;
} Reader;

static int quaternion_columns(const PoseTitles *titles)
{
    int count = 0;
    for (int kind = QX; kind <= QW; kind++)
        count += titles->columns[kind] != ABSENT;
    return count;
}

/* 0 unless the comment says no more than the unit, as "# unit: mm" and "# positions in cm" do. */
static double unit_in_comment(const char *comment)
{
    Squeezed letters = words_squeeze(comment);
    const char *rest = letters.text,
               *leads = "units|unit|positions|position|translations|translation|are|in";
    for (Word word; words_next(&leads, &word);)
        rest += strncmp(rest, word.start, word.length) == 0 ? word.length : 0;
    if (rest == letters.text)
        return 0;
    return words_match(rest, MILLIMETRE_WORDS)   ? 1000
           : words_match(rest, CENTIMETRE_WORDS) ? 100
                                                 : words_match(rest, "m|metres|meters");
}

/* Finds the titles above the first pose, as some files put qw first. The last fitting line wins. */
static bool find_titles(Reader *reader, char *head, Error *error)
{
    int width = reader->row.count;
    for (int line = 1; head && line < reader->text->line; line++) {
        char *text = strsep(&head, "\n");
        bool is_comment = strspn(text + strspn(text, " \t\""), "#/") > 0;
        if (starts_with(words_squeeze(text).text, words_squeeze(OUR_POSES_MARK).text)) {
            reader->trajectory->is_ours = true;
            if (!found_focal_read(text, reader->text->label, &reader->trajectory->focal, error))
                return false;
        }
        if (is_comment && unit_in_comment(text) > 0) {
            reader->per_metre = unit_in_comment(text);
            continue;
        }
        PoseTitles titles = pose_titles_read(text, width);
        reader->has_unused_unit |= titles.has_unused_unit || titles.per_metre != 1;
        reader->has_numbered_quaternion |=
            titles.has_q4 && titles.known >= 3 && !pose_titles_fit(&titles, width);
        if (pose_titles_fit(&reader->titles, width) && !pose_titles_fit(&titles, width))
            continue;
        if (quaternion_columns(&titles) >= KNOWN_TITLES_MIN || pose_titles_fit(&titles, width) ||
            (titles.has_angles && titles.count == width)) {
            reader->titles = titles;
            reader->titles_are_comment = is_comment;
        } else if (titles.known >= KNOWN_TITLES_MIN && titles.count == width && width >= 7 &&
                   width <= 9) {
            reader->has_strange_titles = true;
        }
    }
    return true;
}

/* Titles that do not fit the rows are an error, unless they look like a mere remark. */
static bool check_titles(Reader *reader, int width, Error *error)
{
    PoseTitles *titles = &reader->titles;
    const int *columns = titles->columns;
    if (reader->has_numbered_quaternion && !pose_titles_fit(titles, width))
        return fail(error, "%s: the titles " NUMBERED_QUATERNION, reader->text->label);
    if (titles->has_two_matrices)
        return fail(error, "%s: its titles name two matrices; keep only the camera's pose",
                    reader->text->label);
    if (titles->count == 0 || pose_titles_fit(titles, width))
        return true;
    bool ends_in_w = columns[QW] > columns[QX];
    bool is_remark = reader->titles_are_comment
                         ? ends_in_w || (titles->has_angles && titles->count != width)
                         : ends_in_w && titles->known == 7;
    reader->has_strange_titles |= is_remark && columns[TX] > columns[QX];
    titles->count = 0;
    return is_remark ||
           fail_at_line(error, reader->text,
                        "its %d values do not fit the column titles%s; expected one under "
                        "each of x y z qx qy qz qw",
                        width, titles->has_angles ? ", and angles are not read" : "");
}

static bool check_width(const Reader *reader, int width, Error *error)
{
    return reader->row.count == width ||
           fail_at_line(error, reader->text, "%d values; expected %d, as the first pose has",
                        reader->row.count, width);
}

/* Reads a 4x4 matrix, starting with the current row. */
static bool read_matrix(Reader *reader, double label, Error *error)
{
    double matrix[16] = {[15] = 1};
    int line = reader->text->line;
    for (int i = 0; i < 4; i++) {
        if (i > 0 && !text_next_row(reader->text, &reader->row, error))
            return false;
        if (i == 3 && reader->row.count == 0 && reader->trajectory->count == 0)
            break; /* a file of one 3x4 matrix */
        if (!check_width(reader, 4, error) ||
            !row_numbers(reader->text, &reader->row, 0, 4, matrix + i * 4, error))
            return false;
    }
    return trajectory_add_matrix(reader->trajectory, label, matrix, "line", line, error);
}

/* A line that starts with the frame number, as in Redwood's .log, and then a 4x4 matrix. */
static bool read_log_entry(Reader *reader, Error *error)
{
    long frame;
    reader->trajectory->is_labelled = true;
    if (!number_parse_integer(reader->row.fields[0], 0, INT_MAX, &frame))
        return fail_at_line(error, reader->text,
                            "'%.40s' is no frame number; expected a 4x4 pose, or a "
                            ".log entry's three integers",
                            reader->row.fields[0]);
    return text_next_row(reader->text, &reader->row, error) &&
           read_matrix(reader, (double)frame, error);
}

/* A .log whose entries all say 0 numbers no frames, so its order counts, as it does for Open3D. */
static void number_zero_entries(Trajectory *trajectory)
{
    for (size_t i = 0; i < trajectory->count; i++)
        if (trajectory->poses[i].label != 0)
            return;
    for (size_t i = 1; i < trajectory->count; i++) {
        trajectory->poses[i].label = (double)i;
        trajectory->is_labelled = false;
    }
}

static bool read_blocks(Reader *reader, int width, Error *error)
{
    while (reader->row.count > 0) {
        if (!check_width(reader, width, error))
            return false;
        bool ok = width == 4 ? read_matrix(reader, (double)reader->trajectory->count, error)
                             : read_log_entry(reader, error);
        if (!ok || !text_next_row(reader->text, &reader->row, error))
            return false;
    }
    number_zero_entries(reader->trajectory);
    return true;
}

/* NaN for a field that is missing or no number. */
static double field_or_nan(const Row *row, int column)
{
    double value;
    return column < row->count && number_parse_any(row->fields[column], &value) ? value : NAN;
}

static bool read_row(const Reader *reader, const PoseTable *table, int width, Error *error)
{
    const Row *row = &reader->row;
    const int *columns = table->titles.columns;
    /* Titled columns after the pose's own may be empty in some rows. */
    int used = 0;
    for (int kind = 0; kind < CAMERA_COLUMN; kind++)
        used = MAX(used, columns[kind] + 1);
    if ((row->count <= used || row->count > table->titles.count) &&
        !check_width(reader, width, error))
        return false;
    double values[TEXT_FIELDS_MAX];
    for (int kind = 0; kind < COLUMN_KINDS; kind++) {
        int column = columns[kind];
        if (column == ABSENT)
            continue;
        if (kind >= CAMERA_COLUMN)
            values[column] = field_or_nan(row, column);
        else if (kind == TIME && table->labels_are_names)
            values[column] = number_in_name(row->fields[column]);
        else if (!row_numbers(reader->text, row, column, 1, &values[column], error))
            return false;
    }
    return pose_table_add(table, values, reader->text->line, error);
}

static bool read_table(Reader *reader, int width, Error *error)
{
    PoseTable table = {.trajectory = reader->trajectory, .titles = reader->titles, .unit = "line"};
    pose_table_start(
        &table, (double[]){field_or_nan(&reader->row, 0), field_or_nan(&reader->row, 1)}, width);
    while (reader->row.count > 0)
        if (!read_row(reader, &table, width, error) ||
            !text_next_row(reader->text, &reader->row, error))
            return false;
    return true;
}

static bool find_first_pose(Reader *reader, Error *error)
{
    char *head = strndup(reader->text->rest, TEXT_LINE_MAX); /* reading rows overwrites it */
    bool ok = head || fail_memory(error);
    do
        ok = ok && text_next_row(reader->text, &reader->row, error);
    while (ok && reader->row.count > 0 &&
           (row_is_title(&reader->row) || row_counts_columns(&reader->row)));
    ok = ok && find_titles(reader, head, error);
    free(head);
    return ok;
}

bool trajectory_read_text(Text *text, Trajectory *trajectory, bool *has_titles, Error *error)
{
    Reader reader = {.text = text, .trajectory = trajectory, .titles = pose_titles_none()};
    *has_titles = false;
    if (!find_first_pose(&reader, error))
        return false;
    int width = reader.row.count;
    if (width == 0)
        return true;
    *has_titles = reader.has_numbered_quaternion || (reader.titles.count && width >= 6);
    if (!check_titles(&reader, width, error))
        return false;
    if (reader.titles.has_rotation_vector && !trajectory->sense)
        trajectory_take_sense(trajectory, "rvec");
    bool ok;
    if (reader.titles.count || pose_table_knows_width((size_t)width))
        ok = read_table(&reader, width, error);
    else if (width == 1 || width == 3 || width == 4)
        ok = read_blocks(&reader, width, error);
    else
        ok = fail_at_line(error, text,
                          "%d values; expected " POSE_WIDTHS ", the rows of a 4x4 matrix, or a "
                          "line of titles above",
                          width);
    if (reader.has_strange_titles && !reader.titles.count)
        trajectory_doubt(trajectory, CONVENTION_COLUMNS, NOT_UNDERSTOOD);
    if (reader.per_metre > 0 && !trajectory->states_unit)
        trajectory_take_unit(trajectory, reader.per_metre);
    if (reader.has_unused_unit && !trajectory->states_unit)
        trajectory_doubt(
            trajectory, CONVENTION_UNIT,
            "it names a unit that may be its positions'; start it with '# unit: mm', cm or m");
    return ok;
}
