/* Lays the photos side by side in one RGBA sheet, so that a kernel can read any of them. */

#include "texture/layout.h"

/* Takes the planes if there are any. The photo's last row and column repeat to fill its slot. */
kernel PER_PIXEL void copyPhoto(global const uchar *rgb, global const float *r,
                                global const float *g, global const float *b, int4 place,
                                int slot_width, global uchar4 *sheet, int sheet_width)
{
    int u = get_global_id(0), v = get_global_id(1);
    if (u >= slot_width)
        return;
    int pixel = min(v, place.w - 1) * place.z + min(u, place.z - 1);
    uint3 color =
        r ? bytes_from_color((float3)(r[pixel], g[pixel], b[pixel])) : load_bytes(rgb, pixel);
    sheet[(place.y + v) * sheet_width + place.x + u] = (uchar4)(color.x, color.y, color.z, 255);
}

/* Averages two bytes at a time, in the halves of a word. */
kernel PER_PIXEL void halveSheet(global const uint *fine, global uint *coarse, int width)
{
    int u = get_global_id(0), v = get_global_id(1), first = 4 * v * width + 2 * u;
    if (u >= width)
        return;
    uint even = 0x00020002, odd = 0x00020002;
    for (int i = 0; i < 4; i++) {
        uint pixel = fine[first + i / 2 * 2 * width + i % 2];
        even += pixel & 0x00FF00FF;
        odd += pixel >> 8 & 0x00FF00FF;
    }
    coarse[v * width + u] = (even >> 2 & 0x00FF00FF) | (odd << 6 & 0xFF00FF00);
}
