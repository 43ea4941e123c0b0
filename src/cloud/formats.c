#include "cloud/formats.h"

#include "base/path.h"
#include "text/words.h"

/* Suffixes of formats that we do not write. They are refused unless --format is given. */
#define PICTURE_SUFFIXES "png|jpg|jpeg|tif|tiff|pgm|ppm|exr|bmp|gif|webp"
#define OTHER_SUFFIXES                                                                             \
    "off|gltf|xyz|xyzn|xyzrgb|pts|ptx|csv|las|laz|e57|vtk|vtp|vtu|fbx|dae|3ds|3mf|x3d|wrl|usd|"    \
    "usda|usdc|usdz|drc|npz|h5|hdf5|mat|pkl|parquet|bag|mcap|db3|mkv|mp4|sens|pdf|"                \
    "svg|" PICTURE_SUFFIXES
/* Suffixes of archives and compressed files, which are always refused. */
#define PACKED_SUFFIXES "gz|bz2|xz|zst|zstd|lz4|lzma|br|zip|7z|rar|tar|tgz"

#define FORMAT_ADDRESS(name) &name##_format,
const CloudFormat *const cloud_formats[] = {CLOUD_FORMATS(FORMAT_ADDRESS) NULL};

const CloudFormat *format_of_path(const char *path)
{
    const CloudFormat *const *format = cloud_formats;
    while (*format && !words_match_suffix(path, format_suffix(*format)))
        format++;
    return *format;
}

bool suffix_promises_file(const char *path)
{
    return format_of_path(path) || words_match_suffix(path, OTHER_SUFFIXES "|" PACKED_SUFFIXES);
}

bool suffix_check_is_plain(const char *path, Error *error)
{
    return !path || !words_match_suffix(path, PACKED_SUFFIXES) ||
           fail_usage(error,
                      "%s: nothing is written compressed or as an archive; leave out %s, or name - "
                      "and pipe the output to a program such as gzip",
                      path, path_suffix(path));
}

static bool fail_suffix(const char *path, Error *error)
{
    error_set(error, ERROR_USAGE, "%s: that format is not written; name a", path);
    for (size_t i = 0; cloud_formats[i]; i++) {
        const char *separator = cloud_formats[i + 1] ? "," : " or";
        if (!cloud_formats[i]->suffix)
            error_append(error, "%s .%s", i > 0 ? separator : "", cloud_formats[i]->name);
    }
    return error_append(error, "%s",
                        words_match_suffix(path, PICTURE_SUFFIXES) ? "; --preview draws a picture"
                                                                   : "");
}

bool style_for_path(const CloudStyle *asked, const char *path, CloudStyle *style, Error *error)
{
    *style = *asked;
    if (!suffix_check_is_plain(path, error))
        return false;
    if (!style->format && path) {
        style->format = format_of_path(path);
        if (!style->format && words_match_suffix(path, OTHER_SUFFIXES))
            return fail_suffix(path, error);
    }
    if (!style->format)
        style->format = cloud_formats[0];
    const CloudFormat *format = style->format;
    style->ascii |= format->is_always_text;
    style->units = asked->units ? asked->units : format->units ? format->units : UNITS_M;
    if (style->is_fused)
        style->mesh |= format->face_rows != NULL;
    if (style->mesh && !format->face_rows)
        return fail_usage(error, "%s holds no faces; for --mesh, write a .ply", format->name);
    if (!style->mesh && format->has_faces_only)
        return fail_usage(error, "%s holds only faces; add --fuse or --mesh", format->name);
    if (style->is_textured && !format->holds_texture)
        return fail_usage(error, "%s holds no texture; for --texture, write a .glb, .obj or .ply",
                          format->name);
    if (style->organized && format->is_for_meshes)
        return fail_usage(error, "%s holds no grid; for --organized, write a .ply or .pcd",
                          format->name);
    if (style->labels && !format->label_type)
        return fail_usage(error, "%s holds no labels; for --labels, write a .ply, .pcd or .npy",
                          format->name);
    if (style->normals && format_is_8d(format))
        return fail_usage(error, "%s holds no normals; for --normals, use --format npy",
                          format->name);
    if (style->ascii && !format->point_as_text && !format->has_faces_only)
        return fail_usage(error, "%s has no text form; leave out --ascii", format->name);
    return true;
}
