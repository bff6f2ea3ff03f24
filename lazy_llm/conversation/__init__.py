"""Turns and where they are read from. Nothing here knows Neovim, tmux or any agent."""
