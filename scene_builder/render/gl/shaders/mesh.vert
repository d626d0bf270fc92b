// Row 0 of the frame is OpenGL's lowest, so that a frame is read back top row first.
uniform mat4 projection;
uniform vec4 pose[2];  // The yaw's sine and cosine, an id to add, nothing; then the position.
uniform bool casting;

in vec3 vertex;
in vec3 direction;
in vec2 chart;
in vec4 paint;  // The colour and the material, from 0 to 255.
in float owner;

out vec3 position;
centroid out vec3 normal;
out vec2 uv;
flat out vec4 coat;
flat out float id;

vec3 turned(vec3 v) {
    return vec3(v.x * pose[0].y + v.z * pose[0].x, v.y, v.z * pose[0].y - v.x * pose[0].x);
}

void main() {
    position = turned(vertex) + pose[1].xyz;
    normal = turned(direction);
    uv = chart;
    coat = paint;
    id = owner + pose[0].z;
    bool skipped = casting && (id == 0.0 || int(paint.a) == GLOW);
    gl_Position = skipped ? vec4(2.0, 2.0, 2.0, 1.0) : projection * vec4(position, 1.0);
}
