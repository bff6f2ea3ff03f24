"""A Claude Code plugin, loaded with --plugin-dir."""
