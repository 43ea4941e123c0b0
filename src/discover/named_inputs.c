#include "discover/named_inputs.h"

#include <stdio.h>

#include "container/open.h"
#include "discover/gather.h"
#include "discover/layout.h"
#include "discover/second_image.h"

bool named_inputs_check(char *const *paths, int count, Error *error)
{
    for (int i = 0; i < count; i++) {
        bool is_depth = count == 1 || name_image_roles(paths[i]) == NAMED_DEPTH;
        bool ok = path_is_stdio(paths[i]) || image_check_is_one_frame(paths[i], is_depth, error);
        /* A pattern such as * may match strays, so among many, one good file suffices. */
        if (count > 2 ? ok : !ok)
            return ok;
    }
    return count <= 2;
}

/* For two files that both look like depth. */
static InputOrder order_of_look_alikes(const char *first, const char *second)
{
    Image images[2] = {0};
    InputOrder order = ORDER_BOTH_DEPTH;
    if (image_probe_pixels(first, &images[0]) && image_probe_pixels(second, &images[1])) {
        if (!second_image_holds_depth(&images[0], &images[1]))
            order = ORDER_DEPTH_FIRST;
        else if (!second_image_holds_depth(&images[1], &images[0]))
            order = ORDER_COLOR_FIRST;
    }
    image_free(&images[0]);
    image_free(&images[1]);
    return order;
}

InputOrder order_of_files(const char *first, const char *second, const SourceChoices *choices)
{
    /* Where depth may have 8 bits, only the names can tell. */
    if (choices->depth_may_be_picture && second_name_says_depth(first, second))
        return name_image_roles(first) == NAMED_COLOR ? ORDER_COLOR_FIRST : ORDER_BOTH_DEPTH;
    /* The usual names spare decoding the second image twice. */
    if (name_image_roles(first) == NAMED_DEPTH && name_image_roles(second) == NAMED_COLOR &&
        !second_name_says_depth(first, second) && image_probe_header(first) != LOOKS_LIKE_PICTURE)
        return ORDER_DEPTH_FIRST;
    if (file_probe(second) != LOOKS_LIKE_DEPTH)
        return ORDER_DEPTH_FIRST;
    Looks looks = file_probe(first);
    if (looks == LOOKS_LIKE_DEPTH)
        return order_of_look_alikes(first, second);
    return looks == LOOKS_LIKE_PICTURE && !choices->depth_may_be_picture ? ORDER_COLOR_FIRST
                                                                         : ORDER_DEPTH_FIRST;
}

typedef struct {
    bool holds_depth;
    bool is_whole; /* it has colour too, or is a container's, so it is not half of a recording */
    Path first_depth;
} FolderContents;

static FolderContents look_into(const char *folder, const SourceChoices *given)
{
    SourceChoices choices = *given;
    choices.recording = folder;
    Recording trial = {0};
    (void)layout_find_frames(&trial, &choices, &(Notes){0}, &(Error){0});
    FolderContents contents = {0};
    if (trial.depths.count) {
        const char *path = trial.depths.items->path;
        Looks looks = file_probe(path);
        contents.holds_depth =
            looks == LOOKS_LIKE_DEPTH || (name_image_roles(path) == NAMED_DEPTH &&
                                          (looks == LOOKS_UNKNOWN || choices.depth_may_be_picture));
        contents.is_whole = contents.holds_depth && trial.count && trial.frames->color.name;
        snprintf(contents.first_depth.text, sizeof contents.first_depth.text, "%s", path);
    } else {
        contents.holds_depth = contents.is_whole = container_is_in_folder(folder);
    }
    recording_free(&trial);
    return contents;
}

InputOrder order_of_folders(const char *first, const char *second, const SourceChoices *choices)
{
    /* The usual name spares a second listing of what may be a very large folder. */
    if (name_has_role(path_own_name(second).text, AS_WHOLE_NAME, NAMED_COLOR) ||
        path_is_same_file(first, second))
        return ORDER_DEPTH_FIRST;
    FolderContents later = look_into(second, choices);
    if (!later.holds_depth || later.is_whole)
        return later.is_whole ? ORDER_BOTH_DEPTH : ORDER_DEPTH_FIRST;
    FolderContents earlier = look_into(first, choices);
    if (!earlier.holds_depth || earlier.is_whole)
        return earlier.is_whole ? ORDER_BOTH_DEPTH : ORDER_COLOR_FIRST;
    return choices->depth_may_be_picture
               ? ORDER_BOTH_DEPTH
               : order_of_look_alikes(earlier.first_depth.text, later.first_depth.text);
}
