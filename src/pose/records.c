#include "pose/records.h"

#include <string.h>

#include "text/words.h"

/* True for two or more keys that differ only in their digits. */
static bool is_keyed_by_frame(Node root)
{
    const char *first = node_next_member(root, NULL).key, *digits = "0123456789";
    FOR_EACH_MEMBER (member, root) {
        size_t stem = strcspn(member.key, digits);
        if (!member.key[stem] || strncmp(member.key, first, stem) != 0 ||
            stem != strcspn(first, digits))
            return false;
    }
    return json_object_size(root.value) > 1;
}

static bool append(json_t *lists, const char *key, json_t *value)
{
    return (json_object_get(lists, key) ||
            json_object_set_new_nocheck(lists, key, json_array()) == 0) &&
           json_array_append(json_object_get(lists, key), value) == 0;
}

/* A record that is no object is the pose itself, and goes under `key`. */
static bool add_record(json_t *lists, Node record, const char *key)
{
    if (!json_is_object(record.value))
        return append(lists, key, record.value);
    FOR_EACH_MEMBER (member, record)
        if (!append(lists, member.key, member.value))
            return false;
    return true;
}

json_t *records_to_lists(Node root)
{
    if (!json_is_array(root.value) && !is_keyed_by_frame(root))
        return json_incref(root.value);
    json_t *lists = json_object();
    bool ok = lists != NULL;
    for (size_t i = 0; ok && i < json_array_size(root.value); i++)
        ok = add_record(lists, node_element(root, i), "poses");
    FOR_EACH_MEMBER (member, root) {
        json_t *name = json_string_nocheck(member.key);
        /* The keys that NumPy gives to unnamed arrays number no frames. */
        ok = ok && add_record(lists, member, node_next_member(root, NULL).key) &&
             (starts_with(member.key, "arr_") || append(lists, "frame names", name));
        json_decref(name);
    }
    if (!ok)
        json_decref(lists);
    return ok ? lists : NULL;
}
