/*
 * A point as its file holds it. NORMALS is 0 or 1; COLOR_BYTES is 0, 3 (PLY), 4 (PCD) or 12 (NPY).
 * With ORGANIZED, every cell gives a record, and a missing point is NaN.
 */

#define COLOR_WORD (3 + 3 * NORMALS)
#define RECORD_BYTES (4 * COLOR_WORD + COLOR_BYTES)
#define RECORD_WORDS ((RECORD_BYTES + 3) / 4)

INLINE void put_floats(uint *words, float3 values)
{
    words[0] = as_uint(values.x);
    words[1] = as_uint(values.y);
    words[2] = as_uint(values.z);
}

/* Takes a point in the camera's axes, with colour from 0 to 255. */
INLINE void make_record(float3 point, float3 normal, uint3 color, bool present, FrameParams frame,
                        uint *words)
{
    const float3 missing = as_float(0x7FC00000);
    present = present || !ORGANIZED;
    put_floats(words, present ? transform_point(frame.to_output, point) : missing);
#if NORMALS
    put_floats(words + 3, present ? unit_length(rotate_vector(frame.to_output, normal)) : missing);
#endif
#if COLOR_BYTES == 3
    words[COLOR_WORD] = present ? color.x | color.y << 8 | color.z << 16 : 0;
#elif COLOR_BYTES == 4
    words[COLOR_WORD] = present ? color.z | color.y << 8 | color.x << 16 : 0;
#elif COLOR_BYTES == 12
    put_floats(words + COLOR_WORD, present ? color_from_bytes(color) : missing);
#endif
}

INLINE uint pixel_of(Cell cell, FrameParams frame)
{
    return STRIDED ? (cell.row * frame.width + cell.column) * frame.stride : cell.index;
}
