#include "pose/found_focal.h"

#include <stdio.h>
#include <string.h>

#include "text/number.h"

/* For sscanf: all up to the next digit. */
#define SKIP "%*[^0-9]"

/* A chosen bound on the three numbers, above any real camera's. */
enum { PIXELS_MAX = 1 << 20 };

FocalRemark found_focal_remark(FoundFocal focal)
{
    FocalRemark remark = {""};
    if (focal.pixels > 0)
        snprintf(remark.text, sizeof remark.text,
                 "; the focal length was found to be %.9g at %dx%d", focal.pixels, focal.width,
                 focal.height);
    return remark;
}

bool found_focal_read(const char *line, const char *label, FoundFocal *focal, Error *error)
{
    const char *start = strcasestr(line, "focal");
    if (!start)
        return true;
    char words[3][16], more;
    double pixels;
    long width, height;
    if (sscanf(start, SKIP "%15[0-9.]" SKIP "%15[0-9]" SKIP "%15[0-9]" SKIP "%c", words[0],
               words[1], words[2], &more) != 3 ||
        !number_parse(words[0], &pixels) || pixels < 1 || pixels >= PIXELS_MAX ||
        !number_parse_integer(words[1], 1, PIXELS_MAX, &width) ||
        !number_parse_integer(words[2], 1, PIXELS_MAX, &height))
        return fail(error,
                    "%s: the focal length in its first line cannot be read; write it as in "
                    "'focal length 525.3 at 640x480', or remove it and give --focal",
                    label);
    *focal = (FoundFocal){.pixels = pixels, .width = (int)width, .height = (int)height};
    return true;
}
