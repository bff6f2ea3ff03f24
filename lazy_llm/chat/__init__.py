"""A conversation as the lines of the chat window. Nothing here knows of Neovim."""
