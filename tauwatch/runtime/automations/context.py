"""The subjects that a run's steps act on."""

from dataclasses import dataclass

from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.requests.ledger import Ledger
from tauwatch.runtime.runs.runs import Runs
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner


@dataclass(frozen=True)
class StepContext:
    services: Services
    roster: Roster
    spawner: Spawner
    deliveries: DeliveryService
    requests: Ledger
    runs: Runs
    inbox: Inbox
