#include "camera/key_index.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "text/words.h"

static bool add_members(KeyIndex *index, size_t parent, Error *error);

static bool holds_objects(json_t *value)
{
    bool holds = json_is_object(value);
    for (size_t i = 0; !holds && i < json_array_size(value); i++)
        holds = holds_objects(json_array_get(value, i));
    return holds;
}

/* `name` is the node's key, or the name that add_item or add_members made for it. */
static bool add_key(KeyIndex *index, size_t parent, Node node, const char *name, Error *error)
{
    bool is_full = index->count >= INDEX_KEYS_MAX;
    index->is_truncated |= is_full;
    const Owner *owner = &index->keys[parent].owner;
    index->tried_when_full += is_full && !owner->count;
    if (is_full && (owner->count || index->tried_when_full > INDEX_KEYS_MAX))
        return true;
    Meaning meaning = key_meaning((Node){node.label, name, node.value});
    Key key = {.node = node, .meaning = meaning, .owner = *owner, .parent = parent};
    if (!key.meaning.field && !holds_objects(node.value))
        return true;
    if (!key.meaning.field)
        snprintf(key.meaning.whose, sizeof key.meaning.whose, "%s", name);
    owner_add_words(&key.owner, key.meaning.whose);
    if (is_full && key.owner.count)
        return true;
    return ARRAY_APPEND(index->keys, index->count, error, key) &&
           (key.meaning.field || add_members(index, index->count - 1, error));
}

/* Names a list's item by its "name" member, by KEY in [KEY, {...}], or else by its position. */
static bool add_item(KeyIndex *index, size_t parent, size_t place, Error *error)
{
    Node item = node_element(index->keys[parent].node, place);
    char name[CAMERA_NAME_SIZE];
    snprintf(name, sizeof name, "%s", node_string(node_member(item, "name|camera_name|stream")));
    if (json_array_size(item.value) == 2 && json_is_number(node_element(item, 0).value)) {
        snprintf(name, sizeof name, "%g", json_number_value(node_element(item, 0).value));
        item = node_element(item, 1);
    }
    if (!*name)
        snprintf(name, sizeof name, "%zu", place);
    Node value = node_member(item, "value"); /* <param name="fx" value="525"/> */
    value.key = node_string(node_member(item, "name"));
    if (value.value && *value.key)
        return add_key(index, parent, value, name, error);
    return !holds_objects(item.value) || add_key(index, parent, item, name, error);
}

static bool add_members(KeyIndex *index, size_t parent, Error *error)
{
    Node above = index->keys[parent].node;
    for (size_t i = 0; i < json_array_size(above.value); i++)
        if (!add_item(index, parent, i, error))
            return false;
    FOR_EACH_MEMBER (node, above) {
        /* Join a lone axis to its parent: "focal_length": {"x": ...} is focal_length.x. */
        char joined[2 * CAMERA_NAME_SIZE];
        bool is_axis = words_match(node.key, "x|y|horizontal|vertical|diagonal");
        if (is_axis)
            snprintf(joined, sizeof joined, "%.100s.%.10s", above.key, node.key);
        if (!add_key(index, parent, node, is_axis ? joined : node.key, error))
            return false;
    }
    return true;
}

bool key_is_beside(const Key *key, const Key *camera)
{
    return key->parent == camera->parent && owner_equals(&key->owner, &camera->owner);
}

static bool find_anchors(KeyIndex *index, Field first, Field last, Error *error)
{
    FOR_EACH_KEY (key, index) {
        if (key->meaning.field < first || key->meaning.field > last || key->is_beside_anchor)
            continue;
        if (index->camera_count >= INDEX_CAMERAS_MAX && key->owner.count) {
            index->is_truncated = true;
            continue;
        }
        if (!ARRAY_APPEND(index->cameras, index->camera_count, error, key))
            return false;
        /* Keys are in depth-first order, so a parent's descendants follow it without a gap. */
        for (Key *other = &index->keys[key->parent + 1];
             other < index->keys + index->count && other->parent >= key->parent; other++)
            other->is_beside_anchor |= key_is_beside(other, key);
    }
    return true;
}

bool key_index_build(KeyIndex *index, Node root, Error *error)
{
    *index = (KeyIndex){0};
    bool ok = ARRAY_APPEND(index->keys, index->count, error, (Key){.node = root}) &&
              add_members(index, 0, error) && find_anchors(index, FIELD_MATRIX, FIELD_FY, error);
    /* A single focal length is in millimetres beside fx, and also if it has no principal point. */
    bool has_centre = false;
    FOR_EACH_KEY (key, index)
        has_centre |= key->meaning.field == FIELD_CX || key->meaning.field == FIELD_CENTRE;
    if (ok && index->camera_count == 0 && has_centre)
        ok = find_anchors(index, FIELD_FOCAL, FIELD_FOCAL, error);
    if (ok && index->camera_count == 0)
        ok = find_anchors(index, FIELD_VIEW, FIELD_VIEW_LAST, error);
    if (ok && index->camera_count == 0)
        ok = find_anchors(index, FIELD_FOCAL, FIELD_FOCAL_MM, error);
    index->has_one_camera = index->camera_count == 1;
    return ok;
}

void key_index_free(KeyIndex *index)
{
    free(index->keys);
    free(index->cameras);
}

static bool is_within(const KeyIndex *index, const Key *key, size_t above)
{
    size_t at = key->parent;
    while (at > above)
        at = index->keys[at].parent;
    return at == above;
}

bool key_may_concern(const KeyIndex *index, const Key *key, const Key *camera)
{
    for (size_t above = key->parent; !is_within(index, camera, above);
         above = index->keys[above].parent)
        for (size_t i = above + 1; i < index->count && index->keys[i].parent >= above; i++)
            if (index->keys[i].is_beside_anchor)
                return false;
    return true;
}

/* How closely the key is tied to the camera; 0 if not at all. */
static int closeness(const KeyIndex *index, const Key *key, const Key *camera)
{
    Field field = key->meaning.field;
    if (key_is_beside(key, camera))
        return OWNER_WORDS_MAX + 2;
    Owner owner = camera->owner;
    if (field == FIELD_SCALE)
        owner_add_words(&owner, "depth");
    /* Several cameras may share a size, a lens model or a unit, but not intrinsics or terms. */
    bool may_be_shared = field >= FIELD_MODEL || index->has_one_camera;
    bool is_free = field == FIELD_SCALE || !key->is_beside_anchor;
    return is_free && (may_be_shared ? owner_includes : owner_equals)(&owner, &key->owner)
               ? 1 + key->owner.count
               : 0;
}

const Key *key_find(const KeyIndex *index, const Key *camera, Field field)
{
    const Key *best = NULL;
    int best_closeness = 0;
    FOR_EACH_KEY (key, index) {
        int close = key->meaning.field == field ? closeness(index, key, camera) : 0;
        if (close > best_closeness ||
            (best && close == best_closeness && key->meaning.rank < best->meaning.rank)) {
            best = key;
            best_closeness = close;
        }
    }
    return best;
}

const Key *key_find_only(const KeyIndex *index, Field field, bool may_be_vague)
{
    const Key *found = NULL;
    FOR_EACH_KEY (key, index) {
        if (key->meaning.field != field || (key->meaning.is_vague && !may_be_vague))
            continue;
        if (found)
            return NULL;
        found = key;
    }
    return found;
}

Node key_use(KeyIndex *index, const Key *key)
{
    for (const Key *above = key; above != index->keys; above = &index->keys[above->parent])
        keys_use(&index->used, above->node);
    return key->node;
}

void key_camera_name(const KeyIndex *index, const Key *camera, char name[CAMERA_NAME_SIZE])
{
    /* Build the name backwards, so that a long one keeps its most specific end. */
    char text[CAMERA_NAME_SIZE] = "", *start = text + sizeof text - 1;
    for (const Key *key = camera; key != index->keys; key = &index->keys[key->parent]) {
        const char *part = key->meaning.whose;
        if (*part && *start && start > text)
            *--start = '.';
        for (size_t i = strlen(part); i-- > 0 && start > text;)
            *--start = isalnum((unsigned char)part[i]) ? part[i] : '_';
    }
    snprintf(name, CAMERA_NAME_SIZE, "%s", *start ? start : "camera");
}
