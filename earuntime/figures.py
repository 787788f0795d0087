"""`--plot FILE`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any


def plotter(path: Path | None) -> Callable[[Callable[[Any], object]], None]:
    """Check the file's name now, so that a slip costs no long computation. The result draws on axes and saves."""
    if path is None:
        return lambda draw: None
    from matplotlib.figure import Figure

    from theory.display.figures import FIGURE

    figure = Figure(**FIGURE)
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise ValueError(f"--plot needs a file that ends in .pdf, .svg or .png, not {path.name}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot save {path}: the folder {path.parent} does not exist")

    def save(draw: Callable[[Any], object]) -> None:
        draw(figure.subplots())
        figure.savefig(path, dpi=300)

    return save
