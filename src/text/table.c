#include "text/table.h"

#include <ctype.h>
#include <string.h>

#include "text/number.h"
#include "text/paste.h"
#include "text/words.h"

#define BLANKS " \t\f\v[]"

/* A spreadsheet's #N/A or #DIV/0! is a missing value and must not be taken for a comment. */
static bool starts_comment(const char *text)
{
    if (text[0] != '#')
        return false;
    size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "#N/A", 4) != 0 && !(length > 2 && strspn(text + 1 + length, "!?"));
}

static bool is_comment(const char *line)
{
    line += strspn(line, " \t\"");
    return starts_comment(line) || starts_with(line, "//") || starts_with(line, "```");
}

void text_blank_comments(Text *text)
{
    for (char *line = text->rest; *line;) {
        size_t length = strcspn(line, "\n");
        if (line[strspn(line, " \t")] != '"' && is_comment(line))
            memset(line, ' ', length);
        line += length + (line[length] == '\n');
    }
}

static bool has_comma_between_digits(const char *line)
{
    for (const char *comma = strchr(line, ','); comma; comma = strchr(comma + 1, ','))
        if (comma != line && isdigit((unsigned char)comma[-1]) && isdigit((unsigned char)comma[1]))
            return true;
    return false;
}

/* True if there is more than blanks on each side of the separator. */
static bool has_inner(const char *line, char separator)
{
    const char *at = strchr(line + strspn(line, " \t"), separator);
    return at && at[strspn(at, " \t;")] != '\0';
}

/* Spreadsheets that write decimal commas (0,5) put semicolons or tabs between their cells. */
static void fix_decimal_commas(char *line)
{
    if (!strchr(line, ',') || strpbrk(line, ".[]") || !(strchr(line, ';') || has_inner(line, '\t')))
        return;
    for (const char *comma = line; (comma = strchr(comma, ',')); comma++) {
        char next = comma[1 + strcspn(comma + 1, ",;\t")];
        if (next == ',' || !isdigit((unsigned char)comma[1]))
            return;
    }
    for (char *comma = strchr(line, ','); comma; comma = strchr(comma, ','))
        *comma = '.';
}

void text_fix_decimal_commas(char *lines)
{
    for (char *line = lines, *end; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        char ending = *end;
        *end = '\0';
        if (!strchr(line, '='))
            fix_decimal_commas(line);
        *end = ending;
    }
}

/* NUL-terminates the field at `start` and returns the rest. `ending` gets the overwritten byte. */
static char *cut_field(char **start, char *ending)
{
    char *end = **start == '"' ? strchr(*start + 1, '"') : NULL;
    if (end)
        *start += 1 + strspn(*start + 1, " ");
    else
        end = *start + strcspn(*start, BLANKS ",;");
    *ending = *end;
    *end = '\0';
    return *ending ? end + 1 : end;
}

static bool split_row(const Text *text, char *line, Row *row, Error *error)
{
    paste_blank_spaces(line);
    if (line[strspn(line, BLANKS)] == '(') /* Python's tuples */
        for (char *at = line; (at = strpbrk(at, "()"));)
            *at = ' ';
    fix_decimal_commas(line);
    bool may_be_decimal = !strpbrk(line, ".;[") && has_comma_between_digits(line);
    bool mixes_separators =
        has_inner(line, ';') && !strpbrk(line, "[]") && has_comma_between_digits(line);
    bool separated_by_blanks = false, has_gap = false;
    int separators = 0; /* since the last field */
    row->count = 0;
    for (line += strspn(line, BLANKS); *line && !starts_comment(line);
         line += strspn(line, BLANKS)) {
        if (*line == ',' || *line == ';') {
            separators++, line++;
            continue;
        }
        char *field = line, ending;
        line = cut_field(&field, &ending);
        if (!*field)
            continue;
        if (row->count == TEXT_FIELDS_MAX)
            break;
        has_gap |= row->count > 0 && separators > 1;
        separated_by_blanks |= row->count > 0 && separators == 0;
        separators = ending == ',' || ending == ';';
        row->fields[row->count++] = field;
    }
    if (row->count == 0 || row_is_title(row))
        return true;
    if (*line && !starts_comment(line))
        return fail_at_line(error, text, "more than %d values; write one record a line",
                            TEXT_FIELDS_MAX);
    if (has_gap)
        return fail_at_line(error, text, "a cell is empty; fill it in");
    if (mixes_separators || (may_be_decimal && separated_by_blanks))
        return fail_at_line(error, text, "its commas may be decimal commas; write 0.5, not 0,5");
    return true;
}

bool text_next_row(Text *text, Row *row, Error *error)
{
    for (row->count = 0; row->count == 0;) {
        char *line;
        if (!text_next_line(text, NULL, &line, error))
            return false;
        if (!line)
            break;
        if (!is_comment(line) && !split_row(text, line, row, error))
            return false;
    }
    return true;
}

bool row_is_title(const Row *row)
{
    double value;
    /* "0.5m" is a mistyped number, not a word. */
    const char *lead = row->fields[0] + strspn(row->fields[0], "+-.");
    if (isdigit((unsigned char)*lead) || number_parse_any(row->fields[0], &value))
        return false;
    int numbers = 0;
    for (int i = 1; i < row->count; i++)
        numbers += number_parse_any(row->fields[i], &value);
    return 2 * numbers <= row->count;
}

bool row_numbers(const Text *text, const Row *row, int first, int count, double *values,
                 Error *error)
{
    for (int i = 0; i < count; i++)
        if (!number_parse_any(row->fields[first + i], &values[i]))
            return fail_at_line(error, text, "'%.40s' is not a number; expected one like -0.25",
                                row->fields[first + i]);
    return true;
}

bool row_counts_columns(const Row *row)
{
    long number;
    for (int i = 0; i < row->count; i++)
        if (!number_parse_integer(row->fields[i], i, i, &number))
            return false;
    return row->count > 2;
}

/* True if this row and the next two start with 0, 1 and 2, as they do in pandas' index column. */
static bool counts_rows(const Text *text, const Row *row)
{
    const char *line = text->rest;
    for (int number = 1; number <= 2; number++, line += strcspn(line, "\n")) {
        line += strspn(line, " \t\n\"");
        if (line[0] != '0' + number || !strspn(line + 1, " \t\",;"))
            return false;
    }
    return strcmp(row->fields[0], "0") == 0;
}

bool text_read_matrix(Text *text, double *values, int capacity, int *rows, int *columns,
                      Error *error)
{
    int numbered = 0; /* the columns in a title of pandas' */
    bool has_index = false;
    *rows = *columns = 0;
    paste_tidy(text->rest);
    for (Row row;;) {
        if (!text_next_row(text, &row, error))
            return false;
        if (row.count == 0)
            return true;
        if (*rows == 0 && row_is_title(&row))
            continue;
        if (*rows == 0 && !numbered && row_counts_columns(&row)) {
            numbered = row.count;
            continue;
        }
        if (*rows == 0)
            has_index = numbered ? row.count == numbered + 1 && strcmp(row.fields[0], "0") == 0
                                 : counts_rows(text, &row);
        int count = row.count - has_index;
        if (*rows > 0 && count != *columns)
            return fail_at_line(error, text, "%d values; expected %d, as in the rows above",
                                row.count, *columns + has_index);
        if ((*rows + 1) * count > capacity)
            return fail_at_line(error, text, "too many numbers; expected one matrix of at most %d",
                                capacity);
        if (!row_numbers(text, &row, has_index, count, values + *rows * count, error))
            return false;
        *columns = count;
        ++*rows;
    }
}
