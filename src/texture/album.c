#include "texture/album.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/vector.h"
#include "frame/depth_sample.h"
#include "texture/layout.h"

/* Of all photos together. That is six times a default atlas, and 400 MB on the device. */
enum { PIXELS_MAX = 100000000 };
/* In radians. Viewpoints show much the same below the first, and still overlap below the second. */
#define SPACING_MIN 0.1
#define SPACING_MAX 0.3

/* Blur spreads a step over more pixels, so differences of near pixels shrink more than far ones. */
double photo_sharpness(const Image *color)
{
    enum { SAMPLES = 8192, FAR = 3 };
    size_t row = (size_t)color->width, margin = FAR * (row + 1), pixels = image_pixel_count(color);
    const size_t steps[] = {1, row, row + 1, row - 1};
    double near[COUNT_OF(steps)] = {0}, far[COUNT_OF(steps)] = {0}, least = 1;
    for (size_t i = margin, step = depth_sample_step(color, SAMPLES); i + margin < pixels;
         i += step) {
        for (size_t k = 0; k < COUNT_OF(steps); k++) {
#define GREEN(pixel) (double)image_sample(color, 3 * (pixel) + 1)
            near[k] += pow(GREEN(i + steps[k]) - GREEN(i - steps[k]), 2);
            far[k] += pow(GREEN(i + FAR * steps[k]) - GREEN(i - FAR * steps[k]), 2);
        }
    }
    for (size_t k = 0; k < COUNT_OF(steps); k++)
        least = fmin(least, (near[k] + 1) / (far[k] + FAR * FAR));
    return least;
}

/* The turn between two viewpoints plus the angle between them as the scene sees it. */
static double separation(const Photo *a, const Photo *b)
{
    double shift[3], turn[3];
    for (int i = 0; i < 3; i++) {
        shift[i] = a->viewpoint.m[i][3] - b->viewpoint.m[i][3];
        turn[i] = a->viewpoint.m[i][2] - b->viewpoint.m[i][2];
    }
    return vector_length(turn) + vector_length(shift) / fmin(a->distance, b->distance);
}

static bool copy_image(Image *copy, const Image *image, Error *error)
{
    *copy = (Image){.width = image->width,
                    .height = image->height,
                    .channels = image->channels,
                    .type = image->type,
                    .pixels = copy->pixels};
    copy->pixels.size = 0;
    return !image->pixels.size || bytes_copy(&copy->pixels, bytes_view(&image->pixels), error);
}

/* The copy keeps its viewpoint, so that a chain of ever sharper frames cannot lead it away. */
static bool copy_photo(Photo *copy, const Photo *photo, Error *error)
{
    copy->rgbd = photo->rgbd;
    if (photo->rgbd.color_source != COLOR_SECOND_CAMERA) {
        copy->rgbd.color =
            camera_resized(&photo->rgbd.depth, photo->color.width, photo->color.height);
        copy->rgbd.color_from_depth = transform_identity();
    }
    copy->world_from_camera = photo->world_from_camera;
    copy->distance = photo->distance;
    copy->sharpness = photo->sharpness;
    return copy_image(&copy->color, &photo->color, error) &&
           copy_image(&copy->depth, &photo->depth, error) &&
           copy_image(&copy->mask, &photo->mask, error);
}

static bool halve(Photo *photo, Error *error)
{
    Image fine = photo->color, *coarse = &photo->color;
    size_t width = (size_t)fine.width / 2, height = (size_t)fine.height / 2,
           row = 3 * (size_t)fine.width;
    coarse->pixels = (Bytes){0};
    bool ok = bytes_allocate(&coarse->pixels, 3 * width * height * fine.type, error);
    for (size_t y = 0; ok && y < height; y++) {
        for (size_t x = 0; x < 3 * width; x++) {
            size_t at = 2 * y * row + 2 * x - x % 3;
            unsigned sum = image_sample(&fine, at) + image_sample(&fine, at + 3) +
                           image_sample(&fine, at + row) + image_sample(&fine, at + row + 3);
            image_set_sample(coarse, fine.type, 3 * y * width + x, (sum + 2) / 4);
        }
    }
    image_free(&fine);
    coarse->width = (int)width;
    coarse->height = (int)height;
    Camera even = camera_cropped(&photo->rgbd.color, 0, 0, 2 * coarse->width, 2 * coarse->height);
    photo->rgbd.color = camera_resized(&even, coarse->width, coarse->height);
    photo->sharpness = ok ? photo_sharpness(coarse) : 0;
    return ok;
}

/* Drops one of the two most alike, unless that would leave surface unseen and halving will do. */
static bool make_room(Album *album, size_t pixels_max, Error *error)
{
    for (Photo *first = album->photos;;) {
        Photo *end = first + album->count, *largest = first, *spare = first;
        size_t pixels = 0;
        for (Photo *photo = first; photo < end; photo++) {
            pixels += image_pixel_count(&photo->color);
            if (image_pixel_count(&photo->color) > image_pixel_count(&largest->color))
                largest = photo;
        }
        if (pixels <= pixels_max && album->count <= PHOTOS_MAX)
            return true;
        double least = INFINITY;
        for (Photo *a = first; a < end; a++)
            for (Photo *b = first; b < a; b++)
                if (separation(a, b) < least)
                    least = separation(a, b), spare = a->sharpness < b->sharpness ? a : b;
        if (least < SPACING_MAX || album->count > PHOTOS_MAX) {
            album->spacing = fmax(album->spacing, least);
            photo_free(spare);
            *spare = first[--album->count];
        } else if (!halve(largest, error)) {
            return false;
        }
    }
}

bool album_offer(Album *album, const Photo *photo, const DeviceFrame *frame, Error *error)
{
    Photo offered = *photo, *nearest = NULL;
    offered.viewpoint = photo->world_from_camera;
    double least = fmax(album->spacing, SPACING_MIN);
    for (Photo *kept = album->photos; kept < album->photos + album->count; kept++)
        if (separation(kept, &offered) < least)
            least = separation(nearest = kept, &offered);
    if (nearest && nearest->sharpness >= photo->sharpness)
        return true;
    if (!nearest &&
        !ARRAY_APPEND(album->photos, album->count, error, {.viewpoint = offered.viewpoint}))
        return false;
    album->processing = *frame->processing;
    /* The sheet has four bytes a pixel, and gaps between the photos. */
    size_t pixels_max = MIN(PIXELS_MAX, frame->queue->context->traits.buffer_size_max / 8);
    return copy_photo(nearest ? nearest : &album->photos[album->count - 1], photo, error) &&
           make_room(album, pixels_max, error);
}

void photo_free(Photo *photo)
{
    image_free(&photo->color);
    image_free(&photo->depth);
    image_free(&photo->mask);
}

void album_free(Album *album)
{
    for (size_t i = 0; i < album->count; i++)
        photo_free(&album->photos[i]);
    free(album->photos);
    *album = (Album){0};
}
