/* A cloud or mesh that was read from a file, and the edits that are made to it in place. */
#pragma once

#include "base/memory.h"
#include "base/notes.h"
#include "cloud/cloud.h"
#include "cloud/provenance.h"

enum { NO_IMAGE = UINT8_MAX, SAVED_GREY = 128 };

/* Empty when zeroed. It owns all its arrays. */
typedef struct {
    /*
     * It borrows from the four arrays below, and is laid out as a PLY's records, in metres. A
     * missing point's x is NaN. A normal has unit length, or is zero if it is unknown.
     */
    Cloud cloud;
    Bytes records, faces, uvs, pixels;
    Provenance provenance;
    const char *format; /* static: the name of the PLY's encoding */
    bool is_ours, states_origin;
    bool lacks_normals; /* some or all are unknown */
    size_t missing_count;
    char left_out[200]; /* names what the file holds beyond this, or is empty */

    /* The texture as the file states it, for saved_texture_load. */
    StringPool images;            /* file names */
    Bytes image_numbers;          /* a byte for each face that has `uvs`: its image, or NO_IMAGE */
    Bytes point_uvs;              /* or else two floats for each point, in the first image */
    const char *texture_obstacle; /* static: why the mesh got no texture from these; or NULL */
} SavedCloud;

static inline uint8_t *saved_record(const SavedCloud *saved, size_t index)
{
    return saved->records.data + index * saved->cloud.layout.size;
}

void saved_free(SavedCloud *saved);

/* Brings missing points and normals into the form that is stated above. */
bool saved_tidy(SavedCloud *saved, Error *error);
/* Adds or removes an attribute. New colours are SAVED_GREY, and new normals and labels are zero. */
bool saved_set_attribute(SavedCloud *saved, int attribute, bool is_present, Error *error);
/* Moves the points, their normals and the upright view. The origin is the caller's to change. */
void saved_move(SavedCloud *saved, const Transform *new_from_old);
/*
 * Drops the missing points, those outside the box, which may be NULL, and the faces at them. A
 * point that loses all its faces goes too. With `keeps_grid`, points become missing ones instead.
 */
bool saved_crop(SavedCloud *saved, const Bounds *box, bool keeps_grid, Error *error);
/* Adds a cloud's points and faces. Neither may have a texture. It moves `more` to this origin. */
bool saved_append(SavedCloud *saved, SavedCloud *more, Error *error);
/* Of the points that are not missing. It is zeros if there are none. */
Bounds saved_bounds(const Cloud *cloud);
