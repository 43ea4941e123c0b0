/* Takes what moves, such as a person, out of a frame before it is fused. See cl/track/movers.cl. */
#pragma once

#include "track/align.h"

/*
 * Changes `readings` and the finest depths of `own`, their pyramid, which `fit` aligns with
 * `model`. `marks` is working memory. It only enqueues the work; failures stay in the queue.
 */
void movers_remove(const Readings *readings, const Pyramid *own, const Pyramid *model,
                   const Fit *fit, DeviceBuffer *marks);
