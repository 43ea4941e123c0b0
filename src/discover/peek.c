#include "discover/peek.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "array/npz.h"
#include "base/file.h"
#include "text/words.h"

/* Chosen limits. A camera's matrix with its NPY header is shorter, and so is a row for a camera. */
enum { ARRAY_SIZE_MAX = 1024, ROW_NUMBERS_MAX = 24 };

/* True if a usual camera key has a number soon after it. The text is in lower case. */
static bool has_camera_key(const char *text)
{
    /* Characters. Chosen to span a line of titles, but not a paragraph of prose. */
    enum { KEY_TO_NUMBER_MAX = 160 };
    static const char *const keys[] = {"fx",           "fl_x",
                                       "focal",        "intrinsic",
                                       "cam_k",        "camera_matrix",
                                       "cameramatrix", "modelparameters",
                                       "\"k\"",        "k:",
                                       "camera_angle"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        for (const char *at = text; (at = strstr(at, keys[i])); at++) {
            const char *after = at + strlen(keys[i]);
            size_t gap = strcspn(after, "0123456789");
            /* "fx" and "K:" are short enough to occur inside other words, so must stand alone. */
            bool is_word =
                strlen(keys[i]) > 2 || ((at == text || !isalnum((unsigned char)at[-1])) &&
                                        !isalnum((unsigned char)*after));
            if (is_word && after[gap] && gap < KEY_TO_NUMBER_MAX)
                return true;
        }
    }
    return false;
}

/* True if the last line that was read in full, or else the only one, is a long row of numbers. */
static bool has_row_of_pixels(const char *text)
{
    const char *end = strrchr(text, '\n');
    end = end ? end : strchr(text, '\0');
    int numbers = 0;
    for (const char *at = end - 1; at > text && *at != '\n'; at--) {
        if (isalpha((unsigned char)*at) && !strchr("eEnNaAiIfF", *at))
            return false;
        numbers += isalnum((unsigned char)*at) && strchr(",; \t\"", at[-1]);
    }
    return numbers > ROW_NUMBERS_MAX;
}

static void judge_text(Peek *peek)
{
    char lower[sizeof peek->start];
    for (size_t i = 0; i <= peek->size; i++)
        lower[i] = (char)(peek->start[i] + (peek->start[i] >= 'A' && peek->start[i] <= 'Z') * 32);
    peek->has_camera_key = has_camera_key(lower);
    peek->is_image =
        !peek->has_camera_key && strlen(lower) > ARRAY_SIZE_MAX && has_row_of_pixels(peek->start);
}

/* A ZIP ends with a directory of its members' names and sizes. */
static void judge_archive(Peek *peek, const char *path)
{
    enum { SIZE_AT = 24, NAME_AT = 46 };
    uint8_t tail[1 << 12];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    off_t from = lseek(file, 0, SEEK_END) - (off_t)sizeof tail;
    ssize_t size = pread(file, tail, sizeof tail, MAX(from, 0));
    close(file);
    const uint8_t *end = tail + MAX(size, 0);
    for (const uint8_t *at = tail; (at = memmem(at, (size_t)(end - at), "PK\1\2", 4)); at++) {
        Cursor entry = {.bytes = {at, (size_t)(end - at)}};
        cursor_take(&entry, SIZE_AT);
        bool is_large = cursor_uint(&entry, 4) > ARRAY_SIZE_MAX;
        uint64_t name_size = cursor_uint(&entry, 2);
        cursor_take(&entry, NAME_AT - SIZE_AT - 6);
        ShortText name = view_text(cursor_take(&entry, name_size));
        bool is_key = words_contain(name.text, "mtx|matrix|intrin|fx|k.npy|k_|k1.npy|m1.npy");
        peek->is_image |= is_large;
        peek->has_camera_key |= is_key && !is_large;
    }
    peek->is_image &= !peek->has_camera_key;
}

void peek_at(Peek *peek, const char *path)
{
    peek->size = file_peek(path, peek->start, sizeof peek->start);
    ByteView start = {(const uint8_t *)peek->start, peek->size};
    peek->is_whole = peek->size < sizeof peek->start - 1;
    peek->is_archive = view_starts_with(start, ZIP_MAGIC) && words_match_suffix(path, "npz");
    peek->is_image = peek->has_camera_key = false;
    if (peek->is_archive)
        judge_archive(peek, path);
    else if (view_starts_with(start, NPY_MAGIC))
        peek->is_image = peek->size > 4 * ARRAY_SIZE_MAX;
    else
        judge_text(peek);
}
