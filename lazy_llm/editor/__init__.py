"""The pynvim side: it takes a request from Lua, calls a service, and presents the result."""
