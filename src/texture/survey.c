#include "texture/survey.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/random.h"

/* A photo shares each of its sites with several others, so it gets a few thousand in all. */
enum { SITES_PER_PHOTO = 700, SITES_MIN = 40000, SITES_MAX = 80000 };

static bool is_shared(const Site *site)
{
    return site->face <= OWNER_FACE_MASK && site->scores[1] > 0;
}

bool survey_start(Survey *survey, Sheet *sheet, DeviceQueue *queue, const Site *all, size_t count,
                  Error *error)
{
    size_t wanted = (size_t)MIN(MAX(SITES_PER_PHOTO * sheet->count, SITES_MIN), SITES_MAX),
           left = 0;
    *survey = (Survey){.sheet = sheet, .queue = queue, .sites = calloc(wanted, sizeof(Site))};
    if (!survey->sites)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        left += is_shared(&all[i]);
    uint64_t random = 0;
    for (size_t i = 0; left > 0; i++)
        if (is_shared(&all[i]) && random_below(&random, left--) < wanted - survey->count)
            survey->sites[survey->count++] = all[i];
    buffer_upload(queue, &survey->sites_there, survey->sites, wanted * sizeof(Site));
    return true;
}

bool survey_observe(Survey *survey, int level, Error *error)
{
    Sheet *sheet = survey->sheet;
    DeviceQueue *queue = survey->queue;
    size_t count = (size_t)survey->count * SITE_OBSERVATIONS, size = count * sizeof(Observation);
    cl_int2 sides = {{sheet->size.s[0] >> level, sheet->size.s[1] >> level}};
    cl_float scale = 1.0F / (float)(1 << level);
    sheet_upload_photos(sheet, queue);
    queue_launch(queue, &sheet->program, "observeSites", grid_per_pixel(count, 1),
                 ARGS(BUFFER(&survey->sites_there), ARG(survey->count), BUFFER(&sheet->params),
                      BUFFER(&sheet->grids_there), BUFFER(&sheet->levels[level]), ARG(sides),
                      ARG(scale),
                      BUFFER(buffer_reserve(queue, &survey->observations_there, size))));
    survey->observations = buffer_download(queue, &survey->observations_there, size);
    return queue_finish(queue, error);
}

int grid_neighbours(int node, int neighbours[4])
{
    int column = node % GRID_COLUMNS, count = 0;
    const int all[] = {column > 0 ? node - 1 : -1, column + 1 < GRID_COLUMNS ? node + 1 : -1,
                       node - GRID_COLUMNS, node + GRID_COLUMNS};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i] >= 0 && all[i] < GRID_NODES)
            neighbours[count++] = all[i];
    return count;
}

void survey_free(Survey *survey)
{
    FREE_BUFFERS(&survey->sites_there, &survey->observations_there);
    free(survey->sites);
}
