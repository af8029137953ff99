"""Keeps each agent's record up to date with its conversation, directory, mode and model."""

from tauwatch.protocol.results.agents import InputState
from tauwatch.runtime.agents.events import (
    AgentCleared,
    Observed,
)
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.providers.evidence import (
    Activity,
    ConversationChanged,
    DirectoryChanged,
    ModeChanged,
    ModelChanged,
    PromptTaken,
    Reported,
)


class ResumePoints:
    """Stores what a resume needs in order to go on where an agent is."""

    def __init__(self, bus: Bus, roster: Roster) -> None:
        self._roster = roster
        bus.subscribe(Observed, self._note_place)
        bus.subscribe(AgentCleared, self._forget_conversation)

    def _forget_conversation(self, event: AgentCleared) -> None:
        if event.agent.record.untold or event.agent.record.forked_from:
            self._roster.store(event.agent, "conversation_left", untold=(), forked_from=())

    def _note_place(self, event: Observed) -> None:
        agent = event.agent
        record = event.agent.record
        if record.is_on_trial and agent.readiness.state is InputState.READY:
            self._roster.store(agent, "agent_ready", is_on_trial=False)
        match event.evidence:
            case PromptTaken() | ConversationChanged(None) if record.forks and record.conversation_id:
                self._roster.store(agent, "fork_began", forks=None)
                self._note_place(event)
            case ConversationChanged(found) if found != record.conversation_id:
                self._roster.update(agent, "conversation_changed", conversation_id=found)
            case DirectoryChanged(directory) if directory != (record.last_directory or record.launched_in):
                moved = None if directory == record.launched_in else directory
                self._roster.store(agent, "directory_changed", last_directory=moved)
            case ModeChanged(mode):
                self._roster.store(agent, "mode_changed", mode=mode)
            case ModelChanged(model) if model != record.switched_model:
                self._roster.store(agent, "model_changed", switched_model=model)
            case Reported(Activity.WORKING) if record.has_new_args:
                self._roster.store(agent, "arguments_used", has_new_args=False)
