/*
 * Ear clipping (Meisters, "Polygons Have Ears", 1975), as seen along the polygon's mean normal. A
 * convex polygon becomes a fan around its first corner.
 */
#include "cloud/polygon.h"

#include "base/vector.h"

typedef struct {
    double points[POLYGON_CORNERS_MAX][3], normal[3]; /* from the first corner */
    uint32_t next[POLYGON_CORNERS_MAX];               /* among the corners that are left */
} Polygon;

/* Positive if the way from a over b to c bends as the polygon winds. */
static double bend(const Polygon *polygon, uint32_t a, uint32_t b, uint32_t c)
{
    double first[3], second[3], product[3];
    for (int k = 0; k < 3; k++) {
        first[k] = polygon->points[b][k] - polygon->points[a][k];
        second[k] = polygon->points[c][k] - polygon->points[a][k];
    }
    vector_cross(first, second, product);
    return vector_dot(product, polygon->normal);
}

/* A corner that coincides with one of the ear's, as at the cut to a hole, is no obstacle. */
static bool starts_ear(const Polygon *polygon, uint32_t a)
{
    uint32_t b = polygon->next[a], c = polygon->next[b];
    for (uint32_t i = polygon->next[c]; i != a; i = polygon->next[i])
        if (bend(polygon, a, b, i) > 0 && bend(polygon, b, c, i) > 0 && bend(polygon, c, a, i) >= 0)
            return false;
    return bend(polygon, a, b, c) > 0;
}

void polygon_triangulate(const Cloud *cloud, const uint32_t *corners, size_t count, Face *triangles)
{
    Polygon polygon;
    memset(polygon.normal, 0, sizeof polygon.normal);
    for (uint32_t i = 0; i < count; i++) {
        double product[3];
        polygon.next[i] = i + 1 < count ? i + 1 : 0;
        for (size_t k = 0; k < 3; k++)
            polygon.points[i][k] = (double)float_at(cloud_position(cloud, corners[i]), k) -
                                   float_at(cloud_position(cloud, *corners), k);
        vector_cross(polygon.points[i ? i - 1 : 0], polygon.points[i], product);
        for (int k = 0; k < 3; k++)
            polygon.normal[k] += product[k];
    }
    uint32_t a = 0;
    bool has_ears = true; /* one that crosses itself or has no area may lack them */
    for (size_t left = count; left >= 3; left--) {
        for (size_t tries = 1; has_ears && left > 3 && !starts_ear(&polygon, a); tries++) {
            a = polygon.next[a];
            has_ears = tries < left;
        }
        uint32_t b = polygon.next[a];
        polygon.next[a] = polygon.next[b];
        *triangles++ = (Face){{a, b, polygon.next[a]}};
    }
}
