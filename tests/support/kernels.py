from pathlib import Path

SCALE = """kernel void scale(global const float* src, global float* dst, float gain) {
  size_t i = get_global_id(0); dst[i] = gain * src[i];
}
"""


def kernel(parameters, body, before="", name="k.cl"):
    """Writes a kernel whose body, on line 2 plus those of `before`, knows its index i."""
    head = f"kernel void k({parameters}) {{ const size_t i = get_global_id(0);"
    Path(name).write_text(f"{before}{head}\n{body}\n}}\n")
    return name


def copier(body, before=""):
    return kernel("global const float* src, global float* dst", body, before)
