/* In place of clEnqueueFillBuffer, whose result Oclgrind cannot check for uninitialised reads. */

kernel PER_PIXEL void fillWords(global uint *words, uint count, uint value)
{
    if (get_global_id(0) < count)
        words[get_global_id(0)] = value;
}
