"""Where exports go. They appear whole or not at all."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

PathLike = str | os.PathLike[str]
SUFFIXES = (".csv", ".tex", ".html")


def _with_parent(path: PathLike) -> Path:
    target = Path(path).expanduser()
    if not target.resolve().parent.is_dir():
        raise FileNotFoundError(f"cannot save {target}: the folder {target.parent} does not exist")
    return target


def check_table_path(path: PathLike) -> Path:
    target = _with_parent(path)
    if target.suffix.lower() not in SUFFIXES:
        raise ValueError(f"the name of the file must end in one of {', '.join(SUFFIXES)}, not {target.name!r}")
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(f"cannot save {target}: it is not a file that may be written")
    return target


def check_folder(path: PathLike) -> Path:
    target = _with_parent(path)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileExistsError(f"cannot export to {target}: it exists and is not an empty folder; choose a new name")
    return target


@contextlib.contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """A path to write a file or a folder to, which takes the place of `target` once that has worked."""
    destination = target.resolve()
    draft = destination.with_name(f".{secrets.token_hex(6)}")
    try:
        yield draft
        if destination.exists():
            shutil.copymode(destination, draft)
            if destination.is_dir():
                destination.rmdir()
        draft.replace(destination)
    except OSError as error:
        raise OSError(error.errno, f"cannot save {target}: {error.strerror}") from None
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)
