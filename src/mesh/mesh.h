/* An indexed triangle mesh as plain arrays. steps.h lists what is done to one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* A triangle, as the indices of its vertices, anticlockwise from the front. */
typedef struct {
    uint32_t corners[3];
} Face;

typedef struct {
    float least[3], most[3];
} Bounds;

enum { TEXTURE_SIDE_MIN = 64, TEXTURE_SIDE_DEFAULT = 4096, TEXTURE_SIDE_MAX = 16384 };

/* Where a face's corners lie in a texture, from 0, 0 at its top left to 1, 1. */
typedef struct {
    float corners[3][2];
} FaceUvs;

/* A picture that is painted on a mesh. Absent when zeroed. It owns its arrays, from malloc. */
typedef struct {
    int width, height;
    uint8_t *pixels; /* rows of sRGB triples */
    FaceUvs *uvs;    /* one for each face */
} Texture;

/* The faces that steps have removed, by cause. */
typedef struct {
    size_t contradicted, seldom_seen, in_specks;
} DroppedFaces;

/* Empty when zeroed. It owns its arrays, which come from malloc. */
typedef struct {
    size_t vertex_count, face_count;
    float (*positions)[3]; /* in metres */
    float (*normals)[3];   /* may be NULL */
    uint8_t (*colors)[3];  /* sRGB; may be NULL */
    uint8_t *views;        /* how many frames saw each vertex; 0 if other frames contradict it */
    uint32_t *sources;     /* may be NULL; a number that stays with each vertex */
    Face *faces;
    Texture texture;
    DroppedFaces dropped;
} Mesh;

/* Allocates all arrays but the normals. Call mesh_free whatever the result. */
bool mesh_allocate(Mesh *mesh, size_t vertex_count, size_t face_count, bool has_color,
                   Error *error);
void mesh_copy_vertex(Mesh *mesh, size_t from, size_t to);
/* Appends a copy of each of these vertices. */
bool mesh_repeat_vertices(Mesh *mesh, const uint32_t *vertices, size_t count, Error *error);
void mesh_free(Mesh *mesh);

/* By the right-hand rule, and as long as twice the triangle's area. */
void triangle_normal(const float a[3], const float b[3], const float c[3], double normal[3]);
