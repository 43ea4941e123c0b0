#include "pose/found_focal.h"

#include <stdio.h>
#include <string.h>

#include "text/number.h"

#define LEAD "; the focal length was found to be "

/* A chosen bound on the three numbers, above any real camera's. */
enum { PIXELS_MAX = 1 << 20 };

FocalRemark found_focal_remark(FoundFocal focal)
{
    FocalRemark remark = {""};
    if (focal.pixels > 0)
        snprintf(remark.text, sizeof remark.text, LEAD "%.9g at %dx%d", focal.pixels, focal.width,
                 focal.height);
    return remark;
}

FoundFocal found_focal_read(const char *line)
{
    const char *start = strstr(line, LEAD);
    char words[3][16];
    double pixels;
    long width, height;
    bool is_sound =
        start &&
        sscanf(start, LEAD "%15s at %15[0-9]x%15[0-9]", words[0], words[1], words[2]) == 3 &&
        number_parse(words[0], &pixels) && pixels >= 1 && pixels < PIXELS_MAX &&
        number_parse_integer(words[1], 1, PIXELS_MAX, &width) &&
        number_parse_integer(words[2], 1, PIXELS_MAX, &height);
    return is_sound ? (FoundFocal){.pixels = pixels, .width = (int)width, .height = (int)height}
                    : (FoundFocal){0};
}
