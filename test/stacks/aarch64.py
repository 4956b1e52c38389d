"""Debian's arm64 packages in a folder of their own, and the project built against them."""
import os
import shutil
import struct

from commands import SOURCE, run
from environments import HOME

FOLDER = HOME / "aarch64"
SYSROOT = FOLDER / "sysroot"
LIBRARIES = SYSROOT / "usr/lib/aarch64-linux-gnu"
BUILD = SOURCE / "build/aarch64"
LARGE_PAGE = 65536
PACKAGES = ["libc6-dev", "libglib2.0-dev", "libjansson-dev", "libotf2-trace-dev", "libdw-dev", "libarchive-dev",
            "zlib1g-dev", "libcapstone-dev", "libzstd-dev", "libmpich-dev", "libopenmpi-dev", "libgomp1",
            "libomp5-14"]


def fit_large_pages(library):
    """qemu imitates large pages badly: it cuts a mapping off at the end of the file, and gives the loader only 4 KiB
    of its last page."""
    with library.open("r+b") as file:
        head = file.read(4096)
        if not head.startswith(b"\x7fELF"):
            return
        start, entry_size, count = struct.unpack_from("<Q14xHH", head, 32)
        last = max(entry for entry in range(start, start + count * entry_size, entry_size)
                   if struct.unpack_from("<I", head, entry) == (1,))  # PT_LOAD
        address, size = struct.unpack_from("<16xQ16xQ", head, last)
        size += -(address + size) % LARGE_PAGE
        file.truncate(max(address + size, library.stat().st_size) + LARGE_PAGE)
        if library.name.startswith("ld-linux"):
            file.seek(last + 40)
            file.write(struct.pack("<Q", size))


def unpack_sysroot():
    """apt gets a state of its own, so the machine's package database never hears of arm64."""
    listing = SYSROOT / "requested.txt"
    if listing.exists() and listing.read_text().split() == PACKAGES:
        return
    state = FOLDER / "apt"
    shutil.rmtree(FOLDER, ignore_errors=True)
    for folder in state / "lists/partial", state / "archives/partial", SYSROOT:
        folder.mkdir(parents=True)
    (state / "status").touch()
    apt = ["apt-get", "-qq", *(f"-o{option}" for option in [
        "APT::Architecture=arm64", "APT::Architectures=arm64", f"Dir::State={state}", f"Dir::Cache={state}",
        f"Dir::State::status={state}/status", "Debug::NoLocking=1"])]
    run(*apt, "update", timeout=600)
    run(*apt, "install", "--yes", "--download-only", "--no-install-recommends", *PACKAGES, timeout=1800)
    for package in state.glob("archives/*.deb"):
        # Compilers and interpreters come along as dependencies, and are of no use here.
        if package.name.startswith(("lib", "zlib", "linux-libc", "openmpi", "mpich", "uuid")):
            run("dpkg-deb", "--extract", package, SYSROOT)
    shutil.rmtree(state)
    for link in SYSROOT.rglob("*"):
        if link.is_symlink() and link.readlink().is_absolute():
            target = SYSROOT / link.readlink().relative_to("/")
            link.unlink()
            link.symlink_to(target)
    for library in SYSROOT.rglob("*.so*"):
        if library.is_file() and not library.is_symlink():
            fit_large_pages(library)
    listing.write_text("\n".join(PACKAGES))


COMPILER = ["aarch64-linux-gnu-gcc", f"--sysroot={SYSROOT}", "-mbranch-protection=standard"]
LINK_OPTIONS = [f"-L{SYSROOT}/usr/lib/gcc/aarch64-linux-gnu/12", f"-Wl,-rpath-link={LIBRARIES}:{LIBRARIES}/openmpi/lib"]


def build_project():
    """Returns the folder of the installed commands."""
    cross_file = FOLDER / "cross.ini"
    if not cross_file.exists() or not (BUILD / "build.ninja").exists():
        shutil.rmtree(BUILD, ignore_errors=True)
        cross_file.write_text(f"""
[binaries]
c = {["ccache"] * bool(shutil.which("ccache")) + COMPILER}
ar = 'aarch64-linux-gnu-ar'
pkgconfig = 'pkg-config'
[built-in options]
c_link_args = {LINK_OPTIONS}
[properties]
sys_root = '{SYSROOT}'
pkg_config_libdir = '{LIBRARIES}/pkgconfig'
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
""")
        run("meson", "setup", BUILD, SOURCE, "--cross-file", cross_file, "--prefix", BUILD / "installed",
            "-Dwerror=true", "-Dc_args=-g1", "-Drecorder=enabled", "-Dloops=enabled", "-Dtests=disabled",
            "-Dpatan-mpi=disabled", "-Dpapi=disabled")
    run("meson", "install", "-C", BUILD, "--quiet", timeout=1800)
    return BUILD / "installed/bin"


# Within namespaces of its own, the kernel hands every aarch64 program to qemu, so that they can start each other.
ELF_HEAD = r"\x7fELF\x02\x01\x01" + r"\x00" * 9 + r"\x02\x00\xb7\x00"
ELF_MASK = r"\xff" * 7 + r"\x00" + r"\xff" * 8 + r"\xfe\xff\xff\xff"
EMULATE = """mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
printf %s "$0" >/proc/sys/fs/binfmt_misc/register && exec "$@" """


def emulate(*command, page_size=4096, root=SYSROOT, **options):
    """Runs a command of either architecture. The processor has pointer authentication, BTI and SVE."""
    rule = f":aarch64:M::{ELF_HEAD}:{ELF_MASK}:{shutil.which('qemu-aarch64-static')}:F"
    # qemu's own signing is many times quicker than Arm's cipher.
    variables = dict(QEMU_LD_PREFIX=str(root), QEMU_CPU="max,pauth-impdef=on", QEMU_PAGESIZE=str(page_size))
    return run("unshare", "-Urm", "sh", "-c", EMULATE, rule, *command, env=os.environ | variables, **options)
