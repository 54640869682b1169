"""The size of the core install, `pip install .`, by package, each source tree in a fresh virtual environment.

    python benchmarks/install_size.py [SOURCE_TREE ...]

A package's size is that of the files which pip records for it, compiled ones included. pip itself is left out.
"""

import argparse
import os
import subprocess
import venv
from importlib.metadata import distributions
from pathlib import Path

from harness import scratch

SHOWN = 20


def megabytes_by_package(source: Path) -> dict[str, float]:
    with scratch() as folder:
        venv.create(folder, with_pip=True)
        pip = [folder / "bin" / "python", "-m", "pip", "--disable-pip-version-check"]
        install = [*pip, "install", "--quiet", "--constraint", source / "constraints.txt", source]
        subprocess.run(install, check=True, env=os.environ | {"PYTHONPATH": ""})
        return {
            package.name: sum(file.locate().stat().st_size for file in package.files or ()) / 1e6
            for package in distributions(path=list(map(str, folder.glob("lib/*/site-packages"))))
            if package.name not in ("pip", "setuptools")
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="*", type=Path, default=[Path(__file__).parents[1]])
    for source in parser.parse_args().sources:
        sizes = sorted(megabytes_by_package(source.resolve()).items(), key=lambda entry: -entry[1])
        print(f"{source}: {sum(size for _, size in sizes):.0f} MB in {len(sizes)} packages")
        for name, size in [*sizes[:SHOWN], ("the rest", sum(size for _, size in sizes[SHOWN:]))]:
            print(f"  {size:6.1f}  {name}")


if __name__ == "__main__":
    main()
