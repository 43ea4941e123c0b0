/*
 * An input (see pack/cell.cl) of points that are records already, as a saved file's are. The cells
 * beyond `count` fill up the last row.
 */

#include "common/record.h"
#include "pack/cell.cl"

#define RECORD_WORDS ((RECORD_BYTES + 3) / 4)
#define INPUT_PARAMETERS global const uchar *records, uint count
#define INPUT records, count

INLINE int input_status(INPUT_PARAMETERS, Cell cell, float *z)
{
    *z = 0.0f;
    return cell.index < count ? PIXEL_KEPT : PIXEL_NO_READING;
}

INLINE void input_record(INPUT_PARAMETERS, Cell cell, int status, float z, uint *words)
{
    records += min(cell.index, count - 1) * RECORD_BYTES;
#pragma unroll
    for (int i = 0; i < RECORD_WORDS; i++)
        words[i] = 0;
#pragma unroll
    for (int i = 0; i < RECORD_BYTES; i++)
        put_bytes(words, i, 1, records[i]);
}
