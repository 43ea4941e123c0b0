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
    const char *name; /* borrowed: of the mesh's file, without its folder */
} StoredTexture;

/* It owns what it allocates. Call stored_texture_free whatever the result. */
bool stored_texture_make(StoredTexture *stored, const Texture *texture, const Face *faces,
                         size_t face_count, size_t vertex_count, Error *error);
void stored_texture_free(StoredTexture *stored);

/* A side file's name is the whole name of the mesh's file and a suffix, so no two meshes share one.
 */
typedef enum { SIDE_IMAGE, SIDE_MATERIAL, SIDE_FILE_COUNT } SideFile;
#define SIDE_IMAGE_SUFFIX ".jpg"
#define SIDE_MATERIAL_SUFFIX ".mtl"
#define MATERIAL_START "# rgbd2ply\n"

bool side_file_path(Path *side, const char *path, SideFile kind, Error *error);
bool side_file_is_ours(const char *side, SideFile kind);
