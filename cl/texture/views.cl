/* How well each photo shows a point of the surface, and what it shows there. */

#include "frame/lens.cl"
#include "frame/picture.cl"
#include "texture/sight.cl"

#define MESH_PARAMETERS                                                                            \
    global const float *positions, global const float *normals, global const uint *faces
#define MESH positions, normals, faces
#define PHOTO_PARAMETERS                                                                           \
    global const PhotoParams *photos, int photo_count, global const float2 *maps

/* As cosines: a view fades out between these two. */
#define GRAZING_MIN 0.03f
#define GRAZING_FULL 0.3f
/* A view fades out over this share of the photo's width at its borders. */
#define BORDER_SHARE 0.08f
/* A sight map holds the nearest depth around each pixel, so a slope gets this many pixels' grace.
 */
#define SLOPE_GRACE 2.2f

typedef struct {
    float3 point;
    float3 normal, face_normal; /* the first is smooth, so that neighbours choose alike */
} Spot;

INLINE Spot spot_on(MESH_PARAMETERS, uint face, float3 weights)
{
    uint3 corners = vload3(face, faces);
    float3 a = vload3(corners.x, positions), ab = vload3(corners.y, positions) - a,
           ac = vload3(corners.z, positions) - a;
    float3 normal = vload3(corners.x, normals) * weights.x +
                    vload3(corners.y, normals) * weights.y + vload3(corners.z, normals) * weights.z;
    return (Spot){a + ab * weights.y + ac * weights.z, direction_of(normal),
                  direction_of(cross(ab, ac))};
}

/* The pixel of a point in the camera's axes, or one outside the photo. */
INLINE float2 pixel_of(global const PhotoParams *photo, float3 p)
{
    float2 ray = p.xy / p.z;
    if (!(p.z > 0.0f) || (photo->has_lens && !lens_covers(ray, photo->lens)))
        return (float2)-1e6f;
    if (photo->has_lens)
        ray = distorted(ray, photo->lens);
    return ray * (float2)(photo->fx, photo->fy) + (float2)(photo->cx, photo->cy);
}

/* How far a pixel lies inside the photo. */
INLINE float margin_of(global const PhotoParams *photo, float2 at)
{
    return min(min(at.x, at.y), min(photo->width - 1 - at.x, photo->height - 1 - at.y)) + 0.5f;
}

typedef struct {
    float score; /* the sharp pixels along a metre of surface, lowered by doubts; 0 if outside */
    float pixels_per_metre;
    float2 at;
    bool is_hidden;
} View;

INLINE View view_of(global const PhotoParams *photo, global const float2 *maps, Spot spot)
{
    View view = {0.0f, 0.0f, (float2)0.0f, true};
    float3 seen = map_point(photo, spot.point);
    if (!(seen.x >= 0.0f && seen.y >= 0.0f && seen.x < (photo->map_width - 1.01f) * seen.z &&
          seen.y < (photo->map_height - 1.01f) * seen.z))
        return view;
    float3 to_eye = direction_of(vload3(0, photo->eye) - spot.point);
    float facing = inner(to_eye, spot.face_normal), nearness = 1.0f / seen.z;
    view.at = pixel_of(photo, transform_by(photo->camera_from_world, spot.point));
    float margin = margin_of(photo, view.at);
    if (!(facing > GRAZING_MIN && margin > 0.0f))
        return view;

    float2 place = seen.xy * nearness;
    int left = place.x, top = place.y;
    float across = place.x - left, down = place.y - top;
    global const float2 *upper = maps + photo->map_first + top * photo->map_width + left,
                        *lower = upper + photo->map_width;
    float trust =
        mix(mix(upper[0].y, upper[1].y, across), mix(lower[0].y, lower[1].y, across), down);
    float reach = (down < 0.5f ? upper : lower)[across >= 0.5f].x;
    float cosine = max(inner(to_eye, spot.normal), GRAZING_FULL / 2);
    float slope = 1.0f / max(min(facing, cosine), GRAZING_FULL / 2);
    view.is_hidden = seen.z * (1.0f - SLOPE_GRACE * slope / photo->map_focal) > reach;
    float fade = min(margin / (BORDER_SHARE * photo->width), 1.0f) *
                 min((facing - GRAZING_MIN) / (GRAZING_FULL - GRAZING_MIN), 1.0f);
    float foreshortened = nearness * sqrt(cosine);
    view.pixels_per_metre = photo->fx * foreshortened;
    view.score = photo->quality * foreshortened * fade * trust;
    return view;
}

/* `scale` is the sheet's size over its full size. */
INLINE float3 color_in(PICTURE sheet, int2 size, float scale, global const PhotoParams *photo,
                       float2 at)
{
    float2 last = (float2)(photo->width, photo->height) * scale - 1.0f;
    at = (at + 0.5f) * scale - 0.5f;
    at = at < last ? at : last;
    at = (at > 0.0f ? at : 0.0f) + (float2)(photo->left, photo->top) * scale;
    return picture_at(sheet, at, size.x, size.y);
}

INLINE float2 grid_place(global const PhotoParams *photo, float2 at)
{
    return (float2)(clamped_level((at.x + 0.5f) / photo->width) * (GRID_COLUMNS - 1.001f),
                    clamped_level((at.y + 0.5f) / photo->height) * (GRID_ROWS - 1.001f));
}

/* Moves a pixel by the photo's warp, and returns its gain there. */
INLINE float3 correct(global const PhotoGrid *grid, global const PhotoParams *photo, float2 *at)
{
    float2 place = grid_place(photo, *at);
    int left = place.x, top = place.y;
    float3 gain = 0.0f;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        global const GridNode *node = grid->nodes + (top + i / 2) * GRID_COLUMNS + left + i % 2;
        float share = (i % 2 ? place.x - left : left + 1 - place.x) *
                      (i / 2 ? place.y - top : top + 1 - place.y);
        gain += share * vload3(0, node->gain);
        *at += share * vload2(0, node->shift);
    }
    return gain;
}

/* The resolution of a face's best photo. A large face is tried at several points. */
kernel PER_PIXEL void measureFaces(MESH_PARAMETERS, uint count, float voxel, PHOTO_PARAMETERS,
                                   global float *resolutions)
{
    uint face = get_global_id(0);
    if (face >= count)
        return;
    uint3 corners = vload3(face, faces);
    float3 a = vload3(corners.x, positions);
    float longest =
        max(distance(a, vload3(corners.y, positions)), distance(a, vload3(corners.z, positions)));
    float sum = 0.0f, seen = 0.0f;
    for (int i = 0; i < (longest > 8.0f * voxel ? 4 : 1); i++) {
        float3 weights = i ? (float3)(i == 1, i == 2, i == 3) * 0.7f + 0.1f : (float3)(1.0f / 3);
        Spot spot = spot_on(MESH, face, weights);
        View best = {0};
        for (int photo = 0; photo < photo_count; photo++) {
            View view = view_of(photos + photo, maps, spot);
            if (!view.is_hidden && view.score > best.score)
                best = view;
        }
        sum += best.pixels_per_metre;
        seen += best.score > 0.0f;
    }
    resolutions[face] = seen > 0.0f ? sum / seen : 0.0f;
}

/* Saturated and black pixels say nothing of exposure. */
#define LEVEL_MIN 0.02f
#define LEVEL_MAX 0.98f

INLINE float brightness_of(float3 color)
{
    return (color.x + color.y + color.z) * (1.0f / 3);
}

kernel PER_PIXEL void observeSites(global const Site *sites, uint count,
                                   global const PhotoParams *photos, global const PhotoGrid *grids,
                                   PICTURE sheet, int2 size, float scale,
                                   global Observation *observations)
{
    if (get_global_id(0) >= count * SITE_OBSERVATIONS)
        return;
    global const Site *site = sites + get_global_id(0) / SITE_OBSERVATIONS;
    global Observation *observation = observations + get_global_id(0);
    int rank = get_global_id(0) % SITE_OBSERVATIONS;
    *observation = (Observation){0};
    if (site->scores[rank] == 0)
        return;
    global const PhotoParams *photo = photos + site->photos[rank];
    float3 p = transform_by(photo->camera_from_world, vload3(0, site->point));
    float2 at = pixel_of(photo, p), across = (float2)(0.5f / scale, 0.0f), down = across.yx;
    float2 nearest = grid_place(photo, at) + 0.5f;
    float3 gain = correct(grids + site->photos[rank], photo, &at);
    if (!(margin_of(photo, at) > 1.0f / scale))
        return;
    float3 right = color_in(sheet, size, scale, photo, at + across),
           left = color_in(sheet, size, scale, photo, at - across),
           below = color_in(sheet, size, scale, photo, at + down),
           above = color_in(sheet, size, scale, photo, at - down);
    float3 color = 0.25f * (right + left + below + above);
    if (brightness_of(color) < LEVEL_MIN || max(max(color.x, color.y), color.z) > LEVEL_MAX)
        return;
    float2 slope = scale * (float2)(brightness_of(gain * (right - left)),
                                    brightness_of(gain * (below - above)));
    float2 sideways = slope * (float2)(photo->fx, photo->fy) / p.z;
    float3 by_shift = with_z(sideways, -dot(sideways, p.xy) / p.z);
    observation->weight = site->scores[rank] / 255.0f;
    observation->node = (int)nearest.y * GRID_COLUMNS + (int)nearest.x;
    vstore3(gain * color, 0, observation->color);
    vstore2(slope, 0, observation->slope);
    vstore3(cross(p, by_shift), 0, observation->jacobian);
    vstore3(by_shift, 1, observation->jacobian);
}
