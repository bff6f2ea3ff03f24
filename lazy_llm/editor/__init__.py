"""The pynvim side. Each module in handlers/ answers requests from the Lua module of the same name."""
