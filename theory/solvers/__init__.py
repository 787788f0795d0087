"""One solver for each structure that a task can have, and `choose`, which picks among them."""
