"""Running agents: each joins an Agent, a Terminal and a state machine."""
