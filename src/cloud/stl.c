/* STL, binary or text: triangles that each have their own corners and a normal, and no colour. */
#include <stdio.h>

#include "base/vector.h"
#include "cloud/format.h"
#include "text/words.h"

/* A binary title must not start with "solid", which marks text. */
#define TITLE "rgbd2ply"
#define SOLID "solid " TITLE
#define FACETS " facets "

enum { TITLE_SIZE = 80, FACET_SIZE = 50, FACET_LINES = 7 };
_Static_assert(sizeof TITLE + PROVENANCE_WORDS_MAX <= TITLE_SIZE, "the title holds the provenance");

static Header make_header(const CloudStyle *style, const Cloud *cloud, const Provenance *provenance,
                          bool padded)
{
    Header header = {0};
    ProvenanceText words = provenance_words(provenance);
    if (style->ascii) {
        header_add(&header, SOLID "%s%*s" FACETS "%zu\n", words.text,
                   padded ? header_padding(provenance, cloud->face_count, 0) : 0, "",
                   cloud->face_count);
    } else {
        /* A title has no room for both the hashes and an origin. */
        ProvenanceText origin = provenance_origin(provenance);
        int room = TITLE_SIZE - (int)strlen(TITLE);
        if (*origin.text)
            stpcpy(stpcpy(words.text, origin.text), provenance_gaps(provenance).text);
        header_add(&header, TITLE "%-*.*s", room, room, words.text);
        header_add_word(&header, (uint32_t)cloud->face_count);
    }
    return header;
}

static size_t facet_as_text(float facet[4][3], char *row)
{
    static const char *const before[] = {"facet normal", "outer loop\nvertex", "vertex", "vertex"};
    int size = 0;
    for (int i = 0; i < 4; i++)
        size += sprintf(row + size, "%s %.8e %.8e %.8e\n", before[i], facet[i][0], facet[i][1],
                        facet[i][2]);
    size += sprintf(row + size, "endloop\nendfacet\n");
    return (size_t)size;
}

static size_t face_rows(const Cloud *part, uint32_t first_vertex, const CloudStyle *style,
                        char *rows)
{
    (void)first_vertex;
    char *row = rows;
    float scale = units_per_metre(style->units);
    for (const Face *face = part->faces; face < part->faces + part->face_count; face++) {
        float facet[4][3]; /* the normal, then the corners */
        for (int k = 0; k < 3; k++)
            memcpy(facet[1 + k], cloud_position(part, face->corners[k]), sizeof *facet);
        double normal[3];
        triangle_normal(facet[1], facet[2], facet[3], normal);
        vector_normalize(normal);
        for (int axis = 0; axis < 3; axis++) {
            facet[0][axis] = (float)normal[axis];
            for (int k = 1; k < 4; k++)
                facet[k][axis] *= scale;
        }
        if (style->ascii) {
            row += facet_as_text(facet, row);
        } else {
            memset(row, 0, FACET_SIZE);
            memcpy(row, facet, sizeof facet);
            row += FACET_SIZE;
        }
    }
    return (size_t)(row - rows);
}

static const char *excess_in(const Cloud *cloud)
{
    return cloud->face_count > UINT32_MAX ? "an STL holds at most 2^32 triangles" : NULL;
}

/* STL has no magic. Another program's file is known by its first facet, or by its exact size. */
static bool is_foreign(const char *start, size_t size, CloudFile *file)
{
    if (starts_with(start, "solid") && strstr(start, "facet normal"))
        return true;
    file->is_doubtful = size >= TITLE_SIZE + sizeof(uint32_t) + FACET_SIZE;
    if (file->is_doubtful)
        file->min_size =
            TITLE_SIZE + sizeof(uint32_t) + (double)header_word(start + TITLE_SIZE) * FACET_SIZE;
    return file->is_doubtful;
}

static bool parse_header(const char *start, size_t size, CloudFile *file)
{
    file->style.ascii = header_has_magic(start, size, SOLID PROVENANCE_START);
    if (!file->style.ascii && !header_has_magic(start, size, TITLE PROVENANCE_START))
        return is_foreign(start, size, file);
    file->is_ours = file->style.mesh = true;
    file->provenance = provenance_parse(start);
    if (file->style.ascii && header_next_line(start)) {
        file->header_size = (size_t)(header_next_line(start) - start);
        file->min_size = (double)header_last_number(start) * FACET_LINES + 1;
    } else if (!file->style.ascii && size >= TITLE_SIZE + sizeof(uint32_t)) {
        file->header_size = TITLE_SIZE + sizeof(uint32_t);
        file->min_size =
            (double)file->header_size + (double)header_word(start + TITLE_SIZE) * FACET_SIZE;
    }
    return true;
}

const CloudFormat stl_format = {.name = "stl",
                                .color_type = TYPE_RGB8, /* for a viewer and the preview */
                                .is_for_meshes = true,
                                .units = UNITS_MM,
                                .has_faces_only = true,
                                .header = make_header,
                                .face_rows = face_rows,
                                .text_footer = "end" SOLID "\n",
                                .excess_in = excess_in,
                                .parse_header = parse_header};
