"""When a prompt may go, and how it is kept till then. Nothing here knows Neovim, tmux or agents."""
