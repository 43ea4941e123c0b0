#include "discover/second_image.h"

#include "base/path.h"
#include "image/roles.h"
#include "match/names.h"

/*
 * Chosen margins. Real infrared is about four times as rough as depth. A bright picture's mean is
 * many times the mean of the depth beside it.
 */
enum { ROUGHER_MIN = 2, LARGER_MIN = 10 };

static bool looks_like_picture_beside(const Image *depth, const Image *second)
{
    if (ROUGHER_MIN * image_smoothness(second, 1) < image_smoothness(depth, 1))
        return true;
    double mean = image_mean_reading(second);
    return mean > BRIGHT_MEAN_MIN && mean > LARGER_MIN * image_mean_reading(depth);
}

/* A folder's name tells two images apart only if it is not the folder of both. */
static unsigned roles_beside(const char *path, const char *other)
{
    bool is_shared = path_shares_folder(path, other);
    bool says_grey = name_has_role(path, AS_FRAGMENT, NAMED_GREY) ||
                     (!is_shared && name_has_role(path_folder(path).text, AS_FRAGMENT, NAMED_GREY));
    unsigned roles = is_shared ? name_parse(path).roles : name_image_roles(path);
    return (roles | (says_grey ? NAMED_COLOR : 0)) & (NAMED_DEPTH | NAMED_COLOR | NAMED_INFRARED);
}

bool second_name_says_depth(const char *depth, const char *second)
{
    return roles_beside(second, depth) == NAMED_DEPTH ||
           (path_shares_folder(depth, second) &&
            name_parse(depth).series == name_parse(second).series);
}

bool second_image_holds_depth(const Image *depth, const Image *second)
{
    if (!image_looks_like_depth(second))
        return false;
    if (second_name_says_depth(depth->label, second->label))
        return true;
    /* A word such as "grey" may describe the scene, unless the other image is called depth. */
    unsigned roles = roles_beside(second->label, depth->label);
    /* One program stores all of its depth alike, so three channels beside one are a grey picture.
     */
    if (second->channels == 3 && (depth->channels == 1 || roles == NAMED_COLOR))
        return false;
    bool is_called_picture =
        roles == NAMED_INFRARED || (roles && !(roles & NAMED_DEPTH) &&
                                    roles_beside(depth->label, second->label) & NAMED_DEPTH);
    return !is_called_picture && !looks_like_picture_beside(depth, second);
}
