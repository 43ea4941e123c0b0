/*
 * Packing turns a grid of cells into a dense run of records, in order. A program for it is this
 * file, one source_*.cl and one pack_*.cl. The source defines:
 *
 *   INPUT_PARAMETERS, INPUT  the kernels' first parameters, and those as arguments
 *   RECORD_BYTES, RECORD_WORDS a record's size
 *   input_status             a cell's verdict and its depth
 *   input_record              the record of a cell; a packer may ask this of any cell
 *   input_note_rank           learns the place of a cell's record in the output
 *
 * countTiles fills a tally a tile, field by field; packTiles starts each tile where the tallies
 * before it add up to.
 */

typedef struct {
    uint index, column, row;
} Cell;

INLINE bool gives_record(int status)
{
    return ORGANIZED || gives_point(status);
}
