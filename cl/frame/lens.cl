/* OpenCV's rational lens model, on the plane z = 1. */

INLINE float2 from_lens_centre(float2 ray, LensParams lens)
{
    return ray - (float2)(lens.centre_x, lens.centre_y);
}

INLINE bool lens_covers(float2 ray, LensParams lens)
{
    float2 p = from_lens_centre(ray, lens);
    return p.x * p.x + p.y * p.y <= lens.valid_radius * lens.valid_radius;
}

INLINE float2 distorted(float2 ray, LensParams lens)
{
    float2 p = from_lens_centre(ray, lens);
    float s = p.x * p.x + p.y * p.y, cross_term = lens.cross * p.x * p.y;
    float radial = (1.0f + s * (lens.k1 + s * (lens.k2 + s * lens.k3))) /
                   (1.0f + s * (lens.k4 + s * (lens.k5 + s * lens.k6)));
    float2 tangential = (float2)(lens.p1 * cross_term + lens.p2 * (s + 2.0f * p.x * p.x),
                                 lens.p2 * cross_term + lens.p1 * (s + 2.0f * p.y * p.y));
    return p * radial + tangential + (float2)(lens.centre_x, lens.centre_y);
}
