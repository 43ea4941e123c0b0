#include "discover/peek.h"

#include <ctype.h>
#include <string.h>

#include "array/npz.h"
#include "base/file.h"
#include "base/unread.h"
#include "pose/read_beside.h"
#include "pose/titles.h"
#include "text/table.h"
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

/* It cuts the text off after its first line. */
static bool has_titles_of_pose_and_camera(char *text)
{
    text[strcspn(text, "\r\n")] = '\0';
    PoseTitles titles = pose_titles_read(text, TEXT_FIELDS_MAX);
    return titles.known == 7 && titles.columns[CAMERA_COLUMN] != ABSENT;
}

static void judge_text(Peek *peek)
{
    char lower[sizeof peek->start];
    for (size_t i = 0; i <= peek->size; i++)
        lower[i] = (char)(peek->start[i] + (peek->start[i] >= 'A' && peek->start[i] <= 'Z') * 32);
    peek->has_camera_key = has_camera_key(lower);
    peek->is_image =
        !peek->has_camera_key && strlen(lower) > ARRAY_SIZE_MAX && has_row_of_pixels(peek->start);
    peek->is_pose_table = peek->has_camera_key && has_titles_of_pose_and_camera(lower);
}

static void judge_archive(Peek *peek, const char *path)
{
    enum { CAMERA_ARRAY_MAX = 16 };
    Npz npz;
    bool is_open = npz_open_file(&npz, path, &(Error){0});
    for (size_t i = 0; is_open && i < npz.count; i++) {
        const char *name = npz.members[i].name.text;
        const NpyArray *array = &npz.members[i].header;
        bool is_stack = array->axes == 3 && array->count > 9 && key_names_camera_matrix(name);
        bool is_large = array->count > CAMERA_ARRAY_MAX && !is_stack;
        peek->is_pose_table |= is_stack;
        peek->is_image |= is_large;
        peek->has_camera_key |= !is_large && (words_contain(name, "mtx|matrix|intrin|fx|k_|_k") ||
                                              words_match(name, "k|ks|k1|m1"));
    }
    npz_close(&npz);
    peek->is_image &= !peek->has_camera_key;
}

void peek_at(Peek *peek, const char *path)
{
    peek->size = file_peek(path, peek->start, sizeof peek->start);
    ByteView start = {(const uint8_t *)peek->start, peek->size};
    peek->is_whole = peek->size < sizeof peek->start - 1;
    peek->is_archive = unread_is_npz(start);
    peek->is_image = peek->is_pose_table = peek->has_camera_key = false;
    if (peek->is_archive)
        judge_archive(peek, path);
    else if (view_starts_with(start, NPY_MAGIC))
        peek->is_image = peek->size > 4 * ARRAY_SIZE_MAX;
    else
        judge_text(peek);
}
