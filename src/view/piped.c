/* The cloud is held in memory, as the viewer is about to hold it too. */
#include "view/piped.h"

#include <stdlib.h>

#include "base/file.h"
#include "cloud/inspect.h"
#include "cloud/ply_read.h"
#include "cloud/writer.h"
#include "mesh/steps.h"
#include "view/shading.h"

/*
 * Sets mesh->normals from the faces if every point is in one, as in a fused mesh. A frame's mesh
 * has loose points, which a viewer shows too.
 */
static bool find_face_normals(const Cloud *cloud, Mesh *mesh, Error *error)
{
    if (!mesh_allocate(mesh, cloud->point_count, cloud->face_count, false, error))
        return false;
    for (size_t i = 0; i < cloud->point_count; i++)
        memcpy(mesh->positions[i], cloud_position(cloud, i), sizeof *mesh->positions);
    memcpy(mesh->faces, cloud->faces, cloud->face_count * sizeof(Face));
    if (!mesh_compact(mesh, &(MeshSettings){0}, error))
        return false;
    bool has_all_points = mesh->vertex_count == cloud->point_count;
    return mesh_add_normals(mesh, &(MeshSettings){.wants_normals = has_all_points}, error);
}

/* The caller frees file->cloud.normals, whatever the result. */
static bool find_normals(CloudFile *file, Error *error)
{
    Cloud *cloud = &file->cloud;
    Mesh mesh = {0};
    bool ok = cloud->face_count == 0 || find_face_normals(cloud, &mesh, error);
    cloud->normals = mesh.normals;
    mesh.normals = NULL;
    mesh_free(&mesh);
    if (!ok || cloud->normals)
        return ok;
    float eye[3] = {0};
    Transform output_from_upright = transform_inverse(&file->provenance.upright_from_output);
    transform_apply(&output_from_upright, eye, 1, eye);
    return shading_add_normals(cloud, eye, error);
}

static bool copy_content(const char *content, size_t size, const char *path, TempFiles *temp_files,
                         Error *error)
{
    CloudFile file;
    if (size == 0)
        return fail(error, "no cloud came; see the messages of the program before the pipe");
    if (!cloud_parse_header(content, size, &file) || file.style.format != &ply_format)
        return fail(error, "not a PLY, which is what the viewer takes; give it "
                           "what rgbd2ply writes without --format");
    Bytes storage = {0};
    CloudWriter writer = {0};
    bool ok = ply_read_body(content, size, &file, &storage, error);
    if (ok && !file.cloud.records)
        return output_save(path, content, size, temp_files, error);
    ok = ok && (file.style.normals || find_normals(&file, error)) &&
         writer_open_for_viewer(&writer, path, file.style.labels, file.style.mesh, temp_files,
                                error) &&
         writer_add(&writer, &file.cloud, true, &file.provenance, error) &&
         writer_finish(&writer, &file.provenance, error) && output_commit(&writer.file, error);
    writer_close(&writer);
    free(file.cloud.normals);
    bytes_free(&storage);
    return ok;
}

bool piped_copy_for_viewer(const char *input, const char *path, TempFiles *temp_files, Error *error)
{
    Bytes content = {0};
    bool ok = file_read(input, SIZE_MAX / 2, &content, error);
    if (ok) {
        ok = copy_content((const char *)content.data, content.size, path, temp_files, error);
        if (!ok && error->kind == ERROR_INPUT)
            error_prefix(error, "%s: ", file_label(input));
    }
    bytes_free(&content);
    return ok;
}
