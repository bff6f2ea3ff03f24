"""One adapter for each program. doc/agents.md says how to add one."""
