/*
 * Fills the atlas. Photos are chosen for each texel and not for each face, because a simplified
 * wall is larger than any photo. The best one has nearly all the weight, so the result is as sharp
 * as that photo, and it fades into the next where their scores cross. The blurred colour is blended
 * over all photos instead, which hides the seams (Baumberg, BMVC 2002). A photo whose colour the
 * others contradict loses weight, as in Waechter et al., "Let There Be Color!", ECCV 2014.
 */

#include "texture/views.cl"

#define NO_OWNER UINT_MAX
/* A photo has weight from this share of the best score on. */
#define BLEND_FROM 0.9f
/* A photo that cannot see a tile's middle may see another part of it, so it ranks last. */
#define HIDDEN_SHARE 1e-4f
/* Colours that differ by about this much show different things. */
#define COLOR_TOLERANCE 0.1f

INLINE float cross_of(float2 a, float2 b)
{
    return a.x * b.y - a.y * b.x;
}

/* The barycentric weights of the face's point that is nearest to a texel, and its distance. */
INLINE float4 nearest_in(global const float2 *uvs, uint face, int2 texel)
{
    float2 at = convert_float2(texel) + 0.5f;
    float2 corners[] = {uvs[3 * face] - at, uvs[3 * face + 1] - at, uvs[3 * face + 2] - at};
    float3 areas = (float3)(cross_of(corners[1], corners[2]), cross_of(corners[2], corners[0]),
                            cross_of(corners[0], corners[1]));
    float3 weights = areas / (areas.x + areas.y + areas.z);
    if (weights.x >= 0.0f && weights.y >= 0.0f && weights.z >= 0.0f)
        return (float4)(weights, 0.0f);
    float4 nearest = (float4)(1.0f, 0.0f, 0.0f, INFINITY);
#pragma unroll
    for (int k = 0; k < 3; k++) {
        float2 from = corners[k], edge = corners[(k + 1) % 3] - from;
        float along = clamped_level(-(from.x * edge.x + from.y * edge.y) /
                                    (edge.x * edge.x + edge.y * edge.y));
        float2 off = from + along * edge;
        float4 own = (float4)(1.0f - along, along, 0.0f, off.x * off.x + off.y * off.y);
        if (own.w < nearest.w)
            nearest = k == 0 ? own : k == 1 ? own.zxyw : own.yzxw;
    }
    return (float4)(nearest.xyz, sqrt(nearest.w));
}

/* Gives each texel in or near a chart its nearest face. Work-items share a face by its rows. */
kernel PER_PIXEL void claimTexels(global const float2 *uvs, uint count, int2 size,
                                  global uint *owners)
{
    uint face = get_global_id(0);
    if (face >= count)
        return;
    float2 a = uvs[3 * face], b = uvs[3 * face + 1], c = uvs[3 * face + 2];
    int2 first = max(convert_int2(fmin(fmin(a, b), c) + (0.5f - CHART_MARGIN)), (int2)0);
    int2 last = min(convert_int2(fmax(fmax(a, b), c) + (CHART_MARGIN - 0.5f)), size - 1);
    for (int y = first.y + get_global_id(1); y <= last.y; y += get_global_size(1)) {
        /* Each edge bounds the row on one side. Charts are wound clockwise, as v points down. */
        float left = first.x, right = last.x;
        for (int k = 0; k < 3; k++) {
            float2 from = uvs[3 * face + k], edge = uvs[3 * face + (k + 1) % 3] - from;
            float grace = CHART_MARGIN * (fabs(edge.x) + fabs(edge.y));
            float bound = from.x - 0.5f + (edge.x * (y + 0.5f - from.y) - grace) / edge.y;
            left = edge.y > 0.0f && bound > left ? bound : left;
            right = edge.y < 0.0f && bound < right ? bound : right;
        }
        for (int x = min(left, (float)size.x); x <= right; x++) {
            float distance = nearest_in(uvs, face, (int2)(x, y)).w;
            uint steps = distance > 0.0f ? 1 + (uint)(min(distance / CHART_MARGIN, 1.0f) * 13) : 0;
            uint owner = steps << OWNER_FACE_BITS | face;
            if (distance < CHART_MARGIN)
                atomic_min(owners + y * size.x + x, owner);
        }
    }
}

kernel PER_PIXEL void rankPhotos(MESH_PARAMETERS, global const float2 *uvs,
                                 global const uint *owners, int width, PHOTO_PARAMETERS,
                                 global Site *sites)
{
    int2 tile = (int2)(get_global_id(0), get_global_id(1)), texel = 0;
    if (tile.x * TILE_SIDE >= width)
        return;
    global Site *site = sites + tile.y * (width / TILE_SIDE) + tile.x;
    uint owner = NO_OWNER;
    for (int i = 0; i < TILE_SIDE * TILE_SIDE && owner > OWNER_FACE_MASK; i++) {
        int2 at = tile * TILE_SIDE + ((int2)(i, i / TILE_SIDE) + TILE_SIDE / 2) % TILE_SIDE;
        if (owners[at.y * width + at.x] < owner) {
            owner = owners[at.y * width + at.x];
            texel = at;
        }
    }
    *site = (Site){.face = NO_OWNER};
    if (owner == NO_OWNER)
        return;
    uint face = site->face = owner & OWNER_FACE_MASK;
    Spot spot = spot_on(MESH, face, nearest_in(uvs, face, texel).xyz);
    vstore3(spot.point, 0, site->point);
    spot.face_normal = direction_of(spot.face_normal + spot.normal);
    float scores[SITE_PHOTOS] = {0};
    uchar numbers[SITE_PHOTOS] = {0};
    bool is_seen = false;
    for (int photo = 0; photo < photo_count; photo++) {
        View view = view_of(photos + photo, maps, spot);
        float score = view.is_hidden ? HIDDEN_SHARE * view.score : view.score;
        is_seen |= !view.is_hidden;
        for (int k = SITE_PHOTOS - 1; k >= 0 && score > scores[k]; k--) {
            if (k + 1 < SITE_PHOTOS)
                scores[k + 1] = scores[k], numbers[k + 1] = numbers[k];
            scores[k] = score, numbers[k] = photo;
        }
    }
    for (int k = 0; k < SITE_PHOTOS; k++) {
        site->photos[k] = scores[k] > 0.0f ? numbers[k] : NO_PHOTO;
        site->scores[k] = is_seen ? (uchar)(255.0f * scores[k] / scores[0]) : 0;
    }
}

/* The fused colour near a point: that of the finest cells that have any, fading into coarser. */
INLINE float3 fused_color(global const ColorCell *cells, uint capacity, float voxel, float3 point)
{
    float3 color = 0.0f;
    float missing = 1.0f, side = COLOR_CELL_VOXELS * voxel;
    for (int level = 0; level < COLOR_LEVELS && missing > 0.0f; level++) {
        float3 place = point / side - 0.5f, low = floor(place), high = place - low;
        float4 sum = 0.0f;
        for (int i = 0; i < 8; i++) {
            int3 step = (int3)(i & 1, i >> 1 & 1, i >> 2), cell = convert_int3_sat(low) + step;
            uint key = color_cell_key(cell.x, cell.y, cell.z, level), entry = key % capacity;
            while (cells[entry].key && cells[entry].key != key)
                entry = entry + 1 < capacity ? entry + 1 : 0;
            float3 shares = step > 0 ? high : 1.0f - high;
            if (cells[entry].key)
                sum += (float4)(vload3(0, cells[entry].sums) / cells[entry].count, 1.0f) *
                       (shares.x * shares.y * shares.z);
        }
        float share = missing * min(8.0f * sum.w, 1.0f);
        color += sum.w > 0.0f ? sum.xyz * (share / sum.w) : 0.0f;
        missing -= share;
        side *= COLOR_LEVEL_RATIO;
    }
    return color + missing * 0.5f;
}

/* A burnt-out channel was brighter than it shows, so lowering it would leave a grey or tinted
 * patch. */
INLINE float3 exposed(float3 color, float3 gain)
{
    float3 burnt = clamp((color - 0.9f) * 10.0f, 0.0f, 1.0f);
    return color * mix(gain, gain > 1.0f ? gain : 1.0f, burnt * burnt);
}

/* Fused colours mix the exposures of the frames that face a place, as its photos do. */
INLINE float3 fused_gain(global const Site *site, global const PhotoGrid *grids)
{
    float4 sum = 1e-6f;
    for (int k = 0; k < SITE_PHOTOS && site->photos[k] != NO_PHOTO; k++)
        sum += (float4)(1.0f / vload3(0, grids[site->photos[k]].nodes[GRID_MIDDLE].gain), 1.0f);
    return sum.w / sum.xyz;
}

/* What is found of a photo at one corner of a tile, and interpolated between the four. */
typedef struct {
    float scores[4], beliefs[4];
    float3 lifts[4]; /* what brings its blurred colour to that of all photos */
} Candidate;

#define BETWEEN(corners, at)                                                                       \
    mix(mix((corners)[0], (corners)[1], (at).x), mix((corners)[2], (corners)[3], (at).x), (at).y)

/* Believes each photo as far as the others agree with its blurred colour. */
INLINE void judge_corner(Candidate *candidates, int corner, Spot spot, global const Site *site,
                         global const PhotoParams *photos, global const float2 *maps,
                         global const PhotoGrid *grids, PICTURE blurred, int2 size, float scale)
{
    float3 colors[SITE_PHOTOS];
    float votes[SITE_PHOTOS], supports[SITE_PHOTOS], most = 0.0f;
    int count = 0;
    for (; count < SITE_PHOTOS && site->photos[count] != NO_PHOTO; count++) {
        global const PhotoParams *photo = photos + site->photos[count];
        View view = view_of(photo, maps, spot);
        candidates[count].scores[corner] = view.score;
        votes[count] = supports[count] = view.is_hidden ? 0.0f : sqrt(view.score);
        if (view.is_hidden)
            continue;
        float3 gain = correct(grids + site->photos[count], photo, &view.at);
        colors[count] = exposed(color_in(blurred, size, scale, photo, view.at), gain);
        for (int other = 0; other < count; other++) {
            if (votes[other] == 0.0f)
                continue;
            float3 off = (colors[count] - colors[other]) * (1.0f / COLOR_TOLERANCE);
            float square = inner(off, off) / 3, likeness = 1.0f / (1.0f + square * square);
            supports[count] += likeness * votes[other];
            supports[other] += likeness * votes[count];
        }
    }
    for (int k = 0; k < count; k++)
        most = max(most, supports[k]);
    float4 sum = 0.0f;
    for (int k = 0; k < count; k++) {
        float share = votes[k] > 0.0f ? min(supports[k] / (0.7f * most), 1.0f) : 1.0f;
        candidates[k].beliefs[corner] = share * share * share;
        float weight = votes[k] * votes[k] * share * share * share;
        sum += votes[k] > 0.0f ? (float4)(colors[k], 1.0f) * (weight * weight) : 0.0f;
    }
    for (int k = 0; k < count; k++)
        candidates[k].lifts[corner] =
            votes[k] > 0.0f && sum.w > 0.0f
                ? clamp(sum.xyz / sum.w - colors[k], -COLOR_TOLERANCE, COLOR_TOLERANCE)
                : 0.0f;
}

/* Averages a texel's footprint, if that is more than a pixel and a half wide. */
INLINE float3 filtered_color(PICTURE sheet, int2 size, global const PhotoParams *photo, float2 at,
                             float footprint)
{
    if (footprint < 1.5f)
        return color_in(sheet, size, 1.0f, photo, at);
    float3 sum = 0.0f;
    for (int i = 0; i < 4; i++)
        sum += color_in(sheet, size, 1.0f, photo,
                        at + ((float2)(i % 2, i / 2) - 0.5f) * (0.45f * footprint));
    return 0.25f * sum;
}

INLINE float texel_width(MESH_PARAMETERS, global const float2 *uvs, uint face)
{
    uint3 corners = vload3(face, faces);
    float3 a = vload3(corners.x, positions);
    float2 first = uvs[3 * face];
    return (distance(a, vload3(corners.y, positions)) + distance(a, vload3(corners.z, positions))) /
           (distance(first, uvs[3 * face + 1]) + distance(first, uvs[3 * face + 2]) + 1e-6f);
}

/* Texels outside a chart take the colour of its nearest point, which pads it. */
kernel PER_PIXEL void paintTiles(MESH_PARAMETERS, global const float2 *uvs,
                                 global const uint *owners, int width, PHOTO_PARAMETERS,
                                 global const Site *sites, global const PhotoGrid *grids,
                                 PICTURE sheet, int2 size, PICTURE blurred, int blur,
                                 global const ColorCell *cells, uint capacity, float voxel,
                                 global uchar *atlas)
{
    int2 first = (int2)(get_global_id(0), get_global_id(1)) * TILE_SIDE;
    if (first.x >= width)
        return;
    global const Site *site = sites + (first.y * (width / TILE_SIDE) + first.x) / TILE_SIDE;
    if (site->face == NO_OWNER)
        return;
    Candidate candidates[SITE_PHOTOS];
    for (int corner = 0; corner < 4; corner++) {
        int2 texel = first + (int2)(corner % 2, corner / 2) * (TILE_SIDE - 1);
        uint owner = owners[texel.y * width + texel.x];
        uint face = owner == NO_OWNER ? site->face : owner & OWNER_FACE_MASK;
        judge_corner(candidates, corner, spot_on(MESH, face, nearest_in(uvs, face, texel).xyz),
                     site, photos, maps, grids, blurred, size / blur, 1.0f / blur);
    }
    float metres = texel_width(MESH, uvs, site->face);
    for (int i = 0; i < TILE_SIDE * TILE_SIDE; i++) {
        int2 step = (int2)(i % TILE_SIDE, i / TILE_SIDE), texel = first + step;
        float2 within = convert_float2(step) * (1.0f / (TILE_SIDE - 1));
        uint owner = owners[texel.y * width + texel.x], face = owner & OWNER_FACE_MASK;
        if (owner == NO_OWNER)
            continue;
        Spot spot = spot_on(MESH, face, nearest_in(uvs, face, texel).xyz);
        View views[SITE_PHOTOS];
        float best = 0.0f;
        int count = 0;
        for (; count < SITE_PHOTOS && site->photos[count] != NO_PHOTO; count++) {
            const Candidate *candidate = candidates + count;
            float belief = BETWEEN(candidate->beliefs, within);
            views[count].score = 0.0f;
            if (BETWEEN(candidate->scores, within) * belief < 0.9f * BLEND_FROM * best)
                continue;
            views[count] = view_of(photos + site->photos[count], maps, spot);
            views[count].score *= views[count].is_hidden ? 0.0f : belief;
            best = max(best, views[count].score);
        }
        float4 sum = 0.0f;
        for (int k = 0; k < count; k++) {
            float lead = views[k].score / best - BLEND_FROM;
            if (!(lead > 0.0f))
                continue;
            global const PhotoParams *photo = photos + site->photos[k];
            float3 gain = correct(grids + site->photos[k], photo, &views[k].at);
            float3 color =
                filtered_color(sheet, size, photo, views[k].at, metres * views[k].pixels_per_metre);
            color = exposed(color, gain) + BETWEEN(candidates[k].lifts, within);
            sum += (float4)(color, 1.0f) * (lead * lead * lead);
        }
        float3 color = sum.w > 0.0f ? sum.xyz / sum.w
                                    : exposed(fused_color(cells, capacity, voxel, spot.point),
                                              fused_gain(site, grids));
        vstore3(convert_uchar3(bytes_from_color(color)), texel.y * (size_t)width + texel.x, atlas);
    }
}

/*
 * Fills the rest of each tile with the mean of the painted texels, and an unused tile with that of
 * the tiles around it. Smaller mipmaps then stay true, and flat areas cost JPEG next to nothing.
 */
kernel PER_PIXEL void padTiles(global const uint *owners, int2 size, global const Site *sites,
                               global uchar *atlas)
{
    int2 tile = (int2)(get_global_id(0), get_global_id(1)), tiles = size / TILE_SIDE;
    if (tile.x >= tiles.x)
        return;
    int reach = sites[tile.y * tiles.x + tile.x].face == NO_OWNER ? TILE_SIDE : 0;
    int2 first = tile * TILE_SIDE, low = max(first - reach, (int2)0),
         high = min(first + TILE_SIDE + reach, size);
    int stride = reach ? 3 : 1;
    uint4 sum = 0;
    for (int y = low.y; y < high.y; y += stride)
        for (int x = low.x; x < high.x; x += stride)
            if (owners[y * size.x + x] != NO_OWNER)
                sum += (uint4)(load_bytes(atlas, y * size.x + x), 1);
    uchar3 mean = sum.w ? convert_uchar3(sum.xyz / sum.w) : (uchar3)112;
    for (int i = 0; i < TILE_SIDE * TILE_SIDE; i++) {
        size_t texel = (size_t)(first.y + i / TILE_SIDE) * size.x + first.x + i % TILE_SIDE;
        if (owners[texel] == NO_OWNER)
            vstore3(mean, texel, atlas);
    }
}
