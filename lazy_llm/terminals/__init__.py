"""Where an agent runs. A Terminal moves bytes and knows no agent."""
