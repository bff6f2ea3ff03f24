"""Tools for working on lazy-llm."""
