#include "text/paste.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "text/words.h"

/* These keep their argument's numbers as they are. Any other call stays, and is refused. */
#define PLAIN_CALLS "array|asarray|matrix|tensor|float|float32|float64|int32|int64"

/* Deeper brackets are no matrix. The limit keeps the time linear. */
enum { NESTING_MAX = 8 };

void paste_blank_spaces(char *text)
{
    static const char *const spaces[] = {"\u00A0", "\u2007", "\u2009", "\u200B", "\u202F"};
    for (char *at = text; (at = strpbrk(at, "\xC2\xE2")); at++)
        for (size_t i = 0; i < COUNT_OF(spaces); i++)
            if (starts_with(at, spaces[i]))
                memset(at, ' ', strlen(spaces[i]));
}

static void blank(char *from, const char *end)
{
    for (; from < end; from++)
        *from = *from == '\n' ? '\n' : ' ';
}

/* Blanks the call's name, parentheses and named arguments. False if it is never closed. */
static bool blank_call(char *name, char *open)
{
    char *arguments = NULL, *at = open;
    for (int depth = 1; depth > 0;) {
        at = strpbrk(at + 1, "()[],");
        if (!at || depth > NESTING_MAX)
            return false;
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (!arguments && depth == 1 && *at == ',' &&
            isalpha((unsigned char)at[1 + strspn(at + 1, " \t\n")]))
            arguments = at;
    }
    blank(name, open + 1);
    blank(arguments ? arguments : at, at + 1);
    return true;
}

void paste_tidy(char *text)
{
    paste_blank_spaces(text);
    for (char *open = text; (open = strchr(open, '(')); open++) {
        char *name = open;
        while (name > text && (isalnum((unsigned char)name[-1]) || strchr("._", name[-1])))
            name--;
        char word[32];
        snprintf(word, sizeof word, "%.*s", (int)(open - name), name);
        if (words_match(words_squeeze_last(word).text, PLAIN_CALLS) && !blank_call(name, open))
            return;
    }
}
