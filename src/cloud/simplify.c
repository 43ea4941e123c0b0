#include "cloud/simplify.h"

#include <stdlib.h>

#include "mesh/steps.h"

/* The mesh's vertices are some of the cloud's points, and `sources` says which. */
static bool gather(Cloud *cloud, const Mesh *mesh, Bytes *storage, Error *error)
{
    AttributeType color = cloud->colors ? TYPE_RGB8 : cloud_type(cloud, ATTRIBUTE_COLOR);
    Cloud kept = {.layout = record_layout(cloud->normals || cloud_type(cloud, ATTRIBUTE_NORMAL),
                                          color, cloud_type(cloud, ATTRIBUTE_LABEL)),
                  .point_count = mesh->vertex_count,
                  .face_count = mesh->face_count};
    size_t faces_size = mesh->face_count * sizeof(Face);
    if (!bytes_allocate(storage, faces_size + kept.point_count * kept.layout.size + 1, error))
        return false;
    kept.faces = memcpy(storage->data, mesh->faces, faces_size);
    kept.records = storage->data + faces_size;
    for (size_t i = 0; i < kept.point_count; i++) {
        Point point = cloud_point(cloud, mesh->sources[i]);
        memcpy(point.position, mesh->positions[i], sizeof point.position);
        record_store(&point, &kept.layout, storage->data + faces_size + i * kept.layout.size);
    }
    *cloud = kept;
    return true;
}

bool cloud_simplify(Cloud *cloud, size_t max_faces, Bytes *storage, Error *error)
{
    if (max_faces == 0 || cloud->face_count <= max_faces)
        return true;
    Mesh mesh;
    MeshSettings settings = {.max_faces = max_faces, .welds = true};
    bool ok =
        mesh_allocate(&mesh, cloud->point_count, cloud->face_count, false, error) &&
        ((mesh.sources = calloc(cloud->point_count, sizeof *mesh.sources)) || fail_memory(error));
    for (uint32_t i = 0; ok && i < cloud->point_count; i++) {
        memcpy(mesh.positions[i], cloud_position(cloud, i), sizeof *mesh.positions);
        mesh.sources[i] = i;
    }
    if (ok)
        memcpy(mesh.faces, cloud->faces, cloud->face_count * sizeof(Face));
    ok = ok && mesh_simplify(&mesh, &settings, error) && mesh_compact(&mesh, &settings, error) &&
         gather(cloud, &mesh, storage, error);
    mesh_free(&mesh);
    return ok;
}
