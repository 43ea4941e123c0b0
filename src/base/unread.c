#include "base/unread.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/path.h"

#define HDF5_MAGIC "\x89HDF\r\n\x1A\n"
#define FROM_PYTHON "load it in Python if you trust it, and save each image with numpy.save"
#define AS_PNG "convert it to a PNG"

enum { LIST_MAX = 8 };

typedef struct {
    const char *name, *way_out;
    /* Any one of these identifies the format. */
    const char *magics[LIST_MAX];   /* at `offset` */
    const char *members[LIST_MAX];  /* patterns for the first member of a ZIP */
    const char *suffixes[LIST_MAX]; /* of a binary file that nothing else identifies */
    size_t offset; /* A big-endian size fills it, so the first byte is 0, as in no text. */
} Format;

/* The first row that fits wins. */
static const Format formats[] = {
    {"a MATLAB file",
     "save each frame from MATLAB or Octave with imwrite, the depth as a 16-bit PNG",
     .magics = {"MATLAB 5.0 MAT", "MATLAB 7.3 MAT"}, .suffixes = {".mat"}},
    {"an HDF5 file", UNPACK_FRAMES, .magics = {HDF5_MAGIC}, .suffixes = {".h5", ".hdf5"}},
    {"a pickle", FROM_PYTHON,
     .magics = {"\x80\2", "\x80\3", "\x80\4", "\x80\5", "(dp", "(lp", "cnumpy."},
     .suffixes = {".pkl", ".pickle", ".pckl", ".p", ".joblib"}},
    {"a PyTorch pickle", FROM_PYTHON, .members = {"*/data.pkl"}},
    {"a Record3D .r3d file", "export the scan from the app as \"EXR + JPG\", and name that folder",
     .members = {"rgbd/*", "metadata"}, .suffixes = {".r3d"}},
    {"a video stream", "put it in an MP4, as with ffmpeg -i FILE -c copy color.mp4",
     .suffixes = {".ts", ".mts", ".m2ts", ".mpg", ".flv", ".wmv", ".h264", ".h265"}},
    {"a GIF", AS_PNG, .magics = {"GIF87a", "GIF89a"}},
    {"a HEIC or AVIF picture", AS_PNG, .offset = 4,
     .magics = {"ftypheic", "ftypheix", "ftypmif1", "ftypavif"}},
};
static const Format any_zip = {.name = "a ZIP archive",
                               .way_out = "unzip it, and name the folder or the images"};

/* The name in a ZIP's first local header. It is empty for any other file. */
static ShortText first_member(ByteView start)
{
    enum { NAME_SIZE_AT = 26 };
    Cursor in = {.bytes = start, .at = NAME_SIZE_AT};
    if (start.size < NAME_SIZE_AT || !view_starts_with(start, ZIP_MAGIC))
        return (ShortText){""};
    uint64_t size = cursor_uint(&in, 2);
    cursor_take(&in, 2); /* the size of the extra field */
    return view_text(cursor_take(&in, size));
}

bool unread_is_npz(ByteView start)
{
    return fnmatch("*.npy", first_member(start).text, 0) == 0;
}

static bool fits_content(const Format *format, ByteView start, const char *member)
{
    Cursor in = {.bytes = start};
    if (format->offset && *start.data != 0)
        return false;
    cursor_take(&in, format->offset);
    ByteView rest = cursor_take(&in, cursor_left(&in));
    for (size_t i = 0; i < LIST_MAX; i++)
        if ((format->magics[i] && view_starts_with(rest, format->magics[i])) ||
            (format->members[i] && fnmatch(format->members[i], member, 0) == 0))
            return true;
    return false;
}

static bool fits_suffix(const Format *format, const char *label)
{
    for (size_t i = 0; i < LIST_MAX && format->suffixes[i]; i++)
        if (strcasecmp(path_suffix(label), format->suffixes[i]) == 0)
            return true;
    return false;
}

static const Format *format_of(ByteView start, const char *label)
{
    if (start.size == 0 || unread_is_npz(start))
        return NULL;
    ShortText member = first_member(start);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (fits_content(&formats[i], start, member.text))
            return &formats[i];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (fits_suffix(&formats[i], label) && memchr(start.data, '\0', start.size))
            return &formats[i];
    return *member.text ? &any_zip : NULL;
}

bool unread_check(ByteView start, const char *label, UnreadUse use, Error *error)
{
    const Format *format = format_of(start, label);
    return !format || fail(error, "%s: this is %s, which is not read; %s", label, format->name,
                           use == UNREAD_AS_FRAMES ? format->way_out
                                                   : "save its numbers as text, JSON or NPY");
}

bool file_read_numbers(const char *path, size_t limit, Bytes *file, Error *error)
{
    if (file_read(path, limit, file, error))
        return unread_check(bytes_view(file), file_label(path), UNREAD_AS_NUMBERS, error);
    char start[1 << 12];
    size_t size = file_peek(path, start, sizeof start);
    (void)unread_check((ByteView){(const uint8_t *)start, size}, path, UNREAD_AS_NUMBERS, error);
    return false;
}
