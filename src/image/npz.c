/* An NPZ that holds one image. */
#include "base/unread.h"
#include "image/arrays.h"
#include "text/roles.h"
#include "text/words.h"

static bool says_nothing_of_geometry(const char *name)
{
    return words_contain(name, "time|stamp|index|idx") ||
           words_match(name, "t|ts|id|frame|frame_id|frame_number|width|height|shape|allow_pickle");
}

bool npz_find_image(const Npz *npz, size_t *member, Error *error)
{
    size_t images = 0;
    const char *other = NULL;
    for (size_t i = 0; i < npz->count; i++) {
        const NpzMember *each = &npz->members[i];
        if (!npy_check_is_no_pickle(&each->header, npz->label, error) ||
            !array_check_is_no_stack(&each->header, npz->label, error))
            return false;
        if (npz->count == 1 || array_is_large(&each->header)) {
            images++;
            *member = i;
        } else if (!other && !says_nothing_of_geometry(each->name.text)) {
            other = each->name.text;
        }
    }
    if (images == 0)
        return fail(error, "%s: none of its arrays is an image; name the depth image", npz->label);
    if (images > 1)
        return fail(error, "%s: this NPZ holds several images; " UNPACK_FRAMES, npz->label);
    return !other || fail(error,
                          "%s: beside the image it holds '%s', which may state its camera or "
                          "unit; " UNPACK_FRAMES ", which keeps that",
                          npz->label, other);
}

bool npz_decode(DecoderScratch *scratch, const ByteView *file, Image *image, Error *error)
{
    Npz npz;
    NpyArray array;
    size_t member = 0;
    bool ok = npz_open(&npz, *file, image->label, IMAGE_FILE_SIZE_MAX, error) &&
              npz_find_image(&npz, &member, error) &&
              array_check_image(&npz.members[member].header, image, error) &&
              npz_read(&npz, member, &scratch->work, &array, error) &&
              array_to_image(&array, image, error);
    image->is_keyed_inverse = ok && path_says_disparity(npz.members[member].name.text);
    npz_close(&npz);
    image->encoded_size = file->size;
    return ok;
}
