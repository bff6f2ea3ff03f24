"""Work with a terminal AI agent without leaving your Neovim buffer."""

__version__ = "0.1.0"
