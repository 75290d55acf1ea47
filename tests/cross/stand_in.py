"""GPUs that are not at hand, as stand_in.c presents them."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

AMD = "Advanced Micro Devices, Inc."
INTEL = "Intel(R) Corporation"
LANES = ("", 2, 3, 4, 8, 16)
DOUBLES = [f"{use}double{lanes}" for use in ("", "convert_", "as_") for lanes in LANES]
LONG_ATOMICS = [
    f"atom_{op}"
    for op in ["add", "sub", "xchg", "inc", "dec", "cmpxchg", "min", "max", "and", "or", "xor"]
]
SUBGROUPS = ["get_sub_group_size", "get_sub_group_id", "get_sub_group_local_id"]


def can_stand_in() -> bool:
    return sys.platform == "linux" and shutil.which("cc") is not None


def refusals(names: list[str]) -> list[str]:
    return [f"#undef {name}\n#define {name} the_gpu_lacks_{name}" for name in names]


@dataclass(frozen=True)
class Gpu:
    name: str
    vendor: str
    units: int
    clock_mhz: int = 1300
    group: int = 256
    local_bytes: int = 64 << 10
    has_double: bool = True
    has_long_atomics: bool = True

    def environment(self, folder: Path) -> dict[str, str]:
        """For a process that sees only this GPU. The library is built in the folder."""
        library = folder / "stand_in.so"
        source = Path(__file__).with_suffix(".c")
        if not library.exists():
            subprocess.run(
                ["cc", "-O1", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True
            )
        extensions = {
            "cl_khr_byte_addressable_store": True,
            "cl_khr_fp64": self.has_double,
            "cl_khr_int64_base_atomics": self.has_long_atomics,
            "cl_khr_int64_extended_atomics": self.has_long_atomics,
            "cl_khr_subgroups": False,
        }
        hidden = [name for name, is_there in extensions.items() if not is_there]
        # Kernels keep their branches for x86, without which PoCL crashes on some.
        hidden.append("__NV_CL_C_VERSION")
        lacking = SUBGROUPS + DOUBLES * (not self.has_double)
        prefix = refusals(lacking)
        if not self.has_long_atomics:
            # NVIDIA's compiler has these names for its atomics of 32 bits too.
            prefix += ["#ifndef __NV_CL_C_VERSION", *refusals(LONG_ATOMICS), "#endif"]
        prefix += [f"#undef {name}" for name in hidden]
        told = {
            "NAME": self.name,
            "VENDOR": self.vendor,
            "UNITS": self.units,
            "CLOCK_MHZ": self.clock_mhz,
            "GROUP": self.group,
            "LOCAL_BYTES": self.local_bytes,
            "HAS_DOUBLE": int(self.has_double),
            "EXTENSIONS": " ".join(name for name, is_there in extensions.items() if is_there),
            "PREFIX": "\n".join([*prefix, "#line 1\n"]),
            "OPTIONS": "" if self.has_double else "-cl-single-precision-constant",
        }
        return {f"STAND_IN_{name}": str(value) for name, value in told.items()} | {
            "LD_PRELOAD": str(library),
            "NDCL_CACHE_DIR": str(folder / "programs"),
            "NDCL_TUNING_FILE": str(folder / "no-tuning.json"),
            "NDCL_DEVICE": "0",
        }


GPUS = {
    gpu.name: gpu
    for gpu in (
        Gpu("gfx906", AMD, 60),
        Gpu("gfx90a", AMD, 104),
        Gpu("gfx1030", AMD, 40),
        Gpu("tgllp", INTEL, 96, group=512, has_double=False),
        Gpu("dg2", INTEL, 512, group=1024, has_double=False),
        Gpu("apple", "Apple", 8, local_bytes=32 << 10, has_double=False, has_long_atomics=False),
    )
}
