#include "text/lines.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/unread.h"
#include "text/words.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* How often to check the stop flag while waiting on a pipe: too short a delay to notice. */
enum { STOP_CHECK_MILLISECONDS = 100 };

static char *skip_byte_order_mark(char *start)
{
    return starts_with(start, BYTE_ORDER_MARK) ? start + strlen(BYTE_ORDER_MARK) : start;
}

/* Turns the `size` bytes just read at `start` into a C string with \n line endings. */
static bool accept_bytes(Text *text, char *start, size_t size, Error *error)
{
    if (memchr(start, '\0', size))
        return fail(error, "%s: not UTF-8 text (it is binary or UTF-16); save it as UTF-8",
                    text->label);
    start[size] = '\0';
    char *to = text->after_cr ? start : strchrnul(start, '\r');
    for (const char *from = to; *from; from++) {
        bool is_return = *from == '\r';
        if (is_return)
            *to++ = '\n';
        else if (*from != '\n' || !text->after_cr)
            *to++ = *from;
        text->after_cr = is_return;
    }
    *to = '\0';
    return true;
}

static bool accept_whole(Text *text, Error *error)
{
    char *start = (char *)text->bytes.data;
    size_t size = text->bytes.size;
    /* The Azure Kinect SDK's calibration data includes a terminating NUL. */
    size -= size > 0 && start[size - 1] == '\0';
    if (!accept_bytes(text, start, size, error))
        return false;
    text->rest = skip_byte_order_mark(start);
    if (text->rest[strspn(text->rest, " \t\n")] == '\0')
        return fail(error, "%s: the file is empty; check the path", text->label);
    return true;
}

bool text_load(Text *text, const char *path, size_t limit, Error *error)
{
    *text = (Text){.label = file_label(path)};
    return file_read_numbers(path, limit, &text->bytes, error) && accept_whole(text, error);
}

bool text_copy(Text *text, ByteView bytes, const char *label, Error *error)
{
    *text = (Text){.label = label};
    if (!bytes_reserve(&text->bytes, bytes.size + 1, error))
        return false;
    text->bytes.size = bytes.size;
    if (bytes.size)
        memcpy(text->bytes.data, bytes.data, bytes.size);
    return accept_whole(text, error);
}

bool text_open(Text *text, const char *path, const char *content, Error *error)
{
    struct stat status;
    *text = (Text){.label = file_label(path), .content = content};
    /* Room for the longest line, its ending and a NUL. */
    if (!bytes_reserve(&text->bytes, TEXT_LINE_MAX + 2, error) ||
        !file_open(path, &text->descriptor, error))
        return false;
    text->is_open = true;
    text->is_pipe = fstat(text->descriptor, &status) != 0 || !S_ISREG(status.st_mode);
    text->rest = (char *)text->bytes.data;
    *text->rest = '\0';
    return true;
}

static void close_input(Text *text)
{
    if (text->is_open)
        close(text->descriptor);
    text->is_open = false;
}

void text_free(Text *text)
{
    close_input(text);
    bytes_free(&text->bytes);
}

/*
 * Detects lines that end in NUL, as from find -print0. UTF-16 text has NULs too, but it starts with
 * a byte order mark or has a NUL among its first two bytes.
 */
static bool ends_lines_with_nul(const Text *text, const char *bytes, size_t size)
{
    const char *first = memchr(bytes, '\0', size);
    return text->line == 0 && first && first - bytes > 1 && !starts_with(bytes, "\xFF\xFE") &&
           !starts_with(bytes, "\xFE\xFF") && !memmem(bytes, size, "\0\0", 2);
}

/* Moves the `kept` bytes of an unfinished line to the front, and reads more after them. */
static bool read_more(Text *text, size_t kept, const atomic_bool *stop, Error *error)
{
    text->rest = memmove(text->bytes.data, text->rest, kept + 1);
    text->end = text->end ? text->rest + kept : NULL;
    struct pollfd input = {.fd = text->descriptor, .events = POLLIN};
    while (poll(&input, 1, STOP_CHECK_MILLISECONDS) == 0 && !(stop && *stop)) {
    }
    if (stop && *stop) {
        *text->rest = '\0';
        text->end = NULL;
        close_input(text);
        return true;
    }
    ssize_t got = read(text->descriptor, text->rest + kept, TEXT_LINE_MAX + 1 - kept);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ||
               fail(error, "%s: cannot read it: %s; name %s", text->label, strerror(errno),
                    text->content);
    if (got == 0)
        close_input(text);
    size_t size = kept + (size_t)got;
    text->rest[size] = '\0';
    if (text->line == 0 &&
        !unread_check((ByteView){text->bytes.data, size}, text->label, UNREAD_AS_NUMBERS, error))
        return false;
    if (!text->end && !ends_lines_with_nul(text, text->rest, size))
        return accept_bytes(text, text->rest + kept, (size_t)got, error);
    text->end = text->rest + size;
    return true;
}

/* The length of the next line, as far as it has been read. */
static size_t next_length(const Text *text, bool *is_ended)
{
    size_t length = strcspn(text->rest, text->end ? "" : "\n");
    *is_ended = text->end ? text->rest + length < text->end : text->rest[length] == '\n';
    return length;
}

bool text_next_line(Text *text, const atomic_bool *stop, char **line, Error *error)
{
    bool is_ended;
    size_t length = next_length(text, &is_ended);
    *line = NULL;
    while (length <= TEXT_LINE_MAX && !is_ended && text->is_open) {
        if (!read_more(text, length, stop, error))
            return false;
        length = next_length(text, &is_ended);
    }
    if (length > TEXT_LINE_MAX)
        return fail(error, "%s: line %d: longer than the limit of %d bytes; check the file",
                    text->label, text->line + 1, TEXT_LINE_MAX);
    char *start = text->rest;
    if (length == 0 && !is_ended)
        return true;
    text->rest += length + is_ended;
    start[length] = '\0';
    /* A pipe may split the byte order mark across reads, so check the whole first line. */
    *line = text->line++ == 0 && text->content ? skip_byte_order_mark(start) : start;
    return true;
}
