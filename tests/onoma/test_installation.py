import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("agents", "evals", "graphs", "onoma", "onoma_core", "owner_bridge", "prompts")


def test_the_wheel_holds_every_file_and_no_init_that_another_library_owns():
    for package in PACKAGES:
        shutil.copytree(ROOT / package, Path("source", package), ignore=shutil.ignore_patterns("__pycache__"))
    expected = {file.relative_to("source").as_posix() for file in Path("source").rglob("*") if file.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, "source")
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd="source", check=True, capture_output=True)
    packed = set(zipfile.ZipFile(next(Path().glob("*.whl"))).namelist())
    assert expected <= packed
    assert not packed & {"agents/__init__.py", "evals/__init__.py"}


def test_the_command_works_in_a_folder_with_the_users_own_prompts_py(server):
    Path("prompts.py").write_text("raise SystemExit('shadowed')")
    Path("in.txt").write_text("Orla left.")
    command = Path(sys.executable).with_name("onoma")
    options = "--labels", "PER", "--method", "vanilla", "--base-url", server.url, "--model", "m"
    assert subprocess.run([command, "extract", "in.txt", *options]).returncode == 0
    assert len(server.calls) == 1
