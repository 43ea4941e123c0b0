/*
 * Describes a corner by histograms of gradients, as SIFT does (Lowe 2004, "Distinctive image
 * features from scale-invariant keypoints"), with RootSIFT's square root (Arandjelovic and
 * Zisserman 2012). Depth replaces the search for scale: the patch lies in the surface's tangent
 * plane and has a size in metres, so it looks the same from any viewpoint. Its orientation is that
 * of the intensity centroid, as in ORB (Rublee et al. 2011).
 */

#include "recognise/layout.h"

#pragma OPENCL FP_CONTRACT ON

/* Gradients a side. They lie from this many to twice as many pixels apart. */
enum { PATCH_SIDE = 16 };
#define SPACING_MIN_PIXELS 1.0f
/* The tangent plane comes from the depths this far to each side. */
enum { SLOPE_REACH_PIXELS = 5 };

/* A square on a plane: its middle, and the steps from sample to sample. */
typedef struct {
    float3 middle, across, down;
} Square;

INLINE float value_at(global const float *image, Level level, int u, int v)
{
    return (uint)u < (uint)level.width && (uint)v < (uint)level.height ? image[v * level.width + u]
                                                                       : 0.0f;
}

/* The intensity at a place in the square, or 0 if it has none. */
INLINE float intensity_in(const Square *square, float x, float y, global const float *image,
                          Level level)
{
    float3 p = square->middle + x * square->across + y * square->down;
    float inverse = 1.0f / p.z;
    float u = p.x * inverse * level.fx + level.cx, v = p.y * inverse * level.fy + level.cy;
    if (!(p.z > 0.0f && u >= 0.0f && v >= 0.0f && u < level.width - 1 && v < level.height - 1))
        return 0.0f;
    image += (int)v * level.width + (int)u;
    float a = image[0], b = image[1], c = image[level.width], d = image[level.width + 1];
    float top = a + (b - a) * (u - (int)u), bottom = c + (d - c) * (u - (int)u);
    return a * b * c * d > 0.0f ? top + (bottom - top) * (v - (int)v) : 0.0f;
}

/* Where the surface is no plane, or is seen edge-on, the square faces the camera. */
INLINE float3 tangent_normal(Corner corner, float3 ray, global const float *depths, Level level)
{
    float w = corner.inverse_depth;
    float left = value_at(depths, level, corner.u - SLOPE_REACH_PIXELS, corner.v);
    float right = value_at(depths, level, corner.u + SLOPE_REACH_PIXELS, corner.v);
    float above = value_at(depths, level, corner.u, corner.v - SLOPE_REACH_PIXELS);
    float below = value_at(depths, level, corner.u, corner.v + SLOPE_REACH_PIXELS);
    float bend = fabs(left + right - 2.0f * w) + fabs(above + below - 2.0f * w);
    float2 slope =
        (float2)((right - left) * level.fx, (below - above) * level.fy) / (2 * SLOPE_REACH_PIXELS);
    float3 normal = normalize((float3)(slope, w - dot(slope, ray.xy))), facing = normalize(ray);
    return bend * level.sharpness < 2 * SLOPE_REACH_PIXELS * w && dot(normal, facing) > 0.25f
               ? normal
               : facing;
}

/* Turns the square in its plane, so that its brighter side lies to the right. */
INLINE void orient(Square *square, global const float *image, Level level)
{
    float2 moment = 0.0f;
    for (int y = 0; y <= 4; y++) {
        for (int x = y ? -4 : 1; x <= 4; x++) {
            float weight = 20.0f - x * x - y * y;
            if (weight <= 0.0f)
                continue;
            float one = intensity_in(square, 1.5f * x, 1.5f * y, image, level);
            float other = intensity_in(square, -1.5f * x, -1.5f * y, image, level);
            moment += one * other > 0.0f ? weight * (one - other) * (float2)(x, y) : 0.0f;
        }
    }
    float2 turn = normalize(moment + (float2)(1e-6f, 0.0f));
    float3 across = turn.x * square->across + turn.y * square->down;
    square->down = turn.x * square->down - turn.y * square->across;
    square->across = across;
}

/* Shares a gradient's length among the directions nearest to it. */
INLINE float8 binned(float x, float y)
{
    const float h = M_SQRT1_2_F;
    float8 along =
        x * (float8)(1, h, 0, -h, -1, -h, 0, h) + y * (float8)(0, h, 1, h, 0, -h, -1, -h);
    along -= 0.6f * sqrt(x * x + y * y);
    return along > 0.0f ? along : 0.0f;
}

/* A sample's share in one cell along an axis. It fades towards the patch's rim. */
INLINE float share_in(int cell, int sample)
{
    float place = (sample + 0.5f) * DESCRIPTOR_SIDE / PATCH_SIDE,
          out = place - 0.5f * DESCRIPTOR_SIDE;
    float share = 1.0f - fabs(place - cell - 0.5f);
    return share > 0.0f ? share * (1.0f - 0.1f * out * out) : 0.0f;
}

INLINE void take_histograms(const Square *square, global const float *image, Level level,
                            float8 cells[DESCRIPTOR_SIDE][DESCRIPTOR_SIDE])
{
    float above[PATCH_SIDE + 1], below[PATCH_SIDE + 1];
    for (int y = 0; y <= PATCH_SIDE; y++) {
        for (int x = 0; x <= PATCH_SIDE; x++) {
            above[x] = y ? below[x] : 0.0f;
            below[x] = intensity_in(square, x - PATCH_SIDE / 2, y - PATCH_SIDE / 2, image, level);
        }
        float8 row[DESCRIPTOR_SIDE] = {0.0f, 0.0f, 0.0f, 0.0f};
#pragma unroll
        for (int x = 0; x < PATCH_SIDE; x++) {
            float a = above[x], b = above[x + 1], c = below[x], d = below[x + 1];
            float8 bins = a * b * c * d > 0.0f ? binned(b - a + d - c, c - a + d - b) : 0.0f;
#pragma unroll
            for (int column = 0; column < DESCRIPTOR_SIDE; column++)
                row[column] += share_in(column, x) * bins;
        }
#pragma unroll
        for (int i = 0; i < DESCRIPTOR_SIDE * DESCRIPTOR_SIDE; i++)
            cells[i / DESCRIPTOR_SIDE][i % DESCRIPTOR_SIDE] +=
                share_in(i / DESCRIPTOR_SIDE, y - 1) * row[i % DESCRIPTOR_SIDE];
    }
}

/* A work-item takes one of `count` corners. `features` is zeros at first. */
kernel PER_PIXEL void describeCorners(global const float *pyramid, Level finest,
                                      global const Corner *corners, int count,
                                      global Features *features)
{
    int index = get_global_id(0);
    if (index >= count)
        return;
    Corner corner = corners[index];
    Level level = level_at(finest, corner.level);
    global const float *image = pyramid + channel_start(level, CHANNEL_INTENSITY);
    float3 ray = (float3)((corner.u - level.cx) / level.fx, (corner.v - level.cy) / level.fy, 1.0f);
    float3 normal = tangent_normal(corner, ray, pyramid + level.start, level);
    int size = ilogb(2.0f * SPACING_MIN_PIXELS / (corner.inverse_depth * level.fx));
    Square square = {.middle = ray / corner.inverse_depth};
    square.across = ldexp(1.0f, size) * normalize(cross((float3)(0.0f, 1.0f, 0.0f), normal));
    square.down = cross(normal, square.across);
    orient(&square, image, level);

    float8 cells[DESCRIPTOR_SIDE][DESCRIPTOR_SIDE];
    float *bins = (float *)cells, sum = 1e-6f;
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        bins[i] = 0.0f;
    take_histograms(&square, image, level, cells);
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        sum += bins[i];
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        features->descriptors[i][index] =
            min((int)(DESCRIPTOR_LENGTH * sqrt(bins[i] / sum) + 0.5f), 255);
    features->places[0][index] = square.middle.x;
    features->places[1][index] = square.middle.y;
    features->places[2][index] = square.middle.z;
    features->sizes[index] = size;
    if (index == 0)
        features->count = count;
}

#pragma OPENCL FP_CONTRACT OFF
