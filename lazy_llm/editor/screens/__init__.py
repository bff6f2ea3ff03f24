"""What of an agent's screen is worth a float. It is pure: editor/peek.py acts on it."""
