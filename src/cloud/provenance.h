/*
 * How a cloud file was made, recorded as words in its header's comment line:
 *
 *     options=1a2b3c4d cameras=5e6f7a8b depth=9c0d1e2f
 *     options=1a2b3c4d cameras=5e6f7a8b frames=40 partial shard=3/8 units=mm view=1,0,0,0,...
 *     options=00000000 cameras=00000000 derived view=1,0,0,0,...
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/notes.h"
#include "cloud/viewpoints.h"

typedef enum { UNITS_UNSTATED, UNITS_M, UNITS_CM, UNITS_MM } Units;

#define UNIT_NAMES "m|cm|mm"

static inline float units_per_metre(Units units)
{
    return units == UNITS_MM ? 1000.0F : units == UNITS_CM ? 100.0F : 1.0F;
}

/* In metres. From 2^14 on, floats lie 2^-9 apart, so they round by up to a millimetre. */
#define FAR_FROM_ORIGIN 16384

/* Zeroed means that the file does not say. */
typedef struct {
    bool is_known;
    uint32_t options;        /* a hash of what was done to every frame */
    uint32_t cameras;        /* a hash of each frame's cameras, pose and images, in order */
    uint32_t depth;          /* the checksum of a single frame's depth image; else 0 */
    size_t frames;           /* how many were merged; 0 if it is not a merge */
    bool is_partial;         /* that merge lacks frames that were damaged or had no pose */
    long shard, shard_count; /* from 2 shards on, it holds only the frames of this one */
    bool is_derived;         /* it was made from a saved file, and not from frames */
    bool lacks_view;         /* that file did not say which way is up */
    Units units;
    double origin[3]; /* in metres: what was subtracted from all points, so that floats hold them */
    /* Upright axes are a viewer's: y up, and z toward the first camera, at the origin. */
    Transform upright_from_output;
    Viewpoints viewpoints; /* of the frames that gave points; not recorded */
} Provenance;

typedef struct {
    char text[320];
} ProvenanceText;

/* The extended attribute that holds the words where a format has no comment line. */
#define PROVENANCE_XATTR "user.rgbd2ply"

/* How the words of a known provenance start. */
#define PROVENANCE_START " options="

/* The longest that provenance_words can be without the origin, as an STL's title holds no more. */
enum { PROVENANCE_WORDS_MAX = 70 };

/* Adds a frame to a merge's provenance. */
void provenance_add_frame(Provenance *merge, const Provenance *frame);
/* That of a file which is made from a saved one, in these units. */
Provenance provenance_derive(const Provenance *saved, Units units);

/* The origin for a cloud that starts here: zeros, or whole kilometres if it lies far out. */
void provenance_choose_origin(const double start[3], double origin[3]);
/* Warns of an origin that is not zero. */
void provenance_note_origin(const Provenance *provenance, Notes *notes);

/* Each word starts with a space. provenance_view is empty for a cloud in the camera's axes. */
ProvenanceText provenance_words(const Provenance *provenance);
ProvenanceText provenance_view(const Provenance *provenance);
/* Empty if the origin is zero. provenance_words ends in it. */
ProvenanceText provenance_origin(const Provenance *provenance);
/* Only the words that say which frames are missing. Previews and saved poses carry them too. */
ProvenanceText provenance_gaps(const Provenance *provenance);
/* Reads up to the end of the line. */
Provenance provenance_parse(const char *line);

/* Returns a frame's `upright_from_output`. Set `y_is_up` if the camera's fy is negative. */
Transform provenance_upright(const Transform *output_from_camera, bool y_is_up);
