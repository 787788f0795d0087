"""A report as text and as a page, the catalogue as a manual, and progress."""
