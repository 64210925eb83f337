"""The independent tools that tests compare the lab with. A test skips when its tool is absent."""

import shutil

import pytest

CROSS = "mips64el-linux-gnuabi64-"
DEBIAN_PACKAGES = {
    "gcc": "gcc",
    f"{CROSS}gcc": "gcc-mips64el-linux-gnuabi64",
    f"{CROSS}as": "binutils-mips64el-linux-gnuabi64",
    f"{CROSS}objdump": "binutils-mips64el-linux-gnuabi64",
    f"{CROSS}objcopy": "binutils-mips64el-linux-gnuabi64",
    f"{CROSS}readelf": "binutils-mips64el-linux-gnuabi64",
    f"{CROSS}addr2line": "binutils-mips64el-linux-gnuabi64",
    "qemu-mips64el": "qemu-user",
    "chromium": "chromium",
    "csmith": "csmith",
}


def tool(name):
    """The path of a reference tool."""
    return shutil.which(name) or pytest.skip(f"needs {name} (Debian: {DEBIAN_PACKAGES[name]})")


def cross(name):
    """The path of a MIPS64 cross tool: gcc, as, objdump and so on."""
    return tool(CROSS + name)


def qemu():
    """The command that runs a Loongson executable."""
    return [tool("qemu-mips64el"), "-cpu", "Loongson-3A1000"]
