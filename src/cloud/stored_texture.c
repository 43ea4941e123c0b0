#include "cloud/stored_texture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/hash.h"
#include "cloud/jpeg.h"

#define PLAIN_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._+-"

/* Each vertex heads a list of its wedges. The links count from 1, so that 0 ends a list. */
static void find_wedges(StoredTexture *stored, const Texture *texture, const Face *faces,
                        size_t corner_count, uint32_t *heads, uint32_t *nexts)
{
    for (size_t i = 0; i < corner_count; i++) {
        uint32_t vertex = faces[i / 3].corners[i % 3], *link = &heads[vertex];
        const float *uv = texture->uvs[i / 3].corners[i % 3];
        while (*link && (stored->uvs[*link - 1][0] != uv[0] || stored->uvs[*link - 1][1] != uv[1]))
            link = &nexts[*link - 1];
        if (!*link) {
            stored->vertices[stored->count] = vertex;
            memcpy(stored->uvs[stored->count], uv, sizeof *stored->uvs);
            *link = (uint32_t)++stored->count;
        }
        stored->faces[i / 3].corners[i % 3] = *link - 1;
    }
}

bool stored_texture_make(StoredTexture *stored, const Texture *texture, const Face *faces,
                         size_t face_count, size_t vertex_count, Error *error)
{
    size_t corners = 3 * face_count;
    uint32_t *links = calloc(vertex_count + corners, sizeof *links);
    *stored = (StoredTexture){.vertices = calloc(corners, sizeof *stored->vertices),
                              .uvs = calloc(corners, sizeof *stored->uvs),
                              .faces = calloc(face_count, sizeof(Face))};
    bool ok = (links && stored->vertices && stored->uvs && stored->faces) || fail_memory(error);
    if (ok)
        find_wedges(stored, texture, faces, corners, links, links + vertex_count);
    free(links);
    return ok &&
           jpeg_encode(texture->pixels, texture->width, texture->height, &stored->image, error);
}

void stored_texture_free(StoredTexture *stored)
{
    free(stored->vertices);
    free(stored->uvs);
    free(stored->faces);
    bytes_free(&stored->image);
}

Path side_file_name(const char *path, SideFile kind)
{
    const char *own = path_name(path), *suffix = path_suffix(own);
    const char *ending = kind == SIDE_IMAGE ? ".jpg" : ".mtl";
    Path name;
    int length = snprintf(name.text, sizeof name.text, "%.*s%s", NAME_MAX, own, ending);
    if (own[strspn(own, PLAIN_LETTERS)] == 0 && *own != '-' && length <= NAME_MAX)
        return name;
    snprintf(name.text, sizeof name.text, "%.*s.%08x%.8s%s",
             (int)MIN(strlen(own) - strlen(suffix), 200), own,
             (unsigned)hash_bytes(0, own, strlen(own)), suffix, ending);
    for (char *c = name.text; *c; c++)
        if (!strchr(PLAIN_LETTERS, *c) || *name.text == '-')
            *c = '_';
    return name;
}

bool side_file_path(Path *side, const char *path, SideFile kind, Error *error)
{
    return path_format(side, error, "%.*s%s", (int)(path_name(path) - path), path,
                       side_file_name(path, kind).text);
}

bool side_file_is_ours(const char *side, SideFile kind)
{
    char start[sizeof MATERIAL_START];
    if (kind == SIDE_IMAGE)
        return jpeg_is_ours(side);
    return file_peek(side, start, sizeof start) && strcmp(start, MATERIAL_START) == 0;
}
