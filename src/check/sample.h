/* Chooses and loads the frames on which a recording's poses are checked. */
#pragma once

#include "check/views.h"
#include "frame/load.h"
#include "source/source.h"

/* What to sample, and how to load it. It borrows all of it. */
typedef struct {
    Source *source;
    const LoadChoices *load;
    const Processing *processing;
    int threads;
} Sampler;

/* Replaces the views by some of the frames from `first` to before `end`, and pairs them. */
bool sample_range(const Sampler *sampler, size_t first, size_t end, Views *views, Error *error);
/* Adds a view of the first frame from `index` on that has a pose, if there is room. */
bool sample_one(const Sampler *sampler, size_t index, Views *views, Error *error);

/* Views of frames that can be read only once, spread evenly over all so far. */
typedef struct {
    Views *views; /* borrowed */
    pthread_mutex_t lock;
    int halvings; /* it holds every frame whose number is a multiple of 2 to this power */
} StreamSample;

/* For each loaded frame that has a pose, on any thread and in any order. */
void sample_offer(StreamSample *sample, const Frame *frame, const Processing *processing);
