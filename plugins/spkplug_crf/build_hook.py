from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PystructHook(BuildHookInterface):
    pass
