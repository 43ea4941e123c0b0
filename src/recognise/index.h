/* Finds which key frames share features with one, in time that does not grow with their number. */
#pragma once

#include "base/memory.h"
#include "recognise/layout.h"

typedef struct Signature Signature;

/* Empty when zeroed. */
typedef struct {
    Signature *signatures; /* FEATURES_MAX for each key frame */
    uint32_t *entries;     /* for each table, the features in the order of their words */
    uint32_t *starts;      /* for each table, where each word's entries start */

    int word_bits;
    size_t key_count;
    float mean[DESCRIPTOR_SIZE]; /* of all descriptors */
} FeatureIndex;

/* It replaces what the index held. Call feature_index_free whatever the result. */
bool feature_index_build(FeatureIndex *index, const Features *features, size_t key_count,
                         Error *error);
/* Adds to `votes`, which has a number for each key frame. `key` need not be in the index. */
void feature_index_vote(const FeatureIndex *index, const Features *features, int key, float *votes);
void feature_index_free(FeatureIndex *index);
