/* Brown-Conrady distortion with OpenCV's rational radial terms, then skew, on the plane z = 1. */
#pragma once

/* Distorts the rays in place. False beyond the radius where the model is valid. */
INLINE Truths distort(Floats *ray_x, Floats *ray_y, LensParams lens)
{
    Floats x = *ray_x - lens.centre_x, y = *ray_y - lens.centre_y;
    Floats s = x * x + y * y;
    Floats radial = (1.0f + s * (lens.k1 + s * (lens.k2 + s * lens.k3))) /
                    (1.0f + s * (lens.k4 + s * (lens.k5 + s * lens.k6)));
    Floats a = lens.radial_first ? x * radial : x, b = lens.radial_first ? y * radial : y;
    Floats cross_term = lens.cross * a * b;
    *ray_x = x * radial + (lens.p1 * cross_term + lens.p2 * (s + 2.0f * a * a)) + lens.centre_x;
    *ray_y = y * radial + (lens.p2 * cross_term + lens.p1 * (s + 2.0f * b * b)) + lens.centre_y;
    *ray_x += lens.shear * *ray_y;
    return s <= lens.valid_radius * lens.valid_radius;
}

#if LANES == 1

INLINE bool lens_covers(float2 ray, LensParams lens)
{
    float x = ray.x, y = ray.y;
    return distort(&x, &y, lens);
}

INLINE float2 distorted(float2 ray, LensParams lens)
{
    float x = ray.x, y = ray.y;
    distort(&x, &y, lens);
    return (float2)(x, y);
}

#endif
