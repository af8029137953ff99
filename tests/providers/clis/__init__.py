import importlib
import pkgutil

DRIVERS = {
    module.name: importlib.import_module(f"{__name__}.{module.name}").Driver
    for module in pkgutil.iter_modules(__path__)
    if module.name != "base"
}
