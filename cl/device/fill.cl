/* In place of clEnqueueFillBuffer, whose result Oclgrind cannot check for uninitialised reads. */

kernel PER_PIXEL void fillWords(global uint *words, uint count, uint value)
{
    size_t index = get_global_id(0);
    if (index < count)
        words[index] = value;
}

kernel PER_PIXEL void copyQuads(global const uint4 *from, global uint4 *to, uint count)
{
    size_t index = get_global_id(0);
    if (index < count)
        to[index] = from[index];
}
