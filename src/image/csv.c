/*
 * An image as a table of numbers, as NumPy, pandas, MATLAB, R and spreadsheets save it.
 * text/table.h does not serve here: its rows are short, it refuses empty cells, and strtod would
 * take most of a frame's time.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "image/decoders.h"
#include "image/samples.h"
#include "text/lines.h"
#include "text/roles.h"

/* Chosen limits on the shape. Poses, points and other lists are narrow and long. */
enum { SIDE_MIN = 8, ROWS_PER_COLUMN_MAX = 4, COLUMNS_PER_ROW_MAX = 64 };

/* An empty cell is stored as this value, which means no reading, to tell it from "nan". */
#define EMPTY (-INFINITY)

typedef struct {
    Text text;
    Bytes *cells; /* floats, by rows */
    size_t rows, columns;
    size_t titled_columns; /* how many a row of column numbers named, or 0 */
    char separator;        /* a space stands for any run of blanks */
    bool has_decimals;     /* some number is written with a point or an exponent */
} Table;

/* What one line held. Its cells lie after the table's rows. */
typedef struct {
    size_t count, numbers, words;
    const char *first_word;
} Line;

bool csv_is_table(ByteView file)
{
    size_t size = MIN(file.size, 1 << 12), digits = 0, others = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = file.data[i];
        if (iscntrl(byte) && !isspace(byte))
            return false;
        digits += isdigit(byte) != 0;
        others += !isdigit(byte) && !isspace(byte) && !strchr(",;|.+-\"#/eEnNaAV", byte);
    }
    return 2 * others < size && (digits > others || others * 8 < size);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Returns the end of the number, or NULL if there is none. */
static const char *scan_number(const char *at, bool takes_comma, Table *table, float *value)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                  1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    const uint64_t full = UINT64_MAX / 10 - 9;
    bool is_negative = *at == '-', is_fraction = false, has_digit = false;
    uint64_t digits = 0;
    long exponent = 0;
    for (at += is_negative || *at == '+';; at++) {
        if (is_digit(*at)) {
            has_digit = true;
            exponent += (digits >= full) - is_fraction;
            digits = digits < full ? 10 * digits + (uint64_t)(*at - '0') : digits;
        } else if (!is_fraction && (*at == '.' || (*at == ',' && takes_comma))) {
            is_fraction = true;
        } else {
            break;
        }
    }
    if (!has_digit)
        return NULL;
    if ((*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        long sign = at[1] == '-' ? -1 : 1, stated = 0;
        for (at += is_digit(at[1]) ? 1 : 2; is_digit(*at); at++)
            stated = MIN(10 * stated + (*at - '0'), INT16_MAX);
        exponent += sign * stated;
        is_fraction = true;
    }
    size_t places = (size_t)labs(exponent);
    double scale = places < COUNT_OF(tens) ? tens[places] : pow(10, (double)places);
    double size = exponent < 0 ? (double)digits / scale : (double)digits * scale;
    *value = (float)(is_negative ? -size : size);
    table->has_decimals |= is_fraction;
    return at;
}

static const char *skip_padding(const char *at, char separator)
{
    while (*at == ' ' || *at == '"' || (*at == '\t' && separator != '\t'))
        at++;
    return at;
}

static bool means_no_reading(const char *word, size_t length)
{
    char copy[16] = "";
    size_t sign = *word == '-' || *word == '+';
    memcpy(copy, word + sign, MIN(length - sign, sizeof copy - 1));
    return words_match(copy, "nan|inf|na|n/a|#n/a|null|none|infinity|nan(ind)");
}

/* Reads the cell at `start`, and returns where its separator or the line's end lies. */
static const char *read_cell(Table *table, const char *start, Line *line, float *value)
{
    char separator = table->separator;
    const char *cell = skip_padding(start, separator);
    bool is_quoted = cell > start && cell[-1] == '"' && *cell != ',';
    const char *end = scan_number(cell, separator != ',' || is_quoted, table, value);
    if (end && separator != ' ')
        end = skip_padding(end, separator);
    if (end && (*end == separator || !*end || (separator == ' ' && strchr("\t\"", *end)))) {
        line->numbers++;
        return end;
    }
    end = separator == ' ' ? cell + strcspn(cell, " \t") : strchrnul(cell, separator);
    size_t length = (size_t)(end - cell);
    while (length > 0 && strchr(" \t\"", cell[length - 1]))
        length--;
    *value = length ? NAN : EMPTY;
    if (length && !means_no_reading(cell, length) && line->words++ == 0)
        line->first_word = cell;
    return end;
}

/* A comma separates cells unless it stands between digits in a line that has another separator. */
static char find_separator(const char *text)
{
    const char *comma = strchr(text, ','), *other = strpbrk(text, ";|\t");
    bool may_be_decimal = comma && comma > text && is_digit(comma[-1]) && is_digit(comma[1]);
    if (other && (!comma || may_be_decimal))
        return *other;
    return comma ? ',' : ' ';
}

static float *row_at(const Table *table, size_t row)
{
    return (float *)table->cells->data + row * table->columns;
}

static bool read_line(Table *table, const char *at, Line *line, Error *error)
{
    size_t most = MIN(strlen(at), IMAGE_SIDE_MAX) + 2;
    if (!bytes_reserve(table->cells, (table->rows * table->columns + most) * sizeof(float), error))
        return false;
    float *cells = row_at(table, table->rows);
    for (*line = (Line){0}; line->count < most; at++) {
        at = read_cell(table, at, line, &cells[line->count++]);
        if (!*at || (table->separator == ' ' && !*skip_padding(at, ' ')))
            return true;
    }
    return fail_at_line(error, &table->text, "more than the limit of %d values; write a row a line",
                        IMAGE_SIDE_MAX);
}

/* True for numbers that rise by 1, as those that label rows or columns do. */
static bool are_labels(const float *first, size_t count, size_t step, float start_max)
{
    for (size_t i = 1; i < count; i++)
        if (first[i * step] != *first + (float)i)
            return false;
    return count > 1 && *first >= 0 && *first <= start_max;
}

/* A line before the first row is a title if it has words and few numbers, or counts the columns. */
static bool take_title(Table *table, Line line)
{
    const float *cells = row_at(table, 0);
    size_t corner = isfinite(*cells) ? 0U : 1U, count = line.count - corner;
    if (count > 0 && cells[line.count - 1] == EMPTY)
        count--;
    if (are_labels(cells + corner, count, 1, 1)) {
        table->titled_columns = count;
        return true;
    }
    return line.words > 0 && line.numbers < MAX((size_t)SIDE_MIN, line.words);
}

static bool fail_shape(const Table *table, size_t columns, Error *error)
{
    return fail(error,
                "%s: this table of %zu columns has no image's shape; write one row of pixels a "
                "line, or save the depth as a PNG or NPY",
                table->text.label, columns);
}

static bool add_row(Table *table, Line line, Error *error)
{
    if (line.words)
        return fail_at_line(error, &table->text, "'%.*s' is not a number; expected one like 1.25",
                            (int)MIN(strcspn(line.first_word, ",;|\t"), 40), line.first_word);
    if (table->rows > 0 && line.count != table->columns)
        return fail_at_line(error, &table->text, "%zu values; expected %zu, as in the rows above",
                            line.count, table->columns);
    table->columns = line.count;
    table->rows++;
    bool may_fit = table->rows <= ROWS_PER_COLUMN_MAX * table->columns &&
                   table->rows * table->columns <= IMAGE_PIXELS_MAX + 2 * IMAGE_SIDE_MAX;
    return may_fit || fail_shape(table, table->columns, error);
}

/* text_next_line would limit a line's length. */
static bool read_rows(Table *table, Error *error)
{
    for (char *next = table->text.rest; *next;) {
        const char *start = next, *first = start + strspn(start, " ");
        char *end = strchrnul(next, '\n');
        next = end + (*end == '\n');
        *end = '\0';
        table->text.line++;
        if (!*first || (*first == '#' && strncmp(first, "#N/A", 4) != 0))
            continue;
        if (table->rows == 0) {
            table->separator = find_separator(start);
            table->has_decimals = false;
        }
        Line line;
        if (!read_line(table, start, &line, error))
            return false;
        bool is_blank = !first[strspn(first, " \t")] && line.count != table->columns &&
                        (table->rows > 0 || line.count < SIDE_MIN);
        if (is_blank || (table->rows == 0 && take_title(table, line)))
            continue;
        if (!add_row(table, line, error))
            return false;
    }
    return table->rows > 0 || fail_shape(table, 0, error);
}

/* Keeps `count` columns from `first` on. */
static void keep_columns(Table *table, size_t first, size_t count)
{
    for (size_t y = 0; y < table->rows; y++)
        memmove(row_at(table, 0) + y * count, row_at(table, y) + first, count * sizeof(float));
    table->columns = count;
}

static void drop_row(Table *table, size_t y)
{
    table->rows--;
    memmove(row_at(table, y), row_at(table, y + 1),
            (table->rows - y) * table->columns * sizeof(float));
}

static bool are_empty(const float *first, size_t count, size_t step)
{
    for (size_t i = 0; i < count; i++)
        if (first[i * step] != EMPTY)
            return false;
    return true;
}

/* Whether a row or last column of empty cells belongs to the image. */
typedef enum { EMPTY_IS_HOLE, EMPTY_IS_PADDING, EMPTY_IS_UNCLEAR } EmptyMeaning;

/* The other cells show how the writer spells a hole. pandas writes decimals wherever it has one. */
static EmptyMeaning meaning_of_empty(const Table *table)
{
    bool spells_holes = !table->has_decimals;
    for (size_t y = 0; y < table->rows; y++) {
        const float *row = row_at(table, y);
        size_t count = are_empty(row, table->columns, 1) ? 0 : table->columns - 1;
        for (size_t x = 0; x < count; x++) {
            if (row[x] == EMPTY)
                return EMPTY_IS_HOLE;
            spells_holes |= !(row[x] > 0);
        }
    }
    return spells_holes ? EMPTY_IS_PADDING : EMPTY_IS_UNCLEAR;
}

/* Spreadsheets save empty rows, and loops in C end each line with the separator. */
static bool drop_padding(Table *table, Error *error)
{
    size_t columns = table->columns;
    bool ends_empty =
        columns > 1 && are_empty(row_at(table, 0) + columns - 1, table->rows, columns);
    bool has_empty_row = false;
    for (size_t y = 0; y < table->rows; y++)
        has_empty_row |= are_empty(row_at(table, y), columns, 1);
    EmptyMeaning meaning = ends_empty || has_empty_row ? meaning_of_empty(table) : EMPTY_IS_HOLE;
    if (has_empty_row && meaning == EMPTY_IS_UNCLEAR)
        return fail(error,
                    "%s: its rows of empty cells may or may not belong to the image; fill them "
                    "with nan, or delete them",
                    table->text.label);
    for (size_t y = table->rows; meaning == EMPTY_IS_PADDING && y-- > 0;)
        if (are_empty(row_at(table, y), columns, 1))
            drop_row(table, y);
    if (table->rows > 0 && are_labels(row_at(table, 0), table->rows, columns, 1))
        keep_columns(table, 1, --columns);
    /* Failing other evidence, an image's width is even. */
    bool is_extra = meaning == EMPTY_IS_PADDING || (meaning == EMPTY_IS_UNCLEAR && columns % 2);
    if (ends_empty && (table->titled_columns ? columns > table->titled_columns : is_extra))
        keep_columns(table, 0, columns - 1);
    return true;
}

/* The labels of a part of a pandas table start anywhere. They show by their empty corner. */
static void drop_labels_of_part(Table *table)
{
    const float *corner = row_at(table, 0);
    size_t columns = table->columns;
    if (*corner == EMPTY && are_labels(corner + 1, columns - 1, 1, INFINITY) && table->rows > 1 &&
        are_labels(corner + columns, table->rows - 1, columns, INFINITY)) {
        drop_row(table, 0);
        keep_columns(table, 1, columns - 1);
        table->titled_columns = columns - 1;
    }
}

/*
 * Text has no types. Whole numbers count as integers, but if they are written with decimals, only
 * where they are too large for metres: numpy.savetxt writes millimetres as 1.201e+03.
 */
static bool holds_integers(const Table *table, const Image *image)
{
    enum { METRES_MAX = 200 };
    const float *values = (const float *)image->pixels.data;
    bool is_large = false;
    for (size_t i = 0; table->has_decimals && i < image_pixel_count(image); i++) {
        if (values[i] != floorf(values[i]))
            return false;
        is_large |= values[i] > METRES_MAX;
    }
    return is_large || !table->has_decimals;
}

static bool fill_image(const Table *table, Image *image, Error *error)
{
    size_t width = table->columns, height = table->rows;
    bool is_small = MIN(width, height) < SIDE_MIN;
    if (width > COLUMNS_PER_ROW_MAX * height ||
        (is_small && !name_has_role(image->label, AS_FRAGMENT, NAMED_DEPTH)))
        return fail_shape(table, width, error);
    if (!image_allocate(image, (ImageShape){width, height, 1, SAMPLE_F32}, error))
        return false;
    const float *cells = row_at(table, 0);
    float *values = (float *)image->pixels.data;
    for (size_t i = 0; i < width * height; i++) {
        image->had_negatives |= cells[i] < 0 && cells[i] != EMPTY;
        values[i] = cells[i] > 0 && isfinite(cells[i]) ? cells[i] : 0;
    }
    StoredKind kind = holds_integers(table, image) ? STORED_SIGNED : STORED_FLOAT;
    samples_finish((StoredType){kind, sizeof(float), false}, image);
    return true;
}

bool csv_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    Table table = {.cells = &scratch->work};
    bool ok = text_copy(&table.text, *file, image->label, error) && read_rows(&table, error);
    if (ok)
        drop_labels_of_part(&table);
    ok = ok && drop_padding(&table, error) && fill_image(&table, image, error);
    text_free(&table.text);
    image->encoded_size = file->size;
    return ok;
}
