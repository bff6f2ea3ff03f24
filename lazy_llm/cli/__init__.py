"""The shell commands: the same core as the editor, with no Neovim and no pynvim."""
