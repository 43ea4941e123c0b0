#include "container/decompress.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <zstd.h>

/* A decompression under way. */
typedef struct {
    ByteView in; /* what is left of it */
    Bytes *out;
    size_t limit; /* for out->size, in this step */
    LZ4F_dctx *lz4;
    ZSTD_DCtx *zstd;
    bz_stream bz2;
} Flow;

typedef enum { STEP_MORE, STEP_END, STEP_BAD, STEP_NO_MEMORY } Step;

static void advance(Flow *flow, size_t taken, size_t given)
{
    flow->in = (ByteView){flow->in.data + taken, flow->in.size - taken};
    flow->out->size += given;
}

static Step step_lz4(Flow *flow)
{
    if (!flow->lz4 && LZ4F_isError(LZ4F_createDecompressionContext(&flow->lz4, LZ4F_VERSION)))
        return STEP_NO_MEMORY;
    size_t taken = flow->in.size, given = flow->limit - flow->out->size;
    size_t result = LZ4F_decompress(flow->lz4, flow->out->data + flow->out->size, &given,
                                    flow->in.data, &taken, NULL);
    if (LZ4F_isError(result))
        return STEP_BAD;
    advance(flow, taken, given);
    return result ? STEP_MORE : STEP_END;
}

static Step step_zstd(Flow *flow)
{
    if (!flow->zstd && !(flow->zstd = ZSTD_createDCtx()))
        return STEP_NO_MEMORY;
    ZSTD_inBuffer in = {flow->in.data, flow->in.size};
    ZSTD_outBuffer out = {flow->out->data + flow->out->size, flow->limit - flow->out->size};
    size_t result = ZSTD_decompressStream(flow->zstd, &out, &in);
    advance(flow, in.pos, out.pos);
    return ZSTD_isError(result) ? STEP_BAD : result ? STEP_MORE : STEP_END;
}

static Step step_bz2(Flow *flow)
{
    bz_stream *bz2 = &flow->bz2;
    if (!bz2->state && BZ2_bzDecompressInit(bz2, 0, 0) != BZ_OK)
        return STEP_NO_MEMORY;
    size_t room = flow->limit - flow->out->size;
    bz2->next_in = (char *)flow->in.data;
    bz2->avail_in = (unsigned)flow->in.size;
    bz2->next_out = (char *)flow->out->data + flow->out->size;
    bz2->avail_out = (unsigned)room;
    int result = BZ2_bzDecompress(bz2);
    advance(flow, flow->in.size - bz2->avail_in, room - bz2->avail_out);
    return result == BZ_OK           ? STEP_MORE
           : result == BZ_STREAM_END ? STEP_END
           : result == BZ_MEM_ERROR  ? STEP_NO_MEMORY
                                     : STEP_BAD;
}

static const struct {
    const char *name;
    Step (*step)(Flow *flow);
} codecs[] = {[CODEC_NONE] = {"none"},
              [CODEC_LZ4] = {"lz4", step_lz4},
              [CODEC_ZSTD] = {"zstd", step_zstd},
              [CODEC_BZ2] = {"bz2", step_bz2}};

bool codec_named(ByteView name, uint8_t *codec)
{
    for (*codec = COUNT_OF(codecs) - 1; *codec > CODEC_NONE; --*codec)
        if (view_equals(name, codecs[*codec].name))
            return true;
    return name.size == 0 || view_equals(name, codecs[CODEC_NONE].name);
}

/* A stated size is believed as far as real images shrink; beyond that, room grows with need. */
enum { RATIO_BELIEVED = 16, ROOM_MIN = 1 << 16 };

static bool run(Flow *flow, const Chunk *chunk, Error *error)
{
    Bytes *plain = flow->out;
    size_t most = chunk->plain_size ? chunk->plain_size : CHUNK_SIZE_MAX;
    size_t room = RATIO_BELIEVED * flow->in.size + ROOM_MIN;
    for (plain->size = 0;; room = 2 * plain->size > room ? 2 * plain->size : room) {
        /* One spare byte shows that there is more than there should be. */
        flow->limit = (room < most ? room : most) + 1;
        size_t done = plain->size;
        if (!(done ? bytes_reserve : bytes_allocate)(plain, flow->limit, error))
            return false;
        plain->size = done;
        size_t progress = plain->size - flow->in.size;
        Step step = codecs[chunk->codec].step(flow);
        if (step == STEP_NO_MEMORY)
            return fail_memory(error);
        if (plain->size > most)
            return fail(error, "it expands to more than %zu bytes", most);
        if (step == STEP_END && (flow->in.size == 0 || plain->size == most))
            return true;
        if (step == STEP_BAD || progress == plain->size - flow->in.size)
            return chunk->is_cut ||
                   fail(error, "its %s data is corrupt", codecs[chunk->codec].name);
    }
}

bool decompress(const Chunk *chunk, ByteView packed, Bytes *plain, Error *error)
{
    Flow flow = {packed, plain};
    bool ok = run(&flow, chunk, error);
    LZ4F_freeDecompressionContext(flow.lz4);
    ZSTD_freeDCtx(flow.zstd);
    if (flow.bz2.state)
        BZ2_bzDecompressEnd(&flow.bz2);
    return ok;
}
