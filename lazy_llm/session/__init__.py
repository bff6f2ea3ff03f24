"""Running agents: finding them, and the one owner of the state of each."""
