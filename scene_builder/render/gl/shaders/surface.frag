// Follows cpu/shading.py term by term.
uniform sampler2D nearness, openness, shadows, lights;
uniform sampler2DArray textures;
uniform vec3 finishes[2 * MATERIALS];
uniform vec3 eye;
uniform vec4 lamp;
uniform int light_count;
uniform bool shadowed;
uniform float focal;

in vec3 position;
centroid in vec3 normal;
in vec2 uv;
flat in vec4 coat;

out vec4 colour;

float highlight(float cosine_squared, float tightness) {
    float spread = 1.0 + tightness * max(1.0 - cosine_squared, 0.0);
    return 1.0 / (spread * spread);
}

// Occlusion is known at centres only, so at an edge it comes from the neighbour that is nearest in depth.
float ambience() {
    const ivec2 around[4] = ivec2[](ivec2(1, 0), ivec2(0, 1), ivec2(-1, 0), ivec2(0, -1));
    ivec2 pixel = ivec2(gl_FragCoord.xy), best = pixel;
    float least = abs(texelFetch(nearness, pixel, 0).r - gl_FragCoord.w);
    for (int i = 0; i < 4 && least > SAME_DEPTH * gl_FragCoord.w; i++) {
        ivec2 other = clamp(pixel + around[i], ivec2(0), textureSize(nearness, 0) - 1);
        float gap = abs(texelFetch(nearness, other, 0).r - gl_FragCoord.w);
        if (gap < least) {
            least = gap;
            best = other;
        }
    }
    return texelFetch(openness, best, 0).r;
}

float unshadowed(vec3 n) {
    float below = max(lamp.y - position.y, 0.1), lift = below / lamp.w * SHADOW_OFFSET;
    float near = 1.0 / max(below - SHADOW_BIAS - lift * sqrt(max(1.0 - n.y * n.y, 0.0)), 0.05);
    float side = float(textureSize(shadows, 0).x);
    vec2 at = (position.xz + n.xz * lift - lamp.xz) * vec2(1.0, -1.0) * lamp.w / below + (side - 3.0) * 0.5;
    at = clamp(at, 0.0, side - 4.0);
    vec2 part = fract(at);
    vec4 across = vec4(1.0 - part.x, 1.0, 1.0, part.x), down = vec4(1.0 - part.y, 1.0, 1.0, part.y);
    float blocked = 0.0;
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++)
            blocked += texelFetch(shadows, ivec2(at) + ivec2(x, y), 0).r > near ? across[x] * down[y] : 0.0;
    return 1.0 - blocked / 9.0;
}

void main() {
    int material = int(coat.a);
    vec3 first = finishes[2 * material], second = finishes[2 * material + 1];
    float shine = first.x, tight = first.y, mirror = first.z, glow = second.x, warmth = second.y, density = second.z;
    vec3 n = normal * inversesqrt(dot(normal, normal) + 1e-12), back = eye - position, v = normalize(back);
    float facing = dot(n, v), fill = 1.0 / (1.0 + dot(back, back) / (FILL_RANGE * FILL_RANGE));

    float footprint = density / (gl_FragCoord.w * focal) * 0.8 * inversesqrt(max(facing, 0.05));
    float texel = textureLod(textures, vec3(uv * density / SIDE, material), log2(max(footprint, 1.0))).r;
    float grain = (texel * 255.0 - 128.0) / 256.0;

    float diffuse = 0.0, gleam = 0.0, total = 0.0;
    for (int k = 0; k < light_count; k++) {
        vec3 ray = texelFetch(lights, ivec2(k, 0), 0).xyz - position, l = normalize(ray);
        float power = 1.0 / (1.0 + dot(ray, ray) / (KEY_RANGE * KEY_RANGE)), cosine = dot(n, l);
        float spot = highlight((cosine + facing) * (cosine + facing) / (2.001 + 2.0 * dot(v, l)), tight);
        diffuse += power * max(cosine + WRAP, 0.0) / (1.0 + WRAP);
        gleam += power * spot * clamp(cosine * 4.0, 0.0, 1.0);
        total += power;
    }

    float front = max(facing, 0.0), clear = ambience();
    float key = (shadowed ? unshadowed(n) : 1.0) * (0.4 + 0.6 * clear) / max(total, 1.0);
    float soft = AMBIENT * (1.0 + SKY * max(n.y, 0.0) + 0.12 * n.x) * clear;
    soft += FILL * fill * (0.25 + 0.75 * front) * (0.3 + 0.7 * clear);
    vec3 reflected = 2.0 * front * n - v;
    float band = clamp(1.4 - 4.0 * abs(abs(reflected.x) - 0.55), 0.0, 1.0);
    float room = (0.42 + 0.5 * clamp(reflected.y * 1.5 + 0.5, 0.0, 1.0) + 0.3 * band) * clear;
    soft = mix(mix(soft, room, mirror), 1.5, glow);
    float direct = KEY * diffuse * key * (1.0 - 0.6 * mirror) * (1.0 - glow);
    float white = shine * (gleam * key * 1.6 + 0.45 * fill * highlight(front * front, tight * 1.5));
    vec3 paint = coat.rgb / 255.0 * (1.0 + grain + grain * warmth * vec3(-1.0, 0.0, 1.0));
    vec3 light = paint * paint * (soft + direct * KEY_TINT) + white, over = max(light - KNEE, 0.0);
    colour = vec4(sqrt(max(light, 0.0) - over * over / (over + 1.0 - KNEE)), 1.0);
}
