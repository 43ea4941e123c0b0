/* Chooses a few pairs for each key frame, as comparing all pairs would take quadratic time. */
#pragma once

#include "graph/verify.h"
#include "recognise/index.h"
#include "recognise/shape_histogram.h"

/* Empty when zeroed. It remembers which pairs it has given, and gives none twice for one proposer.
 */
typedef struct {
    FeatureIndex index;
    ShapeHistogram *histograms; /* one for each key frame */
    size_t count;
    Bytes tried; /* a triangular matrix, with a bit for each proposer */
} PairChooser;

typedef struct {
    Proposer proposer;
    int count;         /* the most for each key frame, beside its neighbours in time */
    size_t first_key;  /* earlier ones get no pairs of their own */
    bool seeks_loops;  /* else only pairs of different pieces count */
    int skipped_piece; /* its key frames get no pairs of their own; or NO_KEY */
} PairRequest;

/* Adds to `pairs`. `features` has those of each key frame. */
bool pairs_choose(PairChooser *chooser, PoseGraph *graph, const Features *features,
                  const PairRequest *request, int threads, KeyPairs *pairs, Error *error);
void pair_chooser_free(PairChooser *chooser);
