/* Finds several recordings: the roots themselves, or under --recursive all at and below them. */
#pragma once

#include "recording/choices.h"

typedef struct {
    const char *path;   /* a folder or a container */
    const char *name;   /* its place in the tree, with no container's suffix; "" for a lone root */
    const char *home;   /* the folder from which its relative paths start */
    const char *label;  /* what messages call it: its path, and its camera if it shares that */
    const char *camera; /* its name among the cameras that share its path, else its own name */
    /* Each may be NULL: */
    const char *folder_cameras; /* as in SourceChoices */
    const char *depth_topic, *color_topic;
} TreeItem;

/* Empty when zeroed. It owns its items and their strings. */
typedef struct {
    TreeItem *items; /* each folder's in the order of their names */
    size_t count;
    StringPool strings;
} Tree;

/*
 * Looks below choices->roots, but not in `output`, which may be NULL. A folder that fails as a
 * recording is still listed, so that opening it reports why. Call tree_free whatever the result.
 */
bool tree_find(Tree *tree, const SourceChoices *choices, const char *output, Notes *notes,
               Error *error);
void tree_free(Tree *tree);

/* The choices for one recording. It must not move. */
typedef struct {
    SourceChoices choices;
    Path mask, labels, poses; /* the storage of those paths in `choices` */
} ItemChoices;

bool tree_item_choices(const TreeItem *item, const SourceChoices *all, ItemChoices *own,
                       Error *error);
