/* Where a ray meets a frame's readings. It needs lens.cl if HAS_LENS. */

#pragma OPENCL FP_CONTRACT ON

/* The nearest pixel, or -1. */
INLINE Ints pixel_at(Floats x, Floats y, Truths in_front, const ViewParams *view)
{
#if HAS_LENS
    in_front &= distort(&x, &y, view->lens);
#endif
    Floats u = x * view->fx + (view->cx + 0.5f), v = y * view->fy + (view->cy + 0.5f);
    Truths is_inside =
        in_front & (u >= 0.0f) & (u < view->width) & (v >= 0.0f) & (v < view->height);
    return INTS(is_inside ? v : 0.0f) * view->width + INTS(is_inside ? u : -1.0f);
}
