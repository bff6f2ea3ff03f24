"""When a prompt may go, and how it is kept until it has. Nothing here knows Neovim, tmux or any agent."""
