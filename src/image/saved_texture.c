#include "image/saved_texture.h"

#include <stdlib.h>

#include "base/file.h"
#include "image/probe.h"
#include "image/roles.h"
#include "text/words.h"

/* A name that leads elsewhere is another machine's, and must not bring in an unrelated picture. */
bool saved_texture_path(const char *path, const char *name, Path *image, Error *error)
{
    Path folder = path_folder(path), own;
    if (!path_format(&own, error, "%s", name))
        return false;
    for (char *at = own.text; (at = strchr(at, '\\'));)
        *at = '/';
    bool is_below = *own.text != '/' && !starts_with(own.text, "../") && !strstr(own.text, "/../");
    return (is_below && path_join(image, folder.text, own.text, error) &&
            path_is_file(image->text)) ||
           path_join(image, folder.text, path_name(own.text), error);
}

static bool read_image(const char *path, const char *name, Image *image, Error *error)
{
    Path file;
    if (!saved_texture_path(path, name, &file, error))
        return false;
    if (!path_is_file(file.text))
        return fail(error, "%s: its texture %s is not there; put it there, or add --texture=0",
                    file_label(path), file.text);
    return image_read_file(file.text, image, error) && image_as_color(image, error);
}

/* The images lie in equal cells, row by row. */
typedef struct {
    const Image *images;
    size_t count, columns, cell[2], size[2];
} Atlas;

static size_t cell_start(const Atlas *atlas, size_t number, int axis)
{
    return (axis ? number / atlas->columns : number % atlas->columns) * atlas->cell[axis];
}

static bool paste_images(Atlas *atlas, const char *path, Bytes *pixels, Error *error)
{
    atlas->columns = (size_t)ceil(sqrt((double)atlas->count));
    for (const Image *image = atlas->images; image < atlas->images + atlas->count; image++) {
        atlas->cell[0] = (size_t)fmax(image->width, (double)atlas->cell[0]);
        atlas->cell[1] = (size_t)fmax(image->height, (double)atlas->cell[1]);
    }
    atlas->size[0] = atlas->columns * atlas->cell[0];
    atlas->size[1] = cell_start(atlas, atlas->count - 1, 1) + atlas->cell[1];
    if (atlas->size[0] > TEXTURE_SIDE_MAX || atlas->size[1] > TEXTURE_SIDE_MAX)
        return fail(error, "%s: its %zu textures do not fit in one of %d pixels; shrink them",
                    file_label(path), atlas->count, TEXTURE_SIDE_MAX);
    if (!bytes_allocate(pixels, 3 * atlas->size[0] * atlas->size[1], error))
        return false;
    memset(pixels->data, SAVED_GREY, pixels->size);
    for (size_t i = 0; i < atlas->count; i++) {
        const Image *image = &atlas->images[i];
        size_t row_size = 3 * (size_t)image->width, shift = image->type == SAMPLE_U8 ? 0 : 8;
        for (size_t y = 0; y < (size_t)image->height; y++) {
            uint8_t *row = pixels->data + 3 * ((cell_start(atlas, i, 1) + y) * atlas->size[0] +
                                               cell_start(atlas, i, 0));
            for (size_t x = 0; x < row_size; x++)
                row[x] = (uint8_t)(image_sample(image, y * row_size + x) >> shift);
        }
    }
    return true;
}

/* Gives the point the colour at `uv` in an image, and makes `uv` that place in the atlas. */
static void paint(SavedCloud *saved, const Atlas *atlas, size_t number, size_t point, float uv[2])
{
    const int sides[] = {atlas->images[number].width, atlas->images[number].height};
    size_t texel[2];
    for (int k = 0; k < 2; k++) {
        /* An image repeats beyond its edges, which a part of an atlas cannot. */
        uv[k] = isfinite(uv[k]) ? uv[k] : 0;
        bool repeats = uv[k] < -0.001F || uv[k] > 1.001F;
        double place = repeats ? uv[k] - floorf(uv[k]) : uv[k];
        if (repeats && atlas->count > 1)
            saved->texture_obstacle = "one texture cannot hold several images that repeat";
        size_t start = cell_start(atlas, number, k);
        texel[k] = start + (size_t)fmin(fmax(place * sides[k], 0), sides[k] - 1);
        if (atlas->count > 1)
            uv[k] = (float)(((double)start + place * sides[k]) / (double)atlas->size[k]);
    }
    memcpy(saved_record(saved, point) + saved->cloud.layout.attributes[ATTRIBUTE_COLOR].offset,
           saved->pixels.data + 3 * (texel[1] * atlas->size[0] + texel[0]), 3);
}

static bool paint_all(SavedCloud *saved, const Atlas *atlas, Error *error)
{
    Cloud *cloud = &saved->cloud;
    float(*point_uvs)[2] = (float(*)[2])saved->point_uvs.data;
    if (!saved_set_attribute(saved, ATTRIBUTE_COLOR, true, error) ||
        (point_uvs && !bytes_allocate(&saved->uvs, cloud->face_count * sizeof(FaceUvs), error)))
        return false;
    for (size_t i = 0; point_uvs && i < cloud->point_count; i++)
        paint(saved, atlas, 0, i, point_uvs[i]);
    FaceUvs *uvs = (FaceUvs *)saved->uvs.data;
    for (size_t i = 0; i < cloud->face_count; i++) {
        for (int k = 0; k < 3; k++) {
            uint32_t point = cloud->faces[i].corners[k];
            if (point_uvs)
                memcpy(uvs[i].corners[k], point_uvs[point], sizeof *point_uvs);
            else if (saved->image_numbers.data[i] != NO_IMAGE)
                paint(saved, atlas, saved->image_numbers.data[i], point, uvs[i].corners[k]);
            else
                saved->texture_obstacle = "some faces lie outside the texture";
        }
    }
    if (cloud->face_count && !saved->texture_obstacle)
        cloud->texture =
            (Texture){(int)atlas->size[0], (int)atlas->size[1], saved->pixels.data, uvs};
    return true;
}

bool saved_texture_load(SavedCloud *saved, const char *path, Error *error)
{
    size_t count = saved->images.count;
    if (count == 0)
        return true;
    Image *images = calloc(count, sizeof *images);
    Atlas atlas = {.images = images, .count = count};
    bool ok = images || fail_memory(error);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_image(path, saved->images.strings[i], &images[i], error);
    ok = ok && paste_images(&atlas, path, &saved->pixels, error) && paint_all(saved, &atlas, error);
    for (size_t i = 0; images && i < count; i++)
        image_free(&images[i]);
    free(images);
    return ok;
}
