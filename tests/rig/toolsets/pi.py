import script

CALLS = {"run": ("bash", {"command": script.COMMAND})}


def speaks(tools):
    return {"read", "bash"} <= tools and "glob" not in tools
