/* The files of cl/, which the Makefile embeds. */
#pragma once

typedef struct {
    const char *name, *text;
} KernelSource;

/* Ends with a null name. */
extern const KernelSource kernel_sources[];
