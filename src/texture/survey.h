/* A sample of the points that several photos show, and what each photo shows there. */
#pragma once

#include "texture/sheet.h"

/* Empty when zeroed. It owns its sites and its buffers, and borrows the sheet and the queue. */
typedef struct {
    Sheet *sheet;
    DeviceQueue *queue;
    Site *sites;
    cl_uint count;
    /* From survey_observe. It lasts until that is called again. */
    const Observation (*observations)[SITE_OBSERVATIONS];
    DeviceBuffer sites_there, observations_there;
} Survey;

/* Picks from all tiles' sites. Call survey_free whatever the result. */
bool survey_start(Survey *survey, Sheet *sheet, DeviceQueue *queue, const Site *all, size_t count,
                  Error *error);
/* Reads the sheet at one level, with the photos' current poses and gains. */
bool survey_observe(Survey *survey, int level, Error *error);
void survey_free(Survey *survey);

/* Returns how many nodes of a photo's grid lie beside this one. */
int grid_neighbours(int node, int neighbours[4]);

/* Both make the sheet's photos agree: the first by their gains, the second by poses and warps. */
bool exposure_estimate(Survey *survey, Error *error);
bool photos_align(Survey *survey, Error *error);
