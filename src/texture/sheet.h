/* An album on the device: all photos in one picture, at several sizes, and their sight maps. */
#pragma once

#include "mesh/mesh.h"
#include "texture/album.h"
#include "texture/layout.h"

enum { SHEET_LEVELS = 6 };

/* A mesh with normals on the device. Empty when zeroed. */
typedef struct {
    DeviceBuffer positions, normals, faces;
    cl_uint face_count;
    cl_float voxel;
} DeviceMesh;

/* Empty when zeroed. It owns its grids and buffers. It must not move, as the device may read its
 * arrays in place. */
typedef struct {
    ProgramSpec program; /* all of the texture's kernels, built for this kind of picture */
    cl_int count;
    PhotoParams photos[PHOTOS_MAX];
    PhotoGrid *grids; /* one for each photo */
    cl_int2 size;     /* in pixels, at level 0; each further level has half */
    int coarsest;     /* the level at which the largest photo is about 100 pixels wide */
    DeviceBuffer levels[SHEET_LEVELS], params, grids_there, maps;
} Sheet;

/* It frees each photo's images once they are on the device. Call sheet_free whatever the result. */
bool sheet_fill(Sheet *sheet, Album *album, const DeviceMesh *mesh, DeviceQueue *queue,
                Error *error);
void sheet_reset_gains(Sheet *sheet);
/* Gives the device the current `photos` and `grids`. The queue must have finished. */
void sheet_upload_photos(Sheet *sheet, DeviceQueue *queue);
void sheet_free(Sheet *sheet);
