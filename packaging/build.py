#!/usr/bin/env python3
"""Makes the npm packages and the Python wheels from binaries that are already built.

    packaging/build.py dist x86_64-unknown-linux-gnu=target/release/banister

Each binary gives a wheel and a platform's npm package. The main npm package is made too. It needs only
Python 3.11, and the same binaries always give the same bytes.
"""

import argparse
import base64
import gzip
import hashlib
import io
import json
import re
import stat
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CRATE = tomllib.loads((PROJECT / "Cargo.toml").read_text(encoding="utf-8"))["package"]


@dataclass(frozen=True)
class Platform:
    os: str
    cpu: str
    wheel_tags: tuple[str, ...]
    # Empty for a static binary.
    libc: str = ""

    @property
    def npm_name(self) -> str:
        return f"@banister/{self.os}-{self.cpu}"

    @property
    def program(self) -> str:
        return "banister.exe" if self.os == "win32" else "banister"


PLATFORMS = {
    # A static binary runs beside either C library.
    "x86_64-unknown-linux-musl": Platform("linux", "x64", ("manylinux_2_17_x86_64", "musllinux_1_1_x86_64")),
    "aarch64-unknown-linux-musl": Platform("linux", "arm64", ("manylinux_2_17_aarch64", "musllinux_1_1_aarch64")),
    "x86_64-apple-darwin": Platform("darwin", "x64", ("macosx_10_12_x86_64",)),
    "aarch64-apple-darwin": Platform("darwin", "arm64", ("macosx_11_0_arm64",)),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", ("win_amd64",)),
    # What `cargo build` gives on most Linux machines. PyPI refuses these tags, which promise no glibc version.
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", ("linux_x86_64",), libc="glibc"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", ("linux_aarch64",), libc="glibc"),
}


@dataclass(frozen=True)
class File:
    path: str
    content: bytes
    mode: int = 0o644


def from_project(name: str, folder: str = "") -> File:
    return File(folder + name, (PROJECT / name).read_bytes())


def write_npm_package(folder: Path, name: str, fields: dict[str, object], files: list[File]) -> Path:
    manifest = {"name": name, **{key: CRATE[key] for key in ("version", "description", "license")}, **fields}
    if "repository" in CRATE:
        manifest["repository"] = {"type": "git", "url": f"git+{CRATE['repository']}.git"}
    files = [File("package.json", json.dumps(manifest, indent=2).encode() + b"\n"), from_project("LICENSE"), *files]
    path = folder / f"{name.lstrip('@').replace('/', '-')}-{CRATE['version']}.tgz"
    with gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
        for file in files:
            entry = tarfile.TarInfo(f"package/{file.path}")
            entry.size, entry.mode = len(file.content), file.mode
            tar.addfile(entry, io.BytesIO(file.content))
    return path


def write_main_package(folder: Path) -> Path:
    fields: dict[str, object] = {
        "keywords": CRATE["keywords"],
        "bin": {"banister": "launcher.cjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {platform.npm_name: CRATE["version"] for platform in PLATFORMS.values()},
    }
    launcher = File("launcher.cjs", (PROJECT / "packaging/launcher.cjs").read_bytes(), 0o755)
    return write_npm_package(folder, "banister", fields, [launcher, from_project("README.md")])


def write_platform_package(folder: Path, platform: Platform, binary: bytes) -> Path:
    program = f"bin/{platform.program}"
    fields: dict[str, object] = {
        "os": [platform.os],
        # Windows on Arm runs x64 programs.
        "cpu": [platform.cpu, "arm64"] if platform.os == "win32" else [platform.cpu],
        # The link gives the hooks one path to the binary, whatever the platform.
        "bin": {"banister-native": program},
        "preferUnplugged": True,
    }
    if platform.libc:
        fields["libc"] = [platform.libc]
    return write_npm_package(folder, platform.npm_name, fields, [File(program, binary, 0o755)])


def python_version(version: str) -> str:
    """Cargo's `1.0.0-rc.1` is Python's `1.0.0rc1`."""
    parts = re.fullmatch(r"([\d.]+)(?:-(alpha|beta|rc)\.?(\d+))?", version)
    if not parts:
        raise SystemExit(f"a wheel cannot have the version {version}; a pre-release must be alpha.N, beta.N or rc.N")
    release, stage, number = parts.groups()
    return release + ({"alpha": "a", "beta": "b", "rc": "rc"}[stage] + number if stage else "")


def write_wheel(folder: Path, platform: Platform, binary: bytes) -> Path:
    """Installers put a wheel's scripts into the environment as they are, so `banister` is the binary itself."""
    version = python_version(CRATE["version"])
    stem = f"banister-{version}"
    metadata = (
        f"Metadata-Version: 2.4\nName: banister\nVersion: {version}\nSummary: {CRATE['description']}\n"
        f"License-Expression: {CRATE['license']}\nLicense-File: LICENSE\nDescription-Content-Type: text/markdown\n\n"
    )
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platform.wheel_tags)
    files = [
        File(f"{stem}.data/scripts/{platform.program}", binary, 0o755),
        from_project("LICENSE", f"{stem}.dist-info/licenses/"),
        File(f"{stem}.dist-info/METADATA", metadata.encode() + from_project("README.md").content),
        File(f"{stem}.dist-info/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\n{tags}".encode()),
    ]
    record = f"{stem}.dist-info/RECORD"
    files.append(File(record, ("".join(map(record_line, files)) + f"{record},,\n").encode()))
    path = folder / f"{stem}-py3-none-{'.'.join(platform.wheel_tags)}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for file in files:
            entry = zipfile.ZipInfo(file.path)
            # The mode counts only in an entry that claims to come from Unix.
            entry.create_system, entry.external_attr = 3, (stat.S_IFREG | file.mode) << 16
            wheel.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return path


def record_line(file: File) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).decode().rstrip("=")
    return f"{file.path},sha256={digest},{len(file.content)}\n"


def target_and_binary(argument: str) -> tuple[Platform, Path]:
    target, _, path = argument.partition("=")
    if target not in PLATFORMS:
        raise argparse.ArgumentTypeError(f"{target} is not one of {', '.join(PLATFORMS)}")
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {path!r}")
    return PLATFORMS[target], Path(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the packages go")
    parser.add_argument("binaries", metavar="TARGET=BINARY", type=target_and_binary, nargs="+")
    args = parser.parse_args()
    if len({platform.npm_name for platform, _ in args.binaries}) < len(args.binaries):
        parser.error("two of the binaries are for the same system and processor")
    args.folder.mkdir(parents=True, exist_ok=True)
    print(write_main_package(args.folder))
    for platform, path in args.binaries:
        binary = path.read_bytes()
        print(write_platform_package(args.folder, platform, binary))
        print(write_wheel(args.folder, platform, binary))


if __name__ == "__main__":
    main()
