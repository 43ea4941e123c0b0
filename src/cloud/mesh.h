/* Work on a cloud that has faces. Each face's corners must be among its points. */
#pragma once

#include "base/memory.h"
#include "cloud/cloud.h"

/* By the right-hand rule, and as long as twice the face's area. */
void mesh_face_normal(const Cloud *cloud, const Face *face, double normal[3]);

typedef float Normal[3];

/* A unit normal for each point: z if its faces have no area. The caller frees them. */
Normal *mesh_normals(const Cloud *cloud, Error *error);

/* True if the point with this record is to be kept. */
typedef bool PointTest(const uint8_t *record, const void *context);

/*
 * Leaves the cloud only the faces whose corners all pass. It borrows those from `storage`, which
 * may hold its faces already.
 */
bool mesh_keep_faces(Cloud *cloud, PointTest *passes, const void *context, Bytes *storage,
                     Error *error);
/* The same for the faces that lie wholly in the box. */
bool mesh_crop(Cloud *cloud, const Bounds *box, Bytes *storage, Error *error);

/* Empty when zeroed. */
typedef struct {
    Cloud cloud; /* it borrows from the two below */
    Bytes records, faces;
} Mesh;

/* What a connected piece must have. Its inner points are those that do not lie on its rim. */
typedef struct {
    int faces, inner_points;
    double share_of_most; /* fewer inner points suffice if they are this share of any piece's */
} PieceMinimum;

/*
 * Copies the pieces that reach the minimum, in the same order, to records in `layout`. Normals
 * come from the faces. Call mesh_free whatever the result.
 */
bool mesh_keep_pieces(Mesh *kept, const Cloud *all, PieceMinimum minimum, RecordLayout layout,
                      Error *error);
void mesh_free(Mesh *mesh);
