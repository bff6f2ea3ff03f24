"""One adapter for each program. doc/adapters.md says how to add one."""
