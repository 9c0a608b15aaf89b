"""PYTHONSTARTUP names this file, so that it runs as each kernel of `bandits lab` starts.

Loading the extension imports `bandits`, whose interrupt handler thus protects the first cell too.
"""

if "get_ipython" in globals():  # Python in a terminal reads this file too.
    try:  # noqa: SIM105  (importing contextlib would add a name to the user's namespace)
        globals()["get_ipython"]().extension_manager.load_extension("bandits.jupyter.run_order")
    except ModuleNotFoundError:  # The kernel belongs to another environment.
        pass
