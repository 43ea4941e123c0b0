/* Finds out which series of images hold depth, by their names or by opening a few of each. */
#pragma once

#include "image/probe.h"
#include "recording/choices.h"

/* A chosen limit on the series that are looked into; images of any others go by their names. */
enum { SERIES_MAX = 64 };
/* A few files may speak for their series, so that a damaged one fails as a frame. */
enum { TRIES_MAX = 3 };

/* What the first image of each series holds. Empty when zeroed. It borrows the entries. */
typedef struct {
    struct {
        const Entry *first;
        Looks looks;
    } series[SERIES_MAX];
    int count;
    bool has_depth; /* one series surely holds depth, so those that look like pictures do not */
} Probes;

/* As image_probe, but it also knows a RealSense Viewer's snapshot. */
Looks file_probe(const char *path);
/* Judges by the file's name and its folder's name, and opens nothing. */
bool entry_may_be_depth(const Entry *entry);
/* True for a small NPY array, such as a robot's joint angles, whose name does not say depth. */
bool entry_is_table(const Entry *entry);

/* The index of the entry's series, or `count` if it has not been added. */
int probes_find(const Probes *probes, const Entry *entry);
/* Adds the entry's series, if it is a new one that may hold depth. */
bool probes_add(Probes *probes, const Entry *entry);
/* Opens no file unless the names leave several series that could be the depth. */
void probes_look(Probes *probes, const Entries *images, const SourceChoices *choices);
/* True if the entry's series holds pictures, and another holds depth. */
bool probes_show_picture(const Probes *probes, const Entry *entry);
