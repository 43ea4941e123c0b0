#include "texture/shelves.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static int compare_boxes(const void *first, const void *second)
{
    const Box *a = first, *b = second;
    if (a->height != b->height)
        return b->height - a->height;
    return (a->number > b->number) - (a->number < b->number);
}

Box shelves_pack(Box *boxes, size_t count, int width_max)
{
    double area = 0;
    for (size_t i = 0; i < count; i++)
        area += (double)boxes[i].width * boxes[i].height;
    int width = (int)fmin(ceil(1.1 * sqrt(area)), width_max), left = 0, top = 0;
    qsort(boxes, count, sizeof *boxes, compare_boxes);
    Box all = {0};
    for (Box *box = boxes; box < boxes + count; left += box++->width) {
        if (left + box->width > width)
            left = 0, top = all.height;
        box->left = left;
        box->top = top;
        all.width = MAX(all.width, left + box->width);
        all.height = MAX(all.height, top + box->height);
    }
    return all;
}
