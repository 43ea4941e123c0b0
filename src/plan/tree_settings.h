/* --recursive: what the command line asks of each recording, and where its output goes. */
#pragma once

#include "discover/tree.h"
#include "plan/settings.h"

/* It borrows from the tree and from the settings for all. It must not move. */
typedef struct {
    Settings settings;
    ItemChoices source; /* `settings` borrows the paths of these two */
    Path output;
} ItemSettings;

/* True if each recording needs a run of its own, as it gets one file, or a world of its own. */
static inline bool tree_needs_runs(const Settings *all)
{
    return all->output.product == PRODUCT_SCENE_PER_RECORDING ||
           ((all->tracks || (all->place.axes == AXES_FLOOR && !all->source.is_rig)) &&
            all->output.product != PRODUCT_SCENE);
}

/* Fails if two recordings would get the same output, or the one for all would destroy a file. */
bool tree_check_names(const Tree *tree, const Settings *all, Error *error);
bool tree_item_settings(const Tree *tree, size_t index, const Settings *all, ItemSettings *own,
                        Error *error);
/* Makes sure that the message says which recording it is about. Always false. */
bool tree_item_blame(const TreeItem *item, Error *error);
