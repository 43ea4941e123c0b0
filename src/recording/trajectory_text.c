/* Poses as text. The length of the first row tells the format. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "recording/names.h"
#include "recording/trajectory.h"

enum { TX, TY, TZ, QX, QY, QZ, QW, TIME, FRAME, COLUMN_KINDS, ABSENT = -1 };

typedef struct {
    Text *text;
    Trajectory *trajectory;
    Row row;
    int columns[COLUMN_KINDS];
    int title_count; /* 0 unless a title line or a comment names the quaternion's columns */
    bool titles_are_comment;
} Reader;

static int column_kind(const char *title)
{
    static const char *const titles[COLUMN_KINDS] = {
        "x|tx|px|posx|positionx", "y|ty|py|posy|positiony", "z|tz|pz|posz|positionz",
        "qx|quatx|orientationx",  "qy|quaty|orientationy",  "qz|quatz|orientationz",
        "qw|quatw|orientationw",  "time|timestamp|t|stamp", "frame|index|id"};
    char letters[16];
    size_t length = 0;
    for (; *title && *title != '(' && length + 1 < sizeof letters; title++)
        if (isalpha((unsigned char)*title))
            letters[length++] = *title;
    letters[length] = '\0';
    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        if (name_is(letters, titles[kind]))
            return kind;
    return ABSENT;
}

/* Titles matter because some files put qw first. */
static void take_titles(Reader *reader, const Row *titles, bool from_comment)
{
    int columns[COLUMN_KINDS], named = 0;
    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        columns[kind] = ABSENT;
    for (int i = 0; i < titles->count; i++) {
        int kind = column_kind(titles->fields[i]);
        if (kind != ABSENT && columns[kind] == ABSENT) {
            columns[kind] = i;
            named += kind >= QX && kind <= QW;
        }
    }
    if (named >= 3) {
        memcpy(reader->columns, columns, sizeof columns);
        reader->title_count = titles->count;
        reader->titles_are_comment = from_comment;
    }
}

static void take_comment(Reader *reader)
{
    if (!reader->text->comment)
        return;
    char line[512];
    Row titles;
    Error ignored;
    const char *colon = strrchr(reader->text->comment, ':');
    snprintf(line, sizeof line, "%s", colon ? colon + 1 : reader->text->comment);
    if (text_split(reader->text, line, &titles, &ignored))
        take_titles(reader, &titles, true);
}

/* A comment that does not fit the rows is only a remark, unless it puts qw first. */
static bool check_titles(Reader *reader, int width, Error *error)
{
    const int *columns = reader->columns;
    bool fit =
        reader->titles_are_comment ? reader->title_count == width : reader->title_count >= width;
    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        fit &= columns[kind] < width && (kind > QW || columns[kind] != ABSENT);
    if (fit || reader->title_count == 0)
        return true;
    reader->title_count = 0;
    return (reader->titles_are_comment && columns[QW] > columns[QX]) ||
           fail(error,
                "%s: line %d: its %d values do not fit the column titles; expected one under each "
                "of x y z qx qy qz qw",
                reader->text->label, reader->text->line, width);
}

/* Without titles the pose is the last seven columns. A time may lead, and then a frame's number. */
static void settle_columns(Reader *reader, int width)
{
    int *columns = reader->columns;
    if (!reader->title_count) {
        for (int kind = TX; kind <= QW; kind++)
            columns[kind] = width - 7 + kind;
        columns[TIME] = ABSENT;
        columns[FRAME] = width == 9 ? 1 : ABSENT;
    }
    bool first_is_free = true;
    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        first_is_free &= columns[kind] != 0;
    if (columns[TIME] == ABSENT && first_is_free)
        columns[TIME] = 0;
    reader->trajectory->timed = columns[TIME] != ABSENT && columns[FRAME] == ABSENT;
}

static bool check_width(const Reader *reader, int width, Error *error)
{
    return reader->row.count == width ||
           fail(error, "%s: line %d: %d values; expected %d, as the first pose has",
                reader->text->label, reader->text->line, reader->row.count, width);
}

static bool read_quaternion_pose(Reader *reader, Error *error)
{
    Trajectory *trajectory = reader->trajectory;
    double v[COLUMN_KINDS] = {[TIME] = (double)trajectory->count};
    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        if (reader->columns[kind] != ABSENT &&
            !row_numbers(reader->text, &reader->row, reader->columns[kind], 1, &v[kind], error))
            return false;
    Pose pose = {.label = v[reader->columns[FRAME] != ABSENT ? FRAME : TIME],
                 .rotation = {v[QX], v[QY], v[QZ], v[QW]}};
    pose.transform = transform_from_quaternion(pose.rotation, v + TX);
    double length = hypot(hypot(v[QX], v[QY]), hypot(v[QZ], v[QW]));
    trajectory->long_quaternions |= transform_is_finite(&pose.transform) && fabs(length - 1) > 0.05;
    return trajectory_add(trajectory, pose, "line", reader->text->line, error);
}

/* From the present row on: `rows` rows of `width` numbers. */
static bool read_matrix(Reader *reader, double label, int rows, int width, Error *error)
{
    double matrix[16] = {[15] = 1};
    int line = reader->text->line;
    for (int i = 0; i < rows; i++) {
        if (i > 0 && !text_next_row(reader->text, &reader->row, error))
            return false;
        if (i == 3 && reader->row.count == 0 && reader->trajectory->count == 0)
            break; /* a file of one 3x4 matrix */
        if (!check_width(reader, width, error) ||
            !row_numbers(reader->text, &reader->row, 0, width, matrix + i * width, error))
            return false;
    }
    return trajectory_add_matrix(reader->trajectory, label, matrix, "line", line, error);
}

/* Redwood's .log: three integers, of which the first is the frame, and then a 4x4 matrix. */
static bool read_log_entry(Reader *reader, Error *error)
{
    long frame;
    if (!number_parse_integer(reader->row.fields[0], 0, INT_MAX, &frame))
        return fail(error,
                    "%s: line %d: '%.40s' is no frame number; expected a 4x4 pose, or a "
                    ".log entry's three integers",
                    reader->text->label, reader->text->line, reader->row.fields[0]);
    return text_next_row(reader->text, &reader->row, error) &&
           read_matrix(reader, (double)frame, 4, 4, error);
}

static bool read_pose(Reader *reader, int width, bool has_quaternions, Error *error)
{
    if (!check_width(reader, width, error))
        return false;
    if (has_quaternions)
        return read_quaternion_pose(reader, error);
    if (width == 3)
        return read_log_entry(reader, error);
    return read_matrix(reader, (double)reader->trajectory->count, width == 4 ? 4 : 1, width, error);
}

bool trajectory_read_text(Text *text, Trajectory *trajectory, Error *error)
{
    Reader reader = {.text = text, .trajectory = trajectory};
    for (;;) {
        if (!text_next_row(text, &reader.row, error))
            return false;
        take_comment(&reader);
        if (reader.row.count == 0)
            return true;
        if (!row_is_title(&reader.row))
            break;
        text->comment = NULL;
        take_titles(&reader, &reader.row, false);
    }

    int width = reader.row.count;
    if (!check_titles(&reader, width, error))
        return false;
    bool has_quaternions = reader.title_count || (width >= 7 && width <= 9);
    if (!has_quaternions && width != 3 && width != 4 && width != 12 && width != 16)
        return fail(error,
                    "%s: line %d: %d values; expected [time] tx ty tz qx qy qz qw, 12 or 16 "
                    "numbers, or the rows of a 4x4 matrix",
                    text->label, text->line, width);
    if (has_quaternions)
        settle_columns(&reader, width);
    while (reader.row.count > 0)
        if (!read_pose(&reader, width, has_quaternions, error) ||
            !text_next_row(text, &reader.row, error))
            return false;
    return true;
}
