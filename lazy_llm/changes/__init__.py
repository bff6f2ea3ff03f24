"""Snapshots of a project, what each turn changed, and undo."""
