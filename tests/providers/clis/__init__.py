import importlib
import pkgutil

DRIVERS = {
    module.name: importlib.import_module(f"{__name__}.{module.name}").Driver
    for module in pkgutil.iter_modules(__path__)
    if module.name != "base"
}
# CI runs every test on these, and they are the ones that work side by side in the tests of a whole fleet.
MAIN = ("claude", "codex", "gemini", "opencode")
