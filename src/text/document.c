#include "text/document.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "text/number.h"
#include "text/words.h"
#include "text/xml_tree.h"
#include "text/yaml_tree.h"

bool document_is_json(const Text *text)
{
    const char *start = text->rest + strspn(text->rest, " \t\n");
    return start[*start == '[' ? strspn(start, "[ \t\n") : 0] == '{';
}

bool document_is_python(const Text *text)
{
    return document_is_json(text) && strstr(text->rest, "':") && strchr(text->rest, '(') &&
           !strchr(text->rest, '"');
}

bool document_is_xml(const Text *text)
{
    return text->rest[strspn(text->rest, " \t\n")] == '<';
}

bool document_is_yaml(const Text *text)
{
    /* One "key:" may be the title of a matrix; two make a mapping. */
    int keys = 0;
    for (const char *line = text->rest; *line && keys < 2; line += *line == '\n') {
        line += strspn(line, " \t");
        if (strncasecmp(line, "%YAML", 5) == 0)
            return true;
        keys += isalpha((unsigned char)*line) && line[strcspn(line, ":,; \n")] == ':';
        line += strcspn(line, "\n");
    }
    return keys == 2;
}

static bool is_shallow(json_t *value, int depth)
{
    if (depth > DOCUMENT_DEPTH_MAX)
        return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_shallow(json_array_get(value, i), depth + 1))
            return false;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!is_shallow(json_object_iter_value(at), depth + 1))
            return false;
    return true;
}

static bool parse_json(const Text *text, json_t **tree, Error *error)
{
    json_error_t problem;
    *tree = json_loads(text->rest, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);
    return *tree || fail(error, "%s: line %d: %s; expected valid JSON", text->label, problem.line,
                         problem.text);
}

bool document_parse(Text *text, Node *root, Error *error)
{
    *root = (Node){.label = text->label, .key = "the top level"};
    text_blank_comments(text);
    json_t *tree = NULL;
    /* A dictionary that Python printed has single quotes, which makes it YAML. */
    bool is_json = document_is_json(text) && text->rest[strcspn(text->rest, "'\"")] != '\'';
    bool ok;
    if (is_json)
        ok = parse_json(text, &tree, error);
    else if (document_is_xml(text))
        ok = xml_tree_parse(text, DOCUMENT_DEPTH_MAX, &tree, error);
    else
        ok = yaml_tree_parse(text, DOCUMENT_DEPTH_MAX, &tree, error);
    if (!ok)
        return false;
    if (!is_shallow(tree, 0)) {
        json_decref(tree);
        return fail(error, "%s: nested deeper than the limit of %d; check the file", text->label,
                    DOCUMENT_DEPTH_MAX);
    }
    root->value = tree;
    return true;
}

bool document_load(const char *path, size_t limit, Node *root, Error *error)
{
    Text text;
    *root = (Node){0};
    bool ok = text_load(&text, path, limit, error) && document_parse(&text, root, error);
    text_free(&text);
    return ok;
}

Node node_next_member(Node parent, const char *key)
{
    void *at = key ? json_object_iter_next(parent.value, json_object_key_to_iter(key))
                   : json_object_iter(parent.value);
    return (Node){parent.label, json_object_iter_key(at), json_object_iter_value(at)};
}

Node node_member(Node parent, const char *keys)
{
    const char *rest = keys;
    for (Word wanted; words_next(&rest, &wanted);)
        FOR_EACH_MEMBER (member, parent)
            if (word_equals(wanted, member.key))
                return member;
    return (Node){parent.label, keys, NULL};
}

Node node_find(Node parent, const char *keys)
{
    Node found = node_member(parent, keys);
    FOR_EACH_MEMBER (member, parent)
        found = found.value ? found : node_find(member, keys);
    return found;
}

Node node_element(Node parent, size_t index)
{
    return (Node){parent.label, parent.key, json_array_get(parent.value, index)};
}

const char *node_string(Node node)
{
    return json_is_string(node.value) ? json_string_value(node.value) : "";
}

/* The line's number follows a NUL in the string, so only fail_word sees it. */
json_t *document_word(const char *text, int line)
{
    char marked[256];
    int length = snprintf(marked, sizeof marked, "%.200s%cline %d: ", text, '\0', line);
    return json_stringn_nocheck(marked, (size_t)length);
}

static bool fail_word(Node node, Error *error)
{
    const char *word = node_string(node), *end = strchr(word, '\0');
    bool has_line = strlen(word) < json_string_length(node.value);
    return fail(error, "%s: %skey '%s': '%.40s' is not a number; expected one like -0.25",
                node.label, end + has_line, node.key, word);
}

bool node_number(Node node, double *value, Error *error)
{
    if (!node.value)
        return fail_at_key(error, node, " is missing; expected a number");
    *value = json_number_value(node.value);
    if (json_is_number(node.value) || number_parse(node_string(node), value) ||
        (strchr(node_string(node), '\n') && node_peek_numbers(node, value, 1)))
        return true;
    if (json_is_string(node.value))
        return fail_word(node, error);
    for (size_t i = 0; i < json_array_size(node.value); i++)
        if (!node_number(node_element(node, i), value, error))
            return false;
    return fail_at_key(error, node, " holds no number%s; expected one like -0.25",
                       json_is_array(node.value) ? ", but a list" : "");
}

bool node_optional_number(Node node, double *value, Error *error)
{
    return !node.value || node_number(node, value, error);
}

/* Appends the numbers of a scalar or of nested lists. */
static bool gather(Node node, double *values, size_t capacity, size_t *count, Error *error)
{
    if (!json_is_array(node.value)) {
        if (*count == capacity)
            return fail_at_key(error, node, ": too many numbers; expected at most %zu", capacity);
        return node_number(node, &values[(*count)++], error);
    }
    for (size_t i = 0; i < json_array_size(node.value); i++)
        if (!gather(node_element(node, i), values, capacity, count, error))
            return false;
    return true;
}

/* Appends the numbers of a list that was saved as one string: "[1, 2]" or "1 2". */
static bool gather_text(Node node, double *values, size_t capacity, size_t *count, Error *error)
{
    static const char separators[] = " \t\n,;[]()x";
    bool ok = true;
    for (const char *at = node_string(node); ok && at[strspn(at, separators)];) {
        at += strspn(at, separators);
        size_t length = strcspn(at, separators);
        Node part = {node.label, node.key, json_stringn_nocheck(at, length)};
        ok = part.value ? gather(part, values, capacity, count, error) : fail_memory(error);
        json_decref(part.value);
        at += length;
    }
    return ok;
}

bool node_numbers(Node node, double *values, size_t capacity, size_t *count, Error *error)
{
    if (json_is_object(node.value))
        node.value = node_member(node, "data").value;
    *count = 0;
    if (json_is_string(node.value))
        return gather_text(node, values, capacity, count, error);
    if (!json_is_array(node.value))
        return fail_at_key(error, node, " is missing or no list; expected a list of numbers");
    return gather(node, values, capacity, count, error);
}

size_t node_peek_numbers(Node node, double *values, size_t capacity)
{
    Error ignored;
    size_t count;
    if (json_is_number(node.value))
        return node_number(node, values, &ignored);
    return node_numbers(node, values, capacity, &count, &ignored) ? count : 0;
}

bool node_matrix(Node node, double *values, size_t count, Error *error)
{
    size_t found;
    if (!node_numbers(node, values, count, &found, error))
        return false;
    return found == count || fail_at_key(error, node, ": %zu numbers; expected %zu", found, count);
}
