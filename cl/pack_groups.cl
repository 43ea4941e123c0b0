/*
 * Packing for GPUs (see cell.cl): a work-group takes a tile a chunk at a time, gathers the
 * chunk's records in local memory, and writes them out as aligned, coalesced words.
 */

#define PER_TILE __attribute__((reqd_work_group_size(PACK_GROUP_SIZE, 1, 1)))

/* Long records get shorter chunks, to stay within the 32 KiB of local memory every device has. */
#define CHUNK (RECORD_WORDS > 4 ? PACK_CHUNK_MAX / 2 : PACK_CHUNK_MAX)
#define CELLS_EACH (CHUNK / PACK_GROUP_SIZE)
#define SEGMENT 16
#define SEGMENTS (PACK_GROUP_SIZE / SEGMENT)
#define PADDING (4 * RECORD_WORDS - RECORD_BYTES)

INLINE Cell cell_at(uint index, Tiling tiling)
{
    return (Cell){index, index % tiling.columns, index / tiling.columns};
}

INLINE Cell cell_after(Cell cell, Tiling tiling)
{
    bool wraps = cell.column + 1 == tiling.columns;
    return (Cell){cell.index + 1, wraps ? 0 : cell.column + 1, cell.row + wraps};
}

kernel PER_TILE void countTiles(SOURCE_PARAMETERS, Tiling tiling, global uint *restrict tallies)
{
    local uint tally[TALLY_FIELDS];
    uint tile = get_group_id(0), item = get_local_id(0);
    if (item < TALLY_FIELDS)
        tally[item] = item == TALLY_NEAREST ? UINT_MAX : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint counts[TALLY_RECORDS + 1] = {0}, nearest = UINT_MAX, farthest = 0;
    uint end = min((tile + 1) * tiling.tile_cells, tiling.cells);
#pragma unroll 8
    for (uint index = tile * tiling.tile_cells + item; index < end; index += PACK_GROUP_SIZE) {
        float z;
        int verdict = source_verdict(SOURCE, cell_at(index, tiling), &z);
#pragma unroll
        for (int kind = 0; kind < VERDICT_COUNT; kind++)
            counts[kind] += verdict == kind;
        counts[TALLY_RECORDS] += gives_record(verdict);
        if (gives_point(verdict)) {
            nearest = min(nearest, as_uint(z));
            farthest = max(farthest, as_uint(z));
        }
    }
#pragma unroll
    for (int field = 0; field <= TALLY_RECORDS; field++)
        if (counts[field])
            atomic_add(&tally[field], counts[field]);
    atomic_min(&tally[TALLY_NEAREST], nearest);
    atomic_max(&tally[TALLY_FARTHEST], farthest);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < TALLY_FIELDS)
        tallies[item * tiling.tiles + tile] = tally[item];
}

/* The sum of `value` over the work-items before this one; `total` gets the whole group's. */
INLINE uint sum_before(uint value, local uint *values, local uint *segment_sums, uint *total)
{
    uint item = get_local_id(0), before = 0;
    values[item + item / SEGMENT] = value; /* the gap puts each segment in other banks */
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < SEGMENTS) {
        uint sum = 0;
        for (uint i = item * (SEGMENT + 1), end = i + SEGMENT; i < end; i++) {
            uint next = values[i];
            values[i] = sum;
            sum += next;
        }
        segment_sums[item] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = 0;
    for (uint segment = 0; segment < SEGMENTS; segment++) {
        before = segment == item / SEGMENT ? *total : before;
        *total += segment_sums[segment];
    }
    return before + values[item + item / SEGMENT];
}

/* Where a word of the staged records lies. The gaps keep work-items off each other's banks. */
INLINE uint staged_at(uint word)
{
    return word + word / 32;
}

/* The four bytes at `offset` of the records, which are staged with padding after each. */
INLINE uint staged_bytes(local const uint *staged, uint offset)
{
    uint record = offset / RECORD_BYTES, left = (record + 1) * RECORD_BYTES - offset;
    uint padded = offset + record * PADDING;
    uint low = staged[staged_at(padded / 4)], high = staged[staged_at(padded / 4 + 1)];
    uint within = upsample(high, low) >> padded % 4 * 8;
    if (PADDING == 0 || left >= 4)
        return within;
    /* The rest comes from the start of the next record. */
    uint next = staged[staged_at((record + 1) * RECORD_WORDS)];
    return (within & ((1u << left * 8) - 1)) | next << left * 8;
}

/* Bytes up to the first aligned word and after the last are written singly. */
INLINE void write_chunk(local const uint *staged, uint size, global uchar *records, size_t start)
{
    uint item = get_local_id(0), head = min((uint)-start % 4, size);
    uint words = (size - head) / 4, tail = head + 4 * words;
    global uint *aligned = (global uint *)records + (start + head) / 4;
    for (uint word = item; word < words; word += PACK_GROUP_SIZE)
        aligned[word] = staged_bytes(staged, head + 4 * word);
    uint single = item < head ? item : tail + item - head;
    if (single < size)
        records[start + single] = staged_bytes(staged, single);
}

kernel PER_TILE void packTiles(SOURCE_PARAMETERS, Tiling tiling,
                               global const uint *restrict tallies, global uchar *restrict records)
{
    local uint values[PACK_GROUP_SIZE + SEGMENTS], segment_sums[SEGMENTS];
    local uint staged[(CHUNK * RECORD_WORDS + 2) * 33 / 32 + 1];
    uint tile = get_group_id(0), item = get_local_id(0), share = 0, written;
    for (uint before = item; before < tile; before += PACK_GROUP_SIZE)
        share += tallies[TALLY_RECORDS * tiling.tiles + before];
    sum_before(share, values, segment_sums, &written);

    uint end = min((tile + 1) * tiling.tile_cells, tiling.cells);
    for (uint chunk = tile * tiling.tile_cells; chunk < end; chunk += CHUNK) {
        Cell cells[CELLS_EACH];
        float z[CELLS_EACH];
        int judged[CELLS_EACH];
        uint count = 0, total;
#pragma unroll
        for (int i = 0; i < CELLS_EACH; i++) {
            cells[i] =
                i ? cell_after(cells[i - 1], tiling) : cell_at(chunk + item * CELLS_EACH, tiling);
            judged[i] = cells[i].index < end ? source_verdict(SOURCE, cells[i], &z[i]) : -1;
            count += judged[i] >= 0 && gives_record(judged[i]);
        }
        uint rank = sum_before(count, values, segment_sums, &total);
#pragma unroll
        for (int i = 0; i < CELLS_EACH; i++) {
            if (judged[i] >= 0 && gives_record(judged[i])) {
                uint words[RECORD_WORDS];
                source_record(SOURCE, cells[i], judged[i], z[i], words);
                source_note_rank(SOURCE, cells[i], written + rank);
#pragma unroll
                for (int word = 0; word < RECORD_WORDS; word++)
                    staged[staged_at(rank * RECORD_WORDS + word)] = words[word];
                rank++;
            }
        }
        /* staged_bytes looks one word past the last record. */
        if (item == 0)
            staged[staged_at(total * RECORD_WORDS)] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        write_chunk(staged, total * RECORD_BYTES, records, (size_t)written * RECORD_BYTES);
        written += total;
    }
}
