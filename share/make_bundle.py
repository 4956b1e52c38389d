"""make_bundle.py FOLDER: writes FOLDER/patan-VERSION-linux-x86_64.tar.gz, which runs wherever there is glibc 2.28.

The compiler, the libraries and the MPIs' headers come from conda-forge, which builds for old systems. They are kept in
FOLDER/bundle for the next run.
"""
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
GLIBC = (2, 28)
GLIBC_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux-x86-64)\.so\.\d")
TOOLCHAIN = ("gcc=13", "gxx=13", "sysroot_linux-64=2.28", "glib", "jansson", "libarchive", "elfutils>=0.189",
             "liblzma-devel", "zstd", "zlib", "bzip2", "papi", "libcapstone", "llvm-openmp")
MPIS = ("openmpi=5", "mpich=5")


def run(*command: str | Path, cwd: Path | None = None) -> str:
    result = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True)
    if result.returncode:
        sys.exit(f"{result.stdout}\nThe bundle was not made, because this failed: {' '.join(map(str, command))}")
    return result.stdout


def environment_create(prefix: Path, *arguments: str) -> Path:
    listing = prefix / "requested.txt"
    if not listing.exists() or listing.read_text().split() != list(arguments):
        if not shutil.which("micromamba"):
            sys.exit("The bundle is made from conda-forge's packages. Install micromamba, and put it on PATH.")
        print(f"Installing {prefix}", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel",
            "conda-forge", *arguments)
        listing.write_text("\n".join(arguments))
    return prefix


def otf2_unpack(work: Path) -> Path:
    """Takes the subproject's source from Debian, so that the bundle needs no host but those of the packages."""
    folder = SOURCE / "subprojects/otf2-3.0.2"
    if not folder.exists():
        apt = work / "apt"
        (apt / "lists/partial").mkdir(parents=True, exist_ok=True)
        site = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", "Codename: bookworm").split()
        if site:
            (apt / "sources.list").write_text(f"deb-src {site[0]} bookworm main\n")
            options = ["-oDir::Etc::SourceList=/dev/null", f"-oDir::Etc::SourceParts={apt}",
                       f"-oDir::State::Lists={apt}/lists", f"-oDir::Cache={apt}", "-qq"]
            run("apt-get", *options, "update")
            run("apt-get", *options, "source", "--download-only", "otf2", cwd=apt)
            run("tar", "--no-same-owner", "-xf", apt / "otf2_3.0.2.orig.tar.xz", "-C", folder.parent)
        else:
            run("meson", "subprojects", "download", "otf2", cwd=SOURCE)
    shutil.copy2(SOURCE / "subprojects/packagefiles/otf2/meson.build", folder)
    return folder


def package_files_write(folder: Path, toolchain: Path) -> None:
    """Descriptions for pkg-config that take the place of two packages' own."""
    folder.mkdir(exist_ok=True)
    # Only the tar writer is used. The shared library would bring OpenSSL, libxml2 and ICU.
    (folder / "libarchive.pc").write_text(
        f"Name: libarchive\nDescription:\nVersion: 3\nLibs: {toolchain}/lib/libarchive.a -Wl,--gc-sections "
        f"-L{toolchain}/lib -liconv -lbz2 -llzma -lzstd -lz\n")
    # The recorder loads PAPI from this folder.
    papi = (toolchain / "lib/pkgconfig/papi.pc").read_text()
    (folder / "papi.pc").write_text(re.sub(r"(?m)^libdir=.*", "libdir=$ORIGIN/libraries", papi))


def build(work: Path, toolchain: Path) -> Path:
    """Returns the installed tree."""
    mpis = [environment_create(work / mpi.split("=")[0], "--no-deps", mpi) for mpi in MPIS]
    # The oldest Python that the manual promises, so that each bundle checks the promise.
    python = environment_create(work / "python", "python=3.8")
    package_files_write(work / "pkgconfig", toolchain)
    folders = [work / "pkgconfig", *(prefix / "lib/pkgconfig" for prefix in (toolchain, *mpis))]
    (work / "native.ini").write_text(f"[binaries]\npython3 = '{python}/bin/python3'\n")
    for name in ("CFLAGS", "CPPFLAGS", "LDFLAGS", "PKG_CONFIG_PATH", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH"):
        os.environ.pop(name, None)
    os.environ.update(CC=f"{toolchain}/bin/gcc", PKG_CONFIG_LIBDIR=":".join(map(str, folders)))

    print("Building", flush=True)
    folder, tree = work / "build", work / "installed"
    run("meson", "setup", *["--reconfigure"] * (folder / "build.ninja").exists(), folder, SOURCE,
        "--native-file", work / "native.ini", "--prefix=/", "--libdir=lib", "--force-fallback-for=otf2",
        "-Dauto_features=enabled", "-Dtests=disabled", "-Dpatan-mpi=disabled", "-Ddebug=false",
        f"-Dc_args=-isystem{toolchain}/include -Werror=implicit-function-declaration")
    run("meson", "compile", "-C", folder)
    shutil.rmtree(tree, ignore_errors=True)
    run("meson", "install", "-C", folder, "--no-rebuild", "--destdir", tree)
    return tree


def needs_list(binary: Path) -> list[str]:
    return [name for name in run("patchelf", "--print-needed", binary).split() if not GLIBC_LIBRARY.fullmatch(name)]


def search_path_set(binary: Path, path: str) -> None:
    """An RPATH, unlike a RUNPATH, comes before the LD_LIBRARY_PATH that a cluster's modules set."""
    run("patchelf", "--remove-rpath", binary)
    if path:
        run("patchelf", "--force-rpath", "--set-rpath", path, binary)


def libraries_copy(names: list[str], toolchain: Path, folder: Path) -> None:
    for name in names:
        if not (folder / name).exists():
            run("strip", "--strip-unneeded", "-o", folder / name, toolchain / "lib" / name)
            search_path_set(folder / name, "$ORIGIN")
            libraries_copy(needs_list(folder / name), toolchain, folder)


def libraries_add(tree: Path, toolchain: Path) -> list[str]:
    """Returns their names. The libraries that are loaded into a program get no search path, and may need only glibc."""
    for guest in (tree / "lib/patan").rglob("*.so"):
        if needs_list(guest):
            sys.exit(f"{guest.name} would load {', '.join(needs_list(guest))} into the traced program")
        search_path_set(guest, "")
    folder = tree / "lib/patan/libraries"
    folder.mkdir()
    for program in (tree / "bin").iterdir():
        search_path_set(program, "$ORIGIN/../lib/patan/libraries")
        libraries_copy(needs_list(program), toolchain, folder)
    libraries_copy(run("patchelf", "--print-soname", toolchain / "lib/libpapi.so").split(), toolchain, folder)
    return [library.name for library in folder.iterdir()]


def licences_add(folder: Path, toolchain: Path, libraries: list[str], otf2: Path) -> None:
    """One folder for each package that has code in the bundle."""
    wanted = {f"lib/{name}" for name in (*libraries, "libarchive.a")}
    (folder / "otf2").mkdir(parents=True)
    shutil.copy(otf2 / "COPYING", folder / "otf2")
    rows = [f"otf2 {otf2.name.split('-')[1]}: BSD-3-Clause"]
    for record in sorted((toolchain / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if wanted.isdisjoint(package["files"]):
            continue
        wanted -= set(package["files"])
        rows.append(f"{package['name']} {package['version']} (build {package['build']}): {package['license']}")
        if "GCC-exception" in package["license"]:
            shutil.copytree(toolchain / "share/licenses/libstdc++", folder / package["name"])
        else:
            shutil.copytree(Path(package["link"]["source"]) / "info/licenses", folder / package["name"])
    if wanted:
        sys.exit(f"No licence was found for {', '.join(wanted)}")
    # PAPI's package includes libpfm4, but not its licence.
    shutil.copy("/usr/share/doc/libpfm4/copyright", folder / "papi/libpfm4.txt")
    # Several packages only refer to these.
    for name in ("GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3"):
        shutil.copy(Path("/usr/share/common-licenses") / name, folder)
    (folder / "README").write_text(
        "This bundle holds the libraries below. All but OTF2 are conda-forge's builds, whose recipes name their\n"
        "sources. You may replace those in lib/patan/libraries with your own.\n\n" + "\n".join(rows) + "\n")


def glibc_check(tree: Path) -> None:
    for binary in (*(tree / "bin").iterdir(), *(tree / "lib").rglob("*.so*")):
        needs = run("objdump", "-p", binary).partition("Version References:")[2]
        for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", needs):
            if (int(major), int(minor)) > GLIBC:
                sys.exit(f"{binary} needs glibc {major}.{minor}")


def main(output: Path) -> None:
    work = output / "bundle"
    work.mkdir(parents=True, exist_ok=True)
    toolchain = environment_create(work / "toolchain", *TOOLCHAIN)
    otf2 = otf2_unpack(work)
    tree = build(work, toolchain)
    licences_add(tree / "share/patan/licences", toolchain, libraries_add(tree, toolchain), otf2)
    shutil.copytree(SOURCE / "docs", tree / "share/doc/patan/docs")
    shutil.copy(SOURCE / "README.md", tree / "share/doc/patan")
    glibc_check(tree)

    version = json.loads(run("meson", "introspect", "--projectinfo", work / "build"))["version"]
    name = f"patan-{version}-linux-x86_64"
    run("tar", "-czf", output / f"{name}.tar.gz", "--owner=0", "--group=0", "--mode=u+w,go=rX", "--sort=name",
        f"--transform=s/^{tree.name}/{name}/", "-C", work, tree.name)
    print(output / f"{name}.tar.gz")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
