flat in float id;

layout(location = 0) out float nearness;
layout(location = 1) out float label;

void main() {
    nearness = gl_FragCoord.w;
    label = id / 65535.0;
}
