"""Make a launcher's environment: `install.py HOME STAMP REQUIREMENTS...`."""

import fcntl
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def install(home: Path, stamp: str, requirements: list[str]) -> None:
    python, ready = home / "bin" / "python", home / "ready"
    if python.exists() and ready.exists() and ready.read_text() == stamp:
        return
    print(f"Setting up {home}. This takes about a minute, once.", flush=True)
    subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
    files = [word for path in requirements for word in ("--requirement", path)]
    pip = [python, "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-input"]
    subprocess.run([*pip, "install", "--compile", *files], check=True, stdin=subprocess.DEVNULL)
    [packages] = home.glob("lib/*/site-packages")
    (packages / "ohmyvet.pth").write_text(f"{ROOT}\n")
    # Where Python is told not to write bytecode, every start would compile the source again.
    source = [ROOT / "ohmyvet" / name for name in ("", "actors", "messages", "store")]
    subprocess.run([python, "-m", "compileall", "-q", *source], check=False)
    ready.write_text(stamp)


def main() -> None:
    home = Path(sys.argv[1])
    try:
        home.parent.mkdir(exist_ok=True)
        with home.with_suffix(".lock").open("w") as lock:
            # Two first commands may start at once.
            fcntl.flock(lock, fcntl.LOCK_EX)
            install(home, sys.argv[2], sys.argv[3:])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"The set-up failed: {error}\nIt needs a writable clone, Python's venv module and a"
            " package index. Mend that, and run the command again."
        )


if __name__ == "__main__":
    main()
