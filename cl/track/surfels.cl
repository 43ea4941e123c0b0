/* Takes points with normals from a view, for the host to find its planes and its shape. */

#include "track/state.h"

/* A surfel for every second pixel of every second row. Its normal spans five pixels. */
kernel PER_PIXEL void takeSurfels(global const float *pyramid, Level level, global Surfel *surfels)
{
    int u = 2 * get_global_id(0), v = 2 * get_global_id(1);
    if (u + 1 >= level.width)
        return;
    Surfel surfel = {0};
    global const float *w = pyramid + level.start + v * level.width + u;
    if (u >= 2 && v >= 2 && u + 2 < level.width && v + 2 < level.height) {
        float left = w[-2], right = w[2], above = w[-2 * level.width], below = w[2 * level.width];
        float bend = fabs(left + right - 2.0f * *w) + fabs(above + below - 2.0f * *w);
        float2 ray = (float2)((u - level.cx) / level.fx, (v - level.cy) / level.fy);
        float2 slope = 0.25f * (float2)((right - left) * level.fx, (below - above) * level.fy);
        if (fmin(fmin(left, right), fmin(above, below)) > 0.0f &&
            bend * level.sharpness < NORMAL_BEND_MAX_PIXELS * *w) {
            vstore3((float3)(ray, 1.0f) / *w, 0, surfel.place);
            vstore3(normalize((float3)(slope, *w - dot(slope, ray))), 0, surfel.normal);
        }
    }
    surfels[v / 2 * (level.width / 2) + u / 2] = surfel;
}
