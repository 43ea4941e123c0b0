#include "source/list_format.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

enum { STOP_CHECK_MILLISECONDS = 100 };

bool list_open(ListReader *list, const char *path, Error *error)
{
    struct stat status;
    list->label = file_label(path);
    list->is_open = file_open(path, &list->descriptor, error);
    list->is_stream =
        list->is_open && (fstat(list->descriptor, &status) != 0 || !S_ISREG(status.st_mode));
    return list->is_open;
}

void list_close(ListReader *list)
{
    if (list->is_open)
        close(list->descriptor);
    list->is_open = false;
}

static bool read_more(ListReader *list, const atomic_bool *stop, Error *error)
{
    list->end -= list->start;
    memmove(list->buffer, list->buffer + list->start, list->end);
    list->start = 0;
    if (list->end > TEXT_LINE_MAX)
        return fail(error, "%s: line %d: longer than the limit of %d bytes; check the file",
                    list->label, list->line + 1, TEXT_LINE_MAX);
    struct pollfd input = {.fd = list->descriptor, .events = POLLIN};
    while (poll(&input, 1, STOP_CHECK_MILLISECONDS) == 0 && !*stop) {
    }
    char *free_part = list->buffer + list->end;
    ssize_t got = *stop ? 0 : read(list->descriptor, free_part, TEXT_LINE_MAX + 1 - list->end);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ||
               fail(error, "%s: cannot read it: %s; name a list of frames", list->label,
                    strerror(errno));
    if (memchr(free_part, '\0', (size_t)got))
        return fail(error, "%s: not UTF-8 text (it is binary or UTF-16); save it as UTF-8",
                    list->label);
    list->end = *stop ? 0 : list->end + (size_t)got;
    list->buffer[list->end] = '\0';
    list->has_ended = got == 0;
    return true;
}

/* Leaves NULL at the end. */
static bool read_line(ListReader *list, const atomic_bool *stop, char **line, Error *error)
{
    for (*line = NULL;;) {
        char *start = list->buffer + list->start;
        size_t length = strcspn(start, "\r\n");
        char ending = start[length];
        if (!ending && !(list->has_ended && length > 0)) {
            if (list->has_ended || !read_more(list, stop, error))
                return list->has_ended;
            continue;
        }
        bool is_half_an_ending = length == 0 && ending == '\n' && list->after_return;
        list->after_return = ending == '\r';
        list->start += length + (ending != '\0');
        start[length] = '\0';
        if (!is_half_an_ending) {
            *line = list->line++ ? start : text_skip_mark(start);
            return true;
        }
    }
}

/* Undoes list_print's quoting in place. Returns what follows, or NULL if no quote closes it. */
static char *unquote(char *field)
{
    char *to = field, *from = field + 1;
    for (; *from != '"'; from++, to++) {
        if (!*from)
            return NULL;
        *to = *from;
        if (*from == '\\' && (from[1] == '\\' || from[1] == '"')) {
            *to = *++from;
        } else if (*from == '\\' && from[1] == 'x' && isxdigit((unsigned char)from[2]) &&
                   isxdigit((unsigned char)from[3])) {
            *to = (char)strtol((char[]){from[2], from[3], '\0'}, NULL, 16);
            from += 3;
        }
    }
    *to = '\0';
    return from + 1;
}

/* A line without a tab is one name if such a file exists; else commas or spaces part it. */
static char separator_of(const char *line)
{
    if (strchr(line, '\t') || path_is_file(line))
        return '\t';
    Path first;
    snprintf(first.text, sizeof first.text, "%.*s", (int)strcspn(line, " "), line);
    const char *mark = strpbrk(line, ",;");
    if (mark && !path_is_file(first.text))
        return *mark;
    return ' ';
}

static void trim_end(char *field)
{
    for (size_t length = strlen(field); length > 0 && field[length - 1] == ' '; length--)
        field[length - 1] = '\0';
}

static const char *split(char *text, ListLine *line)
{
    const char separators[] = {separator_of(text), '\0'};
    for (int i = 0; *(text += strspn(text, " ")); i++) {
        char *field = text;
        bool quoted = *field == '"';
        text = quoted ? unquote(field) : field;
        if (!text)
            return "a quote is not closed";
        text += strcspn(text, separators);
        if (*text)
            *text++ = '\0';
        if (!quoted)
            trim_end(field);
        if (*field && i >= LIST_FIELDS)
            return "more than three fields (names with spaces need tabs between them)";
        if (*field && (quoted || !path_is_standard(field)))
            line->fields[i] = field;
    }
    if (path_is_standard(line->fields[LIST_DEPTH]) || path_is_standard(line->fields[LIST_COLOR]) ||
        path_is_standard(line->fields[LIST_OUTPUT]))
        return "a list names files, not -";
    return line->fields[LIST_DEPTH] ? NULL : "no depth image";
}

/* Nothing in it looks like a file. A pipe's writer waits for answers, so less passes there. */
static bool is_title(const ListReader *list, const char *text)
{
    return !strchr(text, '/') && !strchr(text, '.') && !path_exists(text) &&
           (!list->is_stream || strcasestr(text, "depth"));
}

bool list_next(ListReader *list, const atomic_bool *stop, ListLine *line, Error *error)
{
    *line = (ListLine){0};
    for (char *text; read_line(list, stop, &text, error);) {
        if (!text)
            return true;
        if (text[strspn(text, " \t,;")] == '\0' || text[strspn(text, " \t")] == '#')
            continue;
        if (!list->past_title && is_title(list, text))
            continue;
        list->past_title = true;
        line->problem = split(text, line);
        if (!line->fields[LIST_DEPTH])
            line->fields[LIST_DEPTH] = text;
        return true;
    }
    return false;
}

static bool needs_quotes(const char *name)
{
    for (const char *at = name; *at; at++)
        if (iscntrl((unsigned char)*at))
            return true;
    return strchr("\"# ", name[0]) || name[strlen(name) - 1] == ' ';
}

void list_print(FILE *stream, const char *const fields[LIST_FIELDS])
{
    for (int i = 0; i < (fields[LIST_OUTPUT] ? LIST_FIELDS : LIST_OUTPUT); i++) {
        bool quoted = fields[i] && needs_quotes(fields[i]);
        fprintf(stream, "%s%s", i ? "\t" : "", quoted ? "\"" : "");
        for (const char *at = fields[i]; at && *at; at++) {
            if (quoted && (iscntrl((unsigned char)*at) || *at == '"' || *at == '\\'))
                fprintf(stream, "\\x%02x", (unsigned char)*at);
            else
                putc(*at, stream);
        }
        fputs(quoted ? "\"" : "", stream);
    }
    putc('\n', stream);
}
