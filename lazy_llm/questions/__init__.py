"""What a model asks and what the user answers. Nothing here knows Neovim, tmux or any agent."""
