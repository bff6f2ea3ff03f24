"""What of an agent's screen is worth a float. editor/peek.py acts on it."""
