/* A texture as files hold it, and the side files of formats that do not embed it. */
#pragma once

#include "base/memory.h"
#include "base/path.h"
#include "mesh/mesh.h"

/* Empty when zeroed. A wedge is a vertex with one place in the image, so seams have several. */
typedef struct {
    size_t count;       /* of wedges */
    uint32_t *vertices; /* of each wedge */
    float (*uvs)[2];
    Face *faces;      /* with wedges for corners */
    Bytes image;      /* a JPEG file */
    const char *path; /* borrowed: of the mesh's file */
} StoredTexture;

/* It owns what it allocates. Call stored_texture_free whatever the result. */
bool stored_texture_make(StoredTexture *stored, const Texture *texture, const Face *faces,
                         size_t face_count, size_t vertex_count, Error *error);
void stored_texture_free(StoredTexture *stored);

typedef enum { SIDE_IMAGE, SIDE_MATERIAL, SIDE_FILE_COUNT } SideFile;
#define MATERIAL_START "# rgbd2ply\n"

/*
 * The whole name of the mesh's file and a suffix, so no two meshes share one. MeshLab finds no file
 * whose name has a space or an accent, so such a name is made plain, and gets a hash to stay apart.
 */
Path side_file_name(const char *path, SideFile kind);
bool side_file_path(Path *side, const char *path, SideFile kind, Error *error);
bool side_file_is_ours(const char *side, SideFile kind);
