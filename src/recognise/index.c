/*
 * Each descriptor is reduced to the signs of 128 fixed projections (Charikar 2002), so that the
 * number of bits in which two signatures differ measures the angle between their descriptors. Parts
 * of a signature are words in several hash tables, as in multi-index hashing (Norouzi, Punjani and
 * Fleet 2012). A feature votes for the key frames of the features that share a word with it and are
 * near in all bits. One that many resemble has less say (Jegou, Douze and Schmid 2009, "On the
 * burstiness of visual elements"). Nothing is trained, so it suits any scene.
 */
#include "recognise/index.h"

#include <math.h>
#include <stdlib.h>

#include "base/bits.h"
#include "base/random.h"

enum { TABLES = 10, WORD_BITS_MIN = 6, WORD_BITS_MAX = 16, FEATURES_PER_WORD = 24 };
/* Of a word's entries, at most so many are compared, spread evenly. */
enum { COMPARED_MAX = 96 };
/* Signatures that differ in more bits do not vote, and a vote fades with this width. */
enum { DIFFERING_BITS_MAX = 36, HIT_SLOTS = 127 };
#define VOTE_WIDTH_BITS 20.0F

struct Signature {
    uint64_t bits[2];
    int size;
};

/* The projections are random signs and then the Walsh-Hadamard transform. */
static Signature signature_of(const Features *features, int feature, const float *mean)
{
    float values[DESCRIPTOR_SIZE];
    uint64_t random = 0,
             signs[2] = {random_below(&random, UINT64_MAX), random_below(&random, UINT64_MAX)};
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        values[i] = ((float)features->descriptors[i][feature] - mean[i]) *
                    (signs[i / 64] >> i % 64 & 1 ? 1.0F : -1.0F);
    for (int span = 1; span < DESCRIPTOR_SIZE; span *= 2) {
        for (int start = 0; start < DESCRIPTOR_SIZE; start += 2 * span) {
            for (int i = start; i < start + span; i++) {
                float sum = values[i] + values[i + span];
                values[i + span] = values[i] - values[i + span];
                values[i] = sum;
            }
        }
    }
    Signature signature = {.size = features->sizes[feature]};
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        signature.bits[i / 64] |= (uint64_t)(values[i] > 0) << i % 64;
    return signature;
}

/* Its place among the words of all tables. */
static size_t word_of(const FeatureIndex *index, const Signature *signature, int table)
{
    int shift = table / 2 * (64 - WORD_BITS_MAX) / (TABLES / 2 - 1);
    uint64_t word = (signature->bits[table % 2] >> shift) + (uint64_t)signature->size * 0x9E37;
    return (size_t)table << index->word_bits | (word & ((1U << index->word_bits) - 1));
}

static size_t find_mean(const Features *features, size_t key_count, float mean[DESCRIPTOR_SIZE])
{
    size_t count = 0, sums[DESCRIPTOR_SIZE] = {0};
    for (const Features *key = features; key < features + key_count; key++) {
        count += (size_t)key->count;
        for (int i = 0; i < DESCRIPTOR_SIZE; i++)
            for (int feature = 0; feature < FEATURES_MAX; feature++)
                sums[i] += key->descriptors[i][feature];
    }
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        mean[i] = (float)sums[i] / fmaxf((float)count, 1);
    return count;
}

bool feature_index_build(FeatureIndex *index, const Features *features, size_t key_count,
                         Error *error)
{
    feature_index_free(index);
    *index = (FeatureIndex){.word_bits = WORD_BITS_MIN, .key_count = key_count};
    size_t count = find_mean(features, key_count, index->mean);
    while (index->word_bits < WORD_BITS_MAX && count >> index->word_bits > FEATURES_PER_WORD)
        index->word_bits++;
    size_t words = (size_t)TABLES << index->word_bits;
    index->signatures = calloc(key_count * FEATURES_MAX, sizeof *index->signatures);
    index->entries = calloc(TABLES * count + 1, sizeof *index->entries);
    index->starts = calloc(words + 1, sizeof *index->starts);
    if (!index->signatures || !index->entries || !index->starts)
        return fail_memory(error);
    /* A counting sort. Each start is first its word's end, and moves down as entries are placed. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < key_count * FEATURES_MAX; i++) {
            const Features *key = &features[i / FEATURES_MAX];
            if ((int)(i % FEATURES_MAX) >= key->count)
                continue;
            if (pass == 0)
                index->signatures[i] = signature_of(key, (int)(i % FEATURES_MAX), index->mean);
            for (int table = 0; table < TABLES; table++) {
                uint32_t *start = &index->starts[word_of(index, &index->signatures[i], table)];
                if (pass == 0)
                    ++*start;
                else
                    index->entries[--*start] = i;
            }
        }
        for (size_t word = 0; pass == 0 && word < words; word++)
            index->starts[word + 1] += index->starts[word];
    }
    return true;
}

/* The nearest signature in each key frame. A key frame's number chooses its slot. */
typedef struct {
    uint32_t keys[HIT_SLOTS];
    int nearness[HIT_SLOTS]; /* by how many bits it is within DIFFERING_BITS_MAX, plus 1; 0: none */
} Hits;

static void add_hit(Hits *hits, uint32_t key, int differing)
{
    int nearness = DIFFERING_BITS_MAX + 1 - differing;
    if (nearness > hits->nearness[key % HIT_SLOTS]) {
        hits->nearness[key % HIT_SLOTS] = nearness;
        hits->keys[key % HIT_SLOTS] = key;
    }
}

static void find_hits(const FeatureIndex *index, const Signature *own, uint32_t feature, Hits *hits)
{
    for (int table = 0; table < TABLES; table++) {
        const uint32_t *start = &index->starts[word_of(index, own, table)];
        uint32_t step = (start[1] - start[0]) / COMPARED_MAX + 1;
        for (uint32_t i = start[0] + feature % step; i < start[1]; i += step) {
            const Signature *other = &index->signatures[index->entries[i]];
            int differing = bits_count(own->bits[0] ^ other->bits[0]) +
                            bits_count(own->bits[1] ^ other->bits[1]);
            uint32_t key = index->entries[i] / FEATURES_MAX;
            if (differing <= DIFFERING_BITS_MAX && other->size == own->size &&
                key != feature / FEATURES_MAX)
                add_hit(hits, key, differing);
        }
    }
}

void feature_index_vote(const FeatureIndex *index, const Features *features, int key, float *votes)
{
    float weights[DIFFERING_BITS_MAX + 2] = {0};
    for (int differing = 0; differing <= DIFFERING_BITS_MAX; differing++)
        weights[DIFFERING_BITS_MAX + 1 - differing] =
            expf(-powf((float)differing / VOTE_WIDTH_BITS, 2));
    for (int feature = 0; feature < features[key].count; feature++) {
        Signature own = (size_t)key < index->key_count
                            ? index->signatures[key * FEATURES_MAX + feature]
                            : signature_of(&features[key], feature, index->mean);
        Hits hits = {0};
        find_hits(index, &own, (uint32_t)(key * FEATURES_MAX + feature), &hits);
        float sum = 0;
        for (int i = 0; i < HIT_SLOTS; i++)
            sum += weights[hits.nearness[i]];
        for (int i = 0; i < HIT_SLOTS; i++)
            if (hits.nearness[i])
                votes[hits.keys[i]] +=
                    weights[hits.nearness[i]] * sqrtf(weights[hits.nearness[i]] / sum);
    }
}

void feature_index_free(FeatureIndex *index)
{
    free(index->signatures);
    free(index->entries);
    free(index->starts);
}
