// Follows cpu/occlusion.py.
uniform sampler2D nearness;
uniform ivec2 steps[PAIRS];
uniform float focal;

out float openness;

float nearness_at(ivec2 pixel) {
    return texelFetch(nearness, pixel, 0).r;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    ivec2 room = min(pixel, textureSize(nearness, 0) - 1 - pixel);
    float own = nearness_at(pixel), depth = 1.0 / (own + 1e-6), sum = 0.0;
    for (int pair = 0; pair < PAIRS; pair++) {
        if (any(greaterThan(abs(steps[pair]), room))) continue;
        float apart = length(vec2(steps[pair])) / focal;
        vec2 rise = vec2(nearness_at(pixel + steps[pair]), nearness_at(pixel - steps[pair])) * depth - 1.0;
        float weight = clamp(1.0 - max(rise.x, rise.y) / (apart * DEPTH + GAP * own), 0.0, 1.0);
        vec2 slope = rise / (apart + abs(rise));
        sum += weight * max(slope.x + slope.y - BIAS, 0.0);
    }
    float closed = sum * STRENGTH / PAIRS;
    closed *= closed / (closed + TOE);
    openness = 1.0 / (1.0 + closed * (1.0 + closed));
}
