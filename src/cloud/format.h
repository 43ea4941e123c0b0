/* What a cloud format provides, and the helpers for all formats. formats.h lists them. */
#pragma once

#include "base/error.h"
#include "cloud/cloud.h"
#include "cloud/provenance.h"

typedef struct CloudFormat CloudFormat;

/* How a cloud is to be written. */
typedef struct {
    const CloudFormat *format;
    bool ascii, normals, labels, mesh, organized;
    bool is_fused;    /* --fuse: write a mesh if the format holds faces, and else its vertices */
    bool is_textured; /* a mesh that has a texture gets that in place of its vertices' colours */
    Units units;
} CloudStyle;

/* ROW_MAX bounds the bytes of one point as text, and of one face. */
enum { HEADER_MAX = 2048, ROW_MAX = 288 };

typedef struct {
    char text[HEADER_MAX];
    size_t size;
} Header;

/* What the header of an existing file says, whoever wrote it. */
typedef struct {
    CloudStyle style;
    Cloud cloud; /* a PLY's or a PCD's counts; ply_read_body fills in the rest */
    bool has_color, is_ours;
    bool hides_style; /* an empty GLB, which tells neither its columns nor whether it is a mesh */
    Provenance provenance;
    size_t header_size; /* 0 if the header itself is cut short */
    double min_size;    /* of the whole file: its bytes, or for text the lines after the header */
    bool is_doubtful;   /* other data may have this header too; cloud_inspect looks further */
} CloudFile;

/* A file is its header, then all points, then any wedges, then all faces. */
struct CloudFormat {
    const char *name;   /* for --format */
    const char *suffix; /* NULL if it is the name; use format_suffix */
    AttributeType color_type, label_type;
    bool is_for_meshes;       /* a recording is fused into it, and it holds no grid */
    Units units;              /* what its readers assume, if that is not metres */
    bool is_also_image;       /* a file of this format may be a frame's input */
    bool provenance_in_xattr; /* its header has no place for it */
    bool is_always_text, has_faces_only;
    bool holds_texture;
    /* How many kinds of SideFile its texture needs. With none the image follows the faces, and
     * each wedge is a vertex. */
    SideFile side_files;
    bool has_y_up;     /* the writer rotates the points so that y is up */
    bool lists_bounds; /* its header needs the cloud's `bounds` */
    /*
     * Describes `cloud` without reading its records. A `padded` header has the same size whatever
     * the counts and the provenance's words, so it can be written first and filled in last. Its
     * size is 0 if memory ran out.
     */
    Header (*header)(const CloudStyle *style, const Cloud *cloud, const Provenance *provenance,
                     bool padded);
    /* These fill `row` and return its length. Without the second, binary points are the records. */
    size_t (*point_as_text)(const Point *point, const RecordLayout *layout, char *row);
    size_t (*point_as_bytes)(const Point *point, const RecordLayout *layout, char *row);
    /* The same for a wedge, which follow the points. NULL if faces hold their own places. */
    size_t (*wedge_row)(const float uv[2], char *row);
    /* The same for a part's faces, whose corners count from `first_vertex`. NULL if it has none. */
    size_t (*face_rows)(const Cloud *part, uint32_t first_vertex, const CloudStyle *style,
                        char *rows);
    Header (*material)(const char *path); /* the text of a SIDE_MATERIAL */
    const char *text_footer;              /* may be NULL */
    /* Names the format's limit that the counts or bounds exceed, or is NULL. It may be NULL too. */
    const char *(*excess_in)(const Cloud *cloud);
    /* False unless the bytes, which a NUL follows, start a file of this format. */
    bool (*parse_header)(const char *start, size_t size, CloudFile *file);
};

static inline const char *format_suffix(const CloudFormat *format)
{
    return format->suffix ? format->suffix : format->name;
}

static inline SideFile style_side_files(const CloudStyle *style)
{
    return style->is_textured ? style->format->side_files : 0;
}

/* True for the 8-D points, whose columns are always the same: with colour, and nothing else. */
static inline bool format_is_8d(const CloudFormat *format)
{
    return format && format->color_type == TYPE_FLOAT4;
}

/* The records of a file in this style. */
RecordLayout style_layout(const CloudStyle *style, bool has_color);
/* The values in such a record: 3 each for position, normal and colour, and 1 for a label. */
size_t style_columns(const CloudStyle *style, bool has_color);

/* For writing: */
void header_add(Header *header, const char *format, ...) PRINTF_LIKE(2, 3);
void header_add_word(Header *header, uint32_t word); /* as four bytes */
/* The spaces that bring the provenance's words and two counts up to their greatest length. */
int header_padding(const Provenance *provenance, size_t first_count, size_t second_count);
/* The attributes' numbers with spaces between them. A packed colour is one integer. */
size_t point_as_numbers(const Point *point, const RecordLayout *layout, char *row);

/* For parsing. A file that ends inside the magic matches too, as one that was cut short. */
bool header_has_magic(const char *start, size_t size, const char *magic);
/* NULL if `line` has no ending. */
const char *header_next_line(const char *line);
size_t header_last_number(const char *line);
uint32_t header_word(const char *bytes);
