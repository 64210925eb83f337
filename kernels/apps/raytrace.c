/* A ray tracer with reflection, refraction, soft shadows and solid textures.
 *
 *   raytrace [-p] < scene
 *
 * -p writes the picture as a PPM file. Otherwise a coarse sketch and some counts are printed.
 * A scene is a list of these, where a capital stands for three numbers and # starts a comment:
 *
 *   image width height        camera FROM AT degrees       sky HORIZON ZENITH
 *   light PLACE COLOUR radius
 *   material name (plain | checks | stripes | marble | wood | globe) COLOUR COLOUR scale
 *       and any of: shiny exponent, mirror share, glass index, bumpy depth, glow strength
 *   use name                  plane NORMAL offset
 *   sphere   box   cylinder   cone   disc   torus thickness   triangle A B C
 *   mesh vertices faces, then each vertex, then three vertex numbers for each face
 *   move BY    scale BY    turn AXIS degrees    { ... }
 *
 * Shapes are of unit size about the origin, until transformed; braces limit a transformation.
 * Rays find shapes through a hierarchy of boxes. As checks, a sample of rays is tried against
 * every shape, and each point that they hit must satisfy its surface's equation. */
#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORD = 32, MAX_MATERIALS = 64, MAX_LIGHTS = 8, MAX_PLANES = 8, MAX_BOUNCES = 5 };

static const double PI = 3.14159265358979323846, NEAR = 1e-5, FAR = 1e30;

static const char USAGE[] =
    "usage: raytrace [-p] < scene\n"
    "The top of raytrace.c lists a scene's words. -p writes the picture as a PPM file.\n"
    "`isalab input raytrace` prints an example.\n";

static void fail(const char *message, const char *detail)
{
    fprintf(stderr, "raytrace: %s%s\n", message, detail);
    fputs(USAGE, stderr);
    exit(1);
}

static void *resize(void *block, int count, size_t size)
{
    block = realloc(block, ((size_t)count + 1) * size);
    if (!block)
        fail("out of memory", "");
    return block;
}

static uint32_t scramble(uint32_t x)
{
    x = (x ^ x >> 15) * 0x2c9277b5u;
    x = (x ^ x >> 13) * 0x9e3779b1u;
    return x ^ x >> 16;
}

/* Between -1/2 and 1/2. */
static double jitter(void)
{
    static uint32_t counter;
    return scramble(++counter) / 4294967296.0 - 0.5;
}

/* ---- Vectors, which also serve as colours ---- */

typedef struct {
    double x, y, z;
} vec;

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static double greater(double a, double b)
{
    return a > b ? a : b;
}

static vec add(vec a, vec b)
{
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static vec subtract(vec a, vec b)
{
    return (vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static vec multiply(vec a, vec b)
{
    return (vec){a.x * b.x, a.y * b.y, a.z * b.z};
}

static vec scale(vec a, double k)
{
    return (vec){a.x * k, a.y * k, a.z * k};
}

static vec add_scaled(vec a, vec b, double k)
{
    return (vec){a.x + b.x * k, a.y + b.y * k, a.z + b.z * k};
}

static vec blend(vec a, vec b, double share)
{
    return add_scaled(a, subtract(b, a), share);
}

static double dot(vec a, vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vec cross(vec a, vec b)
{
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vec unit(vec a)
{
    double length = sqrt(dot(a, a));
    return length > 0 ? scale(a, 1 / length) : a;
}

static double component(vec a, int axis)
{
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static double brightness(vec colour)
{
    return 0.21 * colour.x + 0.72 * colour.y + 0.07 * colour.z;
}

/* ---- Affine transformations ---- */

struct transform {
    vec x, y, z, origin; /* where the axes and the origin go */
};

static const struct transform IDENTITY = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};

static vec map_direction(const struct transform *t, vec v)
{
    return add_scaled(add_scaled(scale(t->x, v.x), t->y, v.y), t->z, v.z);
}

static vec map_point(const struct transform *t, vec p)
{
    return add(map_direction(t, p), t->origin);
}

static vec map_transposed(const struct transform *t, vec v)
{
    return (vec){dot(t->x, v), dot(t->y, v), dot(t->z, v)};
}

static struct transform compose(const struct transform *outer, const struct transform *inner)
{
    return (struct transform){map_direction(outer, inner->x), map_direction(outer, inner->y),
                              map_direction(outer, inner->z), map_point(outer, inner->origin)};
}

static struct transform invert(const struct transform *t)
{
    vec a = cross(t->y, t->z), b = cross(t->z, t->x), c = cross(t->x, t->y);
    double volume = dot(t->x, a);
    if (!(fabs(volume) > 1e-12))
        fail("a shape is scaled to nothing", "");
    struct transform inverse = {
        .x = scale((vec){a.x, b.x, c.x}, 1 / volume),
        .y = scale((vec){a.y, b.y, c.y}, 1 / volume),
        .z = scale((vec){a.z, b.z, c.z}, 1 / volume),
    };
    inverse.origin = scale(map_direction(&inverse, t->origin), -1);
    return inverse;
}

static vec rotate(vec v, vec axis, double angle)
{
    vec along = scale(axis, dot(v, axis));
    vec shrunk = add_scaled(along, subtract(v, along), cos(angle));
    return add_scaled(shrunk, cross(axis, v), sin(angle));
}

/* ---- The scene ---- */

enum pattern { PLAIN, CHECKS, STRIPES, MARBLE, WOOD, GLOBE, PATTERNS };

struct material {
    char name[MAX_WORD];
    enum pattern pattern;
    vec colours[2];
    double scale, shine, mirror, glass, bumps, glow;
};

struct light {
    vec place, colour;
    double radius;
};

struct ray {
    vec from, along;
};

struct hit {
    double distance;
    const struct shape *shape;
    vec normal; /* in the shape's own space, and of any length */
};

struct kind {
    const char *name;
    /* Records a hit, if there is one nearer than the one recorded. */
    void (*intersect)(const struct shape *, const struct ray *, struct hit *);
    /* Zero on the surface. */
    double (*equation)(const struct shape *, vec);
    bool is_transformed;
};

struct bounds {
    vec low, high;
};

struct shape {
    const struct kind *kind;
    const struct material *material;
    struct bounds bounds;
    union {
        struct {
            struct transform from_world;
            double thickness;
        } solid;
        struct {
            vec corner, edges[2], normals[3];
        } triangle;
        struct {
            vec normal;
            double offset;
        } plane;
    } as;
};

static struct {
    int width, height;
    struct transform camera;
    vec horizon, zenith;
    struct material materials[MAX_MATERIALS];
    struct light lights[MAX_LIGHTS];
    struct shape planes[MAX_PLANES], *shapes;
    int material_count, light_count, plane_count, shape_count, shape_capacity;
} scene;

static struct {
    long camera, shadow, reflected, refracted, checked;
} rays;

/* ---- Shapes ---- */

static vec point_on(const struct ray *ray, double distance)
{
    return add_scaled(ray->from, ray->along, distance);
}

static bool is_nearer(double distance, const struct hit *hit)
{
    return distance > NEAR && distance < hit->distance;
}

/* The roots of a t^2 + 2 b t + c. Returns how many there are. */
static int solve_quadratic(double a, double b, double c, double roots[2])
{
    double discriminant = b * b - a * c;
    if (discriminant <= 0 || a == 0)
        return 0;
    /* This form never subtracts nearly equal numbers. */
    double q = b > 0 ? -b - sqrt(discriminant) : -b + sqrt(discriminant);
    roots[0] = q / a;
    roots[1] = c / q;
    return 2;
}

static void intersect_sphere(const struct shape *shape, const struct ray *ray, struct hit *hit)
{
    double roots[2];
    int count = solve_quadratic(dot(ray->along, ray->along), dot(ray->from, ray->along),
                                dot(ray->from, ray->from) - 1, roots);
    for (int i = 0; i < count; i++)
        if (is_nearer(roots[i], hit))
            *hit = (struct hit){roots[i], shape, point_on(ray, roots[i])};
}

static double sphere_equation(const struct shape *shape, vec p)
{
    (void)shape;
    return dot(p, p) - 1;
}

static void intersect_box(const struct shape *shape, const struct ray *ray, struct hit *hit)
{
    double enter = -FAR, leave = FAR;
    for (int axis = 0; axis < 3; axis++) {
        double from = component(ray->from, axis), along = component(ray->along, axis);
        if (along == 0) {
            if (fabs(from) > 1)
                return;
            continue;
        }
        double middle = -from / along, half = 1 / fabs(along);
        enter = greater(enter, middle - half);
        leave = lesser(leave, middle + half);
    }
    double distance = enter > NEAR ? enter : leave;
    if (enter > leave || !is_nearer(distance, hit))
        return;
    vec p = point_on(ray, distance), normal = {0, 0, p.z};
    if (fabs(p.x) > greater(fabs(p.y), fabs(p.z)))
        normal = (vec){p.x, 0, 0};
    else if (fabs(p.y) > fabs(p.z))
        normal = (vec){0, p.y, 0};
    *hit = (struct hit){distance, shape, normal};
}

static double box_equation(const struct shape *shape, vec p)
{
    (void)shape;
    return greater(fabs(p.x), greater(fabs(p.y), fabs(p.z))) - 1;
}

static double from_axis(vec p)
{
    return sqrt(p.x * p.x + p.z * p.z);
}

static void intersect_cap(const struct shape *shape, const struct ray *ray, struct hit *hit,
                          double height)
{
    double distance = ray->along.y == 0 ? FAR : (height - ray->from.y) / ray->along.y;
    if (is_nearer(distance, hit) && from_axis(point_on(ray, distance)) <= 1)
        *hit = (struct hit){distance, shape, {0, height < 0 ? -1 : 1, 0}};
}

/* The wall whose radius at height y is middle + slope y. */
static void intersect_wall(const struct shape *shape, const struct ray *ray, struct hit *hit,
                           double middle, double slope)
{
    vec o = ray->from, d = ray->along;
    double radius = middle + slope * o.y, growth = slope * d.y, roots[2];
    int count = solve_quadratic(d.x * d.x + d.z * d.z - growth * growth,
                                o.x * d.x + o.z * d.z - radius * growth,
                                o.x * o.x + o.z * o.z - radius * radius, roots);
    for (int i = 0; i < count; i++) {
        vec p = point_on(ray, roots[i]);
        if (is_nearer(roots[i], hit) && fabs(p.y) <= 1)
            *hit = (struct hit){roots[i], shape, {p.x, -slope * (middle + slope * p.y), p.z}};
    }
}

static void intersect_cylinder(const struct shape *shape, const struct ray *ray, struct hit *hit)
{
    intersect_wall(shape, ray, hit, 1, 0);
    intersect_cap(shape, ray, hit, 1);
    intersect_cap(shape, ray, hit, -1);
}

static double cylinder_equation(const struct shape *shape, vec p)
{
    (void)shape;
    return greater(from_axis(p), fabs(p.y)) - 1;
}

static void intersect_cone(const struct shape *shape, const struct ray *ray, struct hit *hit)
{
    intersect_wall(shape, ray, hit, 0.5, -0.5);
    intersect_cap(shape, ray, hit, -1);
}

static double cone_equation(const struct shape *shape, vec p)
{
    (void)shape;
    return greater(from_axis(p) - (1 - p.y) / 2, -1 - p.y);
}

static void intersect_disc(const struct shape *shape, const struct ray *ray, struct hit *hit)
{
    intersect_cap(shape, ray, hit, 0);
}

static double disc_equation(const struct shape *shape, vec p)
{
    (void)shape;
    return greater(fabs(p.y), from_axis(p) - 1);
}

static double evaluate(const double *coefficients, int degree, double t)
{
    double sum = coefficients[degree];
    while (degree-- > 0)
        sum = sum * t + coefficients[degree];
    return sum;
}

/* A polynomial's roots between two bounds, in order. Between its turning points it crosses zero
 * once at most, so bisection finds them all. */
static int find_roots(const double *c, int degree, double low, double high, double *roots)
{
    double slope[4] = {0}, stops[4];
    int count = 0, turns = 0;
    if (degree == 1) {
        roots[0] = -c[0] / c[1];
        return roots[0] > low && roots[0] < high;
    }
    for (int i = 1; i <= degree; i++)
        slope[i - 1] = i * c[i];
    turns = find_roots(slope, degree - 1, low, high, stops);
    stops[turns] = high;
    for (int i = 0; i <= turns; low = stops[i++]) {
        double a = low, b = stops[i];
        bool starts_below = evaluate(c, degree, a) < 0;
        if (starts_below == (evaluate(c, degree, b) < 0))
            continue;
        for (int halvings = degree == 4 ? 26 : 12; halvings > 0; halvings--) {
            double middle = (a + b) / 2;
            if ((evaluate(c, degree, middle) < 0) == starts_below)
                a = middle;
            else
                b = middle;
        }
        roots[count++] = (a + b) / 2;
    }
    return count;
}

static void intersect_torus(const struct shape *shape, const struct ray *ray, struct hit *hit)
{
    vec o = ray->from, d = ray->along;
    double r = shape->as.solid.thickness, reach = 1.01 + r, span[2], roots[4];
    double a = dot(d, d), b = 2 * dot(o, d), c = dot(o, o) + 1 - r * r;
    if (!solve_quadratic(a, b / 2, dot(o, o) - reach * reach, span))
        return;
    double low = greater(lesser(span[0], span[1]), NEAR);
    double high = lesser(greater(span[0], span[1]), hit->distance);
    double quartic[] = {
        c * c - 4 * (o.x * o.x + o.z * o.z),
        2 * b * c - 8 * (o.x * d.x + o.z * d.z),
        b * b + 2 * a * c - 4 * (d.x * d.x + d.z * d.z),
        2 * a * b,
        a * a,
    };
    if (low >= high || !find_roots(quartic, 4, low, high, roots))
        return;
    vec p = point_on(ray, roots[0]);
    *hit = (struct hit){roots[0], shape, subtract(p, unit((vec){p.x, 0, p.z}))};
}

static double torus_equation(const struct shape *shape, vec p)
{
    return hypot(from_axis(p) - 1, p.y) - shape->as.solid.thickness;
}

static void intersect_triangle(const struct shape *shape, const struct ray *ray, struct hit *hit)
{
    const vec *edges = shape->as.triangle.edges, *normals = shape->as.triangle.normals;
    vec sideways = cross(ray->along, edges[1]);
    double volume = dot(edges[0], sideways);
    if (fabs(volume) < 1e-12)
        return;
    vec offset = subtract(ray->from, shape->as.triangle.corner);
    double u = dot(offset, sideways) / volume;
    if (u < 0 || u > 1)
        return;
    vec upwards = cross(offset, edges[0]);
    double v = dot(ray->along, upwards) / volume, distance = dot(edges[1], upwards) / volume;
    if (v < 0 || u + v > 1 || !is_nearer(distance, hit))
        return;
    vec normal = add_scaled(add_scaled(scale(normals[0], 1 - u - v), normals[1], u), normals[2], v);
    *hit = (struct hit){distance, shape, normal};
}

static double triangle_equation(const struct shape *shape, vec p)
{
    const vec *edges = shape->as.triangle.edges;
    return dot(subtract(p, shape->as.triangle.corner), unit(cross(edges[0], edges[1])));
}

static double plane_equation(const struct shape *shape, vec p)
{
    return dot(p, shape->as.plane.normal) - shape->as.plane.offset;
}

static void intersect_plane(const struct shape *shape, const struct ray *ray, struct hit *hit)
{
    vec normal = shape->as.plane.normal;
    double approach = dot(ray->along, normal);
    if (fabs(approach) < 1e-6)
        return;
    double distance = (shape->as.plane.offset - dot(ray->from, normal)) / approach;
    if (is_nearer(distance, hit))
        *hit = (struct hit){distance, shape, normal};
}

enum { SPHERE, BOX, CYLINDER, CONE, DISC, TORUS, TRIANGLE, PLANE, KINDS };

static const struct kind kinds[KINDS] = {
    [SPHERE] = {"sphere", intersect_sphere, sphere_equation, true},
    [BOX] = {"box", intersect_box, box_equation, true},
    [CYLINDER] = {"cylinder", intersect_cylinder, cylinder_equation, true},
    [CONE] = {"cone", intersect_cone, cone_equation, true},
    [DISC] = {"disc", intersect_disc, disc_equation, true},
    [TORUS] = {"torus", intersect_torus, torus_equation, true},
    [TRIANGLE] = {"triangle", intersect_triangle, triangle_equation, false},
    [PLANE] = {"plane", intersect_plane, plane_equation, false},
};

static vec to_own_space(const struct shape *shape, vec p)
{
    return shape->kind->is_transformed ? map_point(&shape->as.solid.from_world, p) : p;
}

/* The direction is not rescaled, so distances mean the same in both spaces. */
static void intersect(const struct shape *shape, const struct ray *ray, struct hit *hit)
{
    struct ray own;
    if (shape->kind->is_transformed) {
        own.from = map_point(&shape->as.solid.from_world, ray->from);
        own.along = map_direction(&shape->as.solid.from_world, ray->along);
        ray = &own;
    }
    shape->kind->intersect(shape, ray, hit);
}

/* ---- The hierarchy of boxes ---- */

enum { BINS = 6, LEAF_SIZE = 2, MAX_DEPTH = 48 };

/* An inner node has no shapes. Its children are nodes `first` and `first + 1`. */
struct node {
    struct bounds bounds;
    int first, count, axis;
};

static struct node *nodes;
static const struct shape **order;
static int node_count;

static const struct bounds NOTHING = {{1e30, 1e30, 1e30}, {-1e30, -1e30, -1e30}};

static void include(struct bounds *b, vec low, vec high)
{
    b->low = (vec){lesser(b->low.x, low.x), lesser(b->low.y, low.y), lesser(b->low.z, low.z)};
    b->high.x = greater(b->high.x, high.x);
    b->high.y = greater(b->high.y, high.y);
    b->high.z = greater(b->high.z, high.z);
}

static double area(const struct bounds *b)
{
    vec size = subtract(b->high, b->low);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static int bin_of(const struct shape *shape, const struct node *node)
{
    double low = component(node->bounds.low, node->axis);
    double high = component(node->bounds.high, node->axis);
    double centre = component(add(shape->bounds.low, shape->bounds.high), node->axis) / 2;
    /* The boundaries are a little off centre, so no symmetric shape lies exactly on one. */
    return (int)((BINS - 0.01) * (centre - low) / (high - low));
}

/* The first bin of the far child, such that a random ray meets fewest shapes; or 0. */
static int best_split(const struct node *node)
{
    struct bounds bins[BINS], near = NOTHING, far = NOTHING;
    int counts[BINS] = {0}, best = 0;
    double far_costs[BINS], least = FAR;
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = NOTHING;
    for (int i = node->first; i < node->first + node->count; i++) {
        int bin = bin_of(order[i], node);
        include(&bins[bin], order[i]->bounds.low, order[i]->bounds.high);
        counts[bin]++;
    }
    for (int bin = BINS - 1, count = 0; bin > 0; bin--) {
        include(&far, bins[bin].low, bins[bin].high);
        count += counts[bin];
        far_costs[bin] = count * area(&far);
    }
    for (int bin = 1, count = 0; bin < BINS; bin++) {
        include(&near, bins[bin - 1].low, bins[bin - 1].high);
        count += counts[bin - 1];
        double cost = count * area(&near) + far_costs[bin];
        if (count > 0 && count < node->count && cost < least) {
            least = cost;
            best = bin;
        }
    }
    return best;
}

static void build_node(struct node *node, int first, int count, int depth)
{
    *node = (struct node){NOTHING, first, count, 0};
    for (int i = first; i < first + count; i++)
        include(&node->bounds, order[i]->bounds.low, order[i]->bounds.high);
    if (count <= LEAF_SIZE || depth == MAX_DEPTH)
        return;
    vec size = subtract(node->bounds.high, node->bounds.low);
    node->axis = size.x > greater(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    int split = best_split(node), middle = first;
    if (!split)
        return;
    for (int i = first; i < first + count; i++)
        if (bin_of(order[i], node) < split) {
            const struct shape *near = order[i];
            order[i] = order[middle];
            order[middle++] = near;
        }
    node->first = node_count;
    node->count = 0;
    node_count += 2;
    build_node(&nodes[node->first], first, middle - first, depth + 1);
    build_node(&nodes[node->first + 1], middle, first + count - middle, depth + 1);
}

static void build_hierarchy(void)
{
    order = resize(NULL, scene.shape_count, sizeof *order);
    nodes = resize(NULL, 2 * scene.shape_count, sizeof *nodes);
    for (int i = 0; i < scene.shape_count; i++)
        order[i] = &scene.shapes[i];
    if (scene.shape_count)
        build_node(&nodes[node_count++], 0, scene.shape_count, 1);
}

static bool meets_bounds(const struct bounds *b, const vec *from, const vec *per_unit, double limit)
{
    vec t0 = multiply(subtract(b->low, *from), *per_unit);
    vec t1 = multiply(subtract(b->high, *from), *per_unit);
    double enter = greater(greater(lesser(t0.x, t1.x), lesser(t0.y, t1.y)), lesser(t0.z, t1.z));
    double leave = lesser(lesser(greater(t0.x, t1.x), greater(t0.y, t1.y)), greater(t0.z, t1.z));
    return enter <= leave && leave > 0 && enter < limit;
}

static double reciprocal(double x)
{
    return x == 0 ? FAR : 1 / x;
}

static struct hit cast_at_planes(const struct ray *ray, double limit)
{
    struct hit hit = {.distance = limit};
    for (int i = 0; i < scene.plane_count; i++)
        intersect(&scene.planes[i], ray, &hit);
    return hit;
}

static struct hit cast(const struct ray *ray, double limit, bool any_will_do)
{
    struct hit hit = cast_at_planes(ray, limit);
    vec per_unit = {reciprocal(ray->along.x), reciprocal(ray->along.y), reciprocal(ray->along.z)};
    int stack[MAX_DEPTH + 1], top = 0;
    if (node_count)
        stack[top++] = 0;
    while (top > 0 && !(any_will_do && hit.shape)) {
        const struct node *node = &nodes[stack[--top]];
        if (!meets_bounds(&node->bounds, &ray->from, &per_unit, hit.distance))
            continue;
        for (int i = 0; i < node->count; i++)
            intersect(order[node->first + i], ray, &hit);
        if (!node->count) {
            bool is_backwards = component(ray->along, node->axis) < 0;
            stack[top++] = node->first + !is_backwards;
            stack[top++] = node->first + is_backwards;
        }
    }
    return hit;
}

enum { CHECK_ONE_IN = 37 };

static void check_hit(const struct ray *ray, const struct hit *hit)
{
    struct hit nearest = cast_at_planes(ray, FAR);
    for (int i = 0; i < scene.shape_count; i++)
        intersect(&scene.shapes[i], ray, &nearest);
    if (fabs(nearest.distance - hit->distance) > NEAR)
        fail("self-check failed: ", "the hierarchy missed the nearest shape");
    if (hit->shape) {
        vec p = to_own_space(hit->shape, point_on(ray, hit->distance));
        if (!(fabs(hit->shape->kind->equation(hit->shape, p)) < 1e-5))
            fail("self-check failed: a hit is not on its ", hit->shape->kind->name);
    }
    rays.checked++;
}

/* ---- Textures ---- */

/* Splits a coordinate into its cell of the lattice, and its place within the cell. */
static uint32_t cell_of(double x, double *within)
{
    double whole = floor(x);
    *within = x - whole;
    return fabs(whole) < 1e9 ? (uint32_t)(int32_t)whole : 0;
}

static double ease(double t)
{
    return t * t * (3 - 2 * t);
}

/* Random values at the points of a lattice, blended smoothly. Between 0 and 1. */
static double noise(vec p)
{
    vec f;
    uint32_t x = cell_of(p.x, &f.x), y = cell_of(p.y, &f.y), z = cell_of(p.z, &f.z);
    double values[8], shares[] = {ease(f.z), ease(f.y), ease(f.x)};
    for (uint32_t i = 0; i < 8; i++)
        values[i] = scramble(x + (i & 1) + 157 * (y + (i >> 1 & 1)) + 24593 * (z + (i >> 2))) >> 8;
    for (int half = 4, axis = 0; half > 0; half /= 2, axis++)
        for (int i = 0; i < half; i++)
            values[i] += (values[i + half] - values[i]) * shares[axis];
    return values[0] / (1 << 24);
}

static double turbulence(vec p)
{
    double sum = 0, weight = 1;
    for (int octave = 0; octave < 3; octave++, weight /= 2, p = scale(p, 2.1))
        sum += weight * fabs(noise(p) - 0.5);
    return sum;
}

/* How much of the second colour there is at a point. */
static double pattern_at(const struct material *m, vec p)
{
    /* The offset keeps flat faces at round coordinates off the edges of cells. */
    vec q = add_scaled((vec){0.137, 0.291, 0.173}, p, m->scale);
    double within;
    switch (m->pattern) {
    case CHECKS:
        return (cell_of(q.x, &within) ^ cell_of(q.y, &q.y) ^ cell_of(q.z, &q.z)) & 1;
    case STRIPES:
        cell_of(q.x + q.y, &within);
        return ease(fabs(2 * within - 1));
    case MARBLE:
        return 0.5 + 0.5 * sin(q.x + 9 * turbulence(q));
    case WOOD:
        cell_of(from_axis(q) + noise(q), &within);
        return within * within;
    case GLOBE: {
        double longitude = atan2(p.z, p.x) / PI, latitude = asin(0.999 * unit(p).y) / PI;
        uint32_t column = cell_of(2 * m->scale * longitude + 0.137, &within);
        return (column ^ cell_of(2 * m->scale * latitude + 0.291, &within)) & 1;
    }
    default:
        return 0;
    }
}

static vec roughen(vec normal, vec p, double depth)
{
    const double step = 0.05;
    p = scale(p, 6);
    double here = noise(p);
    vec slope = {noise((vec){p.x + step, p.y, p.z}) - here,
                 noise((vec){p.x, p.y + step, p.z}) - here,
                 noise((vec){p.x, p.y, p.z + step}) - here};
    return unit(add_scaled(normal, slope, depth / step));
}

/* ---- Light ---- */

struct surface {
    const struct material *material;
    vec point, normal, colour; /* the normal faces the ray */
    bool is_inside;
};

static struct surface surface_at(const struct ray *ray, const struct hit *hit)
{
    const struct shape *shape = hit->shape;
    const struct material *m = shape->material;
    struct surface s = {.material = m, .point = point_on(ray, hit->distance)};
    vec own = to_own_space(shape, s.point), normal = hit->normal;
    if (shape->kind->is_transformed)
        normal = map_transposed(&shape->as.solid.from_world, normal);
    s.is_inside = dot(normal, ray->along) > 0;
    s.normal = unit(s.is_inside ? scale(normal, -1) : normal);
    if (m->bumps > 0)
        s.normal = roughen(s.normal, own, m->bumps);
    s.colour = blend(m->colours[0], m->colours[1], pattern_at(m, own));
    return s;
}

static vec sky_colour(vec direction)
{
    return blend(scene.horizon, scene.zenith, sqrt(greater(direction.y, 0)));
}

static vec light_from(const struct light *light, const struct surface *s, vec view)
{
    vec spot = light->place, black = {0, 0, 0};
    if (light->radius > 0) {
        spot.x += 2 * light->radius * jitter();
        spot.z += 2 * light->radius * jitter();
    }
    vec offset = subtract(spot, s->point);
    struct ray ray = {s->point, unit(offset)};
    double facing = dot(ray.along, s->normal);
    if (facing <= 0)
        return black;
    rays.shadow++;
    const struct shape *blocker = cast(&ray, dot(offset, ray.along), true).shape;
    if (blocker)
        return black;
    vec colour = scale(s->colour, facing);
    if (s->material->shine > 0) {
        double alignment = greater(dot(unit(subtract(ray.along, view)), s->normal), 0);
        colour = add_scaled(colour, (vec){1, 1, 1}, 0.6 * pow(alignment, s->material->shine));
    }
    return multiply(colour, light->colour);
}

static vec trace(const struct ray *ray, int bounces, double weight);

static vec reflection(const struct surface *s, vec view, int bounces, double weight)
{
    struct ray ray = {s->point, add_scaled(view, s->normal, -2 * dot(view, s->normal))};
    rays.reflected++;
    return trace(&ray, bounces + 1, weight);
}

static vec through_glass(const struct surface *s, vec view, int bounces, double weight)
{
    double index = s->material->glass, ratio = s->is_inside ? index : 1 / index;
    double cosine = -dot(view, s->normal), squared = 1 - ratio * ratio * (1 - cosine * cosine);
    if (squared <= 0)
        return reflection(s, view, bounces, weight);
    /* Schlick's estimate of the share that is reflected. */
    double head_on = (index - 1) * (index - 1) / ((index + 1) * (index + 1));
    double slant = 1 - (s->is_inside ? sqrt(squared) : cosine);
    double share = head_on + (1 - head_on) * slant * slant * slant * slant * slant;
    struct ray ray = {s->point,
                      add_scaled(scale(view, ratio), s->normal, ratio * cosine - sqrt(squared))};
    rays.refracted++;
    vec passed = trace(&ray, bounces + 1, weight * (1 - share));
    return blend(passed, reflection(s, view, bounces, weight * share), share);
}

static vec absorbed(vec light, vec tint, double distance)
{
    vec loss = scale(subtract(tint, (vec){1, 1, 1}), lesser(distance, 50));
    return multiply(light, (vec){exp(loss.x), exp(loss.y), exp(loss.z)});
}

/* The light that comes back along a ray. `weight` is how much of it will reach the picture. */
static vec trace(const struct ray *ray, int bounces, double weight)
{
    static unsigned long traced;
    if (bounces > MAX_BOUNCES || weight < 0.047)
        return sky_colour(ray->along);
    struct hit hit = cast(ray, FAR, false);
    if (traced++ % CHECK_ONE_IN == 0)
        check_hit(ray, &hit);
    if (!hit.shape)
        return sky_colour(ray->along);

    struct surface s = surface_at(ray, &hit);
    const struct material *m = s.material;
    if (m->glass > 0) {
        vec light = through_glass(&s, ray->along, bounces, weight);
        return s.is_inside ? absorbed(light, s.colour, hit.distance) : light;
    }
    vec colour = add_scaled(scale(multiply(s.colour, scene.zenith), 0.25), s.colour, m->glow);
    for (int i = 0; i < scene.light_count; i++)
        colour = add(colour, light_from(&scene.lights[i], &s, ray->along));
    if (m->mirror > 0)
        colour = blend(colour, reflection(&s, ray->along, bounces, weight * m->mirror), m->mirror);
    return colour;
}

/* ---- The picture ---- */

static vec sample(int column, int row)
{
    double x = column + 0.5 + jitter(), y = row + 0.5 + jitter();
    vec through = {(2 * x - scene.width) / scene.width, (scene.height - 2 * y) / scene.width, 1};
    struct ray ray = {scene.camera.origin, unit(map_direction(&scene.camera, through))};
    rays.camera++;
    return trace(&ray, 0, 1);
}

static bool stands_out(vec a, vec b)
{
    return fabs(brightness(a) - brightness(b)) > 0.353;
}

/* A pixel that differs much from the one above or to its left gets a second ray. */
static vec *render(void)
{
    vec *pixels = resize(NULL, scene.width * scene.height, sizeof *pixels), *pixel = pixels;
    for (int row = 0; row < scene.height; row++)
        for (int column = 0; column < scene.width; column++, pixel++) {
            *pixel = sample(column, row);
            if ((column > 0 && stands_out(*pixel, pixel[-1]))
                || (row > 0 && stands_out(*pixel, pixel[-scene.width])))
                *pixel = blend(*pixel, sample(column, row), 0.5);
        }
    return pixels;
}

/* Squeezes any brightness into a byte, with a gamma of 2. */
static int to_byte(double light)
{
    return light > 0 ? (int)(255.9 * sqrt(1 - 1 / (1 + light + light * light))) : 0;
}

static void write_ppm(const vec *pixels)
{
    printf("P6\n%d %d\n255\n", scene.width, scene.height);
    for (int i = 0; i < scene.width * scene.height; i++)
        for (int channel = 0; channel < 3; channel++)
            putchar(to_byte(component(pixels[i], channel)));
}

/* Coarse, so that a last-bit difference in a sine does not show. */
static void write_summary(const vec *pixels)
{
    enum { COLUMNS = 16, ROWS = 6 };
    vec total = {0, 0, 0};
    for (int row = 0; row < ROWS; row++) {
        const vec *line = pixels + (2 * row + 1) * scene.height / (2 * ROWS) * scene.width;
        char sketch[COLUMNS + 1] = "";
        for (int column = 0; column < COLUMNS; column++) {
            int level = to_byte(brightness(line[column * scene.width / COLUMNS]));
            sketch[column] = " .:-+*#@"[level / 32];
        }
        printf("|%s|\n", sketch);
    }
    for (int i = 0; i < scene.width * scene.height; i++)
        total = add(total, pixels[i]);
    total = scale(total, 1.0 / (scene.width * scene.height));
    printf("%d x %d pixels, %d shapes, mean colour %.3f %.3f %.3f\n", scene.width, scene.height,
           scene.shape_count + scene.plane_count, total.x, total.y, total.z);
    printf("rays: %ld camera, %ld shadow, %ld reflected, %ld refracted; %ld checked\n", rays.camera,
           rays.shadow, rays.reflected, rays.refracted, rays.checked);
}

/* ---- Reading the scene ---- */

static char word[MAX_WORD]; /* the next one; empty at the end */

static void next_word(void)
{
    int c, length = 0;
    while ((c = getchar()) == '#' || isspace(c))
        if (c == '#')
            while (c != '\n' && c != EOF)
                c = getchar();
    for (; c != EOF && !isspace(c); c = getchar()) {
        if (length == MAX_WORD - 1)
            fail("a word is too long", "");
        word[length++] = (char)c;
    }
    word[length] = '\0';
}

static bool accept(const char *wanted)
{
    if (strcmp(word, wanted) != 0)
        return false;
    next_word();
    return true;
}

static double read_number(void)
{
    char *end;
    double number = strtod(word, &end);
    if (end == word || *end || !(fabs(number) <= 1e6))
        fail("expected a number up to a million, not ", word);
    next_word();
    return number;
}

static int read_whole(int low, int high)
{
    double number = read_number();
    if (number < low || number > high || number != (int)number)
        fail("a count or an index is out of range, before ", word);
    return (int)number;
}

static vec read_vector(void)
{
    vec v;
    v.x = read_number();
    v.y = read_number();
    v.z = read_number();
    return v;
}

static void read_camera(void)
{
    vec from = read_vector(), ahead = unit(subtract(read_vector(), from));
    double spread = tan(read_number() * PI / 360);
    vec right = unit(cross((vec){0, 1, 0}, ahead));
    scene.camera =
        (struct transform){scale(right, spread), scale(cross(ahead, right), spread), ahead, from};
}

static void read_light(void)
{
    if (scene.light_count == MAX_LIGHTS)
        fail("there are too many lights", "");
    struct light *light = &scene.lights[scene.light_count++];
    light->place = read_vector();
    light->colour = read_vector();
    light->radius = read_number();
}

static void read_material(void)
{
    static const char *const patterns[] = {"plain", "checks", "stripes", "marble", "wood", "globe"};
    if (scene.material_count == MAX_MATERIALS)
        fail("there are too many materials", "");
    struct material *m = &scene.materials[scene.material_count++];
    strcpy(m->name, word);
    for (next_word(); !accept(patterns[m->pattern]);)
        if (++m->pattern == PATTERNS)
            fail("there is no pattern ", word);
    m->colours[0] = read_vector();
    m->colours[1] = read_vector();
    m->scale = read_number();
    for (;;) {
        double *property = accept("shiny")    ? &m->shine
                           : accept("mirror") ? &m->mirror
                           : accept("glass")  ? &m->glass
                           : accept("bumpy")  ? &m->bumps
                           : accept("glow")   ? &m->glow
                                              : NULL;
        if (!property)
            break;
        *property = read_number();
    }
}

struct pen {
    struct transform to_world;
    const struct material *material;
};

static const struct material *read_material_name(void)
{
    for (int i = scene.material_count - 1; i >= 0; i--)
        if (accept(scene.materials[i].name))
            return &scene.materials[i];
    fail("there is no material ", word);
    return NULL;
}

static struct shape *new_shape(int kind, const struct pen *pen)
{
    if (!pen->material)
        fail("no material is in use for a ", kinds[kind].name);
    if (kind == PLANE && scene.plane_count == MAX_PLANES)
        fail("there are too many planes", "");
    if (scene.shape_count == scene.shape_capacity) {
        scene.shape_capacity = 2 * scene.shape_capacity + 32;
        scene.shapes = resize(scene.shapes, scene.shape_capacity, sizeof *scene.shapes);
    }
    struct shape *shape =
        kind == PLANE ? &scene.planes[scene.plane_count++] : &scene.shapes[scene.shape_count++];
    shape->kind = &kinds[kind];
    shape->material = pen->material;
    shape->bounds = NOTHING;
    return shape;
}

static void include_point(struct shape *shape, vec p)
{
    vec margin = {NEAR, NEAR, NEAR};
    include(&shape->bounds, subtract(p, margin), add(p, margin));
}

static void read_solid(int kind, const struct pen *pen)
{
    struct shape *shape = new_shape(kind, pen);
    double r = shape->as.solid.thickness = kind == TORUS ? fabs(read_number()) : 0;
    double height = kind == TORUS || kind == DISC ? r : 1;
    shape->as.solid.from_world = invert(&pen->to_world);
    for (int i = 0; i < 8; i++) {
        vec corner = {i & 1 ? 1 + r : -1 - r, i & 2 ? height : -height, i & 4 ? 1 + r : -1 - r};
        include_point(shape, map_point(&pen->to_world, corner));
    }
}

static void read_plane(const struct pen *pen)
{
    struct shape *shape = new_shape(PLANE, pen);
    struct transform inverse = invert(&pen->to_world);
    vec normal = unit(read_vector());
    vec point = map_point(&pen->to_world, scale(normal, read_number()));
    shape->as.plane.normal = unit(map_transposed(&inverse, normal));
    shape->as.plane.offset = dot(point, shape->as.plane.normal);
}

struct vertex {
    vec place, normal;
};

/* A vertex's normal is the mean of its faces', so a mesh looks smooth. */
static void read_mesh(const struct pen *pen, int vertex_count, int face_count, bool lists_faces)
{
    struct vertex *vertices = resize(NULL, vertex_count, sizeof *vertices);
    struct vertex *(*faces)[3] = resize(NULL, face_count, sizeof *faces);
    for (int i = 0; i < vertex_count; i++)
        vertices[i] = (struct vertex){.place = map_point(&pen->to_world, read_vector())};
    for (int i = 0; i < face_count; i++) {
        struct vertex **v = faces[i];
        for (int corner = 0; corner < 3; corner++)
            v[corner] = &vertices[lists_faces ? read_whole(0, vertex_count - 1) : corner];
        vec normal = cross(subtract(v[1]->place, v[0]->place), subtract(v[2]->place, v[0]->place));
        for (int corner = 0; corner < 3; corner++)
            v[corner]->normal = add(v[corner]->normal, normal);
    }
    for (int i = 0; i < face_count; i++) {
        struct shape *shape = new_shape(TRIANGLE, pen);
        shape->as.triangle.corner = faces[i][0]->place;
        for (int corner = 0; corner < 3; corner++) {
            const struct vertex *v = faces[i][corner];
            if (corner > 0)
                shape->as.triangle.edges[corner - 1] = subtract(v->place, faces[i][0]->place);
            shape->as.triangle.normals[corner] = unit(v->normal);
            include_point(shape, v->place);
        }
    }
    free(vertices);
    free(faces);
}

static bool read_shape(const struct pen *pen)
{
    for (int kind = 0; kind < KINDS; kind++) {
        if (!accept(kinds[kind].name))
            continue;
        if (kind == PLANE)
            read_plane(pen);
        else if (kind == TRIANGLE)
            read_mesh(pen, 3, 1, false);
        else
            read_solid(kind, pen);
        return true;
    }
    if (!accept("mesh"))
        return false;
    int vertex_count = read_whole(3, 1000000);
    read_mesh(pen, vertex_count, read_whole(1, 1000000), true);
    return true;
}

static bool read_transformation(struct pen *pen)
{
    struct transform step = IDENTITY;
    if (accept("move")) {
        step.origin = read_vector();
    } else if (accept("scale")) {
        step.x.x = read_number();
        step.y.y = read_number();
        step.z.z = read_number();
    } else if (accept("turn")) {
        vec axis = unit(read_vector());
        double angle = read_number() * PI / 180;
        step.x = rotate(step.x, axis, angle);
        step.y = rotate(step.y, axis, angle);
        step.z = rotate(step.z, axis, angle);
    } else {
        return false;
    }
    pen->to_world = compose(&pen->to_world, &step);
    return true;
}

static void read_group(struct pen pen, int depth)
{
    while (!accept(depth ? "}" : "")) {
        if (read_transformation(&pen) || read_shape(&pen))
            continue;
        if (depth < MAX_DEPTH && accept("{")) {
            read_group(pen, depth + 1);
        } else if (accept("use")) {
            pen.material = read_material_name();
        } else if (accept("material")) {
            read_material();
        } else if (accept("light")) {
            read_light();
        } else if (accept("camera")) {
            read_camera();
        } else if (accept("sky")) {
            scene.horizon = read_vector();
            scene.zenith = read_vector();
        } else if (accept("image")) {
            scene.width = read_whole(1, 4096);
            scene.height = read_whole(1, 4096);
        } else {
            fail("did not expect ", *word ? word : "the end");
        }
    }
}

int main(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "-p") != 0))
        fail("the arguments are wrong", "");
    scene.width = scene.height = 32;
    scene.camera = IDENTITY;
    next_word();
    if (!*word)
        fail("there is no input", "");
    read_group((struct pen){IDENTITY, NULL}, 0);
    build_hierarchy();
    vec *pixels = render();
    (argc == 2 ? write_ppm : write_summary)(pixels);
    free(pixels);
    free(nodes);
    free(order);
    free(scene.shapes);
    return 0;
}
