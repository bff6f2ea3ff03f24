"""The operating system: private files, processes and file events."""
