"""Drives a run through Copilot CLI's side of the Agent Client Protocol."""

from tauwatch.runtime.providers.acp import Acp


class CopilotHeadless(Acp):
    pass
