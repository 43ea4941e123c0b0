/* Decoded images. */
#pragma once

#include "base/memory.h"

enum { IMAGE_SIDE_MAX = 16384, IMAGE_PIXELS_MAX = 64000000 };
/* Room for the largest image as float64. */
#define IMAGE_FILE_SIZE_MAX (500 * MEBIBYTE)

typedef enum { SAMPLE_U8 = 1, SAMPLE_U16 = 2, SAMPLE_F32 = 4 } SampleType; /* bytes per sample */
typedef enum {
    IMAGE_PNG,
    IMAGE_JPEG,
    IMAGE_PNM,
    IMAGE_TIFF,
    IMAGE_NPY, /* or an NPZ */
    IMAGE_EXR,
    IMAGE_BMP,
    IMAGE_WEBP,
    IMAGE_PFM,
    IMAGE_CSV,
    IMAGE_BARE, /* a file of pixels alone, whose length tells their shape */
    IMAGE_RAW,
    IMAGE_VIDEO
} ImageFormat;

/* What the dropped alpha channel held. BINARY: fully opaque and fully clear pixels, no others. */
typedef enum { ALPHA_OPAQUE, ALPHA_BINARY, ALPHA_GRADED } Alpha;

/* Empty when zeroed. It owns its pixels and reuses their storage for the next file. */
typedef struct {
    const char *label; /* borrowed: its name in messages */
    ImageFormat format;
    int width, height;
    int channels; /* 1 or 3, interleaved */
    SampleType type;
    unsigned white;            /* the sample that means full brightness */
    bool has_no_white;         /* full brightness is undefined, as for signed or wide samples */
    bool is_negative;          /* 0 is shown as white, and `white` as black */
    bool had_negatives;        /* integers below 0, which are 0 now */
    bool holds_integers;       /* SAMPLE_F32 only because its integers need more than 16 bits */
    bool is_low_bit_depth;     /* 1, 2 or 4 bits per sample, unpacked to bytes but not scaled */
    bool has_lossy_color;      /* it was stored as JPEG or YUV */
    bool has_unlabelled_bands; /* the file does not say what its three channels are */
    bool repeats_depth;        /* its three channels are equal, and seem to be depth, not grey */
    bool is_keyed_inverse;     /* its key in an NPZ says disparity or inverse depth */
    bool may_be_stack;         /* its channels came first, so they may be frames instead */
    bool is_infrared;          /* named as infrared, so it shares the depth's camera; set by load */
    Alpha alpha;
    Bytes opacity;        /* a byte for each pixel, unless `alpha` is ALPHA_OPAQUE */
    int exif_orientation; /* from 1 to 8, and not applied; 0 if there is none */
    size_t encoded_size;  /* how far into the file the image reaches */
    uint32_t checksum;    /* of the bytes that it was decoded from; the source sets it */
    int palette_size;     /* if not 0, the one channel holds indices */
    uint8_t palette[256][3];
    const char *warning; /* static: something odd that did not stop the decoder, or NULL */
    Bytes pixels;        /* rows from the top, unpadded, in the host's byte order */
} Image;

static inline void image_free(Image *image)
{
    bytes_free(&image->pixels);
    bytes_free(&image->opacity);
}

/* Forgets the last image, but keeps its storage. */
static inline void image_start(Image *image, const char *label, ImageFormat format)
{
    *image = (Image){
        .label = label, .format = format, .opacity = image->opacity, .pixels = image->pixels};
}

static inline size_t image_pixel_count(const Image *image)
{
    return (size_t)image->width * (size_t)image->height;
}

/* True if the file held floats, which as depth are metres. */
static inline bool image_holds_floats(const Image *image)
{
    return image->type == SAMPLE_F32 && !image->holds_integers;
}

/* True for an array of floats that may be colour. Its white is 1 or 255. */
static inline bool image_has_float_white(const Image *image)
{
    return image->format == IMAGE_NPY && image->channels == 3 && image_holds_floats(image);
}

/* For SAMPLE_U8 and SAMPLE_U16 only. */
static inline unsigned image_sample(const Image *image, size_t index)
{
    const uint8_t *pixels = image->pixels.data;
    return image->type == SAMPLE_U8 ? pixels[index] : ((const uint16_t *)pixels)[index];
}

static inline void image_set_sample(Image *image, SampleType type, size_t index, unsigned value)
{
    if (type == SAMPLE_U8)
        image->pixels.data[index] = (uint8_t)value;
    else
        ((uint16_t *)image->pixels.data)[index] = (uint16_t)value;
}

/* What follows the program's name in the Software tag of a preview or a dumped stage. */
typedef struct {
    char words[64];
} ImageTag;

/* Encodes 8-bit RGB or RGBA as a PNG in memory. `words` must fit in an ImageTag. */
bool image_encode_png(const uint8_t *pixels, int width, int height, int channels, const char *words,
                      Bytes *file, Error *error);
/* False unless we wrote this PNG. A file truncated before its tag gets the tag " partial". */
bool image_read_tag(const char *path, ImageTag *tag);

static inline bool image_is_ours(const char *path)
{
    return image_read_tag(path, &(ImageTag){""});
}
