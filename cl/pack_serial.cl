/* Packing for CPUs (see cell.cl): one work-item walks a tile of whole rows, with no barriers. */

#define PER_TILE __attribute__((reqd_work_group_size(1, 1, 1)))

typedef struct __attribute__((packed)) {
    uint words[RECORD_WORDS];
} UnalignedRecord;

INLINE uint first_row(uint tile, Tiling tiling)
{
    return min(tile * tiling.tile_cells, tiling.cells) / tiling.columns;
}

kernel PER_TILE void countTiles(SOURCE_PARAMETERS, Tiling tiling, global uint *restrict tallies)
{
    uint tile = get_global_id(0), tally[TALLY_FIELDS] = {0}, nearest = UINT_MAX, farthest = 0;
    for (uint row = first_row(tile, tiling), end = first_row(tile + 1, tiling); row < end; row++) {
        for (uint column = 0; column < tiling.columns; column++) {
            float z;
            int verdict =
                source_verdict(SOURCE, (Cell){row * tiling.columns + column, column, row}, &z);
            /* No branch and no indexing by data, so that the loop vectorises. */
#pragma unroll
            for (int kind = 0; kind < VERDICT_COUNT; kind++)
                tally[kind] += verdict == kind;
            tally[TALLY_RECORDS] += gives_record(verdict);
            uint low = gives_point(verdict) ? as_uint(z) : UINT_MAX;
            uint high = gives_point(verdict) ? as_uint(z) : 0;
            nearest = low < nearest ? low : nearest;
            farthest = high > farthest ? high : farthest;
        }
    }
    tally[TALLY_NEAREST] = nearest;
    tally[TALLY_FARTHEST] = farthest;
#pragma unroll
    for (int field = 0; field < TALLY_FIELDS; field++)
        tallies[field * tiling.tiles + tile] = tally[field];
}

/* Whole words spill into the next record, which is written later, unless it is another tile's. */
INLINE void store_record(const uint *words, bool is_last, global uchar *to)
{
    if (is_last) {
#pragma unroll
        for (int i = 0; i < RECORD_BYTES; i++)
            to[i] = words[i / 4] >> i % 4 * 8;
    } else {
#pragma unroll
        for (int i = 0; i < RECORD_WORDS; i++)
            ((global UnalignedRecord *)to)->words[i] = words[i];
    }
}

kernel PER_TILE void packTiles(SOURCE_PARAMETERS, Tiling tiling,
                               global const uint *restrict tallies, global uchar *restrict records)
{
    global const uint *counts = tallies + TALLY_RECORDS * tiling.tiles;
    uint tile = get_global_id(0), rank = 0;
    for (uint before = 0; before < tile; before++)
        rank += counts[before];
    uint last = rank + counts[tile] - 1;

    for (uint row = first_row(tile, tiling), end = first_row(tile + 1, tiling); row < end; row++) {
        for (uint column = 0; column < tiling.columns; column++) {
            Cell cell = {row * tiling.columns + column, column, row};
            float z;
            int verdict = source_verdict(SOURCE, cell, &z);
            if (gives_record(verdict)) {
                uint words[RECORD_WORDS];
                source_record(SOURCE, cell, verdict, z, rank, words);
                store_record(words, rank == last, records + (size_t)rank * RECORD_BYTES);
                rank++;
            }
        }
    }
}
