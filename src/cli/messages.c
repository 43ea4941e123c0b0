#include "cli/messages.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { UNICODE_MAX = 0x10FFFF };

void messages_prepare(void)
{
    /* Only the character type, for mbrtowc: numbers stay in the "C" locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

void put_as_text(FILE *stream, const char *bytes, bool keep_controls)
{
    for (size_t left = strlen(bytes), length; left > 0; bytes += length, left -= length) {
        wchar_t character;
        length = mbrtowc(&character, bytes, left, &(mbstate_t){0});
        if (length <= left && character <= UNICODE_MAX &&
            (keep_controls || !iswcntrl((wint_t)character))) {
            fwrite(bytes, 1, length, stream);
        } else {
            fprintf(stream, "\\x%02x", (unsigned char)*bytes);
            length = 1;
        }
    }
}

void log_line(const char *format, ...)
{
    char line[2 * sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    flockfile(stderr);
    fputs("rgbd2ply: ", stderr);
    put_as_text(stderr, line, false);
    putc('\n', stderr);
    funlockfile(stderr);
}

bool flush_standard_output(Error *error)
{
    static int first_cause; /* stdio remembers that a write failed, but not why */
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    errno = first_cause = first_cause ? first_cause : errno;
    error_set(error, errno == EPIPE ? ERROR_CLOSED_PIPE : ERROR_FATAL,
              "standard output: cannot write it: %s; send it elsewhere", strerror(errno));
    return false;
}
