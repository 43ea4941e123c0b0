/* JSON, YAML and XML, all as Jansson trees, so that one reader serves a layout in any syntax. */
#pragma once

#include <jansson.h>

#include "text/table.h"

enum { DOCUMENT_DEPTH_MAX = 32 };

/* A value in a document, with the file and key to name in error messages. */
typedef struct {
    const char *label;
    const char *key;
    json_t *value; /* borrowed; NULL where the key is absent */
} Node;

/* As `fail`, with "FILE: key 'KEY'" in front. The format must be a literal. */
#define fail_at_key(error, node, format, ...)                                                      \
    fail(error, "%s: key '%s'" format, (node).label, (node).key, ##__VA_ARGS__)

/* These guess the syntax without parsing or consuming the text. */
bool document_is_json(const Text *text);
/* True for a dictionary that Python printed, with tuples or calls that YAML cannot read. */
bool document_is_python(const Text *text);
bool document_is_xml(const Text *text);
bool document_is_yaml(const Text *text);

/* The caller releases root->value with json_decref. YAML and XML give numbers as strings. */
bool document_parse(Text *text, Node *root, Error *error);
/* The same for a file of at most `limit` bytes. The nodes borrow `path`. */
bool document_load(const char *path, size_t limit, Node *root, Error *error);

/* Looks up alternative keys, such as "cx|ppx", in any letter case. The first match wins. */
Node node_member(Node parent, const char *keys);
/* The same at any depth of nested objects, where the outermost match wins. */
Node node_find(Node parent, const char *keys);
Node node_element(Node parent, size_t index);
/* The member after the one whose Node has this key, or the first for NULL. */
Node node_next_member(Node parent, const char *key);
/* Visits an object's members in the file's order. Any other value has none. */
#define FOR_EACH_MEMBER(member, parent)                                                            \
    for (Node member /* NOLINT: a declaration */ = node_next_member(parent, NULL); (member).value; \
         (member) = node_next_member(parent, (member).key))
/* A string that carries its line for node_number's message. NULL without memory. */
json_t *document_word(const char *text, int line);
/* "" unless the node is a string. */
const char *node_string(Node node);

/* A finite number, written plainly or as a string. */
bool node_number(Node node, double *value, Error *error);
/* Leaves `value` alone if the node is absent. */
bool node_optional_number(Node node, double *value, Error *error);
/* Up to `capacity` numbers from a list, a list of rows, a string, or an object's "data". */
bool node_numbers(Node node, double *values, size_t capacity, size_t *count, Error *error);
/* The same, or a single number. Returns how many there are: 0 for any other value. */
size_t node_peek_numbers(Node node, double *values, size_t capacity);
/* Exactly `count` numbers, likewise. */
bool node_matrix(Node node, double *values, size_t count, Error *error);
