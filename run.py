"""Sets up Onoma in .venv on first use, then runs it. Needs only Python 3.11 or newer.

python run.py extract examples/harbour.txt --labels person,organization,location
python run.py test
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CPU_WHEELS = "https://download.pytorch.org/whl/cpu"
CHECKS = [
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    ["lint-imports"],
    ["mypy"],
    ["pytest", "-q", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"],
]


def set_up() -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Installing into {ENVIRONMENT}. This happens once, and takes a few minutes.", file=sys.stderr)
    # Making it again would copy Python onto itself, if it is active or was made with links.
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True)
    install = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "-c", ROOT / "constraints.txt"]
    if platform.system() == "Linux" and not shutil.which("nvidia-smi"):
        # PyPI's build brings gigabytes of CUDA. If this index is out of reach, the next step takes that one.
        cpu_only = ["torch", "--no-deps", "--index-url", CPU_WHEELS, "--retries", "0", "--timeout", "15"]
        subprocess.run([*install, *cpu_only], capture_output=True)
    subprocess.run([*install, "--editable", f"{ROOT}[dev]"], check=True)
    stamp.touch()


def main(arguments: list[str]) -> int:
    set_up()
    if arguments[:1] != ["test"]:
        return subprocess.call([PROGRAMS / "onoma", *arguments])
    # The tests run in several processes, whose models would otherwise each take every core.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    commands = [["pytest", "-q", *arguments[1:]]] if arguments[1:] else CHECKS
    failed = [name for name, *options in commands if subprocess.call([PROGRAMS / name, *options], cwd=ROOT)]
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Onoma needs Python 3.11 or newer.")
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("The installation failed, for the reason above. Run the command again to resume it.")
    except KeyboardInterrupt:
        sys.exit(130)
