// Gives each pixel of the HUD's picture in the encoding of the program's frame.
#version 450

const int kAsItIs = 0;
const int kLinear = 1;
const int kScRgb = 2;
const int kPq = 3;

// The brightness of white on an HDR screen, from ITU-R BT.2408, in cd/m^2.
const float kWhite = 203.0;

layout(binding = 0) readonly buffer Picture { uint pixels[]; };
layout(push_constant) uniform Place {
    ivec2 corner;
    ivec2 size;
    int encoding;
};
layout(location = 0) out vec4 colour;

vec3 linear_of(vec3 srgb) {
    return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

// The primaries of BT.2020, and the curve of SMPTE ST 2084.
vec3 pq_of(vec3 linear) {
    const mat3 kWiden = mat3(0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0114, 0.8956);
    vec3 curved = pow(kWiden * linear * (kWhite / 10000.0), vec3(0.1593017578125));
    return pow((0.8359375 + 18.8515625 * curved) / (1.0 + 18.6875 * curved), vec3(78.84375));
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) - corner;
    colour = unpackUnorm4x8(pixels[at.y * size.x + at.x]);
    if (encoding != kAsItIs && colour.a > 0.0) {
        vec3 linear = linear_of(colour.rgb / colour.a);
        vec3 scaled = encoding == kScRgb ? linear * (kWhite / 80.0) : linear;
        colour.rgb = colour.a * (encoding == kPq ? pq_of(linear) : scaled);
    }
}
